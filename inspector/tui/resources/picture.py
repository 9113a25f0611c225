"""The image that the selected calls are about, with their geometry and the keys that zoom it."""

from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Static

from inspector.core.errors import InspectorError
from inspector.core.text.safe_text import one_line
from inspector.images.gallery import Gallery, gallery_of
from inspector.images.outlines import Selection
from inspector.images.pictures import Picture
from inspector.images.shown_picture import ShownPicture
from inspector.tui.background import in_thread, start_job
from inspector.tui.desktop import view_image
from inspector.tui.graphics import Graphics
from inspector.tui.resources.zoom_view import ZoomView
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.follower import StateFollower
from inspector.tui.widgets.key_binding import key_binding, palette_action

_NO_PICTURES = "This task has no image. A record's `image`, and images in its results, appear here."


class PictureView(StateFollower, can_focus=True):
    """A pane with one of the task's images or both sides' crops. For a missing file, the paths tried.

    It starts on the image `first`, if that is given.
    """

    FOLLOWS = Changed.TASK | Changed.CURSOR
    DEFAULT_CSS = """
    PictureView > ZoomView { height: 1fr; }
    PictureView > .note { display: none; max-height: 60%; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("full_stop", "call(1)", "image.next_call", "Select the next call", "next call"),
        key_binding("comma", "call(-1)", "image.previous_call", "Select the previous call"),
        key_binding("plus", "zoom(1)", "image.zoom_in", "Zoom in, as the wheel does", "zoom in"),
        key_binding("minus", "zoom(-1)", "image.zoom_out", "Zoom out", "out"),
        key_binding("z", "box", "image.box", "Zoom to the selected call's box", "box"),
        key_binding(
            "s", "crops", "image.crops", "Show the gold's and the model's crop side by side", "crops"
        ),
        key_binding("0", "whole", "image.whole", "Show the whole image", "whole"),
        key_binding("l,right", "across(1)", "image.next", "Pan right; in a whole image, go to the next one"),
        key_binding(
            "h,left", "across(-1)", "image.previous", "Pan left; in a whole image, go to the previous one"
        ),
        key_binding("j,down", "down(1)", "image.down", "Pan down"),
        key_binding("k,up", "down(-1)", "image.up", "Pan up"),
        key_binding(
            "shift+right", "point(1, 0)", "image.cursor_right", "Move the cursor a pixel to the right"
        ),
        key_binding("shift+left", "point(-1, 0)", "image.cursor_left", "Move the cursor a pixel to the left"),
        key_binding("shift+down", "point(0, 1)", "image.cursor_down", "Move the cursor a pixel down"),
        key_binding("shift+up", "point(0, -1)", "image.cursor_up", "Move the cursor a pixel up"),
        key_binding("space", "outlines", "image.outlines", "Hide or show the boxes"),
        palette_action(
            "coordinates", "image.coordinates", "Switch assumed coordinates between pixels and 0-1000"
        ),
        key_binding("o", "view", "image.view", "Open the image in the system's viewer", "viewer"),
    ]

    def __init__(self, graphics: Graphics | None, first: Picture | None = None) -> None:
        super().__init__()
        self._view, self._note = ZoomView(graphics), Static(classes="note")
        self._chosen = first
        """The picture to show instead of the one that the selected calls are about."""
        self._shown_for: tuple[Gallery, Selection] | None = None
        self._shows_crops = self._has_crops = self._is_loading = self._is_outdated = False

    def compose(self) -> ComposeResult:
        yield from (self._view, self._note)

    def redraw(self, changed: Changed) -> None:
        state = self.state
        now = gallery_of(state.task.sides, state.workspace.roots), frozenset(state.cursor.calls().items())
        if self._shown_for not in (None, now):
            self._chosen = None
        self._shown_for = now
        self._load_soon()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {
            "call": self.state.has_calls,
            "box": self._view.has_box or self._is_on_crops,
            "crops": self._has_crops,
            "whole": self._view.is_zoomed or self._is_on_crops,
        }.get(action, True)

    def action_zoom(self, steps: int) -> None:
        self._view.zoom(steps)

    def action_box(self) -> None:
        self._view.zoom_to_box()
        self._leave_crops()

    def action_whole(self) -> None:
        self._view.zoom_out_fully()
        self._leave_crops()

    def action_crops(self) -> None:
        self._shows_crops = not self._shows_crops
        self._load_soon()

    def action_across(self, by: int) -> None:
        if self._view.is_zoomed:
            self._view.pan(by, 0)
        elif self._shown_for and self._view.pictures:
            pictures, shown = self._shown_for[0].pictures, self._chosen or self._view.pictures[0].picture
            if shown in pictures:
                self._chosen, self._shows_crops = (
                    pictures[(pictures.index(shown) + by) % len(pictures)],
                    False,
                )
                self._load_soon()

    def action_down(self, by: int) -> None:
        self._view.pan(0, by)

    def action_point(self, across: int, down: int) -> None:
        self._view.step_cursor(across, down)

    def action_outlines(self) -> None:
        self._view.toggle_outlines()

    def action_coordinates(self) -> None:
        if self._shown_for and (space := self._shown_for[0].switch_coordinates()):
            self.notify(
                f'Drawn in {space}. To diagnose so too, write coordinates = "{space}" in m3inspect.toml.'
            )
            self._load_soon()
        else:
            self.notify("No coordinates are in doubt here.")

    def action_call(self, by: int) -> None:
        task = self.state.task
        if 0 <= (row := task.row_of(self.state.cursor) + by) < len(task.rows):
            self.state.select(task.rows[row])

    async def action_view(self) -> None:
        shown = next((one for one in self._view.pictures if one.pixels), None)
        if shown is None or self._shown_for is None:
            self.notify("There is no image to open.", severity="warning")
            return
        selected = self._shown_for[1]
        try:
            outcome = await in_thread(lambda: view_image(shown.with_outlines(selected)))
            self.notify(one_line(outcome), markup=False)
        except InspectorError as error:
            self.notify(one_line(str(error)), severity="error", markup=False)

    @property
    def _is_on_crops(self) -> bool:
        return self._shows_crops and self._has_crops

    def _leave_crops(self) -> None:
        if self._shows_crops:
            self.action_crops()

    def _load_soon(self) -> None:
        """One load runs at a time, so a held key does not decode every photo that it passes."""
        self._is_outdated = True
        if not self._is_loading:
            self._is_loading = True
            start_job(self, "load", self._load)

    async def _load(self) -> None:
        try:
            while self._is_outdated and self._shown_for:
                self._is_outdated = False
                await self._load_once(*self._shown_for)
        finally:
            self._is_loading = False

    async def _load_once(self, gallery: Gallery, selected: Selection) -> None:
        whole, crops = await in_thread(gallery.about, selected, self._chosen)
        if not self._is_outdated:
            self._show(gallery, selected, whole, crops)

    def _show(
        self, gallery: Gallery, selected: Selection, whole: ShownPicture | None, crops: list[ShownPicture]
    ) -> None:
        self._has_crops, place = bool(crops), ""
        shown = crops if self._is_on_crops else [whole] if whole else []
        if whole and not self._is_on_crops and len(gallery.pictures) > 1:
            place = f"{gallery.pictures.index(whole.picture) + 1}/{len(gallery.pictures)}"
        self._view.show(shown, selected, place)
        note = self._absence(whole) if whole else Text(_NO_PICTURES, self.palette.muted)
        self._view.display = any(one.pixels for one in shown)
        self._note.display = bool(note)
        # An update lays the whole screen out again.
        if self._note.content != note:
            self._note.update(note)
        self._show_keys()

    def _show_keys(self) -> None:
        if self.has_focus:
            self.refresh_bindings()

    def _absence(self, shown: ShownPicture) -> Text:
        loaded = shown.loaded
        if loaded.image:
            return Text()
        name = shown.picture.reference or shown.title
        note = Text(f"{one_line(name)}: {one_line(loaded.problem)}.", self.palette.muted)
        if loaded.tried:
            note.append(" Put it at one of these paths, or name its folder with --media:")
        here = Path.cwd()
        for path in loaded.tried:
            note.append(f"\n  {one_line(str(path.relative_to(here) if path.is_relative_to(here) else path))}")
        return note
