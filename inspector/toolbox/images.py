"""Crops, resizes, draws on and measures images. Coordinates are pixels from the top left."""

import colorsys
from typing import Annotated, Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from PIL.ImageFont import load_default
from pydantic import BaseModel, Field

from inspector.toolbox.folder import Folder
from inspector.toolbox.pixels import Saved, check_size, load, rgb, save

Coordinate = Annotated[int, Field(ge=-100_000, le=100_000)]
Length = Annotated[int, Field(ge=1, le=20_000)]
Pen = Annotated[int, Field(ge=1, le=200)]

_HUES = {
    "red": 0,
    "orange": 30,
    "yellow": 55,
    "green": 125,
    "cyan": 180,
    "blue": 220,
    "purple": 275,
    "pink": 325,
}
_MOST_LISTED = 50


class Box(BaseModel):
    x1: Coordinate
    y1: Coordinate
    x2: Coordinate
    y2: Coordinate


class Circle(BaseModel):
    center_x: Coordinate
    center_y: Coordinate
    radius: Length


class Label(BaseModel):
    x: Coordinate
    y: Coordinate
    text: str = Field(max_length=200)


def info(folder: Folder, path: str) -> dict[str, Any]:
    """Give an image's width and height."""
    image = load(folder, path)
    return {"width": image.width, "height": image.height}


def count_color(
    folder: Folder, path: str, color: str, min_area: Annotated[int, Field(ge=1)] = 60
) -> dict[str, Any]:
    """Count the patches of a colour (red, orange, yellow, green, cyan, blue, purple or pink) with at least
    min_area pixels. Gives their total area and, from left to right, the boxes of the first 50."""
    from scipy import ndimage

    hsv = np.asarray(load(folder, path).convert("HSV"))
    named = np.array([_hue_name(level * 360 / 255) == _color_name(color) for level in range(256)])
    patches, _ = ndimage.label(named[hsv[..., 0]] & (hsv[..., 1] >= 115) & (hsv[..., 2] >= 100))
    areas = np.bincount(patches.ravel())[1:]
    boxes = sorted(
        (x.start, y.start, x.stop, y.stop)
        for (y, x), area in zip(ndimage.find_objects(patches), areas, strict=True)
        if area >= min_area
    )
    return {
        "count": len(boxes),
        "pixels": int(areas[areas >= min_area].sum()),
        "boxes": [dict(zip(Box.model_fields, box, strict=True)) for box in boxes[:_MOST_LISTED]],
    }


def crop(
    folder: Folder,
    input_path: str,
    x1: Coordinate,
    y1: Coordinate,
    x2: Coordinate,
    y2: Coordinate,
    output_path: str,
) -> Saved:
    """Cut a box out of an image."""
    image = load(folder, input_path)
    return save(folder, output_path, image.crop(_within(image, Box(x1=x1, y1=y1, x2=x2, y2=y2))))


def resize(
    folder: Folder, input_path: str, width: Length, output_path: str, height: Length | None = None
) -> Saved:
    """Scale an image. Without a height, it keeps its proportions."""
    image = load(folder, input_path)
    size = width, height or max(1, round(image.height * width / image.width))
    check_size(*size)
    whole_multiple = size[0] % image.width == 0 and size[1] % image.height == 0
    method = Image.Resampling.NEAREST if whole_multiple else Image.Resampling.HAMMING
    return save(folder, output_path, image.resize(size, method))


def rotate(
    folder: Folder, input_path: str, degrees: Annotated[float, Field(ge=-360, le=360)], output_path: str
) -> Saved:
    """Turn an image clockwise."""
    turned = load(folder, input_path).rotate(
        -degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white"
    )
    return save(folder, output_path, turned)


def blur(
    folder: Folder, input_path: str, areas: list[Box], output_path: str, blur_strength: Pen = 12
) -> Saved:
    """Blur boxes of an image."""
    image = load(folder, input_path)
    for area in areas:
        box = _within(image, area)
        image.paste(image.crop(box).filter(ImageFilter.GaussianBlur(blur_strength)), box)
    return save(folder, output_path, image)


def draw(
    folder: Folder,
    input_path: str,
    output_path: str,
    boxes: tuple[Box, ...] = (),
    circles: tuple[Circle, ...] = (),
    texts: tuple[Label, ...] = (),
    color: str = "magenta",
    thickness: Pen = 4,
    font_size: Pen = 24,
) -> Saved:
    """Draw boxes, circles and texts on a copy of an image."""
    if not (boxes or circles or texts):
        raise ValueError("nothing to draw: give boxes, circles or texts")
    image, ink = load(folder, input_path), rgb(color)
    pen = ImageDraw.Draw(image)
    pen.fontmode = "1"
    for box in boxes:
        pen.rectangle(_within(image, box), outline=ink, width=thickness)
    for circle in circles:
        pen.circle((circle.center_x, circle.center_y), circle.radius, outline=ink, width=thickness)
    for label in texts:
        pen.text((label.x, label.y), label.text, ink, load_default(font_size))
    return save(folder, output_path, image)


def _within(image: Image.Image, box: Box) -> tuple[int, int, int, int]:
    left, top, right, bottom = (
        max(box.x1, 0),
        max(box.y1, 0),
        min(box.x2, image.width),
        min(box.y2, image.height),
    )
    if left >= right or top >= bottom:
        raise ValueError(f"the box {box} holds no pixel of the {image.width}x{image.height} image")
    return left, top, right, bottom


def _hue_name(degrees: float) -> str:
    return min(_HUES, key=lambda name: abs((degrees - _HUES[name] + 180) % 360 - 180))


def _color_name(color: str) -> str:
    if (name := color.strip().lower()) in _HUES:
        return name
    hue, saturation, _ = colorsys.rgb_to_hsv(*(level / 255 for level in rgb(name)))
    if saturation < 0.2:
        raise ValueError(f"{color} has no hue. Choose from {', '.join(_HUES)}")
    return _hue_name(hue * 360)


READING = (info, count_color)
WRITING = (crop, resize, rotate, blur, draw)
