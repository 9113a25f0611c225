"""Asks for a text, and keeps it until it is accepted."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static, TextArea

from inspector.core.errors import InspectorError
from inspector.core.text.safe_text import one_line, sentence, visible

_LONGEST_LINE = 150


class PromptScreen(ModalScreen[bool]):
    """`accept` raises InspectorError to refuse. Returns whether the text was accepted."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(False)", priority=True),
        Binding("ctrl+s", "submit", priority=True),
    ]

    def __init__(
        self,
        title: str,
        accept: Callable[[str], object],
        text: str = "",
        suggestions: Sequence[str] = (),
        hint: str = "",
    ) -> None:
        super().__init__()
        self._title, self._accept, self._hint = title, accept, hint
        self._field: Input | TextArea
        if "\n" in text or len(text) > _LONGEST_LINE:
            self._field = TextArea(visible(text), compact=True, soft_wrap=True)
        else:
            suggester = SuggestFromList(
                [one for one in suggestions if one == one_line(one)], case_sensitive=False
            )
            self._field = Input(visible(text), suggester=suggester, compact=True, select_on_focus=False)
        self._completes = bool(suggestions)

    @property
    def text(self) -> str:
        return self._field.value if isinstance(self._field, Input) else self._field.text

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = Text(one_line(self._title))
            keys = ["enter applies" if isinstance(self._field, Input) else "ctrl+s applies", "esc cancels"]
            dialog.border_subtitle = Text(
                " · ".join(filter(None, [self._hint, "→ completes" * self._completes, *keys]))
            )
            yield self._field
            yield Static(id="refusal")

    def on_mount(self) -> None:
        if isinstance(field := self._field, Input):
            self.call_after_refresh(lambda: field.scroll_to(field.max_scroll_x, animate=False, force=True))

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_submit(self) -> None:
        try:
            self._accept(self.text)
        except InspectorError as error:
            refusal = self.query_one("#refusal", Static)
            refusal.update(Text(sentence(str(error))))
            refusal.display = True
        else:
            self.dismiss(True)
