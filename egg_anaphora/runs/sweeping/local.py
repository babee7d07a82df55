"""Running jobs on this machine."""

import contextlib
import json
import os
import signal
import sys
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from subprocess import PIPE, Popen

from . import worker
from .jobs import Job
from .monitor import Monitor

LOG_NAME = "sweep.log"


def n_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # only those that this process may use
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def check_free(jobs: list[Job]) -> None:
    """Refuse to start while another process is using one of the runs."""

    def check(job: Job) -> None:
        with job.run.claim():
            pass

    with ThreadPoolExecutor(32) as pool:  # a killed run's lease takes a while to run out
        list(pool.map(check, (job for job in jobs if job.state == "unfinished")))


def run_locally(jobs: list[Job], n_workers: int, monitor: Monitor) -> None:
    """A worker ends with a job that fails, so that the next job starts in a clean process."""
    waiting = jobs[::-1]
    environment = os.environ | worker.environment(max(job.n_threads for job in jobs))
    busy: dict[Future[int], tuple[Popen[bytes], Job]] = {}
    idle: list[Popen[bytes]] = []
    command = [sys.executable, "-u", "-m", worker.__name__]
    with monitor.shown, ThreadPoolExecutor(n_workers) as pool, contextlib.ExitStack() as at_end:
        while waiting or busy:
            while waiting and len(busy) < n_workers:
                if not idle:
                    idle.append(Popen(command, bufsize=0, stdin=PIPE, stdout=PIPE, env=environment))
                    at_end.callback(_stop, idle[-1])
                process, job = idle.pop(), waiting.pop()
                job.folder.mkdir(parents=True, exist_ok=True)
                busy[pool.submit(_run_job, process, job)] = process, job
            for answer in wait(busy, timeout=0.5, return_when=FIRST_COMPLETED).done:
                (process, job), status = busy.pop(answer), answer.result()
                if status == 0 and waiting:
                    idle.append(process)
                else:
                    _stop(process)
                monitor.ended(job, _describe(status), job.folder / LOG_NAME, killed=status < 0)
            monitor.refresh([job for _, job in busy.values()])


def _run_job(process: Popen[bytes], job: Job) -> int:
    """The job's exit status, negative if a signal killed its worker."""
    assert process.stdin and process.stdout
    line = json.dumps([job.settings.game, job.params, str(job.folder / LOG_NAME)]) + "\n"
    with contextlib.suppress(OSError):  # it has died, and its status will say how
        process.stdin.write(line.encode())
    return 0 if process.stdout.readline() else process.wait() or 1


def _stop(process: Popen[bytes]) -> None:
    with process:  # which closes its pipes and waits for it
        process.kill()


def _describe(status: int) -> str:
    if status >= 0:
        return f"exit status {status}"
    return f"killed by signal {-status} ({signal.strsignal(-status)})"
