"""Carry out a plan: settle it on this machine, train what is unfinished, and show the result."""

from dataclasses import replace

from ..config.settings import PlaySettings
from ..planning.plan import Plan
from .generations import hand_down
from .launch import launch
from .machine import settled
from .progress import Display


def conduct(plan: Plan, engine_name: str, display: Display) -> None:
    settings, warnings = settled(plan.settings, engine_name)
    plan = replace(plan, settings=settings)
    if plan.folder.finished:
        display.finished_already(plan)
        plan.folder.relabel(settings.label)
    else:
        display.warn(warnings)
        has_offspring = isinstance(settings, PlaySettings) and settings.offspring
        (hand_down if has_offspring else launch)(plan, display)
    display.summary(plan)
