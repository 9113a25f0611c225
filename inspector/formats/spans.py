"""Finds where each record lies in a JSON or JSON Lines file, whatever the file is called."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from inspector.errors import InputError
from inspector.formats.limits import MAX_RECORD_BYTES, TOO_DEEP, TOO_LARGE
from inspector.formats.source import Source

_WRAPPERS = ("data", "items", "results", "predictions")
_RECORD_FIELDS = frozenset({"id", "steps", "question"})
_CHUNK = 1024 * 1024
_SPACE = re.compile(r"[ \t\r\n]*")
_LINES_SNIFFED = 20
# Further than this from the end of the text read so far, a syntax error is not due to the cut.
_LONGEST_TOKEN = 16


class Span(NamedTuple):
    """The bytes of one record."""

    start: int
    end: int
    line: int
    name: str | None = None
    """The record's key, where the root is an object from id to record."""


class _SyntaxError(InputError):
    pass


def find_records(source: Source) -> tuple[bool, Iterator[tuple[Span, bytes]]]:
    """Whether the file is JSON Lines, and each record with its bytes."""
    head = source.read(source.start, source.start + 4096)
    is_list = re.match(rb"\s*\[\s*[{\]]", head) is not None
    if not is_list and any(_is_record(data) for _, data in islice(_lines(source, sniff=True), 1)):
        return True, _lines(source)
    try:
        spans = _Scanner(source).document()
    except _SyntaxError:
        if is_list or not any(_is_record(data) for _, data in islice(_lines(source), _LINES_SNIFFED)):
            raise
        return True, _lines(source)
    return False, ((span, source.read(span.start, span.end)) for span in spans)


def syntax_complaint(error: json.JSONDecodeError, column: int) -> str:
    """What is wrong with the JSON, for a message that already names the file and the line."""
    cause = re.sub(r"( starting)? at$", "", error.msg)
    return f"not valid JSON: {cause[0].lower()}{cause[1:]} at column {column}."


def is_cut_off(error: json.JSONDecodeError) -> bool:
    """Whether more text could have made the JSON valid."""
    rest = error.doc[error.pos :].strip()
    if error.msg.startswith("Unterminated string"):
        return True
    return len(rest) < _LONGEST_TOKEN and re.fullmatch(r"[-+.\\\w]*", rest) is not None


def _lines(source: Source, sniff: bool = False) -> Iterator[tuple[Span, bytes]]:
    source.stream.seek(source.start)
    offset, number = source.start, 0
    while line := source.stream.readline(MAX_RECORD_BYTES + 3):
        number += 1
        # Files that were joined with `cat` keep their byte-order marks.
        unmarked = line.removeprefix(codecs.BOM_UTF8).lstrip()
        data = unmarked.rstrip()
        if len(line) > MAX_RECORD_BYTES + 2:
            if sniff:
                return
            raise InputError(f"{source.path}:{number}: {TOO_LARGE}")
        if data:
            start = offset + len(line) - len(unmarked)
            yield Span(start, start + len(data), number), data
        offset += len(line)


def _is_record(data: bytes) -> bool:
    if not (data.startswith(b"{") and data.endswith(b"}")):
        return False
    try:
        value = json.loads(data.decode("latin-1"))
    except (ValueError, RecursionError):
        return False
    wraps = any(isinstance(value.get(key), list) for key in _WRAPPERS)
    return "steps" in value or ("id" in value and not wraps)


class _Scanner:
    """Walks the top of a JSON document through a window, so that only one record is in memory.

    The window is decoded as Latin-1, in which an offset in characters is an offset in bytes.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._decode = json.JSONDecoder().raw_decode
        self._text = ""
        self._base = source.start
        self._at = 0
        self._line = 1
        self._line_start = source.start

    def document(self) -> list[Span]:
        spans: list[Span] = []
        # Several roots in a row are what `jq` and `cat` leave.
        while character := self._peek():
            if character == "[":
                spans += self._list()
            elif character == "{":
                spans += self._object()
            else:
                raise self._error("not JSON records: expected a list, an object or one object a line.")
        return spans

    def _list(self) -> list[Span]:
        return [self._value()[0] for _ in self._parts("]")]

    def _object(self) -> list[Span]:
        start, line = self._base + self._at, self._line
        keys: set[str] = set()
        wrapped: list[Span] | None = None
        named: list[Span] = []
        for _ in self._parts("}"):
            if self._peek() != '"':
                raise self._expected("a key in double quotes")
            span = self._value()[0]
            key = json.loads(self._source.read(span.start, span.end).decode("utf-8", "replace"))
            keys.add(key)
            if self._peek() != ":":
                raise self._expected("':'")
            self._advance(self._at + 1)
            if wrapped is None and key in _WRAPPERS and self._peek() == "[":
                wrapped = self._list()
                continue
            span, value = self._value()
            if isinstance(value, dict) and _RECORD_FIELDS & value.keys():
                named.append(span._replace(name=key))
        if "steps" not in keys and (wrapped is not None or named):
            return named if wrapped is None else wrapped
        return [Span(start, self._base + self._at, line)]

    def _parts(self, closer: str) -> Iterator[None]:
        """Stops at each item of the list or object that opens here."""
        self._advance(self._at + 1)
        if self._peek() != closer:
            yield
            while self._peek() == ",":
                self._advance(self._at + 1)
                if self._peek() == closer:
                    raise self._error(f"not valid JSON: a comma stands before '{closer}'. Remove it.")
                yield
            if self._peek() != closer:
                raise self._expected(f"',' or '{closer}'")
        self._advance(self._at + 1)

    def _value(self) -> tuple[Span, Any]:
        self._peek()
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if is_cut_off(error) and self._read_more():
                    continue
                raise self._broken(error) from None
            except RecursionError:
                raise InputError(f"{self._source.path}:{self._line}: {TOO_DEEP}") from None
            except ValueError:
                raise self._error("a number has too many digits. Write it as a string.") from None
            if end - self._at > MAX_RECORD_BYTES:
                raise InputError(f"{self._source.path}:{self._line}: {TOO_LARGE}")
            # A number at the window's edge may go on.
            if len(self._text) - end >= _LONGEST_TOKEN or not self._read_more():
                span = Span(self._base + self._at, self._base + end, self._line)
                self._advance(end)
                return span, value

    def _peek(self) -> str:
        """The next character that is not white space; empty at the end of the file."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _advance(self, to: int) -> None:
        if breaks := self._text.count("\n", self._at, to):
            self._line += breaks
            self._line_start = self._base + self._text.rindex("\n", self._at, to) + 1
        self._at = to

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > MAX_RECORD_BYTES + _LONGEST_TOKEN:
            raise InputError(f"{self._source.path}:{self._line}: {TOO_LARGE}")
        end = self._base + len(self._text)
        wanted = max(_CHUNK, min(3 * held, MAX_RECORD_BYTES - held + _CHUNK))
        more = self._source.read(end, end + wanted).decode("latin-1")
        if more:
            self._text, self._base, self._at = self._text[self._at :] + more, self._base + self._at, 0
        return bool(more)

    def _broken(self, error: json.JSONDecodeError) -> _SyntaxError:
        self._advance(error.pos)
        if error.msg.startswith("Unterminated string") or not self._text[error.pos :].strip():
            return self._cut_off()
        return self._error(syntax_complaint(error, self._column()))

    def _expected(self, what: str) -> _SyntaxError:
        if not self._peek():
            return self._cut_off()
        return self._error(f"not valid JSON: expected {what} at column {self._column()}.")

    def _column(self) -> int:
        return self._base + self._at - self._line_start + 1

    def _cut_off(self) -> _SyntaxError:
        return self._error("the file ends in mid-record. Is it still being written?")

    def _error(self, cause: str) -> _SyntaxError:
        return _SyntaxError(f"{self._source.path}:{self._line}: {cause}")
