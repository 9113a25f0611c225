"""Reads and makes barcodes and QR codes."""

from typing import Any, Literal

from PIL import Image

from inspector.core.errors import InputError
from inspector.toolbox.folder import Folder
from inspector.toolbox.pixels import Saved, load, save

try:
    import zxingcpp
except ImportError:
    raise InputError(
        "the barcodes server needs zxing-cpp. Run `pip install zxing-cpp`; on musl that needs a C++ compiler."
    ) from None


def read(folder: Folder, path: str) -> dict[str, Any]:
    """Decode every barcode and QR code in an image, from left to right, each with its box."""
    codes: list[dict[str, Any]] = []
    for code in zxingcpp.read_barcodes(load(folder, path)):
        at = code.position
        corners = at.top_left, at.top_right, at.bottom_left, at.bottom_right
        xs, ys = [corner.x for corner in corners], [corner.y for corner in corners]
        box = {"x1": min(xs), "y1": min(ys), "x2": max(xs), "y2": max(ys)}
        codes.append({"text": code.text, "format": code.format.name, "box": box})
    return {"codes": sorted(codes, key=lambda code: (code["box"]["x1"], code["box"]["y1"]))}


def make(
    folder: Folder,
    text: str,
    output_path: str,
    format: Literal["QRCode", "DataMatrix", "Code128", "EAN13"] = "QRCode",
) -> Saved:
    """Draw a barcode or QR code that holds the text."""
    try:
        code = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, format))
    except RuntimeError as error:
        raise ValueError(str(error)) from None
    return save(
        folder, output_path, Image.fromarray(zxingcpp.write_barcode_to_image(code, scale=4)).convert("RGB")
    )


READING = (read,)
WRITING = (make,)
