"""What the experiments of the manual share: runs that are made once, and rows of Markdown."""

import contextlib
import io
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from egg_anaphora.display.statistics import PLAIN, SHARE, interval
from egg_anaphora.display.tables import format_cell
from egg_anaphora.runs.folder import RunFolder


def run(command: ModuleType, path: Path, flags: str, seed: int, *more: str) -> RunFolder:
    """The finished run of `play` or `learn` at `path`, on one thread."""
    if not RunFolder(path).finished:
        place = f"--run_dir={path}", f"--random_seed={seed}", "--n_threads=1"
        with contextlib.redirect_stdout(io.StringIO()):
            command.main([*flags.split(), *more, *place])
    return RunFolder(path)


def validations(folder: RunFolder, metric: str) -> list[float]:
    return [line[metric] for line in folder.read_metrics() if line["mode"] == "test"]


def cell(values: Iterable[float | None], spec: str = ".1%") -> str:
    """The mean and its 95% interval."""
    return format_cell(interval(values, SHARE if "%" in spec else PLAIN), spec)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
