"""An image in any terminal, drawn with block characters."""

import os
from typing import Any

from PIL import Image
from textual.app import App
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from inspector.images.viewport import fit
from inspector.tui.themes import palette_of


def finest_samples() -> int:
    """How many samples across a cell the terminal can show. The Linux console's font has only half blocks."""
    from inspector.tui.resources.blocks import FINE

    return 1 if os.environ.get("TERM") == "linux" or os.environ.get("M3INSPECT_IMAGES") == "halves" else FINE


def block_lines(app: App[Any], image: Image.Image, samples: int) -> list[Strip]:
    """A line for each `2 * samples` rows of the image."""
    # NumPy is slow to import, and a run without images never needs it.
    from inspector.tui.resources.blocks import strips_of

    image = image.convert("L").convert("RGB") if app.no_color else image
    colour_system = "truecolor" if app.is_headless else app.console.color_system
    return strips_of(image, samples, colour_system, palette_of(app.current_theme).background)


def thumbnail_lines(app: App[Any], image: Image.Image, cells: tuple[int, int]) -> list[Strip]:
    """The whole image in at most so many columns and lines."""
    samples, (width, height) = finest_samples(), fit(image.size, (max(1, cells[0]), max(2, 2 * cells[1])))
    size = width * samples, (height + height % 2) * samples
    return block_lines(app, image.resize(size, Image.Resampling.HAMMING, reducing_gap=2.0), samples)


class BlockImage(Widget):
    """A widget for the lines from `block_lines` or `thumbnail_lines`. It takes no border or padding."""

    ALLOW_SELECT = False
    _lines: list[Strip] = []

    def show(self, lines: list[Strip]) -> None:
        self._lines = lines
        self.refresh()

    def show_thumbnail(self, image: Image.Image | None, cells: tuple[int, int]) -> None:
        """Takes the size of the image once that is fitted into the cells. Hides without an image."""
        self.display = image is not None
        if image:
            self.show(thumbnail_lines(self.app, image, cells))
            self.styles.width, self.styles.height = self._lines[0].cell_length, len(self._lines)

    def render_lines(self, crop: Region) -> list[Strip]:
        """Skips Textual's own pass over every segment, which has nothing to add here."""
        lines = [self.render_line(y) for y in crop.line_range]
        return [
            line.crop(crop.x, crop.right)
            if line.cell_length >= crop.right
            else line.crop_extend(crop.x, crop.right, self.rich_style)
            for line in lines
        ]

    def render_line(self, y: int) -> Strip:
        return self._lines[y] if y < len(self._lines) else Strip.blank(self.size.width, self.rich_style)
