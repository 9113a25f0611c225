"""A lesson, with where it came from and how it has fared."""

from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct, structs

from inspector.core.errors import InputError
from inspector.core.storage.disk import now

Stream = Literal["visual", "logical"]
STREAMS: tuple[Stream, Stream] = ("visual", "logical")
LONGEST_GUIDELINE = 2000

Region = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the image."""


class ProblemAnalysis(Struct, frozen=True):
    """What a problem is about."""

    subject: str = ""
    concepts: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    by: str = "rules"

    def text(self, question: str) -> str:
        """What logical lessons are found by. The question is last, because an encoder drops the end."""
        parts = (self.subject, ", ".join(self.concepts), ", ".join(self.tools), question)
        return ". ".join(filter(None, parts))


class LessonSource(Struct, frozen=True):
    """One failure that taught a lesson."""

    task: str
    question: str = ""
    run: str = ""
    trial: int | str | None = None
    attempt: str = ""
    by: str = ""
    """`rules`, `model NAME`, `person NAME` or `import`."""
    guideline: str = ""
    """As this failure put it, before any merge."""
    analysis: ProblemAnalysis = ProblemAnalysis()
    picture: str = ""
    """The digest of the memory's copy of the task's image."""
    regions: tuple[Region, ...] = ()


class LessonEvent(Struct, frozen=True):
    """One change in a lesson's history."""

    kind: Literal["merged", "edited", "withdrawn"]
    at: str
    before: str
    other: str = ""
    """The guideline that was merged in or withdrawn."""
    similarity: float | None = None


class LessonUse(Struct, frozen=True):
    """One attempt that was given a lesson. `passed` is None where the task has neither a check nor gold."""

    run: str
    task: str
    trial: int | str | None
    passed: bool | None
    at: str


class Lesson(Struct, frozen=True):
    """A guideline in the memory, with the failures that taught it and the attempts that used it."""

    id: str
    stream: Stream
    guideline: str
    created_at: str
    cause: str = ""
    tool: str = ""
    """Set where the guideline is about this tool alone."""
    sources: tuple[LessonSource, ...] = ()
    history: tuple[LessonEvent, ...] = ()
    uses: tuple[LessonUse, ...] = ()
    earlier_uses: int = 0
    """Counted by the program that it was imported from."""
    imported: dict[str, Any] = {}

    @property
    def use_count(self) -> int:
        return self.earlier_uses + len(self.uses)

    @property
    def is_a_persons(self) -> bool:
        """Whether a person chose the words, which no merge may then change."""
        edited = any(event.kind == "edited" for event in self.history)
        return edited or any(
            s.by.startswith("person") and s.guideline == self.guideline for s in self.sources
        )

    def outcomes(self, passed: bool) -> int:
        return sum(use.passed is passed for use in self.uses)

    def mentions(self, words: str) -> bool:
        about = (f"{s.task} {s.run} {s.analysis.subject} {s.question}" for s in self.sources)
        text = " ".join((self.id, self.stream, self.cause, self.guideline, *about)).casefold()
        return all(word in text for word in words.casefold().split())

    def edited(self, guideline: str) -> "Lesson":
        if (guideline := checked(guideline)) == self.guideline:
            return self
        event = LessonEvent("edited", now(), self.guideline)
        return structs.replace(self, guideline=guideline, history=(*self.history, event))

    def merged(self, other: "Lesson", guideline: str = "", similarity: float | None = None) -> "Lesson":
        """With the other's sources, history and uses, and its own words unless new ones are given."""
        event = LessonEvent("merged", now(), self.guideline, other.guideline, similarity)
        return structs.replace(
            self,
            guideline=guideline or self.guideline,
            sources=self.sources + other.sources,
            history=(*self.history, *other.history, event),
            uses=self.uses + other.uses,
            earlier_uses=self.earlier_uses + other.earlier_uses,
        )

    def without(self, attempt: str) -> "Lesson":
        """As if that attempt had not taught it."""
        kept = tuple(source for source in self.sources if source.attempt != attempt)
        gone = [source.guideline for source in self.sources if source.attempt == attempt]
        changed = structs.replace(self, sources=kept)
        was_its_wording = self.guideline in gone and not changed.is_a_persons
        return structs.replace(
            changed,
            guideline=kept[0].guideline if kept and was_its_wording else self.guideline,
            history=(*self.history, *(LessonEvent("withdrawn", now(), self.guideline, one) for one in gone)),
        )


@dataclass
class LearningCounts:
    """What one round of learning did. The first three fields count attempts, and the rest lessons."""

    tasks: int = 0
    failed: int = 0
    undecided: int = 0
    created: int = 0
    merged: int = 0
    known: int = 0
    withdrawn: int = 0
    skipped: int = 0


def checked(guideline: str) -> str:
    """The guideline on one line. Raises InputError if it is empty or too long."""
    if not (guideline := " ".join(guideline.split())):
        raise InputError("a guideline cannot be empty.")
    if len(guideline) > LONGEST_GUIDELINE:
        raise InputError(f"a guideline has at most {LONGEST_GUIDELINE:,} characters, not {len(guideline):,}.")
    return guideline
