"""Opens and saves the tools' images."""

import io
from pathlib import PurePath

from mcp.server.mcpserver import Image as Attachment
from PIL import Image, ImageColor, ImageOps, UnidentifiedImageError

from inspector.toolbox.folder import Folder

Saved = list[str | Attachment]

_MAX_PIXELS = 100_000_000
_TOO_LARGE = "the image is larger than the limit of 100 megapixels"
# Only formats that Pillow decodes itself: for some others it would start a program.
_READ = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_WRITTEN = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}


def load(folder: Folder, name: str) -> Image.Image:
    """Opens an image, turned upright and with white in place of transparency."""
    try:
        with Image.open(folder.file(name), formats=_READ) as opened:
            check_size(*opened.size)
            image = ImageOps.exif_transpose(opened).convert("RGBA")
    except Image.DecompressionBombError:
        raise ValueError(_TOO_LARGE) from None
    except (UnidentifiedImageError, SyntaxError, EOFError):
        raise ValueError(f"{name} is not a PNG, JPEG, GIF, WebP, BMP or TIFF image") from None
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def save(folder: Folder, name: str, image: Image.Image) -> Saved:
    """Writes the file, and gives the result that shows it."""
    if (kind := _WRITTEN.get(PurePath(name).suffix.lower())) is None:
        raise ValueError(f"{name} should end in {', '.join(_WRITTEN)}")
    if kind == "png" and (colours := image.getcolors(256)):
        # A palette is a third of the size. Median cut is exact when it is given room for every colour.
        paletted = image.quantize(len(colours), Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
        image = paletted if paletted.convert("RGB").tobytes() == image.tobytes() else image
    buffer = io.BytesIO()
    image.save(buffer, kind)
    folder.write(name, buffer.getvalue())
    return [f"Saved {name} ({image.width}x{image.height}).", Attachment(data=buffer.getvalue(), format=kind)]


def check_size(width: int, height: int) -> None:
    if width * height > _MAX_PIXELS:
        raise ValueError(_TOO_LARGE)


def rgb(color: str) -> tuple[int, ...]:
    try:
        return ImageColor.getrgb(color)[:3]
    except ValueError:
        raise ValueError(f"{color!r} is no colour. Use a CSS name or #rrggbb") from None
