"""seeds.csv: one row for each run, with the numbers behind the tables and figures."""

import re

from .conditions import Condition, varying
from .formats import csv_text

_WANTED = re.compile(
    r"(false_pairs/)?(accuracy/\w+|(accuracy_by_group|signal_length_by_split)/test/\w+"
    r"|anaphora/\w+/(verdict|effect|p_value))"
    r"|epochs_to_perfect|figure4_epoch|(signal_length|signal_uniqueness)/\w+"
    r"|uniqueness_(at_control_size|control)/\w+"
    r"|(figure4|predictive)_ambiguity/\w+/(subj|verb)[12]"
)


def seeds_csv(conditions: list[Condition]) -> str:
    settings = ["language", "length_cost", "recipe", "n_epochs"]
    for game in ("learn", "play"):
        settings += varying(c.settings for c in conditions if c.game == game)
    rows: list[dict[str, object]] = []
    for condition in conditions:
        for run in condition.runs:
            row: dict[str, object] = {"run": run.name, "game": run.game}
            row |= {"condition": condition.label, "random_seed": run.seed}
            row |= {name: run.settings.get(name) for name in settings}
            results = {**run.numbers, **run.texts}
            rows.append(row | {key: results[key] for key in results if _WANTED.fullmatch(key)})
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return csv_text([columns, *([row.get(column) for column in columns] for row in rows)])
