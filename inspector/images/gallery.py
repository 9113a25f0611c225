"""A task's pictures, ready to be zoomed: the one that the selected calls are about, or their crops."""

import math
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar
from weakref import WeakKeyDictionary

from PIL import Image

from inspector.core.trajectory import SIDES, Coordinates, Side, Trajectory, label
from inspector.images.loading import LoadedImage, load_picture
from inspector.images.outlines import FARTHEST, Selection, draw_outlines, pixel_bounds
from inspector.images.pictures import Picture, ShapeMark, TaskPictures
from inspector.images.roots import Roots
from inspector.images.viewport import Bounds, Size, Viewport
from inspector.values.geometry import Shape

_BLANK_COLOUR = (58, 62, 72)
_BLANK_ROOM = (1024, 1024)
_SMALLEST_SIDE = 256
# Beside the latest picture. A film's frame needs three screenshots, and the next frame two more.
_KEPT_PIXELS = 4 * 1920 * 1080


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


class Gallery:
    """The pictures of one task. A large photo or result makes it slow, so use it in the background."""

    # All galleries share these, so that the memory does not grow with their number.
    _kept: ClassVar[dict[Picture, ShownPicture]] = {}
    _loading = threading.Lock()
    _chosen: ClassVar[WeakKeyDictionary[Roots, Coordinates]] = WeakKeyDictionary()
    """What the user has chosen for the open files, in place of a guess at their coordinates."""

    def __init__(self, sides: Mapping[Side, Trajectory], roots: Roots) -> None:
        self.sides, self.roots = sides, roots
        self._found: TaskPictures | None = None
        self._drawn_in: Coordinates | None = None
        self._finding = threading.Lock()

    @property
    def found(self) -> TaskPictures:
        """Found once, so that all threads get the same objects."""
        with self._finding:
            self._found = self._found or TaskPictures(self.sides, self.roots)
            if (space := self._chosen.get(self.roots)) and space != self._drawn_in:
                self._drawn_in = space
                for marks in (picture.marks for picture in self._found.all):
                    for n, mark in enumerate(marks):
                        if _is_in_doubt(mark.shape):
                            marks[n] = mark._replace(shape=replace(mark.shape, space=space))
            return self._found

    @property
    def pictures(self) -> list[Picture]:
        return self.found.all

    def whole(self, picture: Picture) -> ShownPicture:
        """Keeps the latest three, and as many more as a film of screenshots needs."""
        with self._loading:
            kept, shown = self._kept, self._kept.pop(picture, None)
            # Room is made first, so that the new picture can take an old one's memory.
            while (
                len(kept) > 2
                and sum(max(math.prod(one.loaded.size), 1e6) for one in kept.values()) > _KEPT_PIXELS
            ):
                del kept[next(iter(kept))]
            kept[picture] = shown or self._load(picture)
            return kept[picture]

    def switch_coordinates(self) -> Coordinates | None:
        """Turns guessed pixels into 0-1000 or back, and gives the new space. None if nothing is guessed."""
        guessed = (mark.shape for one in self.pictures for mark in one.marks if _is_in_doubt(mark.shape))
        if (shape := next(guessed, None)) is None:
            return None
        self._chosen[self.roots] = "0-1000" if shape.space == "pixels" else "pixels"
        return self._chosen[self.roots]

    def about(
        self, selected: Selection, chosen: Picture | None
    ) -> tuple[ShownPicture | None, list[ShownPicture]]:
        """The chosen picture, or else the one that the calls are about; and the calls' crops."""
        if not self.pictures:
            return None, []
        picture = chosen if chosen in self.pictures else self.pictures[self._number_about(selected)]
        return self.whole(picture), self._crops(selected)

    def _number_about(self, selected: Selection) -> int:
        """Prefers a picture that the calls draw on, then one that exists, then the model's to the gold's."""
        numbered = list(enumerate(self.pictures))
        marked = (n for n, p in numbered if any((mark.side, mark.call) in selected for mark in p.marks))
        used = (n for n, p in reversed(numbered) if p.calls.intersection(selected) and self.exists(p))
        return next(marked, next(used, 0))

    def _crops(self, selected: Selection) -> list[ShownPicture]:
        """For each selected call, the gold's first: what lies in its box, or else the image that it made."""
        calls = sorted(selected, key=lambda call: SIDES.index(call[0]))
        return [crop for side, index in calls if (crop := self._crop(side, index))]

    def _crop(self, side: Side, index: int) -> ShownPicture | None:
        own = [picture for picture in self.pictures if (side, index) in picture.calls]
        title = f"{side} {label(self.sides[side], index)}"
        for picture in own:
            if any(m[:2] == (side, index) and m.shape.kind in ("box", "circle") for m in picture.marks):
                whole = replace(self.whole(picture), title=title, side=side)
                if bounds := _within(whole.box_of([(side, index)]), whole.bounds):
                    return replace(whole, bounds=bounds, title="{}  {}, {} to {}, {}".format(title, *bounds))
                return replace(whole, pixels=None, loaded=LoadedImage(problem="the box holds no pixel"))
        made = next((picture for picture in own if picture.made_by == (side, index)), None)
        return replace(self.whole(made), side=side) if made else None

    def _load(self, picture: Picture) -> ShownPicture:
        loaded = load_picture(picture, self.roots, longest_side=None)
        pixels = ImagePyramid(loaded.image) if loaded.image else _stand_in(picture.marks)
        return ShownPicture(
            picture, loaded, pixels, (0, 0, *(pixels.size if pixels else (1, 1))), picture.title
        )

    def exists(self, picture: Picture) -> bool:
        return picture.is_at_hand(self.roots)


# The open task and its two neighbours.
_latest: deque[Gallery] = deque(maxlen=3)


def gallery_of(sides: Mapping[Side, Trajectory], roots: Roots) -> Gallery:
    """One gallery for all that show a task. It outlives a new scoring of the same records."""
    if known := next((one for one in _latest if one.roots is roots and one.sides == sides), None):
        _latest.remove(known)
    _latest.append(known or Gallery(sides, roots))
    return _latest[-1]


def _is_in_doubt(shape: Shape) -> bool:
    return shape.is_assumed and shape.space != "0-1"


def _within(box: tuple[float, float, float, float] | None, image: Bounds) -> Bounds | None:
    if box is None:
        return None
    left, top = max(0, math.floor(box[0])), max(0, math.floor(box[1]))
    right, bottom = min(image[2], math.ceil(box[2])), min(image[3], math.ceil(box[3]))
    return (left, top, right, bottom) if left < right and top < bottom else None


def _stand_in(marks: Sequence[ShapeMark]) -> ImagePyramid | None:
    """A blank image that is large enough for every mark."""
    if not marks:
        return None
    width, height = (max(min(mark.shape.bounds[n], FARTHEST) for mark in marks) for n in (2, 3))
    size = max(16, math.ceil(width * 1.1)), max(16, math.ceil(height * 1.1))
    return ImagePyramid(Image.new("RGB", (16, 16), _BLANK_COLOUR), size)
