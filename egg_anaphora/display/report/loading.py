"""The runs under a folder as conditions, and as one table with a row for each run."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...files import is_number, user_path
from ...runs.measuring import MEASURES, run_users_measures
from ..tables import Cell
from .ancestry import name_ancestors
from .conditions import RunSet, find_conditions
from .finished_runs import FinishedRun, RunNote, collect

# Prose, the values of every epoch, and the symbols of each form, which the summary spells.
_LEFT_OUT = re.compile(
    r"(reasons|warnings|test_accuracy|train_loss|ambiguity_by_epoch)/.*"
    r"|(?!measures/).*/(reason|forms/.*)"
)


def load_results(path: str | Path) -> pd.DataFrame:
    """A row for each finished run under a folder: its settings, and its results under their paths
    in result.json, such as `signal_length/all`. `attrs["left_out"]` says why any run is missing.
    """
    run_set = make_run_set(*read_runs(user_path(path)))
    frame = pd.DataFrame(result_rows(run_set))
    frame.attrs["left_out"] = {run: f"{kind}: {text}" for run, kind, text in run_set.left_out}
    return frame


def read_runs(root: Path) -> tuple[list[FinishedRun], list[RunNote]]:
    runs, left_out = collect(root)
    name_ancestors(runs)
    return runs, left_out


def make_run_set(runs: list[FinishedRun], left_out: list[RunNote]) -> RunSet:
    learn, learn_twins = find_conditions(runs, "learn")
    play, play_twins = find_conditions(runs, "play")
    return RunSet(learn, play, left_out + learn_twins + play_twins)


def result_rows(run_set: RunSet) -> list[dict[str, Cell]]:
    rows = []
    for condition in run_set.conditions:
        for run in condition.runs:
            shown = {k: v for k, v in run.values.items() if isinstance(v, str) or is_number(v)}
            row: dict[str, Cell] = dict(run=run.name, game=run.game, condition=condition.label)
            row |= zip(["random_seed", "parent_seed"], run.seeds, strict=False)
            row |= run.settings
            row |= {path: value for path, value in shown.items() if not _LEFT_OUT.fullmatch(path)}
            row |= dict(summary=run.answer.sentence, summary_kind=run.answer.kind)
            rows.append(row)
    return rows


def with_users_measures(run: FinishedRun) -> FinishedRun:
    """With the loaded plugins' measures that it lacks, taken from its table as `analyse` would."""
    stored = {name for name, value in run.result.get("measures", {}).items() if value is not None}
    own = (one for one in MEASURES.all().values() if not one.is_built_in)
    new = [one for one in own if one.name not in stored]
    if not new or run.table is None:
        return run
    found = run_users_measures(new, run.subject.measure_arguments(run.table), run.result)
    for path, why in found.pop("reasons").items():
        run.warnings.append(f"{path.replace('.', '/')} has no value: {why}")
    added = {key: run.result.get(key, {}) | values for key, values in found.items()}
    return replace(run, result=run.result | added)
