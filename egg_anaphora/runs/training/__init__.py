"""Training a run (start with train.py), and opening one in Python (run.py)."""

from dataclasses import replace

from ... import engine
from ..plan import Plan
from ..settings import PlaySettings


def finish_run(plan: Plan, is_quiet: bool = False) -> None:
    """Train whatever of the run is unfinished, and show its result."""
    with engine.using(plan.settings.engine) as engine_name:
        # PyTorch is slow to import, so it is loaded only now that bad flags have been refused.
        from .device import for_this_machine
        from .generations import train_generations
        from .progress import Display
        from .train import train

        settings, warnings = for_this_machine(plan.settings, engine_name)
        plan, display = replace(plan, settings=settings), Display(is_quiet)
        if plan.folder.finished:
            display.finished_already(plan)
            plan.folder.relabel(settings.label)
        else:
            display.warn(warnings)
            has_offspring = isinstance(settings, PlaySettings) and settings.offspring
            (train_generations if has_offspring else train)(plan, display)
        display.summary(plan)
