"""A run folder: its files, its format, and who may write to it."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import write_atomically
from ..languages.corpus import Language, read_language
from ..world.roles import PAPER, Roles
from . import locks

FORMAT_VERSION = 1


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.config_path = self.path / "config.json"
        self.metrics_path = self.path / "metrics.jsonl"
        self.checkpoint_path = self.path / "checkpoint.pt"
        self.language_path = self.path / "language.csv"
        self.result_path = self.path / "result.json"

    @property
    def finished(self) -> bool:
        return self.result_path.exists()

    def read_config(self) -> dict[str, Any]:
        if not self.config_path.exists():
            holds_runs = any(self.path.glob("*/config.json"))
            hint = "; name one of the runs in it, or use report for all" * holds_runs
            raise InputError(f"{self.path} is not a run folder: it has no config.json{hint}")
        config = _read_object(self.config_path)
        if (version := config.get("format_version")) != FORMAT_VERSION:
            raise InputError(
                f"{self.config_path} has format_version {version!r}, and this release reads "
                f"{FORMAT_VERSION}; if a newer release wrote it, upgrade egg_anaphora"
            )
        return config

    @property
    def roles(self) -> Roles:
        return PAPER

    def read_language(self) -> Language:
        return read_language(self.language_path, symbol_separator="space")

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
                    yield _parse_object(line, f"{self.metrics_path}, line {number},")

    def rewind_metrics(self, epoch: int) -> None:
        """Drop what was logged after `epoch`, since those epochs will be run again."""
        kept = (line for line in self.read_metrics() if line.get("epoch", 0) <= epoch)
        write_atomically(self.metrics_path, "".join(json.dumps(line) + "\n" for line in kept))

    def check(self, identity: dict[str, Any]) -> None:
        """Refuse a folder that holds anything but the run with these settings. Writes nothing."""
        for path in (self.path, *self.path.parents):
            if path.is_file():
                raise InputError(f"{path} is a file, not a folder; choose another --run_dir")
        if not self.config_path.exists():
            for path in (
                self.metrics_path,
                self.checkpoint_path,
                self.language_path,
                self.result_path,
            ):
                if path.exists():
                    raise InputError(
                        f"{self.path} holds {path.name} but no config.json, so it is not this "
                        "run's; choose another --run_dir"
                    )
            return
        config = self.read_config()
        if config.get("game") != identity["game"]:
            raise InputError(
                f"{self.path} holds a run of {config.get('game')}; choose another --run_dir"
            )
        differences = [
            f"--{key} is {config.get(key)} there and {value} here"
            for key, value in identity.items()
            if config.get(key) != value
        ]
        if differences:
            raise InputError(
                f"{self.path} holds a run with other settings: {'; '.join(differences)}. "
                "Use its settings, or another --run_dir"
            )

    def claim(self) -> contextlib.AbstractContextManager[None]:
        return locks.claim(self.path)


def _read_object(path: Path) -> dict[str, Any]:
    try:
        return _parse_object(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"could not read {path}: {error.strerror}") from error


def _parse_object(text: bytes, where: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise InputError(f"{where} is damaged (not a JSON object); restore it, or start a new run")
    return value
