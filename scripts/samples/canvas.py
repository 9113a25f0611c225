"""A picture that is drawn large and then reduced, for smooth edges."""

import zxingcpp
from PIL import Image, ImageDraw, ImageFont

SIZE = 640, 400
INK = "#1d2330"

Box = tuple[float, float, float, float]

_SCALE = 3


class Canvas:
    def __init__(self, background: str) -> None:
        self._image = Image.new("RGB", (SIZE[0] * _SCALE, SIZE[1] * _SCALE), background)
        self._pen = ImageDraw.Draw(self._image)

    def box(self, box: Box, fill: str, radius: int = 0) -> None:
        self._pen.rounded_rectangle(_large(*box), radius * _SCALE, fill)

    def card(self, box: Box, fill: str, shadow: str, radius: int = 10) -> None:
        self.box((box[0] + 5, box[1] + 6, box[2] + 5, box[3] + 6), shadow, radius)
        self.box(box, fill, radius)

    def disc(self, x: float, y: float, radius: float, fill: str) -> None:
        self._pen.ellipse(_large(x - radius, y - radius, x + radius, y + radius), fill)

    def shape(self, fill: str, *coordinates: float) -> None:
        self._pen.polygon(_large(*coordinates), fill)

    def line(self, fill: str, width: int, *coordinates: float) -> None:
        self._pen.line(_large(*coordinates), fill, width * _SCALE, "curve")

    def text(self, x: float, y: float, text: str, size: int, fill: str = INK, anchor: str = "mm") -> None:
        self._pen.text((x * _SCALE, y * _SCALE), text, fill, ImageFont.load_default(size * _SCALE), anchor)

    def code(self, x: int, y: int, text: str, kind: str = "QRCode", module: int = 4, height: int = 0) -> None:
        """A real barcode, centred on the point. `height` cuts a linear one short."""
        code = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, kind))
        bars = Image.fromarray(zxingcpp.write_barcode_to_image(code, scale=module))
        if height:
            bars = bars.crop((0, bars.height // 3, bars.width, bars.height // 3 + 1))
        width, height = bars.width, height or bars.height
        large = bars.resize((width * _SCALE, height * _SCALE), Image.Resampling.NEAREST)
        self._image.paste(large, ((x - width // 2) * _SCALE, (y - height // 2) * _SCALE))

    def finished(self) -> Image.Image:
        small = self._image.reduce(_SCALE)
        return small.quantize(40, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)


def _large(*coordinates: float) -> list[float]:
    return [value * _SCALE for value in coordinates]
