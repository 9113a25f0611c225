"""Replaces a text across the listed tasks, after a preview."""

from collections.abc import Iterable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input

from inspector.core.errors import InputError
from inspector.core.text.safe_text import counted, sentence
from inspector.gold.edits.change import Edit, revise
from inspector.gold.edits.edit_operations import replace_text
from inspector.gold.text.changes import change_lines
from inspector.tui.dialogs.preview import PreviewScreen

_MOST_TASKS = 40
_HOW = (
    "Type a text, and what replaces it. Tool names, arguments, questions and replies of the listed tasks "
    "change; filter the list first, as with type:…, to change fewer. enter shows the changes."
)


class ReplaceScreen(PreviewScreen):
    """The form for replacing a text. The first enter previews, and the second applies what was shown."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "preview", "preview", priority=True),
        Binding("enter", "apply", "apply", priority=True),
        Binding("tab", "app.focus_next", "other field"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._old, self._new = (
            Input(placeholder="replace", compact=True),
            Input(placeholder="by", compact=True),
        )
        self._edit: Edit | None = None

    def fields(self) -> Iterable[Widget]:
        return [self._old, self._new]

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        self._edit = None
        self.show(
            f"Replace in {counted(len(self.state.keys), 'listed task')}",
            [Text(_HOW, self.palette.muted)],
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("preview", "apply") or (action == "apply") == (self._edit is not None)

    def action_preview(self) -> None:
        if self._old.has_focus and not self._new.value:
            self._new.focus()
            return
        gold, old, new = self.state.workspace.require_gold(), self._old.value, self._new.value
        keys = filter(None, map(gold.key_for, self.state.keys))
        try:
            edit = revise(gold, keys, f"replace {old} by {new}", partial(replace_text, old, new))
        except InputError as error:
            self.show("Replace", [Text(sentence(str(error)), self.palette.bad)])
            return
        self._edit = edit if edit.changes else None
        lines = [line for change in edit.changes[:_MOST_TASKS] for line in change_lines(change, self.palette)]
        if (more := len(edit.changes) - _MOST_TASKS) > 0:
            lines.append(Text(f"… and {more:,} more tasks", self.palette.muted))
        self.show(f"{counted(len(edit.changes), 'task')} would change", [Text("\n").join(lines)])

    def action_apply(self) -> None:
        if self._edit:
            self.state.apply(self._edit)
            self.say(f"Changed {counted(len(self._edit.changes), 'task')}.")
            self.dismiss()
