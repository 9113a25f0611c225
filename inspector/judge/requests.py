"""Puts cases to the judges, all at once, and stores each answer as it arrives."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any

from inspector.chat.messages import CUT_OFF, ChatMessage, ChatModel, RequestError
from inspector.core.errors import ServiceError
from inspector.core.settings import Settings
from inspector.core.text.credentials import masked
from inspector.core.text.safe_text import counted
from inspector.judge.answers import JudgeAnswer, JudgeAnswerLog
from inspector.judge.case import JudgeCase
from inspector.judge.judges import Judge
from inspector.judge.prompt import LEFT_OUT, encoded, images_of, write_prompt
from inspector.judge.reading import read_reply
from inspector.judge.rules import CANNOT_TELL, rules_proposal, rules_score

LazyCase = Callable[[], JudgeCase]
"""Makes a case when its turn comes, so that a large run is never all in memory."""
Requests = dict[Judge, list[LazyCase]]

_LEAST_ROOM = 1_000
_NOT_READ_WHOLE = "it says yes, but the transcript was cut to fit. Set the model's `context_tokens`"


@dataclass
class RequestCounts:
    """How far a batch of requests has come, and what it has cost."""

    requests: int
    answered: int = 0
    unscored: int = 0
    cut_off: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    failures: list[ServiceError] = field(default_factory=list)
    """One for each endpoint that could not be used. The other judges went on."""

    def __str__(self) -> str:
        unscored = f", {self.unscored:,} of them unscored" if self.unscored else ""
        tokens = f"; {self.input_tokens:,} tokens in, {self.output_tokens:,} out" if self.input_tokens else ""
        return f"{counted(self.answered, 'answer')}{unscored}{tokens}."


def plan_requests(
    cases: Iterable[LazyCase], judges: Sequence[Judge], answers: JudgeAnswerLog, force: bool = False
) -> Requests:
    """What is not answered yet, but for lost attempts. An unreadable reply was paid for, and stands."""
    requests: Requests = {judge: [] for judge in judges}
    seen = set()
    for make_case in cases:
        case = make_case()
        for judge in judges:
            if judge.settings and case.trajectory.harness_error:
                continue
            if (judge, contents := judge.contents_of(case)) not in seen:
                seen.add((judge, contents))
                answer = None if force else judge.answer(case.matter, contents, answers)
                if answer is None or judge.should_ask_again(answer):
                    requests[judge].append(make_case)
    return requests


def why_nothing_is_scored(cases: Iterable[LazyCase], judges: Sequence[Judge], answers: JudgeAnswerLog) -> str:
    """Empty if any judge has scored any of the cases, or if none has tried."""
    why = ""
    for make_case in cases:
        case = make_case()
        for judge in judges:
            if answer := judge.answer(case.matter, judge.contents_of(case), answers):
                if answer.score is not None:
                    return ""
                why = f"for judge {judge.name}, {answer.problem.rstrip('.')}"
    return why


def count(requests: Requests) -> int:
    return sum(map(len, requests.values()))


async def ask(
    requests: Requests,
    settings: Settings,
    answers: JudgeAnswerLog,
    on_answer: Callable[[RequestCounts], object] = lambda _: None,
    warn: Callable[[str], None] | None = None,
) -> RequestCounts:
    from inspector.chat.endpoint import Endpoint

    counts = RequestCounts(count(requests))

    async def work(judge: Judge, model: ChatModel | None, queue: Iterator[LazyCase]) -> None:
        try:
            for make_case in queue:
                answer = answers.add(*await _answer(judge, model, make_case()))
                counts.answered += 1
                counts.unscored += bool(answer.problem)
                counts.cut_off += answer.problem == CUT_OFF
                counts.input_tokens += answer.input_tokens
                counts.output_tokens += answer.output_tokens
                on_answer(counts)
        except ServiceError as error:
            counts.failures += [] if str(error) in map(str, counts.failures) else [error]

    async with AsyncExitStack() as stack:
        models: dict[Judge, ChatModel] = {}
        for judge in (judge for judge, cases in requests.items() if cases and judge.settings):
            models[judge] = await stack.enter_async_context(
                Endpoint.from_settings(settings, judge.name, warn)
            )
        try:
            async with asyncio.TaskGroup() as group:
                for judge, cases in requests.items():
                    queue = iter(cases)
                    for _ in range(judge.settings.concurrency if judge.settings else 1):
                        group.create_task(work(judge, models.get(judge), queue))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
    encoded.cache_clear()
    return counts


async def _answer(
    judge: Judge, model: ChatModel | None, case: JudgeCase
) -> tuple[JudgeAnswer, list[ChatMessage]]:
    fields: dict[str, Any] = {"task": case.key.id, "trial": case.key.trial, "matter": case.matter}
    fields |= {
        "judge": judge.name,
        "model": judge.model,
        "setup": judge.setups[case.matter],
        "content": judge.contents_of(case)[-1],
    }
    if model is None:
        await asyncio.sleep(0)
        return JudgeAnswer(**fields, **_by_rules(case)), []
    room, most = judge.room, judge.most_images
    while True:
        images = await asyncio.to_thread(images_of, case, most)
        prompt = write_prompt(case, judge.rubrics[case.matter], room, images)
        try:
            said = await model.complete(prompt)
        except RequestError as error:
            # Endpoints word their limit on images in many ways, and each names them.
            is_too_much = error.kind in ("overflow", "truncated") or "image" in str(error).lower()
            if is_too_much and len(images) > 1:
                most = len(images) // 2
                continue
            if error.kind not in ("overflow", "truncated") or room < _LEAST_ROOM:
                return JudgeAnswer(**fields, problem=f"the request failed: {error}"), prompt
            room = min(room, len(prompt[-1].text)) // 2
            continue
        fields |= {"input_tokens": said.input_tokens or 0, "output_tokens": said.output_tokens or 0}
        # A score in a reply that was cut off may be that of a part, or a draft.
        cut_off = {"problem": CUT_OFF, "cut_off_at": model.settings.reply_tokens}
        fields |= (
            cut_off
            if said.cut_off
            else read_reply(case.matter, said.text, [one.text for one in case.evidence])
        )
        if case.matter == "sentence" and fields.get("score") and LEFT_OUT in prompt[-1].text:
            fields |= {"score": None, "problem": _NOT_READ_WHOLE}
        return JudgeAnswer(**fields, reply=said.text), prompt


def _by_rules(case: JudgeCase) -> dict[str, Any]:
    if case.matter == "curation":
        reply = rules_proposal(case.trajectory)
        return {"reply": reply, **read_reply(case.matter, reply)}
    score, reasons = rules_score(case)
    return {"reply": masked(reasons), "score": score, "problem": "" if score is not None else CANNOT_TELL}
