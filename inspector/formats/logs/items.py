"""Gives the JSON values of another tool's log one at a time, and collects the problems in reading it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from inspector.core.errors import InputError
from inspector.core.storage.disk import Stamp, stamp
from inspector.core.trajectory import Key
from inspector.formats.fields import ShapeError, decoded, first
from inspector.formats.files.scanner import WRAPPERS, BrokenJsonError, ByteSpan, Scanner, TopLevelValue
from inspector.formats.files.source import Source
from inspector.formats.files.spans import lines, parse, plain_list, why_unread
from inspector.formats.limits import (
    MAX_RECORD_BYTES,
    TOO_DEEP,
    TOO_LARGE,
    LimitError,
    RefusedError,
    check_nesting,
    may_be_too_deep,
)
from inspector.formats.logs.unread_input import UnreadInput
from inspector.formats.registry import FOREIGN

_LONG_LISTS = {*WRAPPERS, *(key for format in FOREIGN.values() for key in format.long_lists)}
_READ_WHOLE = 32 * 1024 * 1024
_LINES_SNIFFED = 20
_TEXT_BYTES = 20_000
_SPLIT: WeakKeyDictionary[Source, list[ByteSpan]] = WeakKeyDictionary()


class JsonItem(NamedTuple):
    """A value, and the line on which it starts."""

    value: Any
    line: int = 1


class Launch(NamedTuple):
    """One start of a job that is started again until it finishes, each time with a log of all its work."""

    job: str
    time: float
    is_finished: bool


@dataclass
class SourceFile:
    """The file that is being read. `within` is its folder as seen from the folder of its run."""

    path: Path
    encoding: str | None = None
    within: Path = Path()
    problems: list[str] = field(default_factory=list)
    stamps: dict[Path, Stamp | None] = field(default_factory=dict)
    """The other files that a reader used."""
    shortfalls: list[str] = field(default_factory=list)
    """Signs that the file as a whole is incomplete."""
    former_keys: dict[Key, Key] = field(default_factory=dict)
    """See `Run.former_keys`."""
    launch: Launch | None = None
    unread: UnreadInput = field(default_factory=UnreadInput)

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Skips what has the wrong shape, and refuses the file for what is past a limit."""
        try:
            yield
        except ShapeError as error:
            self.problems.append(f"{self.path}:{line}: {error}")
        except LimitError as error:
            raise RefusedError(f"{self.path}:{line}: {error}") from None
        except RecursionError:
            raise RefusedError(f"{self.path}:{line}: {TOO_DEEP}") from None

    def decode(self, data: bytes, line: int, is_line: bool = False) -> Iterator[JsonItem]:
        """The parsed value. If it is not JSON, nothing, and a problem is noted."""
        found = []
        with self.at(line):
            try:
                value = parse(data, self.path, line)
            except ValueError as error:
                raise ShapeError(why_unread(error, data, is_line)) from None
            if may_be_too_deep(data):
                check_nesting(value)
            found.append(JsonItem(value, line))
        return iter(found)

    def beside(self, name: str) -> str:
        """The path from the run's folder to a file beside this one. Empty if there is no such file."""
        return (
            (self.within / name).as_posix()
            if is_file_within(self.path.parent / name, self.path.parent)
            else ""
        )

    def text_beside(self, name: str) -> str:
        """The end of a text file beside this one, or nothing."""
        if self.beside(name):
            with suppress(OSError), (path := self.path.parent / name).open("rb") as file:
                self.stamps[path] = stamp(path)
                file.seek(max(0, path.stat().st_size - _TEXT_BYTES))
                return file.read().decode(errors="replace").strip()
        return ""

    def companion(self, path: Path) -> "tuple[SourceFile, Iterator[JsonItem]]":
        """Another file that belongs to this one, and its values. A file that cannot be read is a problem."""
        other = replace(self, path=path)

        def values() -> Iterator[JsonItem]:
            try:
                source = Source(path, self.encoding)
                self.stamps[path] = source.stamp
                yield from find_items(source, other)
            except RefusedError:
                raise
            except InputError as error:
                self.problems.append(str(error))

        return other, values()

    def values_of(self, path: Path, folder: Path) -> Iterator[Any]:
        """The values of another file that belongs to this one. None, unless it is a file below the folder."""
        return (item.value for item in (self.companion(path)[1] if is_file_within(path, folder) else ()))


def folder_changed(folder: Path) -> int:
    """When the folder last gained or lost a file."""
    try:
        return folder.stat().st_mtime_ns
    except OSError:
        return 0


def is_file_within(path: Path, folder: Path) -> bool:
    """Whether this is a file below the folder. A link that leads elsewhere does not count."""
    try:
        return path.is_file() and path.resolve().is_relative_to(folder.resolve())
    except (OSError, ValueError, RuntimeError):
        return False


def find_items(source: Source, origin: SourceFile) -> Iterator[JsonItem]:
    """Each line of JSON Lines; else each item of the root list, or the root object."""
    if source.is_zip:
        yield from _archive_items(source, origin)
    elif source.read(source.start, source.start + 2) == b'"{':
        # Some releases of ADK save an object's JSON as a JSON string.
        for span, data in lines(source):
            for text, line in origin.decode(data, span.line):
                with origin.at(line):
                    yield JsonItem(decoded(text), line)
    elif _is_lines(source):
        for span, data in lines(source):
            yield from origin.decode(data, span.line, is_line=True)
    elif not source.read(_READ_WHOLE, _READ_WHOLE + 1) and _split_once(source):
        for span in _split_once(source):
            yield from origin.decode(source.read(span.start, span.end), span.line)
    else:
        for root in Scanner(source).roots(_LONG_LISTS):
            yield from _root_items(root, source, origin)


def _split_once(source: Source) -> list[ByteSpan]:
    """A file is gone through twice: to tell its format, and to read it."""
    if source not in _SPLIT:
        _SPLIT[source] = _whole_values(source)
    return _SPLIT[source]


def _whole_values(source: Source) -> list[ByteSpan]:
    """The root object or the items of the root list, if the file is valid JSON. Quicker than the Scanner."""
    if source.read(source.start, source.start + 1) == b"[":
        return plain_list(source)
    data = source.read(source.start, _READ_WHOLE)
    if (start := len(data) - len(data.lstrip())) == data.find(b"{"):
        with suppress(msgspec.DecodeError, RecursionError):
            msgspec.json.decode(data, type=msgspec.Raw)
            return [ByteSpan(source.start + start, source.start + len(data), data.count(b"\n", 0, start) + 1)]
        return []
    return plain_list(source)


def _archive_items(source: Source, origin: SourceFile) -> Iterator[JsonItem]:
    """An `.eval` file as its JSON log, one sample at a time. A sample's number stands in for its line."""
    from inspector.formats.files.archive import log_members

    header: Any = {}
    status = None
    number = 0
    for name, data in log_members(source):
        for value, _ in replace(origin, path=origin.path / name.lstrip("/")).decode(data, 1):
            if name.startswith("samples/"):
                number += 1
                yield JsonItem({"eval": header, "samples": [value]}, number)
            else:
                header = first(value, "eval") or header
                # Until the eval has ended, only the journal has a header.
                status = "started" if name.startswith("_journal") else first(value, "status")
    yield JsonItem({"eval": header, "samples": [], "status": status})


def _is_lines(source: Source) -> bool:
    head = source.read(source.start, source.start + 4096).lstrip()
    if head.partition(b"\n")[0].strip() in (b"[", b"{"):
        return False
    found = lines(source, sniffed=2)
    first, second = next(found, None), next(found, None)
    if not first or not second:
        return False
    if _is_whole(first[1]):
        return True
    # A log may begin with a banner, or in mid-line; but a document may also have lines that are whole.
    try:
        next(Scanner(source).roots(_LONG_LISTS), None)
    except BrokenJsonError:
        return any(_is_whole(data) for _, data in islice(lines(source, _LINES_SNIFFED), _LINES_SNIFFED))
    return False


def _is_whole(data: bytes) -> bool:
    try:
        return data.endswith((b"}", b"]")) and isinstance(json.loads(data.decode("latin-1")), dict | list)
    except (ValueError, RecursionError):
        return False


def _root_items(root: TopLevelValue, source: Source, origin: SourceFile) -> Iterator[JsonItem]:
    """The value. A large object is given several times, each with one item of its long list."""
    start, end, line, _ = root.span
    is_split = bool(root.parts) and end - start > _READ_WHOLE
    left, right = (root.parts[0].start, root.parts[-1].end) if is_split else (end, end)
    if (left - start) + (end - right) > MAX_RECORD_BYTES:
        # Not yet a refusal: it may be a native object from id to record, which can be of any size.
        raise InputError(f"{source.path}:{line}: {TOO_LARGE}")
    before = len(origin.problems)
    shell = next(origin.decode(source.read(start, left) + source.read(right, end), line), None)
    if shell is None:
        raise InputError(origin.problems[before])
    if not is_split:
        yield shell
        return
    for part in root.parts:
        for item in origin.decode(source.read(part.start, part.end), part.line):
            yield JsonItem(shell.value | {root.key: [item.value]}, part.line)
