"""The gold as it would be once saved."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from inspector.core.trajectory import Key
from inspector.formats.files.scanner import ByteSpan
from inspector.formats.native import m3bench
from inspector.formats.run import IndexEntry, Run, checksum
from inspector.gold.edits.change import Edit, RecordChange
from inspector.gold.json_style import parsed


class Draft(Run):
    """A saved file with some tasks' records replaced. It scores, lints and shows like any run."""

    def __init__(self, saved: Run, changes: Mapping[Key, RecordChange], edits: Sequence[Edit] = ()) -> None:
        """`edits` are those that led to the changes, oldest first."""
        self.saved, self.changes, self.edits = saved, changes, edits
        self.format = saved.format
        # A draft of a draft numbers its texts after those of the first.
        self._texts: list[bytes] = [*saved._texts] if isinstance(saved, Draft) else []
        own = {key: self._entries(change, saved.entries_of(key)) for key, change in changes.items()}
        if all(len(entries) == len(saved.entries_of(key)) == 1 for key, entries in own.items()):
            # The common case needs no new index, which would take long in a large file.
            self.source, self.path, self.problems, self.ids = (
                saved.source,
                saved.path,
                saved.problems,
                saved.ids,
            )
            self._by_key = saved._by_key | {key: entries[0] for key, entries in own.items()}
            self.summaries = saved.summaries | {key: entries[0].summary for key, entries in own.items()}
            self.entries, self.positions = [*saved.entries], saved.positions
            for key, entries in own.items():
                self.entries[self.positions[key.id][key]] = entries[0]
            return
        entries = []
        for entry in saved.entries:
            entries += own.pop(entry.summary.key, []) if entry.summary.key in changes else [entry]
        # What is left was deleted from the file by someone else while it was being edited.
        super().__init__(saved.source, [*entries, *chain(*own.values())], saved.problems)

    @property
    def name(self) -> str:
        return self.saved.name

    @property
    def is_native(self) -> bool:
        return self.saved.is_native

    @property
    def anchors(self) -> tuple[Path, ...]:
        return self.saved.anchors

    def is_outdated(self) -> bool:
        return self.saved.is_outdated()

    def reopened(self) -> Run:
        return self.saved.reopened()

    def data(self, entry: IndexEntry) -> bytes:
        return self._texts[~entry.span.start] if entry.span.start < 0 else self.saved.data(entry)

    def _entries(self, change: RecordChange, saved: list[IndexEntry]) -> list[IndexEntry]:
        """The index entries of a changed task. A negative offset is the number of a text in `_texts`."""
        entries, lines = [], [entry.span.line for entry in saved] or [0]
        for n, text in enumerate(change.after):
            summary = m3bench.summarise_plain(text) or m3bench.summarise(parsed(text), change.key.id)
            span = ByteSpan(~len(self._texts), len(text), lines[min(n, len(lines) - 1)])
            self._texts.append(text)
            entries.append(IndexEntry(summary, span, checksum(text)))
        return entries


def changed_keys(before: Run, after: Run) -> set[Key]:
    """The keys whose records differ. Between drafts of one file, only the edited ones need a look."""
    (first, edited), (second, also_edited) = (
        (one.saved, one.changes) if isinstance(one, Draft) else (one, {}) for one in (before, after)
    )
    if len(before.entries) != len(after.entries):
        return {entry.summary.key for entry in set(before.entries) ^ set(after.entries)}
    pairs: Iterable[tuple[IndexEntry, IndexEntry]] = zip(before.entries, after.entries, strict=True)
    if first is second and before.positions is after.positions:
        places = (before.positions[key.id][key] for key in (*edited, *also_edited))
        pairs = ((before.entries[n], after.entries[n]) for n in places)
    return {one.summary.key for a, b in pairs if a is not b and a.checksum != b.checksum for one in (a, b)}
