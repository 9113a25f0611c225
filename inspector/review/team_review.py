"""One file's review as one annotator takes part in it: what they may see, their queue, and their verdicts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from inspector.core.errors import InputError
from inspector.core.trajectory import Key
from inspector.formats.run import Run, listed
from inspector.review.assignment import share_out
from inspector.workspace.annotations.entries import AssignedTask, Assignment, Decision, Settlement, Verdict
from inspector.workspace.annotations.store import AnnotationStore
from inspector.workspace.annotations.verdicts import TaskVerdicts


class Defect(Protocol):
    """A lint finding, as far as the queue needs to know it."""

    @property
    def severity(self) -> str: ...


@dataclass(frozen=True)
class TeamReview:
    """The review of `file`, for the person `annotator`. If `blind`, they never see others' verdicts."""

    file: Run
    store: AnnotationStore
    annotator: str
    blind: bool = False
    twin: Run | None = None
    """The other side, where a run and its embedded gold are one file and so share the store."""

    @property
    def is_in_team(self) -> bool:
        return self.annotator in self.store.team

    def counted(self, key: Key) -> TaskVerdicts:
        """The verdicts that count for progress and export."""
        verdicts = self.store.verdicts(self.file, key, self.twin)
        return verdicts.only(self.annotator) if self.blind else verdicts

    def visible(self, key: Key) -> TaskVerdicts:
        """A member of the team sees the others' verdicts on a task only after giving their own.

        The exception is a task of others that is disputed or settled, so that a third person can settle it.
        """
        verdicts, me = self.counted(key), self.annotator
        if self.blind or not self.is_in_team or me in verdicts.first:
            return verdicts
        if me not in verdicts.assigned and (verdicts.is_disputed or verdicts.settlement):
            return verdicts
        return verdicts.only(me)

    def is_left(self, key: Key) -> bool:
        """Whether the task waits for this annotator's verdict."""
        verdicts, me = self.counted(key), self.annotator
        if me in verdicts.current or verdicts.settlement:
            return False
        return not self.is_in_team or me in verdicts.assigned or me in verdicts.second_look

    def queue(self, defects: Mapping[Key | None, Sequence[Defect]]) -> list[Key]:
        """The tasks that wait for this annotator, most urgent first."""
        left = filter(self.is_left, self.file.summaries)
        return sorted(left, key=lambda key: urgency(defects.get(key, ()), self.visible(key)), reverse=True)

    def verdict(
        self, key: Key, decision: Decision | None, note: str = "", category: str = "", call: str = ""
    ) -> Verdict:
        """A line to store. Without a decision it takes back the annotator's verdict."""
        others = self.visible(key).current.keys() - {self.annotator}
        saw_others = self.is_in_team and bool(others)
        return Verdict(
            **self._about(key),
            verdict=decision,
            note=note,
            category=category,
            call=call,
            saw_others=saw_others,
        )

    def note(self, key: Key, note: str) -> Verdict:
        """A line to store, which sets the annotator's note and leaves their verdict as it is."""
        mine = self.counted(key).current.get(self.annotator)
        return (
            self.verdict(key, mine.verdict, note, mine.category, mine.call)
            if mine
            else self.verdict(key, None, note)
        )

    def settlement(self, key: Key, decision: Decision | None, note: str = "") -> Settlement:
        """A line to store. Without a decision it takes back the settlement."""
        self.require_all_visible(key)
        if decision is None and not self.counted(key).settlement:
            raise InputError(f"{key} is not settled, so there is no settlement to take back.")
        return Settlement(**self._about(key), verdict=decision, note=note)

    def require_all_visible(self, key: Key) -> None:
        if self.visible(key).hidden:
            advice = "Leave out --blind" if self.blind else "Give your own verdict first"
            raise InputError(f"{key} has verdicts that you cannot see yet. {advice}, and then settle it.")

    def assignment(self, names: Sequence[str], overlap: float | None) -> Assignment:
        """A line to store, with the tasks that gain an annotator. The overlap stays unless one is given."""
        if overlap and not names[1:]:
            raise InputError("an overlap needs at least two annotators.")
        share = self.store.overlap if overlap is None else overlap
        types = {key: summary.type for key, summary in self.file.summaries.items()}
        top_up = share > self.store.overlap or self.store.was_freed
        return _assignment(share, share_out(types, names, share, self.store.assigned, top_up))

    def unassignment(self, names: Sequence[str]) -> Assignment:
        """A line to store, which frees the tasks on which these annotators have given no verdict."""
        if unknown := [name for name in names if name not in self.store.team]:
            team = listed(sorted(self.store.team), 20) or "nobody"
            raise InputError(f"nothing is assigned to {listed(unknown)}. Tasks are assigned to {team}.")
        changed = {}
        for key, assigned in self.store.assigned.items():
            done = self.store.verdicts(self.file, key).first if key in self.file.summaries else {}
            if (kept := tuple(name for name in assigned if name in done or name not in names)) != assigned:
                changed[key] = kept
        return _assignment(self.store.overlap, changed).replace(frees=True)

    def _about(self, key: Key) -> dict[str, Any]:
        content = self.store.content(self.file, key)
        return {"task": key.id, "trial": key.trial, "subject": self.file.path.name, "content": content}


def urgency(defects: Iterable[Defect], verdicts: TaskVerdicts) -> tuple[int, int, int, int]:
    """Orders a queue: fixed tasks that need a second look, lint errors, others' doubts, lint warnings."""
    severities = Counter(defect.severity for defect in defects)
    doubts = sum(verdict.verdict != "verified" for verdict in verdicts.current.values())
    return bool(verdicts.second_look), severities["error"], doubts, severities["warning"]


def _assignment(overlap: float, tasks: Mapping[Key, tuple[str, ...]]) -> Assignment:
    assigned = [AssignedTask(task=key.id, trial=key.trial, annotators=names) for key, names in tasks.items()]
    return Assignment(overlap=overlap, tasks=assigned)
