"""The keys that move between tasks, trials and mistakes, and undo."""

from typing import ClassVar

from textual.binding import Binding

from inspector.tui.state.navigation import step_problem, step_task, step_trial
from inspector.tui.widgets.key_binding import key_binding
from inspector.tui.widgets.key_group import KeyGroup
from inspector.tui.widgets.state_screen import ScreenKind


class TaskKeys(KeyGroup):
    """The keys that work the same on each screen that shows a task."""

    WHERE = ScreenKind.MAIN | ScreenKind.EDITOR | ScreenKind.FULL_SCREEN
    BINDINGS: ClassVar[list[Binding]] = [
        key_binding(
            "n",
            "problem(1)",
            "problem.next",
            "Go to the next mistake, doubt or lint finding, in this task or a later one",
            "next mistake",
        ),
        key_binding("N", "problem(-1)", "problem.previous", "Go to the previous one"),
        key_binding("right_square_bracket", "task(1)", "task.next", "Open the next task"),
        key_binding("left_square_bracket", "task(-1)", "task.previous", "Open the previous task"),
        key_binding("right_curly_bracket", "trial(1)", "trial.next", "Open the task's next trial", "trial"),
        key_binding("left_curly_bracket", "trial(-1)", "trial.previous", "Open its previous trial"),
        key_binding("u", "undo(False)", "undo", "Undo an edit, a verdict, a waiver or a pin", "undo"),
        key_binding("U,ctrl+r", "undo(True)", "redo", "Redo it"),
    ]

    def applies(self, action: str) -> bool:
        return action != "trial" or self.state.listing.most_trials > 1

    def action_problem(self, by: int) -> None:
        if not step_problem(self.state, by):
            self.say(
                "No mistake in the listed tasks"
                + (" so far." if self.state.scores.reading.remaining else ".")
            )

    def action_task(self, by: int) -> None:
        step_task(self.state, by)

    def action_trial(self, by: int) -> None:
        step_trial(self.state, by)

    def action_undo(self, redo: bool) -> None:
        self.say(f"{'Redone' if redo else 'Undone'}: {self.state.undo(redo).summary}.")
