"""Images small enough to lie inside a page, with both sides' boxes as shapes to draw over them."""

import base64
import io
from typing import NamedTuple

from markupsafe import Markup

from inspector.core.trajectory import Side, Trajectory, label
from inspector.images.loading import load_picture
from inspector.images.outlines import pixel_bounds
from inspector.images.pictures import Picture
from inspector.images.roots import Roots

_BUDGET = 20_000_000
_MOST_SHAPES = 60


class PageShape(NamedTuple):
    """A call's box, circle or point, in pixels of the whole image."""

    side: Side
    kind: str
    call: str
    bounds: tuple[float, float, float, float]


class PageImage(NamedTuple):
    """An image as a JPEG in base64, or the `problem` that keeps it out of the page."""

    title: str
    data: Markup
    size: tuple[int, int]
    """Of the whole image, which the shapes refer to."""
    shapes: list[PageShape]
    problem: str = ""


class PageImages:
    """Reduces the images of one page to `longest_side`, and stops once the page holds 20 MB of them."""

    def __init__(self, roots: Roots, longest_side: int) -> None:
        self._roots, self._longest_side, self._spent = roots, longest_side, 0

    def encode(self, picture: Picture, sides: dict[Side, Trajectory]) -> PageImage:
        if self._spent > _BUDGET:
            return PageImage(picture.title, Markup(), (0, 0), [], "left out, to keep the page small")
        loaded = load_picture(picture, self._roots, self._longest_side)
        if loaded.image is None:
            return PageImage(picture.title, Markup(), (0, 0), [], loaded.problem)
        loaded.image.save(held := io.BytesIO(), "JPEG", quality=82)
        data = Markup(base64.b64encode(held.getvalue()).decode())
        self._spent += len(data)
        shapes = [
            PageShape(side, shape.kind, label(sides[side], call), pixel_bounds(shape, loaded.size))
            for side, call, shape in picture.marks[:_MOST_SHAPES]
        ]
        return PageImage(picture.title, data, loaded.size, shapes)
