"""The least that a key can cost: a bare Textual app that repaints one full-window widget for each."""

import os

os.environ.setdefault("TEXTUAL_FPS", "250")  # As in m3inspect.

from rich.text import Text
from textual.app import App, ComposeResult
from textual.widgets import Static

_COLOURS = ("#d8dee9", "#e5c07b", "#8b93a3", "#61afef")


class Floor(App[None]):
    _keys = 0

    def compose(self) -> ComposeResult:
        yield Static(self._page(), expand=True)

    def on_key(self) -> None:
        self._keys += 1
        self.query_one(Static).update(self._page(), layout=False)

    def _page(self) -> Text:
        lines = (f"key {self._keys:04}, line {y:02}; " * 10 for y in range(50))
        return Text("\n").join(Text(line, _COLOURS[y % 4]) for y, line in enumerate(lines))


if __name__ == "__main__":
    Floor().run()
