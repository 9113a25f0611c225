"""`m3inspect score`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.align.alignment import Thresholds
from inspector.cli.options import rules as option_rules
from inspector.cli.options.common import (
    FILE,
    RunOptions,
    json_option,
    replace_option,
    run_argument,
    run_options,
)
from inspector.cli.options.gate import fail_under_option, report_gate
from inspector.cli.output import note, print_all, print_json, progress_bar, warn
from inspector.formats.check_result import has_verdicts
from inspector.formats.run import Run
from inspector.judge.report import write_task_completion
from inspector.judge.scores import JudgeScores, official_scores
from inspector.scoring.output_files import reserve_score_files, write_score_files
from inspector.scoring.score_report import ScoreReport, build_score_report, score_report_json
from inspector.workspace.gold_discovery import EMBEDDED
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.compare.gate import Floor, GateResult


@click.command("score")
@run_argument
@run_options
@click.option(
    "--missing",
    type=click.Choice(["skip", "zero"]),
    default="skip",
    show_default=True,
    help="`zero` scores a gold task that the run lacks as an empty trajectory.",
)
@fail_under_option
@click.option(
    "--output-dir", type=FILE, metavar="FOLDER", help="Write the M³-Bench authors' result files there."
)
@replace_option
@json_option
def command(
    run: Path,
    options: RunOptions,
    missing: str,
    fail_under: "list[Floor]",
    output_dir: Path | None,
    force: bool,
    as_json: bool,
) -> int:
    """Print a run's metrics, overall and per task type."""
    option_rules.needs("--force", "--output-dir")
    thresholds = options.thresholds
    workspace = options.open_to_score([run])
    if missing == "zero" and workspace.gold_origin == EMBEDDED and not fail_under:
        warn(
            "--missing zero finds no missing task where the gold is embedded in the run, and shrinks with it."
        )
    outputs = output_dir and reserve_score_files(output_dir, force, workspace.input_paths())
    judge_scores = JudgeScores(workspace, workspace.scored_runs()[0])
    report = _report_with(judge_scores, thresholds, missing == "zero")
    if output_dir and outputs:
        write_score_files(report, outputs)
        for line in write_task_completion(judge_scores, output_dir, force):
            note(line)
    gate = _checked(report, fail_under, missing == "zero") if fail_under else None
    if as_json:
        print_json(score_report_json(report) | ({"gate": gate.as_json()} if gate else {}))
    else:
        print_scores(report)
    return report_gate(gate)


def _checked(report: ScoreReport, floors: "Sequence[Floor]", zero_missing: bool) -> "GateResult":
    from inspector.compare.single_run_floors import check_score

    with progress_bar() as progress:
        return check_score(report, floors, zero_missing, progress)


def report_on(workspace: Workspace, run: Run, thresholds: Thresholds) -> ScoreReport:
    return _report_with(JudgeScores(workspace, run), thresholds, zero_missing=False)


def _report_with(judge_scores: JudgeScores, thresholds: Thresholds, zero_missing: bool) -> ScoreReport:
    if judge_scores.imported_from:
        note(f"judge scores: {judge_scores.imported_from}")
    for warning in judge_scores.warnings:
        warn(warning)
    workspace, run, judged = judge_scores.workspace, judge_scores.file, official_scores(judge_scores)
    with progress_bar() as progress:
        return build_score_report(workspace, run, thresholds, judged, zero_missing, progress)


def print_scores(report: ScoreReport) -> None:
    from inspector.core.text.palette import TERMINAL
    from inspector.scoring.text.metrics import run_metrics

    print_all([run_metrics(report, TERMINAL)])
    run = report.scores.run
    if len(report.lost) < len(run.summaries) and has_verdicts(run):
        note("This run's trials have outcomes. `m3inspect compare RUN` gives pass@k and pass^k.")
