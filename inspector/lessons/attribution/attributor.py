"""Gives each failure its attribution. Where there is a teacher model, it attributes and words lessons."""

import asyncio
import re
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from typing import Any

from PIL.Image import Image

from inspector.chat.fence import FENCE_RULE, fenced_json
from inspector.chat.messages import CUT_OFF, ChatImage, ChatMessage, ChatModel, RequestError
from inspector.chat.replies import last_json_object
from inspector.core.errors import InputError
from inspector.core.jsontext import as_number, compact
from inspector.core.text.credentials import masked
from inspector.core.text.embedded_images import fold_images
from inspector.core.trajectory import Trajectory, label
from inspector.images.roots import Roots
from inspector.lessons.attribution.case import CAUSES, Attribution, LessonCase, StreamError
from inspector.lessons.attribution.log import AttributionLog
from inspector.lessons.lesson import LONGEST_GUIDELINE, STREAMS, ProblemAnalysis, Region, Stream
from inspector.lessons.stored_image import first_image

_MOST_ITEMS = 10
_MOST_CALLS = 40
_MOST_TOOLS = 300

_ATTRIBUTE = f"""An agent failed a task. Find its first visual error and its first logical error; it may \
have made only one kind. A visual error is one of seeing: {", ".join(CAUSES["visual"])}. A logical error is \
one of reasoning: {", ".join(CAUSES["logical"])}. A mistake that only follows from an earlier one does not \
count.
For each error, write a guideline of one or two sentences that would prevent it in other tasks. Leave out \
this task's answer, names and numbers.
{FENCE_RULE}
Reply with one JSON object, with null for a kind of error that was not made:
{{"visual": {{"cause": "...", "evidence": "...", "guideline": "...", \
"regions": [[left, top, right, bottom]]}}, \
"logical": {{"cause": "...", "evidence": "...", "guideline": "..."}}, \
"subject": "...", "concepts": ["..."]}}
`regions` are where the agent should have looked, in shares of the image from 0 to 1. `subject` and \
`concepts` say what the problem is about."""

_ANALYSE = f"""Say what this problem is about. Do not solve it. {FENCE_RULE}
Reply with one JSON object: {{"subject": "...", "concepts": ["..."], "tools": ["..."]}}
`tools` are those of the list that it is likely to need."""

_MERGE = f"""Two guidelines give nearly the same advice. Write one, of at most two sentences, that keeps \
what each adds. {FENCE_RULE}
Reply with one JSON object: {{"guideline": "..."}}"""


class Teacher:
    """The model that attributes failures and words lessons. An unusable answer raises RequestError."""

    def __init__(self, model: ChatModel) -> None:
        self.model = model

    async def attribute(self, case: LessonCase, image: Image | None) -> Attribution:
        images = (ChatImage.of(image),) if image and self.model.settings.vision else ()
        answer = await self._ask(_ATTRIBUTE, _failure(case), STREAMS, images)
        findings = tuple(_finding(stream, answer[stream]) for stream in STREAMS if answer.get(stream))
        return Attribution("model", findings, self.model.name, self._analysis(answer))

    async def analyse(self, question: str, tools: Sequence[str]) -> ProblemAnalysis:
        analysis = self._analysis(await self._ask(_ANALYSE, _problem(question, tools), ["subject"]))
        if analysis is None:
            raise RequestError("other", "the answer names no subject")
        return analysis

    async def merge(self, first: str, second: str) -> str:
        answer = await self._ask(_MERGE, fenced_json("guidelines", [first, second]), ["guideline"])
        return _guideline(answer)

    async def _ask(
        self, brief: str, data: str, keys: Sequence[str], images: tuple[ChatImage, ...] = ()
    ) -> dict[str, Any]:
        """The reply's last JSON object that has one of the keys."""
        prompt = [ChatMessage("system", brief), ChatMessage("user", masked(data), images)]
        reply = await self.model.complete(prompt)
        if reply.cut_off:
            raise RequestError("other", CUT_OFF)
        text = masked(reply.text)
        if (found := last_json_object(text, *keys)) is None:
            raise RequestError("other", f"the answer is not the JSON that was asked for: {text[:100]!r}")
        return found

    def _analysis(self, answer: dict[str, Any]) -> ProblemAnalysis | None:
        subject, by = _words([answer.get("subject")]), f"model {self.model.name}"
        concepts, tools = _words(answer.get("concepts")), _words(answer.get("tools"))
        return ProblemAnalysis(subject[0], concepts, tools, by) if subject else None


def _finding(stream: Stream, said: Any) -> StreamError:
    guideline = _guideline(said)
    cause = re.sub(r"[ _]", "-", str(said.get("cause")).lower())
    evidence = said.get("evidence")
    return StreamError(
        stream,
        cause if cause in CAUSES[stream] else "other",
        guideline,
        evidence[:500] if isinstance(evidence, str) else "",
        regions=_regions(said.get("regions")) if stream == "visual" else (),
    )


def _guideline(said: Any) -> str:
    text = said.get("guideline") if isinstance(said, dict) else None
    if not isinstance(text, str) or not re.search(r"\w", text) or len(text) > LONGEST_GUIDELINE:
        raise RequestError("other", "the answer has no short guideline")
    return " ".join(text.split())


def _words(said: Any) -> tuple[str, ...]:
    items = said if isinstance(said, list) else []
    return tuple(one.strip()[:100] for one in items if isinstance(one, str) and one.strip(". "))[:_MOST_ITEMS]


def _regions(said: Any) -> tuple[Region, ...]:
    """The reply's regions, without any that is not a box within the image."""
    regions = []
    for box in said[:_MOST_ITEMS] if isinstance(said, list) else ():
        numbers = [n for n in map(as_number, box) if n is not None] if isinstance(box, list) else []
        if len(numbers) == 4:
            left, top, right, bottom = numbers
            if 0 <= left < right <= 1 and 0 <= top < bottom <= 1:
                regions.append((left, top, right, bottom))
    return tuple(regions)


def _problem(question: str, tools: Sequence[str]) -> str:
    return "\n".join(
        [fenced_json("question", _cut(question, 4000)), fenced_json("tools", tools[:_MOST_TOOLS])]
    )


def _failure(case: LessonCase) -> str:
    parts = {"question": _cut(case.question, 4000), "agent": _outline(case.model)}
    if case.gold:
        parts["reference"] = _outline(case.gold)
    if diagnosis := case.diagnosis:
        found = [one for one in (*diagnosis.mistakes, *diagnosis.doubts) if one.follows is None]
        parts["differences"] = [_cut(one.message, 600) for one in found[:_MOST_CALLS]]
    if case.model.passed is not None:
        parts["check"] = {"passed": case.model.passed, "output": _cut(case.model.check_output, 2000)}
    return "\n".join(fenced_json(name, value) for name, value in parts.items())


def _outline(trajectory: Trajectory) -> Any:
    calls = [
        f"{label(trajectory, n)} {call.name[:200]} {_cut(compact(call.arguments), 400)}"
        + (f" -> {_cut(call.result, 400)}" if call.result else "")
        for n, call in enumerate(trajectory.calls[:_MOST_CALLS])
    ]
    more = {"calls_left_out": left} if (left := len(trajectory.calls) - len(calls)) else {}
    return {"calls": calls, **more, "reply": _cut(trajectory.final_reply, 2000)}


def _cut(text: str, limit: int) -> str:
    folded = fold_images(text[:4_000_000])
    return folded if len(folded) <= limit else f"{folded[:limit]}…"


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
