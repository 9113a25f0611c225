"""Turns findings into edits."""

from collections.abc import Iterable

from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.gold.draft import Draft
from inspector.gold.edits.change import Edit, RecordChange, keep_one, records_of, revise
from inspector.gold.lint.finding import Fix, LintFinding


def fix_edit(gold: Run, key: Key, fix: Fix) -> Edit:
    return keep_one(gold, key, 1) if fix.revision is None else revise(gold, [key], fix.summary, fix.revision)


def safe_fixes(gold: Run, findings: Iterable[LintFinding]) -> Edit:
    """All safe fixes as one edit. None refers to a call by its index, so they can follow each other."""
    tasks: dict[Fix, dict[Key, None]] = {}
    for finding in findings:
        if finding.key and finding.fix and finding.fix.safe:
            tasks.setdefault(finding.fix, {})[finding.key] = None
    before = records_of(gold, (key for keys in tasks.values() for key in keys))
    changes: dict[Key, RecordChange] = {}
    for fix, keys in sorted(tasks.items(), key=lambda both: both[0].revision is not None):
        if fix.revision is None:
            made = [RecordChange(key, before[key], before[key][:1]) for key in keys]
        else:
            made = list(revise(Draft(gold, changes), keys, fix.summary, fix.revision, every=True).changes)
        changes |= {change.key: RecordChange(change.key, before[change.key], change.after) for change in made}
    return Edit("; ".join(fix.summary for fix in tasks), tuple(changes.values()))
