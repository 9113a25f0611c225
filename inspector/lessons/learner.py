"""Grows the memory: a failure's lesson is merged into one that says the same, or else added."""

import asyncio

from msgspec import structs

from inspector.chat.messages import RequestError
from inspector.core.jsontext import content_hash
from inspector.core.storage.disk import now
from inspector.core.text.credentials import masked
from inspector.core.trajectory import SIDES
from inspector.facts.gestures import shapes_of
from inspector.images.pictures import TaskPictures
from inspector.images.roots import Roots
from inspector.lessons.attribution.attributor import Attributor
from inspector.lessons.attribution.case import Attribution, LessonCase, StreamError
from inspector.lessons.lesson import LearningCounts, Lesson, LessonSource, ProblemAnalysis, Region, Stream
from inspector.lessons.memory import MemoryTransaction
from inspector.lessons.retrieval.embedder import Warn
from inspector.lessons.retrieval.index import LessonMatch
from inspector.lessons.retrieval.retriever import LessonRetriever
from inspector.lessons.stored_image import StoredImage, first_image
from inspector.lessons.words import analyse, without_answer
from inspector.values.geometry import overlap

_MOST_TOOLS = 8
_SAME_PLACE = 0.7
_MOST_REGIONS = 10


class Learner:
    """Adds failures' lessons to the memory. Each is one transaction, so learning can stop at any point."""

    def __init__(self, retriever: LessonRetriever, attributor: Attributor, warn: Warn) -> None:
        self._retriever, self.attributor, self._warn = retriever, attributor, warn
        self._turn = asyncio.Lock()
        self.counts = LearningCounts()

    async def learn(self, case: LessonCase, attribution: Attribution | None) -> None:
        """An attribution that has changed since it was learnt takes the place of the earlier one."""
        self.counts.tasks += 1
        failed = case.has_failed(attribution)
        self.counts.failed += bool(failed)
        self.counts.undecided += failed is None
        if attribution is None and self.attributor.log.attribution(case):
            self.counts.skipped += 1
            return
        async with self._turn:
            for stream in self._retriever.settings.streams:
                await self._learn(case, attribution, stream)

    async def _learn(self, case: LessonCase, attribution: Attribution | None, stream: Stream) -> None:
        finding, origin = attribution and attribution.finding(stream), f"{case.attempt}/{stream}"
        signature = content_hash(finding.guideline) if finding else ""
        memory = self._retriever.memory
        # Without its gold, or while it is unsure, nothing shows that what an attempt taught was wrong.
        is_decided = case.outcome is not None or (attribution and attribution.by == "person")
        draft: tuple[Lesson, StoredImage | None] | None = None
        while True:
            with memory.reading() as contents:
                before = contents.signature(origin)
            if before == signature or (before and not is_decided):
                self.counts.known += bool(before)
                return
            if before:
                with memory.changing() as contents:
                    self._withdraw(contents, case.attempt, stream)
                    contents.sign(origin, "")
            if not (attribution and finding):
                return
            if not (draft := draft or await asyncio.to_thread(self._draft, case, attribution, finding)):
                self.counts.skipped += 1
                return
            if await self._add(*draft, origin, signature):
                return

    async def _add(
        self, lesson: Lesson, stored_image: StoredImage | None, origin: str, signature: str
    ) -> bool:
        """False if another writer came first. Models are asked before the memory is locked."""
        retriever = self._retriever
        revision, indexes = await asyncio.to_thread(retriever.current)
        duplicate = await asyncio.to_thread(
            indexes[lesson.stream].duplicate, lesson, retriever.settings.merge_similarity
        )
        wording = await self._wording(duplicate, lesson) if duplicate else ""
        with retriever.memory.changing() as contents:
            if contents.revision != revision or contents.signature(origin):
                return False
            if duplicate:
                contents.put(
                    contents.get(duplicate.lesson.id).merged(lesson, wording, round(duplicate.similarity, 4))
                )
            else:
                contents.add(lesson)
            if stored_image and lesson.stream == "visual":
                contents.add_picture(stored_image.digest, stored_image.png)
            contents.sign(origin, signature)
        self.counts.merged += bool(duplicate)
        self.counts.created += not duplicate
        return True

    async def _wording(self, duplicate: LessonMatch, new: Lesson) -> str:
        """Empty where the older lesson keeps its words."""
        old, teacher = duplicate.lesson, self.attributor.teacher
        if old.is_a_persons or old.guideline == new.guideline:
            return ""
        if new.is_a_persons or teacher is None:
            return new.guideline if new.is_a_persons else ""
        try:
            return await teacher.merge(old.guideline, new.guideline)
        except RequestError as error:
            self._warn(f"{old.id} keeps its words, because model {teacher.model.name} failed: {error}")
            return ""

    def _withdraw(self, contents: MemoryTransaction, attempt: str, stream: Stream) -> None:
        for lesson in contents.lessons():
            if lesson.stream == stream and any(source.attempt == attempt for source in lesson.sources):
                rest = lesson.without(attempt)
                contents.put(rest if rest.sources else lesson, deleted=not rest.sources)
                self.counts.withdrawn += 1

    def _draft(
        self, case: LessonCase, attribution: Attribution, finding: StreamError
    ) -> tuple[Lesson, StoredImage | None] | None:
        key, roots, visual = case.model.key, self.attributor.roots, finding.stream == "visual"
        loaded = first_image(case.images, roots)
        if visual and loaded.image is None:
            self._warn(f"{key}: the visual lesson is skipped. {loaded.problem}.")
            return None
        stored_image = StoredImage.of(loaded.image) if loaded.image else None
        guideline = finding.guideline
        # The rules' own words hold no value, whatever they happen to share with the answer.
        if attribution.by != "rules" and not finding.tool:
            guideline = _cleaned(guideline, case)
        if guideline != finding.guideline:
            self._warn(f"{key}: the task's answer was taken out of its {finding.stream} lesson.")
        source = LessonSource(
            task=key.id,
            question=masked(case.question)[:4000],
            run=case.run,
            trial=key.trial,
            attempt=case.attempt,
            by=attribution.label,
            guideline=guideline,
            analysis=_analysis(case, attribution),
            picture=stored_image.digest if stored_image else "",
            regions=(finding.regions or _error_regions(case, loaded.size, roots)) if visual else (),
        )
        return Lesson(
            "", finding.stream, guideline, now(), finding.cause, finding.tool, (source,)
        ), stored_image


def _cleaned(text: str, case: LessonCase) -> str:
    for answer in (case.gold.final_reply if case.gold else "", case.model.check_output):
        text = without_answer(text, answer, case.question)
    return text


def _analysis(case: LessonCase, attribution: Attribution) -> ProblemAnalysis:
    """In hindsight, the tools that a problem needs are known."""
    tools = tuple(dict.fromkeys(call.name for call in (case.gold or case.model).calls))[:_MOST_TOOLS]
    if (said := attribution.analysis) is None:
        return analyse(masked(case.question), case.type, tools)
    concepts = tuple(concept for concept in said.concepts if _cleaned(concept, case) == concept)
    return structs.replace(said, subject=_cleaned(said.subject, case), concepts=concepts, tools=tools)


def _error_regions(case: LessonCase, size: tuple[int, int], roots: Roots) -> tuple[Region, ...]:
    """The gold's shapes on the lesson's image that the model missed; if it missed none, all of them."""
    if not case.gold:
        return ()
    pictures = TaskPictures({"gold": case.gold, "model": case.model}, roots)
    found = case.diagnosis.mistakes if case.diagnosis else ()
    blamed = [one.gold_index for one in found if one.gold_index is not None]
    seen = (pictures.frames["gold", index].before for index in blamed if shapes_of(case.gold, index))
    is_tasks = case.images == (case.model.images or case.gold.images)
    if (picture := next(iter(pictures.all if is_tasks else seen), None)) is None:
        return ()
    gold, model = ([m.shape.in_pixels(size) for m in picture.marks if m.side == side][:200] for side in SIDES)
    missed = [shape for shape in gold if all(overlap(shape, other) < _SAME_PLACE for other in model)]
    regions = []
    for shape in (missed or gold)[:_MOST_REGIONS]:
        x1, y1, x2, y2 = (min(1.0, max(0.0, v / size[n % 2])) for n, v in enumerate(shape.bounds))
        regions.append((min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)))
    return tuple(regions)
