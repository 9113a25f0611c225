"""Finds a value in what a model had read by the time of a call: the user's turns and earlier results."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

from inspector.core.frozen_model import FrozenModel
from inspector.core.text.embedded_images import fold_images
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Trajectory
from inspector.facts.conversation import Conversation
from inspector.values.equal_values import exact_number

_TOKEN = lazy_pattern(r"[^\W_]+")
_THOUSANDS = lazy_pattern(r",(?<=\d,)(?=\d{3}(?!\d))")
_NUMBER_GOES_BEFORE = lazy_pattern(r"(\w|\d\.|(?<!\d)-)\Z")
# By whether the number has decimals.
_NUMBER_ENDS = {True: lazy_pattern(r"0*(?!\d)"), False: lazy_pattern(r"(\.0+)?(?!\d|\.\d)")}
_ROUNDED_ENDS = {True: lazy_pattern(r"(?![5-9])"), False: lazy_pattern(r"(?!\d|\.[5-9])")}
_WORD_GOES_BEFORE = lazy_pattern(r"[^\W_]\Z")
_WORD_ENDS = lazy_pattern(r"(?![^\W_])")
_SEARCHED = 200_000
_MOST_HITS = 20
# Up to this many texts, reading them all for each value is quicker than indexing their words.
_FEW_TEXTS = 2 * _MOST_HITS


class ReadText(FrozenModel, frozen=True):
    """A turn or a result. The model could use it from the call with the index `since` on."""

    since: int
    source: Literal["turn", "call"]
    index: int
    text: str


class ValueSources:
    """The user's turns and the results of one trajectory, in which values can be looked for."""

    def __init__(self, trajectory: Trajectory) -> None:
        self._trajectory = trajectory
        self.conversation = Conversation(trajectory)

    def holding(self, value: Any, before: int, rounded: bool = False) -> list[ReadText]:
        """The first and the latest texts, oldest first, that hold the value before the call of that index.

        With `rounded`, 146 is also found in 146.33.
        """
        spelling, is_number = _spelling(value)
        if not _TOKEN.search(spelling):
            return []
        if len(self._texts) <= _FEW_TEXTS:
            places = [n for n, text in enumerate(self._texts) if spelling in text.text]
        else:
            tokens = _TOKEN.findall(spelling)[: 1 if is_number else None]
            places = min((self._places.get(one, []) for one in tokens), key=len)
        if not places:
            return []
        end = bisect_right(places, before, key=lambda n: self._texts[n].since)
        some = sorted({*places[: min(end, _MOST_HITS)], *places[max(0, end - _MOST_HITS) : end]})
        return [self._texts[n] for n in some if _holds(self._texts[n].text, spelling, is_number, rounded)]

    @cached_property
    def _texts(self) -> list[ReadText]:
        return sorted(self._read(), key=lambda text: (text.since, text.source == "turn"))

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for n, text in enumerate(self._texts):
            for token in set(_TOKEN.findall(text.text)):
                places.setdefault(token, []).append(n)
        return places

    def _read(self) -> Iterator[ReadText]:
        trajectory = self._trajectory
        for n in self.conversation.user_turns:
            turn = self.conversation.turns[n]
            yield ReadText(turn.calls_before, "turn", n, searchable(turn.text))
        start = 0
        for step in trajectory.steps:
            for n, call in enumerate(step.calls, start):
                if call.result:
                    yield ReadText(start + len(step.calls), "call", n, searchable(call.result))
            start += len(step.calls)


def searchable(text: str) -> str:
    """The text in lower case, without embedded images, escaped line breaks and thousands separators."""
    text = (fold_images(text) if len(text) > 2000 else text)[:_SEARCHED].lower().replace("\\n", " ")
    return text if text[:1] in "[{" else _THOUSANDS.sub("", text)


def holds(text: str, value: Any) -> bool:
    """Whether a `searchable` text has the value as whole words, or as a number of equal worth and sign."""
    spelling, is_number = _spelling(value)
    return bool(spelling) and spelling in text and _holds(text, spelling, is_number)


def is_telling(value: Any) -> bool:
    """Whether finding the value in a text means something. Small numbers are everywhere by chance."""
    if (number := exact_number(value)) is not None:
        return abs(number) > 10 or number != number.to_integral_value()
    return isinstance(value, str) and 3 <= len(value) <= 200 and value.lower() not in ("yes", "true", "false")


def _spelling(value: Any) -> tuple[str, bool]:
    """The value as a `searchable` text would have it, and whether it is a number."""
    if (number := exact_number(value)) is not None:
        text = f"{number:f}"
        return text.rstrip("0").rstrip(".") if "." in text else text, True
    return value.strip().lower() if isinstance(value, str) else "", False


def _holds(text: str, spelling: str, is_number: bool, rounded: bool = False) -> bool:
    if is_number:
        goes_on, ends = _NUMBER_GOES_BEFORE, (_ROUNDED_ENDS if rounded else _NUMBER_ENDS)["." in spelling]
    else:
        goes_on, ends = _WORD_GOES_BEFORE, _WORD_ENDS
    at = text.find(spelling)
    while at >= 0:
        is_inside = (is_number or spelling[0].isalnum()) and goes_on.search(text[max(0, at - 2) : at])
        if not is_inside and (not spelling[-1].isalnum() or ends.match(text, at + len(spelling))):
            return True
        at = text.find(spelling, at + 1)
    return False
