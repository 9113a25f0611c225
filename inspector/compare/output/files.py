"""Writes the files of a comparison, each behind the overwrite guard and with secrets masked."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from inspector.attempt.html import PAGE_START
from inspector.compare.measures import EFFORT, RIGHT
from inspector.compare.output import junit, markdown
from inspector.compare.report import ComparisonReport
from inspector.compare.trials import decided_by_judges
from inspector.core.errors import InputError
from inspector.core.storage.output_file import OutputFile, reserve_output, starts_with
from inspector.core.text.credentials import Masker
from inspector.core.text.safe_text import counted
from inspector.scoring.hygiene import COUNTS
from inspector.scoring.judged_summary import JUDGED
from inspector.scoring.output_files import csv_cell

_Row = dict[str, object]


class _ReportFormat(NamedTuple):
    """A kind of file: its name for people, a pattern for its start, and whether it needs a shared task."""

    name: str
    start: bytes
    needs_ranking: bool = True


FORMATS = {
    "html": _ReportFormat("HTML report", PAGE_START),
    "markdown": _ReportFormat(
        "Markdown report", rb"# (Comparison of runs\r?\n|[^\n]*\n%b)" % markdown.MARK.encode(), False
    ),
    "junit": _ReportFormat("JUnit file", re.escape(junit.START), False),
    "csv": _ReportFormat("table of runs", rb"run,rank,tasks,harness_errors,"),
    "trials_csv": _ReportFormat("table of trials", rb"run,id,trial,type,harness_error,"),
}


def reserve_reports(paths: Mapping[str, Path], force: bool, inputs: Iterable[Path]) -> dict[str, OutputFile]:
    """`paths` has keys of `FORMATS`. Raises InputError if writing would lose something."""
    outputs, inputs = {}, list(inputs)
    for kind, path in paths.items():
        if path.suffix in (".json", ".jsonl"):
            raise InputError(f"{path}: this is a name for data, and not for a report. Choose another name.")
        if sum(other.resolve() == path.resolve() for other in paths.values()) > 1:
            raise InputError(f"{path}: two reports cannot go into one file.")
        outputs[kind] = reserve_output(
            path, FORMATS[kind].name, force, inputs, starts_with(FORMATS[kind].start)
        )
    return outputs


def write_reports(report: ComparisonReport, outputs: Mapping[str, OutputFile], task: str | None) -> list[str]:
    """With `task`, the HTML report shows only that task. Gives a line on each file for the person."""
    if not outputs:
        return []

    def html(report: ComparisonReport, mask: Masker) -> str:
        from inspector.compare.output.html.page import report_page

        return report_page(report, mask, task)

    writers = {"html": html, "markdown": markdown.markdown, "junit": junit.junit}
    writers |= {"csv": _runs_csv, "trials_csv": _trials_csv}
    mask, lines = Masker(report.workspace.all_records()), []
    for kind, output in outputs.items():
        if FORMATS[kind].needs_ranking and not report.can_rank:
            lines.append(f"did not write {output.path}, as the runs share no task")
        else:
            output.write([writers[kind](report, mask).encode("utf-8", "replace")])
            masked = f" with {counted(mask.count, 'secret')} masked" * bool(mask.count)
            lines.append(f"wrote {output.path}{masked}")
    return lines


def _runs_csv(report: ComparisonReport, mask: Callable[[str], str]) -> str:
    """A row for each run, best first."""
    comparison, rows = report.comparison, []
    for run in comparison.order:
        row: _Row = {"run": comparison.names[run], "rank": comparison.ranks[run]}
        row |= {"tasks": len(comparison.tasks), "harness_errors": len(report.runs[run].lost)}
        for key in comparison.measures:
            values = comparison.estimates[run].get(key) or (None, None, None)
            row.update(zip((key, f"{key}_low", f"{key}_high"), values, strict=False))
        if RIGHT in comparison.measures:
            right, judged = comparison.right(run), decided_by_judges(comparison.rows[run])
            row |= {"right_if_all_yes": right and right.high, "decided_by_judges": judged}
        rows.append(row | comparison.hygiene(run))
    return _csv(rows, mask)


def _trials_csv(report: ComparisonReport, mask: Callable[[str], str]) -> str:
    """A row for each trial of each shared task."""
    comparison, rows = report.comparison, []
    for name, tasks in zip(comparison.names, comparison.rows, strict=True):
        for trial in (trial for trials in tasks for trial in trials.recorded):
            row: _Row = {"run": name, "id": trial.key.id, "trial": trial.key.trial}
            row |= {"type": comparison.types[trial.key.id], "harness_error": trial.harness_error}
            row["passed"] = None if trial.passed is None else int(trial.passed)
            first = trial.diagnosis.first if trial.diagnosis and trial.status else None
            row |= {"status": trial.status, "first_mistake": first and first.message}
            row |= {key: trial.amounts.get(key) for key in (*EFFORT, *JUDGED)}
            row |= {key: trial.hygiene.get(key, 0) for key in COUNTS}
            row |= trial.score.metrics() if trial.score else {}
            rows.append(row)
    return _csv(rows, mask)


def _csv(rows: list[_Row], mask: Callable[[str], str]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for row in rows for key in row}))
    writer.writeheader()
    writer.writerows(
        {k: csv_cell(mask(v)) if isinstance(v, str) else v for k, v in row.items()} for row in rows
    )
    return text.getvalue()
