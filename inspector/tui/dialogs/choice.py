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
    """A list that returns the chosen option's key. A digit chooses one of the first nine."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "dismiss", "cancel"),
        Binding("j", "move(1)", show=False),
        Binding("k", "move(-1)", show=False),
        *(Binding(str(digit), f"choose({digit})", show=False) for digit in range(1, 10)),
    ]

    def __init__(self, title: str, options: Mapping[str, str], current: str | None = None) -> None:
        super().__init__()
        self._list = OptionList(
            *(
                Option(Text.assemble((f"{n} " if n < 10 else "  ", "dim"), one_line(name)), id=key)
                for n, (key, name) in enumerate(options.items(), 1)
            )
        )
        self._list.border_title, self._list.border_subtitle = (
            Text(one_line(title)),
            "digit or enter chooses · esc cancels",
        )
        self.set_class(max(map(len, [title, *options.values()])) > 36, "roomy")
        self._list.highlighted = self._list.get_option_index(
            current if current and current in options else next(iter(options))
        )

    def compose(self) -> ComposeResult:
        yield self._list.add_class("dialog")

    def action_move(self, by: int) -> None:
        self._list.action_cursor_down() if by > 0 else self._list.action_cursor_up()

    def action_choose(self, digit: int) -> None:
        if digit <= self._list.option_count:
            self._list.highlighted = digit - 1
            self._list.action_select()

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        self.dismiss(message.option.id)
