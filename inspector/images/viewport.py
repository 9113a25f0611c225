"""Which part of an image is in view, and how large: the arithmetic of zooming and panning.

A pixel belongs to the image and a dot to the screen. In block characters, a dot is half a cell.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

Size = tuple[int, int]
Point = tuple[float, float]
Bounds = tuple[int, int, int, int]
"""Left, top, right and bottom. As in a crop, the last two lie just outside."""

# From 1 on, every scale is a whole number, so that all pixels are drawn equally large.
_SCALES = sorted({base * 2.0**power for power in range(-12, 7) for base in (1, 1.5)} - {1.5})
_SMALLEST_STEP = 1.1


@dataclass(frozen=True)
class Viewport:
    """A view of the part of `bounds` that starts at `origin`, at `scale` dots a pixel, in `room` dots."""

    bounds: Bounds
    room: Size
    scale: float
    origin: Point
    largest_scale: int

    @classmethod
    def whole(cls, bounds: Bounds, room: Size, largest_scale: int) -> Self:
        scale = min(_fitting_scale(bounds, room), largest_scale)
        return cls(bounds, room, scale, bounds[:2], largest_scale)

    @property
    def size(self) -> Size:
        """The dots that the image covers."""
        width, height = (
            max(1, min(self.room[n], round((self.bounds[n + 2] - self.bounds[n]) * self.scale)))
            for n in (0, 1)
        )
        return width, height

    @property
    def visible(self) -> tuple[float, float, float, float]:
        """The bounds of what is in view, in pixels."""
        (left, top), (width, height) = self.origin, self.size
        right, bottom = left + width / self.scale, top + height / self.scale
        return left, top, min(right, self.bounds[2]), min(bottom, self.bounds[3])

    @property
    def centre(self) -> Point:
        left, top, right, bottom = self.visible
        return (left + right) / 2, (top + bottom) / 2

    @property
    def shows_all(self) -> bool:
        return self.scale <= _fitting_scale(self.bounds, self.room)

    def zoomed(self, steps: int, around: Point) -> Self:
        """One scale further in (1) or out (-1). The point `around` keeps its place on the screen."""
        whole = self.whole(self.bounds, self.room, self.largest_scale).scale
        scales = [whole, *(one for one in _SCALES if whole * _SMALLEST_STEP < one <= self.largest_scale)]
        further = [one for one in scales if (one - self.scale) * steps > 0][::steps]
        return self.at_scale(further[0] if further else self.scale, around)

    def at_scale(self, scale: float, around: Point) -> Self:
        x, y = (around[n] + (self.centre[n] - around[n]) * self.scale / scale for n in (0, 1))
        return replace(self, scale=scale).centred_on((x, y))

    def framing(self, box: tuple[float, float, float, float], most: float | None = None) -> Self:
        """With the box in the middle, as large as it fits, but at no larger scale than `most`."""
        whole = self.whole(self.bounds, self.room, self.largest_scale).scale
        scale = min(_fitting_scale(box, (self.room[0] - 2, self.room[1] - 2)), most or self.largest_scale)
        scale = max(whole, math.floor(scale) if scale > 1 else scale)
        return replace(self, scale=scale).centred_on(((box[0] + box[2]) / 2, (box[1] + box[3]) / 2))

    def resized(self, room: Size) -> Self:
        whole = self.whole(self.bounds, room, self.largest_scale)
        if self.shows_all or self.scale <= whole.scale:
            return whole
        return replace(self, room=room).centred_on(self.centre)

    def centred_on(self, point: Point) -> Self:
        x, y = (point[n] - self.size[n] / self.scale / 2 for n in (0, 1))
        return self.moved_to((x, y))

    def panned(self, dots: Point) -> Self:
        return self.moved_to((self.origin[0] + dots[0] / self.scale, self.origin[1] + dots[1] / self.scale))

    def moved_to(self, origin: Point) -> Self:
        """Stops at the image's edges, and on a whole dot, so that panning never blurs."""
        x, y = (
            max(
                self.bounds[n],
                min(round(origin[n] * self.scale), self.bounds[n + 2] * self.scale - self.size[n])
                / self.scale,
            )
            for n in (0, 1)
        )
        return replace(self, origin=(x, y))

    def point_at(self, dot: Point) -> Point:
        return self.origin[0] + dot[0] / self.scale, self.origin[1] + dot[1] / self.scale

    def dot_at(self, point: Point) -> Point:
        return (point[0] - self.origin[0]) * self.scale, (point[1] - self.origin[1]) * self.scale

    def nearest_pixel(self, point: Point) -> tuple[int, int]:
        """The pixel in view that is nearest to the point."""
        visible = self.visible
        x, y = (
            max(math.floor(visible[n]), min(math.floor(point[n]), math.ceil(visible[n + 2]) - 1))
            for n in (0, 1)
        )
        return x, y


def _fitting_scale(box: tuple[float, float, float, float], room: Size) -> float:
    return min(max(1, room[n]) / max(1, box[n + 2] - box[n]) for n in (0, 1))


def fit(size: Size, room: Size) -> Size:
    """The largest size of the same shape within the room."""
    scale = _fitting_scale((0, 0, *size), room)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
