"""Runs whose native records are made when they are opened, and exist in no file."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from inspector.core.errors import InputError
from inspector.core.storage.disk import Stamp, json_bytes, stamp
from inspector.core.trajectory import Key
from inspector.formats.files.scanner import ByteSpan
from inspector.formats.files.source import Source, spool
from inspector.formats.limits import MAX_RECORD_BYTES, TOO_LARGE, LimitError
from inspector.formats.logs.items import Launch, SourceFile
from inspector.formats.native import m3bench
from inspector.formats.native.m3bench import EMBEDDED_GOLD
from inspector.formats.run import IndexEntry, Run, checksum


class RecordFile:
    """Native records, written as JSON Lines to a scratch file."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.source = Source(path, encoding, held=spool())
        self.entries: list[IndexEntry] = []
        self._end = 0

    def add(self, record: dict[str, Any], line: int) -> IndexEntry:
        """Raises ShapeError or LimitError. `line` is where the record came from."""
        data = _encoded(record)
        if len(data) > MAX_RECORD_BYTES:
            raise LimitError(TOO_LARGE)
        summary = m3bench.summarise_plain(data) or m3bench.summarise(record)
        self.entries.append(
            IndexEntry(summary, ByteSpan(self._end, self._end + len(data), line), checksum(data))
        )
        self.source.stream.seek(self._end)
        self._end += self.source.stream.write(data + b"\n")
        return self.entries[-1]


def _encoded(record: dict[str, Any]) -> bytes:
    # Several times as fast as `json`, but it refuses a lone surrogate and writes NaN as null.
    with suppress(UnicodeError, TypeError, ValueError):
        data = msgspec.json.encode(record)
        if b"null" not in data or msgspec.json.decode(data) == record:
            # Spaced as in a native copy, since an edit of the record is undone by its bytes.
            return msgspec.json.format(data, indent=0)
    return json_bytes(record)


class ConvertedRun(Run):
    """A run made from other files. `stamps` has their sizes and times, and `reopen` reads them again."""

    launch: Launch | None = None

    def __init__(
        self,
        records: RecordFile,
        problems: list[str],
        format: str,
        stamps: Mapping[Path, Stamp | None],
        reopen: Callable[[], Run],
    ) -> None:
        super().__init__(records.source, records.entries, problems)
        self.format, self.stamps, self._reopen = format, stamps, reopen
        self.notes: list[str] = []
        self.unread: list[str] = []
        """The `omissions` that are no skipped records."""

    def is_outdated(self) -> bool:
        return any(old is not None and stamp(path) not in (None, old) for path, old in self.stamps.items())

    def reopened(self) -> Run:
        return self._reopen()

    @property
    def remarks(self) -> list[str]:
        return [*super().remarks, *self.notes]

    @property
    def omissions(self) -> list[str]:
        return [*super().omissions, *self.unread]


def stamps_of(run: Run) -> Mapping[Path, Stamp | None]:
    return run.stamps if isinstance(run, ConvertedRun) else {run.path: run.source.stamp}


def whole_record(run: Run, key: Key) -> dict[str, Any]:
    """The record with its id, and with the trial that it was given if the file repeats its id."""
    record = with_id(run.record(key), key)
    return record | {"trial": key.trial} if key in run.renumbered else record


def with_id(record: dict[str, Any], key: Key) -> dict[str, Any]:
    """A file may keep a record's id outside it."""
    return record if record.get("id") is not None else {"id": None} | record | {"id": key.id}


def embedded_gold(run: Run, *others: Run) -> Run | None:
    """The gold that the run's own records carry. A task that it lacks may come from one of the others."""
    records, origin = RecordFile(run.path), SourceFile(run.path)
    holders: dict[str, tuple[Run, IndexEntry]] = {}
    for file in (run, *others):
        own = {entry.summary.key.id: (file, entry) for entry in file.entries if entry.summary.has_gold}
        holders |= {task: holder for task, holder in own.items() if task not in holders}
    for task, (file, entry) in holders.items():
        with origin.at(entry.span.line):
            gold = file.parse(entry)[EMBEDDED_GOLD]
            records.add({"id": task, "type": entry.summary.type} | gold | {"id": task}, entry.span.line)
    if not records.entries:
        return None

    def reopen() -> Run:
        if gold := embedded_gold(*(file.reopened() for file in (run, *others))):
            return gold
        raise InputError(f"{run.path}: the run no longer holds its gold.")

    stamps = {path: one for file in (run, *others) for path, one in stamps_of(file).items()}
    return ConvertedRun(records, origin.problems, run.format, stamps, reopen)
