"""Running jobs on this machine."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from pathlib import Path

from . import worker
from .board import Board
from .plan import Job

LOG_NAME = "sweep.log"


def n_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # only those that this process may use
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def check_free(jobs: list[Job]) -> None:
    """Refuse to start while another process is at work on one of the runs."""
    for job in jobs:
        if job.state == "unfinished":
            with job.run.claim():
                pass


def run_locally(jobs: list[Job], n_workers: int, board: Board) -> None:
    """A worker whose job fails is replaced, so that no job inherits another's trouble."""
    waiting = deque(jobs)
    answers: queue.Queue[tuple[_Worker, int]] = queue.Queue()
    busy: dict[_Worker, Job] = {}
    idle: list[_Worker] = []
    n_threads = max(job.n_threads for job in jobs)
    try:
        while waiting or busy:
            while waiting and len(busy) < n_workers:
                job = waiting.popleft()
                job.folder.mkdir(parents=True, exist_ok=True)
                process = idle.pop() if idle else _Worker(n_threads, answers)
                busy[process] = job
                process.give(job)
                board.running(job)
            with contextlib.suppress(queue.Empty):
                process, status = answers.get(timeout=0.5)
                job = busy.pop(process)
                if status == 0 and waiting:
                    idle.append(process)
                else:
                    process.stop()
                board.ended(job, _describe(status), _log(job), killed=status < 0)
            board.refresh()
    finally:
        for process in (*busy, *idle):
            process.stop()


def _log(job: Job) -> Path:
    return job.folder / LOG_NAME


def _describe(status: int) -> str:
    if status >= 0:
        return f"exit status {status}"
    return f"killed by signal {-status} ({signal.strsignal(-status)})"


class _Worker:
    def __init__(self, n_threads: int, answers: "queue.Queue[tuple[_Worker, int]]") -> None:
        self._answers = answers
        self._process = subprocess.Popen(
            [sys.executable, "-u", "-m", worker.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | worker.environment(n_threads),
            bufsize=0,
        )

    def give(self, job: Job) -> None:
        """Start the job. Its status comes to `answers`, negative if a signal killed the worker."""
        assert self._process.stdin
        order = json.dumps([job.settings.game, job.params, str(_log(job))]) + "\n"
        with contextlib.suppress(BrokenPipeError):  # it has died, and _await_answer will say how
            self._process.stdin.write(order.encode())
        threading.Thread(target=self._await_answer, daemon=True).start()

    def _await_answer(self) -> None:
        assert self._process.stdout
        answer = self._process.stdout.readline()
        self._answers.put((self, int(answer) if answer else self._process.wait() or 1))

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
