"""The measures by which runs are compared, each as a value for every task."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import comb

from inspector.align.metrics import AVERAGED, METRICS, SHORT_NAMES, Score
from inspector.align.vision_metrics import VISION_METRICS
from inspector.compare.statistics import TaskValues
from inspector.compare.trials import TaskTrials, Trial
from inspector.scoring.judged_summary import JUDGED

ALIGNMENT, AVERAGE, SUCCESS = "alignment_average", "average", "call_success"
PASS_ONCE, RIGHT = "pass@1", "right"
EFFORT = ("turns", "calls", "input_tokens", "output_tokens")
PAPER_KEYS = (*METRICS, ALIGNMENT, *JUDGED, AVERAGE, *VISION_METRICS)
TITLES = SHORT_NAMES | {
    ALIGNMENT: "alignment",
    "task_completion": "completion",
    "information_grounding": "grounding",
    "perception_recall_avg": "perception",
    "grounding_arg_sim_avg": "grounding similarity",
    "visual_reasoning_ability": "visual reasoning",
    SUCCESS: "call success",
    "input_tokens": "tokens in",
    "output_tokens": "tokens out",
}

Weighted = tuple[float, float]
"""A task's value and its weight."""
Part = Callable[[TaskTrials], Weighted | None]
"""One of the weighted means that make up a measure. Most measures have one; the averages have several."""

_PASS_RATE = re.compile(r"pass[@^][1-9][0-9]{0,5}")


@dataclass(frozen=True)
class Measure:
    """A measure's values, on the tasks for which every run that has it at all has it."""

    tasks: tuple[str, ...]
    samples: dict[int, TaskValues]
    """By the run's number."""


def title(key: str) -> str:
    return TITLES.get(key, key)


def typed_name(key: str) -> str:
    """The shortest name that needs no quotes in a shell."""
    return key if " " in title(key) else title(key)


def measure_key(name: str) -> str | None:
    """The key for a measure's key or title, in any case."""
    name = name.strip().lower()
    return name if _PASS_RATE.fullmatch(name) else next((k for k in _PARTS if name in (k, title(k))), None)


def measure_names() -> list[str]:
    return ["pass@k", "pass^k", *map(typed_name, _PARTS)]


def weighted(score: Score, key: str) -> Weighted:
    """As the M³-Bench authors weigh a task."""
    return getattr(score, key), score.weight(key)


def take_measures(tasks: Sequence[str], rows: Sequence[Sequence[TaskTrials]]) -> dict[str, Measure]:
    """`rows` has each run's trials, in the order of `tasks`. A measure that no run has is left out."""
    parts: dict[str, list[Part]] = {}
    for k in range(1, max(len(trials.outcomes) for row in rows for trials in row) + 1):
        parts |= {f"pass@{k}": [partial(_rate, pass_at, k)], f"pass^{k}": [partial(_rate, pass_all, k)]}
    return {
        key: measure for key, own in (parts | _PARTS).items() if (measure := _take(key, own, tasks, rows))
    }


def without_measure(key: str, trials: TaskTrials) -> list[Trial]:
    """The trials that were not lost, and yet lack what this measure needs."""
    if key == SUCCESS:
        return [one for one in trials.counted if one.lacks_results]
    if key in VISION_METRICS:
        # A task whose gold has no such call is no part of the measure.
        return [one for one in trials.counted if not one.alignment]
    if key in _PARTS:
        return [one for one in trials.counted if not all(part(TaskTrials((one,))) for part in _PARTS[key])]
    return [one for one in trials.counted if one.passed is None or len(trials.outcomes) < int(key[5:])]


def sample_of(tasks: Sequence[Sequence[Weighted]]) -> TaskValues:
    """From each task's parts."""
    return TaskValues.mean_of([TaskValues.of(*zip(*part, strict=True)) for part in zip(*tasks, strict=True)])


def pass_at(trials: int, passes: int, k: int) -> float:
    """pass@k, estimated without bias: that one of k trials passes. k must not exceed `trials`."""
    return 1 - comb(trials - passes, k) / comb(trials, k)


def pass_all(trials: int, passes: int, k: int) -> float:
    """pass^k: that all of k trials pass. k must not exceed `trials`."""
    return comb(passes, k) / comb(trials, k)


def _take(
    key: str, parts: Sequence[Part], tasks: Sequence[str], rows: Sequence[Sequence[TaskTrials]]
) -> Measure | None:
    known: dict[int, dict[str, list[Weighted]]] = {}
    for run, row in enumerate(rows):
        if key == SUCCESS and not any(trials.mean("calls") for trials in row):
            continue
        for task, trials in zip(tasks, row, strict=True):
            if len(values := [value for part in parts if (value := part(trials))]) == len(parts):
                known.setdefault(run, {})[task] = values
    shared = tuple(task for task in tasks if known and all(task in own for own in known.values()))
    if not shared:
        return None
    return Measure(shared, {run: sample_of([own[task] for task in shared]) for run, own in known.items()})


def _rate(rate: Callable[[int, int, int], float], k: int, trials: TaskTrials) -> Weighted | None:
    outcomes = trials.outcomes
    return (rate(len(outcomes), sum(outcomes), k), 1) if len(outcomes) >= k else None


def _right(trials: TaskTrials) -> Weighted | None:
    return (trials.right.low, 1) if trials.right else None


def _metric(key: str, trials: TaskTrials) -> Weighted | None:
    return weighted(trials.score, key) if trials.score else None


def _amount(key: str, trials: TaskTrials) -> Weighted | None:
    return None if (mean := trials.mean(key)) is None else (mean, 1)


def _success(trials: TaskTrials) -> Weighted:
    calls = trials.mean("calls") or 0.0
    succeeded = sum(trial.hygiene.get("success", 0) for trial in trials.counted) / len(trials.counted)
    return succeeded / calls if calls else 0.0, calls


_PARTS: dict[str, list[Part]] = {
    RIGHT: [_right],
    **{key: [partial(_metric, key)] for key in METRICS},
    ALIGNMENT: [partial(_metric, key) for key in AVERAGED],
    **{key: [partial(_amount, key)] for key in JUDGED},
    AVERAGE: [*(partial(_metric, key) for key in AVERAGED), *(partial(_amount, key) for key in JUDGED)],
    **{key: [partial(_amount, key)] for key in VISION_METRICS},
    SUCCESS: [_success],
    **{key: [partial(_amount, key)] for key in EFFORT},
}
