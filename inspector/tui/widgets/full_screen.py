"""The screens that cover the main one."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widget import Widget

from inspector.tui.widgets.headings import StatusLine, TaskHeading
from inspector.tui.widgets.key_bar import KeyBar
from inspector.tui.widgets.state_screen import ScreenKind, StateScreen


class FullScreen(StateScreen):
    """The status line, the subclass's `body`, and the key bar with the keys of `KEY_ORDER` first."""

    KEY_ORDER: ClassVar[tuple[str, ...]] = ()
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "dismiss", "back", key_display="esc")]

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from (StatusLine(), *self.body(), KeyBar(self.KEY_ORDER))


class FullScreenPane(FullScreen):
    """One pane, such as the image. The cursor stays where it was put when the screen closes."""

    KIND = ScreenKind.FULL_SCREEN
    AUTO_FOCUS = ".pane, ResourceList, LessonsPane"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,enter,q", "dismiss", "back", key_display="esc", id="zoomed.close"),
    ]

    def __init__(self, pane: Widget) -> None:
        super().__init__()
        self._pane = pane

    def body(self) -> ComposeResult:
        return TaskHeading(), self._pane.add_class("pane", update=False)
