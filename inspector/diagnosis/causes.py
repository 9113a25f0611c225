"""Sums many diagnoses up: how many are right, how they agree with outcomes, and what spoils most."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from inspector.core.jsontext import pointer
from inspector.core.trajectory import Key, short_name
from inspector.diagnosis.profiles import SharedTrait, Traits, in_most, majority_of
from inspector.diagnosis.results import STATUSES, DiagnosedAttempt, Flag, MistakeKind, Status
from inspector.diagnosis.wording import listed, shown


@dataclass(frozen=True)
class Cause:
    """The attempts whose first mistakes have one kind, tool and argument."""

    kind: MistakeKind
    tool: str | None
    path: str | None
    """A JSON Pointer, with `*` for the index into a list if the attempts differ in it."""
    attempts: tuple[DiagnosedAttempt, ...]
    shared: SharedTrait | None = None
    """What all of the attempts have in common, and the run's others mostly lack."""
    contested: tuple[str, ...] = ()
    """The tasks in which most of the open runs depart from the gold in one way."""
    rule: str = ""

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
    def remarks(self) -> list[str]:
        """What the attempts share, and whether the gold may be wrong, in sentences."""
        found = [self.shared.sentence] if self.shared else []
        if self.contested:
            tasks = f"task{'s' * (len(self.contested) > 1)} {listed([*map(shown, self.contested)])}"
            found.append(
                f"The gold may be wrong: most of the runs depart from it in the same way in {tasks}."
            )
        return found

    @property
    def title(self) -> str:
        """`wrong value  book_flight /cabin`."""
        if self.rule:
            return f"broken rule  {self.rule}"
        place = " ".join(filter(None, (short_name(self.tool or ""), self.path)))
        return f"{self.kind.replace('-', ' ')}  {place}".strip()


def find_causes(
    attempts: Sequence[DiagnosedAttempt], other_runs: Sequence[Iterable[DiagnosedAttempt]] = ()
) -> list[Cause]:
    """The cause that spoils most attempts comes first. Other runs of the same tasks may contest the gold."""
    groups: dict[tuple[MistakeKind, str | None, str | None, str], list[DiagnosedAttempt]] = {}
    for attempt in attempts:
        if attempt.diagnosis.mistakes:
            first = attempt.diagnosis.mistakes[0]
            any_item = (
                None
                if first.path is None
                else pointer(tuple("*" if isinstance(p, int) else p for p in first.path))
            )
            groups.setdefault((first.kind, first.tool, any_item, first.rule), []).append(attempt)
    traits, votes = Traits(attempts), [_votes(run) for run in other_runs]
    causes = []
    for (kind, tool, any_item, rule), group in groups.items():
        paths = {attempt.diagnosis.mistakes[0].path for attempt in group}
        only = paths.pop() if len(paths) == 1 else None
        path, contested = pointer(only) if only else any_item, _contested(group, votes)
        causes.append(Cause(kind, tool, path, tuple(group), traits.shared_by(group, tool), contested, rule))
    return sorted(causes, key=lambda cause: (-len(cause.attempts), cause.passed, cause.title))


def _votes(run: Iterable[DiagnosedAttempt]) -> dict[str, list[str]]:
    """For each task, the departures from the gold that most of the run's trials make."""
    trials: dict[str, list[tuple[str, ...]]] = {}
    for key, diagnosis, _ in run:
        if not diagnosis.is_lost:
            trials.setdefault(key.id, []).append(diagnosis.profile.departures)
    return {task: in_most(own) for task, own in trials.items()}


def _contested(group: list[DiagnosedAttempt], votes: list[dict[str, list[str]]]) -> tuple[str, ...]:
    """As for `lint`, it takes more than half of the runs that have the task, and at least two."""
    tasks = []
    for task, own in _votes(group).items():
        runs = [own, *(run[task] for run in votes if task in run)]
        if max(Counter(chain(*runs)).values(), default=0) >= majority_of(len(runs)):
            tasks.append(task)
    return tuple(tasks)


class FlagGroup(NamedTuple):
    """The attempts that have a flag of one kind at one tool, each with the first such flag."""

    kind: str
    tool: str | None
    flags: dict[Key, Flag]

    @property
    def title(self) -> str:
        return f"{self.kind.replace('-', ' ')}  {short_name(self.tool or '')}".strip()

    def examples(self, most: int) -> list[tuple[Key, Flag]]:
        return [*{key.id: (key, flag) for key, flag in self.flags.items()}.values()][:most]


def group_flags(attempts: Iterable[DiagnosedAttempt]) -> list[FlagGroup]:
    """The group with most attempts comes first."""
    groups: dict[tuple[str, str | None], dict[Key, Flag]] = {}
    for key, diagnosis, _ in attempts:
        for flag in diagnosis.flags:
            groups.setdefault((flag.kind, flag.tool), {}).setdefault(key, flag)
    return sorted(
        (FlagGroup(*group, flags) for group, flags in groups.items()), key=lambda one: -len(one.flags)
    )


def most_troubled(attempts: Iterable[DiagnosedAttempt]) -> list[DiagnosedAttempt]:
    """The flagged attempts, by how much they deserve a look."""
    return sorted((one for one in attempts if one.diagnosis.flags), key=lambda one: -one.diagnosis.trouble)


def count_statuses(attempts: Iterable[DiagnosedAttempt]) -> dict[Status, int]:
    counts = Counter(attempt.diagnosis.status for attempt in attempts)
    return {status: counts[status] for status in STATUSES}


def agreement(attempts: Sequence[DiagnosedAttempt]) -> float | None:
    """The share of attempts whose status equals their recorded outcome, or None without outcomes."""
    agrees = [
        attempt.diagnosis.agrees_with(bool(attempt.passed)) for attempt in attempts if attempt.has_outcome
    ]
    return sum(agrees) / len(agrees) if agrees else None
