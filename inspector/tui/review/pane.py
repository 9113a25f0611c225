"""The Review tab: the verdicts and notes on the open task, its lint findings, and its saved changes."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.attempt.text.long_texts import LongText
from inspector.core.text.pieces import severity_sign
from inspector.core.text.safe_text import one_line
from inspector.formats.run import Run
from inspector.gold.history import History
from inspector.gold.lint.text import finding_line
from inspector.gold.text.history import task_save_lines
from inspector.gold.undo import TaskSave, task_saves
from inspector.review.text import verdict_lines
from inspector.tui.background import in_thread, start_job
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.pane import Pane
from inspector.tui.widgets.tabs import Tab

_LONGEST_NOTE = 5_000
_MOST_SAVES = 20


class ReviewPane(Pane):
    """With a run open, the verdicts on the gold and those on the trial stand under headings of their own."""

    _history: tuple[Run, History] | None = None
    """The gold as saved, with the history that was read for it."""

    def passages(self) -> list[LongText]:
        return [LongText("review", None, lambda: "\n".join(line.plain for line in self._text()))]

    def view(self, width: int) -> RenderableType:
        return Group(*self._text())

    def redraw(self, changed: Changed) -> None:
        editor = self.state.editor
        if editor and editor.saved.is_native and not (self._history and self._history[0] is editor.saved):
            start_job(self, "history", self._read_history, editor.saved)
        super().redraw(changed)

    async def _read_history(self, gold: Run) -> None:
        self._history = gold, await in_thread(History, gold)
        self.redraw(Changed(0))

    def _text(self) -> Iterator[Text]:
        state = self.state
        for file in filter(None, (state.workspace.gold, state.run)):
            if file.key_for(state.task.key):
                yield from self._verdicts(file)
        if "gold" in state.task.sides:
            yield from self._findings()
        if saves := self._saves():
            yield self._heading(
                "History", "ctrl+p “undo a saved” undoes one" * any(save.can_undo for save in saves)
            )
            for save in reversed(saves[-_MOST_SAVES:]):
                yield from task_save_lines(save, self.palette)
        yield Text(
            "\nctrl+p “progress” shows the agreement and the disputes, and exports.", self.palette.muted
        )

    def _verdicts(self, file: Run) -> Iterator[Text]:
        state = self.state
        verdicts, is_subject = state.verdicts(file, state.task.key), file is state.reviewed_file
        keys = "v verify · f flag · X reject" if is_subject else "ctrl+p “verdicts” switches to it"
        heading = self._heading(f"Verdicts on {state.subject_name(file, state.task.key)}", keys)
        yield heading[1:] if file is state.workspace.files[0] else heading
        if verdicts.assigned:
            yield Text(f"  assigned to {one_line(', '.join(verdicts.assigned))}", self.palette.muted)
        yield from verdict_lines(verdicts, self.palette, _LONGEST_NOTE) or [
            Text("  none", self.palette.muted)
        ]
        if verdicts.is_disputed:
            yield Text(
                "  The verdicts differ." + " ctrl+p “settle” settles it." * is_subject, self.palette.weak
            )

    def _findings(self) -> Iterator[Text]:
        state, palette = self.state, self.palette
        findings = state.review_status(state.task.key).findings
        yield self._heading("Lint of the gold", "ctrl+p “waive” waives a rule" * bool(findings))
        yield from (finding_line(finding, palette, key="F") for finding in findings)
        if not findings:
            yield Text("  No defects found." if state.is_linted else "  Linting…", palette.muted)
        yield from (finding_line(one, palette, waiver) for one, waiver in state.lint.waived(state.task.key))
        yield from (finding_line(finding, palette) for finding in state.lint.findings.get(None, ()))

    def _saves(self) -> Sequence[TaskSave]:
        if self._history is None:
            return ()
        gold, history = self._history
        key = gold.key_for(self.state.task.key)
        return task_saves(gold, history, [key]) if key else ()

    def _heading(self, title: str, keys: str) -> Text:
        return Text.assemble("\n", (title, "bold"), (f"  {keys}", self.palette.muted))


REVIEW_TAB = Tab(
    "Review",
    ReviewPane,
    badge=lambda state, palette: severity_sign((one.severity for one in state.task.findings), palette),
)
