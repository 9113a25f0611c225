"""Finds boxes, circles, points, drags and places in a call's arguments, and measures how far apart two are.

docs/screens.md lists the spellings, and who writes each.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from inspector.core.jsontext import Path, as_number, children, key_of, plain_key
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Coordinates

Fields = tuple[str | int, ...]

_EARTH_RADIUS_KM = 6371.0088
_CORNERS = [("x1", "y1", "x2", "y2"), ("xmin", "ymin", "xmax", "ymax"), ("left", "top", "right", "bottom")]
_EXTENTS = [("x", "y", "width", "height"), ("x", "y", "w", "h"), ("left", "top", "width", "height")]
_CIRCLES = [("centerx", "centery", "radius"), ("cx", "cy", "r"), ("x", "y", "radius")]
_PLACES = [("latitude", "longitude"), ("lat", "lng"), ("lat", "lon"), ("lat", "long")]
_DRAGS = [
    ("startx", "starty", "endx", "endy"),
    ("x", "y", "destinationx", "destinationy"),
    ("fromx", "fromy", "tox", "toy"),
]
_DRAG_ENDS = [
    ("startcoordinate", "coordinate"),
    ("coordinate", "coordinate2"),
    ("startbox", "endbox"),
    ("startpoint", "endpoint"),
]
_SPELLINGS = (*_CORNERS, *_EXTENTS, *_CIRCLES, *_PLACES, *_DRAGS, *_DRAG_ENDS)
_SHAPE_KEYS = {"center", *(name for names in _SPELLINGS for name in names)}
_BOX_KEYS = {"box", "bbox", "boxes", "bboxes", "boundingbox", "cropbox", "rect", "region", "bbox2d", "box2d"}
_POINT_KEYS = {"point2d", *(name for names in _DRAG_ENDS for name in names)}
# With fractions, these are as often a longitude and a latitude.
_WHOLE_POINT_KEYS = {"point", "position", "coordinates"}
# Qwen and UI-TARS write these in pixels or in 0-1000, depending on the model's release.
_EITHER_SPACE = {"bbox2d", "point2d", "startbox", "endbox"}
_LAT_LNG = lazy_pattern(r"\s*(-?\d{1,2}\.\d+)\s*,\s*(-?\d{1,3}\.\d+)\s*")
_PUNCTUATION = lazy_pattern(r"<[|/]?[a-z_]+\|?>|[\s,()\[\]]")
_NUMBER = r"(-?\d{1,9}(?:\.\d+)?)"
_PYAUTOGUI = lazy_pattern(
    r"pyautogui\.(?:(\w*[cC]lick|moveTo|dragTo|mouseDown|mouseUp)\(|([hv]?scroll\([\w=-]+,))"
    rf"(?:x=)?{_NUMBER},(?:y=)?{_NUMBER}(?=[,)])"
)
_LONGEST_CODE = 20_000


@dataclass(frozen=True)
class Shape:
    """A box or circle by its bounds, a point as `(x, y, x, y)`, a drag by its start and its end, or a place
    as `(lat, lng, lat, lng)`. A region is a box in which the gold demands a point."""

    kind: Literal["box", "circle", "point", "drag", "place", "region"]
    bounds: tuple[float, float, float, float]
    fields: Fields = ()
    """The members of the value that spell the shape; none when the value itself does."""
    space: Coordinates = "pixels"
    is_assumed: bool = True
    """Whether nothing but a guess gives `space`."""
    code: str = ""
    """For a shape in a program, the program without the shape's numbers."""

    def in_pixels(self, size: tuple[int, int]) -> "Shape":
        """On an image of this size."""
        full = {"pixels": size, "0-1": (1, 1), "0-1000": (1000, 1000)}[self.space]
        a, b, c, d = (value * (size[n % 2] / full[n % 2]) for n, value in enumerate(self.bounds))
        return replace(self, bounds=(a, b, c, d), space="pixels")

    def known_in(self, space: Coordinates | None) -> "Shape":
        return replace(self, space=space, is_assumed=False) if space else self


def shape_of(value: Any, path: Path = ()) -> Shape | None:
    """The shape that this very value spells, if any."""
    if isinstance(value, dict):
        return _object_shape(value)
    if isinstance(value, str) and len(in_code := _in_code(value)) == 1:
        return in_code[0]
    if isinstance(value, str | list) and (shape := _listed_shape(value, key_of(path))):
        return shape
    if isinstance(value, str) and (match := _LAT_LNG.fullmatch(value)):
        return _place(float(match[1]), float(match[2]), ())
    return None


def shapes_in(value: Any, path: Path = ()) -> Iterator[Shape]:
    """Every shape at any depth."""
    shape = shape_of(value, path)
    yield from [shape] if shape else _in_code(value) if isinstance(value, str) else ()
    for part, item in children(value):
        if not (shape and part in shape.fields):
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
    """Kilometres between two places; else between two drags' ends or two centres, in their own unit."""
    if a.kind == "drag":
        return max(math.dist(a.bounds[:2], b.bounds[:2]), math.dist(a.bounds[2:], b.bounds[2:]))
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


def _shape(kind: Any, numbers: list[float], fields: Fields, key: str = "") -> Shape:
    """Two numbers are a point. The space is a guess from the numbers and their key."""
    x1, y1, x2, y2 = numbers if len(numbers) == 4 else numbers * 2
    bounds = (min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)) if kind == "box" else (x1, y1, x2, y2)
    if all(0 <= value <= 1 for value in bounds):
        return Shape(kind, bounds, fields, "0-1")
    if max(bounds) > 1000:
        return Shape(kind, bounds, fields, "pixels", is_assumed=False)
    return Shape(kind, bounds, fields, "0-1000" if key in _EITHER_SPACE else "pixels")


def _listed_shape(value: str | list[Any], key: str) -> Shape | None:
    """A list of numbers, or a text such as `(10, 20)` or `<point>10 20</point>`, under a shape's key."""
    if key == "path" and isinstance(value, list) and len(value) > 1:
        first, last = (shape_of(end) if isinstance(end, dict) else None for end in (value[0], value[-1]))
        return _drag(first, last, tuple(range(len(value))))
    if len(value) > 100 or not (key in _BOX_KEYS or key in _POINT_KEYS or key in _WHOLE_POINT_KEYS):
        return None
    numbers = _numbers(_PUNCTUATION.sub(" ", value).split() if isinstance(value, str) else value)
    fields = () if isinstance(value, str) else tuple(range(len(value)))
    if len(numbers) == 4 and key == "box2d":
        return _shape("box", [numbers[n] for n in (1, 0, 3, 2)], fields).known_in("0-1000")
    if len(numbers) == 4 and key in _BOX_KEYS:
        return _shape("box", numbers, fields, key)
    if len(numbers) == 4 and key in ("startbox", "endbox"):
        numbers = [(numbers[n] + numbers[n + 2]) / 2 for n in (0, 1)]  # The click goes to its centre.
    is_point = key in _POINT_KEYS or (key in _WHOLE_POINT_KEYS and all(n.is_integer() for n in numbers))
    return _shape("point", numbers, fields, key) if len(numbers) == 2 and is_point else None


def _drag(start: Shape | None, end: Shape | None, fields: Fields, key: str = "") -> Shape | None:
    if not (start and end and start.kind == end.kind == "point"):
        return None
    return _shape("drag", [*start.bounds[:2], *end.bounds[:2]], fields, key)


def _in_code(text: str) -> list[Shape]:
    """The points of a PyAutoGUI program. `dragTo` starts at the point before it."""
    if len(text) > _LONGEST_CODE or "pyautogui." not in text:
        return []
    # Spaces count only inside quotation marks, where they may be typed.
    code = re.sub(r"""("[^"\n]*"|'[^'\n]*')|#.*|\s""", lambda match: match[1] or "", text)
    shapes: list[Shape] = []
    for match in _PYAUTOGUI.finditer(code):
        point = _shape("point", [float(match[3]), float(match[4])], ())
        drag = _drag(shapes.pop(), point, ()) if match[1] == "dragTo" and shapes else None
        shapes.append(drag or point)
    rest = _PYAUTOGUI.sub(r"\1\2", code)
    return [replace(one, code=rest, is_assumed=one.space != "pixels") for one in shapes]


def _circle(x: float, y: float, radius: float, fields: Fields) -> Shape:
    return _shape("circle", [x - abs(radius), y - abs(radius), x + abs(radius), y + abs(radius)], fields)


def _place(lat: float, lng: float, fields: Fields) -> Shape | None:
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

    for ends in (ends for ends in _DRAG_ENDS if spelt.keys() >= set(ends)):
        start, end = (shape_of(value[spelt[name]], (name,)) for name in ends)
        if drag := _drag(start, end, tuple(spelt[name] for name in ends), ends[0]):
            return drag
    for kind, spellings in (("drag", _DRAGS), ("box", _CORNERS)):
        numbers, fields = find(spellings)
        if numbers:
            return _shape(kind, numbers, fields)
    numbers, fields = find(_EXTENTS)
    if numbers:
        x, y, width, height = numbers
        return _shape("box", [x, y, x + width, y + height], fields)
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
    return _shape("point", numbers, fields) if numbers else None
