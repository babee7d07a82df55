"""Conditions: sets of runs that differ only in their seed, named by the settings that differ."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..config.settings import GAMES, departures
from ..files import is_number
from ..world.handcrafted import LANGUAGES
from ..world.roles import PAPER, Roles
from . import paper
from .collect import FinishedRun, Remark, Setting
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

    def values(self, key: str) -> list[float | None]:
        return [run.numbers.get(key) for run in self.runs]

    def interval(self, key: str) -> Interval | None:
        return interval(self.values(key))


def find_conditions(runs: list[FinishedRun], game: str) -> tuple[list[Condition], list[Remark]]:
    """The game's conditions, the paper's first. A seed that comes twice counts once."""
    seeds: dict[Any, dict[int, FinishedRun]] = defaultdict(dict)
    remarks = []
    for run in (run for run in runs if run.game == game):
        given = frozenset(pair for pair in run.settings.items() if pair[1] is not None)
        first = seeds[given, repr(run.roles)].setdefault(run.seed, run)
        if first is not run:
            remarks.append(Remark(run.name, "duplicate", f"same settings and seed as {first.name}"))
    groups = [[found[seed] for seed in sorted(found)] for found in seeds.values()]
    differing = varying(group[0].settings for group in groups)
    conditions = [_condition(group, differing) for group in groups]
    title = GAMES[game].title_flag
    order = [*(flag for flag in differing if flag != title), title]
    conditions.sort(key=lambda c: (not c.paper_name, [rank(c.settings.get(f)) for f in order]))
    return conditions, remarks


def varying(all_settings: Iterable[dict[str, Setting]]) -> list[str]:
    """The settings that don't have one value throughout."""
    rows = list(all_settings)
    names = dict.fromkeys(name for row in rows for name in row)
    return [name for name in names if len({row.get(name) for row in rows}) > 1]


def families(conditions: Iterable[Condition], *flags: str) -> list[list[Condition]]:
    """The conditions, in sets within which only these flags, and defaults that follow, differ."""

    def are_kin(a: Condition, b: Condition) -> bool:
        set_by_user = {*departures(a.game, a.settings), *departures(b.game, b.settings)}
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


def describe(settings: dict[str, Setting], names: Iterable[str]) -> str:
    """Such as "α=0.15, shared_embeddings"."""
    return ", ".join(
        name if settings.get(name) is True else f"{short(name)}={spell(settings.get(name))}"
        for name in names
    )


def short(name: str) -> str:
    return "α" if name == "length_cost" else name


def spell(value: Setting) -> str:
    if value is None or isinstance(value, bool):
        return {None: "unset", True: "true", False: "false"}[value]
    return str(value).removesuffix(".0") if is_number(value) else str(value)


def rank(value: Setting) -> tuple[int, float, str]:
    """An order for the values of a setting: unset, numbers, the languages, other text."""
    if value is None:
        return 0, 0, ""
    if isinstance(value, str):
        return (2, LANGUAGES.index(value), "") if value in LANGUAGES else (3, 0, value)
    return 1, value, ""


def _condition(runs: list[FinishedRun], differing: list[str]) -> Condition:
    game, roles, settings = runs[0].game, runs[0].roles, runs[0].settings
    paper_name = paper.condition_name(game, settings) if roles == PAPER else None
    title = GAMES[game].title_flag
    if game == "learn":
        label = paper.NAMES.get(settings[title], str(settings[title]))
    else:
        label = describe(settings, [title]) + (f" ({paper_name})" if paper_name else "")
    own = departures(game, settings)
    if extra := [key for key in differing if key != title and (key in own or key not in settings)]:
        label += f", {describe(settings, extra)}"
    if roles != PAPER and "world" not in own:  # a world that no flag names
        label += f", {' '.join(roles.names)}"
    return Condition(game, roles, settings, runs, label, paper_name)
