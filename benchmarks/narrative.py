"""Check each narrative run under a folder against the bar for its kind, and list its figures.

    python -m benchmarks.narrative runs/narrative [--csv docs/results/narrative_seeds.csv]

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
    "given_follows": "reference/given/follows_swap",
    "other": "choice/all/other",
    "pronoun": "choice/all/pronoun",
    "zero": "choice/all/zero",
    "first_class_share": "pronouns/0/class_share",
    "second_class_share": "pronouns/1/class_share",
    "subject": "experiments/antecedent_role/subject/production",
    "object": "experiments/antecedent_role/object/production",
    "object_other_class": "experiments/rival_of_object/other class/production",
    "at_1": "effects/distance/agents/1",
    "at_2": "effects/distance/agents/2",
    "at_3_4": "effects/distance/agents/3-4",
    "at_5_8": "effects/distance/agents/5-8",
    "auc": "people/auc",
    "spoken_auc": "people/spoken_auc",
    "rule_auc": "people/rule_auc",
    "fitted_auc": "people/fitted_auc",
    "distance_gap": "people/distance_gap",
    "strangers": "community/strangers",
    "same_pronoun": "community/same_pronoun",
}
GRADED = (
    "first_class_share >= 0.95",
    "second_class_share >= 0.95",
    "subject - object >= 0.3",
    "object_other_class - object >= 0.25",
    "at_1 > at_2 > at_3_4",
    "0.1 <= at_2 <= 0.7",
    "new_understood >= 0.98",
    "given_understood >= 0.93",
    "wug_understood >= 0.9",
    "other < 0.03",
)
CONTROL = ("new_understood >= 0.98", "given_follows <= 0.02")
CORPUS = ("auc >= 0.76", "auc > rule_auc", "distance_gap <= 0.1", "zero > 0")
CORPUS += ("given_understood >= 0.85",)


def seeds_of(folder: Path) -> pd.DataFrame:
    results = load_results(folder)
    figures = results.reindex(columns=FIGURES.values()).set_axis(list(FIGURES), axis=1)
    missed = []
    for run, row in zip(
        results.itertuples(), figures.astype(float).to_dict("records"), strict=True
    ):
        bars = CORPUS if pd.notna(run.corpus) else CONTROL if run.equal_names else GRADED
        missed.append("; ".join(bar for bar in bars if not pd.eval(bar, local_dict=row)))
    names = results[["condition", "random_seed"]].assign(missed=missed)
    return pd.concat([names, figures.dropna(axis=1, how="all")], axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--csv", type=Path, help="write every seed's figures here")
    options = parser.parse_args()
    seeds = seeds_of(options.folder)
    for condition, rows in seeds.groupby("condition", sort=False):
        title = f"{condition}: {(rows['missed'] == '').sum()} of {len(rows)} seeds meet the bar"
        console().print(Table(title, rows[["random_seed", "missed"]]), "")
    if options.csv:
        seeds.round(4).to_csv(options.csv, index=False)


if __name__ == "__main__":
    main()
