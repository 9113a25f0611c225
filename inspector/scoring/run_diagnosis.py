"""Diagnoses the attempts of a run that a person asked for, and says which could not be."""

from typing import NamedTuple

from inspector.core.errors import InputError
from inspector.core.text.safe_text import counted
from inspector.diagnosis.results import DiagnosedAttempt
from inspector.workspace.task_lookup import find_trials
from inspector.workspace.workspace import Workspace


class RunDiagnosis(NamedTuple):
    """The diagnosed attempts, with what a person should know about those that have no gold."""

    attempts: list[DiagnosedAttempt]
    notes: list[str]
    warnings: list[str]


def diagnose_run(workspace: Workspace, task: str | None, trial: int | str | None) -> RunDiagnosis:
    """All attempts of the workspace's first run, or those of one task. Raises InputError if there is none."""
    run = workspace.scored_runs()[0]
    keys = list(run.summaries) if task is None else find_trials(run, task, trial)
    attempts = workspace.diagnose_all(run, keys)
    if keys and not attempts:
        workspace.require_gold()
        raise InputError(f"{run.path}: `{task}` has no gold, and no trial of it passed that could stand in.")
    by_trial, left_out = (
        sum(one.diagnosis.reference is not None for one in attempts),
        len(keys) - len(attempts),
    )
    note = f"{counted(by_trial, 'attempt')} without gold: a passing trial of the same task is the reference."
    warning = f"{counted(left_out, 'attempt')} left out, with no gold and no passing trial to compare with."
    return RunDiagnosis(attempts, [note] if by_trial else [], [warning] if left_out else [])
