"""What the grammar sketch recovers of languages whose truth is known, and in what time.

    python benchmarks/grammar.py

Seeds below 2,000,000 are for development and tests.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.grammar_languages import (  # noqa: E402
    FAMILIES,
    REGULAR,
    UNSEGMENTED,
    generate,
    handcrafted,
)
from egg_anaphora.sentences.grammar.induction import induce_grammar  # noqa: E402
from egg_anaphora.sentences.worlds.handcrafted import LANGUAGES  # noqa: E402


def outcomes(name: str, seed: int) -> dict[str, float]:
    known = handcrafted(name, seed) if name in LANGUAGES else generate(name, seed)
    start = time.process_time()
    grammar = induce_grammar(known.language)
    seconds = time.process_time() - start
    strategies = {repeats.strategy for repeats in grammar.links.values()}
    usual = (known.usual == known.language.signals).all(axis=1)[known.language.splits != "train"]
    return {
        "has a lexicon": bool(grammar.lexicon),
        "lexicon": known.recall(grammar) if known.lexicon else np.nan,
        "order": grammar.order == known.order,
        "repeats": strategies == {known.repeat} if known.lexicon else np.nan,
        "coverage": grammar.coverage,
        "true grammar's": usual.mean() if known.lexicon else np.nan,
        "glossed": grammar.glossed,
        "seconds": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--per_family", type=int, default=20)
    parser.add_argument("--first_seed", type=int, default=2_000_000)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.per_family)
    short = []
    for name in (*LANGUAGES, *FAMILIES):
        results = [outcomes(name, seed) for seed in seeds]
        values = {key: np.array([result[key] for result in results]) for key in results[0]}
        if name == LANGUAGES[0]:
            print(f"| | {' | '.join(values)} |\n|---|{'--:|' * len(values)}")
        seconds = values.pop("seconds").mean()
        cells = [
            "" if np.isnan(value).any() else f"{value.mean():.1%}" for value in values.values()
        ]
        print(f"| {name} | {' | '.join(cells)} | {seconds:.1f} |", flush=True)
        worst = min(values[key].min() for key in ("lexicon", "order", "coverage"))
        if name in (*LANGUAGES, *REGULAR) and worst < 0.95:
            short.append(name)
        if name in UNSEGMENTED and values["has a lexicon"].any():
            short.append(name)
    if short:
        sys.exit(f"at least one language falls short in: {', '.join(short)}")


if __name__ == "__main__":
    main()
