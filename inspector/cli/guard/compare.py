"""`m3inspect compare`."""

from pathlib import Path

import click

from inspector.api.compare import compare_and_write
from inspector.cli.options import rules as option_rules
from inspector.cli.options.common import (
    FILE,
    RunOptions,
    filter_option,
    json_option,
    media_option,
    replace_option,
    run_options,
)
from inspector.cli.options.gate import fail_over_option, fail_under_option, report_gate
from inspector.cli.output import ON_STDERR, console, print_all, print_json
from inspector.compare.gate import REGRESSION_RULES, Floor, GateRules, RegressionRule
from inspector.compare.output.files import FORMATS
from inspector.compare.output.text import report_view, trial_view
from inspector.compare.report import ComparisonReport
from inspector.compare.task_trials import trials_of
from inspector.core.text.palette import TERMINAL


@click.command("compare")
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=FILE)
@run_options
@click.option(
    "--by", metavar="MEASURE", help="What ranks the runs, such as `right`. [default: pass@1, else an average]"
)
@click.option(
    "--task",
    metavar="ID",
    help="Show this task's trials, and where failing ones go astray. A gate checks only it.",
)
@filter_option
@click.option("--heat-map", is_flag=True, help="Also print every task's value in every run.")
@click.option(
    "--top", type=click.IntRange(min=1), metavar="N", default=10, show_default=True, help="Rows of a list."
)
@click.option(
    "--fail-on-regression",
    type=click.Choice(REGRESSION_RULES),
    help="Exit 1 if a run is worse than the first: `real` beyond luck or by over 0.1, `any` in one task.",
)
@fail_under_option
@fail_over_option
@click.option("--html", type=FILE, metavar="FILE", help="Write one self-contained report.")
@click.option(
    "--markdown", type=FILE, metavar="FILE", help="Write the result as Markdown, for a pull request."
)
@click.option("--junit", type=FILE, metavar="FILE", help="Write JUnit XML, with a case for each task.")
@click.option("--csv", type=FILE, metavar="FILE", help="Write a row for each run.")
@click.option("--trials-csv", type=FILE, metavar="FILE", help="Write a row for each trial.")
@replace_option
@media_option
@json_option
def command(
    runs: tuple[Path, ...],
    options: RunOptions,
    by: str | None,
    task: str | None,
    query: str | None,
    heat_map: bool,
    top: int,
    fail_on_regression: RegressionRule | None,
    fail_under: list[Floor],
    fail_over: list[Floor],
    media: tuple[Path, ...],
    force: bool,
    as_json: bool,
    **files: Path | None,
) -> int:
    """Rank runs on the tasks that they share, and test the gaps. The first run is the baseline."""
    option_rules.needs("--force", *(f"--{kind.replace('_', '-')}" for kind in FORMATS))
    if as_json or task:
        option_rules.warn_unused("with --json" if as_json else "with --task", "--heat-map", "--top")
    if not files["html"]:
        option_rules.warn_unused("without --html", "--media")
    thresholds, workspace = options.thresholds, options.open(runs, media, to_compare=True)
    rules = GateRules(fail_on_regression, fail_under + fail_over)
    found = compare_and_write(workspace, ON_STDERR, thresholds, by, task, rules, files, force, query)
    if as_json:
        print_json(found.as_json())
    else:
        _print(found.report, found.task, heat_map, top)
    return report_gate(found.report.gate)


def _print(report: ComparisonReport, task: str | None, heat_map: bool, top: int) -> None:

    width = console().width
    if task is None:
        print_all([report_view(report, width, TERMINAL, top, heat_map)])
    else:
        for run, trial in trials_of(report, task):
            print_all([trial_view(report, run, trial, width, TERMINAL), ""])
