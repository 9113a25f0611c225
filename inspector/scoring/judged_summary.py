"""A run's judged metrics and the paper's average. The caller brings the judges' scores."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from inspector.align.metrics import AVERAGED, Score, mean_over_tasks
from inspector.core.trajectory import Key

JUDGED = {"task_completion": "Task completion", "information_grounding": "Information grounding"}
"""Each judged metric's key, and its name for people."""

JudgedScores = Mapping[Key, Mapping[str, float | None]]
"""Each attempt's scores under the keys of `JUDGED`. What is absent or None is unscored."""


class JudgedMean(NamedTuple):
    """A judged metric's mean over the tasks that have it, and their number."""

    mean: float | None
    tasks: int


class JudgedSummary(NamedTuple):
    """A run's judged metrics. The paper's `average` exists only when all of them do."""

    means: dict[str, JudgedMean]
    tasks: int
    average: float | None


def summarise_judged(judged: JudgedScores, keys: Sequence[Key], total: Score) -> JudgedSummary:
    own = {key: judged[key] for key in keys if key in judged}
    means = {m: JudgedMean(*mean_over_tasks({key: one.get(m) for key, one in own.items()})) for m in JUDGED}
    known = [mean for mean, _ in means.values() if mean is not None]
    parts = [*(getattr(total, key) for key in AVERAGED), *known]
    average = fmean(parts) if len(known) == len(JUDGED) else None
    return JudgedSummary(means, len({key.id for key in keys}), average)
