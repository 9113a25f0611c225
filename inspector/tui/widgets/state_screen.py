"""The base of the screens that show the app's state."""

from contextlib import AbstractContextManager
from enum import Flag, auto

from textual import events
from textual.screen import Screen

from inspector.tui.notices import errors_shown, say
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.follower import StateFollower, StateReader, is_covered


class ScreenKind(Flag):
    """The kinds of screen on which features have keys."""

    MAIN = auto()
    EDITOR = auto()
    FULL_SCREEN = auto()
    QUESTIONS = auto()


class StateScreen(Screen[None], StateReader):
    """A screen that reads the app's state and acts on it. Its `KIND` says which key groups apply."""

    KIND = ScreenKind(0)
    is_painted = True

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.ScreenResume):
            event.refresh_styles = False  # Each widget was styled when it was mounted.
        with self.errors_shown():
            await super().on_event(event)

    def _compositor_refresh(self) -> None:
        """While painting is held back, Textual would compose a frame and throw it away.

        For a screen that cannot be seen, it would paint the one on top again, after every key.
        """
        if is_covered(self):
            self._dirty_widgets.clear()
        elif self.app._batch_count or not self.is_painted:
            self._dirty_widgets.add(self)
        else:
            super()._compositor_refresh()

    def on_screen_resume(self) -> None:
        """Catches up on what changed while it was covered. What is not laid out yet follows when it shows."""
        for follower in self.walk_children(StateFollower):
            if follower.size.width:
                follower.follow(Changed(0))

    def follow(self, changed: Changed) -> None:
        """Hears of each change of the state, before the screen's widgets do."""

    def show_tab(self, name: str) -> None:
        """Brings a tab to the front, on a screen that has it."""

    def say(self, words: str) -> None:
        say(self.app, words)

    def errors_shown(self) -> AbstractContextManager[None]:
        """For callbacks and message handlers. An action's and a job's errors are shown anyway."""
        return errors_shown(self)
