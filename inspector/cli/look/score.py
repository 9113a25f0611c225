"""`m3inspect score`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.api.score import choose_tasks, score_and_check
from inspector.cli.options import rules as option_rules
from inspector.cli.options.common import (
    FILE,
    RunOptions,
    filter_option,
    json_option,
    replace_option,
    run_argument,
    run_options,
)
from inspector.cli.options.gate import fail_over_option, fail_under_option, report_gate
from inspector.cli.output import ON_STDERR, note, print_all, print_json
from inspector.formats.check_result import has_verdicts
from inspector.scoring.score_report import ScoreReport

if TYPE_CHECKING:
    from inspector.compare.gate import Floor


@click.command("score")
@run_argument
@click.option("--task", metavar="ID", multiple=True, help="Only this task. Can be repeated.")
@filter_option
@run_options
@click.option(
    "--missing",
    type=click.Choice(["skip", "zero"]),
    default="skip",
    show_default=True,
    help="`zero` scores a gold task that the run lacks as an empty trajectory.",
)
@fail_under_option
@fail_over_option
@click.option(
    "--output-dir", type=FILE, metavar="FOLDER", help="Write the M³-Bench authors' result files there."
)
@replace_option
@json_option
def command(
    run: Path,
    task: tuple[str, ...],
    query: str | None,
    options: RunOptions,
    missing: str,
    fail_under: "list[Floor]",
    fail_over: "list[Floor]",
    output_dir: Path | None,
    force: bool,
    as_json: bool,
) -> int:
    """Print a run's metrics, overall and per task type."""
    option_rules.needs("--force", "--output-dir")
    thresholds, workspace = options.thresholds, options.open([run])
    workspace = choose_tasks(workspace, task)
    found = score_and_check(
        workspace, ON_STDERR, thresholds, missing == "zero", fail_under + fail_over, output_dir, force, query
    )
    if as_json:
        print_json(found.as_json())
    else:
        print_scores(found.report)
    return report_gate(found.gate)


def print_scores(report: ScoreReport) -> None:
    from inspector.core.text.palette import TERMINAL
    from inspector.scoring.text.metrics import run_metrics

    print_all([run_metrics(report, TERMINAL)])
    run = report.scores.run
    if len(report.lost) < len(run.summaries) and has_verdicts(run):
        note("This run's trials have outcomes. `m3inspect compare RUN` gives pass@k and pass^k.")
