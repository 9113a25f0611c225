"""One task's diagnosis, alignment and transcript as JSON values."""

from typing import TYPE_CHECKING, Any

from inspector.align.alignment import Thresholds
from inspector.align.encoders.encoder import Progress, no_progress
from inspector.align.explanation import Explanation
from inspector.align.unmatched import UnmatchedCall
from inspector.align.wording import describe_miss, describe_step_change
from inspector.core.trajectory import Key, Side
from inspector.diagnosis.report import attempt_json, judged_json, question_json
from inspector.diagnosis.results import DiagnosedAttempt, open_questions
from inspector.facts.resource_graph import ResourceGraph
from inspector.formats.run import Run
from inspector.images.resource_location import locate
from inspector.images.roots import Roots
from inspector.scoring.run_scores import provenance, score_json
from inspector.values.differences import difference_json
from inspector.workspace.task_lookup import find_task
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.attempt.transcript.transcript import Transcript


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
        "questions": [question_json(one) for one in open_questions([attempt])],
        "judged": judged_json(attempt.diagnosis),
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
