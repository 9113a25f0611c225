"""Approves attempts: makes a gold of them, or extends one."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from inspector.align.alignment import Thresholds
from inspector.api.reporter import Reporter
from inspector.core.errors import InputError
from inspector.core.storage.output_file import require_json_name
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import Key
from inspector.formats.run import Run, listed
from inspector.gold import store
from inspector.gold.approval import Approval, approve
from inspector.gold.candidates import with_images_in_reach
from inspector.gold.editor import require_native
from inspector.gold.history import SaveNote
from inspector.workspace.annotations.annotator import annotator_name
from inspector.workspace.task_lookup import find_trials
from inspector.workspace.workspace import Workspace


class Approved(NamedTuple):
    """What became of each attempt, and how many tasks of the gold changed."""

    approvals: list[Approval]
    changed: int

    def as_json(self) -> dict[str, Any]:
        attempts = [
            one.key._asdict() | {"effect": one.effect, "says": one.sentences} for one in self.approvals
        ]
        return {"attempts": attempts, "changed": self.changed}


def approve_attempts(
    workspace: Workspace,
    gold: Path,
    reporter: Reporter,
    task: str | None = None,
    trial: int | str | None = None,
    query: str | None = None,
    *,
    in_place_of_gold: bool = False,
    dry_run: bool = False,
    annotator: str | None = None,
) -> Approved:
    """The workspace is opened with `to_approve`, and has `gold` as its gold if that exists."""
    if not workspace.runs:
        raise InputError(f"{gold}: the run and the gold are one file. Name another file with --gold.")
    if workspace.gold:
        require_native(workspace.gold)
    else:
        require_json_name(gold)
    run = workspace.runs[0]
    reporter.warnings(run.warnings)
    keys = workspace.keys(run) if task is None else find_trials(run, task, trial, workspace.gold)
    if query:
        from inspector.api.filtering import matching_attempts

        keys = matching_attempts(workspace, reporter, query, Thresholds(), task, trial)
    edit, approvals = approve(workspace, run, _good(run, keys, task is not None, reporter), in_place_of_gold)
    if edit.changes and not dry_run:
        changes = [
            replace(one, after=(*one.after[:-1], with_images_in_reach(one.after[-1], gold, workspace.roots)))
            for one in edit.changes
        ]
        store.save(gold, changes, SaveNote(annotator_name(annotator, gold), "", [edit.summary]))
    return Approved(approvals, len(edit.changes))


def _good(run: Run, keys: list[Key], is_named: bool, reporter: Reporter) -> list[Key]:
    """Without the lost attempts. One that failed its own check counts only if it is named alone."""
    attempts = {key: run.trajectory(key) for key in keys}
    left_out = [
        key
        for key, one in attempts.items()
        if one.harness_error or (one.passed is False and not (is_named and len(keys) == 1))
    ]
    words = f"{counted(len(left_out), 'attempt')} that failed a check or broke off: {listed(left_out)}."
    if len(left_out) == len(keys):
        raise InputError(f"{run.path}: there is nothing to approve, but for {words}")
    if left_out:
        reporter.note(f"Left out {words}")
    return [key for key in keys if key not in left_out]
