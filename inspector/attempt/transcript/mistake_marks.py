"""Marks a diagnosis's mistakes in a transcript, and the places that their wrong values came from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from inspector.attempt.transcript.entry import TranscriptEntry
from inspector.core.jsontext import leaves
from inspector.core.text import signs
from inspector.core.text.safe_text import one_line
from inspector.diagnosis.results import Diagnosis, Flag, Mistake

_MOST_VALUES = 12
_LONGEST_VALUE = 80


class GoldDefect(NamedTuple):
    """Something that is wrong in a gold record, at one of its calls or in the whole of it."""

    call: int | None
    sign: str
    message: str
    is_error: bool


def with_defects(entries: list[TranscriptEntry], defects: Sequence[GoldDefect]) -> list[TranscriptEntry]:
    """The gold's entries with a line for each defect, after its call or else at the end."""
    ends = {entry.call: entry for entry in entries if entry.call is not None}
    after: dict[TranscriptEntry | None, list[TranscriptEntry]] = defaultdict(list)
    for call, sign, message, is_error in defects:
        end = None if call is None else ends.get(call)
        after[end].append(
            TranscriptEntry("mistake", message, sign, call=call if end else None, is_bad=is_error)
        )
    return _inserted(entries, after)


def with_mistakes(entries: list[TranscriptEntry], diagnosis: Diagnosis) -> list[TranscriptEntry]:
    """The model's entries with a line for each mistake, doubt and flag, after the call that it is about."""
    marker = _MistakeMarker(entries, diagnosis)
    for entry in entries if diagnosis.is_compared else ():
        if entry.kind == "call" and entry.call is not None and entry.call < len(diagnosis.roles):
            entry.is_harmless = diagnosis.roles[entry.call] in ("look-up", "scratch")
    lines: list[TranscriptEntry] = []
    for mistake in diagnosis.mistakes:
        if mistake.follows is None:
            lines.append(marker.add(mistake, signs.WRONG, mistake.message))
        else:
            cause = diagnosis.mistakes[mistake.follows]
            earlier = (
                f"the mistake in {cause.place}" if cause.place else f"an earlier mistake ({cause.label})"
            )
            words = f"Follows from {earlier}."
            lines.append(marker.add(mistake, signs.FOLLOWS, f"{words} {mistake.message}"))
            lines[-1].leads_to = lines[mistake.follows]
    for doubt in diagnosis.doubts:
        marker.add(doubt, signs.UNSURE, doubt.message)
    for flag in diagnosis.flags:
        marker.add_flag(flag)
    return _inserted(entries, marker.after)


def _inserted(
    entries: list[TranscriptEntry], after: Mapping[TranscriptEntry | None, list[TranscriptEntry]]
) -> list[TranscriptEntry]:
    return [one for entry in entries for one in (entry, *after.get(entry, ()))] + after.get(None, [])


class _MistakeMarker:
    """Collects in `after` the lines to put after each entry; under None, those for the end."""

    def __init__(self, entries: list[TranscriptEntry], diagnosis: Diagnosis) -> None:
        self.after: dict[TranscriptEntry | None, list[TranscriptEntry]] = defaultdict(list)
        self._pairs = diagnosis.pairs
        self._calls = {entry.call: entry for entry in entries if entry.kind == "call"}
        self._ends = {entry.call: entry for entry in entries if entry.call is not None}
        self._turns = {entry.turn: entry for entry in entries if entry.turn is not None}
        self._reply = next((entry for entry in reversed(entries) if entry.kind == "reply"), None)

    def add(self, mistake: Mistake, sign: str, words: str) -> TranscriptEntry:
        index, values = mistake.model_index, _wrong_values(mistake)
        line = TranscriptEntry("mistake", words, sign, call=index, is_bad=sign == signs.WRONG)
        own = self._reply if mistake.kind == "wrong-reply" else self._calls.get(index)
        if own:
            own.is_bad, line.depth = own.is_bad or sign == signs.WRONG, own.depth
            own.marked += values if mistake.kind in ("wrong-value", "wrong-reply") else ()
        if index is None:
            line.gold_call, index = mistake.gold_index, self._call_before(mistake.gold_index)
        if index is not None and (own is None or mistake.kind == "failed-call"):
            own = self._ends.get(index)
        self.after[own].append(line)
        if mistake.turn is not None and (quoted := self._turns.get(mistake.turn)):
            line.leads_to = quoted
            # The turn before an extra change is in view anyway.
            if sign != signs.FOLLOWS and mistake.kind != "extra-change" and quoted is not own:
                self._note(quoted, f"This turn bears on a mistake ({mistake.label}).", line)
        if source := self._source(mistake):
            text = source.original.casefold() if len(source.original) < 1_000_000 else ""
            found = tuple(value for value in values if value.casefold() in text)
            source.marked += found
            line.leads_to = source
            if found and sign != signs.FOLLOWS:
                self._note(
                    source, f"The model took {one_line(found[0], 60)} from here for {mistake.place}.", line
                )
        return line

    def add_flag(self, flag: Flag) -> None:
        end = None if flag.model_index is None else self._ends.get(flag.model_index)
        line = TranscriptEntry("mistake", flag.message, signs.TROUBLE, call=flag.model_index)
        line.depth = end.depth if end else 0
        self.after[end].append(line)

    def _note(self, entry: TranscriptEntry, words: str, line: TranscriptEntry) -> None:
        note = TranscriptEntry("note", words, "↓", call=entry.call, depth=entry.depth, leads_to=line)
        self.after[entry].append(note)

    def _call_before(self, gold: int | None) -> int | None:
        """The model's call after which a missing call was due; None if nothing of the gold came later."""
        if gold is None or not self._pairs or self._pairs[-1].gold < gold:
            return None
        return max((pair.model for pair in self._pairs if pair.gold < gold), default=None)

    def _source(self, mistake: Mistake) -> TranscriptEntry | None:
        origin = mistake.origin
        if origin and origin.source == "turn":
            return self._turns.get(origin.index or 0)
        return self._ends.get(origin.index or 0) if origin and origin.source == "call" else None


def _wrong_values(mistake: Mistake) -> tuple[str, ...]:
    """The model's values that differ, as the transcript spells them."""
    wrong = [difference.model for difference in mistake.differences] or [mistake.model]
    values = (value for _, value in leaves(wrong) if isinstance(value, str | int | float))
    texts = (str(value) for value in islice(values, _MOST_VALUES))
    return tuple(dict.fromkeys(text for text in texts if 0 < len(text.strip()) <= _LONGEST_VALUE))
