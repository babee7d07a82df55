"""Run grids of `play` or `learn`, on this machine's cores or on Slurm.

The same command again skips the runs that finished and resumes the others.
"""

import argparse
import contextlib
import dataclasses
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from .errors import InputError, RunError, command, shell_line, stoppable
from .files import user_path, write_atomically
from .runs.parsing import Parser
from .runs.settings import GAMES
from .runs.sweeping import local, slurm
from .runs.sweeping.grids import find_grid, read_grid, shipped_grids
from .runs.sweeping.jobs import Job, plan
from .runs.sweeping.monitor import Monitor, say

# The flags that stand for an option of sbatch, with the unit of their value.
_SLURM_FLAGS = {
    "partition": ("partition", ""),
    "timeout_min": ("time", ""),
    "mem_gb": ("mem", "G"),
    "gpus": ("gpus_per_node", ""),
}


@command
def main(params: list[str]) -> None:
    options = _parser().parse_intermixed_args(params)
    if options.copy_grids:
        _copy_grids(options.grids or list(shipped_grids()), user_path(options.copy_grids))
        return
    if not options.grids:
        raise InputError(f"name a grid: a JSON file, or one of {', '.join(shipped_grids())}")
    if options.print_grid:
        for source in options.grids:
            print(find_grid(source).read_text(encoding="utf-8", errors="replace").strip())
        return
    if not options.run_dir and not options.dry_run:
        raise InputError("--run_dir is required: the folder that gets a subfolder for each run")

    root = user_path(options.run_dir or "runs")
    plugins = tuple(user_path(path).resolve() for path in options.plugin or ())
    jobs = plan([read_grid(source, options.game) for source in options.grids], root, plugins)
    sbatch = _sbatch_options(options)
    if any(name.startswith("gpus") for name in sbatch) or "gpu" in str(sbatch.get("gres")):
        jobs = list(map(_on_gpu, jobs))
    states = Counter(job.state for job in jobs)
    summary = (
        f"{_count(len(jobs), 'run')} in {root}: {states['finished']} finished, "
        f"{states['unfinished']} to resume, {states['new']} new"
    )
    if others := {path.parent for path in root.glob("*/config.json")} - {j.folder for j in jobs}:
        summary += f"; {_count(len(others), 'other run')} there will be in a report too"
    if options.dry_run:
        for job in jobs:
            line = shell_line("python", "-m", f"{__package__}.{job.settings.game}", *job.params)
            print(f"{line}  # {job.state}")
        print(f"# {summary}")
        return
    for job in (job for job in jobs if job.state == "finished"):
        with contextlib.suppress(OSError):  # finished runs may be read-only
            job.run.relabel(job.condition)
    left = [job for job in jobs if job.state != "finished"]
    if not left:
        print(summary)
        return
    monitor = Monitor(left, len(jobs))
    with stoppable(lambda: "stopped; the same command goes on from each run's last epoch"):
        if _uses_slurm(options):
            say(f"{summary}. Running on Slurm")
            slurm.run_on_slurm(left, root, options.n_workers, sbatch, monitor)
        else:
            local.check_free(left)
            n_fitting = max(1, local.n_cores() // max(job.n_threads for job in left))
            n_workers = min(options.n_workers or n_fitting, len(left))
            say(f"{summary}. Running here, with {_count(n_workers, 'worker')}")
            local.run_locally(left, n_workers, monitor)
    if monitor.failures:
        failures = "".join(f"  {failure}\n" for failure in monitor.failures)
        raise RunError(
            f"{len(monitor.failures)} of {_count(len(jobs), 'run')} failed:\n{failures}The same "
            "command resumes them, but one that ended in an error needs its cause fixed first."
        )
    say(f"All finished. Next: {shell_line('python', '-m', f'{__package__}.report', root)}")


def _sbatch_options(options: argparse.Namespace) -> slurm.SbatchOptions:
    """The options of sbatch that the user gave, in either way."""
    sbatch = dict(options.sbatch or ())
    for flag, (option, unit) in _SLURM_FLAGS.items():
        if value := getattr(options, flag):
            if option in sbatch:
                raise InputError(f"--{flag} and --sbatch {option} set the same thing; give one")
            sbatch[option] = f"{value}{unit}"
    if 0 < slurm.minutes(sbatch) < slurm.MIN_MINUTES:
        flag = "--timeout_min" if options.timeout_min else "--sbatch time"
        raise InputError(f"{flag} leaves no time to train; use {slurm.MIN_MINUTES} or more minutes")
    return sbatch


def _uses_slurm(options: argparse.Namespace) -> bool:
    if options.executor == "slurm" and not slurm.slurm_answers():
        raise InputError("no Slurm answers `scontrol ping` here; use --executor local")
    if options.executor == "slurm" or (options.executor == "auto" and slurm.on_cluster()):
        return True
    if given := [flag for flag in (*_SLURM_FLAGS, "sbatch") if getattr(options, flag)]:
        raise InputError(
            f"--{given[0]} is for Slurm, and this sweep would run locally; leave it out, "
            "or give --executor slurm"
        )
    return False


def _on_gpu(job: Job) -> Job:
    """A job that was given a GPU fails if it can't use it, and never trains on the CPU."""
    if refusing := {"--no_cuda", "--device=cpu", "--device=mps"}.intersection(job.flags):
        raise InputError(f"the jobs ask for a GPU, but the grid has {min(refusing)}; drop one")
    return dataclasses.replace(job, flags=(*job.flags, "--device=cuda"))


def _copy_grids(sources: list[str], folder: Path) -> None:
    copies = {folder / path.name: path.read_bytes() for path in map(find_grid, sources)}
    if folder.is_file():
        raise InputError(f"{folder} is a file; give --copy_grids a folder")
    for path, content in copies.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists and differs; move it, or choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in copies.items():
        write_atomically(path, content)
        print(path)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _positive(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,6}", text) or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 to 999999")
    return int(text)


def _sbatch_option(text: str) -> tuple[str, str | bool]:
    if not (match := re.fullmatch(r"(?:--)?([a-z][a-z_-]*)(?:=(.+))?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is no option; write it like account=lab")
    if (name := match[1].replace("-", "_")) in slurm.OWN_OPTIONS:
        raise argparse.ArgumentTypeError(f"the sweep sets {match[1]} itself; leave it out")
    return name, match[2] or True


def _parser() -> Parser:
    parser = Parser("sweep", __doc__)
    add = parser.add_argument
    count: dict[str, Any] = {"type": _positive, "metavar": "N"}
    shipped = ", ".join(shipped_grids())
    add("grids", nargs="*", metavar="GRID", help=f"a JSON file, or a shipped grid: {shipped}")
    add("--run_dir", metavar="DIR", help="the folder that gets a subfolder for each run")
    add("--game", choices=tuple(GAMES), help="default: learn if the grid sets language, else play")
    add("--n_workers", **count, help="runs at a time (default: one for each core; on Slurm, all)")
    add(
        "--executor",
        choices=("auto", "local", "slurm"),
        default="auto",
        help="auto takes Slurm where it is set up and answers, outside a job (default: auto)",
    )
    add("--dry_run", "--preview", action="store_true", help="check, list the runs, and stop")
    add("--print_grid", action="store_true", help="print the grids, and stop")
    add("--copy_grids", metavar="DIR", help="copy the grids, or all shipped ones, there, and stop")

    add = parser.add_argument_group("what each job asks of Slurm").add_argument
    add("--partition", metavar="NAME", help="default: the cluster's")
    add(
        "--timeout_min", **count, help=f"minutes until a requeue (default: {slurm.DEFAULT_MINUTES})"
    )
    add("--mem_gb", **count, help="memory (default: the cluster's)")
    add("--gpus", **count, help="GPUs; a run uses one (default: none)")
    add(
        "--sbatch",
        type=_sbatch_option,
        action="append",
        metavar="OPTION[=VALUE]",
        help="any other option of sbatch, such as account=lab; may be repeated",
    )
    return parser


if __name__ == "__main__":
    main(sys.argv[1:])
