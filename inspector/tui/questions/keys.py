"""The keys that open the run's questions, that answer those on the selected call, and that approve."""

from dataclasses import replace

from inspector.api.reporter import Reporter
from inspector.core.errors import InputError
from inspector.core.storage.disk import typed_path
from inspector.core.text.safe_text import counted, one_line
from inspector.diagnosis.questions import Question
from inspector.formats.opening import open_run
from inspector.tui.widgets.key_binding import key_binding, palette_action
from inspector.tui.widgets.key_group import KeyGroup
from inspector.tui.widgets.state_screen import ScreenKind


class AnswerKeys(KeyGroup):
    """Each stores an answer beside the gold, which holds wherever the same question comes up."""

    WHERE = ScreenKind.MAIN | ScreenKind.EDITOR
    BINDINGS = (
        key_binding("D", "questions", "questions", "Decide the run's open questions", "questions"),
        key_binding("a", "accept", "mark.accept", "Say that the model was right here", "model was right"),
        key_binding("p", "approve", "approve", "Approve this attempt into the gold", "approve"),
        palette_action("optional", "mark.optional", "Say that the selected gold call may be left out"),
        palette_action("effect", "mark.effect", "Say whether the selected call's tool only reads"),
    )

    def applies(self, action: str) -> bool:
        state = self.state
        if action == "effect":
            return bool(state.cursor.calls())
        if self.screen.KIND == ScreenKind.EDITOR:
            return False
        if action == "approve":
            diagnosis = state.task.diagnosis
            is_new = "gold" not in state.task.sides
            return "model" in state.task.sides and (is_new or bool(diagnosis and diagnosis.status != "right"))
        if action == "questions":
            return bool(state.scores.totals.statuses["unsure"] or (state.run and state.workspace.answers))
        return bool(self._questions) and (action == "accept" or state.cursor.model is None)

    @property
    def _questions(self) -> list[Question]:
        """That of the difference selected under Arguments, or else those of the selected row's findings."""
        if row := getattr(self.screen.focused, "selected_difference", None):
            return [row.question] if row.question else []
        task, cursor = self.state.task, self.state.cursor
        found = (one.question for one in (*task.mistakes_at(cursor), *task.doubts_at(cursor)))
        return [*dict.fromkeys(filter(None, found))]

    def action_questions(self) -> None:
        from inspector.tui.questions.screen import QuestionsScreen

        self.app.push_screen(QuestionsScreen())

    def action_approve(self) -> None:
        """Without a gold, it asks where to save a new one."""
        from inspector.api.approve import approve_attempts
        from inspector.gold.approval import approve
        from inspector.gold.export import require_new_file
        from inspector.tui.dialogs.prompt import PromptScreen

        state, key = self.state, self.state.task.key
        assert state.run
        if state.task.sides["model"].harness_error:
            raise InputError("this attempt broke off, so it cannot be gold.")

        def create(name: str) -> None:
            require_new_file(path := typed_path(name))
            silent, alone = Reporter(str, str), replace(state.workspace, runs=(run,))
            done = approve_attempts(alone, path, silent, key.id, key.trial, annotator=state.reviews.annotator)
            state.use(replace(state.workspace, gold=open_run(path), gold_origin="approved here"))
            self.say(f"Saved in {path}. {' '.join(done.approvals[0].sentences)}")

        run = state.run
        if state.workspace.gold is None:
            self.app.push_screen(
                PromptScreen("Save a new gold as", create, str(run.path.with_name("gold.jsonl")))
            )
        else:
            edit, [approval] = approve(state.workspace, run, [key])
            state.apply(edit)
            self.say(f"{' '.join(approval.sentences)} ctrl+s saves; u undoes.")

    def action_accept(self) -> None:
        self._answer(self._questions, True)

    action_optional = action_accept

    def action_effect(self) -> None:
        from inspector.diagnosis.engine import paired_attempt

        task, workspace = self.state.task, self.state.workspace
        side, index = next(iter(self.state.cursor.calls().items()))
        gold, model = task.sides.get("gold", task.first), task.sides.get("model", task.first)
        attempt = paired_attempt(gold, model, workspace.knowledge)
        effect = (attempt.gold_effects if side == "gold" else attempt.model_effects)[index]
        if effect.source in ("gold", "settings", "annotation"):
            raise InputError(f"the tool {effect}, and no answer overrules that.")
        self._answer([attempt.reads_question(side, index)], not effect.reads)

    def _answer(self, questions: list[Question], acceptable: bool) -> None:
        self.state.answer(questions, acceptable)
        more = f" And {counted(len(questions) - 1, 'more question')}." if len(questions) > 1 else ""
        self.say(f"{one_line(questions[0].text, 300)}{more} {'Yes' if acceptable else 'No'}. u undoes.")
