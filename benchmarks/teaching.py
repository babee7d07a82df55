"""The three experiments of docs/teaching.md, five seeds each. Stop and restart at will.

    python -m benchmarks.teaching runs/teaching [--pronoun_runs runs/pronoun]

The second needs the runs of the grids pronoun and pronoun_control.
"""

import argparse
import itertools
from pathlib import Path

from egg_anaphora import learn, play
from egg_anaphora.display.statistics import two_sample
from egg_anaphora.runs.folder import RunFolder

from .experiments import cell, row, run

SEEDS = range(5)
FIRST_PARENT = 10  # the lowest seed of the grids of pronouns
LESSON = "--language=pronoun --speaker"
MANNERS = {"gentle": "", "bold": "--lr=0.002 --sender_entropy_coeff=0.9 --weight_decay=0.09"}
CHAIN = "--n_subjects=6 --n_verbs=6 --vocab_size=12 --max_len=6 --hidden_size=64"
CHAIN += " --n_epochs=4 --length_cost=0.05 --generations=5 --generation_sample=300"
CHAIN += " --generation_epochs=2"


def survival(root: Path, _: Path) -> None:
    row("After", "Accuracy", "Still spoken", "Length", "Shortening", "Subject, verb: `overt`")
    taught = [run(learn, root / f"taught-{seed}", LESSON, seed) for seed in SEEDS]
    scores = "pair_accuracy", "speaker_accuracy"
    row("The lesson", *(cell(one.read_result()[key]["test"] for one in taught) for key in scores))
    for (manner, more), cost in itertools.product(MANNERS.items(), (0, 0.15)):
        flags, results = f"--length_cost={cost} --validation_freq=5 {more}", []
        for seed, parent in zip(SEEDS, taught, strict=True):
            path = root / f"{manner}-{cost}-{seed}"
            results.append(
                run(play, path, flags, seed, f"--start_from={parent.path}").read_result()
            )
        lengths = [one["signal_length_by_split"]["test"] for one in results]
        overt = [
            sum(one["anaphora"][name]["verdict"] == "overt" for one in results)
            for name in ("subject", "verb")
        ]
        row(
            f"{manner}, α = {cost}",
            *(cell(one[key]["test"] for one in results) for key in ("accuracy", "still_spoken")),
            cell((by["all"] for by in lengths), ".2f"),
            cell((by["non_redundant"] - by["fully_redundant"] for by in lengths), ".2f"),
            f"{overt[0]}, {overt[1]} of {len(results)}",
        )


def newcomers(root: Path, pronoun_runs: Path) -> None:
    row("Language of", "Accuracy after 2 epochs", "After 8", "Mean over the 8")
    parents = [RunFolder(path.parent) for path in pronoun_runs.glob("*/config.json")]
    by_name = {(c["label"], c["random_seed"]): p for p in parents if (c := p.read_config())}
    means = []
    for label in ("pronoun", "pronoun_control"):
        curves, flags = [], f"--n_epochs=8 --label={label}"
        for seed in SEEDS:
            language = f"--language={by_name[label, FIRST_PARENT + seed].path}"
            newcomer = run(learn, root / f"newcomer-{label}-{seed}", flags, seed, language)
            curves.append(newcomer.read_result()["test_accuracy"])
        means.append([sum(curve) / len(curve) for curve in curves])
        row(f"`{label}`", *(cell(curve[at] for curve in curves) for at in (1, 7)), cell(means[-1]))
    print(two_sample(*means))


def generations(root: Path, _: Path) -> None:
    row("Generation", "Accuracy", "Length", "Topographic similarity", "Coverage", "As the parents")
    folders = [run(play, root / f"chain-{seed}", CHAIN, seed) for seed in SEEDS]
    chains = [folder.read_result()["generations"] for folder in folders]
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
