"""A dialog that picks one of a few things."""

from collections.abc import Mapping
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from inspector.core.text.safe_text import one_line


class ChoiceScreen(ModalScreen[str]):
    """A list that returns the chosen option's key. Each of `headings` stands above its key's option."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "dismiss", "cancel"),
        Binding("j", "move(1)", show=False),
        Binding("k", "move(-1)", show=False),
    ]

    def __init__(
        self,
        title: str,
        options: Mapping[str, str],
        current: str | None = None,
        headings: Mapping[str, str] = {},
    ) -> None:
        super().__init__()
        self._list = OptionList()
        for key, name in options.items():
            if key in headings:
                self._list.add_option(Option(Text(headings[key], "italic"), disabled=True))
            self._list.add_option(Option(Text(one_line(name)), id=key))
        self._list.border_title, self._list.border_subtitle = (
            Text(one_line(title)),
            "enter chooses · esc cancels",
        )
        self.set_class(max(map(len, [title, *options.values()])) > 38, "roomy")
        self._list.highlighted = self._list.get_option_index(
            current if current and current in options else next(iter(options))
        )

    def compose(self) -> ComposeResult:
        yield self._list.add_class("dialog")

    def action_move(self, by: int) -> None:
        self._list.action_cursor_down() if by > 0 else self._list.action_cursor_up()

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        self.dismiss(message.option.id)
