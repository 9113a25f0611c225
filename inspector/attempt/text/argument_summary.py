"""Summarises a call's arguments in a few columns of the terminal."""

import os
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from rich.text import Text

from inspector.core.jsontext import Path, children
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import value_text
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import file_name
from inspector.values.differences import Difference
from inspector.values.geometry import shape_of

_MOST_VALUES = 40
_SHARED_START = 16


class _ArgumentPiece(NamedTuple):
    same: bool
    is_file: bool
    key: str
    text: str


def argument_summary(
    arguments: Any, changed: Mapping[Path | None, Difference], with_keys: bool, palette: Palette
) -> Text:
    """The arguments' values on one line. Those that differ come first, with their keys; file names last."""
    if arguments in (None, {}):
        return Text("no arguments", f"italic {palette.muted}")
    text = Text()
    for item in sorted(
        islice(_items(arguments, (), changed, False), _MOST_VALUES), key=lambda item: item[:2]
    ):
        text.append(
            f"{one_line(item.key, 30)}=" if item.key and (with_keys or not item.same) else "", palette.muted
        )
        text.append(one_line(item.text, 120) + " ", palette.muted if item.same and changed else palette.text)
    text.rstrip()
    return text


def _items(
    value: Any, path: Path, changed: Mapping[Path | None, Difference], differs: bool
) -> Iterator[_ArgumentPiece]:
    differs = differs or path in changed
    key = path[-1] if path and isinstance(path[-1], str) else ""
    if not (value and isinstance(value, dict | list)):
        is_file = isinstance(value, str) and "/" in value and " " not in value and "." in value[-5:]
        yield _ArgumentPiece(
            not differs, is_file, key, file_name(value) if is_file else _from_change(value, changed.get(path))
        )
        return
    # A shape, or a short list of numbers such as a colour, reads best as one value.
    joined = shape.fields if (shape := shape_of(value, path)) else ()
    if isinstance(value, list) and len(value) <= 4 and all(isinstance(item, int | float) for item in value):
        joined = tuple(range(len(value)))
    if joined:
        same = not (differs or any((*path, part) in changed for part in joined))
        yield _ArgumentPiece(same, False, key, ",".join(value_text(value[part]) for part in joined))
    for part, item in children(value):
        if part not in joined:
            yield from _items(item, (*path, part), changed, differs)


def _from_change(value: Any, difference: Difference | None) -> str:
    """Two strings that begin alike are shown from just before their first difference."""
    if difference and isinstance(difference.gold, str) and isinstance(difference.model, str):
        shared = len(os.path.commonprefix([difference.gold, difference.model]))  # noqa: RUF071 - not paths
        if shared > _SHARED_START:
            return f"…{value_text(value[shared - 6 :])[1:]}"
    return value_text(value)
