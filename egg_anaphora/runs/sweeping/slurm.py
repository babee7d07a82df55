"""Running jobs on Slurm, through submitit, as a job array.

States come from squeue and from the run folders, since a cluster need not have sacct.
"""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

from ...errors import InputError, RunError
from ...files import write_atomically
from . import worker
from .jobs import Job
from .monitor import Monitor

OWN_OPTIONS = ("job_name", "array", "output", "error", "open_mode", "signal")  # of sbatch
JOB_ID_FILE = "slurm_job_id"  # in a run folder: lets a later sweep follow the job
MAX_ARRAY = 1000  # Slurm's default MaxArraySize is 1001
MAX_TIMEOUTS = 100  # times that a job may reach its time limit and be requeued
MIN_MINUTES = 5  # Slurm's warning, on which a job stops, comes up to 150 s before the limit
LONGEST_POLL = 15.0  # seconds
DEFAULT_MINUTES = 240

SbatchOptions = dict[str, Any]  # options of sbatch, with underscores; True is one without a value


def minutes(sbatch: SbatchOptions) -> float:
    """The time limit, from any of sbatch's spellings; 0 if it sets none."""
    days, _, clock = str(sbatch.get("time", DEFAULT_MINUTES)).rpartition("-")
    if not re.fullmatch(r"[0-9]{1,9}(:[0-9]{1,9}){0,2}", clock) or days and not days.isdecimal():
        return 0  # UNLIMITED, or something that sbatch will refuse
    parts = list(map(int, clock.split(":")))
    units = (60, 1, 1 / 60) if days or len(parts) == 3 else (1, 1 / 60)
    return 1440 * int(days or 0) + sum(n * unit for n, unit in zip(parts, units, strict=False))


def slurm_answers() -> bool:
    try:
        return subprocess.run(["scontrol", "ping"], capture_output=True, timeout=20).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def on_cluster() -> bool:
    """Whether Slurm is set up here and answers, and this process is not one of its jobs."""
    sbatch = shutil.which("sbatch")
    if sbatch is None or "SLURM_JOB_ID" in os.environ:
        return False
    # Without a configuration, Slurm's commands would search the network for one.
    folders = ["/etc/slurm", "/etc/slurm-llnl", "/run/slurm/conf", f"{Path(sbatch).parent}/../etc"]
    named = "SLURM_CONF" in os.environ or "SLURM_CONF_SERVER" in os.environ
    found = any(Path(folder, "slurm.conf").exists() for folder in folders)
    return (named or found) and slurm_answers()


def run_on_slurm(
    jobs: list[Job], root: Path, n_workers: int | None, sbatch: SbatchOptions, monitor: Monitor
) -> None:
    """Submit the jobs that are not in the queue already, and follow them all to their end."""
    folder = root.resolve() / ".slurm"
    if "%" in str(folder):
        raise InputError(f"Slurm reads the % in {root} as a pattern; choose another --run_dir")
    queued = _queue(folder)
    if queued is None:
        raise RunError("squeue does not answer; try again, or use --executor local")
    job_ids = {job: job_id for job in jobs if (job_id := _saved_id(job)) in queued}
    new = [job for job in jobs if job not in job_ids]
    try:
        for start in range(0, len(new), MAX_ARRAY):
            batch = new[start : start + MAX_ARRAY]
            job_ids.update(zip(batch, _submit(batch, folder, n_workers, sbatch), strict=True))
            for job in batch:
                job.folder.mkdir(parents=True, exist_ok=True)
                write_atomically(job.folder / JOB_ID_FILE, job_ids[job] + "\n")
        with monitor.shown:
            _follow(job_ids, folder, monitor)
    except KeyboardInterrupt:  # after any other error the jobs go on, for the next sweep to follow
        _cancel(set(job_ids.values()), folder)
        raise
    except InputError:  # Slurm refused an array, so take back those before it
        _cancel({job_ids[job] for job in new if job in job_ids}, folder)
        raise


class _Task:
    """Runs on the node. submitit requeues a preempted job if it has `checkpoint`."""

    def __call__(self, game: str, params: list[str]) -> None:
        worker.run_game(game, params)

    def checkpoint(self, game: str, params: list[str]) -> Any:
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self, game, params)  # the same command resumes the run


def _submit(
    jobs: list[Job], folder: Path, n_workers: int | None, sbatch: SbatchOptions
) -> list[str]:
    import submitit  # imported late: a local sweep has no use for it

    n_threads = max(job.n_threads for job in jobs)
    defaults = {"time": DEFAULT_MINUTES}
    defaults |= {} if "no_requeue" in sbatch else {"requeue": True}
    defaults |= {} if "cpus_per_gpu" in sbatch else {"cpus_per_task": n_threads}
    executor = submitit.SlurmExecutor(folder, max_num_timeout=MAX_TIMEOUTS)
    executor.update_parameters(
        job_name=_job_name(folder),
        time=int(minutes(sbatch)) or DEFAULT_MINUTES,  # tells submitit a timeout from a preemption
        array_parallelism=n_workers or len(jobs),
        stderr_to_stdout=True,
        additional_parameters=defaults | sbatch,
        srun_args=["--nodes=1", "--ntasks=1"],  # a run is one process, whatever the job holds
        setup=[f"export {k}={shlex.quote(v)}" for k, v in worker.environment(n_threads).items()],
    )
    games, params = [job.settings.game for job in jobs], [job.params for job in jobs]
    # A job that submits others must not pass its own tasks, cores and memory on to them.
    kept = ("SLURM_CONF", "SBATCH_") if "SLURM_JOB_ID" in os.environ else ""
    wanted = {name: value for name, value in os.environ.items() if name.startswith(kept)}
    try:
        with submitit.helpers.clean_env():
            os.environ.update(wanted)
            return [job.job_id for job in executor.map_array(_Task(), games, params)]
    except submitit.core.utils.FailedJobError as error:
        raise InputError(
            f"Slurm refused the jobs: {' '.join(str(error).split())}. Check --partition, "
            "--timeout_min, --mem_gb, --gpus and --sbatch"
        ) from None


def _follow(job_ids: dict[Job, str], folder: Path, monitor: Monitor) -> None:
    """Take each job out of `job_ids` as it ends."""
    began = time.monotonic()
    gone: set[Job] = set()  # a shared disk may show a result late, so these get one more look
    while job_ids:
        time.sleep(min(LONGEST_POLL, 1 + (time.monotonic() - began) / 20))
        if (queued := _queue(folder)) is None:  # a busy controller; the jobs go on
            continue
        for job, job_id in list(job_ids.items()):
            if job_id in queued:
                continue
            if job.run.finished or job in gone:
                del job_ids[job]
                monitor.ended(job, f"Slurm job {job_id} ended", folder / f"{job_id}_0_log.out")
            gone.add(job)
        monitor.refresh([job for job in job_ids if queued.get(job_ids[job]) == "RUNNING"])


def _cancel(job_ids: set[str], folder: Path) -> None:
    """Cancel the jobs and see them go, so that the next sweep finds their folders free."""
    if not job_ids:
        return
    # submitit's jobs ignore scancel's SIGTERM, and would run on until its SIGKILL.
    for options in (["--state=PENDING"], ["--state=RUNNING", "--signal=INT"], []):
        subprocess.run(["scancel", "--quiet", *options, *job_ids], capture_output=bool(options))
    deadline = time.monotonic() + 60
    while job_ids.intersection(_queue(folder) or ()) and time.monotonic() < deadline:
        time.sleep(1)


def _queue(folder: Path) -> dict[str, str] | None:
    """The state of each of this sweep's jobs that has not ended; None if squeue fails."""
    command = ["squeue", "--me", "--all", "--array", "--noheader", "--format=%i %T"]
    command.append(f"--name={_job_name(folder)}")
    environment = {k: v for k, v in os.environ.items() if not k.startswith("SQUEUE_")}
    answer = subprocess.run(command, capture_output=True, text=True, env=environment)
    if answer.returncode:
        return None
    return dict(line.split(maxsplit=1) for line in answer.stdout.splitlines())


def _job_name(folder: Path) -> str:
    """One name for each sweep's folder, so that a stale or copied id never claims another job."""
    return f"{worker.PACKAGE}-{hashlib.sha256(bytes(folder)).hexdigest()[:8]}"


def _saved_id(job: Job) -> str:
    path = job.folder / JOB_ID_FILE
    return path.read_text().strip() if path.exists() else ""
