"""The lines of an annotator's file. A later line on the same matter replaces an earlier one."""

from typing import Literal

from inspector.core.frozen_model import FrozenModel, Share
from inspector.core.trajectory import Key

Decision = Literal["verified", "flagged", "rejected"]
DECISIONS: tuple[Decision, ...] = ("verified", "flagged", "rejected")


class Annotation(FrozenModel, frozen=True, kw_only=True):
    """One line of an annotator's file. `annotator` and `at` are filled in when it is stored."""

    annotator: str = ""
    at: str = ""


class TaskAnnotation(Annotation, frozen=True, kw_only=True):
    """A line about one task, or one trial of it."""

    task: str
    trial: int | str | None = None

    @property
    def key(self) -> Key:
        return Key(self.task, self.trial)


class Verdict(TaskAnnotation, frozen=True, kw_only=True):
    """An annotator's verdict and note on a record. A `verdict` of None takes theirs back."""

    kind: Literal["verdict"] = "verdict"
    subject: str
    """The name of the record's file."""
    content: str
    """The fingerprint of the record, which tells when the verdict has gone stale."""
    verdict: Decision | None
    note: str = ""
    category: str = ""
    """Why it was flagged or rejected: one of the reasons in the settings at that time."""
    call: str = ""
    """The label of the call that the reason is about, such as `2b`."""
    saw_others: bool = False
    """Whether a member of a team was shown the others' verdicts before giving this one."""
    is_undo: bool = False
    """Whether the undo key wrote this line, to restore the state before the annotator's previous line."""

    @property
    def reason(self) -> str:
        """Such as `wrong argument at call 2b`."""
        return f"{self.category} at call {self.call}".strip() if self.call else self.category


class Settlement(TaskAnnotation, frozen=True, kw_only=True):
    """The verdict that decides a task, whatever the annotators said. A `verdict` of None takes it back."""

    kind: Literal["settlement"] = "settlement"
    subject: str
    content: str
    verdict: Decision | None
    note: str = ""


class AssignedTask(FrozenModel, frozen=True, kw_only=True):
    """A task, and all who are to review it."""

    task: str
    trial: int | str | None = None
    annotators: tuple[str, ...]


class Assignment(Annotation, frozen=True, kw_only=True):
    """The tasks whose annotators changed at one time. `overlap` is the share meant for two people."""

    kind: Literal["assignment"] = "assignment"
    overlap: Share
    tasks: list[AssignedTask]
    frees: bool = False
    """Whether it took tasks away, so that the next assignment has to restore the overlap."""


class Waiver(Annotation, frozen=True, kw_only=True):
    """A decision to silence a lint rule for a task or a task type. An empty reason takes it back."""

    kind: Literal["waiver"] = "waiver"
    rule: str
    scope: Literal["task", "type"]
    name: str
    reason: str


class PairRuling(TaskAnnotation, frozen=True, kw_only=True):
    """A pin or ban on the pairing of two calls. A `ruling` of None takes it back.

    The calls are named by their content, so that other edits do not move the ruling.
    """

    kind: Literal["pair"] = "pair"
    gold_call: str
    model_call: str
    ruling: Literal["pin", "forbid"] | None


class ScoreOverride(TaskAnnotation, frozen=True, kw_only=True):
    """A person's score in place of the judges', for the case with this `content`. None takes it back."""

    kind: Literal["score"] = "score"
    metric: Literal["completion", "grounding"]
    content: str
    score: Share | None
    reason: str


KINDS: dict[str, type[Annotation]] = {
    "verdict": Verdict,
    "settlement": Settlement,
    "assignment": Assignment,
    "waiver": Waiver,
    "pair": PairRuling,
    "score": ScoreOverride,
}
