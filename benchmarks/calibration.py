"""Error rates of the anaphora test on languages of known truth.

    python benchmarks/calibration.py

docs/measures.md has its totals. Seeds below 1,000 are for development and tests, and the families
marked † were not used in development.
"""

import argparse
import itertools
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.synthetic import FAMILIES, WITH_ANAPHORA, WITHOUT_ANAPHORA, Traits, generate  # noqa: E402
from egg_anaphora.language import Language  # noqa: E402
from egg_anaphora.sentences.measures.anaphora import anaphora  # noqa: E402
from egg_anaphora.sentences.measures.equations import signal_uniqueness  # noqa: E402

FOUND = ("overt", "elided")
ENOUGH_ROWS = 1300  # the right kind is counted from this size up
MOST_ALARMS, LEAST_RIGHT = (0.01, 0.05), (0.97, 0.9)  # the targets: overall, and in each family


class Outcome(NamedTuple):
    family: str
    n_rows: int
    traits: Traits
    false_alarm: bool  # on a link without anaphora
    right_kind: bool  # on every link, where `inconclusive` will do for `none`
    inconclusive: bool  # on any link


def outcome(family: str, seed: int, rows: tuple[int, int]) -> Outcome:
    meanings, signals, roles, truth, traits = generate(family, seed, rows)
    words = [f"w{number}" for number in range(meanings.max() + 1)]
    tests = anaphora(Language(meanings, signals, words, roles=roles), seed).links
    verdicts = {link: test["verdict"] for link, test in tests.items()}
    found = {link: verdict if verdict in FOUND else "none" for link, verdict in verdicts.items()}
    alarm = any(found[link] in FOUND for link in truth if truth[link] == "none")
    unsure = "inconclusive" in verdicts.values()
    return Outcome(family, len(meanings), traits, alarm, found == truth, unsure)


def has_uniqueness(family: str, seed: int) -> bool:
    """The rule that the test replaces: bigram uniqueness is above zero."""
    meanings, signals, roles, *_ = generate(family, seed)
    rng = np.random.default_rng(seed)
    return (signal_uniqueness(meanings, signals, rng, roles=roles)["bigram"] or 0) > 0


def rate(outcomes: list[Outcome], field: str) -> float:
    return float(np.mean([getattr(one, field) for one in outcomes])) if outcomes else np.nan


def print_families(without: list[Outcome], with_it: list[Outcome]) -> list[str]:
    """Print the two kinds of family side by side, and return the targets that were missed."""
    missed, columns = [], []
    for outcomes, field in ((without, "false_alarm"), (with_it, "right_kind")):
        names = dict.fromkeys(one.family for one in outcomes)
        rates = {name: rate([o for o in outcomes if o.family == name], field) for name in names}
        rates["**all**"] = rate(outcomes, field)
        for name, value in rates.items():
            at = name in FAMILIES
            if value > MOST_ALARMS[at] if field == "false_alarm" else value < LEAST_RIGHT[at]:
                missed.append(f"{field} in {name}")
        held_out = {name for name in names if FAMILIES[name].held_out}
        columns.append([f"{n}{' †' * (n in held_out)} | {v:.1%}" for n, v in rates.items()])
    print("| Without anaphora | false alarms | With anaphora | right kind |\n|---|--:|---|--:|")
    for cells in itertools.zip_longest(*columns, fillvalue=" | "):
        print(f"| {' | '.join(cells)} |")
    return missed


def print_traits(without: list[Outcome], with_it: list[Outcome], small: list[Outcome]) -> None:
    subsets: dict[str, Callable[[Outcome], bool]] = {
        "synonyms": lambda one: one.traits.synonyms,
        "fused": lambda one: one.traits.fused,
        "noise over 3%": lambda one: one.traits.noise > 0.03,
        "Zipf": lambda one: one.traits.zipf,
    }
    print(f"\n| | all | {' | '.join(subsets)} | under {ENOUGH_ROWS:,} rows |\n|---|{'--:|' * 6}")
    for title, outcomes, few, field in (
        ("False alarms", without, [o for o in without if o.n_rows < ENOUGH_ROWS], "false_alarm"),
        ("Right kind", with_it, small, "right_kind"),
        ("`inconclusive`, with anaphora", with_it, small, "inconclusive"),
    ):
        groups = [outcomes, *([*filter(keep, outcomes)] for keep in subsets.values()), few]
        print(f"| {title} | {' | '.join(f'{rate(group, field):.1%}' for group in groups)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--per_family", type=int, default=100)
    parser.add_argument("--first_seed", type=int, default=4_000_000)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.per_family)
    more = range(seeds.stop, seeds.stop + options.per_family // 5)
    without = [outcome(name, s, (300, 20_000)) for name in WITHOUT_ANAPHORA for s in seeds]
    with_it = [outcome(name, s, (ENOUGH_ROWS, 20_000)) for name in WITH_ANAPHORA for s in seeds]
    small = [outcome(name, s, (300, ENOUGH_ROWS - 1)) for name in WITH_ANAPHORA for s in more]
    missed = print_families(without, with_it)
    print_traits(without, with_it, small)
    print(f"\nFalse alarms beside a link with anaphora: {rate(with_it + small, 'false_alarm'):.1%}")
    above = np.mean([has_uniqueness(name, seed) for name in WITHOUT_ANAPHORA for seed in more])
    print(f"False alarms of 'uniqueness above zero', on further languages: {above:.1%}")
    print(f"{len(without + with_it + small):,} languages, {time.process_time():.0f} s of CPU")
    if missed:
        sys.exit(f"missed the target for {'; '.join(missed)}")


if __name__ == "__main__":
    main()
