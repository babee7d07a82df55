"""seeds.csv: one row for each run, with the numbers behind the tables and figures."""

import re

from .collect import FinishedRun
from .conditions import Condition, varying
from .formats import csv_text
from .groups import content_roles


def seeds_csv(conditions: list[Condition]) -> str:
    settings = ["language", "length_cost", "recipe", "n_epochs"]
    for game in ("learn", "play"):
        settings += varying(c.settings for c in conditions if c.game == game)
    rows = [
        {"run": run.name, "game": run.game, "condition": condition.label, "random_seed": run.seed}
        | ({"parent_seed": run.parent_seeds[0]} if run.parent_seeds else {})
        | {name: run.settings.get(name) for name in settings}
        | _results(run)
        for condition in conditions
        for run in condition.runs
    ]
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return csv_text([columns, *([row.get(column) for column in columns] for row in rows)])


def _results(run: FinishedRun) -> dict[str, object]:
    tests = "|".join(re.escape(run.test_key(link)) for link in run.roles.links)
    roles = "|".join(map(re.escape, content_roles(run.roles)))
    wanted = re.compile(
        r"(false_pairs/)?(accuracy/\w+|(accuracy_by_group|signal_length_by_split)/test/[^/]+"
        rf"|({tests})/(verdict|effect|p_value))"
        r"|epochs_to_perfect|figure4_epoch|(signal_length|signal_uniqueness)/[^/]+"
        rf"|uniqueness_(at_control_size|control)/\w+|(figure4|predictive)_ambiguity/[^/]+/({roles})"
        r"|wug/[^/]+/(verdict|saving|\w+/(length|accuracy|form_share))|swap/.+|stories/.+"
        r"|accuracy_with_noise|(speaker_accuracy|pair_accuracy|still_spoken)/\w+"
        r"|generations/\d+/(accuracy|length|topsim_unpadded|coverage|inherited|.+/verdict)"
    )
    found = {
        key: value for key, value in (run.numbers | run.texts).items() if wanted.fullmatch(key)
    }
    links = [link for link in run.roles.links.values() if f"wug/{link}/verdict" in found]
    return {**found, **{f"wug/{link}/forms": run.forms(link) for link in links}}
