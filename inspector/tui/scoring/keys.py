"""The keys that open the matrix, the run's causes and the thresholds, and that write a page."""

import re
from typing import ClassVar

from textual.binding import Binding

from inspector.core.errors import InputError
from inspector.core.storage.disk import typed_path
from inspector.core.storage.output_file import OutputFile
from inspector.tui.background import in_thread, start_job
from inspector.tui.dialogs.prompt import PromptScreen
from inspector.tui.scoring.causes_screen import CausesScreen
from inspector.tui.scoring.panes import MatrixScreen, MetricsPane
from inspector.tui.scoring.thresholds_screen import ThresholdsScreen
from inspector.tui.widgets.full_screen import FullScreenPane
from inspector.tui.widgets.key_binding import key_binding, palette_action
from inspector.tui.widgets.key_group import KeyGroup


class ScoringKeys(KeyGroup):
    """The keys that need something to compare the run with."""

    BINDINGS: ClassVar[list[Binding]] = [
        key_binding("m", "matrix", "matrix", "Fill the screen with the matrix", "matrix"),
        key_binding(
            "x",
            "causes",
            "mistakes",
            "List what spoils the listed attempts, the costliest cause first",
            "causes",
        ),
        palette_action("metrics", "metrics", "Show the task's official metrics beside the run's"),
        palette_action("thresholds", "thresholds", "Adjust the weak and the strong threshold"),
    ]

    def applies(self, action: str) -> bool:
        if action == "causes":
            return self.state.compares or any(self.state.scores.totals.statuses.values())
        return self.state.compares

    def action_matrix(self) -> None:
        self.app.push_screen(MatrixScreen())

    def action_metrics(self) -> None:
        self.app.push_screen(FullScreenPane(MetricsPane()))

    def action_causes(self) -> None:
        # An installed screen keeps its place from one visit to the next.
        if not self.app.is_screen_installed("causes"):
            self.app.install_screen(CausesScreen(), "causes")
        self.app.push_screen("causes")

    def action_thresholds(self) -> None:
        self.app.push_screen(ThresholdsScreen(self.state))


class FindingKeys(KeyGroup):
    """The key that does what `show --html` does, with the gold and the notes as they are on screen."""

    BINDINGS: ClassVar[list[Binding]] = [
        palette_action("write_page", "page", "Write this attempt as one HTML page"),
    ]

    def action_write_page(self) -> None:
        from inspector.attempt.html.finding import reserve_finding

        def accept(name: str) -> None:
            if not name.strip():
                raise InputError("name the file to write.")
            path = typed_path(name)
            start_job(
                self.screen, f"page {path}", self._write, reserve_finding(path, False, self.state.workspace)
            )

        name = re.sub(r"[^\w.-]+", "-", f"{self.state.listed_file.name}-{self.state.task.key}")[:100]
        self.app.push_screen(PromptScreen("Write this attempt as a page, to", accept, f"{name}.html"))

    async def _write(self, output: OutputFile) -> None:
        from inspector.attempt.html.finding import write_finding

        state, task = self.state, self.state.task
        verdicts = [state.review_status(task.key).verdicts]
        await in_thread(
            write_finding, output, state.workspace, state.run, task.key, task.explanation, verdicts
        )
        self.say(f"Wrote {output.path}.")
