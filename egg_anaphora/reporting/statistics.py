"""Intervals and t-tests over seeds. A seed is one observation, and None an undefined value."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import stats

Sample = Iterable[float | None]


class Interval(NamedTuple):
    """A mean and its 95% interval. One value has no interval."""

    mean: float
    low: float | None
    high: float | None
    n: int


class TTest(NamedTuple):
    """Two-sided. `t` and `p` are None where the values don't vary, or are too few."""

    kind: str
    difference: Interval | None = None
    df: int | None = None
    t: float | None = None
    p: float | None = None


def interval(values: Sample) -> Interval | None:
    return one_sample(values).difference


def one_sample(values: Sample) -> TTest:
    """Whether the mean is 0."""
    return _t_test("one-sample", values)


def paired(first: Sample, second: Sample) -> TTest:
    """Whether two measures of the same runs have the same mean."""
    pairs = zip(first, second, strict=True)
    return _t_test("paired", (a - b for a, b in pairs if a is not None and b is not None))


def two_sample(first: Sample, second: Sample) -> TTest:
    """Student's test with pooled variance, as the paper's t(18) for 10 and 10 runs implies."""
    return _t_test("two-sample", first, second)


def _t_test(kind: str, *samples: Sample) -> TTest:
    x, *y = defined = [[value for value in sample if value is not None] for sample in samples]
    if not all(defined):
        return TTest(kind)
    mean, n = float(np.mean(x) - np.mean(y or 0)), sum(map(len, defined))
    df = n - len(defined)
    if max(map(np.ptp, defined)) <= 1e-12 * abs(mean):  # no spread but rounding
        end = mean if df else None
        return TTest(kind, Interval(mean, end, end, n), df)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Precision loss")  # one sample of two may be constant
        test = stats.ttest_ind(x, *y) if y else stats.ttest_1samp(x, 0)
    low, high = map(float, test.confidence_interval())
    return TTest(kind, Interval(mean, low, high, n), df, float(test.statistic), float(test.pvalue))
