"""The base of a feature's keys."""

from typing import Any, ClassVar

from textual.app import App
from textual.binding import Binding

from inspector.tui.state.app_state import AppState
from inspector.tui.widgets.state_screen import ScreenKind, StateScreen


class KeyGroup:
    """A feature's keys and their actions, on the screens of the kinds in `WHERE`.

    A binding's action `save` is the method `action_save`. An InspectorError that it raises is shown. The
    object lasts for one key, so it keeps nothing. `tui/features.py` lists the groups.
    """

    WHERE = ScreenKind.MAIN
    BINDINGS: ClassVar[tuple[Binding, ...]] = ()

    def __init__(self, screen: StateScreen) -> None:
        self.screen = screen
        self.app: App[Any] = screen.app
        self.state: AppState = screen.state

    def applies(self, action: str) -> bool:
        """Whether the key works now. If not, it is left out of the key bar and the palette too."""
        return True

    def say(self, words: str) -> None:
        self.screen.say(words)
