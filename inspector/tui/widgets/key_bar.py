"""The keys that apply now, on the last line."""

from collections.abc import Sequence

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.strip import Strip
from textual.widgets import Input

from inspector.tui.state.app_state import Changed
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
        for node, binding, enabled, _ in screen.active_bindings.values():
            is_typed = is_typing and len(name := self.app.get_key_display(binding)) == 1 and name.isascii()
            if binding.show and enabled and not is_typed and binding.description not in found:
                found[binding.description] = binding
                of_pane += [binding.description] if node not in (screen, self.app) else []
        order = [*self._urgent, *of_pane, *self._first, *found]
        return [found[words] for words in dict.fromkeys(order) if words in found]

    def redraw(self, changed: Changed) -> None:
        keys = {binding.description: binding for binding in self.keys_at_hand()}
        last = [self._key(keys.pop(words)) for words in _LAST if words in keys]
        line, room = Text(), self.size.width - sum(key.cell_len for key in last)
        for key in map(self._key, list(keys.values())[:_MOST_KEYS]):
            if line.cell_len + key.cell_len <= room:
                line.append_text(key)
        line = Text.assemble(line, *last) or Text(" enter applies · esc cancels", self.palette.muted)
        if line != self._line:
            self._line = line
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return self.strip(self._line, self.size.width)

    def _key(self, binding: Binding) -> Text:
        name = (self.app.get_key_display(binding), f"bold {self.palette.gold}")
        key = Text.assemble(" ", name, f" {binding.description} ")
        key.stylize(Style(meta={"key": binding.key}))
        return key
