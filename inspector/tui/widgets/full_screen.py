"""One pane, such as the image or the judges, filling the screen."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widget import Widget

from inspector.tui.widgets.headings import StatusLine, TaskHeading
from inspector.tui.widgets.key_bar import KeyBar
from inspector.tui.widgets.state_screen import ScreenKind, StateScreen


class FullScreenPane(StateScreen):
    """A screen with one pane. The cursor stays where it was put when the screen closes."""

    KIND = ScreenKind.FULL_SCREEN
    AUTO_FOCUS = ".pane, ResourceList, LessonsPane"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,enter,q", "dismiss", "back", key_display="esc", id="zoomed.close"),
    ]

    def __init__(self, pane: Widget) -> None:
        super().__init__()
        self._pane = pane

    def compose(self) -> ComposeResult:
        yield StatusLine()
        yield TaskHeading()
        yield self._pane.add_class("pane")
        yield KeyBar()
