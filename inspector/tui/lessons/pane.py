"""The lessons' pane: why the task failed, the run's shares, the task's lessons and its attention map."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from PIL.Image import Image
from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from inspector.attempt.text.long_texts import LongText
from inspector.core.errors import InspectorError
from inspector.core.text.safe_text import counted, one_line, sentence
from inspector.images.viewport import fit
from inspector.tui.background import in_thread, start_job
from inspector.tui.graphics import Graphics
from inspector.tui.resources.block_image import BlockImage
from inspector.tui.state.app_state import AppState, Changed
from inspector.tui.widgets.pane import Pane

if TYPE_CHECKING:
    from inspector.lessons.attribution.case import ErrorShares
    from inspector.tui.lessons.queries import LessonQueries, TaskLessons

_BARS_FROM = 110
_MAP_SHARE = 0.55


async def lesson_queries(state: AppState) -> "LessonQueries":
    """NumPy and the rest are imported on first use, and off the screen's thread."""
    now = state.workspace, state.run

    def make() -> "LessonQueries":
        from inspector.tui.lessons.queries import LessonQueries

        return LessonQueries(*now)

    return await in_thread(make)


class LessonsView(Horizontal):
    """The task's lessons, and the attention map beside it."""

    DEFAULT_CSS = """
    LessonsView > LessonsPane { width: 1fr; height: 1fr; padding-left: 1; }
    LessonsView > .map { display: none; }
    """

    def __init__(self, graphics: Graphics | None) -> None:
        super().__init__()
        self._cell = graphics.cell if graphics else (1, 2)
        self._canvas: Any = graphics.widget() if graphics else BlockImage()
        self._map: Image | None = None

    def compose(self) -> ComposeResult:
        yield LessonsPane(self._show_map)
        yield self._canvas.add_class("map", update=False)

    def on_resize(self) -> None:
        self._show_map(self._map)

    def _show_map(self, image: Image | None) -> None:
        self._map, (across, down), room = image, self._cell, self.content_size
        self._canvas.display = bool(image and room.height and room.width > 2)
        if self._canvas.display and isinstance(self._canvas, BlockImage):
            self._canvas.show_thumbnail(image, (int(room.width * _MAP_SHARE), room.height))
        elif image and self._canvas.display:
            size = fit(image.size, (int(room.width * _MAP_SHARE) * across, room.height * down))
            self._canvas.styles.width, self._canvas.styles.height = -(-size[0] // across), -(-size[1] // down)
            self._canvas.image = image.resize(size, reducing_gap=2.0)


class LessonsPane(Pane):
    """The text of the lessons' pane."""

    def __init__(self, show_map: Callable[[Image | None], None]) -> None:
        super().__init__()
        self._show_map = show_map
        self._notes: TaskLessons | None = None
        self._shares: ErrorShares | None = None
        self._consulted = False
        self._shown_task: object = None
        self._counted: object = None

    def passages(self) -> list[LongText]:
        return [LongText("lessons", None, lambda: "\n".join(line.plain for line in self._said()))]

    def view(self, width: int) -> RenderableType:
        return Group(*self._said())

    def renew(self) -> None:
        """For when the memory or an attribution has changed."""
        self._shown_task = self._counted = None
        self.follow(Changed.TASK)

    def redraw(self, changed: Changed) -> None:
        state = self.state
        if self._shown_task is not state.task:
            self._shown_task, self._notes = state.task, None
            start_job(self, "task", self._study)
        if self._counted != (files := (state.run, state.workspace.gold)):
            self._counted, self._shares = files, None
            start_job(self, "run", self._count)
        super().redraw(changed)
        self._show_map(self._notes.map if self._notes else None)

    async def _study(self) -> None:
        key, queries = self.state.task.key, await lesson_queries(self.state)
        for consult in (False, True):
            self._notes, self._consulted = await in_thread(queries.notes, key, consult), consult
            self.redraw(Changed(0))

    async def _count(self) -> None:
        queries = await lesson_queries(self.state)
        # The task's own notes name an attribution log that cannot be read.
        with suppress(InspectorError):
            self._shares = await in_thread(queries.shares)
        self.redraw(Changed(0))

    def _said(self) -> list[Text]:
        from inspector.lessons.text import attribution_lines, given_line, shares_line

        notes, palette, state = self._notes, self.palette, self.state
        if notes is None:
            return [Text("Reading…", palette.muted)]
        lines = []
        if self._shares:
            shares = shares_line(self._shares, palette, 10 if self.size.width >= _BARS_FROM else 0)
            lines.append(Text.assemble(("Run: ", palette.muted), shares))
        if notes.attribution:
            lines += attribution_lines(notes.attribution, palette)
        elif state.run:
            lines.append(Text("No error to learn from here.", palette.muted))
        if notes.taught:
            lines.append(
                Text(f"It taught {one_line(', '.join(one.id for one in notes.taught))}.", palette.muted)
            )
        if notes.lessons:
            lines.append(Text("Lessons given:" if notes.were_given else "Lessons that fit:", palette.model))
            lines += (given_line(one, palette) for one in notes.lessons)
            if notes.map:
                words = f"The map is bright where the image is like those errors ({notes.map_encoder})."
                lines.append(Text(one_line(words), palette.muted))
        else:
            lines.append(Text(self._absence(notes), palette.muted))
        lines += [Text(f"⚠ {sentence(warning)}", palette.weak) for warning in notes.warnings]
        return [
            *lines,
            Text("ctrl+p “error” marks the error, and ctrl+p “memory” opens the memory.", palette.muted),
        ]

    def _absence(self, notes: "TaskLessons") -> str:
        if notes.were_given:
            return "It was run with --lessons, and none applied."
        if not notes.in_memory:
            return "The memory is empty. `m3inspect learn RUN` fills it from the failures."
        if not self._consulted:
            return "Looking through the memory…"
        return (
            f"Nothing that other tasks taught is close enough ({counted(notes.in_memory, 'lesson')} in all)."
        )
