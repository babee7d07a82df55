"""Finding the runs under a folder, and reading each one or saying what is wrong with it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..config.flags import flags_of
from ..config.settings import GAMES
from ..errors import InputError
from ..storage.folder import RunFolder

Setting = str | int | float | bool | None

ANAPHORIC = ("overt", "elided")
TESTED_ROLES = ("subject", "verb")
_RUN_FILES = {"config.json", "result.json", "metrics.jsonl", "sweep.log", "slurm_job_id"}
_NOT_SETTINGS = {"format_version", "game", "versions", "random_seed"}
_MEASURE = re.compile(
    r"(false_pairs/)?(accuracy|signal_|uniqueness_|predictive_|ambiguity_|epochs_to_perfect"
    r"|train_loss|test_accuracy|anaphora/\w+/(p_value|effect)$)"
)


class Remark(NamedTuple):
    """Something about one run that the reader should know."""

    run: str
    kind: str  # unfinished, damaged or duplicate if the run is left out; warning if it counts
    text: str


@dataclass(frozen=True, eq=False)
class Run:
    """A finished run. Its results go by their path in result.json, such as accuracy/test."""

    name: str
    folder: RunFolder
    game: str
    seed: int
    settings: dict[str, Setting]  # those that say which run it is, less the seed
    software: str
    numbers: dict[str, float]  # an undefined one is absent
    texts: dict[str, str]

    def series(self, key: str) -> list[float]:
        """A list in result.json, such as test_accuracy."""
        values: list[float] = []
        while (value := self.numbers.get(f"{key}/{len(values)}")) is not None:
            values.append(value)
        return values

    def verdicts(self, prefix: str = "") -> list[str | None]:
        return [self.texts.get(f"{prefix}anaphora/{role}/verdict") for role in TESTED_ROLES]

    def is_anaphoric(self, prefix: str = "") -> bool:
        return any(verdict in ANAPHORIC for verdict in self.verdicts(prefix))

    def shortening(self, prefix: str = "") -> float | None:
        """On the test split, symbols fewer in fully redundant meanings than in non-redundant."""
        plain, redundant = (
            self.numbers.get(f"{prefix}signal_length_by_split/test/{group}")
            for group in ("non_redundant", "fully_redundant")
        )
        return None if plain is None or redundant is None else plain - redundant


def collect(root: Path) -> tuple[list[Run], list[Remark]]:
    """The finished runs at any depth under `root`, and remarks on them and on the others."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder; give the --run_dir of a sweep or a run")
    runs, remarks = [], []
    for path in _run_folders(root):
        name = root.resolve().name if path == root else path.relative_to(root).as_posix()
        name = name.encode(errors="replace").decode()  # a file name need not be text
        folder = RunFolder(path)
        try:
            if not folder.finished:
                remarks.append(Remark(name, "unfinished", _how_far(folder)))
                continue
            runs.append(run := _read_run(name, folder))
        except (InputError, OSError, RecursionError) as error:
            remarks.append(damage(name, folder, error))
            continue
        warnings = (text for key, text in run.texts.items() if key.startswith("warnings/"))
        remarks += [Remark(name, "warning", text) for text in warnings]
    if not runs and not remarks:
        raise InputError(f"there is no run under {root}; give the --run_dir of a sweep or a run")
    return runs, remarks


def damage(name: str, folder: RunFolder, error: Exception, kind: str = "damaged") -> Remark:
    """The error as a remark, without the path: the page may be passed on."""
    text = str(error).replace(f"{folder.path}{os.sep}", "")
    return Remark(name, kind, text.replace(f"{folder.path} ", "this "))


def is_number(value: Any) -> bool:
    """Whether a value from JSON is a number that a measure could have. NaN is not."""
    return type(value) in (int, float) and abs(value) < 1e15


def _run_folders(root: Path) -> Iterator[Path]:
    seen = set()
    for path, folders, files in os.walk(root, followlinks=True):
        if (real := os.path.realpath(path)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if _RUN_FILES.intersection(files):
            yield Path(path)


def _how_far(folder: RunFolder) -> str:
    if not folder.config_path.exists():
        return "it has not begun to train; run its command again"
    n_epochs = folder.read_config().get("n_epochs")
    epoch = 0
    for line in folder.read_metrics():
        epoch = line.get("epoch", epoch)
    return f"it is at epoch {epoch} of {n_epochs}; run its command again, unless it is running"


def _read_run(name: str, folder: RunFolder) -> Run:
    config = folder.read_config()
    game, seed = str(config.get("game")), config.get("random_seed")
    if game not in GAMES or type(seed) is not int:
        raise InputError("config.json names no known game, or no random_seed")
    known = flags_of(GAMES[game])
    skipped = _NOT_SETTINGS | {flag for flag, spec in known.items() if spec.incidental}
    settings = {key: value for key, value in config.items() if key not in skipped}
    for key, value in settings.items():
        if not (value is None or isinstance(value, str | bool) or is_number(value)):
            raise InputError(f"config.json has {str(value)[:40]} for {key}")
    for key in GAMES[game].title_flags:
        if settings.get(key) is None:
            raise InputError(f"config.json has no {key}")

    numbers, texts = {}, {}
    for key, value in _leaves(folder.read_result()):
        if is_number(value):
            numbers[key] = float(value)
        elif _MEASURE.match(key):
            raise InputError(f"result.json has {str(value)[:40]!r} for {key}, which is a number")
        elif isinstance(value, str):
            texts[key] = value
    needed = "accuracy/test" if game == "play" else "test_accuracy/0"
    if needed not in numbers:
        raise InputError(f"result.json has no {needed.removesuffix('/0')}")
    versions = dict(_leaves(config.get("versions")))
    software = [f"{key} {value}" for key, value in versions.items()]
    software.append(f"engine {config.get('engine')}")
    return Run(name, folder, game, seed, settings, ", ".join(software), numbers, texts)


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, f"{path}/{key}" if path else str(key))
    elif value is not None:
        yield path, value
