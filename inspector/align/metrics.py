"""The seven metrics of M³-Bench, for a task and for a run."""

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inspector.align.alignment import Alignment

METRICS = {
    "recall": "Recall",
    "precision": "Precision",
    "avg_sim_all_cov": "Argument similarity",
    "avg_sim_strong_cov": "Strong similarity",
    "step_coherence_cov": "Step coherence",
    "order_consistency_cov": "Order consistency",
    "merge_purity_cov": "Merge purity",
}
"""Each metric's key in the authors' files, and its name for people."""

SHORT_NAMES = dict(
    zip(METRICS, ("recall", "precision", "arguments", "strong", "coherence", "order", "purity"), strict=True)
)
"""One word for each metric, for narrow columns, filters and flags."""

Edge = tuple[int, int]
"""A gold step and a model step."""


class Score(NamedTuple):
    """The counts and metrics of a trajectory, a task or a run."""

    gold_calls: float
    model_calls: float
    matched: float
    model_steps: float
    recall: float
    precision: float
    avg_sim_all_cov: float
    avg_sim_strong_cov: float
    step_coherence_cov: float
    order_consistency_cov: float
    merge_purity_cov: float

    def metrics(self) -> dict[str, float]:
        return {key: getattr(self, key) for key in METRICS}


_NOTHING = (0.0,) * len(Score._fields)


def metric_key(name: str) -> str | None:
    """The key for a metric's key or its short name."""
    return next((key for key, short in SHORT_NAMES.items() if name.lower() in (key, short)), None)


def score_alignment(alignment: Alignment, tau_strong: float) -> Score:
    gold, model, pairs = alignment.gold, alignment.model, alignment.pairs
    wanted, made, matched = len(gold.step_of), len(model.step_of), len(pairs)
    counts = wanted, made, matched, model.step_count
    if not wanted and not made:
        return Score(*counts, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0)
    edges = step_edges(alignment)
    spread = step_spread(edges)
    recall = _ratio(matched, wanted)
    coverage = _ratio(_across(g for g, _ in edges), _across(gold.step_of))
    return Score(
        *counts,
        recall=recall,
        precision=_ratio(matched, made),
        avg_sim_all_cov=_ratio(sum(pair.similarity for pair in pairs), wanted),
        avg_sim_strong_cov=_ratio(sum(p.similarity for p in pairs if p.similarity >= tau_strong), wanted),
        step_coherence_cov=_ratio(sum(1 / len(spread[g]) for g, _ in edges), wanted),
        order_consistency_cov=(1 - _inversion_rate(edges)) * coverage,
        merge_purity_cov=(1 - _merge_entropy(step_weights(alignment))) * recall,
    )


def mean_of_trials(scores: Sequence[Score]) -> Score:
    """A task's score."""
    if len(scores) == 1:
        return scores[0]
    return Score(*(math.fsum(values) / len(scores) for values in zip(*scores, strict=True)))


def total_of_tasks(scores: Sequence[Score]) -> Score:
    """A run's score: counts are summed; precision is weighted by model calls, the rest by gold calls."""
    return unweighted([math.fsum(column) for column in zip(_NOTHING, *map(weighted, scores), strict=True)])


def weighted(score: Score) -> tuple[float, ...]:
    """The values that add up over tasks."""
    gold, model, matched, steps, recall, precision, a, b, c, d, e = score
    return (
        gold,
        model,
        matched,
        steps,
        recall * gold,
        precision * model,
        a * gold,
        b * gold,
        c * gold,
        d * gold,
        e * gold,
    )


def unweighted(sums: Sequence[float]) -> Score:
    gold, model, matched, steps, recall, precision, *rest = sums
    return Score(
        gold,
        model,
        matched,
        steps,
        _ratio(recall, gold),
        _ratio(precision, model),
        *(_ratio(v, gold) for v in rest),
    )


def alignment_average(score: Score) -> float:
    """The mean of the six alignment metrics that the paper's average has: all but strong similarity."""
    return (sum(score.metrics().values()) - score.avg_sim_strong_cov) / 6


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
