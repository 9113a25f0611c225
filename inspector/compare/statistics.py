"""Bootstrap intervals and significance tests. Tasks are the unit, and the random draws are repeatable.

scipy's versions call a function on each resample's values. Here every statistic is made of sums over tasks,
so all resamples are one matrix product, which ten runs and their 45 pairs need. The tests compare the two.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inspector.align.metrics import TOLERANCE

ALPHA = 0.05

_RESAMPLES = 2_000
_PERMUTATIONS = 9_999
_EXACT_UP_TO = 13
_CELLS_AT_ONCE = 2_500_000

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class TaskValues:
    """A run's measure, task by task: a weighted mean, or the mean of several."""

    table: Array
    """A row for each task, a column for each weighted mean, and there the weighted value and the weight."""

    @classmethod
    def of(cls, values: Sequence[float], weights: Sequence[float] | None = None) -> "TaskValues":
        weight = np.ones(len(values)) if weights is None else np.array(weights, float)
        return cls(np.stack([np.array(values, float) * weight, weight], -1)[:, None, :])

    @classmethod
    def mean_of(cls, samples: Sequence["TaskValues"]) -> "TaskValues":
        return cls(np.concatenate([sample.table for sample in samples], 1))

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def value(self) -> float:
        return float(_statistic(self.table.sum(0)))

    @property
    def has_weight(self) -> bool:
        return bool(self.table[..., 1].any())

    @cached_property
    def resampled(self) -> Array:
        """Samples of one length get the same draws, which keeps them paired."""
        return _statistic(self._sums(_RESAMPLES, swaps=False))

    @cached_property
    def swapped(self) -> Array:
        """For each permutation, the sums over the tasks in which two runs change places."""
        return self._sums(_PERMUTATIONS, swaps=True)

    def at(self, rows: Sequence[int]) -> "TaskValues":
        return TaskValues(self.table[list(rows)])

    def _sums(self, count: int, swaps: bool) -> Array:
        rows = max(1, _CELLS_AT_ONCE // len(self))
        draws = (_drawn(len(self), at, min(rows, count - at), swaps) for at in range(0, count, rows))
        # In this order the product is twice as quick, and each sum's values lie side by side.
        return np.concatenate([np.tensordot(self.table.T, some.T, 1) for some in draws], -1).T


class Estimate(NamedTuple):
    """A value and its 95% interval, which one task cannot give."""

    value: float
    low: float | None
    high: float | None
    tasks: int


class Gap(NamedTuple):
    """The difference between two runs, its 95% interval, and the two-sided chance of such a gap by luck."""

    difference: float
    low: float | None
    high: float | None
    p: float
    tasks: int


def estimate(sample: TaskValues) -> Estimate:
    return Estimate(sample.value, *_interval(sample.resampled, len(sample)), len(sample))


def paired_test(first: TaskValues | Sequence[float], second: TaskValues | Sequence[float]) -> Gap:
    """Both hold the same tasks in the same order. Exact where at most 13 of them differ."""
    a, b = (side if isinstance(side, TaskValues) else TaskValues.of(side) for side in (first, second))
    if not len(a) or a.table.shape != b.table.shape:
        raise ValueError(f"a paired test needs the same tasks on both sides, not {len(a)} and {len(b)}")
    difference, change = a.value - b.value, b.table - a.table
    differing = change[change.any((1, 2))]
    if exact := len(differing) <= _EXACT_UP_TO:
        swaps = (np.arange(2 ** len(differing))[:, None] >> np.arange(len(differing))) & 1
        moved = np.tensordot(swaps.astype(float), differing, 1)
    else:
        moved = b.swapped - a.swapped
    by_luck = _statistic(a.table.sum(0) + moved) - _statistic(b.table.sum(0) - moved)
    as_large = int((np.abs(by_luck) >= abs(difference) - 1e-12).sum())
    p = as_large / len(by_luck) if exact else (as_large + 1) / (len(by_luck) + 1)
    return Gap(difference, *_interval(a.resampled - b.resampled, len(a)), p, len(a))


def holm(chances: Sequence[float]) -> list[float]:
    """The p-values, adjusted for there being several."""
    adjusted, highest = [1.0] * len(chances), 0.0
    for rank, n in enumerate(sorted(range(len(chances)), key=chances.__getitem__)):
        adjusted[n] = highest = min(1.0, max(highest, chances[n] * (len(chances) - rank)))
    return adjusted


def ranks_of(values: Sequence[float]) -> list[int]:
    """1 for the highest. Values that differ only by rounding share a rank."""
    return [1 + sum(other > value + TOLERANCE for other in values) for value in values]


def _statistic(sums: Array) -> Array:
    totals, weights = sums[..., 0], sums[..., 1]
    means = np.divide(totals, weights, out=np.zeros_like(totals), where=weights > 1e-9)
    return np.asarray(means.mean(-1))


def _interval(values: Array, tasks: int) -> tuple[float | None, float | None]:
    low, high = np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2])
    return (float(low), float(high)) if tasks > 1 else (None, None)


@lru_cache(maxsize=4)
def _drawn(tasks: int, seed: int, rows: int, swaps: bool) -> Array:
    """For each row and task: whether the runs change places there, or how often the task is drawn."""
    random = np.random.default_rng(seed)
    if swaps:
        return random.integers(0, 2, (rows, tasks), dtype=bool).astype(float)
    drawn = random.integers(0, tasks, (rows, tasks)) + tasks * np.arange(rows)[:, None]
    return np.bincount(drawn.ravel(), minlength=rows * tasks).reshape(rows, tasks).astype(float)
