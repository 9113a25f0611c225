"""The agent loop: a model calls tools, step by step, until it answers."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from inspector.chat.messages import CUT_OFF, ChatImage, ChatMessage, ChatModel, ChatReply, RequestError
from inspector.chat.replies import split_thinking
from inspector.core.errors import ServiceError
from inspector.core.settings import RESERVED_REPLY_TOKENS, ModelSettings
from inspector.core.text.embedded_images import fold_images
from inspector.core.trajectory import ToolSchema
from inspector.execute.attempt import ASK_FOR_ANSWER, AgentAttempt, Round
from inspector.execute.host import CALLS_AT_ONCE, TaskTools
from inspector.execute.tool_calling import (
    NativeToolCalling,
    NoToolCalling,
    ParsedReply,
    PromptedToolCalling,
    ToolCalling,
    system_prompt,
)
from inspector.execute.tool_result import ToolResult
from inspector.formats.limits import MAX_CALLS
from inspector.formats.native.m3bench import OVERFLOW
from inspector.images.loading import load_picture
from inspector.images.pictures import Picture
from inspector.images.roots import Roots

MAX_STEPS = 6

_LONGEST_RESULT = 20_000
_SHORTEST_RESULT = 300
_CHARACTERS_A_TOKEN = 3
_MOST_IMAGES_A_STEP = 10


async def solve(
    model: ChatModel,
    task_tools: TaskTools,
    question: ChatMessage,
    max_steps: int = MAX_STEPS,
    at_once: int = CALLS_AT_ONCE,
) -> AgentAttempt:
    """A failed request or call is recorded in the attempt. An unusable endpoint raises ServiceError."""
    tools, settings = await task_tools.schemas(), model.settings
    if settings.tools == "native" or (settings.tools == "auto" and len(tools) <= settings.max_tools):
        attempt = AgentAttempt(form="native")
        failure = await _converse(attempt, model, task_tools, NativeToolCalling, question, max_steps, at_once)
        if not (failure == "no-tools" and settings.tools == "auto" and not attempt.replies):
            return attempt
    attempt = AgentAttempt(form="prompted")
    await _converse(attempt, model, task_tools, PromptedToolCalling, question, max_steps, at_once)
    return attempt


async def answer(model: ChatModel, no_tools: TaskTools, question: ChatMessage) -> AgentAttempt:
    """One request, for a task without tools."""
    attempt = AgentAttempt()
    await _converse(attempt, model, no_tools, NoToolCalling, question, max_steps=1, at_once=1)
    return attempt


async def _converse(
    attempt: AgentAttempt,
    model: ChatModel,
    task_tools: TaskTools,
    form_for: Callable[[Sequence[ToolSchema], str], ToolCalling],
    question: ChatMessage,
    max_steps: int,
    at_once: int,
) -> str:
    """Fills in the attempt, and returns the kind of the failed request that ended it, if one did."""
    messages, tools = [question], None
    while True:
        try:
            listed = await task_tools.schemas()
        except ServiceError as error:
            attempt.harness_error = str(error)
            return ""
        # A call may have made a server add or remove tools.
        if listed != tools:
            tools, form = listed, form_for(listed, system_prompt(task_tools.instructions()))
            attempt.system_prompt = attempt.system_prompt or form.recorded_prompt
        attempt.out_of_steps = len(attempt.rounds) >= max_steps
        if attempt.out_of_steps:
            messages.append(ChatMessage("user", ASK_FOR_ANSWER))
        try:
            sent = [*form.opening_messages(), *messages]
            reply = await model.complete(sent, form.offered, may_call=not attempt.out_of_steps)
        except RequestError as error:
            if error.kind == "overflow":
                attempt.error = f"{OVERFLOW}: {error}"
            else:
                attempt.harness_error = f"the request to the model failed: {error}"
            return error.kind
        attempt.replies.append(reply := _thinking_apart(reply))
        parsed = form.read(reply)
        if reply.cut_off and (attempt.out_of_steps or not _has_whole_calls(parsed)):
            attempt.error, attempt.cut_off_at = CUT_OFF, model.settings.reply_tokens
        if attempt.error or attempt.out_of_steps or not (parsed.calls or parsed.malformed):
            attempt.final_reply = reply.text
            return ""
        if len(parsed.calls) + sum(len(one.results) for one in attempt.rounds) > MAX_CALLS:
            attempt.error = f"the model asked for more than the limit of {MAX_CALLS:,} calls"
            return ""
        results = await task_tools.step(parsed.calls, at_once)
        attempt.rounds.append(Round(reply, parsed, tuple(results)))
        attempt.harness_error = attempt.harness_error or next((r.fault for r in results if r.fault), "")
        room = _room_for_results(model.settings, reply) // max(1, len(results))
        images = await asyncio.to_thread(_images, results) if model.settings.vision else ()
        messages += form.next_messages(reply, parsed, [_text_for_model(one, room) for one in results], images)


def _thinking_apart(reply: ChatReply) -> ChatReply:
    """Moves `<think>` blocks from the text to the reasoning, so that a call drafted there is not run."""
    thinking, text = split_thinking(reply.text)
    return replace(reply, text=text, reasoning="\n\n".join(filter(None, (reply.reasoning, thinking))))


def _has_whole_calls(parsed: ParsedReply) -> bool:
    return bool(parsed.calls) and all(isinstance(call.arguments, dict) for call in parsed.calls)


def _room_for_results(settings: ModelSettings, reply: ChatReply) -> int:
    """How many characters a step's results may take: half of what is left of the context."""
    if settings.context_tokens is None:
        return _LONGEST_RESULT * MAX_CALLS
    reserved = settings.max_tokens or min(RESERVED_REPLY_TOKENS, settings.context_tokens // 4)
    used = (reply.input_tokens or 0) + (reply.output_tokens or 0) + reserved
    return (settings.context_tokens - used) * _CHARACTERS_A_TOKEN // 2


def _text_for_model(result: ToolResult, room: int) -> str:
    """A result as the model reads it. The record keeps the whole."""
    text, room = fold_images(result.text), max(_SHORTEST_RESULT, min(room, _LONGEST_RESULT))
    if len(text) > room:
        text = f"{text[: room * 3 // 4]}\n[{len(text) - room:,} characters left out]\n{text[-(room // 4) :]}"
    return text or ("[an image]" if result.images else "[no output]")


def _images(results: Sequence[ToolResult]) -> tuple[ChatImage, ...]:
    encoded = [image for result in results for image in result.images][:_MOST_IMAGES_A_STEP]
    loaded = (load_picture(Picture("", base64=image), Roots([])).image for image in encoded)
    return tuple(ChatImage.of(image) for image in loaded if image)
