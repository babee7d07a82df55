"""Finding the runs under a folder, and reading each one or saying what is wrong with it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ...errors import InputError
from ...files import is_number
from ...roles import Roles
from ...runs.analysing import check_result
from ...runs.answer import Answer
from ...runs.config import Description
from ...runs.folder import RunFolder, report_as_damaged
from ..tables import Number, printable

Setting = str | int | float | bool | None

_RUN_FILES = {"config.json", "result.json", "metrics.jsonl", "sweep.log", "slurm_job_id"}
_NO_CURVE = pd.Series(dtype=float)
_GENERATION = re.compile(r"generation-\d+(-learning)?")


class RunNote(NamedTuple):
    """Something about one run that the reader should know."""

    run: str
    kind: str  # unfinished, damaged or duplicate if the run is left out; warning if it counts
    text: str


@dataclass(eq=False)
class FinishedRun:
    """Its results go by their path in result.json, such as accuracy/test."""

    name: str
    folder: RunFolder
    config: dict[str, Any]
    about: Description
    result: dict[str, Any]
    settings: dict[str, Setting]  # those that say which run it is, less the seed
    seeds: tuple[int, ...]  # its own, that of the run that it began from, and so on back
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.game: str = self.config["game"]
        self.subject, self.roles = self.folder.subject, Roles(**self.config["roles"])
        used = leaves({**self.config.get("versions", {}), "engine": self.config.get("engine")})
        self.software = ", ".join(f"{name} {version}" for name, version in used)
        self.values = dict(leaves(self.result))
        self.numbers = {key: value for key, value in self.values.items() if is_number(value)}

    @cached_property
    def answer(self) -> Answer:
        return self.subject.answer(self.result, self.roles)

    @property
    def seed(self) -> Number:
        shown = self.seeds if len(set(self.seeds)) > 1 else self.seeds[:1]
        return Number(self.seeds[0], ", from ".join(map(str, shown)))

    def series(self, key: str, ending: str = "") -> pd.Series:
        """A list in result.json, or one key of each of its items, counted from 1."""
        pattern = re.compile(rf"{key}/(\d{{1,9}}){ending}")
        matches = filter(None, map(pattern.fullmatch, self.numbers))
        return pd.Series({int(m[1]) + 1: self.numbers[m[0]] for m in matches}, dtype=float)

    @cached_property
    def false_pairs(self) -> "FinishedRun":
        """A run of a control, with its false pairs counted as repeats."""
        result = {"accuracy": self.result.get("accuracy", {}), **self.result.get("false_pairs", {})}
        return replace(self, result=result)

    @cached_property
    def table(self) -> Any:
        """Its language or its mentions; None, with a warning, if they can't be read."""
        try:
            return self.subject.read_table(self.folder)
        except InputError as error:
            self.warnings.append(_without_path(error, self.folder))
            return None

    @cached_property
    def log(self) -> dict[str, pd.DataFrame]:
        """For each mode, train and test, the numbers of metrics.jsonl by the rounds played."""
        try:
            lines = list(self.folder.read_metrics())
        except (InputError, OSError) as error:
            self.warnings.append(_without_path(error, self.folder))
            return {}
        frame = pd.DataFrame({k: v for k, v in line.items() if is_number(v)} for line in lines)
        if "rounds" not in frame:
            self.warnings.append("metrics.jsonl is missing or empty")
            return {}
        frame["rounds"] = frame["rounds"].ffill()
        modes = frame.groupby(pd.Series([str(line.get("mode")) for line in lines]))
        return {mode: rows.groupby("rounds").last() for mode, rows in modes}

    def curve(self, key: str) -> pd.Series:
        """On the validation split or, for a run that was never validated, in training."""
        return self.log.get("test", self.log.get("train", {})).get(key, _NO_CURVE)


def collect(root: Path) -> tuple[list[FinishedRun], list[RunNote]]:
    """The finished runs at any depth under `root`, and notes on the others."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder; give the --run_dir of a sweep or a run")
    runs, notes = [], []
    for path in _run_folders(root):
        name = printable(root.resolve().name if path == root else path.relative_to(root).as_posix())
        folder = RunFolder(path)
        try:
            if folder.finished:
                runs.append(_read_run(name, folder))
            else:
                notes.append(RunNote(name, "unfinished", _how_far(folder)))
        except (InputError, OSError) as error:
            notes.append(RunNote(name, "damaged", _without_path(error, folder)))
    if not runs and not notes:
        raise InputError(f"there is no run under {root}; give the --run_dir of a sweep or a run")
    return runs, notes


def settings_of(about: Description) -> dict[str, Setting]:
    """Less the seed, and with any list as text."""
    settings = {flag: value for flag, value in about.settings.items() if flag != "random_seed"}
    return {flag: v if isinstance(v, Setting) else str(v) for flag, v in settings.items()}


def leaves(value: object, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each value in nested JSON with its path. An undefined one is left out."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, f"{path}/{key}" if path else str(key))
    elif value is not None:
        yield printable(path), printable(value) if isinstance(value, str) else value


def _without_path(error: Exception, folder: RunFolder) -> str:
    """The page may be passed on, so it holds none of this machine's paths."""
    text = str(error).replace(f"{folder.path}{os.sep}", "")
    return printable(text.replace(f"{folder.path} ", "this "))


def _run_folders(root: Path) -> Iterator[Path]:
    seen = set()
    for path, folders, files in os.walk(root, followlinks=True):
        if (real := os.path.realpath(path)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if _RUN_FILES.intersection(files):
            folders[:] = [name for name in folders if not _GENERATION.fullmatch(name)]
            yield Path(path)


def _how_far(folder: RunFolder) -> str:
    if not folder.has_begun:
        return "it has not begun to train; run its command again"
    stage = folder.latest()
    epoch = max((line["epoch"] for line in stage.read_metrics()), default=0)
    where = "" if stage is folder else f" in {stage.path.name}"
    return (
        f"it is at epoch {epoch!r:.20} of {stage.read_config().get('n_epochs')!r:.20}{where}; "
        "unless it is running or ended in an error, run its command again"
    )


def _read_run(name: str, folder: RunFolder) -> FinishedRun:
    config, about = folder.read_config(), folder.describe()
    with report_as_damaged(folder.result_path):
        result, seeds = folder.read_result(), (config["random_seed"],)
        run = FinishedRun(name, folder, config, about, result, settings_of(about), seeds)
        for one in [run, run.false_pairs] if "false_pairs" in result else [run]:
            check_result(one.result)
            _ = one.answer  # which raises here, if at all
        if not run.numbers:
            raise ValueError("it holds no measure")
    run.warnings += [str(text) for _, text in leaves(run.result.get("warnings"))]
    return run
