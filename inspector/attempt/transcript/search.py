"""Finds text in a transcript, and in all transcripts of a run, with the words around it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

from rich.text import Text

from inspector.attempt.transcript.conversation import check_entries, conversation_entries
from inspector.attempt.transcript.entry import TranscriptEntry
from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Key, label
from inspector.formats.check_result import verdict_of
from inspector.formats.run import Run

MOST_IN_AN_ENTRY = 10_000
# A regular expression keeps every other thread waiting, so a long text is searched in parts.
_WINDOW = 200_000
_OVERLAP = 2_000

Pause = Callable[[], object]
"""Called often during a search, so that it can be paused or cancelled."""
_AROUND = 40


class TextMatch(NamedTuple):
    """An entry by its number, and a part of that entry's text."""

    entry: int
    start: int
    end: int


def pattern_of(*phrases: str) -> re.Pattern[str] | None:
    """Matches any of the phrases literally, in any case, across line breaks and Markdown's emphasis."""
    written = [
        r"[*`]{0,3}\s+[*`]{0,3}".join(map(re.escape, phrase.split())) for phrase in phrases if phrase.strip()
    ]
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


class Excerpt(NamedTuple):
    """An entry that has the phrase: how often, and its first match with the words around it."""

    key: Key
    entry: TranscriptEntry
    place: str
    matches: int
    before: str
    found: str
    after: str

    def line(self, palette: Palette) -> Text:
        return Text.assemble(
            (one_line(str(self.key), 60), "bold"),
            (f"  {self.place}  ", palette.step),
            one_line(self.before),
            (one_line(self.found), f"bold {palette.gold}"),
            one_line(self.after),
            (f"  and {self.matches - 1:,} more" if self.matches > 1 else "", palette.muted),
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.key.id,
            "trial": self.key.trial,
            "kind": self.entry.kind,
            "place": self.place,
            "call": self.entry.call,
            "matches": self.matches,
            "excerpt": self.before + self.found + self.after,
        }


def find_excerpts(run: Run, keys: Iterable[Key], phrase: str) -> Iterator[Excerpt]:
    for key in keys:
        found = list(find_in_record(run, key, phrase))
        trajectory = run.trajectory(key) if found else None
        for entry, own in groupby(found, key=lambda one: one[0]):
            (_, start, end), *others = (match for _, match in own)
            text, place = entry.text, entry.label or entry.kind
            if trajectory and entry.call is not None:
                place = f"{entry.kind} {label(trajectory, entry.call)}"
            before = "…" * (start > _AROUND) + text[max(0, start - _AROUND) : start]
            after = text[end : end + _AROUND] + "…" * (end + _AROUND < len(text))
            yield Excerpt(key, entry, place, 1 + len(others), before, text[start:end], after)
