"""python -m egg_anaphora.learn: a receiver learns a handcrafted language."""

import sys

from .config.settings import parse
from .errors import command


@command
def main(params: list[str]) -> None:
    settings = parse("learn", params, "python -m egg_anaphora.learn")
    world = settings.world()
    # PyTorch takes seconds to import, so bad flags are refused first.
    from .training.experiments import Learning
    from .training.launch import launch

    launch(settings, world, Learning)


if __name__ == "__main__":
    main(sys.argv[1:])
