"""python -m egg_anaphora.play: a sender and a receiver invent a language."""

import sys

from . import engine
from .config.settings import PlaySettings
from .errors import command
from .training.planning import plan_run


@command
def main(params: list[str]) -> None:
    plan = plan_run(PlaySettings.parse(params))
    with engine.using(plan.settings.engine) as engine_name:
        # PyTorch is slow to import, so bad flags are refused first.
        from .training.generations import hand_down
        from .training.launch import launch

        (hand_down if plan.settings.generations > 1 else launch)(plan, engine_name)


if __name__ == "__main__":
    main(sys.argv[1:])
