"""The keys that loosen what the gold demands, when the model was right after all."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding

from inspector.core.demands import Effect
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import label, short_name
from inspector.diagnosis.results import Mistake
from inspector.facts.effects import Effects
from inspector.gold.edits import marks
from inspector.gold.edits.change import Revision, revise
from inspector.gold.text.descriptions import describe_change
from inspector.tui.background import in_thread, start_job
from inspector.tui.widgets.key_group import KeyGroup
from inspector.tui.widgets.state_screen import ScreenKind, StateScreen


class MarkKeys(KeyGroup):
    """The keys that mark the selected call. The editor has its own for single values."""

    WHERE = ScreenKind.MAIN | ScreenKind.EDITOR
    BINDINGS: ClassVar[list[Binding]] = [
        Binding("a", "accept", "accept", tooltip="Accept the model's value as right too", id="mark.accept"),
        Binding(
            "d",
            "optional",
            "optional",
            tooltip="Make the selected gold call optional, or demand it again",
            id="mark.optional",
        ),
        Binding(
            "p",
            "effect",
            "reads or changes",
            tooltip="Say that the selected call's tool only reads, or that it changes something",
            id="mark.effect",
        ),
    ]

    def applies(self, action: str) -> bool:
        """On the main screen, only where the key could change the diagnosis or take a mark back."""
        task, cursor = self.state.task, self.state.cursor
        if (gold := task.sides.get("gold")) is None:
            return False
        if self.screen.KIND == ScreenKind.EDITOR:
            return action == "effect" and bool(cursor.calls())
        if action == "accept":
            return self._wrong_value is not None
        if cursor.gold is None:
            return self._unsaid_text is not None if action == "optional" else cursor.model is not None
        call = gold.calls[cursor.gold]
        if action == "optional":
            return cursor.model is None or call.demands.optional
        return call.name in gold.demands.effects or not self.state.compares

    @property
    def _wrong_value(self) -> Mistake | None:
        """The selected pair's first. One is accepted at a time, so that none is accepted unseen."""
        task, cursor = self.state.task, self.state.cursor
        return next(
            (one for one in (*task.mistakes_at(cursor), *task.doubts_at(cursor)) if one.differences), None
        )

    @property
    def _unsaid_text(self) -> str | None:
        task = self.state.task
        unsaid = (one.gold for one in task.mistakes_at(self.state.cursor) if one.kind == "wrong-reply")
        return next((text for text in unsaid if text in task.sides["gold"].demands.reply_holds), None)

    def action_accept(self) -> None:
        task, wrong = self.state.task, self._wrong_value
        if wrong and wrong.gold_index is not None and wrong.model_index is not None:
            arguments = task.call("model", wrong.model_index).arguments
            revision = partial(marks.accept_differences, wrong.gold_index, wrong.differences, arguments)
            name = label(task.sides["gold"], wrong.gold_index)
            mark(self.screen, f"accept a value of {task.run_name} in call {name}", revision)

    def action_optional(self) -> None:
        gold, index = self.state.task.sides["gold"], self.state.cursor.gold
        if index is not None:
            optional = not gold.calls[index].demands.optional
            summary = f"make call {label(gold, index)} {'optional' if optional else 'demanded'}"
            mark(self.screen, summary, partial(marks.set_call_optional, index, optional))
        elif (text := self._unsaid_text) is not None:
            mark(self.screen, f"let the reply leave out {text}", partial(marks.drop_reply_text, text))

    def action_effect(self) -> None:
        task, state = self.state.task, self.state
        call = task.call(*next(iter(state.cursor.calls().items())))
        corrected = task.sides["gold"].demands.effects
        by_rules = Effects(state.workspace.settings, state.workspace.tool_schemas, {}).of(call).effect
        wanted: Effect = "changes" if corrected.get(call.name, by_rules) == "reads" else "reads"
        start_job(self.screen, "effect", self._set_effect, call.name, wanted, wanted != by_rules)

    async def _set_effect(self, tool: str, effect: Effect, needs_mark: bool) -> None:
        """A tool is the same in every task, so each task that calls it is marked."""
        state = self.state
        keys = await in_thread(
            marks.tasks_calling, tool, state.workspace.require_gold(), state.workspace.runs
        )
        state.apply(
            marks.effect_edit(state.workspace.require_gold(), keys, tool, effect if needs_mark else None)
        )
        words = "only reads" if effect == "reads" else "changes something"
        self.say(
            f"{short_name(tool)} {words}, in the {counted(len(keys), 'task')} with a call of it. u undoes."
        )


def mark(screen: StateScreen, summary: str, revision: Revision) -> None:
    """Edits the open task's marks, and says what they allow now, since the lanes do not show that."""
    edit = revise(screen.state.workspace.require_gold(), [screen.state.gold_key], summary, revision)
    screen.state.apply(edit)
    words = "; ".join(describe_change(edit.changes[0])) if edit.changes else "the gold says so already"
    screen.say(f"{words[0].upper()}{words[1:]}.{' u undoes.' if edit.changes else ''}")
