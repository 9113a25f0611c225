"""`show`: one task's diagnosis and alignment, or its transcript."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from inspector.align.alignment import Bucket, Thresholds
from inspector.api.reporter import Reporter
from inspector.core.trajectory import Key, Side
from inspector.diagnosis.report import attempt_json, judged_json, question_json
from inspector.diagnosis.results import DiagnosedAttempt, open_questions
from inspector.facts.resource_graph import ResourceGraph
from inspector.images.resource_location import locate
from inspector.images.roots import Roots
from inspector.scoring.explanation.explanation import Explanation, explain
from inspector.scoring.explanation.unmatched import UnmatchedCall
from inspector.scoring.explanation.wording import describe_miss, describe_step_change
from inspector.scoring.run_scores import provenance, score_json
from inspector.values.differences import difference_json
from inspector.workspace.task_lookup import choose_task, require_task
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.attempt.transcript.transcript import Transcript

# The similarities of a tool grow with the square of its calls.
_MOST_CALLS_OF_A_TOOL = 100


class ShownTask(NamedTuple):
    """One attempt. It is explained only where the alignment was needed."""

    workspace: Workspace
    key: Key
    explanation: Explanation | None

    @property
    def attempt(self) -> DiagnosedAttempt:
        return self.workspace.diagnose_all(self.workspace.scored_runs()[0], [self.key])[0]

    def transcript(self, side: Side | None) -> "Transcript":
        from inspector.attempt.transcript.transcript import read_transcript

        if side == "gold":
            require_task(self.workspace.require_gold(), self.key.id)
        return read_transcript(self.workspace, next(iter(self.workspace.runs), None), self.key, side)

    def as_json(self, as_transcript: bool, side: Side | None) -> dict[str, Any]:
        if self.explanation and not as_transcript:
            return _task_json(self.workspace, self.explanation, self.attempt)
        transcript = self.transcript(side)
        return self.key._asdict() | {"side": transcript.side, "entries": transcript.as_json()}


def show_task(
    workspace: Workspace,
    reporter: Reporter,
    thresholds: Thresholds,
    task: str | None,
    trial: int | str | None,
    needs_gold: bool,
    html: Path | None,
    force: bool,
    query: str | None = None,
) -> ShownTask:
    """Writes the attempt as a page to `html`. A file with one task needs no `task`, nor does a filter."""
    run, output, explanation = workspace.scored_runs()[0], None, None
    if needs_gold:
        reporter.opened_to_score(workspace)
    else:
        reporter.name_gold(workspace)
        reporter.warnings(run.warnings)
    if query:
        from inspector.api.filtering import matching_attempts

        key = matching_attempts(workspace, reporter, query, thresholds, task, trial)[0]
    else:
        key = choose_task(run, task, trial, workspace.gold)
    if html:
        from inspector.attempt.html.finding import reserve_finding, write_finding

        output = reserve_finding(html, force, workspace)
    if needs_gold or (html and workspace.has_both(run, key)):
        require_task(workspace.require_gold(), key.id)
        with reporter.progress() as progress:
            [(_, alignment)] = workspace.align(run, [key], thresholds.weak, progress)
        explanation = explain(workspace, run, key, alignment, thresholds)
    if output:
        write_finding(output, workspace, next(iter(workspace.runs), None), key, explanation)
        reporter.note(f"wrote {output.path}")
    return ShownTask(workspace, key, explanation)


def _task_json(workspace: Workspace, explanation: Explanation, attempt: DiagnosedAttempt) -> dict[str, Any]:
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
                "similarities": _similarities(bucket),
            }
            for bucket in explanation.alignment.buckets
        ],
        "resources": {
            side: _resources(ResourceGraph(own), workspace.roots) for side, own in explanation.sides.items()
        },
        "metrics": score_json(explanation.score),
        **provenance(workspace, explanation.thresholds),
    }


def _similarities(bucket: Bucket) -> list[list[float]] | None:
    rows, columns = range(len(bucket.gold)), range(len(bucket.model))
    if min(len(rows), len(columns)) > _MOST_CALLS_OF_A_TOOL:
        return None
    return [[bucket.similarity(row, column) for column in columns] for row in rows]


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
