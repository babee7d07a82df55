"""Check each narrative run under a folder against the bar for its kind, and list its figures.

    python -m benchmarks.narrative runs/narrative [--csv docs/narrative/seeds.csv]

docs/narrative.md says how to make the runs. All figures are of held-out stories.
"""

import argparse
from pathlib import Path

import pandas as pd

from egg_anaphora import load_results
from egg_anaphora.display.tables import Table, console

FIGURES = {
    "new_understood": "reference/new/understood",
    "given_understood": "reference/given/understood",
    "wug_understood": "reference/given/wug",
    "subject_follows": "reference/same_subject/follows_swap",
    "far_follows": "reference/far/follows_swap",
    "five_back_follows": "experiments/distance/5 back/production",
    "given_follows": "reference/given/follows_swap",
    "new_length": "reference/new/length",
    "given_length": "reference/given/length",
    "subject_length": "reference/same_subject/length",
    "zero": "choice/all/zero",
    "whole_stories": "whole_stories/understood",
}
PRONOUN = (
    "new_understood >= 0.98",
    "given_understood >= 0.97",
    "wug_understood >= 0.9",
    "subject_follows >= 0.85",
    "new_length - subject_length >= 1",
    "far_follows <= 0.25",
    "five_back_follows <= 0.25",  # the same, in matched stories that keep the referent on a card
)
# Names differ in length, so the mean of a few dozen mentions is off by about a tenth of a symbol.
CONTROL = (
    "new_understood >= 0.98",
    "given_follows <= 0.02",
    "new_length - given_length < 0.1",
    "new_length - subject_length < 0.25",
)


def seeds_of(folder: Path) -> pd.DataFrame:
    results = load_results(folder)
    figures = results.reindex(columns=FIGURES.values()).set_axis(list(FIGURES), axis=1)
    matched = results.filter(regex="^experiments/.*/(production|interpretation|expectation)$")
    missed = [
        "; ".join(
            bar for bar in (CONTROL if is_control else PRONOUN) if not pd.eval(bar, local_dict=row)
        )
        for is_control, row in zip(results["equal_names"], figures.to_dict("records"), strict=True)
    ]
    names = results[["condition", "random_seed"]].assign(missed=missed)
    return pd.concat([names, figures, matched, results["summary"]], axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--csv", type=Path, help="write every seed's figures here")
    options = parser.parse_args()
    seeds = seeds_of(options.folder)
    for condition, rows in seeds.groupby("condition", sort=False):
        title = f"{condition}: {(rows['missed'] == '').sum()} of {len(rows)} seeds meet the bar"
        console().print(Table(title, rows[["random_seed", "missed", "summary"]]), "")
    if options.csv:
        seeds.round(4).to_csv(options.csv, index=False)


if __name__ == "__main__":
    main()
