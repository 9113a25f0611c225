"""Fills the template of a comparison's report."""

from inspector.attempt.html.rendering import Mask, render
from inspector.compare.measures import title
from inspector.compare.output import lists, summary, tables
from inspector.compare.output.html import plots
from inspector.compare.output.html.sections import ReportSections
from inspector.compare.report import ComparisonReport


def report_page(report: ComparisonReport, mask: Mask, task: str | None = None) -> str:
    """With `task`, a page of all of that task's trials instead."""
    return render(
        __package__,
        "report.html" if task is None else "task.html",
        mask,
        report=report,
        comparison=report.comparison,
        sections=ReportSections(report, mask, task),
        lists=lists,
        plots=plots,
        summary=summary,
        tables=tables,
        title=title,
    )
