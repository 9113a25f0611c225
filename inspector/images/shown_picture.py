"""A decoded picture that can be zoomed, and the part of it to show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from inspector.core.trajectory import Side
from inspector.images.loading import LoadedImage, load_picture
from inspector.images.outlines import FARTHEST, Selection, draw_outlines, pixel_bounds
from inspector.images.pictures import Picture, ShapeMark
from inspector.images.roots import Roots
from inspector.images.viewport import Bounds, Size, Viewport

_BLANK_COLOUR = (58, 62, 72)
_BLANK_ROOM = (1024, 1024)
_SMALLEST_SIDE = 256


class ImagePyramid:
    """An RGB image and its repeated halves. `size` is what coordinates refer to, if not the image's own."""

    def __init__(self, image: Image.Image, size: Size | None = None) -> None:
        self.size = size or image.size
        self._levels = [image]
        while max(self._levels[-1].size) > _SMALLEST_SIDE:
            self._levels.append(self._levels[-1].reduce(2))

    def colour_at(self, pixel: tuple[int, int]) -> str:
        """As `#rrggbb`."""
        image = self._levels[0]
        x, y = (pixel[n] * image.size[n] // self.size[n] for n in (0, 1))
        return f"#{image.crop((x, y, x + 1, y + 1)).tobytes().hex()}"

    def view(self, viewport: Viewport, samples: int = 1) -> Image.Image:
        """What is in view, with `samples` squared values a dot. At a whole scale, pixels stay exact."""
        size = viewport.size[0] * samples, viewport.size[1] * samples
        is_exact = viewport.scale == int(viewport.scale)
        wanted = viewport.scale * samples * self.size[0]
        level = next((one for one in reversed(self._levels) if one.width >= wanted), self._levels[0])
        left, top, right, bottom = (
            min(value * level.size[n % 2] / self.size[n % 2], level.size[n % 2])
            for n, value in enumerate(viewport.visible)
        )
        method = Image.Resampling.NEAREST if is_exact else Image.Resampling.HAMMING
        return level.resize(size, method, (left, top, right, bottom))


@dataclass(frozen=True)
class ShownPicture:
    """A picture and the part of it to show.

    Where the file is missing, `pixels` is a blank stand-in that holds the marks, or None without marks.
    """

    picture: Picture
    loaded: LoadedImage
    pixels: ImagePyramid | None
    bounds: Bounds
    title: str
    side: Side | None = None
    """Whose crop this is; None for a whole picture."""

    own_marks: Sequence[ShapeMark] | None = None
    """The marks to draw in place of all the picture's."""

    @property
    def marks(self) -> Sequence[ShapeMark]:
        return self.picture.marks if self.own_marks is None else self.own_marks

    def box_of(self, selected: Selection) -> tuple[float, float, float, float] | None:
        """The bounds of all that the selected calls draw on the picture."""
        size = self.pixels.size if self.pixels else (1, 1)
        boxes = [
            pixel_bounds(m.shape, size) for m in self.marks if m[:2] in selected and m.shape.kind != "region"
        ]
        if not boxes:
            return None
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return min(lefts + rights), min(tops + bottoms), max(lefts + rights), max(tops + bottoms)

    def with_outlines(self, selected: Selection) -> Image.Image:
        """The whole picture with its geometry, for a viewer outside the terminal."""
        pixels = self.pixels or ImagePyramid(Image.new("RGB", (1, 1), _BLANK_COLOUR))
        bounds = (0, 0, *pixels.size)
        viewport = Viewport.whole(bounds, pixels.size if self.loaded.image else _BLANK_ROOM, 1)
        image = pixels.view(viewport)
        draw_outlines(image, viewport, pixels.size, self.marks, selected)
        return image


def whole_picture(picture: Picture, roots: Roots) -> ShownPicture:
    loaded = load_picture(picture, roots, longest_side=None)
    pixels = ImagePyramid(loaded.image) if loaded.image else _stand_in(picture.marks)
    return ShownPicture(picture, loaded, pixels, (0, 0, *(pixels.size if pixels else (1, 1))), picture.title)


def _stand_in(marks: Sequence[ShapeMark]) -> ImagePyramid | None:
    """A blank image that is large enough for every mark."""
    if not marks:
        return None
    width, height = (max(min(mark.shape.bounds[n], FARTHEST) for mark in marks) for n in (2, 3))
    size = max(16, math.ceil(width * 1.1)), max(16, math.ceil(height * 1.1))
    return ImagePyramid(Image.new("RGB", (16, 16), _BLANK_COLOUR), size)
