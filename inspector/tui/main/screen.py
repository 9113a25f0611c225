"""The main screen: the task list, the diagnosis, the lanes, the tabs and the image."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Input

from inspector.attempt.text.long_texts import LongText, call_passages, record_passages
from inspector.tui.main.filter_field import FilterField
from inspector.tui.main.layout import RunShape, layout_of
from inspector.tui.main.task_list import TaskList
from inspector.tui.scoring.lanes import LanesView
from inspector.tui.scoring.matrix import MatrixView
from inspector.tui.state.app_state import Changed
from inspector.tui.state.task_listing import QUEUE, SORTS
from inspector.tui.state.task_loader import LintedTask
from inspector.tui.transcript.view import TranscriptView
from inspector.tui.widgets.follower import StateFollower
from inspector.tui.widgets.headings import StatusLine, TaskHeading
from inspector.tui.widgets.key_bar import KeyBar
from inspector.tui.widgets.key_binding import key_binding, palette_action
from inspector.tui.widgets.painting import Unpainted
from inspector.tui.widgets.state_screen import ScreenKind, StateScreen
from inspector.tui.widgets.tabs import Tab, TabBar, TabbedPanes

# The key bar's words, in the order in which they get room.
_URGENT = ("stop judging", "settle", "take or refuse", "carry through", "save")
_KEYS_FOR_GOLD = "verify,flag,reject,fix,edit,image,queue,tasks,search,next mistake,undo"
_PAUSE_SECONDS = 0.001
_KEYS_FOR_RUNS = (
    "next mistake,model was right,questions,causes,tasks,matrix,image,approve,edit,verify,search,trial"
)


class _Columns(Horizontal, Unpainted):
    pass


class _Column(Vertical, Unpainted):
    pass


class MainScreen(StateScreen):
    """The screen that the app opens on. `layout_of` says which of its panes are in view."""

    KIND = ScreenKind.MAIN
    AUTO_FOCUS = ""
    is_painted = False
    """Until the panes have heard of their sizes."""
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("t", "tasks", "tasks", "Go to the task list, and back", "tasks"),
        key_binding("slash", "filter", "filter", "Search and filter the tasks", "search"),
        palette_action("sort", "sort", "Sort the tasks"),
        palette_action("reverse", "sort.reverse", "Reverse the order of the tasks"),
        key_binding("Q", "queue", "queue", "List what you have left to review, worst first", "queue"),
        palette_action("next_run", "run.next", "Switch to the next run"),
        key_binding("o", "read", "read", "Read, search, copy or save this tab's text"),
        palette_action("copy", "copy", "Copy this tab's text"),
        palette_action("records", "records", "Show the task's records as JSON"),
        key_binding("l,right", "step_tab(1)", "tab.next", "Show the next tab; a digit chooses one"),
        key_binding("h,left", "step_tab(-1)", "tab.previous", "Show the previous tab"),
        Binding("enter", "enter", show=False),
        Binding("escape", "back", show=False),
        *(Binding(str(digit), f"tab({digit})", show=False) for digit in range(1, 5)),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._tabs = TabbedPanes({"Transcript": TranscriptView()})
        self._list, self._filter, self._lanes = TaskList(), FilterField(), LanesView(folded=True)
        self._matrix = _titled(MatrixView(), "Matrix")
        self._left = _Column(self._list, self._filter, id="list")
        self._centre = _Column(TaskHeading(), self._lanes, self._matrix, self._tabs, id="centre")
        self._side = _Column(id="side")
        self._keys = KeyBar((_KEYS_FOR_RUNS if self.state.run else _KEYS_FOR_GOLD).split(","), _URGENT)
        self._shape, self._in_list = RunShape.of(self.state), False

    def compose(self) -> ComposeResult:
        yield StatusLine()
        yield _Columns(self._left, self._centre, self._side)
        yield self._keys

    def on_mount(self) -> None:
        self._keys.visible = False
        self._go_home()
        self.state.loader.draw_ahead = self._draw_ahead

    def start_painting(self) -> None:
        self.is_painted = True
        self.refresh()

    async def add_features(self, tabs: Sequence[Tab]) -> None:
        """Fills the places that the first frame left empty."""
        from inspector.tui.resources.picture import PictureView
        from inspector.tui.scoring.panes import MetricsPane

        with self.app.batch_update():
            for tab in tabs:
                if tab.applies(self.state):
                    await self._tabs.add(tab, self.state)
            metrics = [_titled(MetricsPane(), "Metrics")] * (self.state.compares and self.state.has_calls)
            await self._side.mount(_titled(PictureView(self.state.graphics), "Image"), *metrics)
            self._keys.visible = True
            self.refresh_bindings()

    async def _draw_ahead(self, task: LintedTask) -> None:
        for pane in self.walk_children(StateFollower):
            # A key that comes meanwhile waits for one pane at most.
            await asyncio.sleep(_PAUSE_SECONDS)
            if pane.size and self.is_active:
                pane.draw_ahead(task)

    def on_resize(self) -> None:
        self._arrange()
        self._lanes.follow(Changed.TASK)

    def on_descendant_focus(self) -> None:
        self._arrange(self._is_in_list)

    def follow(self, changed: Changed) -> None:
        if changed == Changed.ALL and self.is_mounted and self._shape.is_outdated(self.state):
            self._shape = RunShape.of(self.state)
            self._arrange()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("tasks", "sort", "reverse", "queue"):
            return len(self.state.summaries) > 1
        return action != "next_run" or len(self.state.workspace.runs) > 1

    def show_tab(self, name: str) -> None:
        if name in self._tabs.panes:
            self._tabs.activate(name)

    def action_queue(self) -> None:
        self.state.set_filter(QUEUE, sort_anew=True)
        self.say(f"{len(self.state.keys):,} left to review, worst first. esc lists all again.")

    def action_tasks(self) -> None:
        self._go_home() if self._is_in_list else self._go_to_list()

    def action_filter(self) -> None:
        self._arrange(in_list=True)
        self._filter.open()

    def action_enter(self) -> None:
        if self.focused is not self._list:
            self._tabs.enter()
        elif self.state.keys:
            self._go_home()
        else:
            self.action_filter()

    def action_back(self) -> None:
        if self.focused is self._filter.input or (self._filter.input.value and self.focused is self._list):
            self._go_to_list()
            self._filter.clear()
        elif self._filter.input.value and self._is_home:
            self._filter.clear()
        else:
            self._go_home()

    def action_sort(self) -> None:
        from inspector.tui.dialogs.choice import ChoiceScreen

        def chosen(sort: str | None) -> None:
            if sort:
                self.state.set_filter(replace(self.state.filter, sort=sort, reverse=False), sort_anew=True)

        sorts = SORTS if self.state.compares else dict(list(SORTS.items())[:6])
        self.app.push_screen(ChoiceScreen("Sort the tasks", sorts, self.state.filter.sort), chosen)

    def action_reverse(self) -> None:
        self.state.set_filter(replace(self.state.filter, reverse=not self.state.filter.reverse))

    def action_tab(self, digit: int) -> None:
        for name in self._tabs.names[digit - 1 : digit]:
            self.show_tab(name)

    def action_step_tab(self, by: int) -> None:
        names = self._tabs.names
        self.show_tab(names[(names.index(self._tabs.active) + by) % len(names)])

    def action_next_run(self) -> None:
        self.state.step_run()

    def action_read(self) -> None:
        if passages := self._passages():
            self._read(passages)

    def action_records(self) -> None:
        state = self.state
        self._read(record_passages(state.workspace.records(state.run, state.task.key)))

    def _read(self, passages: list[LongText]) -> None:
        from inspector.tui.dialogs.reader import ReaderScreen

        self.app.push_screen(ReaderScreen(passages, self.state.task.key))

    def action_copy(self) -> None:
        from inspector.tui.dialogs.reader import copy_passages

        if passages := self._passages():
            copy_passages(self.app, passages)

    @on(TabBar.TabClicked)
    def _tab_clicked(self, message: TabBar.TabClicked) -> None:
        self.show_tab(message.name)

    @on(Input.Submitted)
    def _filter_submitted(self) -> None:
        self._go_to_list()

    @property
    def _is_in_list(self) -> bool:
        return self.focused in (self._list, self._filter.input)

    @property
    def _is_home(self) -> bool:
        return self.focused is self._lanes if self._lanes.display else self._tabs.has_focus_within

    def _passages(self) -> list[LongText]:
        """Those of the first widget in the tab that has text to read; else the selected calls."""
        widgets = self._tabs.pane.walk_children(with_self=True)
        own = next((one.passages for one in widgets if hasattr(one, "passages")), None)
        found: list[LongText] = own() if own else call_passages(self.state.task, self.state.cursor)
        if not (passages := [passage for passage in found if passage.is_json or passage.original()]):
            self.notify("This tab has no text.", severity="warning")
        return passages

    def _go_to_list(self) -> None:
        self._arrange(in_list=True)
        self.set_focus(self._list)

    def _go_home(self) -> None:
        self._arrange(in_list=False)
        self._focus_home()

    def _focus_home(self) -> None:
        """The lanes, or the tab where there are none."""
        self.set_focus(self._lanes) if self._lanes.display else self._tabs.enter()

    def _arrange(self, in_list: bool | None = None) -> None:
        """Sets each pane's own styles. A class on the screen would have every widget styled anew."""
        layout = layout_of(self._shape, *self.app.size)
        self._in_list = self._in_list if in_list is None else in_list
        list_alone = self._in_list and not layout.task_list
        shown = {
            self._left: bool(layout.task_list) or list_alone,
            self._centre: not list_alone,
            self._side: bool(layout.side),
            self._lanes: bool(layout.lanes),
            self._matrix: bool(layout.matrix),
        }
        for widget, is_shown in shown.items():
            widget.display = is_shown
        self._left.styles.width = "1fr" if list_alone else layout.task_list
        self._side.styles.width = layout.side
        self._lanes.styles.height, self._matrix.styles.height = layout.lanes, layout.matrix
        path = self.focused.ancestors_with_self if self.focused else []
        if any(one in path and not one.display for one in (self._matrix, self._side)):
            self._focus_home()


def _titled(widget: Widget, title: str) -> Widget:
    widget.border_title = title
    return widget
