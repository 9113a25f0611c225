"""Draws the region in which a gold call demands its point."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from inspector.core.errors import InputError
from inspector.core.trajectory import label
from inspector.facts.gestures import points_of
from inspector.gold.edits.marks import demand_inside
from inspector.images.gallery import Gallery
from inspector.images.outlines import Selection, pixel_bounds
from inspector.images.pictures import ShapeMark
from inspector.images.shown_picture import ShownPicture
from inspector.images.viewport import Point
from inspector.tui.background import in_thread
from inspector.tui.graphics import Graphics
from inspector.tui.resources.picture import PictureView
from inspector.tui.widgets.key_binding import key_binding
from inspector.values.geometry import Shape

_FIRST_REACH = (20, 10)
_STEP_DOTS = 2
_HOW = "Drag the mouse, or move the top left corner with the arrows and the bottom right with shift+arrows."


class RegionView(PictureView):
    """The gold call's image with a box that starts around its point."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("enter", "keep", "region.keep", "Accept any point in the drawn region", "keep"),
    ]

    def __init__(self, graphics: Graphics | None, call: int) -> None:
        super().__init__(graphics)
        self._call, self._box = call, (0, 0, 0, 0)
        self._image: ShownPicture | None = None
        self._view.dragged = self._draw

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("call", "coordinates") and super().check_action(action, parameters)

    def action_across(self, by: int) -> None:
        self._move((by, 0, 0, 0))

    def action_down(self, by: int) -> None:
        self._move((0, by, 0, 0))

    def action_point(self, across: int, down: int) -> None:
        self._move((0, 0, across, down))

    def action_keep(self) -> None:
        if self._image is None:
            return
        state, size = self.state, self._image.bounds[2:]
        gold = state.task.sides["gold"]
        point = points_of(gold, self._call)[0]
        full = {"pixels": size, "0-1": (1, 1), "0-1000": (1000, 1000)}[point.space]
        digits = 4 if point.space == "0-1" else None
        box = [round(value * full[n % 2] / size[n % 2], digits) for n, value in enumerate(self._box)]
        summary = f"draw a region for call {label(gold, self._call)}"
        state.revise(summary, partial(demand_inside, self._call, box))
        self.notify("A point in this region is right now, and any other wrong. u undoes.")
        self.screen.dismiss()

    async def _load_once(self, gallery: Gallery, selected: Selection) -> None:
        if self._image:
            return
        picture = await in_thread(lambda: gallery.found.frames["gold", self._call].before)
        if not picture or not (image := await in_thread(gallery.whole, picture)).loaded.image:
            self.screen.dismiss()
            raise InputError("the gold has no image for this call. `edit --inside` takes a box as numbers.")
        point = points_of(self.state.task.sides["gold"], self._call)[0]
        x1, y1, x2, y2 = pixel_bounds(point, image.bounds[2:])
        across, down = _FIRST_REACH
        self._image = replace(image, own_marks=[mark for mark in image.marks if mark[:2] in selected])
        self._draw((min(x1, x2) - across, min(y1, y2) - down), (max(x1, x2) + across, max(y1, y2) + down))
        self._view.zoom_to_box()
        self._note.update(Text(_HOW, self.palette.muted))
        self._note.display = True

    def _move(self, by: tuple[int, int, int, int]) -> None:
        step = max(1, round(_STEP_DOTS / self._view.viewports[0].scale)) if self._view.viewports else 0
        x1, y1, x2, y2 = (value + step * sign for value, sign in zip(self._box, by, strict=True))
        if x1 < x2 and y1 < y2:
            self._draw((x1, y1), (x2, y2))

    def _draw(self, start: Point, end: Point) -> None:
        if image := self._image:
            (x1, x2), (y1, y2) = (
                sorted(max(0, min(round(corner[n]), image.bounds[n + 2])) for corner in (start, end))
                for n in (0, 1)
            )
            self._box = x1, y1, x2, y2
            mark = ShapeMark("gold", self._call, Shape("region", self._box, is_assumed=False))
            title = f"region {x1}, {y1} to {x2}, {y2}"
            self._view.show([replace(image, title=title, own_marks=[*image.marks, mark])], [mark[:2]])
