"""What each part of the `fast` recipe is worth, for docs/results.md. Stop and restart at will.

python -m benchmarks.ablation runs/ablation
"""

import argparse
from pathlib import Path

from egg_anaphora import play
from egg_anaphora.display.statistics import two_sample

from .experiments import cell, row, run, validations

SEEDS = range(100, 105)
STAGES = {
    "start": "--n_epochs=2 --lr_decay=0 --entropy_growth=1 --validation_freq=2",
    "whole": "--length_cost=0.15 --validation_freq=17",
}
# The flags that take one part out.
WEIGHTS = {
    "gate bias": "--update_gate_bias=0",
    "input weights": "--input_init_std=0",
    "other weights": "--output_init_gain=0 --symbol_init_gain=1 --recurrent_init_gain=1",
}
STEPS = {
    "receiver's rate": "--receiver_lr=0.0035",
    "growing bonus": "--entropy_growth=1",
    "short memory": "--adam_beta1=0.9 --adam_beta2=0.999",
}
WITHOUT = {
    "start": {
        "nothing": "",
        "baseline": "--samples_per_meaning=1",
        "outer rates": "--outer_lr_factor=1",
    },
    "whole": {
        "nothing": "",
        "cost delay": "--cost_start_accuracy=0 --cost_deadline=0 --cost_ramp=0",
        "weight decay": "--weight_decay=0",
        "falling rate": "--lr_decay=0",
        **STEPS,
        "all three steps": " ".join(STEPS.values()),
        "three steps and decay": " ".join([*STEPS.values(), "--weight_decay=0"]),
        **WEIGHTS,
        "all three weights": " ".join(WEIGHTS.values()),
    },
}


def compare(root: Path, stage: str) -> None:
    row(f"{stage}, without", "Accuracy", "p", "Worst seed", "Length")
    accuracies = {}
    for part, flags in WITHOUT[stage].items():
        runs = [
            run(play, root / f"{stage}-{part}-{seed}", f"{STAGES[stage]} {flags}", seed)
            for seed in SEEDS
        ]
        accuracies[part] = [validations(one, "acc")[-1] for one in runs]
        p = two_sample(accuracies["nothing"], accuracies[part]).p
        lengths = (validations(one, "signal_length/all")[-1] for one in runs)
        scores = cell(accuracies[part]), f"{p:.3f}" if flags else "", f"{min(accuracies[part]):.1%}"
        row(part, *scores, cell(lengths, ".1f"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for stage in STAGES:
        compare(folder, stage)


if __name__ == "__main__":
    main()
