"""The places in a run that have a phrase, as text and JSON."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from rich.text import Text

from inspector.attempt.transcript.entry import TranscriptEntry
from inspector.attempt.transcript.search import find_in_record
from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Key, label
from inspector.formats.run import Run

_AROUND = 40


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
