"""Tells an image's size, and whether two are the same, without decoding them."""

import base64
import filecmp
import io
from pathlib import Path

from inspector.facts.images_seen import SeenImage
from inspector.images.roots import Roots


def are_same(one: SeenImage | None, other: SeenImage | None, roots: Roots) -> bool | None:
    """Whether two images have the same bytes. None if one is missing."""
    if one is None or other is None:
        return None
    if one.span and other.span:
        return one.span.base64(one.source) == other.span.base64(other.source)
    try:
        a, b = _content(one, roots), _content(other, roots)
        if isinstance(a, Path) and isinstance(b, Path):
            return a == b or filecmp.cmp(a, b, shallow=False)
        return _bytes(a) == _bytes(b) if a and b else None
    except (OSError, ValueError):
        return None


def size_of(image: SeenImage | None, roots: Roots) -> tuple[int, int] | None:
    from PIL import Image

    from inspector.images.loading import FORMATS

    try:
        if content := image and _content(image, roots):
            with Image.open(content, formats=FORMATS) as opened:
                return opened.size
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
        pass
    return None


def _content(image: SeenImage, roots: Roots) -> Path | io.BytesIO | None:
    if image.span:
        return io.BytesIO(base64.b64decode(image.span.base64(image.source) + "=="))
    return roots.resolve(image.reference).path


def _bytes(content: Path | io.BytesIO) -> bytes:
    return content.read_bytes() if isinstance(content, Path) else content.getvalue()
