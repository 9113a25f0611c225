"""Asks why a task is flagged or rejected."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from inspector.core.text.safe_text import one_line
from inspector.tui.dialogs.choice import ChoiceScreen

NO_REASON = "\0"


class ReasonScreen(ChoiceScreen):
    """Returns a category or NO_REASON. `call` is the label of the call that it is about, if any."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "switch_call", priority=True)]

    def __init__(self, title: str, categories: Sequence[str], call: str) -> None:
        super().__init__(title, {one: one for one in categories} | {NO_REASON: "no reason"}, NO_REASON)
        self._title, self._selected, self.call = title, call, ""
        self.add_class("roomy")
        self.action_switch_call()

    def action_switch_call(self) -> None:
        self.call = "" if self.call else self._selected
        about = f"call {self.call}" if self.call else "the whole task"
        other = "tab: the whole task · " if self.call else f"tab: call {self._selected} · "
        self._list.border_title = Text(one_line(f"{self._title}: what is wrong with {about}?"))
        self._list.border_subtitle = f"{other if self._selected else ''}digit or enter chooses · esc cancels"
