"""Asks for a text, and keeps it until it is accepted."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static, TextArea

from inspector.core.errors import InspectorError
from inspector.core.text.safe_text import one_line, sentence, visible
from inspector.tui.dialogs.dialog import Dialog

_LONGEST_LINE = 150


class PromptScreen(Dialog[bool]):
    """`accept` raises InspectorError to refuse. Returns whether the text was accepted.

    With `names`, the suggestions that hold the text are listed, and enter takes the first of them.
    """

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
        names: bool = False,
    ) -> None:
        self._accept, self._names = accept, suggestions if names else ()
        self._field: Input | TextArea
        if "\n" in text or len(text) > _LONGEST_LINE:
            self._field = TextArea(visible(text), compact=True, soft_wrap=True)
        else:
            suggester = SuggestFromList(
                [one for one in suggestions if one == one_line(one)], case_sensitive=False
            )
            self._field = Input(visible(text), suggester=suggester, compact=True, select_on_focus=False)
        keys = "enter applies" if isinstance(self._field, Input) else "ctrl+s applies"
        keys = "enter takes the first · ctrl+s as typed" if self._names else keys
        hints = [hint, "→ completes" if suggestions and not names else "", keys, "esc cancels"]
        offers = [Static(self._offer(text), id="offers")] if self._names else []
        box = Vertical(self._field, *offers, Static(id="refusal"))
        super().__init__(box, title, " · ".join(filter(None, hints)))

    @property
    def text(self) -> str:
        return self._field.value if isinstance(self._field, Input) else self._field.text

    def on_mount(self) -> None:
        if isinstance(field := self._field, Input):
            self.call_after_refresh(lambda: field.scroll_to(field.max_scroll_x, animate=False, force=True))

    def _matches(self, text: str) -> list[str]:
        typed = text.strip().casefold()
        found = (one for one in self._names if typed in one.casefold())
        return sorted(found, key=lambda one: (one.casefold() != typed, not one.casefold().startswith(typed)))

    def _offer(self, text: str) -> Text:
        names = self._matches(text)[:20]
        return Text("  ").join(Text(one_line(one), "dim" if n else "bold") for n, one in enumerate(names))

    def on_input_changed(self) -> None:
        if self._names:
            self.query_one("#offers", Static).update(self._offer(self.text))

    def on_input_submitted(self, message: Input.Submitted) -> None:
        """A name that ends in `=` waits for its value."""
        field, matches = message.input, self._matches(self.text)
        if matches and field.value != matches[0]:
            field.value = matches[0]
            field.action_end()
            if matches[0].endswith("="):
                return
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
