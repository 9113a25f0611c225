"""Writes a changed JSON value in the style of the text it came from, keeping every part that is unchanged."""

import json
import re
from functools import cached_property
from typing import Any, NamedTuple

from inspector.core.errors import InputError
from inspector.core.jsontext import encodable, leaves, parse_typed_json

_SPACE = re.compile(r"[ \t\r\n]*")
STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')


class WrittenNumber(float):
    """A number that remembers its text, such as `1.10` or `1e400`, wherever an edit moves it."""

    text: str


def _written_number(text: str) -> WrittenNumber:
    number = WrittenNumber(text)
    number.text = text
    return number


_DECODER = json.JSONDecoder(parse_float=_written_number)


class _Member(NamedTuple):
    """A member of an object or an item of a list, and where it stands in the text."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def parsed(data: bytes) -> Any:
    """A record's value, with its numbers as `WrittenNumber`s."""
    return _DECODER.decode(data.decode("utf-8", "surrogatepass"))


def typed_value(text: str) -> Any:
    """JSON that a person typed, with its numbers as typed. Raises ValueError with words for that person."""
    parse_typed_json(text)
    return _DECODER.decode(text)


def typed_or_text(text: str) -> Any:
    """What a person means by `3`, `[1, 2]` or `Oslo`: JSON if it is that, else the text."""
    try:
        return typed_value(text)
    except ValueError as error:
        if text.startswith(('"', "[", "{")):
            raise InputError(f"the value is {error}") from None
        return text


def json_text(value: Any, indent: int | None = None) -> str:
    """The value as JSON, with each `WrittenNumber` as it was written."""
    writer = _Writer("{}" if indent is None else f'{{\n{" " * indent}"": 0\n}}', spaced=True)
    return writer.fresh(value, None if indent is None else "")


def restyled(original: bytes, value: Any) -> bytes:
    """Indentation, separators, escapes and the spelling of untouched numbers and strings all stay."""
    return restyled_text(original.decode("utf-8", "surrogatepass"), value).encode("utf-8", "surrogatepass")


def restyled_text(original: str, value: Any) -> str:
    text = original.strip()
    whole = _Member(None, _DECODER.decode(text), 0, 0, len(text))
    indent = text[:-1].rpartition("\n")[2] if "\n" in text else None
    start = original.index(text[0])
    return original[:start] + _Writer(text).changed(whole, value, indent) + original[start + len(text) :]


def _exact(value: Any) -> str:
    """Unlike `==`, this tells 1 from true and 1.0, and finds NaN equal to itself."""
    return json.dumps(value)


def _has_same_numbers(old: Any, new: Any) -> bool:
    """Whether two equal values also spell their numbers alike. A plain float has no spelling to compare."""
    return all(
        getattr(was, "text", None) == now.text
        for (_, was), (_, now) in zip(leaves(old), leaves(new), strict=False)
        if isinstance(now, WrittenNumber)
    )


class _Writer:
    """A JSON writer with the layout and the escapes of one text."""

    def __init__(self, text: str, spaced: bool = False) -> None:
        self._text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._ascii = text.isascii() and re.search(r"\\u(?!00[01]|d[89a-f]..(?!\\u))", text) is not None
        self._colon = ": " if spaced or re.match(r'\{\s*"[^"]*": ', text) else ":"
        self._comma = ", " if self._colon == ": " else ","
        lines = text.split("\n")
        first, last = (
            len(line) - len(line.lstrip(" \t")) for line in (lines[min(1, len(lines) - 1)], lines[-1])
        )
        self._unit = lines[1][min(last, first) : first] if len(lines) > 1 else ""

    def changed(self, old: _Member, new: Any, indent: str | None) -> str:
        """The text of `new` in the place of `old`. `indent` is that of its line, and None within a line."""
        text = self._text
        if _exact(old.value) == _exact(new) and _has_same_numbers(old.value, new):
            return text[old.value_start : old.end]
        if not (isinstance(new, dict | list) and type(old.value) is type(new) and old.value and new):
            return self.fresh(new, indent)
        members = self._members(old)
        opening, closing = text[old.value_start : members[0].start], text[members[-1].end : old.end]
        inner = opening.rpartition("\n")[2] if "\n" in opening else None
        separator = "," + opening[1:] if inner is not None else self._comma
        if len(members) > 1:
            separator = text[members[0].end : members[1].start]
        parts = (
            self._object(members, new, inner) if isinstance(new, dict) else self._list(members, new, inner)
        )
        return opening + separator.join(parts) + closing

    def fresh(self, value: Any, indent: str | None) -> str:
        """The text of a value that replaces none."""
        if isinstance(value, WrittenNumber):
            return value.text
        if isinstance(value, str) and value in self._escaped_strings:
            return self._escaped_strings[value]
        if not (value and isinstance(value, dict | list | tuple)):
            return encodable(json.dumps(value, ensure_ascii=self._ascii))
        inner = None if indent is None else indent + self._unit
        if isinstance(value, dict):
            brackets, parts = "{}", [self._fresh_member(key, item, inner) for key, item in value.items()]
        else:
            brackets, parts = "[]", [self.fresh(item, inner) for item in value]
        if inner is None:
            return brackets[0] + self._comma.join(parts) + brackets[1]
        line = self._newline + inner
        return f"{brackets[0]}{line}{f',{line}'.join(parts)}{self._newline}{indent}{brackets[1]}"

    @cached_property
    def _escaped_strings(self) -> dict[str, str]:
        """How the text spells each of its strings that holds an escape."""
        return {json.loads(text): text for text in STRING.findall(self._text) if "\\" in text}

    def _fresh_member(self, key: str, value: Any, indent: str | None) -> str:
        return self.fresh(str(key), None) + self._colon + self.fresh(value, indent)

    def _object(self, members: list[_Member], new: dict[str, Any], indent: str | None) -> list[str]:
        by_key = {member.key: member for member in members}
        return [
            self._text[member.start : member.value_start] + self.changed(member, value, indent)
            if (member := by_key.get(key))
            else self._fresh_member(key, value, indent)
            for key, value in new.items()
        ]

    def _list(self, members: list[_Member], new: list[Any], indent: str | None) -> list[str]:
        """An item takes the text of an equal one; else it is a change of the next that is left over."""
        equal: dict[str, list[_Member]] = {}
        for member in members:
            equal.setdefault(_exact(member.value), []).append(member)
        kept = [same.pop(0) if (same := equal.get(_exact(item))) else None for item in new]
        spare = iter(sorted((member for rest in equal.values() for member in rest), key=lambda m: m.start))
        return [
            self.changed(old, item, indent) if (old := own or next(spare, None)) else self.fresh(item, indent)
            for item, own in zip(new, kept, strict=True)
        ]

    def _members(self, container: _Member) -> list[_Member]:
        text, members, at = self._text, [], container.value_start
        while text[at] not in "]}":
            key, start = None, self._skip(at + 1)
            value_start = start
            if isinstance(container.value, dict):
                key, colon = _DECODER.raw_decode(text, start)
                value_start = self._skip(self._skip(colon) + 1)
            value, end = _DECODER.raw_decode(text, value_start)
            members.append(_Member(key, value, start, value_start, end))
            at = self._skip(end)
        return members

    def _skip(self, at: int) -> int:
        space = _SPACE.match(self._text, at)
        return space.end() if space else at
