"""Tries a model as a run would use it, so that a fault shows before a batch is paid for."""

import re
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Literal, NamedTuple

from PIL import Image

from inspector.chat.endpoint import Endpoint
from inspector.chat.messages import ChatImage, ChatMessage, RequestError
from inspector.chat.replies import without_thinking
from inspector.chat.responses_api import ResponsesApi
from inspector.core.errors import InspectorError
from inspector.core.settings import RESERVED_REPLY_TOKENS, ModelSettings
from inspector.core.text.safe_text import one_line
from inspector.execute.agent import solve
from inspector.execute.host import Host
from inspector.execute.servers.entry import Server

Status = Literal["ok", "note", "failed"]

_CALCULATION = 'Call math/calculate with expression "1234 * 5678". Then say the result.'
_COLOUR_QUESTION = "What colour is this image? Answer in one word."


class ProbeResult(NamedTuple):
    """The result of trying one ability of a model. A `note` does not stop a run, but may spoil it."""

    subject: Literal["model", "tools", "vision", "warning"]
    status: Status
    message: str


async def probe_model(name: str, settings: ModelSettings) -> AsyncIterator[ProbeResult]:
    """Sends a plain request, a tool call whose result goes back to the model, and an image."""
    # A small model that never stops would take very long to reach the usual limit.
    brief = settings.replace(max_tokens=min(settings.reply_tokens, RESERVED_REPLY_TOKENS), retries=0)
    warnings: list[str] = []
    subject: Literal["model", "tools", "vision"] = "model"
    try:
        async with Endpoint(name, brief, warnings.append) as model:
            await model.complete([ChatMessage("user", "Say OK.")])
            yield ProbeResult(subject, "ok", f"{settings.model} answers at {settings.base_url}")
            yield ProbeResult(subject := "tools", *await _try_tools(model))
            if settings.vision:
                yield ProbeResult(subject := "vision", *await _try_image(model))
    except (InspectorError, RequestError) as error:
        yield ProbeResult(subject, "failed", str(error))
    for warning in warnings:
        yield ProbeResult("warning", "note", warning)


async def _try_tools(model: Endpoint) -> tuple[Status, str]:
    with tempfile.TemporaryDirectory(prefix="m3inspect-") as folder:
        async with Host([Server("math", bundled=True)]) as host, host.task_tools(Path(folder)) as tools:
            attempt = await solve(model, tools, ChatMessage("user", _CALCULATION), max_steps=2)
    if problem := attempt.harness_error or attempt.error:
        return "note" if attempt.cut_off_at else "failed", f"in step {len(attempt.rounds) + 1}, {problem}"
    if not any(one.results for one in attempt.rounds):
        advice = ' If the endpoint ignores tools, set `tools = "prompted"`.' * (attempt.form == "native")
        return "note", f"it made no readable call when asked to.{advice}"
    api = " through the Responses API" * isinstance(model.api, ResponsesApi)
    return "ok", f"it made a {attempt.form} call{api}, and was given the result"


async def _try_image(model: Endpoint) -> tuple[Status, str]:
    # Not red or blue, which a model that was not shown the image tends to guess.
    image = ChatImage.of(Image.new("RGB", (128, 128), "yellow"))
    advice = "For a model that reads text only, set `vision = false`."
    try:
        reply = await model.complete([ChatMessage("user", _COLOUR_QUESTION, (image,))])
    except (InspectorError, RequestError) as error:
        return "failed", f"{str(error).rstrip('.')}. {advice}"
    answer = without_thinking(reply.text)
    if re.search(r"\byellow\b", answer, re.IGNORECASE):
        return "ok", "it named the colour of an image"
    return "note", f"it said “{one_line(answer, 60)}” of a yellow image. {advice}"
