"""The gold as it would be once saved."""

import zlib
from collections.abc import Mapping

from inspector.formats import m3bench
from inspector.formats.run import Entry, Run
from inspector.formats.spans import Span
from inspector.gold.change import Change
from inspector.gold.restyle import parsed
from inspector.trajectory import Key


class Draft(Run):
    """A saved file with some tasks' records replaced. It scores, lints and shows like any run."""

    def __init__(self, saved: Run, changes: Mapping[Key, Change]) -> None:
        self._texts: list[bytes] = []
        lines: dict[Key, list[int]] = {key: [] for key in changes}
        for entry in saved.entries:
            if entry.summary.key in lines:
                lines[entry.summary.key].append(entry.span.line)
        entries, waiting = [], dict(changes)
        for entry in saved.entries:
            key = entry.summary.key
            if key not in changes:
                entries.append(entry)
            elif key in waiting:
                entries += self._entries(waiting.pop(key), lines[key])
        # What someone else deleted from the file while it was being edited.
        entries += [entry for change in waiting.values() for entry in self._entries(change, [0])]
        super().__init__(saved.source, entries, saved.problems)
        self.unnamed = saved.unnamed

    def data(self, entry: Entry) -> bytes:
        return self._texts[~entry.span.start] if entry.span.start < 0 else super().data(entry)

    def _entries(self, change: Change, lines: list[int]) -> list[Entry]:
        """A negative offset numbers a text that is held here."""
        entries = []
        for n, text in enumerate(change.after):
            summary = m3bench.summarise_plain(text) or m3bench.summarise(parsed(text), change.key.id)
            span = Span(~len(self._texts), len(text), lines[min(n, len(lines) - 1)])
            self._texts.append(text)
            entries.append(Entry(summary, span, zlib.crc32(text)))
        return entries
