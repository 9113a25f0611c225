"""A comparison as a JSON value."""

from collections.abc import Mapping
from typing import Any

from inspector.compare.baseline_changes import RunChanges
from inspector.compare.comparison import RunComparison
from inspector.compare.measures import EFFORT, PAPER_KEYS, RIGHT, SUCCESS
from inspector.compare.output.summary import notes
from inspector.compare.report import ComparisonReport, NotableTask
from inspector.compare.task_trials import first_mistake, task_trials_json
from inspector.compare.trials import decided_by_judges
from inspector.core.jsontext import pointer
from inspector.diagnosis.causes import count_statuses
from inspector.diagnosis.report import cause_json
from inspector.scoring.run_scores import provenance

_LISTS = {"regressions": "worse", "improvements": "better", "flaky": "flaky", "all_fail": "all-fail"}


def comparison_json(report: ComparisonReport, task: str | None = None) -> dict[str, Any]:
    """Where a gate finds no shared task, the keys of the ranking are absent."""
    gold = report.workspace.gold
    return {
        **(_ranking(report) if report.can_rank else {}),
        "changes": [_changes(report, changes) for changes in report.changes],
        **{
            name: [_notable(report, one) for one in report.findings if one.kind == kind]
            for name, kind in _LISTS.items()
        },
        "setup_changes": [one._asdict() | {"run": report.runs[one.run].name} for one in report.setup_changes],
        "gate": report.gate and report.gate.as_json(),
        "gold": gold and str(gold.path),
        **provenance(report.workspace, report.thresholds),
        **({"task": task_trials_json(report, task)} if task is not None else {}),
    }


def _ranking(report: ComparisonReport) -> dict[str, Any]:
    comparison, runs = report.comparison, range(len(report.runs))
    return {
        "runs": [_run(report, run) for run in runs],
        "by": comparison.by,
        "shared_tasks": len(comparison.tasks),
        "notes": notes(report),
        "gaps": _gaps(comparison, comparison.by),
        "right_gaps": _gaps(comparison, RIGHT) if RIGHT in comparison.common_keys else [],
        "questions": [question._asdict() for question in comparison.questions],
        "ranking_is_open": bool(comparison.open_pairs),
        "tasks": [
            {
                "id": task,
                "type": comparison.types[task],
                "runs": [_task(comparison, run, task) for run in runs],
            }
            for task in comparison.tasks
        ],
        "sweeps": [
            {"threshold": sweep.threshold, "measure": sweep.measure, "holds": not sweep.reversals}
            | {"points": [point._asdict() for point in sweep.points]}
            for sweep in report.sweeps
        ],
    }


def _gaps(comparison: RunComparison, key: str) -> list[dict[str, Any]]:
    names = comparison.names
    return [
        {"first": names[test.first], "second": names[test.second], **test.gap._asdict()}
        | {"p_adjusted": test.adjusted, "real": test.is_real}
        | ({"open": {test.first, test.second} in comparison.open_pairs} if key == RIGHT else {})
        for test in comparison.tests(key)
    ]


def _changes(report: ComparisonReport, changes: RunChanges) -> dict[str, Any]:
    return {
        "run": report.runs[changes.run].name,
        "basis": changes.basis or None,
        "worse": len(changes.worse),
        "better": len(changes.better),
        "absent": [{"id": task, "reason": reason} for task, reason in changes.absent.items()],
        "gap": changes.gap
        and changes.gap._asdict() | {"p_adjusted": changes.adjusted, "real": changes.is_real},
    }


def _notable(report: ComparisonReport, one: NotableTask) -> dict[str, Any]:
    found: dict[str, Any] = {"id": one.task, "run": report.runs[one.run].name, "note": one.words}
    if one.kind == "all-fail":
        del found["run"]
    if one.kind in ("worse", "better"):
        found["within_noise"] = one.within_noise
    if one.kind == "worse":
        mistake = first_mistake(report, one.run, one.trial)
        found["trial"] = one.trial.key.trial
        found["first_mistake"] = mistake and {
            "kind": mistake.kind,
            "tool": mistake.tool,
            "path": None if mistake.path is None else pointer(mistake.path),
            "model_index": mistake.model_index,
            "message": mistake.message,
        }
    return found


def _grouped(values: Mapping[str, float]) -> dict[str, Any]:
    return {
        "metrics": {key: values[key] for key in PAPER_KEYS if key in values},
        "pass_at": {key[5:]: value for key, value in values.items() if key.startswith("pass@")},
        "pass_all": {key[5:]: value for key, value in values.items() if key.startswith("pass^")},
        **{key: values.get(key) for key in (RIGHT, SUCCESS, *EFFORT)},
    }


def _run(report: ComparisonReport, number: int) -> dict[str, Any]:
    comparison, run = report.comparison, report.runs[number]
    estimates, (fewest, most) = comparison.estimates[number], comparison.trial_range(number)
    return {
        "name": run.name,
        "path": str(report.files[number].path),
        "rank": comparison.ranks[number],
        **_grouped({key: one.value for key, one in estimates.items()}),
        "right_range": (right := comparison.right(number)) and [*right],
        "decided_by_judges": decided_by_judges(comparison.rows[number]),
        "counts": count_statuses(run.diagnosed(comparison.tasks)),
        "causes": [cause_json(cause) for cause in comparison.causes[number]],
        "hygiene": comparison.hygiene(number),
        "intervals": {key: one._asdict() for key, one in estimates.items()},
        "per_type": {name: _grouped(values[number]) for name, values in comparison.by_type.items()},
        "trials": {"fewest": fewest, "most": most},
        "harness_errors": [
            {"id": one.key.id, "trial": one.key.trial, "error": one.harness_error} for one in run.lost
        ],
        "left_out": comparison.left_out(number),
    }


def _task(comparison: RunComparison, run: int, task: str) -> dict[str, Any]:
    trials = comparison.trials(run, task)
    return {
        "value": comparison.value(run, task),
        "trials": len(trials.counted),
        "passed": trials.outcomes.count(True),
        "failed": trials.outcomes.count(False),
        "right": trials.statuses.count("right"),
        "unsure": trials.statuses.count("unsure"),
        "lost": len(trials.lost),
    }
