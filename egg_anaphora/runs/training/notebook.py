"""The two ways to a `Run` from Python: train one, or open its folder."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ...files import user_path
from ...registry import load_plugins
from ..folder import RunFolder
from ..planning import plan_run
from . import finish_run
from .run import Run

Plugins = str | Path | Iterable[str | Path]


def _load(plugin: Plugins) -> None:
    load_plugins([plugin] if isinstance(plugin, str | Path) else plugin)


def load_run(path: str | Path, epoch: int | None = None, plugin: Plugins = ()) -> Run:
    """Open a run folder of `play` or `learn`, at its last checkpoint or at one that it kept."""
    _load(plugin)
    return RunFolder(user_path(path)).subject.open_run(path, epoch)


def train(plugin: Plugins = (), **settings: object) -> Run:
    """Train or resume a run. The keywords are `play`'s flags or, with `language`, `learn`'s."""
    _load(plugin)
    given = {name: _plain(value) for name, value in settings.items()}
    plan = plan_run("learn" if "language" in given else "play", given)
    finish_run(plan, is_quiet=True)
    return load_run(plan.folder.path)


def _plain(value: object) -> object:
    """A path or a run as its text, and NumPy's numbers as Python's."""
    if isinstance(value, Run):
        return str(value.path)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, np.generic) else value
