"""The field under the task list in which the filter is typed."""

from dataclasses import replace

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input, Static

from inspector.core.errors import InputError
from inspector.core.text.safe_text import one_line
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.follower import StateFollower


class FilterField(Vertical, StateFollower):
    """The filter's text, and why it cannot be used. It shows while it has text or the focus."""

    FOLLOWS = Changed.LIST
    DEFAULT_CSS = """
    FilterField { height: auto; }
    FilterField > Input { display: none; background: $panel; padding: 0 1; }
    FilterField > Static { display: none; color: $error; padding: 0 1; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.input = Input(
            placeholder="words, is:wrong, tool:, recall<.5", compact=True, select_on_focus=False
        )
        self._complaint = Static()
        self._query = ""

    def compose(self) -> ComposeResult:
        yield from (self.input, self._complaint)

    def redraw(self, changed: Changed) -> None:
        """Follows a filter that was set by a key."""
        if self._query != (query := self.state.filter.query):
            self._query = self.input.value = query
            self.input.display = bool(query) or self.input.has_focus

    def open(self) -> None:
        self.input.display = True
        self.screen.set_focus(self.input)
        self.input.action_end()

    def clear(self) -> None:
        self.input.value, self.input.display, self._query = "", False, ""
        self.state.set_filter(replace(self.state.filter, query=""))

    def on_input_changed(self) -> None:
        try:
            task_filter = replace(self.state.filter, query=self.input.value.strip())
        except InputError as error:
            self._complaint.update(Text(one_line(str(error), 600)))
            self._complaint.display = True
            return
        self._complaint.display, self._query = False, task_filter.query
        if task_filter != self.state.filter:
            self.state.set_filter(task_filter)

    def on_descendant_blur(self) -> None:
        self.input.display = bool(self.input.value) or self.input.has_focus
