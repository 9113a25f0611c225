"""Sums many diagnoses up: how many are right, how they agree with outcomes, and what spoils most."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from inspector.core.jsontext import pointer
from inspector.core.trajectory import short_name
from inspector.diagnosis.results import STATUSES, DiagnosedAttempt, MistakeKind, Status


@dataclass(frozen=True)
class Cause:
    """The attempts whose first mistakes have one kind, tool and argument."""

    kind: MistakeKind
    tool: str | None
    path: str | None
    """A JSON Pointer, with `*` for the index into a list if the attempts differ in it."""
    attempts: tuple[DiagnosedAttempt, ...]

    @property
    def failed(self) -> int:
        return sum(attempt.passed is False for attempt in self.attempts)

    @property
    def passed(self) -> int:
        """Attempts that passed in spite of it, which puts the gold or the rule in doubt."""
        return sum(attempt.passed is True for attempt in self.attempts)

    def examples(self, most: int) -> list[DiagnosedAttempt]:
        """Trials of one task mostly repeat each other, so each example is of another task."""
        by_task: dict[str, DiagnosedAttempt] = {}
        for attempt in self.attempts:
            by_task.setdefault(attempt.key.id, attempt)
        return [*by_task.values()][:most]

    @property
    def title(self) -> str:
        """`wrong value  book_flight /cabin`."""
        place = " ".join(filter(None, (short_name(self.tool or ""), self.path)))
        return f"{self.kind.replace('-', ' ')}  {place}".strip()


def find_causes(attempts: Iterable[DiagnosedAttempt]) -> list[Cause]:
    """The cause that spoils most attempts comes first."""
    groups: dict[tuple[MistakeKind, str | None, str | None], list[DiagnosedAttempt]] = {}
    for attempt in attempts:
        if attempt.diagnosis.mistakes:
            first = attempt.diagnosis.mistakes[0]
            any_item = (
                None
                if first.path is None
                else pointer(tuple("*" if isinstance(p, int) else p for p in first.path))
            )
            groups.setdefault((first.kind, first.tool, any_item), []).append(attempt)
    causes = []
    for (kind, tool, any_item), group in groups.items():
        paths = {attempt.diagnosis.mistakes[0].path for attempt in group}
        only = paths.pop() if len(paths) == 1 else None
        causes.append(Cause(kind, tool, pointer(only) if only else any_item, tuple(group)))
    return sorted(causes, key=lambda cause: (-len(cause.attempts), cause.passed, cause.title))


def count_statuses(attempts: Iterable[DiagnosedAttempt]) -> dict[Status, int]:
    counts = Counter(attempt.diagnosis.status for attempt in attempts)
    return {status: counts[status] for status in STATUSES}


def agreement(attempts: Sequence[DiagnosedAttempt]) -> float | None:
    """The share of attempts whose status equals their recorded outcome, or None without outcomes."""
    agrees = [
        attempt.diagnosis.agrees_with(bool(attempt.passed)) for attempt in attempts if attempt.has_outcome
    ]
    return sum(agrees) / len(agrees) if agrees else None
