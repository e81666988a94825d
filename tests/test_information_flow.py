from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import metalib as ml


def runs(seed, n=5):
    rng = np.random.default_rng(seed)
    accuracy = np.where(rng.random(n) < 0.15, np.nan, rng.uniform(0.3, 1, n))
    accuracy[0] = 0.7
    return accuracy, rng.lognormal(0, 2, n) * (rng.random(n) > 0.1) + (np.arange(n) == 0)


def by_hand(accuracy, time, horizon, rate):
    norm = sum(time) / len(time)
    terms = [a / (1 + rate) ** (sum(time[: i + 1]) / norm) for i, a in enumerate(accuracy)]
    return np.nansum(terms[:horizon])


@given(st.integers(0, 10**6))
def test_dif_and_its_best_value_match_brute_force(seed):
    accuracy, time = runs(seed)
    horizons, rates = [1, 2, 3, 5, 9], [0, 0.05, 0.5]
    expected = [[by_hand(accuracy, time, n, r) for r in rates] for n in horizons]
    assert_allclose(ml.dif(accuracy, time, horizons, rates), expected)
    orders = np.array(list(permutations(range(5))))
    every = ml.dif(accuracy[orders], time[orders], horizons, rates)
    assert_allclose(ml.best_dif(accuracy, time, horizons, rates), every.max(axis=0))
    assert np.ptp(every[:, -1, 0]) < 1e-12  # no discount, full horizon: all orders tie


@given(st.integers(0, 10**6))
def test_regrets_follow_their_definitions(seed):
    accuracy, time = runs(seed)

    def regret(found):
        return 100 * (np.nanmax(accuracy) - np.nanmax([np.nanmin(accuracy), *found]))

    budgets = time.sum() * np.logspace(-2, 0, 41) + 1e-12
    within = [regret(accuracy[np.cumsum(time) <= budget]) for budget in budgets]
    assert ml.regret(accuracy, 3) == pytest.approx(regret(accuracy[:3]))
    assert ml.budget_regret(accuracy, time * 1e3) == pytest.approx(np.mean(within))


def test_a_failed_run_costs_its_time_and_yields_nothing():
    assert ml.dif([np.nan, 0.9], [1, 1], 2, 0.5) == pytest.approx(0.9 / 1.5**2)
    assert ml.regret([np.nan, 0.7, 0.9], 1) == pytest.approx(20)


@pytest.mark.parametrize(
    "args",
    [([1], [-1]), ([1], [np.nan]), ([1, 1], [1]), ([], []), ([1], [1], 0), ([1], [1], 1, -0.1)],
)
def test_impossible_input_is_refused(args):
    with pytest.raises(ml.InputError):
        ml.dif(*args)
