"""The three vision metrics of M³-Bench: how well the calls that depend on the image are matched."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from inspector.align.alignment import Alignment
from inspector.align.metrics import TOLERANCE
from inspector.core.settings import VisionTools

VISION_METRICS = {
    "perception_recall_avg": "Perception recall",
    "grounding_arg_sim_avg": "Grounding similarity",
    "visual_reasoning_ability": "Visual reasoning",
}
"""By the authors' keys, in the order of `VisionScore`."""

_LEAST_VISION_SIMILARITY = 0.4


class VisionScore(NamedTuple):
    """Of a trajectory, a task or a run. A metric is None where the gold lacks the calls that it needs."""

    perception: float | None
    grounding: float | None
    reasoning: float | None

    def metrics(self) -> dict[str, float]:
        return {key: value for key, value in zip(VISION_METRICS, self, strict=True) if value is not None}


def score_vision(alignment: Alignment, tools: VisionTools) -> VisionScore:
    matched = {pair.gold: pair.similarity for pair in alignment.pairs}

    def calls_of(patterns: tuple[str, ...]) -> set[int]:
        return {call for one in alignment.buckets if _is_among(one.tool, patterns) for call in one.gold}

    def similarity(calls: set[int]) -> float:
        return fmean(matched.get(call, 0.0) for call in calls)

    perception, grounding = calls_of(tools.perception), calls_of(tools.grounding)
    vision = perception | grounding
    others = {*range(len(alignment.gold.step_of))} - vision
    reasoning = None
    if vision and others:
        keeps_up = similarity(vision) >= similarity(others) - TOLERANCE
        reasoning = float(keeps_up and similarity(vision) > _LEAST_VISION_SIMILARITY)
    return VisionScore(
        len(perception & matched.keys()) / len(perception) if perception else None,
        similarity(grounding) if grounding else None,
        reasoning,
    )


@lru_cache(maxsize=4096)
def _is_among(tool: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(tool, one) for one in patterns)


def mean_vision(scores: Iterable[VisionScore]) -> VisionScore:
    """Each metric's plain mean over the trials or the tasks that have it."""
    known = [[value for value in column if value is not None] for column in zip(*scores, strict=True)]
    return VisionScore(*(fmean(values) if values else None for values in known))
