"""Conditions: sets of runs that differ only in their seed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from ...runs.subject import Subject
from ..statistics import Unit, interval
from ..tables import Cell
from .finished_runs import FinishedRun, RunNote, Setting
from .naming import PAPER_NAMES, TITLE_FLAGS, name_conditions, paper_name

Source = str | Callable[[FinishedRun], float | None]  # a path in result.json, or worked out
Columns = Mapping[str, tuple[Source, Unit]]


class Condition:
    def __init__(self, label: str, runs: list[FinishedRun]) -> None:
        self.label, self.runs = label, runs  # by seed
        first = runs[0]
        self.game, self.roles, self.settings = first.game, first.roles, first.settings
        self.subject = first.subject
        self.chosen = [flag for flag in first.about.chosen if flag in first.settings]
        self.links, self.paper_name = list(first.roles.links.values()), paper_name(first)
        self.quoted = f"“{label}”"

    def values(self, source: Source) -> list[float | None]:
        """One for each run."""
        if isinstance(source, str):
            return [run.numbers.get(source) for run in self.runs]
        return [*map(source, self.runs)]

    def __getitem__(self, source: Source) -> pd.Series:
        return pd.Series(self.values(source), dtype=float)

    def means(self, columns: Columns) -> dict[str, Cell]:
        return {name: interval(self.values(key), unit) for name, (key, unit) in columns.items()}

    def row(self, columns: Columns, **first: Cell) -> dict[str, Cell]:
        """Its name, the given cells, and a mean for each column."""
        return {"Condition": self.label, "Seeds": len(self.runs), **first, **self.means(columns)}

    def has(self, prefix: str) -> bool:
        """Whether any run has a number under this path."""
        return any(key.startswith(prefix) for run in self.runs for key in run.numbers)

    def share(self, count: int) -> str:
        return f"{count} of {len(self.runs)} seeds" if len(self.runs) > 1 else "its one seed"


class RunSet(NamedTuple):
    """What a report is made from."""

    learn: list[Condition]
    play: list[Condition]
    left_out: list[RunNote]
    maps: Sequence[Sequence[str]] = ()  # the pairs of settings that the user asked to map

    @property
    def conditions(self) -> list[Condition]:
        return self.learn + self.play

    @property
    def runs(self) -> list[FinishedRun]:
        return [run for condition in self.conditions for run in condition.runs]

    def of(self, subject: Subject) -> "RunSet":
        learn = [c for c in self.learn if c.subject is subject]
        return self._replace(learn=learn, play=[c for c in self.play if c.subject is subject])


def find_conditions(runs: list[FinishedRun], game: str) -> tuple[list[Condition], list[RunNote]]:
    """The game's conditions, the paper's first. A seed that comes twice counts once."""
    seeds: dict[object, dict[tuple[int, ...], FinishedRun]] = {}
    notes = []
    for run in (run for run in runs if run.game == game):
        given = frozenset(pair for pair in run.settings.items() if pair[1] is not None)
        first = seeds.setdefault((given, repr(run.roles)), {}).setdefault(run.seeds, run)
        if first is not run:
            notes.append(RunNote(run.name, "duplicate", f"same settings and seed as {first.name}"))
    groups = [[found[seed] for seed in sorted(found)] for found in seeds.values()]
    flags = sorted(varying(g[0].settings for g in groups), key=TITLE_FLAGS[game].__eq__)
    groups.sort(key=lambda g: (not paper_name(g[0]), [rank(g[0].settings.get(f)) for f in flags]))
    return list(map(Condition, name_conditions(groups), groups)), notes


def columns(sources: Mapping[str, Source], unit: Unit) -> Columns:
    return {heading: (source, unit) for heading, source in sources.items()}


def with_false_pairs(conditions: Iterable[Condition]) -> Iterator[Condition]:
    """Each condition; but a control comes twice, with true repeats and with its false pairs."""
    for c in conditions:
        if c.has("false_pairs/"):
            yield Condition(f"{c.label}: true repeats", c.runs)
            yield Condition(f"{c.label}: false pairs as repeats", [r.false_pairs for r in c.runs])
        else:
            yield c


def varying(all_settings: Iterable[dict[str, Setting]]) -> list[str]:
    """The settings that don't have one value throughout."""
    rows = list(all_settings)
    names = dict.fromkeys(name for row in rows for name in row)
    return [name for name in names if len({row.get(name) for row in rows}) > 1]


def differ_in(a: Condition, b: Condition, *flags: str) -> bool:
    """In some of these settings and in no others, but for defaults that follow them."""
    unlike = {flag for flag in a.chosen + b.chosen if a.settings.get(flag) != b.settings.get(flag)}
    return bool(unlike) and unlike <= {*flags} and a.roles == b.roles


def rank(value: Setting) -> tuple[int, float, str]:
    """An order for the values of a setting: unset, numbers, the paper's languages, other text."""
    if value is None:
        return 0, 0, ""
    if isinstance(value, str):
        return (2, [*PAPER_NAMES].index(value), "") if value in PAPER_NAMES else (3, 0, value)
    return 1, value, ""
