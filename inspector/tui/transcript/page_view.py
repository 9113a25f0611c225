"""Draws a page of a transcript with its selection and scrollbar, and moves it by keys and mouse."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import BindingType
from textual.geometry import Region
from textual.strip import Strip

from inspector.tui.transcript.page import Line, LinePlace, TranscriptPage
from inspector.tui.widgets.follower import StateFollower
from inspector.tui.widgets.line_list import FAR, LineList
from inspector.tui.widgets.painting import LineStrip, combined

_WHEEL_LINES = 3
_LINES_KEPT = 1_000


class _Row(NamedTuple):
    """All that decides how a row of the screen looks."""

    place: LinePlace | None
    line: Line
    is_selected: bool
    bar: tuple[str, str]


class PageView(StateFollower, can_focus=True):
    """A widget that shows a `TranscriptPage`. A subclass supplies the page, and calls `repaint`."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = LineList.BINDINGS
    page: TranscriptPage | None = None
    _rows: Sequence[_Row] = ()
    _drags_bar = False

    @property
    def text_width(self) -> int:
        """The room that the selection's mark and the scrollbar leave."""
        return max(1, self.content_size.width - 3)

    def moved(self) -> None:
        """Called after a key or the mouse has scrolled the page or changed its selection."""
        self.repaint()

    def clicked(self, place: LinePlace, was_selected: bool) -> None:
        raise NotImplementedError

    def bar_marks(self) -> dict[int, str]:
        """By the number of an entry, the colour in which to mark its place on the scrollbar."""
        return {}

    def repaint(self, wholly: bool = False) -> None:
        """Sends only the rows that changed to the terminal."""
        if (page := self.page) is None:
            return
        places: list[LinePlace | None] = [*(shown := page.in_view())]
        places += [None] * (page.height - len(places))
        rows = [
            _Row(at, page.line(at), at.entry == page.selected, bar) if at else _Row(None, Text(), False, bar)
            for at, bar in zip(places, self._scrollbar(page, shown), strict=True)
        ]
        before, self._rows = self._rows, rows
        if wholly or len(before) != len(rows):
            self.refresh()
        elif changed := [y for y, row in enumerate(rows) if not _looks_same(row, before[y])]:
            self.refresh(Region(0, changed[0], self.size.width, changed[-1] - changed[0] + 1))

    def render_line(self, y: int) -> Strip:
        width, palette, page, base = self.container_size.width, self.palette, self.page, self._own_style
        if self.is_behind or page is None or y >= len(self._rows):
            return self.strip(Text(), width)
        place, line, is_selected, (bar, bar_colour) = self._rows[y]
        end = Segment(bar, combined(base, (bar_colour,)))
        if not is_selected and isinstance(line, Text) and place and not page.is_image(place):
            return LineStrip([Segment(" ", base), *self.text_strip(line), end], width)
        mark = Text("▌" if is_selected else " ", palette.gold if self.has_focus else palette.muted)
        if place and page.is_image(place):
            mark.append_text(page.painter.margin(page.entries[place.entry]))
        if isinstance(line, Strip):
            start, room = self.strip(mark, mark.cell_len), max(0, width - 1 - mark.cell_len)
            return LineStrip([*start, *self.strip(list(line), room), end], width)
        text = Text.assemble(mark, line)
        if is_selected and place == LinePlace(page.selected):
            text.pad_right(width)
            text.stylize_before(Style(bgcolor=palette.selection), 1)
        return LineStrip([*self.strip(text, width - 1), end], width)

    def text_strip(self, line: Text) -> Strip:
        """The line between the mark and the bar. It is kept with its text, which holds on to its `id`."""
        if (key := (id(line), max(0, self.container_size.width - 2), self._own_style)) not in self._strips:
            if len(self._strips) > _LINES_KEPT:
                self._strips.clear()
            self._strips[key] = line, self.strip(line, key[1])
        return self._strips[key][1]

    @cached_property
    def _strips(self) -> dict[tuple[int, int, Style], tuple[Text, Strip]]:
        return {}

    def action_move(self, by: int) -> None:
        if self.page:
            (self.page.go_to_end if abs(by) == FAR else self.page.step)(by)
            self.moved()

    def action_page(self, by: int) -> None:
        if self.page:
            self.page.turn(by)
            self.moved()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event, _WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event, -_WHEEL_LINES)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        offset, page = event.get_content_offset(self), self.page
        if offset is None or page is None or offset.y >= len(self._rows):
            return
        if offset.x == self.content_size.width - 1:
            self._drags_bar = True
            self.capture_mouse()
            self.on_mouse_move(event)
        elif place := self._rows[offset.y].place:
            was_selected, page.selected = place.entry == page.selected, place.entry
            self.moved()
            self.clicked(place, was_selected)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self._drags_bar and self.page:
            self.page.scroll_to_share(event.get_content_offset_capture(self).y / max(1, self.page.height - 1))
            self.moved()

    def on_mouse_up(self) -> None:
        self._drags_bar = False
        self.release_mouse()

    def _wheel(self, event: events.MouseEvent, lines: int) -> None:
        event.stop()
        if self.page:
            self.page.scroll(lines)
            self.moved()

    def _scrollbar(self, page: TranscriptPage, shown: list[LinePlace]) -> list[tuple[str, str]]:
        """A character and its colour for each row. It is blank while the whole transcript is in view."""
        palette, height = self.palette, page.height
        bar = [(" ", palette.faint)] * height
        if page.shows_all:
            return bar
        last = height - 1 if page.shows_end else int(page.share_at(shown[-1]) * height)
        thumb = range(min(last, int(page.share_at(shown[0]) * height)), last + 1)
        bar[thumb.start : thumb.stop] = [("█", palette.faint)] * len(thumb)
        marks = self.bar_marks()
        for share, colour in zip(page.share_of(marks), marks.values(), strict=True):
            y = int(share * height)
            bar[y] = "█" if y in thumb else "▐", colour
        return bar


def _looks_same(one: _Row, other: _Row) -> bool:
    return one.line is other.line and (one.is_selected, one.bar) == (other.is_selected, other.bar)
