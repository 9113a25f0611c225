"""Draws bar, line and pie charts."""

from itertools import accumulate
from typing import Annotated

from PIL import Image, ImageDraw
from PIL.ImageFont import load_default
from pydantic import Field

from inspector.toolbox.folder import Folder
from inspector.toolbox.pixels import Saved, save

Labels = Annotated[list[Annotated[str, Field(max_length=100)]], Field(min_length=1, max_length=12)]
Values = list[Annotated[float, Field(ge=-1e15, le=1e15)]]
Title = Annotated[str, Field(max_length=200)]

_SIZE = 480, 320
_LEFT, _TOP, _RIGHT, _BOTTOM = 30, 70, 450, 270
_INK, _AXIS = "#1d2330", "#9aa3b2"
_COLOURS = (
    "#3b6fd4 #e8833a #3f9d58 #d9483b #8a5bd6 #2aa7b8 #d65ba5 #c9a227 #64748b #7a4b2a #9bc53d #243b6b".split()
)


def bar(folder: Folder, labels: Labels, values: Values, output_path: str, title: Title = "") -> Saved:
    """Draw a bar for each value."""
    image, pen = _sheet(labels, values, title)
    points, zero = _axes(pen, labels, values)
    half = (_RIGHT - _LEFT) / len(values) * 0.32
    for (x, y), colour in zip(points, _COLOURS, strict=False):
        pen.rectangle((x - half, min(y, zero), x + half, max(y, zero)), colour)
    return _finish(folder, output_path, image)


def line(folder: Folder, labels: Labels, values: Values, output_path: str, title: Title = "") -> Saved:
    """Draw a line through the values."""
    image, pen = _sheet(labels, values, title)
    points, _ = _axes(pen, labels, values)
    pen.line(points, _COLOURS[0], 3, "curve")
    for point in points:
        pen.circle(point, 5, _COLOURS[0])
    return _finish(folder, output_path, image)


def pie(folder: Folder, labels: Labels, values: Values, output_path: str, title: Title = "") -> Saved:
    """Draw each value's share of their sum."""
    image, pen = _sheet(labels, values, title)
    if min(values) < 0 or (total := sum(values)) == 0:
        raise ValueError("a pie needs values that are not negative and not all zero")
    for n, (label, value, end) in enumerate(zip(labels, values, accumulate(values), strict=True)):
        if value:
            pen.pieslice(
                (30, 60, 270, 300), (end - value) / total * 360 - 90, end / total * 360 - 90, _COLOURS[n]
            )
        y = 190 + 21 * n - 10 * len(values)
        pen.rectangle((295, y - 7, 309, y + 7), _COLOURS[n])
        pen.text((317, y), f"{label} {value / total:.0%}", _INK, load_default(15), "lm")
    return _finish(folder, output_path, image)


def _sheet(labels: list[str], values: list[float], title: str) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    if len(labels) != len(values):
        raise ValueError(f"there are {len(labels)} labels but {len(values)} values")
    image = Image.new("RGB", _SIZE, "white")
    pen = ImageDraw.Draw(image)
    pen.text((_SIZE[0] / 2, 26), title, _INK, load_default(20), "mm")
    return image, pen


def _axes(
    pen: ImageDraw.ImageDraw, labels: list[str], values: list[float]
) -> tuple[list[tuple[float, float]], float]:
    """Writes the labels and values, and gives each value's point and the height of zero."""
    low, high = min(0, *values), max(0, *values)
    scale = (_BOTTOM - _TOP) / (high - low or 1)
    zero = _BOTTOM + low * scale
    points = [
        (_LEFT + (n + 0.5) * (_RIGHT - _LEFT) / len(values), zero - v * scale) for n, v in enumerate(values)
    ]
    pen.line((_LEFT, zero, _RIGHT, zero), _AXIS, 2)
    for (x, y), label, value in zip(points, labels, values, strict=True):
        pen.text((x, _BOTTOM + 32), label, _INK, load_default(15), "mm")
        pen.text((x, y + (14 if value < 0 else -14)), f"{value:g}", _INK, load_default(15), "mm")
    return points, zero


def _finish(folder: Folder, name: str, image: Image.Image) -> Saved:
    return save(
        folder, name, image.quantize(32, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).convert("RGB")
    )


READING = ()
WRITING = (bar, line, pie)
