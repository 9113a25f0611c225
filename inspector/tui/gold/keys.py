"""The keys that fix the gold, on the main screen and in the editor."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from textual.app import SuspendNotSupported

from inspector.core.errors import InputError
from inspector.core.text.safe_text import sentence
from inspector.gold.edits.change import Edit
from inspector.gold.edits.external_editor import ExternalEdit
from inspector.gold.lint.finding import LintFinding
from inspector.gold.lint.fixing import safe_fixes
from inspector.gold.lint.text import GUIDED_FIXES
from inspector.tui.dialogs.choice import ChoiceScreen
from inspector.tui.dialogs.prompt import PromptScreen
from inspector.tui.gold.carry_screen import CarryScreen
from inspector.tui.gold.duplicates_screen import DuplicatesScreen
from inspector.tui.gold.edit_screen import EditScreen
from inspector.tui.gold.fix_screen import FixScreen
from inspector.tui.gold.replace_screen import ReplaceScreen
from inspector.tui.gold.save_screen import SaveScreen
from inspector.tui.gold.siblings_screen import SiblingsScreen
from inspector.tui.widgets.key_binding import key_binding, palette_action
from inspector.tui.widgets.key_group import KeyGroup
from inspector.tui.widgets.state_screen import ScreenKind
from inspector.workspace.annotations.entries import Waiver

_NEED_GOLD = {"external", "replace", "siblings"}

_Action = Callable[[], object]


class GoldKeys(KeyGroup):
    """The keys that edit, fix and save the gold."""

    WHERE = ScreenKind.MAIN | ScreenKind.EDITOR
    BINDINGS = (
        key_binding("e", "edit", "edit", "Edit the selected gold call, the question or the reply", "edit"),
        key_binding("ctrl+s", "save", "save", "Show the unsaved edits and their effect, and save", "save"),
        key_binding("F", "fix", "fix", "Fix what lint found in this task", "fix"),
        palette_action(
            "carry", "carry", "Carry an edit through the task, and rerun the later calls", "carry through"
        ),
        palette_action("external", "edit.external", "Edit the gold record in $EDITOR"),
        palette_action("rerun", "rerun", "Run the selected call, with its own or other arguments"),
        palette_action("replace", "replace", "Replace a text across the listed tasks"),
        palette_action("waive", "waive", "Waive a lint rule for this task or its type"),
        palette_action("siblings", "siblings", "Compare with the tasks of this type"),
    )

    def applies(self, action: str) -> bool:
        editor, task = self.state.editor, self.state.task
        if action == "edit":
            return "gold" in task.sides and self.screen.KIND == ScreenKind.MAIN
        if action == "save":
            return bool(editor and editor.changes)
        if action == "fix":
            return any(one.fixes or one.rule in GUIDED_FIXES for one in self._findings)
        if action == "carry":
            return any(one.rule == "stale-value" for one in self._findings)
        if action == "waive":
            return bool(self._findings or self.state.lint.waived(task.key))
        if action == "rerun":
            return bool(self.state.cursor.calls())
        return action not in _NEED_GOLD or "gold" in task.sides

    def choose(self, title: str, choices: Mapping[str, _Action]) -> None:
        def chosen(words: str | None) -> None:
            with self.screen.errors_shown():
                if words:
                    choices[words]()

        options = {words: words for words in choices}
        self.app.push_screen(ChoiceScreen(title, options), chosen)

    def action_edit(self) -> None:
        self.app.push_screen(EditScreen())

    def action_save(self) -> None:
        if editor := self.state.editor:
            self.app.push_screen(SaveScreen(editor))

    def action_fix(self) -> None:
        """The safe fixes are applied unasked, and the others offered."""
        if (edit := safe_fixes(self.state.workspace.require_gold(), self._findings)).changes:
            self.state.apply(edit)
            self.say(f"Fixed: {edit.summary}.")
        ways: dict[str, _Action] = {}
        for one in self._findings:
            if one.rule == "stale-value":
                ways[f"{one.rule}: {GUIDED_FIXES[one.rule]}"] = self.action_carry
            elif one.rule == "duplicate-id" and not one.fix:
                ways[f"{one.rule}: {GUIDED_FIXES[one.rule]}"] = self._see_duplicates
        has_repairs = any(not fix.safe for one in self._findings for fix in one.fixes)
        if ways:
            self.choose("Fix", ways | ({"the other fixes": self._offer_repairs} if has_repairs else {}))
        elif has_repairs:
            self._offer_repairs()

    def action_carry(self) -> None:
        self.app.push_screen(CarryScreen())

    def action_external(self) -> None:
        self._edit_outside(ExternalEdit(self.state.workspace.require_gold(), self.state.gold_key))

    def action_replace(self) -> None:
        self.app.push_screen(ReplaceScreen())

    def action_rerun(self) -> None:
        from inspector.tui.gold.rerun_screen import RerunScreen

        self.app.push_screen(RerunScreen())

    def action_siblings(self) -> None:
        self.app.push_screen(SiblingsScreen())

    def action_waive(self) -> None:
        task, choices = self.state.task, {}
        for rule in dict.fromkeys(finding.rule for finding in self._findings):
            choices[f"{rule} for this task"] = Waiver(rule=rule, scope="task", name=task.key.id, reason="")
            if kind := task.first.type:
                choices[f"{rule} for the type {kind}"] = Waiver(rule=rule, scope="type", name=kind, reason="")
        for _, one in self.state.lint.waived(task.key):
            choices[f"take back the waiver of {one.rule} for this {one.scope}"] = one
        self.choose("Waive", {words: partial(self._waive, words, one) for words, one in choices.items()})

    @property
    def _findings(self) -> tuple[LintFinding, ...]:
        return self.state.review_status(self.state.task.key).findings

    def _offer_repairs(self) -> None:
        self.app.push_screen(FixScreen(self._findings))

    def _see_duplicates(self) -> None:
        self.app.push_screen(DuplicatesScreen(self.state.gold_key))

    def _waive(self, words: str, earlier: Waiver) -> None:
        state = self.state

        def record(reason: str) -> None:
            if not (reason.strip() or earlier.reason):
                raise InputError("a waiver needs a reason.")
            waiver, gold = (
                earlier.replace(reason=reason.strip()),
                state.workspace.require_gold(),
            )
            state.annotate(f"waive {words}", state.task.key, gold, waiver, earlier)

        if earlier.reason:
            record("")
        else:
            self.app.push_screen(PromptScreen(f"Why waive {words}?", record))

    def _edit_outside(self, external: ExternalEdit) -> None:
        outcome: Edit | InputError = InputError("this terminal cannot start an editor.")
        # An error must not leave this block, or Textual would not take the terminal back.
        with suppress(SuspendNotSupported), self.app.suspend():
            try:
                outcome = external.run()
            except InputError as error:
                outcome = error
        if isinstance(outcome, Edit):
            try:
                self.state.apply(outcome)
            except InputError as error:
                raise InputError(f"{error} Your text is kept in {external.path}.") from None
            external.close()
            return
        self.app.notify(sentence(str(outcome)), severity="error", markup=False, timeout=20)
        again = {
            "Go on editing my text": lambda: self._edit_outside(external),
            "Drop my text": external.close,
        }
        self.choose("The edit is refused", again)
