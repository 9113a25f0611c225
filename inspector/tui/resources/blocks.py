"""Turns an image into cells of block characters, each with a foreground and a background colour.

A photo gives nearly every cell colours of its own. A Rich style for each takes ten times longer than
formatting the numbers, so lines write their own escape sequences. Styles are only made where Textual asks
for segments, as for a screenshot.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rich.color import Color, ColorSystem
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

FINE = 4
"""Samples across a cell for the finer characters. A cell is twice as high."""

Cells = NDArray[np.int32]
"""Rows of cells. A cell is a code point, then its foreground's values, then its background's."""

# Upper left, upper right, lower left and lower right. The other seven quadrant characters are the inverses.
_QUADRANTS = {"▀": "1100", "▌": "1010", "▘": "1000", "▝": "0100", "▖": "0010", "▗": "0001", "▚": "1001"}
_LOWER_EIGHTHS = {"▁": 1, "▂": 2, "▃": 3, "▅": 5, "▆": 6, "▇": 7}
_LEFT_QUARTERS = {"▎": 1, "▊": 3}
# Another character must fit this much better than a half block, so that flat areas stay plain.
_MARGIN = 64
_SYSTEMS = {"256": ColorSystem.EIGHT_BIT, "standard": ColorSystem.STANDARD, "windows": ColorSystem.STANDARD}
_TEMPLATES = {
    ColorSystem.TRUECOLOR: ("\x1b[38;2;%d", ";%d", ";%d", ";48;2;%d", ";%d", ";%dm"),
    ColorSystem.EIGHT_BIT: ("\x1b[38;5;%d", ";48;5;%dm"),
    ColorSystem.STANDARD: ("\x1b[%d", ";%dm"),
}
_FIRST_BLOCK = 0x2580


def cells_of(image: Image.Image, samples: int) -> Cells:
    """Each cell takes `samples` by twice `samples` pixels. With 1, both keep their exact colour.

    With `FINE`, a cell gets the character whose two parts differ least from their mean colours. All are
    in Unicode's Block Elements, which terminal fonts have and tmux measures as one cell. Sextants and
    octants are finer, but many fonts lack them.
    """
    rows, columns = image.height // (2 * samples), image.width // samples
    blocks = np.asarray(image).reshape(rows, 2 * samples, columns, samples, 3).transpose(4, 0, 1, 3, 2)
    # A small product for each row and channel. A large one would wake BLAS's threads, which then spin.
    pixels = blocks.astype(np.float32, order="C").reshape(3, rows, 2 * samples * samples, columns)
    characters, masks = _shapes(samples)
    inside = masks @ pixels
    outside = pixels.sum(axis=2, keepdims=True) - inside
    covered = masks.sum(axis=1, keepdims=True)
    free = masks.shape[1] - covered
    fit = np.square(inside).sum(axis=0) / covered + np.square(outside).sum(axis=0) / free
    fit[:, 0] += _MARGIN
    best, (row, column) = fit.argmax(axis=1), np.ogrid[:rows, :columns]
    colours = inside[:, row, best, column] / covered[best, 0], outside[:, row, best, column] / free[best, 0]
    cells: Cells = np.dstack([characters[best], *colours[0], *colours[1]]).round().astype(np.int32)
    return cells


def numbered(cells: Cells, system: ColorSystem, background: Color) -> Cells:
    """The cells for a terminal of 256 or 16 colours, where a colour is one number."""
    first = 16 if system == ColorSystem.EIGHT_BIT else 0
    colours = cells[..., 1:].astype(np.uint8).reshape(len(cells), -1, 3)
    nearest = Image.fromarray(colours).quantize(palette=_palette(first), dither=Image.Dither.NONE)
    numbers = np.asarray(nearest).astype(np.int32) + first
    # The margins must get the same number as the rest of the screen.
    numbers[(colours == background.get_truecolor()).all(axis=2)] = background.downgrade(system).number or 0
    return np.concatenate([cells[..., :1], numbers.reshape(len(cells), -1, 2)], axis=2)


@cache
def _palette(first: int) -> Image.Image:
    """The 240 colours that terminals agree on, or the 16 before them."""
    numbers = range(first, 256 if first else 16)
    palette = Image.new("P", (1, 1))
    palette.putpalette([value for n in numbers for value in Color.from_ansi(n).get_truecolor()])
    return palette


@cache
def _shapes(samples: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The code points, the half block first, and which of a cell's samples each one covers."""
    y, x = np.mgrid[: 2 * samples, :samples]
    shapes = {"▀": y < samples}
    if samples == FINE:
        quadrant = 2 * (y >= samples) + (x >= samples // 2)
        shapes |= {name: np.array([*bits])[quadrant] == "1" for name, bits in _QUADRANTS.items()}
        shapes |= {name: y >= 8 - eighths for name, eighths in _LOWER_EIGHTHS.items()}
        shapes |= {name: x < quarters for name, quarters in _LEFT_QUARTERS.items()}
    masks = np.array([mask.ravel() for mask in shapes.values()], np.float32)
    return np.array([*map(ord, shapes)], np.int32), masks


def strips_of(image: Image.Image, samples: int, colour_system: str | None, background: str) -> list[Strip]:
    """A line for each row of cells, in the colours of the system that Rich's console names."""
    system = _SYSTEMS.get(colour_system or "", ColorSystem.TRUECOLOR)
    cells = cells_of(image, samples)
    if system != ColorSystem.TRUECOLOR:
        cells = numbered(cells, system, Color.parse(background))
    return [BlockStrip(row, system) for row in cells]


class BlockStrip(Strip):
    """One row of cells."""

    _styled: list[Segment]

    def __init__(self, cells: Cells, system: ColorSystem) -> None:
        super().__init__((), len(cells))
        self._cells, self._system = cells, system

    @property
    def _segments(self) -> list[Segment]:
        if not self._styled:
            self._styled = [
                Segment(chr(cell[0]) * len([*run]), _style(cell[1:]))
                for cell, run in groupby(self._cells.tolist())
            ]
        return self._styled

    @_segments.setter
    def _segments(self, segments: list[Segment]) -> None:
        self._styled = segments

    @property
    def text(self) -> str:
        return "".join(map(chr, self._cells[:, 0]))

    def crop(self, start: int, end: int | None = None) -> Strip:
        cells = self._cells[max(0, start) : end]
        return self if len(cells) == len(self._cells) else BlockStrip(cells, self._system)

    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        return [self.crop(*ends) for ends in pairwise([0, *(cut for cut in cuts if cut <= self.cell_length)])]

    def render(self, console: Console) -> str:
        """Looks up the bytes for each value of each cell, and leaves out colours that stay the same."""
        values, table = self._cells.copy(), _bytes_table(self._system)
        values[:, 0] -= _FIRST_BLOCK
        pieces = table[np.arange(len(table)), values]
        pieces[1:, 1:][(values[1:, 1:] == values[:-1, 1:]).all(axis=1)] = b""
        return np.roll(pieces, -1, axis=1).tobytes().translate(None, b"\0").decode() + "\x1b[0m"


@cache
def _bytes_table(system: ColorSystem) -> NDArray[np.bytes_]:
    """For each column of a cell, the bytes for each of its values, padded with zeros."""
    numbers = [list(range(256))] * len(_TEMPLATES[system])
    if system == ColorSystem.STANDARD:
        numbers = [[first + n % 8 + 60 * (n >= 8) for n in range(256)] for first in (30, 40)]
    colours = [[template % n for n in own] for template, own in zip(_TEMPLATES[system], numbers, strict=True)]
    characters = [chr(_FIRST_BLOCK + n) for n in range(256)]
    return np.array([[text.encode() for text in column] for column in (characters, *colours)])


def _style(colours: list[int]) -> Style:
    if len(colours) == 2:
        return Style.from_color(Color.from_ansi(colours[0]), Color.from_ansi(colours[1]))
    return Style.from_color(Color.from_rgb(*colours[:3]), Color.from_rgb(*colours[3:]))
