"""Tells an image's size, and whether two are the same, without decoding them."""

import base64
import io
import struct
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from inspector.facts.images_seen import SeenImage
from inspector.images.roots import Roots

_PNG_HEAD = 40


class _Stored(NamedTuple):
    """An image's file, if it has one, and its length in bytes, give or take base64's padding."""

    file: Path | None
    length: int


_known: WeakKeyDictionary[SeenImage, _Stored | None] = WeakKeyDictionary()


def are_same(one: SeenImage | None, other: SeenImage | None, roots: Roots) -> bool | None:
    """Whether two images have the same bytes. None if one is missing."""
    try:
        if not (one and other and (a := _stored(one, roots)) and (b := _stored(other, roots))):
            return None
        return abs(a.length - b.length) <= 2 and _bytes(one, a) == _bytes(other, b)
    except (OSError, ValueError):
        return None


def size_of(image: SeenImage | None, roots: Roots) -> tuple[int, int] | None:
    from PIL import Image

    from inspector.images.loading import FORMATS

    try:
        if image and (stored := _stored(image, roots)):
            # A PNG file opens with its size, and decoding 200 screenshots in full takes a while.
            if image.span and image.source.startswith("iVBOR", body := image.span.body):
                head = image.span._replace(end=body + _PNG_HEAD).base64(image.source)[:32]
                width, height = struct.unpack(">II", base64.b64decode(head)[16:24])
                return (width, height) if width and height else None
            content = stored.file or io.BytesIO(_bytes(image, stored))
            with Image.open(content, formats=FORMATS) as opened:
                return opened.size
    except (OSError, ValueError, SyntaxError, EOFError, struct.error, Image.DecompressionBombError):
        pass
    return None


def _stored(image: SeenImage, roots: Roots) -> _Stored | None:
    if image not in _known:
        if image.span:
            text = image.span.base64(image.source)
            length = len("".join(text.split()) if "\n" in text else text) * 3 // 4
            _known[image] = _Stored(None, length)
        else:
            file = roots.find(image.reference)
            _known[image] = _Stored(file, file.stat().st_size) if file else None
    return _known[image]


def _bytes(image: SeenImage, stored: _Stored) -> bytes:
    if stored.file or not image.span:
        return stored.file.read_bytes() if stored.file else b""
    return base64.b64decode(image.span.base64(image.source) + "==")
