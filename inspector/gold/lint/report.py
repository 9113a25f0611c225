"""A gold set's findings, less those that were waived."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from inspector.core.jsontext import pointer
from inspector.formats.run import Run
from inspector.gold.lint.finding import LintFinding
from inspector.gold.lint.linter import Linter
from inspector.workspace.annotations.entries import Waiver
from inspector.workspace.annotations.store import AnnotationStore
from inspector.workspace.workspace import Workspace


class LintReport(NamedTuple):
    """The findings that stand, and those that a waiver silences."""

    standing: list[LintFinding]
    waived: list[tuple[LintFinding, Waiver]]


def linter_of(workspace: Workspace) -> Linter:
    return Linter(workspace.roots, workspace.tool_schemas, workspace.settings)


def lint_gold(workspace: Workspace, reviews: AnnotationStore) -> LintReport:
    gold = workspace.require_gold()
    return apply_waivers(linter_of(workspace).lint(gold, workspace.runs), gold, reviews)


def apply_waivers(findings: Iterable[LintFinding], gold: Run, reviews: AnnotationStore) -> LintReport:
    lint = LintReport([], [])
    for finding in findings:
        summary = gold.summaries.get(finding.key) if finding.key else None
        if summary and (waiver := reviews.waiver_for(finding.rule, summary.key, summary.type)):
            lint.waived.append((finding, waiver))
        else:
            lint.standing.append(finding)
    return lint


def finding_json(finding: LintFinding, waiver: Waiver | None = None) -> dict[str, Any]:
    fix = finding.fix
    return {
        "id": finding.key and finding.key.id,
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "call": finding.label or None,
        "call_index": finding.call,
        "path": pointer(finding.path),
        "fix": fix and {"summary": fix.summary, "safe": fix.safe, "kind": fix.kind},
        "evidence": finding.evidence,
        "waived": waiver and waiver.reason,
    }
