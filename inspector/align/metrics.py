"""The metrics of M³-Bench, for a task and for a run. A new metric is one function and one row of `TABLE`."""

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from inspector.align.alignment import Alignment
from inspector.core.trajectory import Key

TOLERANCE = 1e-9
"""Two scores that are closer than this count as equal."""

Edge = tuple[int, int]
"""A gold step and a model step."""


def _recall(alignment: Alignment, tau_strong: float) -> float:
    """The share of the gold's calls that are matched."""
    return _ratio(len(alignment.pairs), len(alignment.gold.step_of))


def _precision(alignment: Alignment, tau_strong: float) -> float:
    """The share of the model's calls that are matched."""
    return _ratio(len(alignment.pairs), len(alignment.model.step_of))


def _argument_similarity(alignment: Alignment, tau_strong: float) -> float:
    """The mean similarity of a gold call to its match, where an unmatched call counts as 0."""
    return _ratio(sum(pair.similarity for pair in alignment.pairs), len(alignment.gold.step_of))


def _strong_similarity(alignment: Alignment, tau_strong: float) -> float:
    """Argument similarity in which a weak pair counts as 0 too."""
    strong = (pair.similarity for pair in alignment.pairs if pair.similarity >= tau_strong)
    return _ratio(sum(strong), len(alignment.gold.step_of))


def _step_coherence(alignment: Alignment, tau_strong: float) -> float:
    """Recall in which a gold step that the model spread over k steps counts as 1/k."""
    edges = step_edges(alignment)
    spread = step_spread(edges)
    return _ratio(sum(1 / len(spread[gold_step]) for gold_step, _ in edges), len(alignment.gold.step_of))


def _order_consistency(alignment: Alignment, tau_strong: float) -> float:
    """How often two matched calls of different steps keep their order, scaled by how many are matched."""
    edges = step_edges(alignment)
    coverage = _ratio(_across(gold_step for gold_step, _ in edges), _across(alignment.gold.step_of))
    return (1 - _inversion_rate(edges)) * coverage


def _merge_purity(alignment: Alignment, tau_strong: float) -> float:
    """Recall, lowered as the model puts calls of different gold steps into one step."""
    return (1 - _merge_entropy(step_weights(alignment))) * _recall(alignment, tau_strong)


class AlignmentMetric(NamedTuple):
    """A metric: its names, its formula, and how it adds up over a run."""

    key: str
    """As in the M³-Bench authors' files."""
    name: str
    short_name: str
    """One word, for narrow columns, filters and options."""
    measure: Callable[[Alignment, float], float]
    """From a task's alignment and the strong threshold."""
    when_empty: float = 1.0
    """The value when neither side has a call."""
    by_model_calls: bool = False
    """Whether a run's mean weighs a task by the model's calls, instead of the gold's."""
    averaged: bool = False
    """Whether it is part of the paper's headline average."""


TABLE = (
    AlignmentMetric("recall", "Recall", "recall", _recall, averaged=True),
    AlignmentMetric("precision", "Precision", "precision", _precision, by_model_calls=True, averaged=True),
    AlignmentMetric(
        "avg_sim_all_cov", "Argument similarity", "arguments", _argument_similarity, 0.0, averaged=True
    ),
    AlignmentMetric("avg_sim_strong_cov", "Strong similarity", "strong", _strong_similarity, 0.0),
    AlignmentMetric("step_coherence_cov", "Step coherence", "coherence", _step_coherence, averaged=True),
    AlignmentMetric("order_consistency_cov", "Order consistency", "order", _order_consistency, averaged=True),
    AlignmentMetric("merge_purity_cov", "Merge purity", "purity", _merge_purity, averaged=True),
)
METRICS = {metric.key: metric.name for metric in TABLE}
SHORT_NAMES = {metric.key: metric.short_name for metric in TABLE}
AVERAGED = tuple(metric.key for metric in TABLE if metric.averaged)

_POSITIONS = {metric.key: n for n, metric in enumerate(TABLE)}


class Score(NamedTuple):
    """The counts and metrics of a trajectory, a task or a run. A metric is an attribute: `score.recall`."""

    gold_calls: float
    model_calls: float
    matched: float
    model_steps: float
    values: tuple[float, ...]
    """One for each row of `TABLE`."""

    def __getattr__(self, key: str) -> float:
        if key not in _POSITIONS:
            raise AttributeError(key)
        return self.values[_POSITIONS[key]]

    def metrics(self) -> dict[str, float]:
        return dict(zip(METRICS, self.values, strict=True))

    def weight(self, key: str) -> float:
        """How much this task counts in a run's mean of the metric."""
        return self.model_calls if TABLE[_POSITIONS[key]].by_model_calls else self.gold_calls


NO_SUMS = (0.0,) * (len(Score._fields) - 1 + len(TABLE))
"""What `weighted` adds up to over no task."""


def metric_key(name: str) -> str | None:
    """The key for a metric's key or its short name."""
    return next((key for key, short in SHORT_NAMES.items() if name.lower() in (key, short)), None)


def score_alignment(alignment: Alignment, tau_strong: float) -> Score:
    wanted, made = len(alignment.gold.step_of), len(alignment.model.step_of)
    values = [one.measure(alignment, tau_strong) if wanted or made else one.when_empty for one in TABLE]
    return Score(wanted, made, len(alignment.pairs), alignment.model.step_count, tuple(values))


def mean_of_trials(scores: Sequence[Score]) -> Score:
    """A task's score."""
    if len(scores) == 1:
        return scores[0]
    gold, model, matched, steps, *values = map(
        fmean, zip(*((*s[:-1], *s.values) for s in scores), strict=True)
    )
    return Score(gold, model, matched, steps, tuple(values))


def total_of_tasks(scores: Sequence[Score]) -> Score:
    """A run's score: the sum of each count, and the weighted mean of each metric."""
    return unweighted([math.fsum(column) for column in zip(NO_SUMS, *map(weighted, scores), strict=True)])


def weighted(score: Score) -> tuple[float, ...]:
    """The counts, then each metric times its weight. These add up over tasks."""
    gold, model, matched, steps, values = score
    products = [v * (model if one.by_model_calls else gold) for one, v in zip(TABLE, values, strict=True)]
    return gold, model, matched, steps, *products


def unweighted(sums: Sequence[float]) -> Score:
    """The score for sums of `weighted`."""
    gold, model, matched, steps, *totals = sums
    means = [_ratio(v, model if one.by_model_calls else gold) for one, v in zip(TABLE, totals, strict=True)]
    return Score(gold, model, matched, steps, tuple(means))


def alignment_average(score: Score) -> float:
    """The mean of the alignment metrics that are part of the paper's average."""
    return fmean([getattr(score, key) for key in AVERAGED])


def cannot_be_ordered(alignment: Alignment) -> bool:
    """Whether all gold calls share one step, which makes order consistency 0 even for a perfect model."""
    return len(set(alignment.gold.step_of)) == 1


def step_edges(alignment: Alignment) -> list[Edge]:
    """The steps of each pair."""
    return [(alignment.gold.step_of[p.gold], alignment.model.step_of[p.model]) for p in alignment.pairs]


def step_spread(edges: Iterable[Edge]) -> dict[int, set[int]]:
    """For each step on the left of an edge, the steps on the right."""
    spread = defaultdict(set)
    for left, right in edges:
        spread[left].add(right)
    return dict(spread)


def step_weights(alignment: Alignment) -> dict[Edge, float]:
    """The paper's W without its zeros: the summed similarity between a gold step and a model step."""
    weights: dict[Edge, float] = defaultdict(float)
    for edge, pair in zip(step_edges(alignment), alignment.pairs, strict=True):
        if pair.similarity > 0:
            weights[edge] += pair.similarity
    return dict(weights)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _across(groups: Iterable[object]) -> int:
    """In how many ways two items can be chosen from different groups."""
    sizes = Counter(groups).values()
    return (sum(sizes) ** 2 - sum(size**2 for size in sizes)) // 2


def _inversion_rate(edges: list[Edge]) -> float:
    comparable = _across(g for g, _ in edges) + _across(m for _, m in edges) - _across(edges)
    seen: list[int] = []
    inversions = 0
    for _, model_step in sorted(edges):
        at = bisect.bisect_right(seen, model_step)
        inversions += len(seen) - at
        seen.insert(at, model_step)
    return _ratio(inversions, comparable)


def _merge_entropy(weights: dict[Edge, float]) -> float:
    active = len({gold_step for gold_step, _ in weights})
    if active <= 1:
        return 0.0
    columns: dict[int, float] = defaultdict(float)
    for (_, model_step), weight in weights.items():
        columns[model_step] += weight
    entropy = -sum(weight * math.log(weight / columns[m]) for (_, m), weight in weights.items())
    return min(1.0, entropy / sum(columns.values()) / math.log(active))


def mean_over_tasks(scores: Mapping[Key, float | None]) -> tuple[float | None, int]:
    """The mean of the tasks' means over their trials, and how many tasks have one."""
    tasks = defaultdict(list)
    for key, score in scores.items():
        if score is not None:
            tasks[key.id].append(score)
    return fmean(map(fmean, tasks.values())) if tasks else None, len(tasks)
