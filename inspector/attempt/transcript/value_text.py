"""Writes arguments and results for reading: without JSON's quotes and escapes, with images folded."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from inspector.core.jsontext import children
from inspector.core.text.embedded_images import fold_images

LARGEST_UNPACKED = 4_000_000
"""A longer result is shown as it is stored."""
KEY = re.compile(r"(?m)(?:^ *(?:- )*|\{|, |  )([^\s\"{}\[\],:]{1,60}:)(?= |$)")
"""Finds the keys in what this module writes."""

_RESULT_PARTS = {"text_parts", "json_parts", "images"}
# A string keeps its quotes where it could be taken for another type, or for more than one value.
_NEEDS_QUOTES = re.compile(r"^(?:|true|false|null|[-+]?[\d.]+(?:e[-+]?\d+)?|[\s\"\[{].*)\Z|\s\Z", re.DOTALL)
_SEPARATORS = re.compile(r", |: |[\]}]")
_LONGEST_INLINE = 100
_LONGEST_INLINE_TEXT = 10_000
_DEEPEST = 200


@dataclass(frozen=True, slots=True)
class _WrittenNumber:
    """A decimal as the result spells it, so that a price of 19.20 is shown and found as that."""

    digits: str


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(value := dict(members)) < len(members):
        raise ValueError("A repeated key would hide a value.")
    return value


def unpacked(result: str) -> Any:
    """The value that a result holds as JSON, or else the result. M³-Bench's wrapper of parts is taken off."""
    if len(result) > LARGEST_UNPACKED or not re.match(r"\s*[\[{]", result):
        return result
    try:
        value = json.loads(result, parse_float=_WrittenNumber, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        return result
    if not (isinstance(value, dict) and value.keys() - {"images"} and value.keys() <= _RESULT_PARTS):
        return value
    groups = (group if isinstance(group, list) else [group] for group in value.values())
    parts = [unpacked(part) if isinstance(part, str) else part for group in groups for part in group]
    parts = [part for part in parts if part is not None]
    return parts[0] if len(parts) == 1 else "\n".join(map(outline, parts)) or "(empty)"


def outline(value: Any) -> str:
    """One member a line, indented by depth. Short containers stay on one line; a text keeps its lines."""
    return fold_images(value) if isinstance(value, str) else "\n".join(_lines(value, 0))


def inline(value: Any, limit: int) -> str:
    """On one line, without the outer braces. It stops soon after `limit` characters."""
    pieces = _members(value, 0) if value and isinstance(value, dict) else _pieces(value, 0)
    return "".join(_until(pieces, limit))


def _pieces(value: Any, depth: int) -> Iterator[str]:
    if not isinstance(value, dict | list):
        yield _scalar(value, is_inline=True)
    elif depth > _DEEPEST:
        yield "…"
    else:
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        yield opening
        yield from _members(value, depth)
        yield closing


def _members(value: Any, depth: int) -> Iterator[str]:
    for n, (key, item) in enumerate(children(value)):
        yield (", " if n else "") + (f"{key}: " if isinstance(key, str) else "")
        yield from _pieces(item, depth + 1)


def _lines(value: Any, depth: int) -> Iterator[str]:
    if not value or not isinstance(value, dict | list) or depth > _DEEPEST:
        yield inline(value, _LONGEST_INLINE)
        return
    for key, item in children(value):
        head = f"{key}:" if isinstance(key, str) else "-"
        if isinstance(item, dict | list):
            short = "".join(_until(_pieces(item, depth), _LONGEST_INLINE))
            is_short = len(short) <= _LONGEST_INLINE and "\n" not in short
            lines = [short] if is_short else [*_lines(item, depth + 1)]
        else:
            text = _scalar(item, is_inline=False)
            lines, is_short = text.split("\n"), "\n" not in text
        if is_short or head == "-":
            head = f"{head} {lines.pop(0)}"
        yield head
        yield from (f"  {line}" for line in lines)


def _until(pieces: Iterator[str], limit: int) -> Iterator[str]:
    for piece in pieces:
        yield piece
        if (limit := limit - len(piece)) < 0:
            return


def _scalar(value: Any, is_inline: bool) -> str:
    if isinstance(value, _WrittenNumber):
        return value.digits
    if not isinstance(value, str):
        return json.dumps(value)
    text = fold_images(value[: LARGEST_UNPACKED if is_inline else None]) if len(value) > 40 else value
    text = text[:_LONGEST_INLINE_TEXT] if is_inline else text
    if "\n" in text and not is_inline:
        return text
    is_unclear = _NEEDS_QUOTES.search(text) or (is_inline and _SEPARATORS.search(text))
    return f'"{text}"' if is_unclear else text
