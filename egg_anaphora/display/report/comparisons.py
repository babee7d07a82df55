"""Differences over seeds, as rows of a table and in words."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from ..statistics import SAVING, TTest, Unit, excludes_zero, one_sample, paired, two_sample
from ..tables import Cell, Row, format_cell, p_value
from ..wording import as_sentence
from .conditions import Condition, Source, differ_in
from .parts import Appendix


class Comparison(NamedTuple):
    who: str
    what: str
    unit: Unit
    test: TTest
    means: tuple[float, ...] = ()
    places: tuple[str, ...] = ()  # of each mean, such as "in “a”"
    published: str | None = None

    def row(self) -> Row:
        kind, difference, df, t, p = self.test
        row: dict[str, Cell] = dict(Condition=self.who, Comparison=self.what, Test=kind)
        row |= dict(Difference=difference and self.unit.legible(difference))
        row |= dict(t=SAVING.cell(t), df=df, p=p_value(p))
        return row | ({"Published": self.published} if self.published else {})

    def sentence(self, what: str) -> str | None:
        if (difference := self.test.difference) is None:
            return None
        spec = str(self.unit.legible(difference).spec)
        one, other = (format_cell(mean, spec) for mean in self.means)
        here, there = self.places
        both = f"{what}, which is {one} {here} and {other} {there}"
        if not self.test.df:
            return f"There are too few seeds to compare {both}."
        if not excludes_zero(difference):
            return f"The seeds show no reliable difference in {both}."
        way = "higher" if difference.mean > 0 else "lower"
        return as_sentence(f"{what} is {way} {here} ({one}) than {there} ({other})")


def pressure_pairs(conditions: list[Condition]) -> list[tuple[Condition, Condition]]:
    """Each condition with α above 0, after the one that differs from it only in having α = 0."""
    play = [c for c in conditions if c.game == "play"]
    free = [c for c in play if c.settings["length_cost"] == 0]
    return [(a, b) for a in free for b in play if differ_in(a, b, "length_cost")]


def between(a: Condition, b: Condition, what: str, source: Source, unit: Unit) -> Comparison:
    test, means = two_sample(a[source], b[source]), (a[source].mean(), b[source].mean())
    places = f"in {a.quoted}", f"in {b.quoted}"
    return Comparison(f"{a.label} − {b.label}", what, unit, test, means, places)


def within(c: Condition, what: str, unit: Unit, *sources: Source) -> Comparison:
    """Two measures of the same runs, or one measure against 0. A run needs both to count."""
    samples = [values for _, values in pd.concat([c[s] for s in sources], axis=1).dropna().items()]
    test = paired(*samples) if len(samples) > 1 else one_sample(*samples)
    return Comparison(c.label, what, unit, test, tuple(sample.mean() for sample in samples))


def t_tests(name: str, title: str, comparisons: Iterable[Comparison], note: str = "") -> Appendix:
    """A comparison of single seeds has no test, and no row."""
    rows = [comparison.row() for comparison in comparisons if comparison.test.df]
    caption = f"Two-sided t-tests over seeds, not corrected for their number. {note}"
    return Appendix(title, rows, caption.strip(), name=f"tests_{name}")
