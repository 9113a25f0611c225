from itertools import combinations
from statistics import mean

import numpy as np
import pytest
import scipy

from inspector.compare.measures import pass_all, pass_at
from inspector.compare.regression_test import fisher_test
from inspector.compare.statistics import TaskValues, estimate, holm, paired_test

# So that only one worker imports scipy.stats.
pytestmark = pytest.mark.xdist_group("scipy")


@pytest.mark.parametrize("trials", range(1, 10))
def test_the_rates_equal_an_enumeration_of_every_choice_of_k_trials(trials):
    for passes in range(trials + 1):
        for k in range(1, trials + 1):
            choices = list(combinations([True] * passes + [False] * (trials - passes), k))
            assert pass_at(trials, passes, k) == pytest.approx(mean(map(any, choices)))
            assert pass_all(trials, passes, k) == pytest.approx(mean(map(all, choices)))


@pytest.mark.parametrize(("tasks", "tolerance"), [(9, 1e-12), (60, 0.02)])
def test_the_paired_test_and_its_interval_agree_with_scipy(tasks, tolerance):
    random = np.random.default_rng(1)
    a = random.random(tasks)
    b = a - random.normal(0.03, 0.2, tasks)

    def gap(x, y, axis):
        return np.mean(x - y, axis)

    ours = paired_test(list(a), list(b))
    theirs = scipy.stats.permutation_test((a, b), gap, permutation_type="samples", random_state=2)
    interval = scipy.stats.bootstrap(
        (a, b), gap, paired=True, method="percentile", random_state=2
    ).confidence_interval
    assert 0.01 < theirs.pvalue < 0.99 and ours.p == pytest.approx(theirs.pvalue, abs=tolerance)
    assert (ours.difference, ours.low, ours.high) == pytest.approx((theirs.statistic, *interval), abs=0.01)


def test_a_weighted_interval_agrees_with_scipy():
    random = np.random.default_rng(3)
    weights = random.integers(1, 20, 3000)
    values = random.random(3000) * weights / 20

    def weighted(v, w, axis):
        return (v * w).sum(axis) / w.sum(axis)

    theirs = scipy.stats.bootstrap(
        (values, weights), weighted, paired=True, n_resamples=999, method="percentile", random_state=2
    )
    wanted = np.average(values, weights=weights), *theirs.confidence_interval
    assert estimate(TaskValues.of(values, weights))[:3] == pytest.approx(wanted, abs=0.002)


def test_a_gap_needs_six_tasks_that_differ_to_be_real():
    assert paired_test([1] * 5 + [0] * 50, [0] * 55).p == 2 / 32
    assert paired_test([1] * 6 + [0] * 50, [0] * 56).p < 0.05
    assert paired_test([1, 0], [1, 0]) == (0, 0, 0, 1, 2)
    assert paired_test([1], [0]) == (1, None, None, 1, 1)
    with pytest.raises(ValueError, match="same tasks"):
        paired_test([1], [0, 1])


def test_holm_keeps_the_order_of_the_chances():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize("table", [[[4, 0], [0, 4]], [[3, 1], [1, 3]], [[2, 0], [1, 6]], [[0, 3], [0, 2]]])
def test_fishers_test_equals_scipys(table):
    groups = ([True] * passed + [False] * failed for passed, failed in table)
    assert fisher_test(*groups) == pytest.approx(scipy.stats.fisher_exact(table).pvalue)
