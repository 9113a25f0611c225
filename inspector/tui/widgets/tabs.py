"""Tabs: their definition, the line of their names, and the panes behind them."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from inspector.core.text.palette import Palette
from inspector.tui.state.app_state import AppState, Changed
from inspector.tui.widgets.follower import StateFollower
from inspector.tui.widgets.painting import Unpainted

Badge = Callable[[AppState, Palette], Text]


@dataclass(frozen=True)
class Tab:
    """A tab of the main screen. `tui/features.py` lists them."""

    name: str
    make_pane: Callable[[], Widget]
    applies: Callable[[AppState], bool] = lambda _: True
    """Whether the open files have anything for it."""
    opens_first: Callable[[AppState], bool] = lambda _: False
    badge: Badge | None = None
    """A sign after its name."""


class TabBar(StateFollower):
    """Each tab's digit and name."""

    FOLLOWS = Changed.TASK

    @dataclass
    class TabClicked(Message):
        """Says which name was clicked."""

        name: str

    def __init__(self, tabs: "TabbedPanes") -> None:
        super().__init__()
        self._tabs = tabs

    def redraw(self, changed: Changed) -> None:
        self.refresh()

    def render_line(self, y: int) -> Strip:
        tabs = (self._tab(digit, name) for digit, name in enumerate(self._tabs.names, 1))
        return self.strip(Text.assemble(*tabs), self.size.width)

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("tab"):
            self.post_message(self.TabClicked(name))

    def _badge(self, name: str) -> Text:
        badge = self._tabs.badges.get(name)
        sign = badge(self.state, self.palette) if badge else Text()
        return Text.assemble(" ", sign) if sign.plain.strip() else Text()

    def _tab(self, digit: int, name: str) -> Text:
        palette, is_active = self.palette, name == self._tabs.active
        tab = Text.assemble((f" {digit} ", palette.gold), name, self._badge(name), " ")
        tab.stylize_before(Style(color=palette.muted, meta={"tab": name}))
        if is_active and self._tabs.has_focus_within:
            tab.stylize(f"bold {palette.background} on {palette.model}")
        elif is_active:
            tab.stylize(f"bold on {palette.selection}")
            tab.stylize(f"underline {palette.text}", 3, 3 + len(name))
        return tab


class TabbedPanes(Vertical, Unpainted):
    """One line of names, because 24 lines leave no room for more, and the chosen pane."""

    def __init__(self, panes: dict[str, Widget]) -> None:
        super().__init__()
        self.panes, self.badges = panes, dict[str, Badge | None]()
        self.active = next(iter(panes))

    @property
    def names(self) -> list[str]:
        return list(self.panes)

    @property
    def pane(self) -> Widget:
        return self.panes[self.active]

    def compose(self) -> ComposeResult:
        yield TabBar(self)
        for name, pane in self.panes.items():
            pane.display = name == self.active
            yield pane.add_class("pane", update=False)

    @on(events.DescendantFocus)
    @on(events.DescendantBlur)
    def _focus_moved(self) -> None:
        self.query_one(TabBar).refresh()

    async def add(self, tab: Tab, state: AppState) -> None:
        self.panes[tab.name] = pane = tab.make_pane().add_class("pane", update=False)
        self.badges[tab.name], pane.display = tab.badge, False
        await self.mount(pane)
        self.activate(tab.name if tab.opens_first(state) else self.active)

    def enter(self) -> None:
        focusable = (one for one in self.pane.walk_children(Widget, with_self=True) if one.can_focus)
        self.screen.set_focus(next(focusable))

    def activate(self, name: str) -> None:
        had_focus = self.has_focus_within
        self.active = name
        self.query_one(TabBar).refresh()
        self.pane.display = True
        if isinstance(self.pane, StateFollower):
            self.pane.follow(Changed(0))
        if had_focus:
            self.enter()
        for pane in self.panes.values():
            pane.display = pane is self.pane
