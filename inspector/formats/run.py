"""A gold set or a run: an index of a file's records, each parsed when it is asked for."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from inspector.core.errors import InputError
from inspector.core.storage.disk import stamp
from inspector.core.text.patterns import lazy_pattern
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import Key, Trajectory
from inspector.formats.fields import ShapeError
from inspector.formats.files.scanner import ByteSpan
from inspector.formats.files.source import STDIN, Source
from inspector.formats.files.spans import find_records, parse, why_unread
from inspector.formats.limits import TOO_DEEP, LimitError, RefusedError
from inspector.formats.native import m3bench
from inspector.formats.native.m3bench import RecordSummary
from inspector.formats.native.released_record import as_released
from inspector.formats.registry import FOREIGN, NATIVE

GOLD_NAMES = ("gold.json", "gold.jsonl", "test_mcp_GT.json")

_PROBLEMS_LISTED = 20
_HEAD_RECORDS = 500
_KEPT_FROM = 8 * 1024 * 1024
_ENDINGS = lazy_pattern(
    r"(_test_mcp(_fuzzy)?)?(\.traj)?(\.(nd)?jsonl?|\.eval|\.[ct]sv|\.ya?ml)?(\.gz|\.zst)?$"
)


class IndexEntry(NamedTuple):
    """One record of the file."""

    summary: RecordSummary
    span: ByteSpan
    checksum: bytes

    def under(self, key: Key) -> "IndexEntry":
        return self._replace(summary=self.summary._replace(key=key))


def checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


class Run:
    """The records of one file. Where a key repeats, the last record counts; `as_trials` keeps all."""

    format = NATIVE
    is_partial = False
    unnamed: frozenset[str] = frozenset()
    """The ids that were made up, because the file gives none."""
    renumbered: Mapping[Key, Key] = MappingProxyType({})
    """For each trial that was made of a repeated key, that key."""
    superseded: frozenset[Key] = frozenset()
    """Those of them that the official scores skip, because the file repeats their key further down."""
    former_keys: Mapping[Key, Key] = MappingProxyType({})
    """The keys under which an earlier release may have read a log's attempt, each with today's key."""
    # Opening a task asks for its record several times, so the last huge one is kept.
    _last_read: tuple[IndexEntry | None, bytes] = (None, b"")
    _last_parsed: tuple[IndexEntry | None, Trajectory | None] = (None, None)

    def __init__(self, source: Source, entries: list[IndexEntry], problems: list[str]) -> None:
        self.source = source
        self.path = source.path
        self.entries = entries
        self.problems = problems
        """Why each skipped line or record was skipped."""
        self._by_key: Mapping[Key, IndexEntry] = {entry.summary.key: entry for entry in entries}
        self.summaries: Mapping[Key, RecordSummary] = {key: one.summary for key, one in self._by_key.items()}

    @property
    def name(self) -> str:
        """The file's name without its endings."""
        return name_of(self.path)

    @property
    def is_gold(self) -> bool:
        """Whether the file's name or format says that it is gold."""
        return self.path.name in GOLD_NAMES or (self.format in FOREIGN and FOREIGN[self.format].is_gold)

    @property
    def is_native(self) -> bool:
        """Whether this is a regular Unicode file of native records, which alone may be rewritten."""
        return self.source.stamp is not None and self.source.encoding.startswith("utf-")

    @property
    def anchors(self) -> tuple[Path, ...]:
        """The files beside which the run's settings, gold and images are looked for."""
        return (self.path,)

    @cached_property
    def ids(self) -> dict[str, Key]:
        """Each task's id, with its last key."""
        return {key.id: key for key in self._by_key}

    @cached_property
    def positions(self) -> dict[str, dict[Key, int]]:
        """For each id, its keys, each with the place in `entries` of the record that counts."""
        found: dict[str, dict[Key, int]] = {}
        for n, entry in enumerate(self.entries):
            found.setdefault(entry.summary.key.id, {})[entry.summary.key] = n
        return found

    def key_for(self, key: Key) -> Key | None:
        """This run's key for another file's key: that of the same trial, else any of the same task."""
        if key in self._by_key:
            return key
        return Key(key.id) if Key(key.id) in self._by_key else self.ids.get(key.id)

    def written_key(self, key: Key) -> Key:
        """The key as the file has it."""
        return self.renumbered.get(key, key)

    @cached_property
    def moved_keys(self) -> dict[Key, Key]:
        """For a repeated key, the trial of its last record. What is stored under that key is about it."""
        last = {written: key for key, written in self.renumbered.items() if key not in self.superseded}
        return {**self.former_keys, **last}

    def entries_of(self, key: Key) -> list[IndexEntry]:
        """All of the key's records, in file order."""
        if len(self._by_key) == len(self.entries):
            return [self._by_key[key]] if key in self._by_key else []
        return self._grouped.get(key, [])

    @cached_property
    def _grouped(self) -> dict[Key, list[IndexEntry]]:
        grouped = defaultdict(list)
        for entry in self.entries:
            grouped[entry.summary.key].append(entry)
        return grouped

    def record(self, key: Key) -> dict[str, Any]:
        """The record as it is written."""
        return self.parse(self._by_key[key])

    def reviewed_content(self, key: Key) -> dict[str, Any]:
        """What a verdict on the record is about. The verdict goes stale when this changes."""
        return self.record(key) if self.format == NATIVE else as_released(self.record(key))

    def trajectory(self, key: Key) -> Trajectory:
        entry, (last, trajectory) = self._by_key[key], self._last_parsed
        if entry is not last or trajectory is None:
            trajectory = m3bench.to_trajectory(self.record(key), key.id)
            if trajectory.trial != key.trial:
                trajectory = trajectory.replace(trial=key.trial)
            if entry.span.end - entry.span.start > _KEPT_FROM:
                # Keeping its bytes too would hold a record full of screenshots twice.
                self._last_parsed, self._last_read = (entry, trajectory), (None, b"")
        return trajectory

    def digest(self, key: Key) -> bytes:
        """Changes whenever the record does."""
        return self._by_key[key].checksum

    def parse(self, entry: IndexEntry) -> dict[str, Any]:
        try:
            record: dict[str, Any] = parse(self.data(entry), self.path, entry.span.line)
        except ValueError:
            raise InputError(f"{self.path}:{entry.span.line}: a number has too many digits.") from None
        return record

    def data(self, entry: IndexEntry) -> bytes:
        last, data = self._last_read
        if entry is last:
            return data
        data = self.source.read(entry.span.start, entry.span.end)
        if self.source.is_on_disk and checksum(data) != entry.checksum:
            raise InputError(f"{self.path}:{entry.span.line}: the file changed while it was open. Try again.")
        self.keep(entry, data)
        return data

    def keep(self, entry: IndexEntry, data: bytes) -> None:
        """Holds on to the bytes of a huge record, until another is read or this one is parsed."""
        if len(data) > _KEPT_FROM and entry is not self._last_parsed[0]:
            self._last_read = entry, data

    def is_outdated(self) -> bool:
        """Whether the file on disk is no longer the one that was indexed."""
        return self.source.stamp is not None and stamp(self.path) not in (None, self.source.stamp)

    def reopened(self) -> "Run":
        """The run as it is on disk now."""
        return index_records(Source(self.path, self.source.fallback), strict=False)

    @cached_property
    def warnings(self) -> list[str]:
        """The warnings about skipped records, unread fields and the like."""
        warnings = [f"{problem} Skipped." for problem in self.problems[:_PROBLEMS_LISTED]]
        if (more := len(self.problems) - _PROBLEMS_LISTED) > 0:
            warnings.append(f"{self.path}: {counted(more, 'more record')} skipped.")
        warnings += self.remarks
        if len(self._by_key) < len(self.entries):
            repeated = self.with_lines(key for key, own in self._grouped.items() if own[1:])
            warnings.append(f"{self.path}: the last record counts for each repeated id: {repeated}.")
        summaries = self.summaries.values()
        if stepless := [summary.key for summary in summaries if not summary.has_steps]:
            warnings.append(f"{self.path}: no `steps` in {listed(stepless)}; read as empty.")
        unread = defaultdict(list)
        for summary in summaries:
            for sentence in summary.unread:
                unread[sentence].append(summary.key)
        for sentence, keys in list(unread.items())[:_PROBLEMS_LISTED]:
            warnings.append(f"{self.path}: {sentence} (in {listed(keys, 3)}).")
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

    @property
    def remarks(self) -> list[str]:
        """The warnings that neither `problems` nor the records themselves show."""
        return self._cut_off()

    @property
    def omissions(self) -> list[str]:
        """The warnings which say that an attempt, a call or an outcome may be missing from what was read."""
        return [*self.problems, *self._cut_off()]

    def with_lines(self, keys: Iterable[Key]) -> str:
        """The first few keys, each with the lines of its records."""
        lines = ((key, (str(entry.span.line) for entry in self.entries_of(key)[:5])) for key in keys)
        return listed(f"{key} (lines {', '.join(own)})" for key, own in lines)

    def _cut_off(self) -> list[str]:
        return [
            f"{self.path}: the {self.source.compression} data ends early. Is the run still being written?"
        ] * self.source.cut_off


def name_of(path: Path) -> str:
    """A file's name without its endings."""
    return "stdin" if path == STDIN else _ENDINGS.sub("", path.name) or path.name


def listed(items: Iterable[object], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def index_records(source: Source, strict: bool, head: bool = False) -> Run:
    """Reads a file as native records."""
    path = source.path
    is_lines, records = find_records(source)
    entries: list[IndexEntry] = []
    problems: list[str] = []
    for span, data in records:
        if head and is_lines and len(entries) >= _HEAD_RECORDS:
            run = Run(source, entries, problems)
            run.is_partial = True
            return run
        try:
            summary = m3bench.summarise_plain(data) or m3bench.summarise(
                parse(data, path, span.line), span.name
            )
            entries.append(IndexEntry(summary, span, checksum(data)))
            continue
        except LimitError as error:
            raise RefusedError(f"{path}:{span.line}: {error}") from None
        except RecursionError:
            raise RefusedError(f"{path}:{span.line}: {TOO_DEEP}") from None
        except ShapeError as error:
            cause = str(error)
        except ValueError as error:
            cause = why_unread(error, data, is_lines)
        problems.append(f"{path}:{span.line}: {cause}")
        if strict:
            break
    if problems and (strict or not entries):
        raise InputError(problems[0])
    if not entries:
        raise InputError(f"{path}: the file holds no records.")
    run = Run(source, entries, problems)
    if span is entries[-1].span:
        run.keep(entries[-1], data)
    return run
