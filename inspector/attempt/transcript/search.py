"""Finds text in a transcript, and in all transcripts of a run."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from inspector.attempt.transcript.conversation import check_entries, conversation_entries
from inspector.attempt.transcript.entry import TranscriptEntry
from inspector.core.trajectory import Key
from inspector.formats.check_result import verdict_of
from inspector.formats.run import Run

MOST_IN_AN_ENTRY = 10_000
# A regular expression keeps every other thread waiting, so a long text is searched in parts.
_WINDOW = 200_000
_OVERLAP = 2_000

Pause = Callable[[], object]
"""Called often during a search, so that it can be paused or cancelled."""


class TextMatch(NamedTuple):
    """An entry by its number, and a part of that entry's text."""

    entry: int
    start: int
    end: int


def pattern_of(*phrases: str) -> re.Pattern[str] | None:
    """Matches any of the phrases literally, in any case, and across line breaks. None for no phrase."""
    written = [r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases if phrase.strip()]
    return re.compile("|".join(written), re.IGNORECASE) if written else None


def matches_in(
    entries: Sequence[TranscriptEntry], pattern: re.Pattern[str], pause: Pause = lambda: None
) -> Iterator[TextMatch]:
    for number, entry in enumerate(entries):
        for start, end in islice(_spans(entry.text, pattern, pause), MOST_IN_AN_ENTRY):
            yield TextMatch(number, start, end)


def find_in_record(
    run: Run, key: Key, phrase: str, pause: Pause = lambda: None
) -> Iterator[tuple[TranscriptEntry, TextMatch]]:
    """Each place where the record's own transcript has the phrase. The marks of mistakes are left out."""
    pause()
    if not (pattern := pattern_of(phrase)):
        return
    # JSON writes ASCII words as they are, so most records are ruled out without being parsed.
    data = run.data(run.entries_of(key)[-1]).lower()
    if all(word.encode() in data for word in re.findall(r"[a-z0-9_]+", phrase.lower())):
        entries = [*conversation_entries(run.trajectory(key)), *check_entries(verdict_of(run, key))]
        yield from ((entries[match.entry], match) for match in matches_in(entries, pattern, pause))


def _spans(text: str, pattern: re.Pattern[str], pause: Pause) -> Iterator[tuple[int, int]]:
    # Ignoring case makes a search many times slower. In ASCII, lowering both sides comes to the same.
    done, lowered = 0, re.compile(pattern.pattern.lower())
    for start in range(0, len(text), _WINDOW):
        if start:
            pause()
        part, skipped = text[start : start + _WINDOW + _OVERLAP], max(0, done - start)
        for match in (
            lowered.finditer(part.lower(), skipped) if part.isascii() else pattern.finditer(part, skipped)
        ):
            if match.start() < _WINDOW:
                done = start + match.end()
                yield start + match.start(), done
