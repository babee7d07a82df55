"""The runs under a folder as conditions, and as one table with a row for each run."""

import re
from pathlib import Path

import pandas as pd

from ...files import user_path
from ..tables import Cell
from .ancestry import name_ancestors
from .conditions import Condition, Study, families, find_conditions
from .runs import FinishedRun, Remark, collect

# Prose, the values of every epoch, and the symbols of each form, which has a spelling of its own.
_LEFT_OUT = re.compile(
    r"(reasons|warnings|test_accuracy|train_loss|ambiguity_by_epoch)/.*"
    r"|(?!measures/).*/(reason|forms/.*)"
)


def load_results(path: str | Path) -> pd.DataFrame:
    """A row for each finished run under a folder: its settings, and its results under their paths
    in result.json, such as `signal_length/all`. `attrs["left_out"]` says why any run is missing.
    """
    study = make_study(*read_runs(user_path(path)))
    frame = pd.DataFrame(result_rows(study))
    frame.attrs["left_out"] = {run: f"{kind}: {text}" for run, kind, text in study.left_out}
    return frame


def read_runs(root: Path) -> tuple[list[FinishedRun], list[Remark]]:
    runs, left_out = collect(root)
    name_ancestors(runs)
    return runs, left_out


def make_study(runs: list[FinishedRun], left_out: list[Remark]) -> Study:
    learn, learn_twins = find_conditions(runs, "learn")
    play, play_twins = find_conditions(runs, "play")
    _add_figure_4([condition for condition in learn if condition.has("test_accuracy/")])
    return Study(learn, play, left_out + learn_twins + play_twins)


def result_rows(study: Study) -> list[dict[str, Cell]]:
    rows = []
    for condition in study.conditions:
        for run in condition.runs:
            row: dict[str, Cell] = dict(run=run.name, game=run.game, condition=condition.label)
            row |= zip(["random_seed", "parent_seed"], run.seeds, strict=False)
            row |= run.settings
            row |= {
                k: v for k, v in (run.values | run.numbers).items() if not _LEFT_OUT.fullmatch(k)
            }
            row |= dict(summary=run.answer.sentence, summary_kind=run.answer.kind)
            row |= {
                f"wug/{k}/forms": run.forms(k) for k in condition.links if condition.has("wug/")
            }
            rows.append(row)
    return rows


def _add_figure_4(learn: list[Condition]) -> None:
    """Add figure4_epoch and figure4_ambiguity/GROUP/ROLE to each run's numbers.

    The epoch is the first at which all the languages are perfect with that run's seed, or the
    last if there is none.
    """
    for family in families(learn, "language"):
        runs = [run for condition in family for run in condition.runs]
        for run in runs:
            curves = [one.series("test_accuracy") for one in runs if one.seeds[0] == run.seeds[0]]
            is_perfect = (pd.concat(curves, axis=1, join="inner") == 1).all(axis=1)
            epoch = int(is_perfect.idxmax()) if is_perfect.any() else len(is_perfect)
            source = f"ambiguity_by_epoch/{epoch - 1}/"
            for key in [key for key in run.numbers if key.startswith(source)]:
                run.numbers[f"figure4_ambiguity/{key.removeprefix(source)}"] = run.numbers[key]
            run.numbers["figure4_epoch"] = epoch
            if not is_perfect.any():
                why = "the languages of its seed were never all perfect at once"
                if "epochs_to_perfect" not in run.numbers:
                    why = "it never reached 100% on the test split"
                run.warnings.append(f"{why}, so Figure 4 takes its last epoch, {epoch}")
