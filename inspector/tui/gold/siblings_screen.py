"""The open task beside the others of its type."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from inspector.core.text.pieces import fitted, severity_sign
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Trajectory
from inspector.gold.text.siblings import against_sibling, departures, outline
from inspector.review.text import decision_sign
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.headings import StatusLine
from inspector.tui.widgets.key_bar import KeyBar
from inspector.tui.widgets.line_list import LineList
from inspector.tui.widgets.state_screen import StateScreen

_MOST_SIBLINGS = 200


class SiblingList(LineList):
    """The tasks of one type, the open one first. A step that most of them lack stands out."""

    def __init__(self, family: list[Trajectory]) -> None:
        super().__init__()
        self.family, self._at = family, min(1, len(family) - 1)

    @property
    def sibling(self) -> Trajectory:
        return self.family[self._at]

    def redraw(self, changed: Changed) -> None:
        self.choose(self._at)

    def count(self) -> int:
        return len(self.family)

    def choose(self, n: int) -> None:
        super().choose(n)
        own, other = self.family[0], self.family[n]
        parts = departures(own, self.family[1:], self.palette) + (
            against_sibling(own, other, self.palette) if n else []
        )
        self.screen.query_one(Static).update(Text("\n").join(parts))

    def line(self, n: int, width: int) -> Text:
        task, palette = self.family[n], self.palette
        status = self.state.review_status(task.key)
        name = fitted(
            one_line(task.id),
            min(20, max(len(one.id) for one in self.family)),
            "" if n else f"bold {palette.gold}",
        )
        signs = (
            severity_sign((one.severity for one in status.findings), palette),
            decision_sign(status.verdicts.outcome, palette),
        )
        return self.marked(
            Text.assemble(name, " ", *signs, " ", outline(task, self.family, palette)), n, width
        )


class SiblingsScreen(StateScreen):
    """The open task against the others of its type."""

    AUTO_FOCUS = "SiblingList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open it"),
        Binding("tab", "app.focus_next", "other pane"),
        Binding("escape,q", "dismiss", "back", key_display="esc"),
    ]

    def compose(self) -> ComposeResult:
        gold, own = self.state.workspace.require_gold(), self.state.task.first
        keys = [key for key, summary in gold.summaries.items() if summary.type == own.type and key != own.key]
        family = SiblingList([own, *map(gold.trajectory, keys[:_MOST_SIBLINGS])])
        family.border_title = Text(
            one_line(f"{own.id} and {counted(len(keys), 'other task')} of type {own.type or '(none)'}")
        )
        yield StatusLine()
        yield family
        yield VerticalScroll(Static())
        yield KeyBar()

    def action_open(self) -> None:
        family = self.query_one(SiblingList)
        if key := self.state.listed_file.key_for(family.sibling.key):
            self.state.open(key)
            self.dismiss()
        else:
            self.say("The run lacks that task.")
