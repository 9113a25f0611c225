"""The keys that open the memory and correct an attribution."""

from typing import TYPE_CHECKING

from inspector.core.errors import InputError
from inspector.tui.background import in_thread, start_job
from inspector.tui.dialogs.choice import ChoiceScreen
from inspector.tui.dialogs.prompt import PromptScreen
from inspector.tui.lessons.pane import LessonsPane, LessonsView, lesson_queries
from inspector.tui.widgets.full_screen import FullScreenPane
from inspector.tui.widgets.key_binding import palette_action
from inspector.tui.widgets.key_group import KeyGroup
from inspector.tui.widgets.state_screen import ScreenKind

if TYPE_CHECKING:
    from inspector.lessons.lesson import Stream

_ERRORS = {
    "visual": "Visual: it saw wrongly",
    "logical": "Logical: it reasoned wrongly",
    "both": "Both",
    "neither": "Neither: nothing to learn",
}


class LessonKeys(KeyGroup):
    """The keys for the memory, attributions and the attention map."""

    WHERE = ScreenKind.MAIN | ScreenKind.FULL_SCREEN
    BINDINGS = (
        palette_action("memory", "lessons", "Open the memory: list, edit, merge and delete lessons"),
        palette_action("blame", "blame", "Say whether the error is visual or logical"),
        palette_action("map", "map", "Show the task's lessons and map"),
    )

    def applies(self, action: str) -> bool:
        if self.screen.KIND != ScreenKind.MAIN and not self.screen.walk_children(LessonsPane):
            return False
        return action != "blame" or self.state.run is not None

    def action_memory(self) -> None:
        from inspector.tui.lessons.memory_screen import MemoryScreen

        self.app.push_screen(MemoryScreen(), lambda _: self._renew())

    def action_map(self) -> None:
        self.app.push_screen(FullScreenPane(LessonsView(self.state.graphics)))

    def action_blame(self) -> None:
        start_job(self.screen, "blame", self._blame)

    async def _blame(self) -> None:
        key, queries = self.state.task.key, await lesson_queries(self.state)

        from inspector.lessons.attribution.case import KINDS
        from inspector.lessons.attribution.log import AttributionLog
        from inspector.lessons.attribution.rules import general_finding
        from inspector.lessons.lesson import checked

        if queries.run is None or (case := await in_thread(queries.case, key)) is None:
            raise InputError("the run lacks this task.")
        log = await in_thread(AttributionLog, queries.run.path)
        before = await in_thread(log.attribution, case)
        asked = ChoiceScreen(f"The error in {key}", _ERRORS, before.kind if before else "neither")
        chosen = await self.app.push_screen_wait(asked)
        if (kind := next((kind for kind in KINDS if kind == chosen), None)) is None:
            return
        guidelines: dict[Stream, str] = {}
        for stream in KINDS[kind]:
            finding = (before and before.finding(stream)) or general_finding(stream)
            prompt = PromptScreen(f"The {stream} guideline, without the answer", checked, finding.guideline)
            if not await self.app.push_screen_wait(prompt):
                return
            guidelines[stream] = prompt.text
        await in_thread(log.correct, case, kind, self.state.reviews.annotator, guidelines)
        self.say("Corrected. Learning from this run again brings the memory into line.")
        self._renew()

    def _renew(self) -> None:
        for screen in self.app.screen_stack:
            for pane in screen.query(LessonsPane):
                pane.renew()
