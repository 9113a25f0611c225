"""The unsaved changes and their effect on the runs, before they are saved."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import App
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input

from inspector.compare.edit_effect import TaskEffect, run_effects, task_effects
from inspector.compare.output.edit_effect_text import effect_table
from inspector.core.errors import InspectorError
from inspector.core.storage.disk import typed_path
from inspector.core.text import signs
from inspector.core.text.safe_text import counted, one_line, sentence
from inspector.formats.run import listed
from inspector.gold.editor import Editor
from inspector.gold.edits.change import RecordChange, records_of
from inspector.gold.export import native_copy
from inspector.gold.store import ConflictError
from inspector.gold.unsaved_edits import UnsavedEdits
from inspector.tui.background import checkpoint, in_thread, start_job
from inspector.tui.dialogs.choice import ChoiceScreen
from inspector.tui.dialogs.preview import PreviewScreen
from inspector.tui.dialogs.prompt import PromptScreen
from inspector.tui.gold.change_sheet import change_sheet
from inspector.tui.state.app_state import AppState
from inspector.workspace.gold_discovery import copy_path


class SaveScreen(PreviewScreen):
    """The preview of a save. A conflict shows the other version too, and must be settled first."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,ctrl+s", "save", "save", key_display="enter", priority=True),
        Binding("tab", "diff", "words or diff", priority=True),
        Binding("ctrl+o", "settle(True)", "keep mine", priority=True),
        Binding("ctrl+t", "settle(False)", "take theirs", priority=True),
        Binding("ctrl+y", "copy", "save a copy", priority=True),
    ]

    def __init__(self, editor: Editor, then_quit: bool = False) -> None:
        super().__init__()
        self._editor, self._then_quit = editor, then_quit
        self._why = Input(placeholder="why? (optional; for the history)", compact=True)
        self._on_tasks: list[TaskEffect] = []
        self._on_runs: RenderableType | None = None
        self._as_diff = False

    def fields(self) -> Iterable[Widget]:
        return [self._why]

    def on_mount(self) -> None:
        self._start()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("save", "settle") or (action == "settle") == bool(self._editor.conflicts)

    def action_diff(self) -> None:
        self._as_diff = not self._as_diff
        self._fill()

    def action_save(self) -> None:
        """A foreign file is never rewritten, so its gold is saved as a native copy, where work goes on."""
        saved = self._editor.saved
        if saved.is_native:
            self._save()
            return

        def accept(name: str) -> None:
            copy = native_copy(saved, typed_path(name))
            self.state.workspace.answer_log.copy_to(copy.path)
            self._editor.move_to(copy, UnsavedEdits(copy.path))
            self.state.use_gold_copy(copy)

        def save_there(accepted: bool | None) -> None:
            with self.errors_shown():
                if accepted:
                    self._save(" It is the gold now; next time, name it with --gold.")

        title = f"{saved.path.name} is never rewritten. Save its gold as"
        self.app.push_screen(PromptScreen(title, accept, str(copy_path(saved))), save_there)

    def _save(self, remark: str = "") -> None:
        state, tasks = self.state, counted(len(self._editor.changes), "task")
        try:
            self._editor.save(state.reviews.annotator, self._why.value)
        except ConflictError:
            state.use(state.workspace.reopened())
            self._start()
            raise
        state.use(state.workspace)
        self.say(f"Saved {tasks} in {self._editor.saved.path.name}.{remark}")
        self.app.exit() if self._then_quit else self.dismiss()

    def action_settle(self, mine: bool) -> None:
        conflict = self._editor.conflicts[:1]
        self._editor.overrule(conflict) if mine else self._editor.discard(conflict)
        self.state.use(self.state.workspace)
        self._start() if self._editor.changes else self.dismiss()

    def action_copy(self) -> None:
        def accept(name: str) -> None:
            self.say(f"Saved a copy as {native_copy(self._editor.gold, typed_path(name)).path}.")

        self.app.push_screen(PromptScreen("Save the edited gold as a new file", accept, "gold-edited.jsonl"))

    def _start(self) -> None:
        self._on_tasks, self._on_runs = [], None
        if self.state.compares:
            self._on_runs = Text("Scoring the runs before and after…", self.palette.muted)
            start_job(self, "effect", self._find_effects)
        self._fill()

    async def _find_effects(self) -> None:
        """The diagnoses are shown first, because they need no encoder."""
        states = self.state.workspace, self._editor.saved, self._editor.gold
        keys, thresholds = list(self._editor.changes), self.state.thresholds
        try:
            self._on_tasks = await in_thread(task_effects, *states, keys, None)
            self._on_runs = self._on_runs if self.state.scores.can_align else None
            self._fill()
            if self.state.scores.can_align:
                self._on_tasks = await in_thread(task_effects, *states, keys, thresholds)
                found = await in_thread(run_effects, *states, self._on_tasks, thresholds, checkpoint)
                self._on_runs = effect_table(found, self.state.workspace.encoder_name, self.palette)
        except InspectorError as error:
            self._on_runs = Text(sentence(str(error)), self.palette.weak)
        self._fill()

    def _fill(self) -> None:
        editor = self._editor
        if conflicts := editor.conflicts:
            title = f"Conflict in {conflicts[0]}" + (f" ({len(conflicts) - 1} more)" if conflicts[1:] else "")
            self.show(title, self._conflict(editor.changes[conflicts[0]]))
            return
        where = f"in {editor.saved.path.name}" if editor.saved.is_native else "in a new gold file"
        parts = [*self._stale_warning(), *([self._on_runs, ""] if self._on_runs else [])]
        parts += change_sheet(list(editor.changes.values()), self._on_tasks, self._as_diff, self.palette)
        self.show(f"Save {counted(len(editor.changes), 'task')} {where}", parts)

    def _stale_warning(self) -> Iterator[RenderableType]:
        findings = self.state.lint.findings
        if stale := [
            k for k in self._editor.changes if any(f.rule == "stale-value" for f in findings.get(k, ()))
        ]:
            words = f"Old values or results are left in {listed(stale)}. There, F carries the change through."
            yield Text(f"{signs.WARNING} {one_line(words)}\n", self.palette.weak)

    def _conflict(self, mine: RecordChange) -> Iterator[RenderableType]:
        theirs = RecordChange(mine.key, mine.before, records_of(self._editor.saved, [mine.key])[mine.key])
        yield Text(
            f"Someone else changed {one_line(str(mine.key))} after you began. Choose one version.", "bold"
        )
        for name, change in (("Theirs, on disk", theirs), ("Mine", mine)):
            yield Text(f"\n{name}", f"bold {self.palette.model}")
            yield from change_sheet([change], [], self._as_diff, self.palette)


def confirm_leaving(app: App[Any], state: AppState) -> None:
    """Quits, but asks first if there are unsaved edits."""
    editor = state.editor
    if editor is None or not editor.changes:
        app.exit()
        return

    def chosen(choice: str | None) -> None:
        if choice == "save":
            app.push_screen(SaveScreen(editor, then_quit=True))
        elif choice:
            editor.discard(list(editor.changes) if choice == "drop" else [])
            app.exit()

    choices = {
        "save": "Look at them, save and quit",
        "keep": "Quit, and keep them for next time",
        "drop": "Quit, and drop them",
    }
    if editor.unprotected:
        del choices["keep"]
    app.push_screen(ChoiceScreen(f"Unsaved edits of {counted(len(editor.changes), 'task')}", choices), chosen)
