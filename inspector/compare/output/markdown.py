"""A comparison as Markdown for a pull request: the result first, and the other tables folded."""

import re
from collections.abc import Iterator

from inspector.compare.output.lists import cause_tables, change_tables, setup_tables, trouble_tables
from inspector.compare.output.summary import notes, status_counts, what_changed, who_is_ahead
from inspector.compare.output.tables import (
    ReportTable,
    heat_table,
    measure_tables,
    ranking_tables,
    sweep_tables,
    type_tables,
)
from inspector.compare.report import ComparisonReport
from inspector.core.text.credentials import Masker
from inspector.core.text.safe_text import one_line

MARK = "<!-- m3inspect -->"
"""Follows the heading, so that a later run, or a bot that updates its comment, can tell this report."""

# GitHub also makes links of bare addresses, and formulas of dollar signs.
_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&$#!]|:(?=//)|(?<=www)\.|(?<!pass)@|^[-+]|(?<=^\d)[.)](?= )")
_MOST_CAUSES = 5


def markdown(report: ComparisonReport, mask: Masker) -> str:
    blocks = [*_MarkdownWriter(mask).blocks(report), mask.note if mask.count else ""]
    return "\n\n".join(filter(None, blocks)) + "\n"


class _MarkdownWriter:
    """Makes a report's blocks, in which outside text is masked and stays text."""

    def __init__(self, mask: Masker) -> None:
        self._mask = mask

    def blocks(self, report: ComparisonReport) -> Iterator[str]:
        headline, words = who_is_ahead(report.comparison) if report.can_rank else ("", "")
        if gate := report.gate:
            yield f"# {'Passed' if gate.passed else 'Failed'}: {self._text(gate.checks[0].message)}\n{MARK}"
            yield "\n".join(
                f"- {'Passed' if check.passed else '**Failed**'}: {self._text(check.message)}"
                for check in gate.checks[1:]
            )
            if asked := dict.fromkeys(line for check in gate.checks for line in check.question_lines):
                yield "## Open questions that could change the result"
                yield "\n".join(f"- {self._text(line)}" for line in asked)
            yield from map(self._text, gate.warnings)
        else:
            yield f"# {self._text(headline)}\n{MARK}"
            yield self._text(words)
        yield from map(self._text, [*status_counts(report), *what_changed(report)])
        yield from map(self._table, [*setup_tables(report), *change_tables(report)])
        if not report.can_rank:
            return
        comparison = report.comparison
        yield from map(self._table, [*ranking_tables(comparison), *cause_tables(report, _MOST_CAUSES)])
        yield "\n".join(f"- {self._text(note)}" for note in notes(report))
        yield "<details><summary>All measures and tasks</summary>"
        tables = [
            *measure_tables(comparison, report.shows_paper),
            *type_tables(comparison),
            *trouble_tables(report),
        ]
        yield from map(self._table, [*tables, heat_table(comparison), *sweep_tables(report)])
        yield "</details>"

    def _text(self, text: str) -> str:
        return _SPECIAL.sub(lambda match: f"\\{match[0]}", one_line(self._mask(text), 1000))

    def _table(self, table: ReportTable) -> str:
        rule = ["---" if n < table.labels else "--:" for n in range(len(table.header))]
        header, *rows = ([self._text(cell) for cell in row] for row in (table.header, *table.rows))
        lines = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        more = f"And {table.more:,} more." if table.more else ""
        return "\n\n".join(
            filter(None, (f"## {self._text(table.title)}", lines, more, self._text(table.note)))
        )
