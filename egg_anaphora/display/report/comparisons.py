"""Differences over seeds, as rows of a table and in words. Only here is one called an effect."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from ..statistics import ROUNDING, SAVING, TTest, Unit, one_sample, paired, two_sample
from ..tables import Cell, Row, format_cell, p_value
from ..wording import as_sentence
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

    @property
    def is_reliable(self) -> bool:
        """Without a p-value, every seed has the same difference."""
        _, difference, df, _, p = self.test
        return bool(difference and df and abs(difference.mean) > ROUNDING and (p or 0) < LEVEL)

    @property
    def spec(self) -> str:
        """The unit's format, with more decimals if a reliable difference would read as 0."""
        spec, difference = self.unit.spec, self.test.difference
        if not (difference and self.is_reliable):
            return spec
        least = min(abs(end) for end in difference[:3] if end is not None)
        scale = 100 if spec.endswith("%") else 1
        decimals = math.ceil(-math.log10(scale * (least or ROUNDING)))
        return f".{max(decimals, int(spec[1:-1]))}{spec[-1]}"

    def row(self) -> Row:
        kind, difference, df, t, p = self.test
        row: dict[str, Cell] = dict(Condition=self.who, Comparison=self.what, Test=kind)
        row |= dict(Difference=difference and difference._replace(spec=self.spec))
        return row | dict(t=SAVING.cell(t), df=df, p=p_value(p), Published=self.published)

    def sentence(self, what: str) -> str | None:
        if (difference := self.test.difference) is None:
            return None
        one, other = (format_cell(mean, self.spec) for mean in self.means)
        here, there = self.places
        both = f"{what}, which is {one} {here} and {other} {there}"
        if not self.test.df:
            return f"There are too few seeds to compare {both}."
        if not self.is_reliable:
            return f"The seeds show no reliable difference in {both}."
        way = "higher" if difference.mean > 0 else "lower"
        return as_sentence(f"{what} is {way} {here} ({one}) than {there} ({other})")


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
