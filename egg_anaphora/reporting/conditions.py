"""Conditions: sets of runs that differ only in their seed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..config.settings import GAMES
from ..world.handcrafted import LANGUAGES
from ..world.roles import Roles
from . import paper
from .collect import FinishedRun, Remark, Setting
from .naming import name_conditions
from .statistics import Interval, interval


@dataclass(frozen=True, eq=False)
class Condition:
    game: str
    roles: Roles
    settings: dict[str, Setting]
    runs: list[FinishedRun]  # by seed
    label: str
    paper_name: str | None  # set if it is one of the paper's

    @property
    def is_control_world(self) -> bool:
        return bool(self.settings.get("false_pairing"))

    @property
    def chosen(self) -> list[str]:
        return self.runs[0].chosen

    def has(self, prefix: str) -> bool:
        """Whether any run has a number under this path."""
        return any(key.startswith(prefix) for run in self.runs for key in run.numbers)

    def values(self, key: str) -> list[float | None]:
        return [run.numbers.get(key) for run in self.runs]

    def interval(self, key: str) -> Interval | None:
        return interval(self.values(key))


def find_conditions(runs: list[FinishedRun], game: str) -> tuple[list[Condition], list[Remark]]:
    """The game's conditions, the paper's first. A seed that comes twice counts once."""
    seeds: dict[Any, dict[tuple[int, ...], FinishedRun]] = defaultdict(dict)
    remarks = []
    for run in (run for run in runs if run.game == game):
        given = frozenset(pair for pair in run.settings.items() if pair[1] is not None)
        first = seeds[given, repr(run.roles)].setdefault((run.seed, *run.parent_seeds), run)
        if first is not run:
            remarks.append(Remark(run.name, "duplicate", f"same settings and seed as {first.name}"))
    groups = [[found[seed] for seed in sorted(found)] for found in seeds.values()]
    differing = varying(group[0].settings for group in groups)
    title = GAMES[game].title_flag
    order = [*(flag for flag in differing if flag != title), title]
    groups.sort(
        key=lambda g: (not paper.condition_name(g[0]), [rank(g[0].settings.get(f)) for f in order])
    )
    return [
        Condition(game, runs[0].roles, runs[0].settings, runs, name, paper.condition_name(runs[0]))
        for runs, name in zip(groups, name_conditions(groups), strict=True)
    ], remarks


def varying(all_settings: Iterable[dict[str, Setting]]) -> list[str]:
    """The settings that don't have one value throughout."""
    rows = list(all_settings)
    names = dict.fromkeys(name for row in rows for name in row)
    return [name for name in names if len({row.get(name) for row in rows}) > 1]


def families(conditions: Iterable[Condition], *flags: str) -> list[list[Condition]]:
    """The conditions, in sets within which only these flags, and defaults that follow, differ."""

    def are_kin(a: Condition, b: Condition) -> bool:
        set_by_user = {*a.chosen, *b.chosen}
        agree = (a.settings.get(k) == b.settings.get(k) for k in set_by_user - {*flags})
        return a.roles == b.roles and all(agree)

    found: list[list[Condition]] = []
    for condition in conditions:
        family = next((f for f in found if all(are_kin(condition, other) for other in f)), None)
        if family is None:
            found.append([condition])
        else:
            family.append(condition)
    return found


def rank(value: Setting) -> tuple[int, float, str]:
    """An order for the values of a setting: unset, numbers, the languages, other text."""
    if value is None:
        return 0, 0, ""
    if isinstance(value, str):
        return (2, LANGUAGES.index(value), "") if value in LANGUAGES else (3, 0, value)
    return 1, value, ""
