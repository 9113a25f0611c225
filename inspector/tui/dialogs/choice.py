"""A dialog that picks one of a few things."""

from collections.abc import Mapping
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import OptionList

from inspector.core.text.safe_text import one_line
from inspector.tui.dialogs.dialog import Dialog

_T = TypeVar("_T")


class ChoiceScreen(Dialog[_T]):
    """A list that returns the chosen option's key. A digit chooses one of the first nine."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "dismiss", "cancel"),
        Binding("j", "in_box('cursor_down')", show=False),
        Binding("k", "in_box('cursor_up')", show=False),
        *(Binding(str(digit), f"choose({digit})", show=False) for digit in range(1, 10)),
    ]

    def __init__(self, title: str, options: Mapping[_T, str], current: _T | None = None) -> None:
        lines = (
            Text.assemble((f"{n} " if n < 10 else "  ", "dim"), one_line(name))
            for n, name in enumerate(options.values(), 1)
        )
        self._keys, self._list = [*options], OptionList(*lines)
        super().__init__(self._list, title, "digit or enter chooses · esc cancels")
        self.set_class(max(map(len, [title, *options.values()])) > 36, "roomy")
        self._list.highlighted = next((n for n, key in enumerate(options) if key == current), 0)

    def action_choose(self, digit: int) -> None:
        if digit <= self._list.option_count:
            self._list.highlighted = digit - 1
            self._list.action_select()

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        self.dismiss(self._keys[message.option_index])
