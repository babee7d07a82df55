"""A sweep's progress: bars on a terminal, and a line for each job that ends."""

import contextlib
import itertools
import json
import re
from pathlib import Path

from rich import progress
from rich.console import Console
from rich.table import Column

from ...errors import InputError, drop_output
from ..folder import RunFolder
from .jobs import Job

_STEPS = 1000  # of a run's bar
_ERROR = re.compile(r"error:|[\w.]*Error\b")
_MALFORMED = (LookupError, TypeError, ValueError, OverflowError, RecursionError)


def say(line: str) -> None:
    """Print, or go on in silence if nobody reads any more: `| head -1` must not end the runs."""
    try:
        print(line, flush=True)
    except BrokenPipeError:
        drop_output()


class Monitor:
    """Follows the jobs that are left of `n_runs`. The bars are drawn within `with shown`."""

    def __init__(self, jobs: list[Job], n_runs: int) -> None:
        self.failures: list[str] = []
        self._n_runs = n_runs
        self._n_ended = n_runs - len(jobs)
        self._bars: dict[Job, progress.TaskID] = {}
        console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
        name = Column(no_wrap=True, overflow="ellipsis", ratio=3)
        self._progress = progress.Progress(
            progress.TextColumn("{task.description}", markup=False, table_column=name),
            progress.BarColumn(bar_width=None, table_column=Column(ratio=1)),
            progress.TextColumn("{task.fields[note]}", markup=False),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=console,
            disable=not console.is_terminal,
            expand=True,
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=3600,
        )
        self._whole = self._progress.add_task("all runs", True, n_runs, self._n_ended, note="")
        self.shown = self._progress if console.is_terminal else contextlib.nullcontext()

    def ended(self, job: Job, how: str, log: Path, killed: bool = False) -> None:
        """The job is over. If it left no result, it failed in the way that `how` says."""
        self._n_ended += 1
        count = f"[{self._n_ended}/{self._n_runs}]"
        if job.run.finished:
            say(f"{count} finished {job.label}{_outcome(job)}")
            return
        error = "" if killed else _last_error(log)
        cause = f"{how}: {error}" if error else how
        self.failures.append(f"{job.name}: {cause}\n    log: {log}")
        say(f"{count} FAILED {job.label}; see {log}")

    def refresh(self, running: list[Job]) -> None:
        """Show a bar for each of these jobs."""
        if self._progress.disable:
            return
        for job in self._bars.keys() - running:
            self._progress.remove_task(self._bars.pop(job))
        done = float(self._n_ended)
        for job in running:
            share, note = _progress_of(job)
            done += share
            steps = round(share * _STEPS)
            if job not in self._bars:
                self._bars[job] = self._progress.add_task(job.label, True, _STEPS, steps, note=note)
            self._progress.update(self._bars[job], completed=steps, note=note)
        failed = f", {len(self.failures)} failed" if self.failures else ""
        note = f"{self._n_ended}/{self._n_runs} runs{failed}"
        self._progress.update(self._whole, completed=done, note=note)


def _outcome(job: Job) -> str:
    try:
        result = job.run.read_result()
        warnings = "".join(f"\n  warning: {warning}" for warning in result["warnings"])
        return f": test accuracy {result['accuracy']['test']:.1%}{warnings}"
    except _MALFORMED:  # `report` says what is wrong with the file
        return ""


def _tail(path: Path) -> list[str]:
    """The last few whole lines of a file that may be growing, or missing."""
    try:
        with path.open("rb") as file:
            start = file.seek(max(0, path.stat().st_size - 16_384))
            lines = file.read().decode(errors="replace").split("\n")
    except OSError:
        return []
    return [line.strip() for line in lines[bool(start) : -1] if line.strip()]


def _last_error(log: Path) -> str:
    """The error of the log's latest attempt, which begins at a line with #; else its last line."""
    attempt = itertools.takewhile(lambda line: not line.startswith("# "), reversed(_tail(log)))
    lines = [line for line in attempt if not line.startswith("{")]
    errors = [line for line in lines if _ERROR.match(line)]
    return (errors or lines or [""])[0][:300]


def _progress_of(job: Job) -> tuple[float, str]:
    """The share of the run that its logs show to be done, and a note for its bar."""
    count = job.settings.values().get("generations", 1)
    if count == 1:
        return _logged(job.run, job.settings.n_epochs)
    stages = [(n, ending) for n in range(1, count + 1) for ending in ("-learning", "")][1:]
    for place, (number, ending) in enumerate(stages):
        if not (stage := job.run.generation(number, ending)).finished:
            share, note = _logged(stage)
            name = f"generation {number}/{count}{ending.replace('-', ' ')}"
            return (place + share) / len(stages), f"{name}, {note}"
    return 1, "measuring"


def _logged(run: RunFolder, n_epochs: int | None = None) -> tuple[float, str]:
    try:
        line = json.loads(_tail(run.metrics_path)[-1])
        total = n_epochs or run.read_config()["n_epochs"]
        epoch = min(int(line["epoch"]), total)
        return max(0, epoch) / total, f"epoch {epoch}/{total}, {line['acc'] or 0:.1%}"
    except (*_MALFORMED, InputError):
        return 0, "starting"
