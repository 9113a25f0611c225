"""Finds boxes, circles, points and places in a call's arguments, and measures how far apart two are."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from inspector.core.jsontext import Path, as_number, children, key_of, plain_key

_EARTH_RADIUS_KM = 6371.0088
_CORNERS = [("x1", "y1", "x2", "y2"), ("xmin", "ymin", "xmax", "ymax"), ("left", "top", "right", "bottom")]
_EXTENTS = [("x", "y", "width", "height"), ("x", "y", "w", "h"), ("left", "top", "width", "height")]
_CIRCLES = [("centerx", "centery", "radius"), ("cx", "cy", "r"), ("x", "y", "radius")]
_PLACES = [("latitude", "longitude"), ("lat", "lng"), ("lat", "lon"), ("lat", "long")]
_SHAPE_KEYS = {"center", *(name for names in _CORNERS + _EXTENTS + _CIRCLES + _PLACES for name in names)}
_BOX_LISTS = {"box", "bbox", "boxes", "bboxes", "boundingbox", "cropbox", "rect", "region"}
_LAT_LNG = re.compile(r"\s*(-?\d{1,2}\.\d+)\s*,\s*(-?\d{1,3}\.\d+)\s*")


@dataclass(frozen=True)
class Shape:
    """A box or circle by its bounds, a point as `(x, y, x, y)`, or a place as `(lat, lng, lat, lng)`."""

    kind: Literal["box", "circle", "point", "place"]
    bounds: tuple[float, float, float, float]
    fields: tuple[str | int, ...] = ()
    """The members of the value that spell the shape; none when the value itself does."""


def shape_of(value: Any, path: Path = ()) -> Shape | None:
    """The shape that this very value spells, if any."""
    if isinstance(value, dict):
        return _object_shape(value)
    if isinstance(value, list) and len(value) == 4 and key_of(path) in _BOX_LISTS:
        numbers = _numbers(value)
        return _box(*numbers, fields=(0, 1, 2, 3)) if numbers else None
    is_point = isinstance(value, list) and len(value) == 2 and key_of(path) == "coordinate"
    if is_point and (numbers := _numbers(value)):
        return Shape("point", (numbers[0], numbers[1], numbers[0], numbers[1]), (0, 1))
    if isinstance(value, str) and (match := _LAT_LNG.fullmatch(value)):
        return _place(float(match[1]), float(match[2]), ())
    return None


def shapes_in(value: Any, path: Path = ()) -> Iterator[Shape]:
    """Every shape at any depth."""
    if shape := shape_of(value, path):
        yield shape
    for part, item in children(value):
        yield from shapes_in(item, (*path, part))


def overlap(a: Shape, b: Shape) -> float:
    """Intersection over union of the two bounds."""
    if a.bounds == b.bounds:
        return 1.0
    (al, at, ar, ab), (bl, bt, br, bb) = a.bounds, b.bounds
    shared = max(0.0, min(ar, br) - max(al, bl)) * max(0.0, min(ab, bb) - max(at, bt))
    union = (ar - al) * (ab - at) + (br - bl) * (bb - bt) - shared
    return shared / union if 0 < union < math.inf else 0.0


def distance(a: Shape, b: Shape) -> float:
    """Kilometres between two places; between the centres of other shapes, in their own unit."""
    if a.kind != "place":
        return math.dist(_centre(a), _centre(b))
    lat_a, lng_a, lat_b, lng_b = map(math.radians, (*a.bounds[:2], *b.bounds[:2]))
    haversine = (
        math.sin((lat_b - lat_a) / 2) ** 2
        + math.cos(lat_a) * math.cos(lat_b) * math.sin((lng_b - lng_a) / 2) ** 2
    )
    return 2 * _EARTH_RADIUS_KM * math.asin(min(1.0, math.sqrt(haversine)))


def _centre(shape: Shape) -> tuple[float, float]:
    left, top, right, bottom = shape.bounds
    return left / 2 + right / 2, top / 2 + bottom / 2


def _numbers(values: list[Any]) -> list[float]:
    numbers = [number for value in values if (number := as_number(value)) is not None]
    return numbers if len(numbers) == len(values) else []


def _box(*corners: float, fields: tuple[str | int, ...]) -> Shape:
    x1, y1, x2, y2 = corners
    return Shape("box", (min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)), fields)


def _circle(x: float, y: float, radius: float, fields: tuple[str | int, ...]) -> Shape:
    return Shape("circle", (x - abs(radius), y - abs(radius), x + abs(radius), y + abs(radius)), fields)


def _place(lat: float, lng: float, fields: tuple[str | int, ...]) -> Shape | None:
    return Shape("place", (lat, lng, lat, lng), fields) if abs(lat) <= 90 and abs(lng) <= 360 else None


def _object_shape(value: dict[str, Any]) -> Shape | None:
    if len(value) < 2:
        return None
    spelt = {plain_key(key): key for key in value}
    if _SHAPE_KEYS.isdisjoint(spelt):
        return None

    def find(spellings: list[Any]) -> tuple[list[float], tuple[str, ...]]:
        for names in spellings:
            if all(name in spelt for name in names):
                fields = tuple(spelt[name] for name in names)
                if numbers := _numbers([value[field] for field in fields]):
                    return numbers, fields
        return [], ()

    numbers, fields = find(_CORNERS)
    if numbers:
        return _box(*numbers, fields=fields)
    numbers, fields = find(_EXTENTS)
    if numbers:
        x, y, width, height = numbers
        return _box(x, y, x + width, y + height, fields=fields)
    numbers, fields = find(_CIRCLES)
    if numbers:
        return _circle(numbers[0], numbers[1], numbers[2], fields)
    centre = value.get("center")
    if (
        isinstance(centre, list)
        and len(centre) == 2
        and (numbers := _numbers([*centre, value.get("radius")]))
    ):
        return _circle(numbers[0], numbers[1], numbers[2], ("center", "radius"))
    numbers, fields = find(_PLACES)
    if numbers:
        return _place(numbers[0], numbers[1], fields)
    # With a `z` or a `zoom` beside them, x and y number a map tile or a point in space.
    numbers, fields = find([] if {"z", "zoom"} & spelt.keys() else [("x", "y")])
    if numbers:
        return Shape("point", (numbers[0], numbers[1], numbers[0], numbers[1]), fields)
    return None
