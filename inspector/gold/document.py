"""A file as its records and the text between them, so that a save leaves all else byte for byte."""

import codecs
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from inspector.core.trajectory import Key
from inspector.formats.files.source import zstd
from inspector.formats.run import IndexEntry, Run
from inspector.gold.edits.change import RecordChange

_MEMBER_KEY = re.compile(rb'"(?:[^"\\]|\\.)*"\s*:\s*\Z')


class DeletedPlace(NamedTuple):
    """Where a deleted record stood, and the punctuation that went with it: enough to put it back."""

    slot: int
    """Its place among its key's records."""
    position: int
    """Its place among all records."""
    offset: int
    """How far into the gap that it left."""
    gap_checksum: int
    lead: str
    trail: str


@dataclass(eq=False)
class _RecordText:
    """One record of the file. `name` is its key, where the file is an object of records."""

    key: Key
    name: str | None
    content: IndexEntry | bytes


class GoldDocument:
    """A gold file's bytes, as records and gaps. There is a gap before each record and one at the end."""

    def __init__(self, gold: Run) -> None:
        self._gold = gold
        self._items = [_RecordText(entry.summary.key, entry.span.name, entry) for entry in gold.entries]
        ends = [0, *(entry.span.end for entry in gold.entries)]
        self._gaps = [gold.source.read(end, e.span.start) for end, e in zip(ends, gold.entries, strict=False)]
        self._gaps.append(b"")
        while more := gold.source.read(at := ends[-1] + len(self._gaps[-1]), at + (1 << 20)):
            self._gaps[-1] += more

    def apply(
        self, changes: Sequence[RecordChange], earlier: Sequence[tuple[Key, DeletedPlace]]
    ) -> dict[Key, list[DeletedPlace]]:
        """Returns where it deleted records. A record that comes back returns to its `earlier` place."""
        own: dict[Key, list[_RecordText]] = {change.key: [] for change in changes}
        for item in self._items:
            if item.key in own:
                own[item.key].append(item)
        doomed = [
            (self._items.index(own[change.key][slot]), slot, change.key)
            for change in changes
            for slot in _deleted_slots(change)
        ]
        cuts: dict[Key, list[DeletedPlace]] = {}
        for position, slot, key in sorted(doomed, reverse=True):
            cuts.setdefault(key, []).append(self._delete(position, slot))
            del own[key][slot]
        grown = {c.key: len(c.after) - len(c.before) for c in changes if len(c.after) > len(c.before)}
        for key, cut in earlier:
            if grown.get(key):
                grown[key] -= 1
                own[key] += self._restore(cut, key)
        for change in changes:
            while len(own[change.key]) < len(change.after):
                own[change.key].append(self._insert(change.key, own[change.key]))
            # Whichever places they took, the key's records get their texts in order.
            items = (
                sorted(own[change.key], key=self._items.index) if len(change.after) > 1 else own[change.key]
            )
            for item, text in zip(items, change.after, strict=True):
                item.content = text
        return cuts

    def chunks(self) -> Iterator[bytes]:
        """The file's bytes, in the encoding and compression that it had."""
        source, chunks = self._gold.source, self._text()
        if source.encoding != "utf-8":
            decoder = codecs.getincrementaldecoder("utf-8")("surrogatepass")
            encoder = codecs.getincrementalencoder(source.encoding)("surrogatepass")
            chunks = (encoder.encode(decoder.decode(chunk)) for chunk in chunks)
        if not source.compression:
            yield from chunks
            return
        packer = zlib.compressobj(wbits=31) if source.compression == "gzip" else zstd.ZstdCompressor()
        yield from map(packer.compress, chunks)
        yield packer.flush()

    def _text(self) -> Iterator[bytes]:
        for gap, item in zip(self._gaps, self._items, strict=False):
            yield gap
            yield item.content if isinstance(item.content, bytes) else self._gold.data(item.content)
        yield self._gaps[-1]

    def _delete(self, position: int, slot: int) -> DeletedPlace:
        before, after = self._gaps[position : position + 2]
        member = _MEMBER_KEY.search(before) if self._items[position].name is not None else None
        start = member.start() if member else len(before)
        if following := re.match(rb"\s*,\s*|[ \t]*\r?\n(?!\s*[\]}])", after):
            end = following.end()
        else:
            preceding = re.search(rb",\s*\Z|\r?\n\Z", before[:start])
            start, end = preceding.start() if preceding else start, 0
        gap = before[:start] + after[end:]
        self._gaps[position : position + 2] = [gap]
        del self._items[position]
        return DeletedPlace(
            slot,
            position,
            start,
            zlib.crc32(gap),
            before[start:].decode("latin-1"),
            after[:end].decode("latin-1"),
        )

    def _restore(self, cut: DeletedPlace, key: Key) -> list[_RecordText]:
        """Makes room where a record was deleted. Gives nothing if the file has changed there since."""
        if cut.position >= len(self._gaps) or zlib.crc32(gap := self._gaps[cut.position]) != cut.gap_checksum:
            return []
        lead, trail = cut.lead.encode("latin-1"), cut.trail.encode("latin-1")
        self._gaps[cut.position : cut.position + 1] = [gap[: cut.offset] + lead, trail + gap[cut.offset :]]
        self._items.insert(cut.position, _RecordText(key, key.id if _MEMBER_KEY.search(lead) else None, b""))
        return [self._items[cut.position]]

    def _insert(self, key: Key, own: list[_RecordText]) -> _RecordText:
        """Makes room for a record after one of the key's own, else after the last of the file."""
        position = self._items.index(own[0]) if own else len(self._items) - 1
        before, name = self._gaps[position], None
        member = _MEMBER_KEY.search(before) if self._items[position].name is not None else None
        opening = before[: member.start()] if member else before
        space = opening[len(opening.rstrip()) :]
        if member:
            name, gap = key.id, b"," + space + json.dumps(key.id).encode() + b": "
        elif opening.rstrip().endswith((b"[", b",")) and re.match(rb"\s*[,\]]", self._gaps[position + 1]):
            gap = b"," + space
        else:
            gap = b"\r\n" if b"\r\n" in before + self._gaps[position + 1] else b"\n"
        self._gaps.insert(position + 1, gap)
        self._items.insert(position + 1, _RecordText(key, name, b""))
        return self._items[position + 1]


def _deleted_slots(change: RecordChange) -> list[int]:
    """A record that stays as it is keeps its place; else the last ones do, which are those that counted."""
    kept: list[int] = []
    for text in change.after:
        kept += [n for n, old in enumerate(change.before) if old == text and n not in kept][:1]
    others = [n for n in range(len(change.before)) if n not in kept]
    return others[: max(0, len(change.before) - len(change.after))]
