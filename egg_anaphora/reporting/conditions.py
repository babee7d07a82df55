"""Conditions: sets of runs that differ only in their seed, named by the settings that differ."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ..config.settings import GAMES, departures
from ..world.handcrafted import LANGUAGES
from . import paper
from .collect import Remark, Run, Setting, is_number
from .statistics import Interval, interval


@dataclass(frozen=True, eq=False)
class Condition:
    game: str
    label: str
    settings: dict[str, Setting]
    runs: list[Run]  # by seed
    paper_name: str | None  # set if it is one of the paper's

    def values(self, key: str) -> list[float | None]:
        return [run.numbers.get(key) for run in self.runs]

    def interval(self, key: str) -> Interval | None:
        return interval(self.values(key))


def find_conditions(runs: list[Run], game: str) -> tuple[list[Condition], list[Remark]]:
    """The game's conditions, the paper's first. A seed that comes twice counts once."""
    seeds: dict[frozenset[Any], dict[int, Run]] = defaultdict(dict)
    remarks = []
    for run in (run for run in runs if run.game == game):
        first = seeds[_key(run.settings)].setdefault(run.seed, run)
        if first is not run:
            remarks.append(Remark(run.name, "duplicate", f"same settings and seed as {first.name}"))
    groups = [[found[seed] for seed in sorted(found)] for found in seeds.values()]
    differing = varying(group[0].settings for group in groups)
    conditions = []
    for group in groups:
        settings = group[0].settings
        name = paper.condition_name(game, settings)
        conditions.append(
            Condition(game, _label(game, settings, differing, name), settings, group, name)
        )
    (title,) = GAMES[game].title_flags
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
        return all(a.settings.get(k) == b.settings.get(k) for k in set_by_user - {*flags})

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


def _key(settings: dict[str, Setting]) -> frozenset[Any]:
    return frozenset(pair for pair in settings.items() if pair[1] is not None)


def _label(
    game: str, settings: dict[str, Setting], differing: Sequence[str], paper_name: str | None
) -> str:
    (title,) = GAMES[game].title_flags
    if game == "learn":
        label = paper.NAMES.get(settings[title], str(settings[title]))
    else:
        label = describe(settings, [title]) + (f" ({paper_name})" if paper_name else "")
    own = departures(game, settings)
    extra = [name for name in differing if name != title and (name in own or name not in settings)]
    return f"{label}, {describe(settings, extra)}" if extra else label
