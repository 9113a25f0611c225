"""The keys that apply now, on the last line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.dom import DOMNode
from textual.strip import Strip
from textual.widgets import Input

from inspector.tui.state.app_state import Changed
from inspector.tui.state.navigation import problem_name
from inspector.tui.widgets.follower import StateFollower

_LAST = ("back", "all actions", "help")
_MOST_KEYS = 12


class KeyBar(StateFollower):
    """The most useful keys, as many as fit. The way back, the palette and the help are never left out."""

    FOLLOWS = Changed.STATUS | Changed.TASK

    def __init__(self, first: Sequence[str] = (), urgent: Sequence[str] = ()) -> None:
        """Keys are named by their words. The order is `urgent`, the focused pane's, `first`, all others."""
        super().__init__()
        self._first, self._urgent = first, urgent
        self._line = Text()
        self._drawn_for: object = None

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.follow(Changed.STATUS))

    def on_resize(self) -> None:
        self.follow(Changed.STATUS)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)

    def keys_at_hand(self) -> list[Binding]:
        """The keys that have a word and apply now, the most useful first."""
        screen, found, of_pane = self.screen, dict[str, Binding](), []
        is_typing = isinstance(screen.focused, Input)
        for node, binding, enabled in self._active_bindings():
            is_typed = is_typing and len(name := self.app.get_key_display(binding)) == 1 and name.isascii()
            if binding.show and enabled and not is_typed and binding.description not in found:
                found[binding.description] = binding
                of_pane += [binding.description] if node not in (screen, self.app) else []
        order = [*self._urgent, *of_pane, *self._first, *found]
        return [found[words] for words in dict.fromkeys(order) if words in found]

    def _active_bindings(self) -> Iterator[tuple[DOMNode, Binding, bool]]:
        """As `Screen.active_bindings`, which is slow because it also checks the keys that have no word."""
        chain = [(node, *one) for node, own in self.screen._modal_binding_chain for one in own]
        left = {key for _, key, binding in chain if binding.show}
        for node, key, binding in chain:
            if key in left and (enabled := self.app._check_action_state(binding.action, node)) is not False:
                left.remove(key)
                yield node, binding, bool(enabled)

    def redraw(self, changed: Changed) -> None:
        keys = {binding.description: binding for binding in self.keys_at_hand()}
        if key_for_next := keys.get("next mistake"):
            keys["next mistake"] = replace(key_for_next, description=f"next {problem_name(self.state)}")
        if self._drawn_for == (basis := ([*keys.values()], self.size.width, self.palette)):
            return
        self._drawn_for = basis
        last = [self._key(keys.pop(words)) for words in _LAST if words in keys]
        line, room = Text(), self.size.width - sum(key.cell_len for key in last)
        for key in map(self._key, list(keys.values())[:_MOST_KEYS]):
            if line.cell_len + key.cell_len <= room:
                line.append_text(key)
        self._line = Text.assemble(line, *last) or Text(" enter applies · esc cancels", self.palette.muted)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        return self.strip(self._line, self.size.width)

    def _key(self, binding: Binding) -> Text:
        name = (self.app.get_key_display(binding), f"bold {self.palette.gold}")
        key = Text.assemble(" ", name, f" {binding.description} ")
        key.stylize(Style(meta={"key": binding.key}))
        return key
