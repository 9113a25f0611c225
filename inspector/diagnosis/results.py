"""A diagnosis and its parts, as frozen values."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from inspector.core.jsontext import Path
from inspector.core.trajectory import Key, Side
from inspector.diagnosis.questions import AnsweredQuestion, Question
from inspector.facts.effects import CallEffect
from inspector.values.differences import Difference

Status = Literal["right", "wrong", "unsure"]
STATUSES: tuple[Status, ...] = ("right", "wrong", "unsure")
MistakeKind = Literal[
    "wrong-value",
    "missing-call",
    "extra-change",
    "extra-call",
    "failed-call",
    "wrong-tool",
    "wrong-order",
    "wrong-reply",
    "unfinished",
    "broken-rule",
]
CallRole = Literal["took-effect", "look-up", "scratch", "failed", "extra"]
"""What a model's call did. `took-effect`: it stands for a gold call, rightly or not. `look-up`: a harmless
look-up beyond the gold's. `scratch`: it made a picture only to look at it. `failed`: it changed
nothing. `extra`: any other call beyond the gold's."""


@dataclass(frozen=True)
class ValueOrigin:
    """Where the model got a wrong value."""

    source: Literal["turn", "call", "image", "nowhere"]
    index: int | None
    """For a `call`, its index. For a `turn`, its index in `turns_of(trajectory)`."""
    sentence: str


@dataclass(frozen=True)
class Mistake:
    """One thing that is wrong with an attempt. The indices count calls from 0."""

    kind: MistakeKind
    label: str
    """Two or three words for a list, such as `wrong flight_number`."""
    summary: str
    """One clause for a headline, such as `flight_number is HAT132, where the gold has HAT172`."""
    message: str
    """Whole sentences, with the origin of the wrong value."""
    tool: str | None = None
    gold_index: int | None = None
    model_index: int | None = None
    place: str = ""
    """Where the model made it, in words: `call 5`, `the reply`, or nothing for a call that it never made."""
    path: Path | None = None
    """The wrong value's place in the gold's arguments, or in the model's if only they have it."""
    gold: Any = None
    model: Any = None
    origin: ValueOrigin | None = None
    follows: int | None = None
    """The index of the earlier mistake that caused this one."""
    differences: tuple[Difference, ...] = ()
    """The differences that a wrong value consists of: several for a box, a list or two swapped values."""
    awaited: int | None = None
    """For a wrong order, the model's call that should have come first."""
    turn: int | None = None
    """The index in `turns_of(trajectory)` of a turn that the message quotes, other than the origin's."""
    question: Question | None = None
    """Asks whether this is acceptable. Either answer decides a doubt, and a yes overrules a mistake."""
    own_question: Question | None = None
    """For a wrong value, asks about it alone. The answer holds only together with the call's other values."""
    rule: str = ""
    """For a broken rule, its name or what it demands."""

    @property
    def label_as_doubt(self) -> str:
        """`other query` for `wrong query`, since a doubt does not show that anything is wrong."""
        return f"other {self.label.removeprefix('wrong ')}" if self.label.startswith("wrong ") else self.label


FLAG_WEIGHTS = {
    "cut-off": 4,
    "loop": 4,
    "last-call-failed": 4,
    "outvoted": 3,
    "unshared": 3,
    "unrecovered-error": 2,
    "empty-claim": 2,
    "idle-click": 1,
}
"""The kinds of flag, and how much each speaks for a look."""


class Flag(NamedTuple):
    """Something that is worth a look. It needs no gold, and changes no status."""

    kind: str
    model_index: int | None
    message: str
    tool: str | None = None

    @property
    def label(self) -> str:
        return self.kind.replace("-", " ")

    @property
    def weight(self) -> int:
        return FLAG_WEIGHTS[self.kind]


class CallPair(NamedTuple):
    """A gold call, the model's call that stands for it, and how their arguments differ."""

    gold: int
    model: int
    differences: tuple[Difference, ...]


class AttemptProfile(NamedTuple):
    """What an attempt can have in common with others, for the causes of a run."""

    type: str = ""
    demanded: tuple[str, ...] = ()
    """The tools of the gold calls that the model had to make."""
    omitted: tuple[str, ...] = ()
    """The tools of those that it left out."""
    departures: tuple[str, ...] = ()
    """For each mistake of its own, a sign that is equal in any attempt that makes the same."""


@dataclass(frozen=True)
class Diagnosis:
    """Whether one attempt was right. It knows nothing of the attempt's recorded outcome."""

    mistakes: tuple[Mistake, ...] = ()
    """In the order of the attempt, so the first is the one to read."""
    doubts: tuple[Mistake, ...] = ()
    """What may be a mistake, where rules cannot tell."""
    notes: tuple[str, ...] = ()
    """Sentences on what differs from the gold and does no harm."""
    pairs: tuple[CallPair, ...] = ()
    """In the gold's order. They are the diagnosis's own, and need not be those of the official metrics."""
    roles: tuple[CallRole, ...] = ()
    """One for each call of the model."""
    effects: Mapping[Side, tuple[CallEffect, ...]] = field(default_factory=dict)
    """One for each call of each side."""
    demanded: frozenset[int] = frozenset()
    """The gold calls that count: all but the optional ones, and the look-ups that it did well without."""
    profile: AttemptProfile = field(default_factory=AttemptProfile)
    reference: Key | None = None
    """The passing trial that stood in for the gold."""
    is_lost: bool = False
    """Whether the attempt broke off through no fault of the model, which makes it `unsure`."""
    answered: tuple[AnsweredQuestion, ...] = ()
    """The answers that decided a doubt or overruled a mistake."""
    rests_on_judge: bool = False
    """Whether the status would be another without the judges' answers."""
    flags: tuple[Flag, ...] = ()
    is_compared: bool = True
    """Whether there was a gold, or a passing trial in its place."""

    @property
    def status(self) -> Status | None:
        """None for an attempt that has nothing to be compared with, and keeps every rule."""
        if self.mistakes:
            return "wrong"
        if not self.is_compared:
            return "unsure" if any(one.rule for one in self.doubts) else None
        return "unsure" if self.doubts else "right"

    @property
    def trouble(self) -> int:
        """How much the flags speak for a look. Each kind counts once."""
        return sum({flag.kind: flag.weight for flag in self.flags}.values())

    @property
    def questions(self) -> tuple[Question, ...]:
        """The open questions that would decide an `unsure` attempt. Any other attempt has none."""
        asked = (doubt.question for doubt in self.doubts if doubt.question and not self.mistakes)
        return tuple({question.id: question for question in asked}.values())

    @property
    def asked(self) -> dict[str, Question]:
        """Every question on whose answer this diagnosis depends, open or not, by its id."""
        raised = [q for one in (*self.mistakes, *self.doubts) for q in (one.question, one.own_question)]
        return {one.id: one for one in (*raised, *(one.question for one in self.answered)) if one}

    @property
    def first(self) -> Mistake | None:
        """The first mistake, or without any the first doubt."""
        return next(iter(self.mistakes or self.doubts), None)

    @property
    def label(self) -> str:
        """Two or three words for a list: the first mistake or doubt, else the first flag."""
        if self.mistakes:
            return self.mistakes[0].label
        return self.doubts[0].label_as_doubt if self.doubts else self.flags[0].label if self.flags else ""

    @property
    def nothing_to_match(self) -> bool:
        """Whether the gold has no call at all, so that similarity scores mean nothing."""
        return self.is_compared and not self.effects.get("gold")

    def agrees_with(self, passed: bool) -> bool:
        """Whether the status equals a recorded outcome. `unsure` equals neither."""
        return self.status == ("right" if passed else "wrong")

    def pair_of(self, side: Side, index: int) -> CallPair | None:
        return self._pairs_by_call.get((side, index))

    def mistakes_at(self, side: Side, index: int) -> tuple[Mistake, ...]:
        return self._mistakes_by_call.get((side, index), ())

    def doubts_at(self, side: Side, index: int) -> tuple[Mistake, ...]:
        return self._doubts_by_call.get((side, index), ())

    @cached_property
    def _pairs_by_call(self) -> dict[tuple[str, int], CallPair]:
        return {call: pair for pair in self.pairs for call in (("gold", pair.gold), ("model", pair.model))}

    @cached_property
    def _mistakes_by_call(self) -> dict[tuple[str, int | None], tuple[Mistake, ...]]:
        return _by_call(self.mistakes)

    @cached_property
    def _doubts_by_call(self) -> dict[tuple[str, int | None], tuple[Mistake, ...]]:
        return _by_call(self.doubts)


def _by_call(mistakes: tuple[Mistake, ...]) -> dict[tuple[str, int | None], tuple[Mistake, ...]]:
    found: dict[tuple[str, int | None], list[Mistake]] = {}
    for one in mistakes:
        found.setdefault(("gold", one.gold_index), []).append(one)
        found.setdefault(("model", one.model_index), []).append(one)
    return {call: tuple(some) for call, some in found.items()}


class DiagnosedAttempt(NamedTuple):
    """An attempt's diagnosis beside its recorded outcome, if it has one."""

    key: Key
    diagnosis: Diagnosis
    passed: bool | None

    @property
    def has_outcome(self) -> bool:
        """Whether there is an outcome to agree with. A reference trial is right because it passed."""
        return (
            self.passed is not None and bool(self.diagnosis.status) and self.diagnosis.reference != self.key
        )

    @property
    def disagrees(self) -> bool:
        """Whether a right attempt failed, or a wrong one passed."""
        return self.passed is not None and self.diagnosis.agrees_with(not self.passed)


class RunQuestion(NamedTuple):
    """A question, and the attempts of a run that raise it."""

    question: Question
    attempts: tuple[Key, ...]


def open_questions(attempts: Iterable[DiagnosedAttempt]) -> list[RunQuestion]:
    """Each question once. Those that most attempts wait for come first, then those that decide alone."""
    questions: dict[str, Question] = {}
    waiting: dict[str, list[Key]] = {}
    alone = Counter[str]()
    for attempt in attempts:
        for question in (own := attempt.diagnosis.questions):
            questions.setdefault(question.id, question)
            waiting.setdefault(question.id, []).append(attempt.key)
            alone[question.id] += len(own) == 1
    ranked = sorted(questions, key=lambda name: (-len(waiting[name]), -alone[name]))
    return [RunQuestion(questions[name], tuple(waiting[name])) for name in ranked]
