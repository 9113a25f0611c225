"""The base of the screens that show the open task."""

from typing import ClassVar, cast

from textual.binding import Binding, BindingType
from textual.screen import Screen

from inspector.tui.follower import Host
from inspector.tui.inspection import Inspection


class TaskScreen(Screen[None]):
    """Moving between tasks and problems works the same on each of them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "n",
            "problem(1)",
            "next problem",
            tooltip="Go to the next problem, in this task or a later one",
            id="problem.next",
        ),
        Binding(
            "N",
            "problem(-1)",
            "previous problem",
            tooltip="Go to the previous problem",
            show=False,
            id="problem.previous",
        ),
        Binding(
            "right_square_bracket",
            "task(1)",
            "next task",
            tooltip="Open the next task",
            show=False,
            id="task.next",
        ),
        Binding(
            "left_square_bracket",
            "task(-1)",
            "previous task",
            tooltip="Open the previous task",
            show=False,
            id="task.previous",
        ),
    ]

    @property
    def inspection(self) -> Inspection:
        return cast(Host, self.app).inspection

    def action_problem(self, by: int) -> None:
        if not self.inspection.step_problem(by):
            self.notify("No problem in the listed tasks" + (" so far." if self.inspection.remaining else "."))

    def action_task(self, by: int) -> None:
        self.inspection.step_task(by)
