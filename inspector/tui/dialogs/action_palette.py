"""The palette: every action that applies now, a line each, found by its words or its id."""

from typing import Any, ClassVar

from rich.text import Text
from textual.binding import ActiveBinding, Binding, BindingType
from textual.containers import Vertical
from textual.screen import Screen
from textual.widgets import Input, OptionList

from inspector.core.text.pieces import fitted
from inspector.tui.dialogs.dialog import Dialog
from inspector.tui.help import key_names

# These apply only where the selected call or its task gives a reason, so they come first.
_FITTING = (
    *("judge.stop", "settle", "carry", "mark.accept", "fix", "save", "mark.optional", "waive"),
    *("edit", "rerun", "mark.effect", "pin", "forbid"),
)
_WIDTH = 96


class ActionPalette(Dialog[None]):
    """The actions of `under`: first what fits the selection, then the pane's, then those without a key."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
        Binding("pagedown", "move(10)"),
        Binding("pageup", "move(-10)"),
    ]

    def __init__(self, under: Screen[Any], keymap: dict[str, str]) -> None:
        offers: dict[str, ActiveBinding] = {}
        for one in under.active_bindings.values():
            if one.enabled and one.binding.tooltip and one.binding.id not in (None, "palette"):
                offers.setdefault(one.binding.id or "", one)
        self._keys = {id: key_names(one.binding, keymap) for id, one in offers.items()}

        def rank(id: str) -> tuple[int, bool, bool]:
            fit = _FITTING.index(id) if id in _FITTING else len(_FITTING)
            return fit, offers[id].node in (under.app, under.app.screen_stack[0]), bool(self._keys[id])

        self._offers = {id: offers[id] for id in sorted(offers, key=rank)}
        self._found: list[str] = []
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        field = Input(placeholder="type a few words", compact=True)
        super().__init__(Vertical(field, self._list), "All actions", "enter does it · esc closes")

    def on_mount(self) -> None:
        self._find("")

    def on_input_changed(self, message: Input.Changed) -> None:
        self._find(message.value)

    def _find(self, typed: str) -> None:
        words, gold = typed.lower().split(), self.palette.gold
        texts = {id: one.binding.tooltip for id, one in self._offers.items()}
        found = (id for id in texts if all(word in f"{texts[id].lower()} {id}" for word in words))
        self._found = sorted(found, key=lambda id: [id] != words)
        room = min(_WIDTH, self.app.size.width * 96 // 100) - 5
        self._list.set_options(
            Text.assemble(fitted(texts[id], room - len(self._keys[id]) - 1), " ", (self._keys[id], gold))
            for id in self._found
        )
        self._list.highlighted = 0 if self._found else None

    def action_move(self, by: int) -> None:
        if (at := self._list.highlighted) is not None:
            self._list.highlighted = max(0, min(len(self._found) - 1, at + by))

    def on_input_submitted(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, message: OptionList.OptionSelected) -> None:
        chosen = self._offers[self._found[message.option_index]]
        self.dismiss()
        self.app.call_later(self.app.run_action, chosen.binding.action, chosen.node)
