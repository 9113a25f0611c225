"""`compare`: runs ranked, and set against the first."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from inspector.align.alignment import Thresholds
from inspector.api.reporter import Reporter
from inspector.compare.gate import GateRules
from inspector.compare.load_runs import stored_scores
from inspector.compare.output.files import reserve_reports, write_reports
from inspector.compare.output.json_report import comparison_json
from inspector.compare.report import ComparisonReport, compare_runs
from inspector.compare.task_trials import find_compared_task
from inspector.workspace.workspace import Workspace


class ComparedRuns(NamedTuple):
    """The comparison, and the id of the task that was asked for."""

    report: ComparisonReport
    task: str | None

    def as_json(self) -> dict[str, Any]:
        return comparison_json(self.report, self.task)


def compare_and_write(
    workspace: Workspace,
    reporter: Reporter,
    thresholds: Thresholds,
    by: str | None,
    task: str | None,
    rules: GateRules,
    files: Mapping[str, Path | None],
    force: bool,
    query: str | None = None,
) -> ComparedRuns:
    """`files` has a path for each kind of report to write."""
    if query:
        from inspector.api.filtering import filtered

        workspace = filtered(workspace, reporter, query, thresholds)
    task = None if task is None else find_compared_task(workspace, task)
    if task is not None and rules:
        workspace = workspace.choosing([task])
    reporter.opened(workspace)
    paths = {kind: path for kind, path in files.items() if path}
    outputs = reserve_reports(paths, force, workspace.input_paths())
    with reporter.progress() as progress:
        report = compare_runs(workspace, thresholds, stored_scores(workspace), by, progress, rules)
    reporter.notes(write_reports(report, outputs, task))
    return ComparedRuns(report, task)
