"""The exact one-sided test of whether a run succeeds less often than the baseline, on the same tasks.

If nothing has changed, a task's successes are as likely to fall on one of its trials as on another, in either
run. The test counts how many of those ways give a drop as large as the one that was seen. So more trials
decide what few tasks cannot, and with one trial a side it is the sign test.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from math import ceil, comb, gcd, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from inspector.compare.trials import Standing, TaskTrials

MOST_TRIALS = 1_000
POWER = 0.8
"""`trials_to_decide` finds a drop with at least this chance."""

_SIMULATIONS = 300
# A simulated share may be this much too high: two of its standard errors.
_MARGIN = 2 * sqrt(POWER * (1 - POWER) / _SIMULATIONS)
_MOST_SHARED_QUESTIONS = 8
_WEIGHT_STEPS = 12
_MOST_CELLS = 3_000_000


class TaskCounts(NamedTuple):
    """A task's successes and trials, in the baseline and in the later run."""

    before: int
    trials_before: int
    after: int
    trials_after: int

    @property
    def gain(self) -> float:
        return self.after / self.trials_after - self.before / self.trials_before

    @property
    def reversed(self) -> "TaskCounts":
        return TaskCounts(self.after, self.trials_after, self.before, self.trials_before)


def extremes(before: TaskTrials, after: TaskTrials) -> tuple[TaskCounts, TaskCounts]:
    """The right trials under the answers that are worst for `after`, and under the best.

    A question that both runs raise gets one answer, so an attempt that is unsure in both in the same way
    changes nothing. Each task is taken alone, which can only widen the range.
    """
    return _extremes(before.standing, after.standing)


@lru_cache(maxsize=4096)
def _extremes(before: Standing, after: Standing) -> tuple[TaskCounts, TaskCounts]:
    """Kept, because each pair of runs is compared, and many runs stand alike on a task."""
    unsure = before.unsure, after.unsure
    ours, theirs = (frozenset[str]().union(*side) for side in unsure)
    # Questions that the same trials wait for act as one.
    groups: dict[tuple[bool, ...], set[str]] = {}
    for name in sorted(ours & theirs):
        groups.setdefault(tuple(name in asked for side in unsure for asked in side), set()).add(name)

    def counts(yes_before: Iterable[str], yes_after: Iterable[str]) -> TaskCounts:
        was = before.right + sum(asked.issubset(yes_before) for asked in before.unsure)
        now = after.right + sum(asked.issubset(yes_after) for asked in after.unsure)
        return TaskCounts(was, before.trials, now, after.trials)

    if not groups or len(groups) > _MOST_SHARED_QUESTIONS:
        return counts(ours, ()), counts((), theirs)
    shared = [set[str]().union(*yes) for yes in product(*((set(), group) for group in groups.values()))]
    return (
        min((counts(yes | (ours - theirs), yes) for yes in shared), key=lambda one: one.gain),
        max((counts(yes, yes | (theirs - ours)) for yes in shared), key=lambda one: one.gain),
    )


def chance_of_drop(tasks: Iterable[TaskCounts]) -> float:
    """The p-value: how often luck alone would leave the later run with so few of the successes."""
    mixed = Counter(one for one in tasks if 0 < one.before + one.after < one.trials_before + one.trials_after)
    if not mixed:
        return 1.0
    # A task weighs the same however many trials it has. Whole weights let the sums be indices.
    shares = {one: 1 / one.trials_before + 1 / one.trials_after for one in mixed}
    least = min(shares.values())
    weights = {one: round(_WEIGHT_STEPS * share / least) for one, share in shares.items()}
    unit = gcd(*weights.values())
    size = 1 + sum(weights[one] // unit * one.trials_after * times for one, times in mixed.items())
    if size * len(mixed) > _MOST_CELLS:
        return _approximate_chance(mixed)
    size = 1 << size.bit_length()
    spectrum, seen = np.ones(size // 2 + 1, complex), 0
    for one, times in mixed.items():
        step, successes = weights[one] // unit, one.before + one.after
        ways = _ways(one.trials_after, one.trials_before, successes)
        chances, total = np.zeros(size), sum(ways)
        chances[: step * len(ways) : step] = [count / total for count in ways]
        # The distribution of a sum is a convolution, which is a product of Fourier transforms.
        spectrum *= np.fft.rfft(chances) ** times
        seen += step * one.after * times
    return min(1.0, max(0.0, round(float(np.fft.irfft(spectrum, size)[: seen + 1].sum()), 10)))


def trials_to_decide(tasks: Sequence[TaskCounts], alpha: float) -> int | None:
    """With how many trials a task in both runs the test would find the drop, if the tasks' rates are as seen.

    It starts from the normal approximation, and goes up until a simulation agrees. None past `MOST_TRIALS`.
    """
    rates = np.array([(one.before / one.trials_before, one.after / one.trials_after) for one in tasks])
    pooled, quantile = rates.mean(1), NormalDist().inv_cdf
    spread = quantile(1 - alpha) * sqrt(2 * (pooled * (1 - pooled)).sum())
    spread += quantile(POWER) * sqrt((rates * (1 - rates)).sum())
    fewest = min(min(one.trials_before, one.trials_after) for one in tasks)
    trials = max(fewest + 1, ceil((spread / (rates[:, 0] - rates[:, 1]).sum()) ** 2))
    random = np.random.default_rng(0)
    while trials <= MOST_TRIALS:
        draws = Counter(
            tuple(TaskCounts(before, trials, after, trials) for before, after in draw)
            for draw in random.binomial(trials, rates, (_SIMULATIONS, *rates.shape)).tolist()
        )
        found = sum(times for draw, times in draws.items() if chance_of_drop(draw) < alpha)
        if found / _SIMULATIONS >= POWER + _MARGIN:
            return trials
        trials += max(1, trials // 8)
    return None


def fisher_test(first: Sequence[bool], second: Sequence[bool]) -> float:
    """Fisher's exact test, two-sided: the chance of so uneven a split of the successes between two groups."""
    ways = _ways(len(first), len(second), sum(first) + sum(second))
    return sum(count for count in ways if count <= ways[sum(first)]) / sum(ways)


def _approximate_chance(tasks: Counter[TaskCounts]) -> float:
    """By the normal distribution, which is close for the many tasks that make the exact sum slow."""
    variance = 0.0
    for one, times in tasks.items():
        trials, successes = one.trials_before + one.trials_after, one.before + one.after
        variance += (
            times * successes * (trials - successes) / (one.trials_before * one.trials_after * (trials - 1))
        )
    return NormalDist(0, sqrt(variance)).cdf(sum(one.gain * times for one, times in tasks.items()))


def _ways(first: int, second: int, successes: int) -> list[int]:
    """For each k, in how many ways k of the successes can fall on the first of two groups of trials."""
    return [comb(first, k) * comb(second, successes - k) for k in range(min(first, successes) + 1)]
