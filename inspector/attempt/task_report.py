"""Finds a task in a file, and gives its diagnosis and its alignment as a JSON value."""

import difflib
from typing import TYPE_CHECKING, Any

from inspector.align.alignment import Thresholds
from inspector.align.encoders.encoder import Progress, no_progress
from inspector.align.explanation import Explanation
from inspector.align.unmatched import UnmatchedCall
from inspector.align.wording import describe_miss, describe_step_change
from inspector.core.errors import InputError
from inspector.core.jsontext import pointer
from inspector.core.trajectory import Key, Side, label
from inspector.diagnosis.report import attempt_json
from inspector.diagnosis.results import DiagnosedAttempt
from inspector.facts.resource_graph import ResourceGraph
from inspector.facts.resource_location import locate
from inspector.formats.run import Run, listed
from inspector.images.roots import Roots
from inspector.scoring.run_scores import provenance, score_json
from inspector.values.differences import Difference
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.attempt.transcript.transcript import Transcript


def choose_task(file: Run, task: str | None, trial: int | str | None) -> Key:
    """As `find_task`, but a file with one task needs no id."""
    if task is None and len(file.ids) != 1:
        raise InputError(f"{file.path}: it has {listed(file.ids)}. Choose a task with --task.")
    return find_task(file, next(iter(file.ids)) if task is None else task, trial)


def find_task(file: Run, task: str, trial: int | str | None = None) -> Key:
    """The key for an id, or for `id#trial`; the first trial unless one is named."""
    return find_trials(file, task, trial)[0]


def find_trials(file: Run, task: str, trial: int | str | None = None) -> list[Key]:
    """The keys of the task's trials, or of the one that is named. Raises InputError if there is none."""
    keys = [key for key in file.summaries if key.id == task] or [k for k in file.summaries if str(k) == task]
    if not keys:
        near = [i for i in file.ids if i.lstrip("0") == task.lstrip("0")]
        near = near or difflib.get_close_matches(task, file.ids, n=3)
        advice = f"Did you mean {listed(near)}?" if near else f"It has {listed(file.ids)}."
        raise InputError(f"{file.path}: there is no task {task}. {advice}")
    wanted = [key for key in keys if trial is None or str(key.trial) == str(trial)]
    if not wanted:
        trials = listed(key.trial for key in keys if key.trial is not None) or "none"
        raise InputError(f"{file.path}: task {task} has no trial {trial}. Its trials: {trials}.")
    return wanted


def find_call(file: Run, key: Key, name: str) -> int:
    """The index for a call's label, such as `2b`."""
    trajectory = file.trajectory(key)
    labels = [label(trajectory, n) for n in range(len(trajectory.calls))]
    if name.lower() not in labels:
        raise InputError(
            f"{file.path}: task {key} has no call {name}. Its calls: {listed(labels, 30) or 'none'}."
        )
    return labels.index(name.lower())


def explain_task(
    workspace: Workspace, run: Run, key: Key, thresholds: Thresholds, progress: Progress = no_progress
) -> Explanation:
    find_task(workspace.require_gold(), key.id)
    [(_, alignment)] = workspace.align(run, [key], thresholds.weak, progress)
    return workspace.explain(run, key, alignment, thresholds)


def transcript_json(workspace: Workspace, key: Key, side: Side | None) -> dict[str, Any]:
    transcript = task_transcript(workspace, key, side)
    return {"id": key.id, "trial": key.trial, "side": transcript.side, "entries": transcript.as_json()}


def task_transcript(workspace: Workspace, key: Key, side: Side | None) -> "Transcript":
    from inspector.attempt.transcript.transcript import read_transcript

    if side == "gold":
        find_task(workspace.require_gold(), key.id)
    return read_transcript(workspace, next(iter(workspace.runs), None), key, side)


def task_json(workspace: Workspace, explanation: Explanation, attempt: DiagnosedAttempt) -> dict[str, Any]:
    return {
        "id": explanation.model.id,
        "trial": explanation.model.trial,
        "diagnosis": attempt_json(attempt),
        "pairs": [
            {
                "gt_call_index": pair.gold,
                "pred_call_index": pair.model,
                "tool": explanation.gold.calls[pair.gold].name,
                "similarity": pair.similarity,
                "strong": pair.strength == "strong",
                "suspect": pair.suspect,
                "differences": [difference_json(one) for one in pair.differences],
            }
            for pair in explanation.pairs.values()
        ],
        "unmatched": [_miss(explanation, miss) for miss in explanation.misses.values()],
        "steps": [
            {
                "kind": change.kind,
                "gold_steps": list(change.gold_steps),
                "model_steps": list(change.model_steps),
                "message": describe_step_change(change),
            }
            for change in explanation.step_changes
        ],
        "buckets": [
            {
                "tool": bucket.tool,
                "gt_call_indices": list(bucket.gold),
                "pred_call_indices": list(bucket.model),
                "similarities": [
                    list(explanation.grid.rivals("gold", call).values()) for call in bucket.gold
                ],
            }
            for bucket in explanation.alignment.buckets
        ],
        "resources": {
            side: _resources(ResourceGraph(own), workspace.roots) for side, own in explanation.sides.items()
        },
        "metrics": score_json(explanation.score),
        **provenance(workspace, explanation.thresholds),
    }


def difference_json(one: Difference) -> dict[str, Any]:
    record = {"path": pointer(one.path), "kind": one.kind, "gold": one.gold, "model": one.model}
    if one.model_path is not None and one.model_path != one.path:
        record["model_path"] = pointer(one.model_path)
    return record | {"matters": one.matters, "note": one.note}


def _miss(explanation: Explanation, miss: UnmatchedCall) -> dict[str, Any]:
    nearest = None
    if miss.nearest is not None:
        gold, model = (miss.index, miss.nearest) if miss.side == "gold" else (miss.nearest, miss.index)
        comparison = explanation.compare(gold, model)
        nearest = {
            "index": miss.nearest,
            "similarity": comparison.similarity,
            "differences": [difference_json(one) for one in comparison.differences],
        }
    return {
        "side": miss.side,
        "index": miss.index,
        "cause": miss.cause,
        "tool": explanation.sides[miss.side].calls[miss.index].name,
        "nearest": nearest,
        "message": describe_miss(explanation, miss),
    }


def _resources(graph: ResourceGraph, roots: Roots) -> list[dict[str, Any]]:
    return [
        {"kind": one.kind, "name": one.name, "producer": one.producer, "consumers": one.consumers}
        | {"missing": (location := locate(graph, one, roots)).missing, "how": location.how}
        for one in graph.resources
    ]
