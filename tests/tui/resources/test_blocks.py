import random

import pyte
import pytest
from PIL import Image, ImageDraw
from rich.console import Console
from textual.strip import Strip

from inspector.tui.resources.blocks import FINE, cells_of, strips_of


@pytest.mark.parametrize(
    ("box", "character"),
    [((0, 0, 3, 3), "▀"), ((0, 0, 1, 7), "▌"), ((2, 4, 3, 7), "▗"), ((0, 6, 3, 7), "▂"), ((0, 0, 0, 7), "▎")],
)
def test_a_cell_gets_the_character_that_has_its_shape(box, character):
    image = Image.new("RGB", (4, 8), (0, 0, 200))
    ImageDraw.Draw(image).rectangle(box, fill=(250, 10, 0))
    assert cells_of(image, FINE).tolist() == [[[ord(character), 250, 10, 0, 0, 0, 200]]]


@pytest.mark.parametrize("system", ["truecolor", "256", "standard"])
def test_a_terminal_shows_the_same_as_from_textuals_own_escape_sequences(system):
    image = Image.frombytes("RGB", (12, 2), random.Random(1).randbytes(72)).resize((96, 8), Image.NEAREST)
    console = Console(color_system=system, force_terminal=True)
    (line,) = strips_of(image, FINE, system, "#14171f")

    def shown(*strips):
        screen = pyte.Screen(30, 1)
        pyte.Stream(screen).feed("".join(strip.render(console) for strip in strips) + "plain")
        return dict(screen.buffer[0])

    expected = shown(Strip(list(line)))
    assert len({cell.bg for cell in expected.values()}) > 4
    assert shown(line) == shown(*line.divide([5, 5, 17, 24])) == expected
