"""`mismatches`: a run's argument mistakes, grouped."""

from typing import Any

from inspector.align.alignment import Thresholds
from inspector.api.reporter import Reporter
from inspector.scoring.explanation.explanation import explain
from inspector.scoring.mismatches import Mismatch, examples_in, group_mismatches
from inspector.values.differences import difference_json
from inspector.workspace.workspace import Workspace

_EXAMPLES = 3


def find_mismatches(
    workspace: Workspace, reporter: Reporter, thresholds: Thresholds, cosmetic: bool
) -> list[Mismatch]:
    reporter.opened_to_score(workspace)
    run, examples = workspace.scored_runs()[0], []
    with reporter.progress() as progress:
        for key, alignment in workspace.align(run, workspace.shared_keys(run), thresholds.weak, progress):
            if (diagnosis := workspace.diagnose(run, key)) and not diagnosis.is_lost:
                explanation = explain(workspace, run, key, alignment, thresholds, diagnosis)
                examples += examples_in(key, explanation, diagnosis)
    return group_mismatches(examples, cosmetic)


def mismatches_json(workspace: Workspace, mismatches: list[Mismatch]) -> list[dict[str, Any]]:
    return [
        {
            "tool": mismatch.tool,
            "path": mismatch.path,
            "kind": mismatch.kind,
            "count": len(mismatch.examples),
            "cost": mismatch.cost,
            "tasks": mismatch.tasks,
            "examples": [
                {
                    "id": example.key.id,
                    "trial": example.key.trial,
                    "gt_call_index": example.gold,
                    "pred_call_index": example.model,
                    "outcome": example.outcome,
                    **difference_json(example.difference),
                }
                for example in mismatch.examples[:_EXAMPLES]
            ],
            "encoder": workspace.encoder_name,
        }
        for mismatch in mismatches
    ]
