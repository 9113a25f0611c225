"""A review's progress, agreement and disputes, and its export."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from inspector.core.errors import InputError
from inspector.core.storage.disk import typed_path
from inspector.core.storage.output_file import reserve_output
from inspector.gold.export import export_warnings, exported_records, file_content
from inspector.review.export import export_summary, is_earlier_export, verified_keys
from inspector.review.report import review_json
from inspector.review.team_review import TeamReview
from inspector.review.text import review_view
from inspector.tui.background import in_thread, start_job
from inspector.tui.dialogs.confirm import ConfirmScreen
from inspector.tui.dialogs.preview import PreviewScreen
from inspector.tui.dialogs.prompt import PromptScreen
from inspector.tui.state.task_listing import DISPUTES
from inspector.tui.widgets.key_binding import key_binding


class ProgressScreen(PreviewScreen):
    """What the `review` command prints, for the file that the verdict keys are on."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("enter", "disputes", "review.disputes", "List the disputed tasks", "disputes"),
        key_binding("ctrl+s", "export", "review.export", "Write the verified tasks to a file", "export"),
    ]

    @property
    def _review(self) -> TeamReview:
        return self.state.review_of(self.state.reviewed_file)

    def on_mount(self) -> None:
        start_job(self, "report", self._report)

    async def _report(self) -> None:
        state, review = self.state, self._review
        title = f"Review of {'the run' if review.file is state.run else 'the gold'} {review.file.path.name}"
        self.show(title, [Text("Counting…", self.palette.muted)])
        findings = state.lint.findings if review.file is state.workspace.gold else {}
        scores = state.judges.scores(state.workspace, review.file)
        report = await in_thread(
            review_json, review, findings, scores.completion_by_judge if scores else lambda _: {}
        )
        self.show(
            title, review_view(report, self.palette, "enter lists them, and ctrl+p “settle” settles one")
        )

    def action_disputes(self) -> None:
        state = self.state
        if not any(state.review_status(key).verdicts.is_disputed for key in state.summaries):
            raise InputError("there is no open dispute that you can see.")
        state.set_filter(DISPUTES)
        self.dismiss()

    def action_export(self) -> None:
        editor, review = self.state.editor, self._review
        if editor and editor.changes and review.file is editor.gold:
            raise InputError("save or undo your edits first, so that the export agrees with the gold.")
        if not verified_keys(review):
            raise InputError("no task is verified yet, so there is nothing to export.")
        start_job(self, "export", self._ask_where)

    async def _ask_where(self) -> None:
        workspace, review = self.state.workspace, self._review
        findings = self.state.lint.findings if review.file is workspace.gold else {}
        warnings = await in_thread(export_warnings, review.file, verified_keys(review), findings)
        if warnings and not await self.app.push_screen_wait(ConfirmScreen("Export all the same?", warnings)):
            return
        name = f"{review.file.name}-verified.jsonl"
        self.app.push_screen(PromptScreen("Write the verified tasks to", self._export, name))

    def _export(self, name: str) -> None:
        review, inputs = self._review, self.state.workspace.input_paths()
        path = typed_path(name)
        output = reserve_output(path, "export", None, inputs, partial(is_earlier_export, review))
        output.write(file_content(exported_records(review.file, verified_keys(review)), path))
        self.state.workspace.answer_log.copy_to(path)
        self.say(export_summary(review, path))
