"""Draws the gold's and the model's boxes, circles, points and drags over an image."""

import math
from collections.abc import Collection, Sequence

from PIL import Image, ImageDraw

from inspector.core.trajectory import Side
from inspector.images.pictures import ShapeMark
from inspector.images.viewport import Point, Size, Viewport
from inspector.values.geometry import Shape

COLOURS: dict[Side, tuple[int, int, int]] = {"gold": (255, 196, 0), "model": (0, 200, 255)}
FARTHEST = 100_000
"""Coordinates are cut off here, so that a call's absurd number costs no time."""
_CURSOR = (255, 0, 200)
_FAINT = 110

Selection = Collection[tuple[Side, int]]
"""The selected calls, by side and index."""


def pixel_bounds(shape: Shape, size: Size) -> tuple[float, float, float, float]:
    """The shape's bounds on an image of this size."""
    left, top, right, bottom = (max(-FARTHEST, min(FARTHEST, v)) for v in shape.in_pixels(size).bounds)
    return left, top, right, bottom


def assumption(marks: Sequence[ShapeMark]) -> str:
    """`0-1000 assumed`, where only a guess places some of the marks."""
    spaces = dict.fromkeys(mark.shape.space for mark in marks if mark.shape.is_assumed)
    return f"{' and '.join(spaces)} assumed" if spaces else ""


def draw_outlines(
    canvas: Image.Image, viewport: Viewport, size: Size, marks: Sequence[ShapeMark], selected: Selection
) -> None:
    """Draws on `canvas`, which shows the viewport of an image of `size`.

    Lines are whole dots wide, so they survive any scale. The model's are dashed and on top: both show
    where they coincide, and they differ without colour. The marks of calls that are not selected are faint.
    """
    width = _line_width(viewport)
    any_selected = any((mark.side, mark.call) in selected for mark in marks)
    for side, colour in COLOURS.items():
        inks = [
            (255 if (side, mark.call) in selected or not any_selected else _FAINT, mark.shape)
            for mark in marks
            if mark.side == side
        ]
        if not inks:
            continue
        mask = Image.new("L", viewport.size)
        # A dashed cross would fall apart, so the points come after the dashing.
        for is_point in (False, True):
            some = sorted(
                {one for one in inks if (one[1].kind == "point") == is_point}, key=lambda one: one[0]
            )
            for ink, shape in some:
                left, top, right, bottom = pixel_bounds(shape, size)
                corners = viewport.dot_at((left, top)), viewport.dot_at((right, bottom))
                _outline(ImageDraw.Draw(mask), shape.kind, corners, width, ink, side)
            if side == "model" and some and not is_point:
                _dash(mask, width)
        canvas.paste(colour, mask=mask.resize(canvas.size, Image.Resampling.NEAREST))


def draw_cursor(canvas: Image.Image, viewport: Viewport, pixel: tuple[int, int]) -> None:
    """Four ticks that point at the pixel and leave it free."""
    width, mask = _line_width(viewport), Image.new("L", viewport.size)
    x, y = map(math.floor, viewport.dot_at((pixel[0] + 0.5, pixel[1] + 0.5)))
    near = math.ceil(viewport.scale / 2) + width
    far = near + 2 * width - 1
    for across, down in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        ends = x + across * near, y + down * near, x + across * far, y + down * far
        ImageDraw.Draw(mask).line(ends, fill=255, width=width)
    canvas.paste(_CURSOR, mask=mask.resize(canvas.size, Image.Resampling.NEAREST))


def _line_width(viewport: Viewport) -> int:
    return max(1, min(viewport.room) // 200)


def _outline(
    draw: ImageDraw.ImageDraw, kind: str, corners: tuple[Point, Point], width: int, ink: int, side: Side
) -> None:
    x1, y1, x2, y2 = (max(-FARTHEST, min(FARTHEST, value)) for corner in corners for value in corner)
    left, top = math.floor(x1), math.floor(y1)
    box = left, top, max(left, math.ceil(x2) - 1), max(top, math.ceil(y2) - 1)
    if kind in ("box", "region"):
        draw.rectangle(box, outline=ink, width=width)
    elif kind == "circle":
        draw.ellipse(box, outline=ink, width=width)
    else:
        # The gold's cross is larger, so that it shows beneath the model's.
        arm = (2 if width == 1 else 4 * width) + width * (side == "gold")
        draw.line((left - arm, top, left + arm, top), fill=ink, width=width)
        draw.line((left, top - arm, left, top + arm), fill=ink, width=width)
    if kind == "drag":
        draw.line((x1, y1, x2, y2), fill=ink, width=width)
        draw.circle((x2, y2), 2 * width, fill=ink)


def _dash(mask: Image.Image, width: int) -> None:
    """Cuts gaps along diagonals, which cross horizontal and vertical lines alike."""
    draw = ImageDraw.Draw(mask)
    gap = 1 if width == 1 else 2 * width
    for start in range(0, mask.width + mask.height, 3 * gap):
        for offset in range(start, start + gap):
            draw.line((offset, 0, offset - mask.height, mask.height), fill=0)
