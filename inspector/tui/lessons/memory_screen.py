"""The memory's lessons: list, search, edit, merge and delete."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.console import Group
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Input, Static

from inspector.core.errors import InputError
from inspector.core.text.safe_text import counted, one_line
from inspector.lessons.lesson import Lesson, checked
from inspector.lessons.memory import Memory
from inspector.lessons.text import LESSON_HEADER, growth_line, lesson_line, lesson_sheet
from inspector.tui.background import in_thread, start_job
from inspector.tui.dialogs.prompt import PromptScreen
from inspector.tui.lessons.pane import lesson_queries
from inspector.tui.widgets.full_screen import FullScreen
from inspector.tui.widgets.key_binding import key_binding, palette_action
from inspector.tui.widgets.line_list import ItemList


class LessonList(ItemList[Lesson]):
    """The lessons of the memory, one a line."""

    BORDER_TITLE = LESSON_HEADER
    absence = "Reading…"

    def when_empty(self) -> str:
        return self.absence

    def line(self, n: int, width: int) -> Text:
        return self.marked(Text.assemble(" ", lesson_line(self.items[n], self.palette)), n, width)


class MemoryScreen(FullScreen):
    """Lists and edits the memory. A change is saved at once, in a job, since a writer may hold the file."""

    AUTO_FOCUS = "LessonList"
    DEFAULT_CSS = """
    MemoryScreen LessonList { height: 1fr; }
    MemoryScreen VerticalScroll { height: 1fr; padding: 0 1; }
    MemoryScreen Input { display: none; background: $panel; padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("slash", "search", "memory.search", "Search the lessons", "search"),
        key_binding("e", "edit", "memory.edit", "Edit the guideline", "edit"),
        key_binding("M", "merge", "memory.merge", "Take this lesson, then merge it into another", "merge"),
        key_binding("d", "delete", "memory.delete", "Delete the lesson", "delete"),
        key_binding("u", "restore", "memory.restore", "Bring back what you last deleted", "undelete"),
        palette_action("learn", "memory.learn", "Learn from this run's failures", "learn this run"),
        Binding("escape,q", "back", "back", key_display="esc", id="memory.close"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._lessons: list[Lesson] = []
        self._deleted: list[str] = []
        self._taken: Lesson | None = None
        self._changes = 0

    @property
    def _memory(self) -> Memory:
        return Memory.of(self.state.workspace.settings)

    @property
    def _list(self) -> LessonList:
        return self.query_one(LessonList)

    def body(self) -> ComposeResult:
        yield LessonList()
        yield Input(
            placeholder="words, an id, a task, visual or logical", compact=True, select_on_focus=False
        )
        yield VerticalScroll(Static(id="sheet"))

    def on_mount(self) -> None:
        self._change(lambda: None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        applies = {"restore": bool(self._deleted), "learn": self.state.run is not None}
        return applies.get(action, bool(self._lessons) or action == "back")

    def on_item_list_moved(self) -> None:
        lesson = self._list.selected
        self.query_one("#sheet", Static).update(Group(*lesson_sheet(lesson, self.palette)) if lesson else "")

    def action_back(self) -> None:
        field = self.query_one(Input)
        if self._taken:
            self._taken = None
            self._relist()
        elif field.display:
            field.value, field.display = "", False
            self._list.focus()
        else:
            self.dismiss()

    def action_search(self) -> None:
        self.query_one(Input).display = True
        self.set_focus(self.query_one(Input))

    def on_input_changed(self) -> None:
        self._relist()

    def on_input_submitted(self) -> None:
        self.set_focus(self._list)

    def action_edit(self) -> None:
        if lesson := self._list.selected:
            self._ask(f"The guideline of {lesson.id}", lesson, partial(self._memory.edit, lesson.id))

    def action_merge(self) -> None:
        taken, into = self._taken, self._list.selected
        if taken and into and taken.stream != into.stream:
            self.say(f"{taken.id} is {taken.stream} and {into.id} is not: streams stay apart.")
            return
        self._taken = None if taken else into
        self._relist()
        if taken and into and taken.id != into.id:
            self._ask(
                f"Merge {taken.id} into {into.id}, as", into, partial(self._memory.merge, into.id, [taken.id])
            )

    def action_delete(self) -> None:
        def delete(id: str) -> None:
            self._memory.delete([id])
            self._deleted.append(id)

        if lesson := self._list.selected:
            self._change(partial(delete, lesson.id), f"{lesson.id} deleted; u brings it back.")

    def action_restore(self) -> None:
        id = self._deleted.pop()
        self._change(lambda: self._memory.delete([id], restore=True), f"{id} is back.", id)

    def action_learn(self) -> None:
        start_job(self, "learn", self._learn)

    async def _learn(self) -> None:
        if self.state.scores.remaining:
            raise InputError("wait until the run is scored.")
        self.say("Learning…")
        counts, warnings = await (await lesson_queries(self.state)).learn()
        more = f" {counted(len(warnings), 'warning')}, such as: {warnings[0]}" if warnings else ""
        self._change(lambda: None, growth_line(counts) + more)

    def _ask(self, title: str, lesson: Lesson, apply: Callable[[str], object]) -> None:
        prompt = PromptScreen(title, checked, lesson.guideline)
        self.app.push_screen(
            prompt, lambda agreed: self._change(partial(apply, prompt.text)) if agreed else None
        )

    def _change(self, change: Callable[[], object], done: str = "", id: str | None = None) -> None:
        async def work() -> None:
            with self.errors_shown():
                await in_thread(change)
                if done:
                    self.say(done)
            self._list.absence = "The memory cannot be read."
            self._list.refresh()
            with self.errors_shown():
                self._lessons = await in_thread(self._memory.lessons)
                self._relist(id)

        # Each change has a name of its own, so that it does not cancel the one before.
        self._changes += 1
        start_job(self, f"change {self._changes}", work)

    def _relist(self, id: str | None = None) -> None:
        """The cursor goes to the id, else stays on its lesson, else in its place."""
        words = self.query_one(Input).value
        found = [lesson for lesson in self._lessons if not words or lesson.mentions(words)]
        empty = "No lessons yet. ctrl+p “learn”, or `m3inspect learn RUN`, learns from a run's failures."
        self._list.absence = "No lesson has these words." if self._lessons else empty
        wanted = id or (self._list.selected and self._list.selected.id)
        self._list.fill(found, lambda lesson: lesson.id == wanted)
        about = f"{counted(len(found), 'lesson')} · {one_line(self._memory.folder.name)}"
        taking = self._taken and f"go to the lesson that {one_line(self._taken.id)} should join, and press M"
        self._list.border_subtitle = Text(taking or about)
        self.refresh_bindings()
