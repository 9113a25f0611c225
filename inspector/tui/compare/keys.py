"""The action that opens the comparison."""

from typing import ClassVar

from textual.binding import Binding

from inspector.tui.widgets.key_binding import palette_action
from inspector.tui.widgets.key_group import KeyGroup


class CompareKeys(KeyGroup):
    """The action that opens the comparison, whose code is imported only then."""

    BINDINGS: ClassVar[list[Binding]] = [
        palette_action("compare", "compare", "Compare the runs and their trials"),
    ]

    def applies(self, action: str) -> bool:
        return bool(self.state.workspace.runs)

    def action_compare(self) -> None:
        from inspector.tui.compare.screen import open_comparison

        open_comparison(self.app)
