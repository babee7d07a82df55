"""From the recipe `paper` to `fast`, one part at a time, for docs/results.md. Stop at will.

python -m benchmarks.walk runs/walk
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from egg_anaphora import play
from egg_anaphora.runs.folder import RunFolder
from egg_anaphora.runs.resolving import resolve

from .experiments import cell, row, run

SEEDS = range(100, 103)
SMALL = "--recipe=paper --length_cost=0.15 --n_subjects=5 --n_verbs=5 --hidden_size=64"
SMALL += " --batch_size=500 --lr=0.003 --rounds_per_epoch=100000 --n_epochs=20"
LINKS = {"redundant_subject": "subj2", "redundant_verb": "verb2"}


def as_in_fast(names: str) -> str:
    fast = resolve("play", {}).values()
    return " ".join(f"--{name}={fast[name]}" for name in names.split())


# Each step keeps those before it.
STEPS = {
    "paper": "",
    "cost delay": as_in_fast("cost_start_accuracy cost_deadline cost_ramp"),
    "initial weights": as_in_fast(
        "input_init_std output_init_gain update_gate_bias symbol_init_gain recurrent_init_gain"
    ),
    "smaller bonus": "--sender_entropy_coeff=0.15",
    "baseline": as_in_fast("samples_per_meaning sender_entropy_coeff entropy_growth"),
    "weight decay": as_in_fast("weight_decay"),
    "rates": as_in_fast("lr receiver_lr lr_decay outer_lr_factor adam_beta1 adam_beta2"),
}
# Beside the walk: `fast` at full size, with every meaning, as in the authors' code.
WORLDS = {f"all meanings, {cost}": f"--length_cost={cost} --n_meanings=50625" for cost in (0, 0.15)}
# One seed of the step that is most like the paper, twelve times as long.
LONGER = f"{SMALL} {STEPS['cost delay']} --n_epochs=240 --cost_ramp=0.05"


def conditions() -> Iterator[tuple[str, str]]:
    flags = SMALL
    for name, more in STEPS.items():
        yield name, (flags := f"{flags} {more}")
    yield from WORLDS.items()


def ambiguity_gap(result: dict[str, Any]) -> float:
    """Figure 5's spike, in nats: how much more ambiguous a role is where it repeats."""
    by_group = result["predictive_ambiguity"]
    gaps = [
        by_group[group][role] - by_group["non_redundant"][role] for group, role in LINKS.items()
    ]
    return sum(gaps) / len(gaps)


def describe(name: str, runs: list[RunFolder]) -> None:
    results = [one.read_result() for one in runs]
    trained = [[line for line in one.read_metrics() if line["mode"] == "train"] for one in runs]
    verdicts = [test["verdict"] for one in results for test in one["anaphora"].values()]
    row(
        name,
        cell((one["accuracy"]["train"] for one in results), ".0%"),
        cell((lines[-1]["length"] for lines in trained), ".1f"),
        cell((one["signal_length"]["all"] for one in results), ".1f"),
        cell(map(ambiguity_gap, results), ".3f"),
        *sorted({*verdicts}),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    row("Step", "Accuracy", "Sampled length", "Length", "Gap in ambiguity", "Verdicts")
    for name, flags in conditions():
        describe(name, [run(play, folder / f"{name}-{seed}", flags, seed) for seed in SEEDS])
    describe("cost delay, longer", [run(play, folder / "longer", LONGER, SEEDS[0])])


if __name__ == "__main__":
    main()
