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
from inspector.tui.widgets.full_screen import FullScreen
from inspector.tui.widgets.line_list import ItemList

_MOST_SIBLINGS = 200


class SiblingList(ItemList[Trajectory]):
    """The tasks of one type, the open one first. A step that most of them lack stands out."""

    def __init__(self, family: list[Trajectory]) -> None:
        super().__init__()
        self.items, self._at = family, min(1, len(family) - 1)

    def choose(self, n: int) -> None:
        super().choose(n)
        own, other = self.items[0], self.items[n]
        parts = departures(own, self.items[1:], self.palette) + (
            against_sibling(own, other, self.palette) if n else []
        )
        self.screen.query_one(Static).update(Text("\n").join(parts))

    def line(self, n: int, width: int) -> Text:
        task, palette = self.items[n], self.palette
        status = self.state.review_status(task.key)
        name = fitted(
            one_line(task.id),
            min(20, max(len(one.id) for one in self.items)),
            "" if n else f"bold {palette.gold}",
        )
        signs = (
            severity_sign((one.severity for one in status.findings), palette),
            decision_sign(status.verdicts.outcome, palette),
        )
        return self.marked(
            Text.assemble(name, " ", *signs, " ", outline(task, self.items, palette)), n, width
        )


class SiblingsScreen(FullScreen):
    """The open task against the others of its type."""

    AUTO_FOCUS = "SiblingList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open it"),
        Binding("tab", "app.focus_next", "other pane"),
    ]

    def body(self) -> ComposeResult:
        gold, own = self.state.workspace.require_gold(), self.state.task.first
        keys = [key for key, summary in gold.summaries.items() if summary.type == own.type and key != own.key]
        family = SiblingList([own, *map(gold.trajectory, keys[:_MOST_SIBLINGS])])
        family.border_title = Text(
            one_line(f"{own.id} and {counted(len(keys), 'other task')} of type {own.type or '(none)'}")
        )
        yield family
        yield VerticalScroll(Static())

    def action_open(self) -> None:
        sibling = self.query_one(SiblingList).selected
        if sibling and (key := self.state.listed_file.key_for(sibling.key)):
            self.state.open(key)
            self.dismiss()
        else:
            self.say("The run lacks that task.")
