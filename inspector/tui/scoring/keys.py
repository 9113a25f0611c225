"""The keys that open the matrix, the causes, the thresholds and the comparison, and that write a page."""

import re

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
from inspector.tui.widgets.state_screen import StateScreen


class ScoringKeys(KeyGroup):
    """The code of the comparison and of the page is imported only when it is used."""

    BINDINGS = (
        key_binding("m", "matrix", "matrix", "Fill the screen with the matrix", "matrix"),
        key_binding(
            "x",
            "causes",
            "mistakes",
            "List what spoils or flags the listed attempts, the costliest first",
            "causes",
        ),
        palette_action("metrics", "metrics", "Show the task's official metrics beside the run's"),
        palette_action("thresholds", "thresholds", "Adjust the weak and the strong threshold"),
        palette_action("write_page", "page", "Write this attempt as one HTML page"),
        palette_action("compare", "compare", "Compare the runs and their trials"),
    )

    def applies(self, action: str) -> bool:
        if action == "causes":
            totals = self.state.scores.totals
            return self.state.compares or any(totals.statuses.values()) or totals.troubled > 0
        if action in ("matrix", "metrics", "thresholds"):
            return self.state.compares and self.state.has_calls
        if action == "compare":
            return bool(self.state.workspace.runs)
        return True

    def action_matrix(self) -> None:
        self.app.push_screen(MatrixScreen())

    def action_metrics(self) -> None:
        self.app.push_screen(FullScreenPane(MetricsPane()))

    def action_causes(self) -> None:
        self._visit(CausesScreen)

    def action_compare(self) -> None:
        from inspector.tui.compare.screen import CompareScreen

        self._visit(CompareScreen)

    def _visit(self, screen: type[StateScreen]) -> None:
        """An installed screen keeps its tab and its cursors from one visit to the next."""
        if not self.app.is_screen_installed(screen.__name__):
            self.app.install_screen(screen(), screen.__name__)
        self.app.push_screen(screen.__name__)

    def action_thresholds(self) -> None:
        self.app.push_screen(ThresholdsScreen())

    def action_write_page(self) -> None:
        """Does what `show --html` does, with the gold and the notes as they are on screen."""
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
