"""The assertion for a test of one's own agent."""

from collections.abc import Mapping

from inspector.api.diagnose import diagnose_attempts
from inspector.api.inputs import AS_WARNINGS, Attempts, File, chosen_task, open_workspace
from inspector.api.reporter import Reporter
from inspector.attempt.text.plain_sheet import plain_sheet
from inspector.core.errors import InputError
from inspector.core.trajectory import Trajectory
from inspector.formats.opening import ReadOptions
from inspector.workspace.task_lookup import find_task, require_task
from inspector.workspace.uncounted import absent_from_run, tasks_without_attempt, unread_input

_MOST_SHOWN = 3


def assert_right(
    attempt: Attempts,
    gold: Attempts | None = None,
    *,
    task: str | int | None = None,
    trial: int | str | None = None,
    allow_unsure: bool = False,
    config: File | None = None,
    format: str | None = None,
    encoding: str | None = None,
    pair_by: str | None = None,
) -> None:
    """Raises AssertionError, with the mistakes and the calls side by side, unless the attempt is right.

    Of several attempts, all must be right, and no task of the gold may be missing unless `task` chooses one.
    It loads no model. Input that cannot be read, or an attempt without gold, is an InputError.
    """
    __tracebackhide__ = True
    task = chosen_task(task, trial)
    workspace = open_workspace(
        [attempt], gold, ReadOptions(True, format, encoding), config, pair_by, task=task
    )
    run, gold_file = workspace.scored_runs()[0], workspace.require_gold()
    AS_WARNINGS.warnings(run.warnings)
    if task is not None:
        require_task(run, task)
        workspace = workspace.choosing([find_task(run, task).id])
    elif isinstance(attempt, Trajectory | Mapping) and len(run.entries) == 1:
        # One record names its task, while a file or a list may have been cut short.
        workspace = workspace.choosing(run.ids)
    if unread := unread_input(workspace):
        raise InputError("\n".join(unread))
    without_gold: list[str] = []
    attempts = diagnose_attempts(workspace, Reporter(without_gold.append, without_gold.append), task, trial)
    if without_gold:
        unknown = next(one for one in run.ids if one not in gold_file.ids)
        raise InputError(f"{gold_file.path}: there is no gold for task {unknown} of {run.path}.")
    failed = [
        one
        for one in attempts
        if one.diagnosis.mistakes or one.diagnosis.is_lost or (one.diagnosis.doubts and not allow_unsure)
    ]
    absent = absent_from_run(workspace, run, run.name, "`task`")
    if failed:
        is_alone = len(attempts) == 1
        sheets = [
            ("" if is_alone else f"{one.key}: ") + plain_sheet(workspace.sides(run, one.key), one.diagnosis)
            for one in failed[:_MOST_SHOWN]
        ]
        count = [] if is_alone else [f"{len(failed):,} of {len(attempts):,} attempts are not right."]
        raise AssertionError("\n\n".join([*absent, *count, *sheets]))
    if absent or (absent := tasks_without_attempt(workspace, run, run.name)):
        raise AssertionError("\n".join(absent))
