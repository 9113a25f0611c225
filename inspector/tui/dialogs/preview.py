"""A full screen to read before deciding."""

from collections.abc import Iterable
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from inspector.core.text.safe_text import one_line
from inspector.tui.widgets.full_screen import FullScreen


class PreviewScreen(FullScreen):
    """A subclass calls `show`, and may put `fields` under the sheet."""

    AUTO_FOCUS = "Input, VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "scroll(1)", show=False),
        Binding("up,k", "scroll(-1)", show=False),
        Binding("pagedown", "scroll(15)", show=False),
        Binding("pageup", "scroll(-15)", show=False),
    ]

    def fields(self) -> Iterable[Widget]:
        return ()

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static(), can_focus=not self.fields())
        yield from self.fields()

    def show(self, title: str, parts: Iterable[RenderableType]) -> None:
        sheet = self.query_one(VerticalScroll)
        sheet.border_title = Text(one_line(title))
        sheet.query_one(Static).update(Group(*parts))
        self.refresh_bindings()

    def action_scroll(self, by: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=by, animate=False)
