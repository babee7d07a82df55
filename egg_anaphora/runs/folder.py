"""A run folder: its files, its format, and who may write to it."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..files import write_atomically, write_json
from ..roles import Roles
from . import locks
from .config import Description, describe, from_config, stored_world, to_config
from .migrations import FORMAT_VERSION, check_version, complete_config
from .plugins import require_plugins
from .settings import Settings
from .subject import Subject, subject_named


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.config_path = self.path / "config.json"
        self.metrics_path = self.path / "metrics.jsonl"
        self.checkpoint_path = self.path / "checkpoint.pt"
        self.table_paths = self.path / "language.csv", self.path / "mentions.csv"  # it has one
        self.result_path = self.path / "result.json"
        self.dataset_path = self.path / "dataset.npz"
        self.source_path = self.path / "source.npz"
        self.origin_path = self.path / "origin.pt"

    @property
    def finished(self) -> bool:
        return self.result_path.exists()

    @property
    def has_begun(self) -> bool:
        return self.config_path.exists()

    @property
    def looks_like_run(self) -> bool:
        """Whether the path is a run's or a sweep's, and not a folder of somebody's tables."""
        found = self.has_begun or self.finished or self.checkpoint_path.exists()
        return found or any(self.path.glob("*/config.json"))

    def kept_path(self, epoch: object) -> Path:
        return self.path / f"checkpoint-{epoch}.pt"

    def kept_epochs(self) -> list[int]:
        names = (path.stem.partition("-")[2] for path in self.path.glob(self.kept_path("*").name))
        return [int(name) for name in names if name.isdecimal()]

    def generation(self, number: int, ending: str = "") -> "RunFolder":
        return RunFolder(self.path / f"generation-{number}{ending}")

    def latest(self) -> "RunFolder":
        """Where the run's agents are: here, or with the last generation that has played."""
        if (count := self.read_config().get("generations", 1)) == 1:
            return self
        children = map(self.generation, range(count, 0, -1))
        return next((child for child in children if child.checkpoint_path.exists()), self)

    def read_config(self) -> dict[str, Any]:
        if not self.has_begun:
            holds_runs = any(self.path.glob("*/config.json"))
            hint = "; name one of the runs in it, or use report for all" if holds_runs else ""
            raise InputError(f"{self.path} is not a run folder: it has no config.json{hint}")
        config = _read_object(self.config_path)
        check_version(config, self.config_path)
        with report_as_damaged(self.config_path):
            config = complete_config(config)
            roles = Roles(**config["roles"])
            roles.groups(np.zeros((0, len(roles.names))))  # raises if a link names no role
            return config | {"given": sorted(config["given"])}

    def write_config(self, settings: Settings, facts: dict[str, Any]) -> None:
        config = {"format_version": FORMAT_VERSION, **to_config(settings), **facts}
        write_json(self.config_path, config)

    def relabel(self, label: str | None) -> None:
        if label and label != self.read_config()["label"]:
            write_json(self.config_path, _read_object(self.config_path) | {"label": label})

    def read_settings(self) -> Settings:
        config = self.read_config()
        require_plugins(config, self.path, with_measures=False)
        with report_as_damaged(self.config_path):
            return from_config(config)

    def describe(self) -> Description:
        config = self.read_config()
        with report_as_damaged(self.config_path):
            return describe(config)

    @property
    def roles(self) -> Roles:
        return Roles(**self.read_config()["roles"])

    @property
    def subject(self) -> Subject:
        return subject_named(stored_world(self.read_config()).subject_name)

    @property
    def table_path(self) -> Path:
        return self.path / self.subject.table_name

    def check_row_count(self, n_rows: int) -> None:
        if n_rows != (expected := self.read_config()["n_rows"] or n_rows):
            raise InputError(
                f"{self.table_path} has {n_rows:,} rows, and the run has {expected:,}: "
                "it was cut short or changed. Restore it, or delete result.json and run "
                "the command again, which writes both from the checkpoint"
            )

    def read_result(self) -> dict[str, Any]:
        if not self.finished:
            raise InputError(f"the run in {self.path} is unfinished; run its command again")
        return _read_object(self.result_path)

    def read_metrics(self) -> Iterator[dict[str, Any]]:
        """The logged lines, less a last one that a kill cut short."""
        if not self.metrics_path.exists():
            return
        with self.metrics_path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if line.endswith(b"\n"):
                    where = f"{self.metrics_path}, line {number},"
                    logged = _parse_object(line, where)
                    with report_as_damaged(where):
                        range(logged["epoch"])  # raises unless it is a whole number
                    yield logged

    def rewind_metrics(self, epoch: int) -> None:
        """Drop what was logged after `epoch`, since those epochs will be run again."""
        kept = (line for line in self.read_metrics() if line["epoch"] <= epoch)
        write_atomically(self.metrics_path, "".join(json.dumps(line) + "\n" for line in kept))

    def check_free(self) -> None:
        """Refuse a place for a new run where it would overwrite something."""
        for path in (self.path, *self.path.parents):
            if path.is_file():
                raise InputError(f"{path} is a file, not a folder; choose another --run_dir")
        for path in (self.metrics_path, self.checkpoint_path, *self.table_paths, self.result_path):
            if path.exists():
                raise InputError(
                    f"{self.path} holds {path.name} but no config.json, so it is not this "
                    "run's; choose another --run_dir"
                )

    def claim(self) -> contextlib.AbstractContextManager[None]:
        return locks.claim(self.path)


@contextlib.contextmanager
def report_as_damaged(where: object) -> Iterator[None]:
    """Raise InputError, naming the file, if what was read from it has the wrong shape."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
        raise InputError(f"{where} is damaged ({error}); restore it, or start a new run") from error


def _read_object(path: Path) -> dict[str, Any]:
    try:
        return _parse_object(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"could not read {path}: {error.strerror}") from error


def _parse_object(text: bytes, where: str) -> dict[str, Any]:
    with report_as_damaged(where):
        return {**json.loads(text)}
