"""From grids to jobs. All their flags are checked here, before anything is written."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..folder import RunFolder
from ..parsing import read_flags
from ..planning import plan_run
from ..settings import Settings
from .grids import Grid

MAX_JOBS = 10_000


@dataclass(frozen=True, eq=False)
class Job:
    """One run of a sweep."""

    settings: Settings
    flags: tuple[str, ...]  # as the grid gives them
    given: dict[str, Any]  # their values
    folder: Path
    plugins: tuple[Path, ...] = ()
    varied: tuple[str, ...] = ()  # the sweep's varying flags that its name leaves out
    condition: str | None = None  # the label that the run is to have

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def label(self) -> str:
        return f"{self.name} ({' '.join(self.varied)})" if self.varied else self.name

    @property
    def run(self) -> RunFolder:
        return RunFolder(self.folder)

    @property
    def n_threads(self) -> int:
        """One unless the grid says otherwise: results repeat only at equal thread counts."""
        return self.given.get("n_threads", 1)

    @property
    def params(self) -> list[str]:
        """The whole command line of `play` or `learn`."""
        params = [*self.flags, *(f"--plugin={path}" for path in self.plugins)]
        if "n_threads" not in self.given:
            params.append("--n_threads=1")
        params.append(f"--run_dir={self.folder}")
        if self.condition != self.given.get("label"):
            params.append(f"--label={self.condition}")
        return params

    @property
    def state(self) -> str:
        return "finished" if self.run.finished else "unfinished" if self.run.has_begun else "new"


def plan(grids: list[Grid], root: Path, plugins: tuple[Path, ...] = ()) -> list[Job]:
    """A job for each distinct run of the grids, in their order."""
    if (size := sum(grid.size for grid in grids)) > MAX_JOBS:
        raise InputError(
            f"the grids make {size:,} runs, and the limit is {MAX_JOBS:,}; shorten their lists"
        )
    if RunFolder(root).has_begun:
        raise InputError(f"{root} has a config.json, as a run does; give --run_dir another folder")
    jobs: dict[Path, Job] = {}
    sources: dict[Path, list[tuple[Grid, str | None]]] = defaultdict(list)
    for grid in grids:
        if len(grid.values.get("label", ())) > 1:
            raise InputError(f"{grid.source} has several labels for the same runs; give it one")
        for flags in grid.commands():
            try:
                given = read_flags(grid.game, flags)
                planned = plan_run(grid.game, given | {"checkpoint_dir": str(root)})
            except InputError as error:
                raise InputError(f"{grid.source}, with {' '.join(flags)}: {error}") from None
            job = Job(planned.settings, tuple(flags), given, planned.folder.path, plugins)
            _check_same(jobs.setdefault(job.folder, job), job, grid)
            sources[job.folder].append((grid, given.get("label")))
            if job.run.finished:
                job.run.read_result()  # refuses a damaged one
    common = set.intersection(*(set(job.flags) for job in jobs.values()))
    return [
        replace(job, varied=_hidden_flags(job, common), condition=_label(job, sources[job.folder]))
        for job in jobs.values()
    ]


def _label(job: Job, sources: list[tuple[Grid, str | None]]) -> str:
    """The first label that a grid sets, or else the run's own, or its narrowest grid's name."""
    labels = [label for _, label in sources]
    if job.run.has_begun:
        labels.append(job.run.read_config()["label"])
    narrowest = min((grid for grid, _ in sources), key=lambda grid: grid.n_conditions)
    return next(filter(None, labels), narrowest.name)


def _hidden_flags(job: Job, common: set[str]) -> tuple[str, ...]:
    """The varying flags that a run's name lacks, as it does if a digest stands for them."""
    flags = (flag.lstrip("-") for flag in job.flags if flag not in common)
    named = "random_seed", "label", *re.findall(r"-(\w+)", job.name)
    return tuple(flag for flag in flags if flag.partition("=")[0] not in named)


def _check_same(first: Job, second: Job, grid: Grid) -> None:
    """A run that is asked for twice is run once, unless the two would have to differ."""
    ours, theirs = (job.settings.values() | {"n_threads": job.n_threads} for job in (first, second))
    for name in ours:
        if name != "label" and ours[name] != theirs[name]:
            raise InputError(
                f"{grid.source}: two runs differ only in {name}, and would share the folder "
                f"{first.folder}; give {name} one value, or use a --run_dir for each"
            )
