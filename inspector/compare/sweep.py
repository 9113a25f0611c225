"""Whether the ranking holds as the two thresholds move. It needs no encoder."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from inspector.align.alignment import Alignment, Thresholds
from inspector.align.metrics import AVERAGED, METRICS, Score, mean_of_trials, score_alignment
from inspector.compare.comparison import RunComparison
from inspector.compare.measures import ALIGNMENT, sample_of, weighted
from inspector.compare.statistics import ranks_of
from inspector.compare.trials import Trial

_WEAK = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_STRONG = (0.7, 0.8, 0.9, 0.95)
_STRONG_KEY = "avg_sim_strong_cov"


class SweepPoint(NamedTuple):
    """Each run's value and rank at one threshold."""

    tau: float
    values: list[float]
    ranks: list[int]


class ThresholdSweep(NamedTuple):
    """The runs' values of one measure as one threshold moves."""

    threshold: Literal["tau_weak", "tau_strong"]
    measure: str
    current: float
    points: list[SweepPoint]

    @property
    def reversals(self) -> list[float]:
        """The thresholds at which two runs are in the opposite order. A tie is no reversal."""
        now = next(point.ranks for point in self.points if point.tau == self.current)
        pairs = [(a, b) for a in range(len(now)) for b in range(len(now)) if now[a] < now[b]]
        return [point.tau for point in self.points if any(point.ranks[a] > point.ranks[b] for a, b in pairs)]


def sweeps(comparison: RunComparison, thresholds: Thresholds) -> list[ThresholdSweep]:
    """None without gold. The strong threshold bears on strong similarity alone."""
    if ALIGNMENT not in comparison.common_keys:
        return []
    by = comparison.by if comparison.by in METRICS else ALIGNMENT
    weak = sorted({*_WEAK, thresholds.weak})
    strong = sorted(tau for tau in {*_STRONG, thresholds.strong} if tau >= thresholds.weak)
    runs = [[trials.counted for trials in row if trials.score] for row in comparison.rows]
    at_weak = [[[_at_weak(t, weak, thresholds.strong) for t in task] for task in run] for run in runs]
    at_strong = [
        [[[score_alignment(t.alignment, tau) for tau in strong] for t in task if t.alignment] for task in run]
        for run in runs
    ]
    return [
        ThresholdSweep(
            "tau_weak", by, thresholds.weak, _points(weak, at_weak, AVERAGED if by == ALIGNMENT else [by])
        ),
        ThresholdSweep(
            "tau_strong", _STRONG_KEY, thresholds.strong, _points(strong, at_strong, [_STRONG_KEY])
        ),
    ]


def _points(taus: list[float], runs: list[list[list[list[Score]]]], keys: Sequence[str]) -> list[SweepPoint]:
    """`runs` is indexed by run, task, trial and threshold."""
    points = []
    for n, tau in enumerate(taus):
        scores = [[mean_of_trials([trial[n] for trial in task]) for task in run] for run in runs]
        values = [sample_of([[weighted(one, key) for key in keys] for one in run]).value for run in scores]
        points.append(SweepPoint(tau, values, ranks_of(values)))
    return points


def _at_weak(trial: Trial, taus: list[float], strong: float) -> list[Score]:
    """Two thresholds with no similarity between them give the same pairs, and most tasks have few."""
    assert trial.alignment and trial.score
    cells = {cell for bucket in trial.alignment.buckets for cell in memoryview(bucket.cells).cast("f")}

    def below(tau: float) -> int:
        return sum(cell < tau for cell in cells)

    def scored(alignment: Alignment, tau: float) -> Score:
        if (key := below(tau)) not in known:
            known[key] = score_alignment(alignment.at(tau), strong)
        return known[key]

    known = {below(trial.alignment.tau_weak): trial.score}
    return [scored(trial.alignment, tau) for tau in taus]
