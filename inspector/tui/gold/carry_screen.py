"""Carries a change through the open task, and shows the result as one edit to take or refuse."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from inspector.compare.edit_effect import TaskEffect, task_effects
from inspector.core.errors import InspectorError
from inspector.core.text.safe_text import sentence
from inspector.execute.servers.config_file import load_servers
from inspector.gold.carrying.carry import CarriedEdit, Carry
from inspector.gold.carrying.earlier_versions import note_reruns
from inspector.gold.draft import Draft
from inspector.tui.background import in_thread, start_job
from inspector.tui.dialogs.confirm import allows_calls, consents
from inspector.tui.dialogs.preview import PreviewScreen
from inspector.tui.gold.change_sheet import change_sheet
from inspector.tui.state.app_state import AppState


class CarryScreen(PreviewScreen):
    """The preview of a change that was carried through. Leaving it stops the servers and changes nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "take", "take it all", priority=True),
        Binding("tab", "diff", "words or diff", priority=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._workspace, self._key = self.state.workspace, self.state.gold_key
        self._carried: CarriedEdit | None = None
        self._effects: list[TaskEffect] = []
        self._how, self._as_diff = "Looking for what is stale…", False

    def on_mount(self) -> None:
        self._fill()
        start_job(self, "carry", self._carry)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("take", "diff") or self._carried is not None

    def action_diff(self) -> None:
        self._as_diff = not self._as_diff
        self._fill()

    def action_take(self) -> None:
        if self._carried:
            take_carried(self.state, self._carried)
            self.dismiss()

    async def _carry(self) -> None:
        workspace, gold = self._workspace, self._workspace.require_gold()
        carry = await in_thread(Carry, gold, self._key)
        try:
            how = await self._rerun(carry) if carry.needs_servers else "No call had to run again."
        except InspectorError as error:
            how = f"The calls could not run again. {sentence(str(error))}"
        self._how, self._carried = how, await in_thread(carry.finish)
        self._fill()
        if self.state.compares and (changes := {c.key: c for c in self._carried.edit.changes}):
            thresholds = self.state.thresholds if self.state.scores.can_align else None
            after = Draft(gold, changes)
            self._effects = await in_thread(task_effects, workspace, gold, after, changes, thresholds)
            self._fill()

    async def _rerun(self, carry: Carry) -> str:
        """Says what happened."""
        settings, declined = self._workspace.settings, "No call ran again, because you declined."
        if not load_servers(settings).usable:
            return "No call ran again, because the settings name no server."
        if not await consents(self.app, settings):
            return declined
        self._how = "Running the calls again…"
        self._fill()
        from inspector.execute import replay

        confirm = partial(allows_calls, self.app)
        async with replay.step_runner(settings, self._workspace.roots, carry.task, confirm) as run_step:
            if run_step is None:
                return declined
            await carry.rerun(run_step)
        return "The calls ran again."

    def _fill(self) -> None:
        palette, carried = self.palette, self._carried
        parts: list[Any] = [Text(self._how, palette.muted)]
        if carried:
            parts += [Text(remark, palette.weak) for remark in carried.remarks]
            parts += change_sheet(carried.edit.changes, self._effects, self._as_diff, palette)
            parts += [] if carried.edit.changes else [Text("The record stays as it is.")]
        self.show(f"Carry the change through {self._key}", parts)


def take_carried(state: AppState, carried: CarriedEdit) -> None:
    """Applies the edit, and remembers which results a rerun has confirmed."""
    state.apply(carried.edit)
    try:
        note_reruns(state.workspace.require_gold(), carried.key, carried.reruns)
    finally:
        state.use(replace(state.workspace))
