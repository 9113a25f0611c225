"""A run's attempts as cases to learn from; attributions and lessons as JSON values."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from inspector.core.trajectory import Key, Trajectory
from inspector.formats.run import Run
from inspector.lessons.attribution.case import Attribution, ErrorShares, LessonCase
from inspector.lessons.lesson import STREAMS, Lesson
from inspector.workspace.workspace import Workspace


def case_of(workspace: Workspace, run: Run, key: Key) -> LessonCase:
    sides = workspace.sides(run, key)
    gold = sides.get("gold")
    if gold and not states_solution(gold):
        return LessonCase(run.name, sides["model"])
    diagnosis = workspace.diagnose(run, key)
    return LessonCase(run.name, sides["model"], gold, diagnosis if diagnosis and diagnosis.status else None)


def cases_of(workspace: Workspace, run: Run, keys: Iterable[Key]) -> Iterator[LessonCase]:
    return (case_of(workspace, run, key) for key in keys)


def states_solution(gold: Trajectory) -> bool:
    """A task that only has a question is no gold to differ from."""
    return bool(gold.calls or gold.final_reply or gold.demands.spelled())


def shares_json(shares: ErrorShares) -> dict[str, Any]:
    counts = {kind: shares.kinds[kind] for kind in ("visual", "logical", "both")}
    found = {"failed": shares.failed, **counts} | {f"{one}_share": shares.share(one) for one in STREAMS}
    known = found if shares.undecided < shares.tasks else dict.fromkeys(found)
    return {"tasks": shares.tasks, "undecided": shares.undecided, **known, "by": dict(shares.by)}


def attribution_json(key: Key, attribution: Attribution) -> dict[str, Any]:
    findings = msgspec.to_builtins(attribution.findings)
    return {
        "id": key.id,
        "trial": key.trial,
        "kind": attribution.kind,
        "by": attribution.label,
        "findings": findings,
    }


def lesson_json(lesson: Lesson) -> dict[str, Any]:
    counts = {
        "use_count": lesson.use_count,
        "passed": lesson.outcomes(True),
        "failed": lesson.outcomes(False),
    }
    return dict(msgspec.to_builtins(lesson)) | counts
