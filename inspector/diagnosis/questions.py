"""What the diagnosis asks where it cannot tell, and the answers that people and judges give."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from inspector.core.text.patterns import lazy_pattern

ID = lazy_pattern(r"[a-z][a-z-]*-[0-9a-f]{12}")
"""The form of a question's id."""


class Evidence(NamedTuple):
    """One thing that a person needs to answer a question, such as the user's request or a call's result."""

    label: str
    text: str


@dataclass(frozen=True)
class Question:
    """Asks whether something that an attempt did is acceptable. Yes always means that it is."""

    kind: str
    """What is asked about, such as `reads`, `values`, `missing`, `extra`, `order` or `reply`."""
    subject: Any = field(hash=False)
    """A JSON value with all that the answer depends on, and nothing else, such as a tool's name for `reads`.
    Stored answers are found by it, so a change to its shape needs a migration."""
    text: str = field(compare=False)
    evidence: Iterable[Evidence] = field(default=(), compare=False)

    @cached_property
    def id(self) -> str:
        """The same in every attempt and run that raises this question."""
        spelled = json.dumps(self.subject, sort_keys=True, separators=(",", ":"))
        return f"{self.kind}-{hashlib.sha256(spelled.encode()).hexdigest()[:12]}"

    @property
    def in_full(self) -> str:
        """The question with its evidence, which is all that is needed to answer it."""
        return "\n".join([self.text, *(f"{label}: {text}" for label, text in self.evidence)])


class Answer(NamedTuple):
    """A yes or no to a question, and who gave it."""

    acceptable: bool
    by: str
    is_judge: bool = False
    reason: str = ""
    turn: int | None = None
    """For a rule's sentence, the index in `turns_of` of the turn that the reason quotes."""
    arguments: str = ""
    """For a `demand`, the gold call's further `demands.arguments` as JSON."""


Answers = Mapping[str, Answer]
"""The answer that counts for each question, by the question's id."""


class AnsweredQuestion(NamedTuple):
    """A question that an attempt raised, with the answer that its diagnosis used."""

    question: Question
    answer: Answer
