"""Summarises a call's arguments in a few columns of the terminal."""

import os
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from rich.style import Style
from rich.text import Text

from inspector.core.jsontext import Path, children
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import is_file_path, value_text
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Side, file_name
from inspector.values.differences import Difference
from inspector.values.geometry import shape_of

_MOST_VALUES = 40
_LONGEST_VALUE = 120
_LEAST_ROOM = 14
_LEAST_CONTEXT = 3

_Changes = Mapping[Path | None, Difference]


class _ArgumentPiece(NamedTuple):
    key: str
    value: Any
    difference: Difference | None
    words: str = ""
    """What stands for the value, if it is a shape or a short list."""

    @property
    def rank(self) -> tuple[bool, bool, bool]:
        return (
            not self.difference,
            not (self.difference and self.difference.is_mistake),
            is_file_path(self.value),
        )


def argument_summary(
    arguments: Any,
    changed: _Changes,
    with_keys: bool,
    palette: Palette,
    side: Side = "model",
    room: int = _LONGEST_VALUE,
    shapes: Mapping[Path, str] | None = None,
) -> Text:
    """The arguments' values on one line. Those that differ come first, with the part that differs marked.

    `shapes` has words to stand for the coordinates at some paths.
    """
    if arguments in (None, {}):
        return Text("no arguments", f"italic {palette.muted}")
    pieces = islice(_pieces(arguments, (), changed, None, shapes or {}), _MOST_VALUES)
    text, items = Text(), sorted(pieces, key=lambda item: item.rank)
    share = max(room // max(1, sum(bool(item.difference) for item in items)), min(room, 2 * _LEAST_ROOM))
    mark = Style(color=palette.side(side), bold=True) + palette.wash(palette.side(side), 0.16)
    for item in items:
        key = f"{one_line(item.key, 30)}=" if item.key and (with_keys or item.difference) else ""
        if item.difference:
            before, part, after = (
                ("", item.words, "") if item.words else _around_change(item.value, item.difference)
            )
            # The first key gives way to the part that differs, and then what stands before that part.
            # A later one stays, or `5` and `0` would read as one value.
            key = key if text or len(key) + min(len(part) + len(before), _LEAST_ROOM // 2) < share else ""
            kept = max(_LEAST_CONTEXT, share - len(key) - len(part) - min(len(after), 6) - 2)
            before = before if len(before) <= kept + 1 else f"{before[0]}…{before[1 - kept :]}"
            after = after if len(after) <= max(8, share - len(key + before + part)) else f"{after[:6]}…"
            text.append(key, palette.muted).append(one_line(before)).append(one_line(part), mark)
            text.append(f"{one_line(after)} ")
        else:
            words = item.words or (
                file_name(item.value) if is_file_path(item.value) else value_text(item.value)
            )
            text.append(key, palette.muted)
            text.append(f"{one_line(words, _LONGEST_VALUE)} ", palette.muted if changed else palette.text)
    text.rstrip()
    return text


def _pieces(
    value: Any, path: Path, changed: _Changes, difference: Difference | None, shapes: Mapping[Path, str]
) -> Iterator[_ArgumentPiece]:
    difference = changed.get(path, difference)
    key = path[-1] if path and isinstance(path[-1], str) else ""
    if not (value and isinstance(value, dict | list)):
        yield _ArgumentPiece(key, value, difference)
        return
    # A shape, or a short list of numbers such as a colour, reads best as one value.
    joined = shape.fields if (shape := shape_of(value, path)) else ()
    if isinstance(value, list) and len(value) <= 4 and all(isinstance(item, int | float) for item in value):
        joined = tuple(range(len(value)))
    if joined:
        own = next(filter(None, (changed.get((*path, part)) for part in joined)), difference)
        if shape and path in shapes:
            yield _ArgumentPiece("", None, own, shapes[path])
        else:
            yield _ArgumentPiece(key, None, own, ",".join(value_text(value[part]) for part in joined))
    for part, item in children(value):
        if part not in joined:
            yield from _pieces(item, (*path, part), changed, difference, shapes)


def _around_change(value: Any, difference: Difference) -> tuple[str, str, str]:
    """The value's text before, in and after the part that differs: whole words, or an id's characters."""
    text, both = value_text(value), [value_text(difference.gold), value_text(difference.model)]
    is_long = isinstance(value, str) or len(text) > _LEAST_ROOM // 2
    if not (is_long and text in both and type(difference.gold) is type(difference.model)):
        return "", text, ""
    start = len(os.path.commonprefix(both))  # noqa: RUF071 - not paths
    end = len(text) - len(os.path.commonprefix([one[start:][::-1] for one in both]))  # noqa: RUF071
    for _ in range(_LEAST_ROOM):
        start -= start > 0 and text[start - 1].isalpha()
        end += text[end : end + 1].isalpha()
    return text[:start], text[start:end], text[end:]
