"""A list with a cursor that draws only the lines on screen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from inspector.core.text.pieces import fitted
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.scrolling import Scrolling

FAR = 10**9

_T = TypeVar("_T")


class LineList(Scrolling, can_focus=True):
    """A list with a cursor. A subclass says how many lines there are, and how one looks."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j,down", "move(1)", "Down", show=False, id="list.down"),
        Binding("k,up", "move(-1)", "Up", show=False, id="list.up"),
        Binding("pagedown", "page(1)", "A page down", show=False, id="list.page_down"),
        Binding("pageup", "page(-1)", "A page up", show=False, id="list.page_up"),
        Binding("g,home", f"move({-FAR})", "First", show=False, id="list.first"),
        Binding("G,end", f"move({FAR})", "Last", show=False, id="list.last"),
    ]
    _at = 0

    def count(self) -> int:
        raise NotImplementedError

    def current(self) -> int | None:
        return self._at

    def choose(self, n: int) -> None:
        self._at = n
        self.measure()

    def line(self, n: int, width: int) -> Text:
        raise NotImplementedError

    def line_strip(self, n: int, width: int) -> Strip:
        return self.strip(self.line(n, width), width)

    def when_empty(self) -> str:
        return ""

    def measure(self, reveal: bool = True) -> None:
        """Call it when the lines have changed."""
        self.virtual_size = Size(0, max(1, self.count()))
        self.refresh()
        if reveal:
            self._reveal()

    def move_mark(self, was: int | None) -> None:
        """Call it when nothing but the current line has changed."""
        for n in {was, self.current()} - {None}:
            self.refresh_line(n or 0)
        self._reveal()

    def marked(self, text: Text, n: int, width: int) -> Text:
        """The text as a whole line, with the cursor's mark if it is the current one."""
        here = n == self.current()
        line = Text.assemble(("▌" if here else " ", self.palette.gold), fitted(text, width - 1))
        line.stylize_before(Style(bgcolor=self.palette.selection) if here else Style())
        return line

    def render_line(self, y: int) -> Strip:
        n, width = y + self.scroll_offset.y, self.container_size.width
        if self.is_behind:
            return self.strip(Text(), width)
        if n < self.count():
            return self.line_strip(n, width)
        return self.strip(fitted(f" {self.when_empty()}" if n == 0 else "", width, self.palette.muted), width)

    def action_move(self, by: int) -> None:
        if count := self.count():
            current = self.current()
            self.choose(0 if current is None else max(0, min(count - 1, current + by)))

    def action_page(self, by: int) -> None:
        self.action_move(by * max(1, self.scrollable_content_region.height - 1))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (n := offset.y + self.scroll_offset.y) < self.count():
            self.choose(n)

    def on_resize(self) -> None:
        self._reveal()

    def _reveal(self) -> None:
        height, top = self.container_size.height, self.scroll_offset.y
        if height and (n := self.current()) is not None:
            margin = int(height > 4)
            self.scroll_y = self.scroll_target_y = max(min(top, n - margin), n + margin + 1 - height, 0)


class ItemList(LineList, Generic[_T]):
    """A list with a line for each of its `items`."""

    @dataclass
    class Moved(Message):
        """Says that the cursor may be on another item."""

        source: LineList

    items: Sequence[_T] = ()

    @property
    def selected(self) -> _T | None:
        return self.items[self._at] if self._at < len(self.items) else None

    def fill(self, items: Sequence[_T], is_wanted: Callable[[_T], object] = lambda _: False) -> None:
        """The cursor goes to the first wanted item, or else stays in its place."""
        self.items, place = items, max(0, min(self._at, len(items) - 1))
        self.choose(next((n for n, item in enumerate(items) if is_wanted(item)), place))

    def redraw(self, changed: Changed) -> None:
        self.choose(self._at)

    def count(self) -> int:
        return len(self.items)

    def choose(self, n: int) -> None:
        super().choose(n)
        self.post_message(self.Moved(self))
