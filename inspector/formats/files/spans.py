"""Finds where each record lies in a JSON or JSON Lines file, whatever the file is called."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from inspector.formats.files.scanner import (
    WRAPPERS,
    BrokenJsonError,
    ByteSpan,
    Scanner,
    is_cut_off,
    syntax_complaint,
)
from inspector.formats.files.source import Source
from inspector.formats.limits import MAX_RECORD_BYTES, TOO_LARGE, RefusedError
from inspector.formats.native.m3bench import plain_tools

_LINES_SNIFFED = 20
_LONG_LINE = 1024 * 1024
_BETWEEN = re.compile(rb"\s*[\[,]\s*")


def find_records(source: Source) -> tuple[bool, Iterator[tuple[ByteSpan, bytes]]]:
    """Whether the file is JSON Lines, and each record with its bytes."""
    head = source.read(source.start, source.start + 4096)
    is_list = re.match(rb"\s*\[\s*[{\]]", head) is not None
    found = lines(source, sniffed=1)
    if not is_list and (first := next(found, None)) and _is_record(first[1]):
        return True, chain([first], found)
    # The first line may be the whole document, which is not to be held while it is scanned.
    first = None
    del found
    try:
        spans = (is_list and plain_list(source)) or Scanner(source).document()
    except BrokenJsonError:
        if is_list or not any(_is_record(data) for _, data in islice(lines(source), _LINES_SNIFFED)):
            raise
        return True, lines(source)
    return False, ((span, source.read(span.start, span.end)) for span in spans)


def plain_list(source: Source) -> list[ByteSpan]:
    """The items of a file that is one list. Empty for a huge or unusual one, which needs the Scanner."""
    if source.read(end := source.start + MAX_RECORD_BYTES, end + 1):
        return []
    data = source.read(source.start, end)
    try:
        items = msgspec.json.decode(data, type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError):
        return []
    spans, start, end, line = [], 0, 0, 1
    for item in items:
        gap = _BETWEEN.match(data, end)
        assert gap
        line += data.count(b"\n", start, gap.end())
        start, end = gap.end(), gap.end() + len(item)
        spans.append(ByteSpan(source.start + start, source.start + end, line))
    return spans


def lines(source: Source, sniffed: int = 0) -> Iterator[tuple[ByteSpan, bytes]]:
    """The lines that are not blank. Too long a line among the first `sniffed` merely ends them."""
    source.stream.seek(source.start)
    offset, number = source.start, 0
    while line := source.stream.readline(_LONG_LINE):
        number += 1
        if len(line) == _LONG_LINE and not line.endswith(b"\n"):
            if (end := _line_end(source, offset)) is None:
                if sniffed > 0:
                    return
                raise RefusedError(f"{source.path}:{number}: {TOO_LARGE}")
            line = source.read(offset, end)
        # Files that were joined with `cat` keep their byte-order marks.
        unmarked = line.removeprefix(codecs.BOM_UTF8).lstrip()
        data = unmarked.rstrip()
        if data:
            sniffed -= 1
            start = offset + len(line) - len(unmarked)
            yield ByteSpan(start, start + len(data), number), data
        offset += len(line)


def _line_end(source: Source, start: int) -> int | None:
    """Looks ahead, so that a line past the limit is never held. None for such a line."""
    at, last = start, start + MAX_RECORD_BYTES + len(b"\r\n")
    while at <= last and (chunk := source.read(at, at + _LONG_LINE)):
        found = chunk.find(b"\n")
        at += len(chunk) if found < 0 else found + 1
        if found >= 0:
            break
    return at if at <= last else None


def parse(data: bytes, path: Path, line: int) -> Any:
    """Raises ValueError, which `why_unread` explains, for what is not JSON."""
    # Twice as fast as `json`, which also takes NaN and lone surrogates, and words the errors.
    with suppress(msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(data)
    try:
        return json.loads(data.decode("utf-8", "surrogatepass"))
    except UnicodeDecodeError as error:
        # A line that is broken anyway may have been cut in mid-character: that error comes first.
        json.loads(data.decode("latin-1"))
        line += data.count(b"\n", 0, error.start)
        raise RefusedError(
            f"{path}:{line}: byte 0x{data[error.start]:02x} is not UTF-8. "
            "Save the file as UTF-8, or name its encoding, as in --encoding cp1252."
        ) from None


def why_unread(error: ValueError, data: bytes, is_line: bool) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "a number has too many digits. Write it as a string."
    if is_line and data.startswith((b"{", b"[{")) and is_cut_off(error):
        return "the line ends in mid-record. Is the run still being written?"
    return syntax_complaint(error, error.colno)


def _is_record(data: bytes) -> bool:
    if not (data.startswith(b"{") and data.endswith(b"}")):
        return False
    if plain_tools(data) is not None:
        return True
    try:
        value = json.loads(data.decode("latin-1"))
    except (ValueError, RecursionError):
        return False
    wraps = any(isinstance(value.get(key), list) for key in WRAPPERS)
    return "steps" in value or ("id" in value and not wraps)
