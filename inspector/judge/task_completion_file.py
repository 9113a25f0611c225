"""Reads the judge scores that the M³-Bench authors' script writes to a model's `taskcompletion.json`."""

import re
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError, unreadable
from inspector.core.frozen_model import FieldError, FrozenModel, Share
from inspector.core.storage.disk import read_json
from inspector.core.text.safe_text import counted
from inspector.judge.rubrics import Metric

FILE_NAME = "taskcompletion.json"


class ImportedVote(FrozenModel, frozen=True, kw_only=True):
    """One judge's score in the authors' file."""

    name: str
    score: Share


class ImportedScore(FrozenModel, frozen=True, kw_only=True):
    """One metric of one task in the authors' file."""

    final: Share
    judges: list[ImportedVote] = []


def task_completion_path(run: Path) -> Path | None:
    """`results/gpt-5/taskcompletion.json` for the run `results/gpt-5_test_mcp_fuzzy.json`."""
    named = re.match(r"([^.].*)_test_mcp", run.name)
    return run.with_name(named[1]) / FILE_NAME if named else None


def read_task_completion(path: Path, warnings: list[str]) -> dict[tuple[str, Metric], ImportedScore]:
    """By task id and metric. What cannot be read adds a warning, because the run is of use without it."""
    try:
        content = read_json(path)
    except (OSError, InputError) as error:
        warnings.append(f"{unreadable(path, error) if isinstance(error, OSError) else error} Skipped.")
        return {}
    tasks = content.get("pre_id", content.get("per_id")) if isinstance(content, dict) else None
    if not isinstance(tasks, dict):
        warnings.append(f"{path}: there is no `pre_id` with a score for each task. Skipped.")
        return {}
    scores, refused = {}, []
    for task, entry in tasks.items():
        parts: dict[Metric, Any] = {"completion": entry}
        parts["grounding"] = entry.get("info_grounding") if isinstance(entry, dict) else None
        for metric, part in parts.items():
            # The authors' older files have a bare number.
            fields = part if isinstance(part, dict) else {"final": part}
            if fields.get("final") is not None:
                try:
                    scores[task, metric] = ImportedScore.read(fields)
                except FieldError:
                    refused.append(task)
    if refused:
        warnings.append(
            f"{path}: skipped {counted(len(refused), 'score')} that should be a number from 0 to 1, "
            f"first in task {refused[0]}."
        )
    return scores
