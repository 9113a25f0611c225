"""An image in any terminal: two pixels to a cell."""

from PIL import Image
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip
from textual.widget import Widget


class HalfBlocks(Widget):
    """Draws the image pixel for pixel, so that a thin line stays a line."""

    _image: Image.Image | None = None

    @property
    def image(self) -> Image.Image | None:
        return self._image

    @image.setter
    def image(self, image: Image.Image | None) -> None:
        self._image = image
        self.refresh()

    def render_line(self, y: int) -> Strip:
        image, blank = self._image, self.rich_style
        if image is None or 2 * y >= image.height:
            return Strip.blank(self.size.width, blank)
        upper = _colours(image, 2 * y)
        lower = _colours(image, 2 * y + 1) if 2 * y + 1 < image.height else [blank.bgcolor] * image.width
        cells = [
            Segment("▀", Style.from_color(top, bottom)) for top, bottom in zip(upper, lower, strict=True)
        ]
        return Strip(cells, image.width).simplify().adjust_cell_length(self.size.width, blank)


def _colours(image: Image.Image, y: int) -> list[Color]:
    row = image.crop((0, y, image.width, y + 1)).tobytes()
    return [Color.from_rgb(*row[at : at + 3]) for at in range(0, len(row), 3)]
