"""Writes the files of a comparison, each behind the overwrite guard and with secrets masked."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from inspector.attempt.html import PAGE_START
from inspector.compare.output import junit, markdown
from inspector.compare.output.csv_tables import runs_csv, trials_csv
from inspector.compare.report import ComparisonReport
from inspector.core.errors import InputError
from inspector.core.storage.output_file import OutputFile, reserve_output, starts_with
from inspector.core.text.credentials import Masker
from inspector.core.text.safe_text import counted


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
    return [*_write(report, outputs, task)] if outputs else []


def _write(report: ComparisonReport, outputs: Mapping[str, OutputFile], task: str | None) -> Iterator[str]:
    def html(report: ComparisonReport, mask: Masker) -> str:
        from inspector.compare.output.html.page import report_page

        return report_page(report, mask, task)

    writers = {"html": html, "markdown": markdown.markdown, "junit": junit.junit}
    writers |= {"csv": runs_csv, "trials_csv": trials_csv}
    mask = Masker(report.workspace.all_records())
    for kind, output in outputs.items():
        if FORMATS[kind].needs_ranking and not report.can_rank:
            yield f"did not write {output.path}, as the runs share no task"
        else:
            output.write([writers[kind](report, mask).encode("utf-8", "replace")])
            yield f"wrote {output.path}" + f" with {counted(mask.count, 'secret')} masked" * bool(mask.count)
