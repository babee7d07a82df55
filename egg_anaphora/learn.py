"""python -m egg_anaphora.learn: a receiver learns a given language."""

import sys

from .errors import command
from .runs.parsing import read_flags
from .runs.planning import plan_run
from .runs.training import finish_run


@command
def main(params: list[str]) -> None:
    finish_run(plan_run("learn", read_flags("learn", params)))


if __name__ == "__main__":
    main(sys.argv[1:])
