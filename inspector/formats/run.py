"""A gold set or a run: an index of a file's records, each parsed when it is asked for."""

import hashlib
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from inspector.errors import InputError
from inspector.formats import m3bench
from inspector.formats.limits import TOO_DEEP, LimitError
from inspector.formats.m3bench import ShapeError, Summary
from inspector.formats.source import Source, stamp
from inspector.formats.spans import Span, find_records, is_cut_off, syntax_complaint
from inspector.trajectory import Key, Trajectory
from inspector.visible import counted

_PROBLEMS_LISTED = 20


class Entry(NamedTuple):
    """One record of the file."""

    summary: Summary
    span: Span
    checksum: int


class Run:
    """The records of one file. Where a key repeats, the last record counts."""

    def __init__(self, source: Source, entries: list[Entry], problems: list[str]) -> None:
        self.source = source
        self.path = source.path
        self.entries = entries
        self.problems = problems
        """Why each skipped line or record was skipped."""
        self._by_key = {entry.summary.key: entry for entry in entries}
        self.summaries = {key: entry.summary for key, entry in self._by_key.items()}

    @property
    def name(self) -> str:
        """The file's name without its endings."""
        return re.sub(r"(_test_mcp(_fuzzy)?)?(\.(nd)?jsonl?)?(\.gz)?$", "", self.path.name) or self.path.name

    @cached_property
    def ids(self) -> dict[str, Key]:
        """Each task's id, with its last key."""
        return {key.id: key for key in self._by_key}

    def key_for(self, key: Key) -> Key | None:
        """The key here that answers to another file's: the same trial, else the task."""
        return next((k for k in (key, Key(key.id)) if k in self._by_key), self.ids.get(key.id))

    def record(self, key: Key) -> dict[str, Any]:
        """The record as it is written."""
        return self.parse(self._by_key[key])

    def trajectory(self, key: Key) -> Trajectory:
        return m3bench.to_trajectory(self.record(key), key.id)

    def digest(self, key: Key) -> bytes:
        """Changes whenever the record does."""
        return hashlib.sha256(self.data(self._by_key[key])).digest()

    def parse(self, entry: Entry) -> dict[str, Any]:
        try:
            record: dict[str, Any] = json.loads(self.data(entry).decode("utf-8", "surrogatepass"))
        except ValueError:
            raise InputError(f"{self.path}:{entry.span.line}: a number has too many digits.") from None
        return record

    def data(self, entry: Entry) -> bytes:
        data = self.source.read(entry.span.start, entry.span.end)
        if zlib.crc32(data) != entry.checksum:
            raise InputError(f"{self.path}:{entry.span.line}: the file changed while it was open. Try again.")
        return data

    def is_outdated(self) -> bool:
        """Whether the file on disk is no longer the one that was indexed."""
        return self.source.stamp is not None and stamp(self.path) not in (None, self.source.stamp)

    @cached_property
    def warnings(self) -> list[str]:
        """All that a person should know about how the file was read."""
        warnings = [f"{problem} Skipped." for problem in self.problems[:_PROBLEMS_LISTED]]
        if (more := len(self.problems) - _PROBLEMS_LISTED) > 0:
            warnings.append(f"{self.path}: {counted(more, 'more record')} skipped.")
        if self.source.cut_off:
            warnings.append(f"{self.path}: the gzip data ends early. Is the run still being written?")
        if len(self._by_key) < len(self.entries):
            warnings.append(self._repeats())
        summaries = self.summaries.values()
        if stepless := [summary.key for summary in summaries if not summary.has_steps]:
            warnings.append(f"{self.path}: no `steps` in {listed(stepless)}; read as empty.")
        if decoded := sum(summary.decoded_arguments for summary in summaries):
            warnings.append(
                f"{self.path}: the arguments of {counted(decoded, 'call')} came as a JSON string and were "
                "decoded; the M³-Bench authors' scorer would embed the quoted string."
            )
        if invalid := sum(summary.invalid_arguments for summary in summaries):
            warnings.append(
                f"{self.path}: invalid arguments in {counted(invalid, 'call')}: "
                "a string that is not a JSON object, kept as text."
            )
        return warnings

    def _repeats(self) -> str:
        lines = defaultdict(list)
        for entry in self.entries:
            lines[entry.summary.key].append(str(entry.span.line))
        repeated = [f"{key} (lines {', '.join(at[:5])})" for key, at in lines.items() if len(at) > 1]
        return f"{self.path}: the last record counts for each repeated id: {listed(repeated)}."


def listed(items: Iterable[object], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def open_run(path: Path, strict: bool = False) -> Run:
    """Indexes a file. A broken record is skipped with a warning, or refused when `strict`."""
    source = Source(path)
    is_lines, records = find_records(source)
    entries, problems = [], []
    for span, data in records:
        try:
            summary = m3bench.summarise_plain(data) or m3bench.summarise(_parse(data, span, path), span.name)
            entries.append(Entry(summary, span, zlib.crc32(data)))
            continue
        except LimitError as error:
            raise InputError(f"{path}:{span.line}: {error}") from None
        except RecursionError:
            raise InputError(f"{path}:{span.line}: {TOO_DEEP}") from None
        except ShapeError as error:
            cause = str(error)
        except json.JSONDecodeError as error:
            cause = syntax_complaint(error, error.colno)
            if is_lines and data.startswith(b"{") and is_cut_off(error):
                cause = "the line ends in mid-record. Is the run still being written?"
        except ValueError:
            cause = "a number has too many digits. Write it as a string."
        problems.append(f"{path}:{span.line}: {cause}")
        if strict:
            break
    if problems and (strict or not entries):
        raise InputError(problems[0])
    if not entries:
        raise InputError(f"{path}: the file holds no records.")
    return Run(source, entries, problems)


def _parse(data: bytes, span: Span, path: Path) -> Any:
    try:
        return json.loads(data.decode("utf-8", "surrogatepass"))
    except UnicodeDecodeError as error:
        # A line that is broken anyway may have been cut in mid-character: that error comes first.
        json.loads(data.decode("latin-1"))
        line = span.line + data.count(b"\n", 0, error.start)
        raise InputError(
            f"{path}:{line}: byte 0x{data[error.start]:02x} is not UTF-8. Save the file as UTF-8."
        ) from None
