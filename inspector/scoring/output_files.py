"""Writes the files that the M³-Bench authors' plotting scripts read."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from inspector.core.jsontext import portable_json
from inspector.core.storage.output_file import OutputFile, reserve_output, starts_with
from inspector.core.text.credentials import Masker
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Trajectory, place
from inspector.scoring.run_scores import RunScores, score_json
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
    mask = Masker(scores.workspace.all_records())
    texts = {name: portable_json(mask.within(value)) + "\n" for name, value in values.items()}
    for name, text in (texts | {"results_eval.csv": _table(scores, mask)}).items():
        outputs[name].write([text.encode()])
    return mask.count


def _table(scores: RunScores, mask: Masker) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(
        text, ["id", *sorted(score_json(scores.total), key=lambda key: key == _LAST_COLUMN)]
    )
    writer.writeheader()
    writer.writerows({"id": csv_cell(mask(task.id)), **score_json(task.score)} for task in scores.tasks)
    return text.getvalue()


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
