"""Finds and quotes what the user and the model said in an attempt."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from inspector.core.text.credentials import redacted
from inspector.core.text.patterns import lazy_pattern
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Trajectory, Turn
from inspector.core.turns import screenshot_turns, turns_of, user_turn_numbers
from inspector.facts.tool_names import ends_conversation

_SENTENCE_END = lazy_pattern(r"(?<=[.!?])(?<!\b\d\.)\s+|\n+")
_REFUSAL = lazy_pattern(
    r"\b(cannot|can[’']t|unable to|ineligible"
    r"|(not|\w+n[’']t) (be )?(able|eligible|possible|allow|allowed|permit|permitted|qualify))\b",
    re.IGNORECASE,
)
# What does not work for the user, or may not, is no refusal.
_TROUBLE = lazy_pattern(
    r"\b(you([’']re| are)?( still)?|(and|but) still|may) (can|unable|won|not be able)\S*", re.IGNORECASE
)
_MARKUP = lazy_pattern(r"\*\*|^\s*(?:[-*]|\d{1,2}\.|#+)\s+")
FEWEST_IN_A_LOOP = 4
_LONGEST_QUOTE = 160
_LONGEST_TURN = 20_000


class Sentence(NamedTuple):
    """A sentence or line, and the index in `turns_of` of the turn that holds it."""

    turn: int
    text: str


class Exchange(NamedTuple):
    """What the user said in one go, the calls that followed, and what the model said after them."""

    request: str
    calls: range
    reply: str
    turn: int | None
    """The index in `turns_of` of the reply's last turn, in a dialogue."""


class Conversation:
    """The turns of one trajectory. Those of subagents are left out of every search."""

    def __init__(self, trajectory: Trajectory) -> None:
        self._trajectory = trajectory

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        return turns_of(self._trajectory)

    @cached_property
    def user_turns(self) -> list[int]:
        """The indices of the turns in which the user speaks."""
        said = (
            n for n, turn in enumerate(self.turns) if turn.role == "user" and turn.text and not turn.depth
        )
        return sorted(set(said) - screenshot_turns(self.turns))

    @property
    def is_dialogue(self) -> bool:
        """Whether the user speaks again after the question."""
        return len(self.user_turns) > 1

    @cached_property
    def exchanges(self) -> list[Exchange]:
        """At least one, in order. Every call is in one of them."""
        whole, turns = self._trajectory, self.turns
        if not self.is_dialogue:
            return [Exchange(whole.question, range(len(whole.calls)), whole.final_reply, None)]
        found, of_user = [Exchange("", range(0), "", None)], set(self.user_turns)
        for n, turn in enumerate(turns):
            request, calls, reply, _ = found[-1]
            end = max(calls.stop, turn.calls_before + len(turn.calls))
            if n in of_user:
                if request and (calls or reply):
                    found.append(Exchange(turn.text, range(calls.stop, end), "", None))
                else:
                    found[-1] = Exchange(f"{request}\n{turn.text}".strip(), range(calls.start, end), "", None)
            elif turn.calls:
                found[-1] = Exchange(request, range(calls.start, end), "", None)
            elif turn.role == "agent" and turn.text and not turn.depth:
                found[-1] = Exchange(request, calls, f"{reply}\n{_unwrapped(turn.text)}".strip(), n)
        return found

    @cached_property
    def model_text(self) -> str:
        """All that the model said."""
        return "\n".join(self.turns[n].text for n in self._model_turns)

    @cached_property
    def model_sentences(self) -> list[Sentence]:
        return [sentence for n in self._model_turns for sentence in self.sentences(n)]

    @cached_property
    def refusals(self) -> list[Sentence]:
        """The sentences in which the model says that something cannot be done."""
        turns = (n for n in self._model_turns if _may_refuse(self.turns[n].text))
        return [
            one
            for n in turns
            for one in self.sentences(n)
            if _may_refuse(one.text) and _REFUSAL.search(_TROUBLE.sub("", one.text))
        ]

    @cached_property
    def system_prompt(self) -> str:
        return "\n".join(turn.text for turn in self.turns if turn.role == "system" and not turn.depth)

    @property
    def breaks_off(self) -> bool:
        """Whether a dialogue ends with a tool's result, to which the model never gets to reply."""
        steps = len(self._trajectory.steps)
        # Putting the turns in order takes a while, and nearly always the record shows words after the calls.
        if any(turn.after_step >= steps and not turn.depth for turn in self._trajectory.turns[-1:]):
            return False
        if not self.is_dialogue or self.turns[-1].role != "agent" or not self.turns[-1].calls:
            return False
        last = [self._trajectory.calls[n] for n in self.turns[-1].calls]
        is_over = any(ends_conversation(call.name) for call in last) and self.last_repeats < FEWEST_IN_A_LOOP
        return not is_over and all(call.result is not None for call in last)

    @property
    def last_repeats(self) -> int:
        """How many calls in a row at the end are of one tool."""
        calls = self._trajectory.calls
        return sum(1 for _ in takewhile(lambda call: call.name == calls[-1].name, reversed(calls)))

    def sentences(self, turn: int) -> Iterator[Sentence]:
        text = _unwrapped(self.turns[turn].text[:_LONGEST_TURN])
        parts = (_MARKUP.sub("", part) for part in _SENTENCE_END.split(text))
        return (Sentence(turn, part.strip()) for part in parts if part.strip())

    def user_turn_before(self, call: int) -> int | None:
        """The last turn of the user before a call."""
        end = bisect_right(self.user_turns, call, key=lambda n: self.turns[n].calls_before)
        return self.user_turns[end - 1] if end else None

    def turn_numbers(self) -> list[int]:
        """For each call, how often the user has spoken before it."""
        starts = [self.turns[n].calls_before for n in self.user_turns]
        return [bisect_right(starts, call) for call in range(len(self._trajectory.calls))]

    def place(self, turn: int) -> str:
        """`the user's turn 3`, or for a turn of the model `after the user's turn 3`."""
        number = self._user_turn_numbers[turn]
        name = f"the user's turn {max(number, 1)}" if self.is_dialogue else "the question"
        return name if self.turns[turn].role == "user" else f"after {name}"

    @cached_property
    def _model_turns(self) -> list[int]:
        return [n for n, turn in enumerate(self.turns) if turn.role == "agent" and not turn.depth]

    @cached_property
    def _user_turn_numbers(self) -> list[int]:
        return user_turn_numbers(self.turns)


def _unwrapped(text: str) -> str:
    """The words of a turn that is a JSON object around one text, such as `{"message": "Hello."}`."""
    try:
        values = [*json.loads(text).values()] if text.startswith("{") else []
    except (ValueError, RecursionError):
        return text
    return values[0] if len(values) == 1 and isinstance(values[0], str) else text


def _may_refuse(text: str) -> bool:
    """A quick test that spares most texts the pattern."""
    text = text.lower()
    return any(hint in text for hint in ("not ", "n't", "n’t", "unable", "ineligible"))


def quoted(text: str, around: str = "") -> str:
    """The text in quotation marks. A long one is cut so that `around` stays in it."""
    text = " ".join(redacted(text[:_LONGEST_TURN]).split())
    at = text.lower().find(around.lower())
    if at + len(around) > _LONGEST_QUOTE:
        text = f"…{text[text.rfind(' ', 0, max(0, at - _LONGEST_QUOTE // 2)) + 1 :]}"
    return f"“{one_line(text, _LONGEST_QUOTE)}”"
