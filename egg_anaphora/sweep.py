"""Run grids of `play` or `learn`, on this machine's cores or on Slurm.

The same command again skips the runs that finished and resumes the others.
"""

import argparse
import dataclasses
import re
import shlex
import sys
from collections import Counter
from pathlib import Path

from .config.flags import Parser
from .config.settings import GAMES
from .errors import InputError, RunError, command, stoppable
from .files import write_atomically
from .sweeping import local, slurm
from .sweeping.board import Board
from .sweeping.grids import find_grid, read_grid, shipped_grids
from .sweeping.plan import Job, plan


@command
def main(params: list[str]) -> None:
    options = _parser().parse_intermixed_args(params)
    if options.copy_grids:
        _copy_grids(options.grids or list(shipped_grids()), Path(options.copy_grids).expanduser())
        return
    if not options.grids:
        raise InputError(f"name a grid: a JSON file, or one of {', '.join(shipped_grids())}")
    if options.print_grid:
        for source in options.grids:
            print(find_grid(source).read_text(encoding="utf-8", errors="replace").strip())
        return
    if not options.run_dir:
        raise InputError("--run_dir is required: the folder that gets a subfolder for each run")

    root = Path(options.run_dir).expanduser()
    jobs = plan([read_grid(source, options.game) for source in options.grids], root)
    states = Counter(job.state for job in jobs)
    summary = (
        f"{_count(len(jobs), 'run')} in {root}: {states['finished']} finished, "
        f"{states['unfinished']} to resume, {states['new']} new"
    )
    if others := {path.parent for path in root.glob("*/config.json")} - {j.folder for j in jobs}:
        summary += f"; {_count(len(others), 'other run')} there will be in a report too"
    if options.dry_run:
        for job in jobs:
            words = ["python", "-m", f"{__package__}.{job.settings.game}", *job.params]
            print(f"{shlex.join(words)}  # {job.state}")
        print(f"# {summary}")
    elif left := [job for job in jobs if job.state != "finished"]:
        _run(left, len(jobs), root, options, summary)
    else:
        print(summary)


def _run(
    jobs: list[Job], n_runs: int, root: Path, options: argparse.Namespace, summary: str
) -> None:
    request = _slurm_request(options)
    board = Board(jobs, n_runs)
    stopping = stoppable(lambda: "stopped; the same command goes on from each run's last epoch")
    if request is None:
        local.check_free(jobs)
        room = max(1, local.n_cores() // max(job.n_threads for job in jobs))
        n_workers = min(options.n_workers or room, len(jobs))
        print(f"{summary}. Running here, with {_count(n_workers, 'worker')}", flush=True)
        with stopping, board:
            local.run_locally(jobs, n_workers, board)
    else:
        print(f"{summary}. Running on Slurm", flush=True)
        with stopping, board:
            slurm.run_on_slurm(jobs, root, options.n_workers, request, board)
    if board.failures:
        listed = "".join(f"  {failure}\n" for failure in board.failures)
        raise RunError(
            f"{len(board.failures)} of {_count(n_runs, 'run')} failed:\n{listed}"
            "The same command resumes them and skips the rest"
        )
    print(f"All finished. Next: python -m {__package__}.report {shlex.quote(str(root))}")


def _slurm_request(options: argparse.Namespace) -> slurm.Request | None:
    """What to ask of Slurm, or None if the sweep runs here."""
    names = [field.name for field in dataclasses.fields(slurm.Request)]
    given = {name: value for name in names if (value := getattr(options, name)) is not None}
    if given.get("timeout_min", slurm.MIN_MINUTES) < slurm.MIN_MINUTES:
        raise InputError(f"--timeout_min leaves no time to train; use {slurm.MIN_MINUTES} or more")
    if options.executor == "slurm" and not slurm.slurm_answers():
        raise InputError("no Slurm answers `scontrol ping` here; use --executor local")
    if options.executor == "slurm" or (options.executor == "auto" and slurm.on_cluster()):
        return slurm.Request(**given)
    if given:
        raise InputError(
            f"--{next(iter(given))} is for Slurm, and this sweep would run locally; leave it out, "
            "or give --executor slurm"
        )
    return None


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
        raise argparse.ArgumentTypeError(f"{text} won't do; use a whole number from 1 to 999999")
    return int(text)


def _sbatch_option(text: str) -> tuple[str, str | bool]:
    if not (match := re.fullmatch(r"(?:--)?([a-z][a-z_-]*)(?:=(.+))?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} won't do; write it like account=lab")
    if match[1].replace("_", "-") in slurm.OWN_OPTIONS:
        raise argparse.ArgumentTypeError(f"the sweep sets {match[1]} itself; leave it out")
    return match[1], match[2] or True


def _parser() -> Parser:
    parser = Parser(prog=f"python -m {__package__}.sweep", description=__doc__)
    add = parser.add_argument
    shipped = ", ".join(shipped_grids())
    add("grids", nargs="*", metavar="GRID", help=f"a JSON file, or a shipped grid: {shipped}")
    add("--run_dir", metavar="DIR", help="the folder that gets a subfolder for each run")
    add("--game", choices=tuple(GAMES), help="default: learn if the grid sets language, else play")
    add(
        "--n_workers",
        type=_positive,
        metavar="N",
        help="runs at a time (default: one for each core; on Slurm, all)",
    )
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
        "--timeout_min",
        type=_positive,
        metavar="N",
        help=f"minutes, after which it is requeued (default: {slurm.Request.timeout_min})",
    )
    add("--mem_gb", type=_positive, metavar="N", help="memory (default: the cluster's)")
    add("--gpus", type=_positive, metavar="N", help="GPUs; a run uses one (default: none)")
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
