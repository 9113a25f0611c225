"""The one-sided test of a drop, against enumeration and simulation."""

import random
import re
from fractions import Fraction
from itertools import combinations, product

import pytest
import scipy

import inspector
from inspector.compare import regression_test
from inspector.compare.regression_test import TaskCounts, chance_of_drop, trials_to_decide
from tests.compare.runs import trials_run
from tests.real_parts import tries

# So that only one worker imports scipy.stats.
pytestmark = pytest.mark.xdist_group("scipy")


def by_enumeration(tasks):
    """Tries every way to put each task's successes on its trials."""

    def gains(task):
        successes = task.before + task.after
        for places in combinations(range(task.trials_before + task.trials_after), successes):
            after = sum(place < task.trials_after for place in places)
            yield Fraction(after, task.trials_after) - Fraction(successes - after, task.trials_before)

    seen = sum(
        Fraction(one.after, one.trials_after) - Fraction(one.before, one.trials_before) for one in tasks
    )
    sums = [sum(one) for one in product(*map(gains, tasks))]
    return sum(one <= seen for one in sums) / len(sums)


def test_the_chance_equals_that_of_an_enumeration():
    rng = random.Random(0)
    for _ in range(tries(60)):
        sizes = [(rng.randint(1, 2), rng.randint(1, 2)) for _ in range(rng.randint(1, 5))]
        tasks = [TaskCounts(rng.randint(0, n), n, rng.randint(0, m), m) for n, m in sizes]
        assert chance_of_drop(tasks) == pytest.approx(by_enumeration(tasks))


def test_it_is_the_sign_test_with_one_trial_and_fishers_with_one_task():
    tasks = [TaskCounts(1, 1, 0, 1)] * 540 + [TaskCounts(0, 1, 1, 1)] * 480 + [TaskCounts(1, 1, 1, 1)] * 99
    assert chance_of_drop(tasks) == pytest.approx(scipy.stats.binomtest(480, 1020, alternative="less").pvalue)
    expected = scipy.stats.fisher_exact([[4, 7], [8, 1]], "less").pvalue
    assert chance_of_drop([TaskCounts(8, 9, 4, 11)]) == pytest.approx(expected)


def test_the_approximation_for_large_runs_is_close_to_the_count(monkeypatch):
    rng = random.Random(3)
    sizes = [(rng.randint(1, 4), rng.randint(1, 4)) for _ in range(300)]
    tasks = [TaskCounts(rng.randint(0, n), n, rng.randint(0, m), m) for n, m in sizes]
    tasks += [TaskCounts(1, 1, 0, 1)] * 15
    exact = chance_of_drop(tasks)
    monkeypatch.setattr(regression_test, "_MOST_CELLS", 0)
    assert exact != chance_of_drop(tasks) == pytest.approx(exact, abs=0.01) and 0.01 < exact < 0.5


def share_found(rates, trials, rng, times=500):
    def drawn(rate):
        return sum(rng.random() < rate for _ in range(trials))

    draws = ([TaskCounts(drawn(a), trials, drawn(b), trials) for a, b in rates] for _ in range(times))
    return sum(chance_of_drop(draw) < 0.05 for draw in draws) / times


def test_an_unchanged_agent_is_called_worse_at_most_once_in_twenty():
    assert share_found([(n / 20, n / 20) for n in range(20)], 3, random.Random(1), 1000) <= 0.05


@pytest.mark.parametrize(
    "tasks",
    [
        [(2, 2, 1, 2)] * 3 + [(2, 2, 2, 2)] * 7,
        [(3, 4, 2, 4)] * 4 + [(1, 4, 2, 4), (4, 4, 4, 4)],
        [(1, 1, 0, 1)] * 4 + [(0, 1, 1, 1)] * 2,
    ],
)
def test_the_named_trials_find_the_drop_four_times_in_five_and_half_of_them_do_not(tasks):
    trials = trials_to_decide([TaskCounts(*task) for task in tasks], 0.05)
    rates, rng = [(a / n, b / m) for a, n, b, m in tasks], random.Random(2)
    assert share_found(rates, trials, rng) >= 0.8 > share_found(rates, trials // 2, rng)


def test_the_named_trials_of_one_task_have_the_exact_power():
    n = trials_to_decide([TaskCounts(3, 4, 1, 4)], 0.05)
    found = [
        (a, b) for a, b in product(range(n + 1), repeat=2) if chance_of_drop([TaskCounts(a, n, b, n)]) < 0.05
    ]
    assert (
        0.8
        <= sum(scipy.stats.binom.pmf(a, n, 0.75) * scipy.stats.binom.pmf(b, n, 0.25) for a, b in found)
        <= 0.92
    )


# With n trials a side, k tasks that always break have the chance 1 / C(2n, n)**k.
@pytest.mark.parametrize(("broken", "tasks", "needed"), [(1, 4, 4), (2, 10, 2), (4, 10, 2)])
def test_a_large_drop_that_may_be_luck_is_inconclusive_until_it_has_the_named_trials(
    tmp_path, broken, tasks, needed
):
    def check(trials):
        runs = (
            trials_run(tmp_path / f"{name}.jsonl", **{f"t{n}": "PF"[n < bad] * trials for n in range(tasks)})
            for name, bad in (("base", 0), ("new", broken))
        )
        [found] = inspector.compare(*runs, fail_on_regression="real")["gate"]["checks"]
        assert not found["passed"]
        return found["message"]

    assert re.match(rf"inconclusive: .* {needed} trials of each task", check(1))
    assert check(needed - 1).startswith("inconclusive") and check(needed).startswith("new is worse than base")
