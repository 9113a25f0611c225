"""Finds the lessons for a task: visual ones by image and then by question, logical ones by problem."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inspector.core.settings import LessonSettings
from inspector.lessons.lesson import Lesson, Stream
from inspector.lessons.retrieval.dino import Array
from inspector.lessons.retrieval.embedder import Embedder
from inspector.lessons.stored_image import StoredImage

NEAREST_IMAGES = 10


class LessonMatch(NamedTuple):
    """A lesson that a search found, and how near it is."""

    lesson: Lesson
    similarity: float
    """How alike the texts are."""
    image_similarity: float | None = None


class QueryTask(NamedTuple):
    """The task that lessons are sought for. Those that were learnt from it can be left out."""

    id: str
    question: str
    picture: str = ""


class _VectorTable:
    """Any number of vectors for each lesson. A lesson is as near as its nearest vector."""

    def __init__(self, names: Sequence[Iterable[str]], embed: Callable[[list[str]], Array]) -> None:
        rows: dict[str, int] = {}
        links = [(n, rows.setdefault(name, len(rows))) for n, own in enumerate(names) for name in own if name]
        self._lessons, self._rows = np.array(links, np.intp).reshape(-1, 2).T
        self._vectors = embed(list(rows)) if rows else None
        self._count = len(names)

    def similarities(self, query: Array) -> Array:
        """Minus infinity for a lesson with no vector."""
        best = np.full(self._count, -np.inf, np.float32)
        if self._vectors is not None:
            # Not `@`: on busy cores, waking BLAS's threads costs more than this whole product.
            np.maximum.at(best, self._lessons, np.einsum("ij,j->i", self._vectors, query)[self._rows])
        return best


class LessonIndex:
    """The searchable lessons of one stream, at one revision of the memory."""

    def __init__(
        self,
        stream: Stream,
        lessons: Sequence[Lesson],
        embedder: Embedder,
        read: Callable[[str], StoredImage | None],
    ) -> None:
        self.stream = stream
        self.lessons = [lesson for lesson in lessons if lesson.stream == stream]
        self._embedder, self._read = embedder, read

    def by_text(
        self, problem: Array, settings: LessonSettings, query_task: QueryTask | None
    ) -> list[LessonMatch]:
        """Lessons that were learnt from the `query_task` are left out."""
        scores = self._problems.similarities(problem)
        best = _best(
            scores,
            np.flatnonzero(self._allowed(query_task) & _reach(scores, settings.min_similarity)),
            settings.top,
        )
        return [LessonMatch(self.lessons[n], float(scores[n])) for n in best]

    def by_image(
        self, image: Array, question: Array, settings: LessonSettings, query_task: QueryTask | None
    ) -> list[LessonMatch]:
        """An image is misread whatever is asked, so a look-alike needs no close question.

        A lesson that was imported without its image competes on text alone.
        """
        looks, allowed = self._pictures.similarities(image), self._allowed(query_task)
        scores, seen = self._problems.similarities(question), np.isfinite(looks)
        pictured = np.flatnonzero(allowed & seen)
        order = np.lexsort((-scores[pictured], -looks[pictured]))
        nearest = pictured[order[: max(NEAREST_IMAGES, settings.top)]]
        among = np.concatenate([nearest, np.flatnonzero(allowed & ~seen)])
        alike = _reach(looks, max(settings.look_alike, settings.min_similarity))
        best = _best(scores, among[(alike | _reach(scores, settings.min_similarity))[among]], settings.top)
        return [
            LessonMatch(self.lessons[n], float(scores[n]), float(looks[n]) if seen[n] else None) for n in best
        ]

    def duplicate(self, lesson: Lesson, least: float) -> LessonMatch | None:
        """The stored lesson that says the same, if any. Lessons about different tools never do."""
        if not self.lessons:
            return None
        scores = self._guidelines.similarities(self._embedder.texts([lesson.guideline])[0])
        close = np.flatnonzero(_reach(scores, least))
        for n in close[np.argsort(-scores[close], kind="stable")]:
            other = self.lessons[n]
            if not (lesson.tool and other.tool) or (lesson.tool, lesson.cause) == (other.tool, other.cause):
                return LessonMatch(other, float(scores[n]))
        return None

    def _allowed(self, query_task: QueryTask | None) -> NDArray[np.bool_]:
        allowed = np.ones(len(self.lessons), bool)
        if query_task:
            for name in (query_task.id, (query_task.question, query_task.picture)):
                allowed[self._taught.get(name, [])] = False
        return allowed

    @cached_property
    def _taught(self) -> dict[str | tuple[str, str], list[int]]:
        taught: dict[str | tuple[str, str], list[int]] = defaultdict(list)
        for n, lesson in enumerate(self.lessons):
            for source in lesson.sources:
                taught[source.task].append(n)
                if source.picture:
                    taught[source.question, source.picture].append(n)
        return taught

    @cached_property
    def _guidelines(self) -> _VectorTable:
        return _VectorTable([[lesson.guideline] for lesson in self.lessons], self._embedder.texts)

    @cached_property
    def _problems(self) -> _VectorTable:
        visual = self.stream == "visual"
        texts = [
            [one.guideline, *(s.question if visual else s.analysis.text(s.question) for s in one.sources)]
            for one in self.lessons
        ]
        return _VectorTable(texts, self._embedder.texts)

    @cached_property
    def _pictures(self) -> _VectorTable:
        digests = [[source.picture for source in lesson.sources] for lesson in self.lessons]
        return _VectorTable(digests, lambda names: self._embedder.pictures(names, self._read))


def _reach(scores: Array, least: float) -> NDArray[np.bool_]:
    """Equal vectors reach 1, whatever the rounding."""
    return scores >= least - 1e-6


def _best(scores: Array, among: NDArray[np.intp], top: int) -> NDArray[np.intp]:
    return among[np.argsort(-scores[among], kind="stable")[:top]]
