"""The gold as it would be once saved."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TypeVar

from inspector.core.trajectory import Key
from inspector.formats.files.scanner import ByteSpan
from inspector.formats.native import m3bench
from inspector.formats.run import IndexEntry, Run, checksum
from inspector.gold.edits.change import Edit, RecordChange
from inspector.gold.json_style import parsed

_T = TypeVar("_T")


class _Overlaid(Mapping[Key, _T]):
    """A mapping with some of its values replaced. ChainMap would walk all keys to tell its length."""

    def __init__(self, whole: Mapping[Key, _T], replaced: Mapping[Key, _T]) -> None:
        if isinstance(whole, _Overlaid):
            replaced, whole = {**whole._replaced, **replaced}, whole._whole
        self._whole: Mapping[Key, _T] = whole
        self._replaced: Mapping[Key, _T] = replaced

    def __getitem__(self, key: Key) -> _T:
        return self._replaced[key] if key in self._replaced else self._whole[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._whole)

    def __len__(self) -> int:
        return len(self._whole)


class Draft(Run):
    """A saved file with some tasks' records replaced. It scores, lints and shows like any run."""

    def __init__(self, saved: Run, changes: Mapping[Key, RecordChange], edits: Sequence[Edit] = ()) -> None:
        """`edits` are those that led to the changes, oldest first."""
        self.saved, self.changes, self.edits = saved, changes, edits
        self.format = saved.format
        # A draft of a draft numbers its texts after those of the first.
        self._texts: list[bytes] = [*saved._texts] if isinstance(saved, Draft) else []
        own = {key: self._entries(change, saved.entries_of(key)) for key, change in changes.items()}
        self._changed_entries = dict(own)
        if all(len(entries) == len(saved.entries_of(key)) == 1 for key, entries in own.items()):
            # The common case needs no new index, which would take long in a large file.
            self.source, self.path, self.problems, self.ids = (
                saved.source,
                saved.path,
                saved.problems,
                saved.ids,
            )
            self._by_key = _Overlaid(saved._by_key, {key: one for key, (one,) in own.items()})
            self.summaries = _Overlaid(saved.summaries, {key: one.summary for key, (one,) in own.items()})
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

    def entries_of(self, key: Key) -> list[IndexEntry]:
        return self._changed_entries[key] if key in self._changed_entries else self.saved.entries_of(key)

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
