"""`m3inspect diagnose`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.api.diagnose import diagnose_run
from inspector.cli.options.common import (
    FILE,
    RunOptions,
    filter_option,
    json_option,
    run_argument,
    unaligned_run_options,
)
from inspector.cli.options.gate import fail_over_option, floors_option, report_gate
from inspector.cli.options.rules import needs
from inspector.cli.output import ON_STDERR, print_all, print_json
from inspector.diagnosis.results import DiagnosedAttempt
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from rich.console import RenderableType

    from inspector.compare.gate import Floor


@click.command("diagnose")
@run_argument
@click.option("--task", metavar="ID", help="Only this task, with every mistake of each of its trials.")
@click.option("--trial", metavar="N", help="Only this trial of the task.")
@filter_option
@click.option(
    "--answers", type=FILE, help='Store answers to the questions first: lines of {"id", "answer", "by"}.'
)
@floors_option(
    "right=X", "Exit 1 when the share of right attempts is below X, or a task has no attempt to count."
)
@fail_over_option
@click.option(
    "--fail-on-rules",
    is_flag=True,
    help="Exit 1 unless every attempt is shown to keep every rule. It needs no gold.",
)
@unaligned_run_options
@json_option
def command(
    run: Path,
    task: str | None,
    query: str | None,
    trial: str | None,
    answers: Path | None,
    fail_under: "list[Floor]",
    fail_over: "list[Floor]",
    fail_on_rules: bool,
    options: RunOptions,
    as_json: bool,
) -> int:
    """Print whether each attempt was right, its first mistake, the causes, flags and open questions."""
    needs("--trial", "--task")
    workspace = options.open([run])
    found = diagnose_run(
        workspace, ON_STDERR, task, trial, answers, fail_under + fail_over, query, fail_on_rules
    )
    if as_json:
        print_json(found.as_json())
    else:
        print_all(_sheet(workspace, found.attempts, in_full=task is not None))
    return report_gate(found.gate)


def _sheet(
    workspace: Workspace, attempts: Sequence[DiagnosedAttempt], in_full: bool
) -> "Iterator[RenderableType]":
    from inspector.core.text.palette import TERMINAL
    from inspector.diagnosis.sheets import run_sheet, task_sheet

    if not in_full:
        return run_sheet(attempts, TERMINAL)
    run = workspace.scored_runs()[0]
    return task_sheet(attempts, TERMINAL, lambda key: run.trajectory(key).check_output)
