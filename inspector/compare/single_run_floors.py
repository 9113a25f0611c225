"""Checks one run against floors, for `score` and `diagnose`."""

from collections.abc import Sequence

from inspector.align.encoders.encoder import Progress, no_progress
from inspector.align.metrics import METRICS, alignment_average
from inspector.compare.gate import Floor, GateCheck, GateResult, check_floor, own_values
from inspector.compare.load_runs import read_runs
from inspector.compare.measures import ALIGNMENT, AVERAGE, RIGHT
from inspector.core.errors import InputError
from inspector.core.text.safe_text import counted
from inspector.diagnosis.causes import right_share
from inspector.diagnosis.results import DiagnosedAttempt
from inspector.formats.run import listed
from inspector.scoring.score_report import ScoreReport
from inspector.workspace.gold_discovery import EMBEDDED


def check_score(
    report: ScoreReport, floors: Sequence[Floor], zero_missing: bool, progress: Progress = no_progress
) -> GateResult:
    """The paper's measures are as reported. In pass rates and `right`, a lost or missing task is 0."""
    scores, total = report.scores, report.scores.total
    values: dict[str, float | None] = {
        **{key: getattr(total, key) if total.weight(key) else None for key in METRICS},
        ALIGNMENT: alignment_average(total) if total.gold_calls else None,
        **{key: mean for key, (mean, _) in report.judged.means.items()},
        AVERAGE: report.judged.average,
    }
    if any(floor.key not in values for floor in floors):
        [run] = read_runs(scores.workspace, scores.thresholds, (), progress)
        absent = sum(task.id not in run.tasks or not run.tasks[task.id].counted for task in scores.tasks)
        for key, (value, tasks) in own_values(run).items():
            is_success_rate = key == RIGHT or key.startswith("pass")
            values.setdefault(key, value * tasks / (tasks + absent) if is_success_rate else value)
    checks = [check_floor(floor, values.get(floor.key)) for floor in floors]
    if zero_missing and scores.workspace.gold_origin == EMBEDDED:
        problem = (
            f"{scores.run.name}: --missing zero cannot tell which tasks are missing, as the gold is "
            "embedded in the run and shrinks with it. Check it against a complete run, with "
            "`m3inspect compare COMPLETE RUN --fail-under MEASURE=X`."
        )
        checks.insert(0, GateCheck(False, problem))
    return GateResult(checks)


def check_diagnoses(attempts: Sequence[DiagnosedAttempt], floors: Sequence[Floor]) -> GateResult:
    """Lost attempts count in no share, so a task of which all were lost fails the gate."""
    if other := next((floor for floor in floors if floor.key != RIGHT or floor.least > 1), None):
        raise InputError(
            f"`{other.key}={other.least:g}` should be `right=` and a share from 0 to 1, as in right=0.8. "
            "`compare` takes the other measures."
        )
    checks = [check_floor(floor, right_share(attempts)) for floor in floors]
    kept = {attempt.key.id for attempt in attempts if not attempt.diagnosis.is_lost}
    if lost := [*dict.fromkeys(attempt.key.id for attempt in attempts if attempt.key.id not in kept)]:
        message = f"{counted(len(lost), 'task')} cannot be checked (lost to the harness): {listed(lost)}."
        checks.insert(0, GateCheck(False, message))
    return GateResult(checks)
