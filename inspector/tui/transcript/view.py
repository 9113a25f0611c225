"""The Transcript tab: the page, a line for the state of a search, and the field for its phrase."""

from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Static

from inspector.tui.state.app_state import Changed
from inspector.tui.transcript.page import PageBookmark
from inspector.tui.transcript.pane import TranscriptPane
from inspector.tui.widgets.follower import StateFollower
from inspector.tui.widgets.key_binding import key_binding


class TranscriptView(Vertical, StateFollower):
    """The transcript with its search field. The search follows the typing."""

    DEFAULT_CSS = """
    TranscriptView > TranscriptPane { height: 1fr; }
    TranscriptView > Horizontal { height: auto; background: $panel; }
    TranscriptView Static { display: none; width: 1fr; height: 1; padding: 0 1; text-wrap: nowrap; }
    TranscriptView Input { display: none; width: 1fr; margin-left: 1; background: $panel; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("slash", "find", "transcript.find", "Find text in the transcript", "find"),
        Binding("escape", "cancel", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.pane, self._status = TranscriptPane(), Static()
        self._field = Input(placeholder="text to find", compact=True, select_on_focus=False)
        self._start: PageBookmark | None = None

    def compose(self) -> ComposeResult:
        yield from (self.pane, Horizontal(self._field, self._status))

    def redraw(self, changed: Changed) -> None:
        self.pane.follow(Changed(0))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "find":
            # A gold alone has the transcript in place of the lanes, and there the key filters the tasks.
            return self.state.run is not None or len(self.state.summaries) == 1
        return action != "cancel" or self.screen.focused is self._field

    def action_cancel(self) -> None:
        self.pane.seek("", self._start)
        self.screen.set_focus(self.pane)

    def action_find(self) -> None:
        self._start = self.pane.page.bookmark() if self.pane.page else None
        with self.prevent(Input.Changed):
            self._field.value, self._field.display = "", True
        self.screen.set_focus(self._field)

    @on(TranscriptPane.StatusChanged)
    def _show_status(self, message: TranscriptPane.StatusChanged) -> None:
        self._status.display = bool(message.status)
        self._status.update(message.status, layout=False)

    @on(Input.Changed)
    def _typed(self, message: Input.Changed) -> None:
        message.stop()
        if message.value or self._field.display:
            self.pane.seek(message.value, self._start)

    @on(Input.Submitted)
    def _submitted(self, message: Input.Submitted) -> None:
        message.stop()
        self.screen.set_focus(self.pane)

    @on(events.DescendantBlur)
    def _focus_left(self) -> None:
        self._field.display = self.screen.focused is self._field
