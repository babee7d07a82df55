"""Intervals and t-tests over seeds. A seed is one observation, and None an undefined value."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import special

Sample = Iterable[float | None]


class Interval(NamedTuple):
    """A mean and its 95% interval. One value has no interval."""

    mean: float
    low: float | None
    high: float | None
    n: int


class TTest(NamedTuple):
    """Two-sided. `t` and `p` are None where the values don't vary, or are too few."""

    difference: Interval
    df: int
    t: float | None
    p: float | None


def interval(values: Sample) -> Interval | None:
    """mean ± t(0.975, n - 1) × s / √n; None if no value is defined."""
    test = one_sample(values)
    return test and test.difference


def one_sample(values: Sample) -> TTest | None:
    """Whether the mean is 0."""
    x = _defined(values)
    return _t_test(x.mean(), _squares(x), len(x) - 1, 1 / len(x), len(x)) if len(x) else None


def paired(first: Sample, second: Sample) -> TTest | None:
    """Whether two measures of the same runs have the same mean."""
    pairs = zip(first, second, strict=True)
    return one_sample(a - b for a, b in pairs if a is not None and b is not None)


def two_sample(first: Sample, second: Sample) -> TTest | None:
    """Student's test with pooled variance, as the paper's t(18) for 10 and 10 runs implies."""
    x, y = _defined(first), _defined(second)
    if not (len(x) and len(y)):
        return None
    n, squares = len(x) + len(y), _squares(x) + _squares(y)
    return _t_test(x.mean() - y.mean(), squares, n - 2, 1 / len(x) + 1 / len(y), n)


def _t_test(mean: float, squares: float, df: int, weight: float, n: int) -> TTest:
    mean = float(mean)
    if df < 1:
        return TTest(Interval(mean, None, None, n), df, None, None)
    error = math.sqrt(squares / df * weight)
    half = error * float(special.stdtrit(df, 0.975))
    difference = Interval(mean, mean - half, mean + half, n)
    if error <= 1e-12 * abs(mean):  # no spread but rounding
        return TTest(difference, df, None, None)
    return TTest(difference, df, mean / error, 2 * float(special.stdtr(df, -abs(mean / error))))


def _defined(values: Sample) -> np.ndarray:
    return np.array([value for value in values if value is not None], dtype=float)


def _squares(values: np.ndarray) -> float:
    shifted = values - values[0]  # exactly 0 if all are equal
    return float(np.square(shifted - shifted.mean()).sum())
