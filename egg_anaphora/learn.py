"""python -m egg_anaphora.learn: a receiver learns a handcrafted language."""

import sys

from .errors import command
from .settings import parse


@command
def main(params: list[str]) -> None:
    settings = parse("learn", params, "python -m egg_anaphora.learn")
    world = settings.world()
    # PyTorch takes seconds to import, so bad flags are refused first.
    from .experiments import Learning
    from .launch import launch

    launch(settings, world, Learning)


if __name__ == "__main__":
    main(sys.argv[1:])
