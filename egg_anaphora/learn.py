"""python -m egg_anaphora.learn: a receiver learns a given language."""

import sys

from . import engine
from .config.settings import LearnSettings
from .errors import command
from .training.planning import plan_run


@command
def main(params: list[str]) -> None:
    plan = plan_run(LearnSettings.parse(params))
    with engine.using(plan.settings.engine) as engine_name:
        from .training.launch import launch  # PyTorch is slow to import, so bad flags come first

        launch(plan, engine_name)


if __name__ == "__main__":
    main(sys.argv[1:])
