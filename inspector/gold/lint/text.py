"""Lint findings as text."""

from collections import Counter
from collections.abc import Iterable

from rich.text import Text

from inspector.core.text import signs
from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import counted, one_line
from inspector.gold.lint.finding import LintFinding
from inspector.workspace.annotations.entries import Waiver

SIGNS = {"error": signs.LINT_ERROR, "warning": signs.WARNING}
GUIDED_FIXES = {"duplicate-id": "see them, and keep one", "stale-value": "carry the change through"}
"""The rules whose cure is a screen or a command of its own, instead of a `Fix`."""


def finding_line(finding: LintFinding, palette: Palette, waiver: Waiver | None = None, key: str = "") -> Text:
    """`key` is how to apply a fix, where there is a way."""
    colour = palette.muted if waiver else palette.bad if finding.severity == "error" else palette.weak
    line = Text.assemble(
        (f"{SIGNS[finding.severity]} {finding.rule}  ", f"bold {colour}"),
        (f"{finding.label}: " if finding.label else "", palette.gold),
        (one_line(finding.message, 600), palette.muted if waiver else ""),
    )
    if waiver:
        words = f"  Waived for this {waiver.scope} by {waiver.annotator}: {waiver.reason}"
        line.append(one_line(words), f"italic {palette.muted}")
    elif finding.fix and key:
        line.append(f"  {key}: {one_line(finding.fix.summary)}", palette.strong)
    elif finding.rule in GUIDED_FIXES and key:
        line.append(f"  {key}: {GUIDED_FIXES[finding.rule]}", palette.strong)
    return line


def finding_counts(findings: Iterable[LintFinding]) -> str:
    severities = Counter(finding.severity for finding in findings)
    return f"{counted(severities['error'], 'error')}, {counted(severities['warning'], 'warning')}"
