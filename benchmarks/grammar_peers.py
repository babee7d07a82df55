"""The grammar sketch beside CSAR and emlangkit, each given the same training rows.

    python benchmarks/grammar_peers.py CSAR_FOLDER CSAR_PYTHON [RUN ...]

CSAR_FOLDER is your copy of github.com/brendon-boldt/csar, and CSAR_PYTHON a Python that can run it.
emlangkit must be importable here. Prints the last two tables of docs/grammar.md.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import emlangkit
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.grammar_languages import FAMILIES, generate, handcrafted  # noqa: E402
from egg_anaphora.analysis.grammar import Grammar, induce_grammar  # noqa: E402
from egg_anaphora.languages.exports import csar_corpus  # noqa: E402
from egg_anaphora.measures.numbering import row_numbers  # noqa: E402
from egg_anaphora.storage.folder import RunFolder  # noqa: E402
from egg_anaphora.world.handcrafted import LANGUAGES  # noqa: E402
from egg_anaphora.world.language import Language  # noqa: E402

Morpheme = tuple[tuple[str, ...], set[tuple[str, str]]]  # symbols, and the roles and words meant
N_HELD_OUT = 300


def sample(language: Language, n_rows: int) -> tuple[Language, Language]:
    """Some training meanings with some held-out ones, and the former alone."""
    rows = np.unique(row_numbers(language.meanings), return_index=True)[1]
    rows = np.random.default_rng(0).permutation(rows)
    train = language.splits[rows] == "train"
    first = rows[train][:n_rows]
    return rows_of(language, [*first, *rows[~train][:N_HELD_OUT]]), rows_of(language, first)


def rows_of(language: Language, rows: np.ndarray | list[int]) -> Language:
    parts = {name: getattr(language, name)[rows] for name in ("meanings", "signals", "splits")}
    return replace(language, guesses=None, **parts)


def ours(language: Language) -> tuple[Grammar, float]:
    start = time.process_time()
    return induce_grammar(language), time.process_time() - start


def csar(language: Language, options: argparse.Namespace) -> tuple[list[Morpheme], float]:
    """CSAR's inventory in its own order, with its default options, and its seconds of CPU."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "corpus.jsonl"
        path.write_text(csar_corpus(language))
        command = [options.csar_python.absolute(), "-m", "src.minimal", path]
        start = sum(os.times()[2:4])
        done = subprocess.run(command, cwd=options.csar_folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"CSAR failed:\n{done.stderr[-1000:]}")
    inventory = [
        (tuple(form.split()), {tuple(part.split("=")) for part in meaning.split(", ")})
        for form, meaning in re.findall(r"^\((.*), \{(.*)\}\)", done.stdout, re.MULTILINE)
    ]
    return inventory, sum(os.times()[2:4]) - start


def segments(language: Language) -> tuple[set[tuple[str, ...]], float]:
    """The segments that emlangkit cuts signals into. It gives them no meanings."""
    start = time.process_time()
    cut = emlangkit.Language(language.signals).segments()
    seconds = time.process_time() - start
    return {tuple(str(s) for s in part if s) for parts in cut for part in parts}, seconds


def glossed_by(inventory: list[Morpheme], language: Language, shift: int) -> float:
    """The share of held-out symbols that morphemes of the meaning cover, each word once."""
    rows, covered, total = np.flatnonzero(language.splits != "train"), 0, 0
    for meaning, signal in zip(language.meanings[rows], language.signals[np.roll(rows, shift)]):  # noqa: B905
        left = {(r, language.words[w]) for r, w in zip(language.roles.names, meaning, strict=True)}
        said = language.spell(signal)
        total += len(said)
        for form, meant in inventory:
            places = range(len(said)) if meant <= left else ()
            if found := [at for at in places if tuple(said[at : at + len(form)]) == form]:
                said[found[0] : found[0] + len(form)] = [""] * len(form)
                left, covered = left - meant, covered + len(form)
    return covered / total


def compare_on_known(name: str, seed: int, options: argparse.Namespace) -> list[str]:
    known = handcrafted(name, seed) if name in LANGUAGES else generate(name, seed)
    both, train = sample(known.language, options.n_rows)
    (grammar, seconds), (cut, cut_seconds) = ours(both), segments(train)
    inventory, csar_seconds = csar(train, options)
    entries = {
        ((role, word), form.symbols)
        for role, words in grammar.lexicon.items()
        for word, forms in words.items()
        for form in forms
    }
    # The peers get credit for a word that they join to a constant role's symbols.
    roles = [role for role, _ in known.lexicon]
    fixed = {key: form for key, form in known.lexicon.items() if roles.count(key[0]) == 1}
    known = known._replace(lexicon={k: f for k, f in known.lexicon.items() if k not in fixed})

    def bare(form: tuple[str, ...]) -> list[tuple[str, ...]]:
        starts = [form[len(f) :] for f in fixed.values() if form[: len(f)] == f]
        return [form, *starts, *(form[: -len(f)] for f in fixed.values() if form[-len(f) :] == f)]

    singles = [(meant - fixed.keys(), form) for form, meant in inventory]
    theirs = {(min(meant), f) for meant, form in singles if len(meant) == 1 for f in bare(form)}
    unlabelled = {(key, f) for key in known.lexicon for form in cut for f in bare(form)}
    recalls = [
        f"{known.recall(x):.0%}" if known.lexicon else "" for x in (entries, theirs, unlabelled)
    ]
    n_entries = len(entries) + sum(len(treatment.forms) for treatment in grammar.links.values())
    times = [seconds, csar_seconds - options.csar_start, cut_seconds]
    return [*recalls, *map(str, (n_entries, len(inventory))), *(f"{t:.2f}" for t in times)]


def compare_on_run(run: Path, options: argparse.Namespace) -> list[str]:
    both, train = sample(RunFolder(run).read_language(), options.n_rows)
    (grammar, seconds), (inventory, csar_seconds) = ours(both), csar(train, options)
    n_entries = sum(len(forms) for words in grammar.lexicon.values() for forms in words.values())
    n_entries += sum(len(treatment.forms) for treatment in grammar.links.values())
    return [
        f"{grammar.glossed:.0%} ({grammar.glossed_by_chance:.0%})",
        f"{glossed_by(inventory, both, 0):.0%} ({glossed_by(inventory, both, 1):.0%})",
        *map(str, (n_entries, len(inventory))),
        *(f"{t:.2f}" for t in (seconds, csar_seconds - options.csar_start)),
    ]


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("csar_folder", type=Path)
    parser.add_argument("csar_python", type=Path)
    parser.add_argument("runs", type=Path, nargs="*", help="run folders with emergent languages")
    parser.add_argument("--families", nargs="*", default=[*LANGUAGES, *FAMILIES])
    parser.add_argument("--n_rows", type=int, default=600, help="training meanings")
    parser.add_argument("--first_seed", type=int, default=3_000_000)
    options = parser.parse_args()
    options.csar_start = csar(sample(generate("gaps", 0).language, 5)[1], options)[1]
    print(f"CSAR takes {options.csar_start:.1f} s to start and compile, which is not counted.\n")

    entries, times = ["entries: ours", "CSAR"], ["seconds: ours", "CSAR"]
    print_row("", "lexicon: ours", "CSAR", "emlangkit", *entries, *times, "emlangkit")
    print_row("---", *["--:"] * 8)
    for seed, name in enumerate(options.families, options.first_seed):
        print_row(name, *compare_on_known(name, seed, options))
    print()
    print_row("", "glossed (by chance): ours", "CSAR", *entries, *times)
    print_row("---", *["--:"] * 6)
    for run in options.runs:
        print_row(run.name, *compare_on_run(run, options))


if __name__ == "__main__":
    main()
