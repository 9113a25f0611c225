"""One picture, or two side by side, that can be zoomed and panned down to single pixels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PIL import Image
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.widget import Widget
from textual.widgets import Static

from inspector.core.text.pieces import fitted
from inspector.core.text.safe_text import one_line
from inspector.images.outlines import COLOURS, Selection, assumption, draw_cursor, draw_outlines
from inspector.images.shown_picture import ShownPicture
from inspector.images.viewport import Point, Viewport
from inspector.tui.graphics import Graphics
from inspector.tui.resources.block_image import BlockImage, block_lines, finest_samples
from inspector.tui.themes import palette_of

_GAP_CELLS = 2
_LARGEST_PIXEL_CELLS = 8
_PANS_A_SCREEN = 6
_WIDE_ENOUGH_FOR_A_HINT = 70


class ZoomView(Widget):
    """A caption, the pictures, and a line with the zoom and the pixel at the cursor.

    The wheel zooms and dragging pans. Its owner calls the methods for the keys. Two pictures share their
    scale and move together.
    """

    ALLOW_SELECT = False
    DEFAULT_CSS = """
    ZoomView > Static { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    ZoomView > .canvas { width: 1fr; height: 1fr; }
    """

    def __init__(self, graphics: Graphics | None, is_brief: bool = False) -> None:
        """A brief one has no last line, and neither legend nor size in its caption."""
        super().__init__()
        self._is_brief, self._text_lines = is_brief, 1 if is_brief else 2
        self.dragged: Callable[[Point, Point], None] | None = None
        """With this, dragging does not pan, and reports the pixels at which it starts and ends."""
        self._cell = graphics.cell if graphics else (1, 2)
        self._canvas: Any = graphics.widget() if graphics else BlockImage()
        self._caption, self._readout = Static(), Static()
        self.pictures: Sequence[ShownPicture] = ()
        self.viewports: list[Viewport] = []
        self._selected: Selection = ()
        self._place = ""
        self._shows_outlines = True
        self._active = 0
        """Which picture has the cursor."""
        self._cursor: tuple[int, int] | None = None
        self._draws_cursor = False
        """The mouse pointer needs no mark; a cursor that keys moved does."""
        self._drag: tuple[Point, list[Viewport]] | None = None
        self._frames_box = False
        self._is_stale = self._was_zoomed = False

    @property
    def is_zoomed(self) -> bool:
        return not all(viewport.shows_all for viewport in self.viewports)

    @property
    def has_box(self) -> bool:
        return self._box is not None

    @property
    def _box(self) -> tuple[float, float, float, float] | None:
        """What the selected calls draw on the whole picture."""
        is_whole = len(self.pictures) == 1 and self.pictures[0].side is None
        return self.pictures[0].box_of(self._selected) if is_whole else None

    def compose(self) -> ComposeResult:
        canvas = self._canvas.add_class("canvas", update=False)
        yield from (self._caption, canvas, self._readout)[: self._text_lines + 1]

    def show(self, pictures: Sequence[ShownPicture], selected: Selection, place: str = "") -> None:
        """Keeps the zoom if the pictures stay. `place` is the picture's number among the task's."""
        is_same = [_part(one) for one in pictures] == [_part(one) for one in self.pictures]
        self.pictures, self._selected, self._place = pictures, selected, place
        if not is_same:
            self.viewports, self._active, self._cursor = self._whole_viewports(), 0, None
        if self._frames_box:
            self.zoom_to_box()
        self._redraw()

    def on_resize(self) -> None:
        whole = self._whole_viewports()
        self.viewports = [v.resized(self._room) for v in self.viewports] if self.is_zoomed else whole
        self.show(self.pictures, self._selected, self._place)

    def zoom(self, steps: int) -> None:
        """In (1) or out (-1), around the cursor."""
        if not self.viewports:
            return
        old = self.viewports[self._active]
        around = (self._cursor[0] + 0.5, self._cursor[1] + 0.5) if self._cursor else old.centre
        scale, dot = old.zoomed(steps, around).scale, old.dot_at(around)
        if steps < 0 and old.shows_all:
            scale = self._whole_viewports()[0].scale
        self._move([viewport.at_scale(scale, viewport.point_at(dot)) for viewport in self.viewports])

    def zoom_out_fully(self) -> None:
        self._cursor = None
        self._move(self._whole_viewports())

    def zoom_to_box(self) -> None:
        """Frames the selected calls' shapes, and goes on doing so for other calls until the view is moved."""
        if box := self._box:
            self._cursor = None
            self._move([self.viewports[0].framing(box, self._reading_scale if box[:2] == box[2:] else None)])
        self._frames_box = True

    def pan(self, across: int, down: int) -> None:
        """Moves the view and the cursor by a part of the screen. At an edge, the cursor goes on alone."""
        dots = across * self._room[0] / _PANS_A_SCREEN, down * self._room[1] / _PANS_A_SCREEN
        if self.viewports:
            self._shift_cursor(*(value / self.viewports[self._active].scale for value in dots))
            self._move([viewport.panned(dots) for viewport in self.viewports])

    def step_cursor(self, across: int, down: int) -> None:
        """By one pixel, or by one dot where pixels are smaller than that. The view follows."""
        if not self.viewports:
            return
        old = self.viewports[self._active]
        step = max(1, round(1 / old.scale))
        cursor = self._shift_cursor(across * step, down * step)
        pan = 0 if old.nearest_pixel(cursor) == cursor else max(1, old.scale)
        self._move([viewport.panned((across * pan, down * pan)) for viewport in self.viewports])

    def toggle_outlines(self) -> None:
        self._shows_outlines = not self._shows_outlines
        self._redraw()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self._point(event)
        self.zoom(1)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self._point(event)
        self.zoom(-1)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._point(event)
        self._drag = self._dot_of(event), self.viewports
        self.capture_mouse()

    def on_mouse_up(self) -> None:
        self._drag = None
        self.release_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._drag and len(self._drag[1]) == len(self.viewports):
            (from_x, from_y), viewports = self._drag
            x, y = self._dot_of(event)
            if self.dragged and viewports:
                left, self._frames_box = self._left_of(0), False
                self.dragged(
                    viewports[0].point_at((from_x - left, from_y)), viewports[0].point_at((x - left, y))
                )
            else:
                self._move([viewport.panned((from_x - x, from_y - y)) for viewport in viewports])
        else:
            self._point(event)

    @property
    def _reading_scale(self) -> float:
        """The scale at which a label on a screen can be read, and still fits."""
        return 2 if self._cell != (1, 2) else 1 if self._room[0] >= _WIDE_ENOUGH_FOR_A_HINT else 0.75

    @property
    def _room(self) -> tuple[int, int]:
        """The dots for each picture."""
        count, (width, height) = max(1, len(self.pictures)), self.content_size
        columns = (width - _GAP_CELLS * (count - 1)) // count
        return max(1, columns) * self._cell[0], max(1, height - self._text_lines) * self._cell[1]

    def _whole_viewports(self) -> list[Viewport]:
        largest = _LARGEST_PIXEL_CELLS * self._cell[0]
        viewports = [Viewport.whole(picture.bounds, self._room, largest) for picture in self.pictures]
        scale = min((viewport.scale for viewport in viewports), default=1)
        return [replace(viewport, scale=scale) for viewport in viewports]

    def _left_of(self, n: int) -> int:
        """The dot at which a picture starts: it is centred in its room, on a cell's edge."""
        across, room = self._cell[0], self._room[0]
        return n * (room + _GAP_CELLS * across) + (room - self.viewports[n].size[0]) // 2 // across * across

    def _dot_of(self, event: events.MouseEvent) -> Point:
        """The dot under the pointer; in block characters, the upper half of its cell."""
        x, y = event.screen_offset - self._canvas.region.offset
        return (x + 0.5) * self._cell[0], (y + 0.25) * self._cell[1]

    def _point(self, event: events.MouseEvent) -> None:
        x, y = self._dot_of(event)
        for n, viewport in enumerate(self.viewports):
            if 0 <= x - self._left_of(n) < viewport.size[0] and 0 <= y < viewport.size[1]:
                self._active = n
                self._cursor = viewport.nearest_pixel(viewport.point_at((x - self._left_of(n), y)))
                if self._draws_cursor:
                    self._draws_cursor = False
                    self._redraw()
                self._write_lines()

    def _shift_cursor(self, across: float, down: float) -> tuple[int, int]:
        viewport = self.viewports[self._active]
        x, y = self._cursor or viewport.nearest_pixel(viewport.centre)
        self._cursor, self._draws_cursor = (x + round(across), y + round(down)), True
        return self._cursor

    def _move(self, viewports: list[Viewport]) -> None:
        self.viewports, self._frames_box = viewports, False
        if self._cursor:
            self._cursor = viewports[self._active].nearest_pixel(self._cursor)
        self._redraw()

    def _redraw(self) -> None:
        """Once for all the keys and mouse moves that are already waiting."""
        if not self._is_stale:
            self._is_stale = True
            self.call_later(self._draw)

    def _draw(self) -> None:
        self._is_stale = False
        if self._was_zoomed != self.is_zoomed:
            self._was_zoomed = self.is_zoomed
            self.refresh_bindings()
        if self.content_size.width and self.content_size.height > self._text_lines:
            if isinstance(self._canvas, BlockImage):
                is_exact = all(viewport.scale == int(viewport.scale) for viewport in self.viewports)
                samples = 1 if is_exact else finest_samples()
                self._canvas.show(block_lines(self.app, self._frame(samples), samples))
            else:
                self._canvas.image = self._frame(1)
            self._write_lines()

    def _frame(self, samples: int) -> Image.Image:
        size = self.content_size.width * self._cell[0] * samples, self._room[1] * samples
        frame = Image.new("RGB", size, palette_of(self.app.current_theme).background)
        for n, (shown, viewport) in enumerate(zip(self.pictures, self.viewports, strict=True)):
            if shown.pixels is None:
                continue
            view = shown.pixels.view(viewport, samples)
            if self._shows_outlines and shown.side is None:
                draw_outlines(view, viewport, shown.pixels.size, shown.marks, self._selected)
            if self._cursor and self._draws_cursor and n == self._active:
                draw_cursor(view, viewport, self._cursor)
            frame.paste(view, (self._left_of(n) * samples, 0))
        return frame

    def _write_lines(self) -> None:
        columns = self._room[0] // self._cell[0] + _GAP_CELLS
        titles = [self._title(shown) for shown in self.pictures]
        for n, title in enumerate(titles):
            left = self._left_of(n) // self._cell[0] - n * columns
            title.pad_left(max(0, min(left, columns - _GAP_CELLS - title.cell_len)))
        titles = titles or [Text(self._place, palette_of(self.app.current_theme).muted)]
        caption = Text.assemble(*(fitted(title, columns) for title in titles[:-1]), *titles[-1:])
        for line, text in ((self._caption, caption), (self._readout, self._position())):
            if line.content != text:
                line.update(text, layout=False)

    def _title(self, shown: ShownPicture) -> Text:
        palette = palette_of(self.app.current_theme)
        title = Text.assemble((f"{self._place} " if self._place else "", palette.muted))
        for side, stroke in () if self._is_brief else zip(COLOURS, ("━━", "╍╍"), strict=True):
            if self._shows_outlines and not shown.side and any(m.side == side for m in shown.marks):
                colour = "#{:02x}{:02x}{:02x}".format(*COLOURS[side])
                title.append(stroke, colour).append(f" {side}  ", palette.side(side))
        if shown.loaded.image is None:
            title.append(f"{shown.loaded.problem if shown.side else 'missing'}  ", f"bold {palette.weak}")
        title.append(one_line(shown.title), palette.side(shown.side) if shown.side else palette.text)
        left, top, right, bottom = shown.bounds
        if shown.loaded.image and not self._is_brief:
            title.append(f"  {right - left} × {bottom - top}", palette.muted)
        if (remark := assumption(shown.marks)) and not shown.side:
            title.append(f"  {remark}", palette.muted)
        return title

    def _position(self) -> Text:
        palette = palette_of(self.app.current_theme)
        if not self.pictures or not (pixels := self.pictures[self._active].pixels):
            return Text()
        viewport, line = self.viewports[self._active], Text()
        if self._cursor:
            line.append("x {}  y {}  ".format(*self._cursor), "bold")
            if self.pictures[self._active].loaded.image:
                colour = pixels.colour_at(self._cursor)
                line.append("██", colour).append(f" {colour}  ")
        if self._cursor or self.is_zoomed or self.content_size.width >= _WIDE_ENOUGH_FOR_A_HINT:
            line.append(f"zoom {viewport.scale:.0%}", palette.muted)
        if not viewport.shows_all:
            line.append(
                " · showing {:.0f}, {:.0f} to {:.0f}, {:.0f}".format(*viewport.visible), palette.muted
            )
        return line


def _part(shown: ShownPicture) -> tuple[object, ...]:
    return shown.picture, shown.bounds
