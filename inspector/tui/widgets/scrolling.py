"""The base of the panes that scroll."""

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Size
from textual.reactive import Reactive
from textual.scroll_view import ScrollView

from inspector.tui.widgets.follower import StateFollower


class Scrolling(ScrollView, StateFollower):
    """Scrolls over `virtual_size`, and draws its bar on its right border or padding.

    Textual's own scrollbars are widgets, so the screen would be laid out anew whenever the content changed.
    """

    DEFAULT_CSS = "Scrolling { overflow: hidden hidden; }"
    virtual_size = Reactive(Size(0, 0), init=False)
    _drags_bar = False

    @property
    def allow_vertical_scroll(self) -> bool:
        return self.max_scroll_y > 0

    @property
    def allow_horizontal_scroll(self) -> bool:
        return self.max_scroll_x > 0

    def watch_virtual_size(self) -> None:
        self.scroll_x, self.scroll_y = self.scroll_x, self.scroll_y  # Assigning keeps them in range.

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        if round(old_value) != round(new_value):
            self.refresh()

    def watch_scroll_x(self, old_value: float, new_value: float) -> None:
        self.watch_scroll_y(old_value, new_value)

    def refresh_line(self, y: int) -> None:
        if 0 <= y - self.scroll_offset.y < self.container_size.height:
            super().refresh_line(y)

    def bar_at(self, y: int) -> Segment | None:
        height, whole = self.container_size.height, self.virtual_size.height
        if whole <= height:
            return None
        length = max(1, height * height // whole)
        start = round((height - length) * self.scroll_y / (whole - height))
        if start <= y < start + length:
            return Segment("┃", self._own_style + Style(color=self.palette.muted))
        return None

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.max_scroll_y and event.x == self.outer_size.width - 1:
            self._drags_bar = True
            self.capture_mouse()
            self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self._drags_bar:
            share = event.get_content_offset_capture(self).y / max(1, self.container_size.height - 1)
            self.scroll_to(y=round(share * self.max_scroll_y), animate=False)

    def on_mouse_up(self) -> None:
        if self._drags_bar:
            self._drags_bar = False
            self.release_mouse()
