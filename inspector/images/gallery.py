"""A task's pictures, ready to be zoomed: the one that the selected calls are about, or their crops."""

from __future__ import annotations

import math
import threading
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar
from weakref import WeakKeyDictionary

from inspector.core.trajectory import SIDES, Coordinates, Side, Trajectory, label
from inspector.images.loading import LoadedImage
from inspector.images.pictures import Picture, TaskPictures
from inspector.images.roots import Roots
from inspector.images.viewport import Bounds
from inspector.values.geometry import Shape

if TYPE_CHECKING:
    from inspector.images.outlines import Selection
    from inspector.images.shown_picture import ShownPicture

# Beside the latest picture. A film's frame needs three screenshots, and the next frame two more.
_KEPT_PIXELS = 4 * 1920 * 1080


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
        # Pillow is slow to import, and the app's first frame needs only to know which pictures there are.
        from inspector.images.shown_picture import whole_picture

        with self._loading:
            kept, shown = self._kept, self._kept.pop(picture, None)
            # Room is made first, so that the new picture can take an old one's memory.
            while (
                len(kept) > 2
                and sum(max(math.prod(one.loaded.size), 1e6) for one in kept.values()) > _KEPT_PIXELS
            ):
                del kept[next(iter(kept))]
            kept[picture] = shown or whole_picture(picture, self.roots)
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
