"""The key that opens the comparison."""

from typing import ClassVar

from textual.binding import Binding

from inspector.tui.widgets.key_binding import key_binding
from inspector.tui.widgets.key_group import KeyGroup


class CompareKeys(KeyGroup):
    """The key that opens the comparison, whose code is imported only then."""

    BINDINGS: ClassVar[list[Binding]] = [
        key_binding("C", "compare", "compare", "Compare the runs and their trials", "compare"),
    ]

    def applies(self, action: str) -> bool:
        return bool(self.state.workspace.runs)

    def action_compare(self) -> None:
        from inspector.tui.compare.screen import open_comparison

        open_comparison(self.app)
