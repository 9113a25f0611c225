"""The tabs under the lanes."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from inspector.tui.follower import Follower
from inspector.tui.inspection import Changed


class Tab(Static):
    """A name in the bar."""

    class Chosen(Message):
        def __init__(self, name: str) -> None:
            super().__init__()
            self.name = name

    def on_click(self) -> None:
        self.post_message(self.Chosen(self.name or ""))


class Details(Vertical):
    """One line of names, because 24 lines leave no room for more, and the chosen pane."""

    def __init__(self, panes: dict[str, Widget]) -> None:
        super().__init__()
        self.panes = panes
        self.active = next(iter(panes))

    @property
    def pane(self) -> Widget:
        return self.panes[self.active]

    def compose(self) -> ComposeResult:
        with Horizontal(id="tabs"):
            for number, name in enumerate(self.panes, 1):
                yield Tab(
                    f"[dim]{number}[/] {name}", name=name, classes="active" if name == self.active else ""
                )
        for name, pane in self.panes.items():
            pane.display = name == self.active
            yield pane.add_class("pane")

    def activate(self, name: str) -> None:
        had_focus = self.has_focus_within
        self.active = name
        for tab in self.query(Tab):
            tab.set_class(tab.name == name, "active")
        self.pane.display = True
        if isinstance(self.pane, Follower):
            self.pane.follow(Changed(0))
        if had_focus:
            self.screen.set_focus(self.pane)
        for pane in self.panes.values():
            pane.display = pane is self.pane
