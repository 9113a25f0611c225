"""A dialog that only shows something."""

from typing import ClassVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static


class NoticeScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,enter,q", "dismiss"),
        Binding("j", "move(1)"),
        Binding("k", "move(-1)"),
    ]

    def __init__(self, title: str, content: RenderableType) -> None:
        super().__init__()
        self._dialog = VerticalScroll(Static(content), classes="dialog")
        self._dialog.border_title, self._dialog.border_subtitle = title, "↑↓ scroll · esc closes"

    def compose(self) -> ComposeResult:
        yield self._dialog

    def action_move(self, by: int) -> None:
        self._dialog.scroll_relative(y=by, animate=False)
