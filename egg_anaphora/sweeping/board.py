"""What a person sees of a sweep: bars on a terminal, and a line for each job that ends."""

import itertools
import json
import re
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskID,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)
from rich.table import Column

from ..errors import InputError
from .plan import Job

MAX_BARS = 16


class Board:
    """Follows the jobs that are left of `n_runs`. Use it as a context manager."""

    def __init__(self, jobs: list[Job], n_runs: int) -> None:
        self.failures: list[str] = []
        self._n_runs = n_runs
        self._n_ended = n_runs - len(jobs)
        self._bars: dict[Job, TaskID] = {}
        self._console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
        name = Column(no_wrap=True, overflow="ellipsis", ratio=3)
        self._progress = Progress(
            TextColumn("{task.description}", markup=False, table_column=name),
            BarColumn(bar_width=None, table_column=Column(ratio=1)),
            TextColumn("{task.fields[note]}", markup=False),
            TimeElapsedColumn(),
            TimeRemainingColumn(),
            console=self._console,
            disable=not self._console.is_terminal,
            expand=True,
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=3600,
        )
        self._whole = self._progress.add_task(
            "all runs", total=n_runs, completed=self._n_ended, note=""
        )

    def __enter__(self) -> "Board":
        if not self._progress.disable:
            self._progress.start()
        return self

    def __exit__(self, *error: object) -> None:
        if not self._progress.disable:
            self._progress.stop()

    def running(self, job: Job) -> None:
        if job not in self._bars:
            self._bars[job] = self._progress.add_task(
                job.label,
                total=job.settings.n_epochs,
                completed=_last_metrics(job).get("epoch", 0),
                note="starting",
            )

    def waiting(self, job: Job) -> None:
        """The job is in a queue, for the first time or again."""
        if job in self._bars:
            self._progress.remove_task(self._bars.pop(job))

    def ended(self, job: Job, how: str, log: Path, killed: bool = False) -> None:
        """The job is over. If it left no result, it failed in the way that `how` says."""
        self.waiting(job)
        self._n_ended += 1
        count = f"[{self._n_ended}/{self._n_runs}]"
        if job.run.finished:
            self._console.print(f"{count} finished {job.label}{_outcome(job)}")
            return
        words = "" if killed else _last_words(log)
        cause = f"{how}: {words}" if words else how
        self.failures.append(f"{job.name}: {cause}\n    log: {log}")
        self._console.print(f"{count} FAILED {job.label}; see {log}")

    def refresh(self) -> None:
        if self._progress.disable:
            return
        done = float(self._n_ended)
        for place, (job, bar) in enumerate(self._bars.items()):
            line = _last_metrics(job)
            epoch, n_epochs = line.get("epoch", 0), job.settings.n_epochs
            done += epoch / n_epochs
            note = f"epoch {epoch}/{n_epochs}, {line.get('acc') or 0:.1%}" if line else "starting"
            self._progress.update(bar, completed=epoch, note=note, visible=place < MAX_BARS)
        failed = f", {len(self.failures)} failed" if self.failures else ""
        note = f"{self._n_ended}/{self._n_runs} runs{failed}"
        self._progress.update(self._whole, completed=done, note=note)


def _outcome(job: Job) -> str:
    try:
        result = job.run.read_result()
        warnings = "".join(f"\n  warning: {warning}" for warning in result["warnings"])
        return f": test accuracy {result['accuracy']['test']:.1%}{warnings}"
    except (InputError, KeyError, TypeError):  # `report` says what is wrong with the file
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


def _last_words(log: Path) -> str:
    """The error of the log's latest attempt, which begins at a line with #; else its last line."""
    attempt = itertools.takewhile(lambda line: not line.startswith("# "), reversed(_tail(log)))
    said = [line for line in attempt if not line.startswith("{")]
    errors = [line for line in said if re.match(r"error:|[\w.]*Error\b", line)]
    return (errors or said or [""])[0][:300]


def _last_metrics(job: Job) -> dict[str, Any]:
    try:
        return dict(json.loads(_tail(job.run.metrics_path)[-1]))
    except (IndexError, TypeError, ValueError):
        return {}
