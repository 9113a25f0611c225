"""What the lessons' pane shows of a task and of the run. All of it is slow, and is for a worker's thread."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from PIL.Image import Image

from inspector.align.encoders.choice import choose_encoder
from inspector.core.errors import InspectorError
from inspector.core.settings import LessonSettings
from inspector.core.trajectory import Key, Trajectory
from inspector.formats.run import Run
from inspector.lessons.attribution.attributor import Attributor
from inspector.lessons.attribution.case import Attribution, ErrorShares, LessonCase
from inspector.lessons.attribution.log import AttributionLog
from inspector.lessons.learner import Learner
from inspector.lessons.lesson import LearningCounts, Lesson
from inspector.lessons.memory import Memory
from inspector.lessons.report import case_of
from inspector.lessons.retrieval.attention import Grid, painted, recorded_grid
from inspector.lessons.retrieval.embedder import Embedder
from inspector.lessons.retrieval.retriever import LessonRetriever
from inspector.lessons.stored_image import first_image
from inspector.tui.background import checkpoint, in_thread
from inspector.workspace.workspace import Workspace

_MOST_GIVEN = 50
_ASKED = ("question", "type", "images")


@dataclass
class TaskLessons:
    """A task's attribution, the lessons that it taught, and those that it is given."""

    attribution: Attribution | None = None
    taught: list[Lesson] = field(default_factory=list)
    lessons: list[dict[str, Any]] = field(default_factory=list)
    were_given: bool = False
    """Whether `lessons` are the record's own, and not what the memory would give now."""
    in_memory: int = 0
    map: Image | None = None
    map_encoder: str = ""
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class LessonQueries:
    """The slow questions about a run's lessons. It is frozen, so a thread can use it."""

    workspace: Workspace
    run: Run | None

    def case(self, key: Key) -> LessonCase | None:
        """None for a gold file alone."""
        run = self.run
        return case_of(self.workspace, run, key) if run and key in run.summaries else None

    def shares(self) -> ErrorShares | None:
        if self.run is None:
            return None
        log = AttributionLog(self.run.path)
        return ErrorShares.of((case, log.attribution(case)) for case in self._cases(self.run))

    def notes(self, key: Key, consult: bool) -> TaskLessons:
        """Consulting the memory may load the encoders."""
        notes = TaskLessons()
        try:
            if self.run and (case := self.case(key)):
                log = AttributionLog(self.run.path)
                notes.attribution, notes.warnings = log.attribution(case), log.warnings
            self._fill(notes, key, consult)
        except InspectorError as error:
            notes.warnings.append(str(error))
        return notes

    async def learn(self) -> tuple[LearningCounts, list[str]]:
        """By the attributions as they are: no model is asked. Cancelling stops it after the task at hand."""
        warnings: list[str] = []

        async def learn(run: Run) -> LearningCounts:
            attributor = Attributor(AttributionLog(run.path), self.workspace.roots, None, warnings.append)
            learner = Learner(self.retriever()[0], attributor, warnings.append)
            async for case, attribution in attributor.each(self._cases(run)):
                await learner.learn(case, attribution)
            return learner.counts

        counts = await in_thread(asyncio.run, learn(self.run)) if self.run else LearningCounts()
        return counts, warnings

    def _cases(self, run: Run) -> Iterator[LessonCase]:
        for key in run.summaries:
            checkpoint()
            if case := self.case(key):
                yield case

    def retriever(self) -> tuple[LessonRetriever, list[str]]:
        """The retriever, and the warnings of its encoders."""
        workspace, settings = self.workspace, self.workspace.settings
        encoder = settings.lessons.encoder or ("lexical" if workspace.encoder_name == "lexical" else None)
        return _retriever(Memory.of(settings).folder.absolute(), encoder, settings.lessons)

    def _fill(self, notes: TaskLessons, key: Key, consult: bool) -> None:
        sides = list(self.workspace.sides(self.run, key).values())
        asked = {name: next(filter(None, (getattr(s, name) for s in sides[::-1])), None) for name in _ASKED}
        task = Trajectory(id=key.id).replace(**{name: one for name, one in asked.items() if one})
        record = self.workspace.records(self.run, key).get("model", {})
        image = first_image(task.images, self.workspace.roots).image
        if isinstance(record.get("lessons"), list):
            notes.were_given = True
            _show(notes, record, image)
        retriever, warnings = self.retriever()
        lessons = [lesson for index in retriever.current()[1].values() for lesson in index.lessons]
        notes.in_memory = len(lessons)
        notes.taught = [one for one in lessons if any(source.task == key.id for source in one.sources)]
        if consult and lessons and not notes.were_given:
            tools = list(self.workspace.tool_schemas.values())
            _show(notes, retriever.preview(task, image, tools).fields(), image)
            notes.warnings += warnings


def _show(notes: TaskLessons, record: dict[str, Any], image: Image | None) -> None:
    notes.lessons = [one for one in record["lessons"][:_MOST_GIVEN] if isinstance(one, dict)]
    grid: Grid | None = recorded_grid(record)
    if grid and image:
        notes.map, notes.map_encoder = painted(image, grid), str(record["attention"].get("encoder"))


@lru_cache(maxsize=1)
def _retriever(
    folder: Path, encoder: str | None, settings: LessonSettings
) -> tuple[LessonRetriever, list[str]]:
    warnings: list[str] = []
    return LessonRetriever(
        Memory(folder), Embedder(choose_encoder(encoder), warnings.append), settings
    ), warnings
