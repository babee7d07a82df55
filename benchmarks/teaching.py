"""The three experiments of docs/teaching.md, five seeds each. Stop and restart at will.

    python -m benchmarks.teaching runs/teaching [--pronoun_runs runs/pronoun]

The second needs the runs of the grids pronoun and pronoun_control.
"""

import argparse
import contextlib
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from egg_anaphora import learn, play
from egg_anaphora.reporting.statistics import interval, two_sample
from egg_anaphora.storage.folder import RunFolder

SEEDS = range(5)
FIRST_PARENT = 10  # the lowest seed of the grids of pronouns
LESSON = "--language=pronoun --speaker --batch_size=128 --lr=0.005 --lr_decay=0.5 --n_epochs=40"
CHAIN = "--n_subjects=6 --n_verbs=6 --vocab_size=12 --max_len=6 --hidden_size=64 --lr=0.005"
CHAIN += " --n_epochs=4 --length_cost=0.05 --generations=5 --generation_sample=300"
CHAIN += " --generation_epochs=2"


def result(command: Any, folder: Path, flags: str, seed: int, *more: str) -> dict[str, Any]:
    if not RunFolder(folder).finished:
        place = f"--run_dir={folder}", f"--random_seed={seed}", "--n_threads=1"
        with contextlib.redirect_stdout(io.StringIO()):
            command.main([*flags.split(), *more, *place])
    return RunFolder(folder).read_result()


def cell(values: Iterable[float | None], spec: str = ".1%") -> str:
    found = interval(values)
    return f"{found.mean:{spec}} ± {found.high - found.mean:{spec}}" if found else "–"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def survival(root: Path, _: Path) -> None:
    row("After", "Accuracy", "Still spoken", "Length", "Shortening", "Subject, verb: `overt`")
    for seed in SEEDS:
        result(learn, root / f"taught-{seed}", LESSON, seed)
    for cost in (0, 0.15):
        flags = f"--length_cost={cost} --validation_freq=5"
        runs = [
            result(play, root / f"played-{cost}-{s}", flags, s, f"--start_from={root}/taught-{s}")
            for s in SEEDS
        ]
        lengths = [run["signal_length_by_split"]["test"] for run in runs]
        overt = [
            sum(run["anaphora"][name]["verdict"] == "overt" for run in runs)
            for name in ("subject", "verb")
        ]
        row(
            f"α = {cost}",
            *(cell(run[key]["test"] for run in runs) for key in ("accuracy", "still_spoken")),
            cell((by["all"] for by in lengths), ".2f"),
            cell((by["non_redundant"] - by["fully_redundant"] for by in lengths), ".2f"),
            f"{overt[0]}, {overt[1]} of {len(runs)}",
        )


def newcomers(root: Path, pronoun_runs: Path) -> None:
    row("Language of", "Accuracy after 2 epochs", "After 8", "Mean over the 8")
    parents = [RunFolder(path.parent) for path in pronoun_runs.glob("*/config.json")]
    by_name = {(c["label"], c["random_seed"]): p for p in parents if (c := p.read_config())}
    means = []
    for label in ("pronoun", "pronoun_control"):
        curves = []
        for seed in SEEDS:
            folder, parent = root / f"newcomer-{label}-{seed}", by_name[label, FIRST_PARENT + seed]
            result(
                learn, folder, f"--n_epochs=8 --label={label}", seed, f"--language={parent.path}"
            )
            # On the validation split: the control's test split has repeats, which it never taught.
            lines = RunFolder(folder).read_metrics()
            curves.append([line["acc"] for line in lines if line["mode"] == "test"])
        means.append([sum(curve) / len(curve) for curve in curves])
        row(f"`{label}`", *(cell(curve[at] for curve in curves) for at in (1, 7)), cell(means[-1]))
    print(two_sample(*means))


def generations(root: Path, _: Path) -> None:
    row("Generation", "Accuracy", "Length", "Topographic similarity", "Coverage", "As the parents")
    chains = [result(play, root / f"chain-{seed}", CHAIN, seed)["generations"] for seed in SEEDS]
    specs = dict(
        accuracy=".1%", length=".2f", topsim_unpadded=".2f", coverage=".0%", inherited=".0%"
    )
    for alike in zip(*chains, strict=True):
        row(alike[0]["generation"], *(cell((g[k] for g in alike), specs[k]) for k in specs))
    for key in ("topsim_unpadded", "coverage"):
        print(
            key, "last - first:", cell((chain[-1][key] - chain[0][key] for chain in chains), ".2f")
        )


def main() -> None:
    experiments = {one.__name__: one for one in (survival, newcomers, generations)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pronoun_runs", type=Path, default=Path("runs/pronoun"))
    parser.add_argument("--only", choices=experiments)
    options = parser.parse_args()
    for name in [options.only] if options.only else experiments:
        experiments[name](options.folder, options.pronoun_runs)


if __name__ == "__main__":
    main()
