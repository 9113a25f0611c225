"""Decodes a picture from its file or its base64, and refuses one of more than 100 megapixels."""

from __future__ import annotations

import base64
import io
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.core.errors import reason
from inspector.images.pictures import Picture
from inspector.images.roots import Roots

if TYPE_CHECKING:
    from PIL import Image

MAX_PIXELS = 100_000_000
# Only formats that Pillow decodes itself: for some others it would start a program.
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_LONGEST_SIDE = 2048
_TOO_LARGE = "the image is larger than the limit of 100 megapixels"

# The limit is checked below, with a message of our own.
warnings.filterwarnings("ignore", ".*could be decompression bomb", RuntimeWarning)


@dataclass(frozen=True)
class LoadedImage:
    """A decoded image, or the `problem` that prevented decoding. `size` is that before any reduction."""

    image: Image.Image | None = None
    size: tuple[int, int] = (0, 0)
    problem: str = ""
    tried: tuple[Path, ...] = ()


def load_picture(picture: Picture, roots: Roots, longest_side: int | None = _LONGEST_SIDE) -> LoadedImage:
    """Reduced to `longest_side`; with None, every pixel is kept."""
    path = None
    if (encoded := picture.encoded) is None:
        found = roots.resolve(picture.reference or "")
        if (path := found.path) is None:
            problem = f"not found: {found.refusal}" if found.refusal else "not found"
            return LoadedImage(problem=problem, tried=found.tried)
    # Not before, so that the app starts without Pillow where the images are missing.
    from PIL import Image, UnidentifiedImageError

    try:
        source = path or io.BytesIO(base64.b64decode(f"{encoded}=="))
        with Image.open(source, formats=FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                return LoadedImage(problem=_TOO_LARGE)
            return _decoded(opened, longest_side)
    except Image.DecompressionBombError:
        return LoadedImage(problem=_TOO_LARGE)
    except UnidentifiedImageError:
        return LoadedImage(problem="not a PNG, JPEG, GIF, WebP, BMP or TIFF image")
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        return LoadedImage(problem=f"the image cannot be read: {reason(error)}")


def _decoded(image: Image.Image, longest_side: int | None) -> LoadedImage:
    from PIL import Image, ImageOps

    ImageOps.exif_transpose(image, in_place=True)
    size = image.size
    if image.mode.startswith("I;16"):
        # Converting would cut the values off at 255, which makes most such images white.
        image = image.convert("I").point(lambda value: value / 256)
    if image.mode not in ("RGB", "L"):
        image = image.convert("RGBA")
    if longest_side:
        image.thumbnail((longest_side, longest_side))
    if image.mode == "RGB":
        image.load()
        return LoadedImage(image, size)
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image if image.mode == "RGBA" else None)
    return LoadedImage(flat, size)
