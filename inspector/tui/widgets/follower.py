"""The base of everything on screen that shows the app's state."""

from collections.abc import Callable, Hashable
from typing import Any, cast

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from inspector.core.errors import InspectorError
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import fitted
from inspector.core.text.safe_text import one_line, sentence
from inspector.tui.notices import BugCaught, errors_shown
from inspector.tui.state.app_state import AppState, Changed
from inspector.tui.state.task_loader import LintedTask
from inspector.tui.themes import palette_of
from inspector.tui.widgets.painting import LineStrip, QuickEdges, segments_of


class StateReader:
    """Gives a widget or a screen the app's state and colours."""

    @property
    def state(self: Any) -> AppState:
        return cast(AppState, self.app.state)

    @property
    def palette(self: Any) -> Palette:
        return palette_of(self.app.current_theme)


class StateFollower(Widget, StateReader):
    """A widget that redraws when what it `FOLLOWS` changes. While it is hidden, that work waits.

    If it fails, it shows that in place of its content, and tries again at the next change.
    Name it after a Textual base class: Textual takes a widget's default styles from its first base.
    """

    FOLLOWS = Changed(0)
    _owed = Changed.ALL
    _own_style = Style()
    _failure = ""

    def redraw(self, changed: Changed) -> None:
        raise NotImplementedError

    def draw_ahead(self, task: LintedTask) -> None:
        """Makes, through `task.kept`, what it would show first of a task that may be opened next."""

    def bar_at(self, y: int) -> Segment | None:
        """The piece of a scrollbar beside this line."""
        return None

    def follow(self, changed: Changed) -> None:
        self._owed |= changed & self.FOLLOWS
        if self._owed and self.is_mounted and self._is_shown:
            owed, self._owed = Changed.ALL if self._failure else self._owed, Changed(0)
            if self._failure:
                self._failure = ""
                self.refresh()
            try:
                self.redraw(owed)
            except Exception as error:
                self._fail(error)
                self.refresh()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            # In a burst, a key can reach a widget that has just been shown and not yet painted.
            self.follow(Changed(0))
        with errors_shown(self):
            await super().on_event(event)

    def _fail(self, error: Exception) -> None:
        if isinstance(error, InspectorError):
            self._failure = one_line(sentence(str(error)), 600)
        else:
            self._failure = "This pane hit a bug; ctrl+p “warnings” names the log. The rest goes on working."
            self.app.post_message(BugCaught(error))

    @property
    def _is_shown(self) -> bool:
        widgets = (node for node in self.ancestors_with_self if isinstance(node, Widget))
        return self.is_attached and all(node.display for node in widgets) and not is_covered(self.screen)

    @property
    def is_behind(self) -> bool:
        """A widget that was hidden can be painted once before it hears that it shows."""
        return bool(self._owed)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.is_behind:
            self.call_next(self.follow, Changed(0))
        self._own_style = self.rich_style
        if not self._failure:
            try:
                return super().render_lines(crop)
            except Exception as error:
                self._fail(error)
        lines = (
            fitted(f" {self._failure}" * (y == 0), crop.right, self.palette.weak) for y in crop.line_range
        )
        return [self.strip(line, crop.right).crop(crop.x, crop.right) for line in lines]

    def on_mount(self) -> None:
        self._styles_cache = QuickEdges(self.bar_at)
        self.call_next(self.follow, Changed(0))

    def on_show(self) -> None:
        self.follow(Changed(0))

    def kept_strip(self, task: LintedTask, key: Hashable, line: Callable[[], Text], width: int) -> Strip:
        """Drawn once for the task. `key` holds all else that the line depends on, but the colours."""
        whole = type(self), key, width, self.app.theme, self._own_style
        return task.kept(whole, lambda: self.strip(line(), width))

    def strip(self, line: Text | list[Segment], width: int) -> Strip:
        """One line over the widget's own colours. Call it only while the widget is painted."""
        base = self._own_style
        styled = segments_of(line, base) if isinstance(line, Text) else list(Segment.apply_style(line, base))
        return LineStrip(Segment.adjust_line_length(styled, width, self._own_style), width)


def is_covered(screen: Screen[Any]) -> bool:
    stack = screen.app.screen_stack
    return screen not in stack or any(
        above.styles.background.a == 1 for above in stack[stack.index(screen) + 1 :]
    )
