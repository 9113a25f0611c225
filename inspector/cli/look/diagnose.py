"""`m3inspect diagnose`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.cli.options.common import FILE, RunOptions, json_option, run_argument, run_options
from inspector.cli.options.gate import floors_option, report_gate
from inspector.cli.options.rules import needs, warn_unused
from inspector.cli.output import note, print_all, print_json, warn
from inspector.core.text.safe_text import counted
from inspector.diagnosis.report import run_json
from inspector.diagnosis.results import DiagnosedAttempt
from inspector.scoring.run_diagnosis import diagnose_run
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from rich.console import RenderableType

    from inspector.compare.gate import Floor


@click.command("diagnose")
@run_argument
@click.option("--task", metavar="ID", help="Only this task, with every mistake of each of its trials.")
@click.option("--trial", metavar="N", help="Only this trial of the task.")
@click.option(
    "--answers", type=FILE, help='Store answers to the questions first: lines of {"id", "answer", "by"}.'
)
@floors_option(
    "right=X", "Exit 1 when the share of right attempts is below X, or a task has no attempt to count."
)
@run_options
@json_option
def command(
    run: Path,
    task: str | None,
    trial: str | None,
    answers: Path | None,
    fail_under: "list[Floor]",
    options: RunOptions,
    as_json: bool,
) -> int:
    """Print whether each attempt was right, its first mistake, the run's causes and the open questions."""
    needs("--trial", "--task")
    warn_unused("on a diagnosis", "--encoder", "--tau-weak", "--tau-strong")
    workspace = options.open([run])
    if answers:
        from inspector.api.answers import store_answers

        stored, warnings = store_answers(workspace, answers)
        note(f"{counted(stored, 'new answer')} stored.")
        for warning in warnings:
            warn(warning)
    attempts = _diagnosed(workspace, options, task, trial)
    gate = None
    if fail_under:
        from inspector.compare.single_run_floors import check_diagnoses

        gate = check_diagnoses(attempts, fail_under)
    if as_json:
        print_json(run_json(attempts) | ({"gate": gate.as_json()} if gate else {}))
    else:
        print_all(_sheet(workspace, attempts, in_full=task is not None))
    return report_gate(gate)


def _diagnosed(
    workspace: Workspace, options: RunOptions, task: str | None, trial: str | None
) -> list[DiagnosedAttempt]:
    file = workspace.scored_runs()[0]
    if workspace.runs:
        options.report_gold(workspace)
    else:
        note(f"gold: {file.path}, diagnosed against itself")
    for warning in workspace.warnings():
        warn(warning)
    found = diagnose_run(workspace, task, trial)
    for line in found.notes:
        note(line)
    for warning in found.warnings:
        warn(warning)
    return found.attempts


def _sheet(
    workspace: Workspace, attempts: Sequence[DiagnosedAttempt], in_full: bool
) -> "Iterator[RenderableType]":
    from inspector.core.text.palette import TERMINAL
    from inspector.diagnosis.sheets import run_sheet, task_sheet

    if not in_full:
        return run_sheet(attempts, TERMINAL)
    run = workspace.scored_runs()[0]
    return task_sheet(attempts, TERMINAL, lambda key: run.trajectory(key).check_output)
