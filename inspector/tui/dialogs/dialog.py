"""The base of the dialogs, and the one that only shows something."""

from typing import Any, ClassVar, TypeVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from inspector.core.text.safe_text import one_line
from inspector.tui.widgets.follower import StateReader

_T = TypeVar("_T")


class Dialog(ModalScreen[_T], StateReader):
    """A box over the screen. Its border has the title above, and the keys below."""

    def __init__(self, box: Widget, title: str, keys: str) -> None:
        super().__init__()
        self._box = box.add_class("dialog", update=False)
        self.entitle(title, keys)

    def compose(self) -> ComposeResult:
        yield self._box

    def set_focus(self, widget: Widget | None, *args: Any, **kwargs: Any) -> None:
        """Once it is closed, Textual would restyle the focused widget for its blur, before the next frame."""
        if widget or self in self.app.screen_stack:
            super().set_focus(widget, *args, **kwargs)

    async def action_in_box(self, action: str) -> None:
        """Textual's `focused.ACTION` raises while nothing has the focus, as in a dialog that is opening."""
        await self._box.run_action(action)

    def entitle(self, title: str, keys: str) -> None:
        self._box.border_title, self._box.border_subtitle = Text(one_line(title)), Text(keys)


class NoticeScreen(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,enter,q", "dismiss"),
        Binding("j", "in_box('scroll_down')"),
        Binding("k", "in_box('scroll_up')"),
    ]

    def __init__(self, title: str, content: RenderableType) -> None:
        super().__init__(VerticalScroll(Static(content)), title, "↑↓ scroll · esc closes")
