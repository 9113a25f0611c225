"""`score`: a run's metrics."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from inspector.align.alignment import Thresholds
from inspector.api.reporter import Reporter
from inspector.core.errors import InputError
from inspector.core.text.safe_text import counted
from inspector.formats.run import Run
from inspector.judge.report import write_task_completion
from inspector.judge.scores import JudgeScores, official_scores
from inspector.scoring.output_files import reserve_score_files, write_score_files
from inspector.scoring.score_report import ScoreReport, build_score_report, score_report_json
from inspector.workspace.gold_discovery import EMBEDDED
from inspector.workspace.task_lookup import find_task
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.compare.gate import Floor, GateResult


class ScoredRun(NamedTuple):
    """A run's scores, and the gate if floors were given."""

    report: ScoreReport
    gate: "GateResult | None"

    def as_json(self) -> dict[str, Any]:
        return score_report_json(self.report) | ({"gate": self.gate.as_json()} if self.gate else {})


def choose_tasks(workspace: Workspace, typed: Sequence[str]) -> Workspace:
    """Limited to these tasks of the first run, if any are named. Raises InputError for one that it lacks."""
    run = workspace.scored_runs()[0]
    ids = [find_task(run, task, gold=workspace.gold).id for task in typed]
    return workspace.choosing(ids) if ids else workspace


def score_and_check(
    workspace: Workspace,
    reporter: Reporter,
    thresholds: Thresholds,
    zero_missing: bool,
    floors: "Sequence[Floor]",
    output_dir: Path | None,
    force: bool,
    query: str | None = None,
) -> ScoredRun:
    """Scores the first run, and writes the M³-Bench authors' result files to `output_dir`."""
    if query:
        from inspector.api.filtering import filtered

        workspace = filtered(workspace, reporter, query, thresholds)
    reporter.opened_to_score(workspace)
    if not workspace.shared_keys(run := workspace.scored_runs()[0]):
        raise InputError(f"{run.path}: none of the chosen tasks is both in the run and in the gold.")
    if zero_missing and workspace.gold_origin == EMBEDDED and not floors:
        reporter.warn(
            "--missing zero finds no missing task where the gold is embedded in the run, and shrinks with it."
        )
    outputs = output_dir and reserve_score_files(output_dir, force, workspace.input_paths())
    judge_scores = open_judge_scores(workspace, run, reporter)
    report = score_report(judge_scores, reporter, thresholds, zero_missing)
    if output_dir and outputs:
        if count := write_score_files(report, outputs):
            reporter.note(f"{counted(count, 'secret')} masked in {output_dir}.")
        reporter.warnings(write_task_completion(judge_scores, output_dir, force))
    if not floors:
        return ScoredRun(report, None)
    from inspector.compare.gate import check_score

    with reporter.progress() as progress:
        return ScoredRun(report, check_score(report, floors, zero_missing, progress))


def open_judge_scores(workspace: Workspace, run: Run, reporter: Reporter) -> JudgeScores:
    scores = JudgeScores(workspace, run)
    if scores.imported_from:
        reporter.note(f"judge scores: {scores.imported_from}")
    reporter.warnings(scores.warnings)
    return scores


def score_report(
    judge_scores: JudgeScores, reporter: Reporter, thresholds: Thresholds, zero_missing: bool = False
) -> ScoreReport:
    workspace, run, judged = judge_scores.workspace, judge_scores.file, official_scores(judge_scores)
    with reporter.progress() as progress:
        return build_score_report(workspace, run, thresholds, judged, zero_missing, progress)
