"""Expected values are worked by hand, or are those of Student's sleep data as R reports them."""

import math

import numpy as np
import pytest

from egg_anaphora.display.statistics import SHARE, interval, one_sample, paired, two_sample

DRUG_1 = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
DRUG_2 = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]


def test_the_two_sample_test_of_the_sleep_data():
    test = two_sample(DRUG_1, DRUG_2)
    assert (test.df, round(test.t, 4), round(test.p, 5)) == (18, -1.8608, 0.07919)
    assert test.difference[:4] == pytest.approx((-1.58, -3.363874, 0.203874, 20), abs=1e-6)


def test_the_paired_test_of_the_sleep_data():
    test = paired(DRUG_1, DRUG_2)
    assert (test.df, round(test.t, 4), round(test.p, 6)) == (9, -4.0621, 0.002833)
    assert test.difference[:4] == pytest.approx((-1.58, -2.4598858, -0.7001142, 10), abs=1e-6)


def test_with_two_values_t_is_cauchy():
    half = math.tan(0.475 * math.pi)  # the standard error of 1 and 3 is 1
    assert interval([1, 3])[:4] == pytest.approx((2, 2 - half, 2 + half, 2))
    assert one_sample([1, 3]).p == pytest.approx(1 - 2 * math.atan(2) / math.pi)


@pytest.mark.parametrize("n_seeds", [2, 3, 5])
def test_a_shares_interval_stays_in_range_and_covers_the_mean_with_few_seeds(n_seeds):
    samples = np.random.default_rng(0).beta(27, 3, (1000, n_seeds))  # their mean is 0.9
    found = [interval(sample, SHARE) for sample in samples]
    assert min(one.low for one in found) >= 0 and max(one.high for one in found) == 1
    assert 0.92 < np.mean([one.low <= 0.9 <= one.high for one in found]) < 0.97


def test_unequal_samples_pool_their_variance():
    # Squares 2 + 0 on 2 degrees; error √(1/3 + 1); with 2 degrees, p = 1 - |t| / √(2 + t²).
    test = two_sample([1, 2, 3], [6])
    t = -4 / math.sqrt(4 / 3)
    assert (test.df, test.t, test.p) == pytest.approx((2, t, 1 + t / math.sqrt(2 + t * t)))


@pytest.mark.filterwarnings("error")
def test_one_constant_sample_still_has_a_test():
    assert two_sample([7, 7, 7], [1, 2, 3]).t == pytest.approx(5 * math.sqrt(3))


def test_too_few_values_or_no_spread_give_no_test():
    assert interval([None]) is None and two_sample([], [1, 2]).difference is None
    assert interval([None, 4])[:5] == (4, None, None, 1, 1)
    assert two_sample([1], [2]).p is None
    assert one_sample([0.1] * 7).t is None and one_sample([0, 0]).t is None
    assert paired([0.3, 0.4, 1.1], [0.2, 0.3, 1.0]).t is None  # they differ only by rounding


def test_a_pair_with_an_undefined_value_is_left_out_whole():
    assert paired([1, None, 5, 9], [0, 7, 2, None]) == paired([1, 5], [0, 2])
