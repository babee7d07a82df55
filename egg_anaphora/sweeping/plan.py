"""From grids to jobs. Whatever can be refused is refused here, before anything is written."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from ..config.flags import flags_of
from ..config.settings import Settings, parse
from ..errors import InputError
from ..storage.folder import RunFolder
from ..training.planning import plan_run
from .grids import Grid

MAX_JOBS = 10_000


@dataclass(frozen=True)
class Job:
    """One run of a sweep."""

    settings: Settings
    flags: tuple[str, ...]  # as the grid gives them
    folder: Path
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
        return self.settings.n_threads or 1

    @property
    def params(self) -> list[str]:
        """The whole command line of `play` or `learn`."""
        threads = [] if self.settings.n_threads else ["--n_threads=1"]
        label = [f"--label={self.condition}"] * (self.condition != self.settings.label)
        return [*self.flags, *threads, f"--run_dir={self.folder}", *label]

    @property
    def state(self) -> str:
        run = self.run
        return "finished" if run.finished else "unfinished" if run.config_path.exists() else "new"


def plan(grids: list[Grid], root: Path) -> list[Job]:
    """A job for each distinct run of the grids, in their order."""
    if (size := sum(grid.size for grid in grids)) > MAX_JOBS:
        raise InputError(
            f"the grids make {size:,} runs, and the limit is {MAX_JOBS:,}; shorten their lists"
        )
    if RunFolder(root).config_path.exists():
        raise InputError(f"{root} has a config.json, as a run does; give --run_dir another folder")
    jobs: dict[Path, Job] = {}
    askers: dict[Path, list[tuple[Grid, str | None]]] = defaultdict(list)
    for grid in grids:
        if len(grid.values.get("label", ())) > 1:
            raise InputError(f"{grid.source} has several labels for the same runs; give it one")
        for flags in grid.commands():
            try:
                settings = parse(grid.game, flags)
                folder = root / settings.name()
                n_epochs = plan_run(settings.but(run_dir=str(folder))).settings.n_epochs
            except InputError as error:
                raise InputError(f"{grid.source}, with {' '.join(flags)}: {error}") from None
            job = Job(settings.but(n_epochs=n_epochs), tuple(flags), folder)
            _check_same(jobs.setdefault(job.folder, job), job, grid)
            askers[folder].append((grid, settings.label))
    for job in jobs.values():
        if job.run.finished:
            job.run.read_result()
    everywhere = set.intersection(*(set(job.flags) for job in jobs.values()))
    return [
        replace(job, varied=_unnamed(job, everywhere), condition=_label(job, askers[job.folder]))
        for job in jobs.values()
    ]


def _label(job: Job, askers: list[tuple[Grid, str | None]]) -> str:
    """The first label that a grid sets, or else the run's own, or its narrowest grid's name."""
    labels = [label for _, label in askers]
    if job.run.config_path.exists():
        labels.append(job.run.read_config()["label"])
    narrowest = min((grid for grid, _ in askers), key=lambda grid: grid.n_conditions)
    return next(filter(None, labels), narrowest.name)


def _unnamed(job: Job, everywhere: set[str]) -> tuple[str, ...]:
    """A name that would be too long, or hold a path, is a digest, which tells a person nothing."""
    if not re.search(r"-[0-9a-f]{10}-seed\d+$", job.name):
        return ()
    flags = (flag.lstrip("-") for flag in job.flags if flag not in everywhere)
    named = ("random_seed=", "label=", *re.findall(r"-(\w+=)", job.name))
    return tuple(flag for flag in flags if not flag.startswith(named))


def _check_same(first: Job, second: Job, grid: Grid) -> None:
    """A run that is asked for twice is run once, unless the two would have to differ."""
    for name in flags_of(first.settings):
        if name != "label" and getattr(first.settings, name) != getattr(second.settings, name):
            raise InputError(
                f"{grid.source}: two runs differ only in {name}, and would share the folder "
                f"{first.folder}; give {name} one value, or use a --run_dir for each"
            )
