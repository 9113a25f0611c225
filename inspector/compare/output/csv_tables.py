"""A comparison as CSV."""

import csv
import io
from collections.abc import Callable

from inspector.compare.measures import EFFORT, RIGHT
from inspector.compare.report import ComparisonReport
from inspector.compare.trials import decided_by_judges
from inspector.scoring.hygiene import COUNTS
from inspector.scoring.judged_summary import JUDGED
from inspector.scoring.output_files import csv_cell

_Row = dict[str, object]


def runs_csv(report: ComparisonReport, mask: Callable[[str], str]) -> str:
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


def trials_csv(report: ComparisonReport, mask: Callable[[str], str]) -> str:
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
