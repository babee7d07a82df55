"""python -m egg_anaphora.play: a sender and a receiver invent a language."""

import sys

from .errors import command
from .runs.parsing import read_flags
from .runs.planning import plan_run
from .runs.training import finish_run


@command
def main(params: list[str]) -> None:
    finish_run(plan_run("play", read_flags("play", params)))


if __name__ == "__main__":
    main(sys.argv[1:])
