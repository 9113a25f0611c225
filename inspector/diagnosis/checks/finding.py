"""What a check finds, and the question that goes with it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from inspector.core.jsontext import compact
from inspector.core.text.credentials import Masker
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.questions import Evidence, Question
from inspector.diagnosis.results import Mistake

_LONGEST_EVIDENCE = 2000


@dataclass(eq=False)
class Finding:
    """A mistake or a doubt. Its `mistake.question` decides it: yes drops it, and no makes it a mistake."""

    position: float
    """Its place among the model's calls. The reply comes after the last of them."""
    mistake: Mistake
    doubtful: bool = False
    cause: "Finding | None" = None
    """The finding that it follows from, where the check itself knows."""


def question(
    attempt: AttemptAndGold, kind: str, subject: Any, text: str, evidence: Iterable[tuple[str, Any]] = ()
) -> Question:
    """A question whose answer depends on the task, so that the user's request is part of its subject."""
    return Question(
        kind, [attempt.task, subject], text, as_evidence([("Request", attempt.request), *evidence])
    )


def as_evidence(items: Iterable[tuple[str, Any]]) -> tuple[Evidence, ...]:
    """Labelled texts or JSON values, without secrets. Those that are None or empty are left out."""
    texts = [
        (label, one if isinstance(one, str) else compact(one)) for label, one in items if one is not None
    ]
    # Different secrets get different masks, so that whoever answers can see that they differ.
    mask = Masker((text[: 2 * _LONGEST_EVIDENCE] for _, text in texts), environment=False, numbered=True)
    return tuple(Evidence(label, _cut(text, mask)) for label, text in texts if text)


def _cut(text: str, mask: Masker) -> str:
    kept = mask(text[: 2 * _LONGEST_EVIDENCE])[:_LONGEST_EVIDENCE]
    return kept if len(text) <= _LONGEST_EVIDENCE else f"{kept}… (cut from {len(text):,} characters)"
