"""Intervals and t-tests over seeds. A seed is one observation; None and NaN are undefined."""

import math
import re
import warnings
from collections.abc import Iterable, Sequence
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

    def legible(self, difference: Interval) -> Interval:
        """In this format, with more decimals if it excludes 0 and would yet read as 0."""
        spec = self.spec
        if excludes_zero(difference) and (fixed := re.search(r"(?:\.(\d+))?([f%])$", spec)):
            least = min(abs(end) for end in difference[:3] if end)
            decimals = math.ceil(-math.log10(least * (100 if fixed[2] == "%" else 1)))
            spec = f".{max(decimals, int(fixed[1] or 6))}{fixed[2]}"
        return difference._replace(spec=spec)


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


def excludes_zero(difference: Interval) -> bool:
    return abs(difference.mean) > ROUNDING and (difference.low or 0) * (difference.high or 0) > 0


def weighted_sum(
    weights: Sequence[float], given: Iterable[Values], unit: Unit, n_tests: int
) -> Interval | None:
    """Of the samples' means, such as a difference. `n_tests` such intervals all hold together 95%
    of the time (Bonferroni's correction).

    Each mean has its own interval, and their margins add up in squares. Welch's interval would be
    narrower, but this far into the tails it misses too often when a few seeds differ in spread.
    """
    samples = [_defined(sample).round(12) for sample in given]
    if not all(sizes := [*map(len, samples)]):
        return None
    means, values = [sample.mean() for sample in samples], np.unique(np.hstack(samples))
    total = float(np.dot(weights, means))
    if min(sizes) == 1 or len(values) == 1:
        return Interval(total, None, None, sum(sizes))
    ends = np.array([_limits(sample, values, unit, 0.025 / n_tests) for sample in samples])
    down, up = np.linalg.norm(np.sort((ends.T - means) * weights, axis=0), axis=1).tolist()
    return Interval(total, total - down, total + up, sum(sizes))


def _limits(sample: np.ndarray, values: np.ndarray, unit: Unit, tail: float) -> np.ndarray:
    """Of a sample's mean. `values` are all that it and the samples compared with it have."""
    n, mean = len(sample), sample.mean()
    if len(values) == 2:  # such as yes and no: Clopper and Pearson's limits
        k = sum(sample > values[0])
        low = special.betaincinv(k, n - k + 1, tail) if k else 0
        high = special.betaincinv(k + 1, n - k, 1 - tail) if k < n else 1
        return np.interp([low, high], [0, 1], values)
    spread = max(sample.std(ddof=1), np.diff(values).min() / 2)  # counts may agree by chance
    margins = np.array([-1, 1]) * special.stdtrit(n - 1, 1 - tail) * spread / math.sqrt(n)
    ends = [*(mean + margins)]
    if (unit.low, unit.high) == (0, 1) and 0 < mean < 1:  # a share near 0 or 1 is skewed
        ends += [*special.expit(special.logit(mean) + margins / (mean * (1 - mean)))]
    return np.array([min(ends), max(ends)])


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
        end = mean if df else None
        return TTest(kind, Interval(mean, end, end, n), df)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Precision loss")  # one sample of two may be constant
        test = stats.ttest_ind(*samples) if second else stats.ttest_1samp(first, 0)
    low, high = map(float, test.confidence_interval())
    return TTest(kind, Interval(mean, low, high, n), df, float(test.statistic), float(test.pvalue))
