"""The keys that move between tasks, trials and mistakes, and undo."""

from inspector.tui.state.navigation import problem_name, step_problem, step_task, step_trial
from inspector.tui.widgets.key_binding import key_binding
from inspector.tui.widgets.key_group import KeyGroup
from inspector.tui.widgets.pane import Pane
from inspector.tui.widgets.state_screen import ScreenKind


class TaskKeys(KeyGroup):
    """The keys that work the same on each screen that shows a task."""

    WHERE = ScreenKind.MAIN | ScreenKind.EDITOR | ScreenKind.FULL_SCREEN | ScreenKind.QUESTIONS
    BINDINGS = (
        key_binding(
            "n",
            "problem(1)",
            "problem.next",
            "Go to the next mistake, doubt, flag or lint finding",
            "next mistake",
        ),
        key_binding(
            "N", "problem(-1)", "problem.previous", "Go to the previous mistake, doubt, flag or lint finding"
        ),
        key_binding("right_square_bracket", "task(1)", "task.next", "Open the next task"),
        key_binding("left_square_bracket", "task(-1)", "task.previous", "Open the previous task"),
        key_binding("right_curly_bracket", "trial(1)", "trial.next", "Open the task's next trial", "trial"),
        key_binding("left_curly_bracket", "trial(-1)", "trial.previous", "Open the task's previous trial"),
        key_binding(
            "u", "undo(False)", "undo", "Undo an edit, a verdict, an answer, a waiver or a pin", "undo"
        ),
        key_binding("U", "undo(True)", "redo", "Redo what was undone"),
        key_binding("o", "read", "zoomed.read", "Read, search, copy or save this pane's text", "read"),
    )

    def applies(self, action: str) -> bool:
        if self.screen.KIND == ScreenKind.QUESTIONS:
            return action == "undo"
        if action == "read":
            return self.screen.KIND == ScreenKind.FULL_SCREEN and isinstance(self.screen.focused, Pane)
        return action != "trial" or self.state.listing.most_trials > 1

    def action_problem(self, by: int) -> None:
        if not step_problem(self.state, by):
            end = " so far." if self.state.scores.reading.remaining else "."
            self.say(f"No {problem_name(self.state)} in the listed tasks{end}")

    def action_task(self, by: int) -> None:
        step_task(self.state, by)

    def action_trial(self, by: int) -> None:
        step_trial(self.state, by)

    def action_read(self) -> None:
        from inspector.tui.dialogs.reader import ReaderScreen

        if isinstance(pane := self.screen.focused, Pane) and (passages := pane.passages()):
            self.app.push_screen(ReaderScreen(passages, self.state.task.key))

    def action_undo(self, redo: bool) -> None:
        self.say(f"{'Redone' if redo else 'Undone'}: {self.state.undo(redo).summary}.")
