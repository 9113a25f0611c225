"""The lists of a comparison as tables: changed tasks, causes, flaky tasks and lost trials."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from inspector.compare.output.tables import ReportTable
from inspector.compare.report import ComparisonReport, NotableTask
from inspector.compare.task_trials import why_it_failed

NOISE = {True: "within noise", False: "beyond noise", None: "one trial"}

_Item = TypeVar("_Item")


def setup_tables(report: ComparisonReport, most: int | None = None) -> list[ReportTable]:
    """How each run's agent differs from the baseline's."""
    tables = []
    for number, run in enumerate(report.runs):
        if rows := [[one.part, one.change, one.text] for one in report.setup_changes if one.run == number]:
            title = f"What changed in {run.name} since {report.runs[0].name}"
            tables.append(
                ReportTable(
                    title, ["part", "change", "what"], rows[:most], 3, more=len(rows) - len(rows[:most])
                )
            )
    return tables


def change_tables(report: ComparisonReport, most: int | None = None) -> list[ReportTable]:
    """For each later run, the tasks that got worse, got better, or cannot be checked.

    `most` bounds each list, except that a gate names every task that got worse.
    """
    tables, baseline = [], report.runs[0].name
    for changes in report.changes:
        name = report.runs[changes.run].name
        worse, better = (
            [one for one in report.findings if (one.kind, one.run) == (kind, changes.run)]
            for kind in ("worse", "better")
        )
        tables += [
            _list(
                f"Worse in {name} than in {baseline}",
                ["task", "change", "noise", "first mistake"],
                worse,
                lambda one: [*_change(one), _mistake(report, one)],
                None if report.rules else most,
            ),
            _list(f"Better in {name} than in {baseline}", ["task", "change", "noise"], better, _change, most),
            _list(
                f"Tasks of {baseline} that cannot be checked in {name}",
                ["task", "why"],
                [*changes.absent.items()] if report.rules else [],
                list,
                most,
            ),
        ]
    return [table for table in tables if table.rows]


def cause_tables(report: ComparisonReport, most: int | None = None) -> list[ReportTable]:
    comparison = report.comparison
    tables = [
        _list(
            f"First mistakes of {comparison.names[run]}",
            ["attempts", "cause", "example"],
            comparison.causes[run],
            lambda cause: [
                f"{len(cause.attempts):,}",
                " ".join(cause.title.split()),
                f"{cause.attempts[0].key}: {cause.attempts[0].diagnosis.mistakes[0].summary}",
            ],
            most,
        )._replace(
            note=" ".join(
                f"{' '.join(cause.title.split()).capitalize()}: {' '.join(cause.remarks)}"
                for cause in comparison.causes[run][:most]
                if cause.remarks
            )
        )
        for run in comparison.order
    ]
    return [table for table in tables if table.rows]


def trouble_tables(report: ComparisonReport, most: int | None = None) -> list[ReportTable]:
    """Flaky tasks, tasks that every trial fails, and lost trials."""
    flaky, failed = ([one for one in report.findings if one.kind == kind] for kind in ("flaky", "all-fail"))
    lost = [[run.name, str(trial.key), trial.harness_error] for run in report.runs for trial in run.lost]
    tables = [
        _list(
            "Flaky tasks",
            ["task", "run", "trials"],
            flaky,
            lambda t: [t.task, report.runs[t.run].name, t.words],
            most,
        ),
        _list("Tasks that every trial fails", ["task", "trials"], failed, lambda t: [t.task, t.words], most),
        _list("Trials lost to the harness", ["run", "trial", "cause"], lost, list, most),
    ]
    return [table for table in tables if table.rows]


def _change(one: NotableTask) -> list[str]:
    return [one.task, one.words, NOISE[one.within_noise]]


def _mistake(report: ComparisonReport, one: NotableTask) -> str:
    trial = "" if one.trial.key.trial is None else f"trial {one.trial.key.trial}, "
    return trial + why_it_failed(report, one.run, one.trial)


def _list(
    title: str, header: list[str], items: Sequence[_Item], row: Callable[[_Item], list[str]], most: int | None
) -> ReportTable:
    rows = [row(item) for item in items[:most]]
    links = [(item.run, item.trial.key) for item in items[:most] if isinstance(item, NotableTask)]
    return ReportTable(title, header, rows, len(header), more=len(items) - len(rows), links=links)
