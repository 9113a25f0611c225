"""Asks for a JSON value."""

import json
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from textual.binding import Binding, BindingType

from inspector.core.errors import InputError
from inspector.core.jsontext import parse_typed_json
from inspector.core.text.safe_text import visible
from inspector.tui.dialogs.prompt import PromptScreen

_LONGEST_ON_ONE_LINE = 100


class ValueScreen(PromptScreen):
    """A string is typed as it is, so that it stays one; all else, and a string with controls, as JSON."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+t", "switch", priority=True)]

    def __init__(
        self,
        title: str,
        accept: Callable[[Any], object],
        value: Any,
        choices: Sequence[Any] = (),
        typed: tuple[str, bool] | None = None,
    ) -> None:
        """`typed` is a text to go on with, and whether it is JSON."""
        plain = isinstance(value, str) and visible(value) == value
        text, self._as_json = typed or (value if plain else as_json(value), not plain)
        self._arguments = title, accept, value, choices
        super().__init__(
            f"{title} ({'JSON' if self._as_json else 'text'})",
            lambda text: accept(from_json(text) if self._as_json else text),
            text,
            [as_json(one) if self._as_json else str(one) for one in choices],
            hint=f"ctrl+t {'text' if self._as_json else 'JSON'}",
        )

    def action_switch(self) -> None:
        self.app.switch_screen(ValueScreen(*self._arguments, typed=(self.text, not self._as_json)))


def as_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    indent = 2 if len(text) > _LONGEST_ON_ONE_LINE else None
    return json.dumps(value, ensure_ascii=visible(text) != text, indent=indent)


def from_json(text: str) -> Any:
    try:
        return parse_typed_json(text)
    except ValueError as error:
        raise InputError(str(error)) from None
