"""Walks the top of a JSON document of any size, and says where its records lie."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from inspector.core.errors import InputError
from inspector.core.text.patterns import lazy_pattern
from inspector.formats.files.source import Source
from inspector.formats.limits import MAX_RECORD_BYTES, TOO_DEEP, TOO_LARGE, RefusedError

WRAPPERS = ("data", "items", "results", "predictions")
_RECORD_FIELDS = frozenset({"id", "steps", "question"})
_CHUNK = 1024 * 1024
_SPACE = lazy_pattern(r"[ \t\r\n]*")
# Further than this from the end of the text read so far, a syntax error is not due to the cut.
_LONGEST_TOKEN = 16


class ByteSpan(NamedTuple):
    """The bytes of one record."""

    start: int
    end: int
    line: int
    name: str | None = None
    """The record's key, where the root is an object from id to record."""


class BrokenJsonError(InputError):
    """The document is not valid JSON."""


class TopLevelValue(NamedTuple):
    """An object at the top of a document, or an item of a list there."""

    span: ByteSpan
    key: str = ""
    parts: tuple[ByteSpan, ...] = ()
    """The items of the list under `key`, which can be read one at a time."""


def syntax_complaint(error: json.JSONDecodeError, column: int) -> str:
    """What is wrong with the JSON, for a message that already names the file and the line."""
    cause = re.sub(r"( starting)? at$", "", error.msg)
    return f"not valid JSON: {cause[0].lower()}{cause[1:]} at column {column}."


def is_cut_off(error: json.JSONDecodeError) -> bool:
    """Whether more text could have made the JSON valid."""
    if error.msg.startswith("Unterminated string"):
        return True
    rest = error.doc[error.pos :].strip()
    return len(rest) < _LONGEST_TOKEN and re.fullmatch(r"[-+.\\\w]*", rest) is not None


class Scanner:
    """Finds the records of a JSON document through a moving window, so that only one is in memory.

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

    def document(self) -> list[ByteSpan]:
        """Where each native record lies."""
        return [span for is_list in self._tops() for span in (self._list() if is_list else self._object())]

    def roots(self, long_lists: Collection[str]) -> Iterator[TopLevelValue]:
        """The values at the top, whatever they hold."""
        for is_list in self._tops():
            if is_list:
                yield from (TopLevelValue(self._value()[0]) for _ in self._parts("]"))
                continue
            start, line, name = self._base + self._at, self._line, ""
            parts: list[ByteSpan] = []
            for key in self._keys():
                if not parts and key in long_lists and self._peek() == "[":
                    name, parts = key, self._list()
                else:
                    self._value()
            yield TopLevelValue(ByteSpan(start, self._base + self._at, line), name, tuple(parts))

    def _tops(self) -> Iterator[bool]:
        """Stops at each root, and says whether it is a list. `jq` and `cat` leave several in a row."""
        while character := self._peek():
            if character not in "[{":
                raise self._error("not JSON records: expected a list, an object or one object a line.")
            yield character == "["

    def _keys(self) -> Iterator[str]:
        """Stops at each value of the object that opens here."""
        for _ in self._parts("}"):
            if self._peek() != '"':
                raise self._expected("a key in double quotes")
            span = self._value()[0]
            key = json.loads(self._source.read(span.start, span.end).decode("utf-8", "replace"))
            if self._peek() != ":":
                raise self._expected("':'")
            self._advance(self._at + 1)
            yield key

    def _list(self) -> list[ByteSpan]:
        return [self._value()[0] for _ in self._parts("]")]

    def _object(self) -> list[ByteSpan]:
        start, line = self._base + self._at, self._line
        keys: set[str] = set()
        wrapped: list[ByteSpan] | None = None
        named: list[ByteSpan] = []
        for key in self._keys():
            keys.add(key)
            if wrapped is None and key in WRAPPERS and self._peek() == "[":
                wrapped = self._list()
                continue
            span, value = self._value()
            if isinstance(value, dict) and _RECORD_FIELDS & value.keys():
                named.append(span._replace(name=key))
        if "steps" not in keys and (wrapped is not None or named):
            return named if wrapped is None else wrapped
        if self._base + self._at - start > MAX_RECORD_BYTES:
            raise RefusedError(f"{self._source.path}:{line}: {TOO_LARGE}")
        return [ByteSpan(start, self._base + self._at, line)]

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

    def _value(self) -> tuple[ByteSpan, Any]:
        self._peek()
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if not (is_cut_off(error) and self._has_more()):
                    raise self._broken(error) from None
                # The error holds the window, which is not to be in memory twice.
                error.doc, error.__traceback__ = "", None
                self._read_more()
                continue
            except RecursionError:
                raise RefusedError(f"{self._source.path}:{self._line}: {TOO_DEEP}") from None
            except ValueError:
                raise self._error("a number has too many digits. Write it as a string.") from None
            if end - self._at > MAX_RECORD_BYTES:
                raise RefusedError(f"{self._source.path}:{self._line}: {TOO_LARGE}")
            # A number at the window's edge may go on.
            if len(self._text) - end >= _LONGEST_TOKEN or not self._read_more():
                span = ByteSpan(self._base + self._at, self._base + end, self._line)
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

    def _has_more(self) -> bool:
        end = self._base + len(self._text)
        return bool(self._source.read(end, end + 1))

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > MAX_RECORD_BYTES + _LONGEST_TOKEN:
            raise RefusedError(f"{self._source.path}:{self._line}: {TOO_LARGE}")
        end = self._base + len(self._text)
        wanted = max(_CHUNK, min(3 * held, MAX_RECORD_BYTES - held + _CHUNK))
        if not self._has_more():
            return False
        # Reading the held part again spares a copy of the whole window.
        self._base, self._at, self._text = self._base + self._at, 0, ""
        self._text = self._source.read(self._base, end + wanted).decode("latin-1")
        return True

    def _broken(self, error: json.JSONDecodeError) -> BrokenJsonError:
        self._advance(error.pos)
        if error.msg.startswith("Unterminated string") or not self._text[error.pos :].strip():
            return self._cut_off()
        return self._error(syntax_complaint(error, self._column()))

    def _expected(self, what: str) -> BrokenJsonError:
        if not self._peek():
            return self._cut_off()
        return self._error(f"not valid JSON: expected {what} at column {self._column()}.")

    def _column(self) -> int:
        return self._base + self._at - self._line_start + 1

    def _cut_off(self) -> BrokenJsonError:
        return self._error("the file ends in mid-record. Is it still being written?")

    def _error(self, cause: str) -> BrokenJsonError:
        return BrokenJsonError(f"{self._source.path}:{self._line}: {cause}")
