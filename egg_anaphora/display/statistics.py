"""Intervals and t-tests over seeds. A seed is one observation; None and NaN are undefined."""

import math
import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from .tables import Interval, Number, format_cell

Values = Iterable[float | None]
ROUNDING = 1e-12  # floats that differ by less are the same


class Unit(NamedTuple):
    """What a number counts, how it reads, and the range that it can't leave."""

    label: str
    spec: str
    low: float = -math.inf
    high: float = math.inf

    def cell(self, value: float | None) -> Number | None:
        return None if value is None else Number(value, format_cell(float(value), self.spec))


PLAIN = Unit("", ".3f")
SHARE = Unit("", ".1%", 0, 1)
LENGTH = Unit("Symbols", ".2f", low=0)
SAVING = Unit("Symbols saved", ".2f")


class TTest(NamedTuple):
    """Two-sided. `t` and `p` are None where the values don't vary, or are too few."""

    kind: str
    difference: Interval | None = None
    df: int = 0
    t: float | None = None
    p: float | None = None


def interval(values: Values, unit: Unit = PLAIN) -> Interval | None:
    """Student's 95% interval, cut to the unit's range.

    The true mean is in that range, so the cut loses no coverage. A percentile bootstrap would
    stay in range too, but with two to five seeds it is far too narrow.
    """
    given = np.array([*values], dtype=float)
    if not (n := len(defined := _defined(given))):
        return None
    mean, low, high = float(defined.mean()), None, None
    if n > 1:
        half = float(special.stdtrit(n - 1, 0.975) * defined.std(ddof=1) / math.sqrt(n))
        low, high = max(mean - half, unit.low), min(mean + half, unit.high)
    return Interval(mean, low, high, n, len(given) - n, unit.spec)


def one_sample(values: Values) -> TTest:
    """Whether the mean is 0."""
    return _t_test("one-sample", values)


def paired(first: Values, second: Values) -> TTest:
    """Whether two measures of the same runs have the same mean."""
    return _t_test("paired", np.subtract(*np.array([[*first], [*second]], dtype=float)))


def two_sample(first: Values, second: Values) -> TTest:
    """Student's test with pooled variance, as the paper's t(18) for 10 and 10 runs implies."""
    return _t_test("two-sample", first, second)


def _defined(values: Values) -> np.ndarray:
    array = np.array([*values], dtype=float)
    return array[~np.isnan(array)]


def _t_test(kind: str, *given: Values) -> TTest:
    first, *second = samples = [_defined(sample) for sample in given]
    if not all(map(len, samples)):
        return TTest(kind)
    mean, n = float(first.mean() - np.mean(second or 0)), sum(map(len, samples))
    df = n - len(samples)
    if max(map(np.ptp, samples)) <= ROUNDING * max(1, abs(mean)):  # no spread
        return TTest(kind, Interval(mean, None, None, n), df)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Precision loss")  # one sample of two may be constant
        test = stats.ttest_ind(*samples) if second else stats.ttest_1samp(first, 0)
    low, high = map(float, test.confidence_interval())
    return TTest(kind, Interval(mean, low, high, n), df, float(test.statistic), float(test.pvalue))
