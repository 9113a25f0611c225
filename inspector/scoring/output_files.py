"""Writes the files that the M³-Bench authors' plotting scripts read."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from inspector.align.vision_metrics import VISION_METRICS
from inspector.core.jsontext import portable_json
from inspector.core.storage.output_file import OutputFile, reserve_output, starts_with
from inspector.core.text.credentials import Masker
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Trajectory, place
from inspector.scoring.run_scores import RunScores, TaskScores, match_details, score_json
from inspector.scoring.score_report import ScoreReport, score_report_json

# The authors' table has purity before order, unlike their JSON.
_LAST_COLUMN = "order_consistency_cov"
_CALL_LIST = rb'\[\s*(\]\s*$|\{\s*"id":.*"(gt|pred)":\s*\{\s*"tool":)'
# How each file starts, which tells an earlier one from a user's own file of that name.
_STARTS = {
    "results_eval.json": rb'\{"aggregate": \{"num_ids": ',
    "results_eval.csv": rb"id,total_gt_calls,total_pred_calls,",
    "strong_matches.json": _CALL_LIST,
    "weak_matches.json": _CALL_LIST,
    "unmatched_predictions.json": _CALL_LIST,
    "results_cv_eval.json": rb'\{\s*"aggregate": \{\s*"num_ids": ',
    "results_cv_eval.csv": rb"id,perception_recall,grounding_arg_sim,",
}


def reserve_score_files(folder: Path, force: bool, inputs: Sequence[Path]) -> dict[str, OutputFile]:
    """The files by name. Raises InputError if one of them would replace something else."""
    return {
        name: reserve_output(folder / name, "score file", force, inputs, starts_with(start))
        for name, start in _STARTS.items()
    }


def write_score_files(report: ScoreReport, outputs: Mapping[str, OutputFile]) -> int:
    """Gives the number of secrets that are masked in them."""
    scores = report.scores
    values = {"results_eval.json": score_report_json(report), **_call_lists(scores)}
    tables = {"results_eval.csv": [_metrics_row(task) for task in scores.tasks]}
    if scores.vision.metrics():
        values["results_cv_eval.json"] = _vision_json(scores)
        tables["results_cv_eval.csv"] = [_vision_row(task) for task in scores.tasks]
    mask = Masker(scores.workspace.all_records())
    texts = {name: portable_json(mask.within(value)) + "\n" for name, value in values.items()}
    for name, text in (texts | {name: _csv(rows, mask) for name, rows in tables.items()}).items():
        outputs[name].write([text.encode()])
    return mask.count


def _csv(rows: list[dict[str, Any]], mask: Masker) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, [*rows[0]])
    writer.writeheader()
    writer.writerows(row | {"id": csv_cell(mask(row["id"]))} for row in rows)
    return text.getvalue()


def _metrics_row(task: TaskScores) -> dict[str, Any]:
    columns = sorted(score_json(task.score).items(), key=lambda column: column[0] == _LAST_COLUMN)
    return {"id": task.id, **dict(columns)}


def _vision_row(task: TaskScores) -> dict[str, Any]:
    """The authors write 1 for a task without such calls, and leave it out of the means."""
    perception, grounding, reasoning = task.vision
    has_either = perception is not None or grounding is not None
    return {
        "id": task.id,
        "perception_recall": 1.0 if perception is None else perception,
        "grounding_arg_sim": 1.0 if grounding is None else grounding,
        "visual_reasoning_ability": reasoning if has_either else 1.0,
        "has_vision_steps": has_either,
        "has_perception_steps": perception is not None,
        "has_grounding_steps": grounding is not None,
    }


def _vision_json(scores: RunScores) -> dict[str, Any]:
    perception, grounding, reasoning = scores.vision
    columns = zip(*(task.vision for task in scores.tasks), strict=True)
    counts = (sum(value is not None for value in column) for column in columns)
    aggregate = {
        "num_ids": len(scores.tasks),
        **dict(zip(VISION_METRICS, (perception or 0.0, grounding or 0.0, reasoning), strict=True)),
        **dict(zip(("num_perception_tasks", "num_grounding_tasks", "num_vision_tasks"), counts, strict=True)),
    }
    per_id = []
    for task in scores.tasks:
        details = match_details(next(iter(task.alignments.values())))
        kept = {"matches": details["matches"], "unmatched_gt": details["unmatched_gt_indices"]}
        per_id.append(_vision_row(task) | {"details": kept})
    return {"aggregate": aggregate, "per_id": per_id}


def csv_cell(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    text = one_line(text, len(text))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _call_lists(scores: RunScores) -> dict[str, list[dict[str, Any]]]:
    strong: list[dict[str, Any]] = []
    weak: list[dict[str, Any]] = []
    unmatched: list[dict[str, Any]] = []
    for task in scores.tasks:
        for key, alignment in task.alignments.items():
            sides = scores.workspace.sides(scores.run, key)
            trial = scores.run.written_key(key).trial
            name = {"id": key.id} | ({} if trial is None else {"trial": trial})
            for pair in alignment.pairs:
                calls = {"gt": _call(sides["gold"], pair.gold), "pred": _call(sides["model"], pair.model)}
                is_strong = pair.similarity >= scores.thresholds.strong
                (strong if is_strong else weak).append({**name, "similarity": pair.similarity, **calls})
            free = {*range(len(alignment.model.step_of))} - {pair.model for pair in alignment.pairs}
            unmatched += [{**name, "pred": _call(sides["model"], index)} for index in sorted(free)]
    return {"strong_matches.json": strong, "weak_matches.json": weak, "unmatched_predictions.json": unmatched}


def _call(trajectory: Trajectory, index: int) -> dict[str, Any]:
    call, (step, position) = trajectory.calls[index], place(trajectory, index)
    return {
        "tool": call.name,
        "arguments": call.arguments,
        "step_index": step,
        "call_index_in_step": position,
    }
