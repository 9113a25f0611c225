"""Finds the base64 images inside a text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from inspector.core.text.patterns import lazy_pattern

# How PNG, JPEG, GIF and WebP files begin in base64; JSON may have escaped the slashes.
_START = lazy_pattern(r"data:image\\?/[\w.+-]{1,20};base64,|iVBORw0KGg|\\?/9j\\?/|R0lGOD|UklGR")
# Searching for plain strings is many times quicker, which a result of 50 MB needs.
_MARKS = ("data:image", "iVBORw0KGg", "/9j", "R0lGOD", "UklGR")
_BODY = lazy_pattern(
    r"(?:[A-Za-z0-9+/]++|\\/)*+(?:(?<=[A-Za-z0-9+/]{60})(?:\\n|\r?\n)[A-Za-z0-9+/]{60,}+)*+={0,2}"
)
_SHORTEST = 40


class EmbeddedImage(NamedTuple):
    """The place of a base64 image in a text. `body` is where it starts, after any `data:` prefix."""

    start: int
    body: int
    end: int

    def base64(self, text: str) -> str:
        body = text[self.body : self.end]
        return body.replace("\\n", "").replace("\\/", "/") if "\\" in body else body


def embedded_images(text: str) -> Iterator[EmbeddedImage]:
    at = 0
    while (near := _next_mark(text, at)) is not None:
        # A slash may have its backslash before it.
        start = _START.match(text, max(at, near - 1)) or _START.match(text, near)
        at = near + 1
        if start:
            at, image = _image_at(text, start)
            if image:
                yield image


def _next_mark(text: str, at: int) -> int | None:
    """It looks in growing stretches, so that the inside of an image is not searched for each other mark."""
    length = 1024
    while at < len(text):
        places = [text.find(mark, at, at + length + len(mark) - 1) for mark in _MARKS]
        if max(places) >= 0:
            return min(place for place in places if place >= 0)
        at, length = at + length, 4 * length
    return None


def _image_at(text: str, start: re.Match[str]) -> tuple[int, EmbeddedImage | None]:
    """The position at which the search continues, and the image if one starts here."""
    is_uri = start.group().startswith("data:")
    body = start.end() if is_uri else start.start()
    match = _BODY.match(text, body)
    end = max(start.end(), match.end() if match else 0)
    inside_word = not is_uri and body > 0 and text[body - 1].isalnum() and text[body - 2 : body] != "\\n"
    return end, EmbeddedImage(
        start.start(), body, end
    ) if end - body >= _SHORTEST and not inside_word else None


def fold_images(text: str) -> str:
    """The text with each embedded image replaced by a short mention."""
    if len(text) < _SHORTEST or not any(map(text.__contains__, _MARKS)):
        return text
    parts, at = [], 0
    for image in embedded_images(text):
        size = (image.end - image.body) * 3 / 4
        parts += [text[at : image.start], f"‹image, {size / 1000:,.1f} kB›"]
        at = image.end
    return "".join([*parts, text[at:]])
