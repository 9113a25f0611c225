"""A run's scores, in the shape of the M³-Bench authors' results_eval.json."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

from inspector.align.alignment import Alignment, Thresholds
from inspector.align.encoders.encoder import Progress, no_progress
from inspector.align.metrics import (
    METRICS,
    Score,
    cannot_be_ordered,
    mean_of_trials,
    score_alignment,
    step_edges,
    step_spread,
    step_weights,
    total_of_tasks,
)
from inspector.align.vision_metrics import VisionScore, mean_vision, score_vision
from inspector.core.storage.cache import by_chunks
from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.workspace.paired_run import pairing_json
from inspector.workspace.workspace import Workspace

FORMAT_VERSION = 1
NO_TYPE = "UNKNOWN"


class TaskScores:
    """A task's score, and that of each trial. `load` fetches a trial's alignment when it is needed."""

    def __init__(
        self,
        id: str,
        type: str,
        trials: dict[Key, Score],
        load: Callable[[Key], Alignment],
        vision: VisionScore,
        unordered: bool = False,
    ) -> None:
        self.id, self.type, self.trials, self._load = id, type, trials, load
        self.vision = vision
        self.unordered = unordered
        """Whether its gold is a single step."""
        self.score = mean_of_trials(list(trials.values()))

    @property
    def alignments(self) -> dict[Key, Alignment]:
        return {key: self._load(key) for key in self.trials}


@dataclass(frozen=True)
class RunScores:
    """A run's scores for each task, sorted by id."""

    workspace: Workspace
    run: Run
    thresholds: Thresholds
    tasks: list[TaskScores]
    reviewed: "RunScores | None" = None

    @cached_property
    def total(self) -> Score:
        return total_of_tasks([task.score for task in self.tasks])

    @cached_property
    def vision(self) -> VisionScore:
        return mean_vision(task.vision for task in self.tasks)

    @cached_property
    def by_type(self) -> dict[str, list[TaskScores]]:
        groups = defaultdict(list)
        for task in self.tasks:
            groups[task.type or NO_TYPE].append(task)
        return dict(sorted(groups.items()))

    @property
    def left_out(self) -> dict[str, list[str]]:
        """The ids that only one file has, and that were not scored."""
        scored = {task.id for task in self.tasks}
        files = {"gold": self.workspace.require_gold(), "run": self.run}
        return {
            name: sorted(filter(self.workspace.is_chosen, file.ids.keys() - scored))
            for name, file in files.items()
        }


def score_run(
    workspace: Workspace,
    run: Run,
    thresholds: Thresholds,
    zero_missing: bool = False,
    progress: Progress = no_progress,
) -> RunScores:
    gold = workspace.require_gold()
    keys = workspace.official_keys(run)
    if zero_missing:
        keys += map(Key, workspace.absent_tasks(run))
    every = cache(lambda: dict(workspace.align(run, keys, thresholds.weak)))
    by_task: dict[str, dict[Key, Score]] = defaultdict(dict)
    vision, unordered = defaultdict(list), {}
    for key, scored in zip(keys, _scored(workspace, run, keys, thresholds, progress), strict=True):
        by_task[key.id][key], seen, unordered[key.id] = scored
        vision[key.id].append(seen)
    tasks = [
        TaskScores(
            task,
            gold.summaries[gold.ids[task]].type,
            by_task[task],
            lambda key: every()[key],
            mean_vision(vision[task]),
            unordered[task],
        )
        for task in sorted(by_task)
    ]
    return RunScores(workspace, run, thresholds, tasks)


def _scored(
    workspace: Workspace, run: Run, keys: list[Key], thresholds: Thresholds, progress: Progress
) -> list[tuple[Score, VisionScore, bool]]:
    """Each key's scores, and whether its gold is one step. Cached, so a second run reads no alignment."""
    tools = workspace.settings.vision

    def work(fresh: list[Key]) -> Iterator[tuple[Score, VisionScore, bool]]:
        for _, one in workspace.align(run, fresh, thresholds.weak, progress):
            yield score_alignment(one, thresholds.strong), score_vision(one, tools), cannot_be_ordered(one)

    method = f"scores {[*METRICS]} {workspace.aligner.identity} {thresholds} {tools!r}"
    return by_chunks(method, keys, partial(workspace.content, run), work, tuple[Score, VisionScore, bool])


def provenance(workspace: Workspace, thresholds: Thresholds) -> dict[str, Any]:
    """The encoder, thresholds and pairing that the numbers depend on, as JSON keys."""
    return {
        "version": FORMAT_VERSION,
        "encoder": workspace.encoder_name,
        "tau_weak": thresholds.weak,
        "tau_strong": thresholds.strong,
        **pairing_json(workspace.runs),
    }


def scores_json(scores: RunScores) -> dict[str, Any]:
    gold = scores.workspace.require_gold()
    return {
        "aggregate": _aggregate(scores.tasks),
        "per_id": [_task(task) for task in scores.tasks],
        "per_type": {name: _aggregate(group) for name, group in scores.by_type.items()},
        "reviewed": scores.reviewed
        and {
            "aggregate": _aggregate(scores.reviewed.tasks),
            "per_id": [{"id": task.id, **score_json(task.score)} for task in scores.reviewed.tasks],
        },
        "run": str(scores.run.path),
        "gold": str(gold.path),
        "left_out": scores.left_out,
        "decoded_arguments": sum(
            summary.decoded_arguments for file in {gold, scores.run} for summary in file.summaries.values()
        ),
        **provenance(scores.workspace, scores.thresholds),
    }


def score_json(score: Score) -> dict[str, float]:
    """The three counts and the metrics. A count is fractional only as a mean over trials."""
    counts = {
        "total_gt_calls": score.gold_calls,
        "total_pred_calls": score.model_calls,
        "matched": score.matched,
    }
    return {
        key: int(count) if count == int(count) else count for key, count in counts.items()
    } | score.metrics()


def _aggregate(tasks: list[TaskScores]) -> dict[str, float]:
    total = total_of_tasks([task.score for task in tasks])
    return {
        "num_ids": len(tasks),
        **score_json(total),
        "avg_Rounds": total.model_steps / len(tasks),
        "avg_tool_calls": total.model_calls / len(tasks),
        **mean_vision(task.vision for task in tasks).metrics(),
    }


def _task(task: TaskScores) -> dict[str, Any]:
    trials = [
        {"trial": key.trial, **score_json(task.trials[key]), "details": match_details(alignment)}
        for key, alignment in task.alignments.items()
    ]
    record = {"id": task.id, **score_json(task.score), "details": trials[0]["details"]}
    return record | {"trials": trials} if len(trials) > 1 else record


def match_details(alignment: Alignment) -> dict[str, Any]:
    gold, model, pairs = alignment.gold, alignment.model, alignment.pairs
    tool_of = {call: bucket.tool for bucket in alignment.buckets for call in bucket.gold}
    edges, weights = step_edges(alignment), step_weights(alignment)
    spread = step_spread(edges)
    rows = [[weights.get((g, m), 0.0) for m in range(model.step_count)] for g in range(gold.step_count)]
    return {
        "unmatched_gt_indices": sorted({*range(len(gold.step_of))} - {pair.gold for pair in pairs}),
        "unmatched_pred_indices": sorted({*range(len(model.step_of))} - {pair.model for pair in pairs}),
        "matches": [
            {
                "gt_call_index": pair.gold,
                "pred_call_index": pair.model,
                "gt_step": gold_step,
                "pred_step": model_step,
                "similarity": pair.similarity,
                "gt_tool": tool_of[pair.gold],
                "pred_tool": tool_of[pair.gold],
            }
            for pair, (gold_step, model_step) in zip(pairs, edges, strict=True)
        ],
        "W": rows,
        "primary_pred_for_gt": [row.index(max(row)) if any(row) else None for row in rows],
        "per_step_fragmentation": [1 - 1 / len(spread.get(g, [0])) for g in range(gold.step_count)],
    }
