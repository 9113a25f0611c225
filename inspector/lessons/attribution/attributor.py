"""Gives each failure its attribution, asking a model where there is one."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable

from inspector.chat.messages import RequestError
from inspector.core.errors import InputError
from inspector.images.roots import Roots
from inspector.lessons.attribution.case import Attribution, LessonCase
from inspector.lessons.attribution.log import AttributionLog
from inspector.lessons.attribution.teacher import Teacher
from inspector.lessons.stored_image import first_image


class Attributor:
    """Attributes failures. A model's answer is stored at once, so it is asked about an attempt only once."""

    def __init__(
        self, log: AttributionLog, roots: Roots, teacher: Teacher | None, warn: Callable[[str], None]
    ) -> None:
        self.log, self.roots, self.teacher, self._warn = log, roots, teacher, warn
        self._can_keep = True

    async def each(self, cases: Iterable[LessonCase]) -> AsyncIterator[tuple[LessonCase, Attribution | None]]:
        """In their order, so that a memory grows the same way each time; the model works ahead."""
        ahead = 2 * self.teacher.model.settings.concurrency if self.teacher else 0
        asked: deque[tuple[LessonCase, asyncio.Task[Attribution | None]]] = deque()
        cases = iter(cases)
        try:
            while (case := next(cases, None)) or asked:
                if case:
                    asked.append((case, asyncio.create_task(self.attribute(case))))
                if case is None or len(asked) > ahead:
                    first, task = asked.popleft()
                    yield first, await task
        finally:
            for _, task in asked:
                task.cancel()
            await asyncio.gather(*(task for _, task in asked), return_exceptions=True)

    async def attribute(self, case: LessonCase) -> Attribution | None:
        """None for an attempt that did not fail; also, with a warning, where the model's call failed."""
        known, teacher = self.log.attribution(case), self.teacher
        if known is None or teacher is None or known.by == "person" or known.who == teacher.model.name:
            return known
        if case.outcome is None:
            return known  # The model would be told that the attempt failed, which nobody knows.
        loaded = await asyncio.to_thread(first_image, case.images, self.roots)
        try:
            attribution = await teacher.attribute(case, loaded.image)
        except RequestError as error:
            self._warn(f"{case.model.key}: skipped, because model {teacher.model.name} failed: {error}")
            return None
        try:
            self.log.add(case, attribution)
        except InputError as error:
            if self._can_keep:
                self._warn(f"{error} The model's attributions are not kept.")
            self._can_keep = False
        return attribution
