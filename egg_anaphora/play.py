"""python -m egg_anaphora.play: a sender and a receiver invent a language."""

import sys

from .config.settings import parse
from .errors import command


@command
def main(params: list[str]) -> None:
    settings = parse("play", params, "python -m egg_anaphora.play")
    world = settings.world()
    # PyTorch takes seconds to import, so bad flags are refused first.
    from .training.experiments import Communication
    from .training.launch import launch

    launch(settings, world, Communication)


if __name__ == "__main__":
    main(sys.argv[1:])
