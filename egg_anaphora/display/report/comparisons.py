"""Differences over seeds, as rows of a table and in words. Only here is one called an effect."""

from collections.abc import Iterable
from typing import NamedTuple

from ..statistics import SAVING, TTest, Unit, one_sample, paired, two_sample
from ..tables import Cell, Row, format_cell, p_value
from .conditions import Condition, Source
from .parts import Appendix

LEVEL = 0.05  # of a difference that is called one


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
        row |= dict(Difference=difference and difference._replace(spec=self.unit.spec))
        return row | dict(t=SAVING.cell(t), df=df, p=p_value(p), Published=self.published)

    def sentence(self, what: str) -> str | None:
        if (difference := self.test.difference) is None:
            return None
        one, other = (format_cell(mean, self.unit.spec) for mean in self.means)
        here, there = self.places
        both = f"{what}, which is {one} {here} and {other} {there}"
        if not self.test.df:
            return f"There are too few seeds to compare {both}."
        # Without a p-value, every seed has the same difference.
        if abs(difference.mean) < 1e-12 or (self.test.p or 0) >= LEVEL:
            return f"The seeds show no reliable difference in {both}."
        way = "higher" if difference.mean > 0 else "lower"
        return f"{what[0].upper()}{what[1:]} is {way} {here} ({one}) than {there} ({other})."


def between(a: Condition, b: Condition, what: str, source: Source, unit: Unit) -> Comparison:
    test, means = two_sample(a[source], b[source]), (a[source].mean(), b[source].mean())
    places = f"in {a.quoted}", f"in {b.quoted}"
    return Comparison(f"{a.label} − {b.label}", what, unit, test, means, places)


def within(c: Condition, what: str, unit: Unit, *sources: Source) -> Comparison:
    """Two measures of the same runs, or one measure against 0."""
    samples = [c[source] for source in sources]
    test = paired(*samples) if len(samples) > 1 else one_sample(*samples)
    return Comparison(c.label, what, unit, test, tuple(sample.mean() for sample in samples))


def t_tests(name: str, title: str, comparisons: Iterable[Comparison], note: str = "") -> Appendix:
    """A comparison of single seeds has no test, and no row."""
    rows = [comparison.row() for comparison in comparisons if comparison.test.df]
    caption = f"Two-sided t-tests over seeds, not corrected for their number. {note}"
    return Appendix(title, rows, caption.strip(), name=f"tests_{name}")
