"""The base of the tabs that hold text."""

from collections.abc import Sequence
from typing import ClassVar

from rich.console import RenderableType
from rich.segment import Segment
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.strip import Strip

from inspector.attempt.text.long_texts import LongText
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.scrolling import Scrolling


class Pane(Scrolling, can_focus=True):
    """A scrolling pane of text. It shows its `view`, and `o` opens its `passages` in full."""

    FOLLOWS = Changed.TASK
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", "Down", show=False, id="pane.down"),
        Binding("k", "scroll_up", "Up", show=False, id="pane.up"),
    ]
    _drawn_width = 0
    _lines: Sequence[list[Segment]] = ()

    def passages(self) -> list[LongText]:
        raise NotImplementedError

    def view(self, width: int) -> RenderableType:
        raise NotImplementedError

    def redraw(self, changed: Changed) -> None:
        """Renders once into lines. A child widget would be rendered twice, and lay the screen out anew."""
        self._drawn_width = self.content_region.width or self._drawn_width
        console, width = self.app.console, max(1, self._drawn_width)
        options = console.options.update(width=width, height=None, highlight=False)
        lines = console.render_lines(self.view(width), options, pad=False) if self._drawn_width else []
        if lines != self._lines or changed == Changed.ALL:
            self._lines, self.virtual_size = lines, Size(0, len(lines))
            self.refresh()
        if changed & (Changed.TASK | Changed.CURSOR):
            self.scroll_to(y=0, animate=False)

    def on_resize(self) -> None:
        if self.content_region.width not in (0, self._drawn_width):
            self.redraw(Changed(0))

    def render_line(self, y: int) -> Strip:
        n = y + self.scroll_offset.y
        return self.strip(
            self._lines[n] if n < len(self._lines) else [], self.scrollable_content_region.width
        )
