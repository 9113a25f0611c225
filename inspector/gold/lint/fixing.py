"""Turns findings into edits."""

from collections.abc import Iterable, Sequence
from functools import reduce

from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.gold.draft import Draft
from inspector.gold.edits.change import Edit, RecordChange, keep_one, records_of, revise
from inspector.gold.lint.finding import Fix, LintFinding


def fix_edit(gold: Run, key: Key, fix: Fix) -> Edit:
    return keep_one(gold, key, 1) if fix.revision is None else revise(gold, [key], fix.summary, fix.revision)


def joint_edit(gold: Run, key: Key, fixes: Sequence[tuple[LintFinding, Fix]]) -> Edit:
    """Fixes of one task as one edit. They name calls by index, so those that add or delete one come last."""
    calls = len(gold.trajectory(key).calls)

    def turn(both: tuple[LintFinding, Fix]) -> tuple[bool, int]:
        changes = {one.key: one for one in fix_edit(gold, key, both[1]).changes}
        return len(Draft(gold, changes).trajectory(key).calls) != calls, -(both[0].call or 0)

    revisions = [fix.revision for _, fix in sorted(fixes, key=turn) if fix.revision]
    summary = "; ".join(f"{one.label} {fix.summary}".strip() for one, fix in fixes)
    return revise(
        gold, [key], summary, lambda record: reduce(lambda so_far, one: one(so_far), revisions, record)
    )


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
