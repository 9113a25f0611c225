"""A memory with its encoders: what it has to say about a task."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np
from PIL.Image import Image

from inspector.core.settings import LessonSettings
from inspector.core.trajectory import ToolSchema, Trajectory
from inspector.lessons.lesson import STREAMS, ProblemAnalysis, Stream
from inspector.lessons.memory import Memory
from inspector.lessons.retrieval.attention import Grid, LessonRegions, attend
from inspector.lessons.retrieval.embedder import Embedder
from inspector.lessons.retrieval.index import LessonIndex, LessonMatch, QueryTask
from inspector.lessons.stored_image import StoredImage
from inspector.lessons.words import analyse

_LIKELY_TOOLS = 4


@dataclass(frozen=True)
class RetrievedLessons:
    """The lessons for one task, with its problem analysis and attention map."""

    matches: tuple[LessonMatch, ...] = ()
    analysis: ProblemAnalysis | None = None
    grid: Grid | None = None
    image_encoder: str = ""

    def fields(self) -> dict[str, Any]:
        """The fields that it adds to an attempt's record."""
        lessons = [
            {"id": lesson.id, "stream": lesson.stream, "guideline": lesson.guideline}
            | {"similarity": round(similarity, 4)}
            | ({} if looks is None else {"image_similarity": round(looks, 4)})
            for lesson, similarity, looks in self.matches
        ]
        optional = {
            "analysis": self.analysis and msgspec.to_builtins(self.analysis),
            "attention": self.grid and {"encoder": self.image_encoder, "grid": [*map(list, self.grid)]},
        }
        return {"lessons": lessons} | {name: value for name, value in optional.items() if value}


class LessonRetriever:
    """Finds the lessons for a task in the current memory. Embedding is slow, so call it from a thread."""

    def __init__(self, memory: Memory, embedder: Embedder, settings: LessonSettings) -> None:
        self.memory, self.embedder, self.settings = memory, embedder, settings
        self._lock = threading.Lock()
        self._revision = -1
        self._indexes: dict[Stream, LessonIndex] = {}
        self._stored_image = lru_cache(maxsize=16)(self._read)

    def current(self) -> tuple[int, dict[Stream, LessonIndex]]:
        """The memory's revision, and each stream as it is then."""
        with self._lock, self.memory.reading() as contents:
            if contents.revision != self._revision:
                self._revision, lessons = contents.revision, contents.lessons()
                self._indexes = {
                    s: LessonIndex(s, lessons, self.embedder, self._stored_image) for s in STREAMS
                }
            return self._revision, self._indexes

    def has(self, stream: Stream) -> bool:
        return stream in self.settings.streams and bool(self.current()[1][stream].lessons)

    def analyse(self, question: str, type: str, tools: Sequence[ToolSchema]) -> ProblemAnalysis:
        """By rules. The likely tools are those whose descriptions are nearest to the question."""
        vectors = self.embedder.texts([question, *(f"{tool.name}: {tool.description}" for tool in tools)])
        nearest = np.argsort(-(vectors[1:] @ vectors[0]))[:_LIKELY_TOOLS]
        return analyse(question, type, [tools[n].name for n in nearest])

    def advise(
        self, id: str, question: str, stored_image: StoredImage | None, analysis: ProblemAnalysis | None
    ) -> RetrievedLessons:
        """Visual lessons need the image, and logical ones the analysis."""
        indexes, embedder = self.current()[1], self.embedder
        query_task = (
            None
            if self.settings.own
            else QueryTask(id, question, stored_image.digest if stored_image else "")
        )
        visual, logical = [], []
        if analysis and self.has("logical"):
            logical = indexes["logical"].by_text(
                embedder.texts([analysis.text(question)])[0], self.settings, query_task
            )
        if stored_image and self.has("visual"):
            image = embedder.pictures([stored_image.digest], lambda _: stored_image)[0]
            visual = indexes["visual"].by_image(
                image, embedder.texts([question])[0], self.settings, query_task
            )
        grid = (
            self._map(stored_image, visual) if stored_image and visual and self.settings.attention else None
        )
        return RetrievedLessons(
            (*visual, *logical), analysis, grid, embedder.image_encoder.name if grid else ""
        )

    def preview(self, task: Trajectory, image: Image | None, tools: Sequence[ToolSchema]) -> RetrievedLessons:
        """What the task would be given now, with its problem analysed by rules."""
        analysis = self.analyse(task.question, task.type, tools) if self.has("logical") else None
        return self.advise(task.id, task.question, StoredImage.of(image) if image else None, analysis)

    def _map(self, stored_image: StoredImage, matches: Sequence[LessonMatch]) -> Grid | None:
        """From each lesson, the source whose image is most like this one."""
        examples, image = [], self.embedder.pictures([stored_image.digest], lambda _: stored_image)[0]
        for match in matches:
            if sources := [source for source in match.lesson.sources if source.picture]:
                looks = (
                    self.embedder.pictures([source.picture for source in sources], self._stored_image) @ image
                )
                source = sources[int(looks.argmax())]
                if theirs := self._stored_image(source.picture):
                    examples.append(
                        LessonRegions(self.embedder.features(theirs), source.regions, match.similarity)
                    )
        return (
            attend(stored_image.image, self.embedder.features(stored_image), examples) if examples else None
        )

    def _read(self, digest: str) -> StoredImage | None:
        with self.memory.reading() as contents:
            return StoredImage.read(contents.picture(digest))
