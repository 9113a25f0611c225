"""The keys that give verdicts and overrule the alignment."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from textual.binding import Binding, BindingType

from inspector.core.errors import InputError
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import Key, Side, label
from inspector.gold.history import History
from inspector.gold.undo import task_saves, undo_save
from inspector.review.team_review import TeamReview
from inspector.scoring.pair_overrides import ruling_on
from inspector.tui.background import in_thread, start_job
from inspector.tui.dialogs.choice import ChoiceScreen
from inspector.tui.dialogs.prompt import PromptScreen
from inspector.tui.gold.save_screen import SaveScreen
from inspector.tui.state.navigation import next_unreviewed
from inspector.tui.state.task_listing import DISPUTES, SortedFilter
from inspector.tui.widgets.key_binding import key_binding, palette_action
from inspector.tui.widgets.key_group import KeyGroup
from inspector.tui.widgets.state_screen import ScreenKind, StateScreen
from inspector.workspace.annotations.entries import DECISIONS, Decision, Verdict

_RULINGS: dict[str, Literal["pin", "forbid"] | None] = {"pinned": "pin", "forbidden": "forbid", "": None}
_NO_REASON = "\0"


class VerdictKeys(KeyGroup):
    """The keys for verdicts, notes, settlements and pins, and those of the Review tab."""

    WHERE = ScreenKind.MAIN | ScreenKind.FULL_SCREEN | ScreenKind.EDITOR
    BINDINGS = (
        key_binding("v", "verdict('verified')", "verify", "Verify this task, and go on", "verify"),
        key_binding("f", "verdict('flagged')", "flag", "Flag this task, with a reason, and go on", "flag"),
        key_binding(
            "X", "verdict('rejected')", "reject", "Reject this task, with a reason, and go on", "reject"
        ),
        palette_action("note", "note", "Write a note for your verdict on this task"),
        palette_action("subject", "subject", "Switch between verdicts on the gold and on the run"),
        palette_action("settle", "settle", "Settle this task, whatever the verdicts say", "settle"),
        palette_action("progress", "review.progress", "Show the review's progress, and export"),
        palette_action("undo_save", "undo.save", "Undo a saved change to this task"),
        palette_action("rule('pinned')", "pin", "Pin the selected two calls as a pair, or release them"),
        palette_action(
            "rule('forbidden')", "forbid", "Forbid the selected two calls as a pair, or release them"
        ),
    )

    def applies(self, action: str) -> bool:
        state = self.state
        if self.screen.KIND == ScreenKind.EDITOR:
            return action in ("verdict", "note")
        if action == "settle":
            verdicts = state.review_status(state.task.key).verdicts
            return bool(verdicts.settlement) or verdicts.outcome in ("flagged", "rejected")
        if action == "undo_save":
            return state.editor is not None and state.editor.saved.is_native
        if action == "rule":
            return None not in state.cursor
        return state.compares or action != "subject"

    def action_verdict(self, decision: Decision) -> None:
        if decision == "verified":
            review, key = self._subject()
            self._give(review.verdict(key, decision, self._note()))
        else:
            self._ask_reason(decision)

    def _ask_reason(self, decision: Decision) -> None:

        state, (review, key) = self.state, self._subject()
        side: Side = "model" if review.file is state.run else "gold"
        index = state.cursor.calls().get(side)
        asked = ReasonScreen(
            f"{'Flag' if decision == 'flagged' else 'Reject'} {state.subject_name(review.file, key)}",
            state.workspace.settings.review.reasons,
            "" if index is None else label(state.task.sides[side], index),
        )
        line = review.verdict(key, decision, self._note())

        def give(**reason: str) -> None:
            with self.screen.errors_shown():
                self._give(line.replace(**reason))

        def chosen(category: str | None) -> None:
            if category == _NO_REASON:
                give()
            elif category:
                prompt = PromptScreen(f"{category}: a note (optional)", str, line.note)
                self.app.push_screen(
                    prompt,
                    lambda ok: give(category=category, call=asked.call, note=prompt.text) if ok else None,
                )

        self.app.push_screen(asked, chosen)

    def _give(self, line: Verdict) -> None:
        """Stores the verdict, and goes on to the next task."""
        state, (review, key), decision = self.state, self._subject(), line.verdict
        if key != line.key:
            raise InputError("another task has opened meanwhile, so no verdict was stored.")
        following, subject = next_unreviewed(state), state.subject_name(review.file, key)
        self._store(f"{subject} {decision}", line)
        if self.screen.KIND == ScreenKind.EDITOR:
            self.screen.dismiss()
        self.app.clear_notifications()
        if following:
            state.open(following)
        # With a run open, it must be plain which side the verdict was on.
        if decision != "verified" or state.compares or not following:
            rest = "u takes that back." if following else "No listed task waits for your verdict."
            self.say(f"You {decision} {subject}. {rest}")

    def action_note(self) -> None:
        review, key = self._subject()
        subject = self.state.subject_name(review.file, key)

        def accept(note: str) -> None:
            self._store(f"note on {subject}", review.note(key, note))

        self.app.push_screen(PromptScreen(f"Note on {subject}", accept, self._note()))

    def action_subject(self) -> None:
        state = self.state
        state.reviews.on_run = not state.reviews.on_run
        state.refresh()
        self.say(f"Verdicts and notes are now on {'the trials' if state.reviews.on_run else 'the gold'}.")

    def action_settle(self) -> None:
        self.screen.show_tab("Review")
        start_job(self.screen, "settle", self._settle)

    def action_progress(self) -> None:
        from inspector.tui.review.progress_screen import ProgressScreen

        def closed(_: None) -> None:
            if self.state.filter == DISPUTES:
                self.screen.show_tab("Review")

        self.app.push_screen(ProgressScreen(), closed)

    def action_undo_save(self) -> None:
        self.screen.show_tab("Review")
        start_job(self.screen, "undo save", _choose_save_to_undo, self.screen)

    def action_rule(self, wanted: str) -> None:
        state = self.state
        task, run, (gold, model) = state.task, state.run, state.cursor
        if run is None or task.explanation is None or gold is None or model is None:
            raise InputError("select a gold call and a model call; any cell of the matrix will do.")
        was = task.overrules.of(gold, model)
        now = "" if was == wanted else wanted
        entry, earlier = (
            ruling_on(task.key, task.sides["gold"], task.sides["model"], (gold, model), _RULINGS[state])
            for state in (now, was)
        )
        state.annotate(f"{_RULINGS[now] or 'release'} a pair", task.key, run, entry, earlier)

    async def _settle(self) -> None:
        state, (review, key) = self.state, self._subject()
        subject, before = state.subject_name(review.file, key), review.counted(key).settlement
        review.require_all_visible(key)
        choices = {str(one): f"Settle as {one}" for one in DECISIONS}
        choices |= {"none": "Take the settlement back"} if before else {}
        if not (chosen := await self.app.push_screen_wait(ChoiceScreen(f"Settle {subject}", choices))):
            return
        decision = next((one for one in DECISIONS if one == chosen), None)
        reason = PromptScreen(f"Why settle it as {decision}? (optional)", str)
        if decision and not await self.app.push_screen_wait(reason):
            return
        settlement = review.settlement(key, decision, reason.text)
        earlier = before or settlement.replace(verdict=None, note="")
        state.annotate(f"settle {subject}", state.task.key, review.file, settlement, earlier)
        if state.filter == DISPUTES and state.keys:
            state.open(state.keys[0])
        elif state.filter == DISPUTES:
            state.set_filter(SortedFilter())
            self.say("Every dispute is settled.")

    def _subject(self) -> tuple[TeamReview, Key]:
        """The review that the keys act on, and the open task's key in it."""
        file = self.state.reviewed_file
        if (key := file.key_for(self.state.task.key)) is None:
            raise InputError("the gold lacks this task. ctrl+p “verdicts on the run” switches to the run.")
        return self.state.review_of(file), key

    def _note(self) -> str:
        review, key = self._subject()
        return review.counted(key).note_of(review.annotator)

    def _store(self, summary: str, line: Verdict) -> None:
        review, key = self._subject()
        earlier = review.note(key, self._note()).replace(is_undo=True)
        self.state.annotate(summary, self.state.task.key, review.file, line, earlier)


async def _choose_save_to_undo(screen: StateScreen) -> None:
    """Undoes a saved change to the open task, as an edit that is then saved like any other."""
    state = screen.state
    editor, key = state.editor, state.gold_key
    assert editor
    if key in editor.changes:
        raise InputError("this task has unsaved edits. Save them, or undo them with u.")
    history = await in_thread(History, editor.saved)
    saves = [one.save for one in task_saves(editor.saved, history, [key]) if one.can_undo]
    if not saves:
        raise InputError("this task has no saved change that can be undone.")
    choices: dict[tuple[str, bool], str] = {}
    for save in reversed(saves):
        what = f"{save.who}, {save.at[:10]}: {'; '.join(save.edits)}"
        choices[save.save, False] = f"Only this task of {what}" if len(save.changes) > 1 else what
        if len(save.changes) > 1:
            choices[save.save, True] = f"All {counted(len(save.changes), 'task')} of {what}"
    if chosen := await screen.app.push_screen_wait(ChoiceScreen("Undo a save", choices)):
        save_id, is_whole = chosen
        undo = undo_save(editor.gold, history, save_id, None if is_whole else [key])
        state.apply(undo.edit)
        screen.app.push_screen(SaveScreen(editor))


class ReasonScreen(ChoiceScreen[str]):
    """Returns a category or _NO_REASON. `call` is the label of the call that it is about, if any."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "switch_call", priority=True)]

    def __init__(self, title: str, categories: Sequence[str], call: str) -> None:
        super().__init__(title, {one: one for one in categories} | {_NO_REASON: "no reason"}, _NO_REASON)
        self._title, self._selected, self.call = title, call, ""
        self.add_class("roomy", update=False)
        self.action_switch_call()

    def action_switch_call(self) -> None:
        self.call = "" if self.call else self._selected
        about = f"call {self.call}" if self.call else "the whole task"
        other = "tab: the whole task · " if self.call else f"tab: call {self._selected} · "
        keys = f"{other if self._selected else ''}digit or enter chooses · esc cancels"
        self.entitle(f"{self._title}: what is wrong with {about}?", keys)
