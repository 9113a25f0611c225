"""Requests and replies in the format of the Chat Completions API."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from inspector.chat.api import function_definition, read_text, read_tool_request, with_usage
from inspector.chat.messages import ChatMessage, ChatReply, OriginalReply, ToolRequest
from inspector.core.settings import ModelSettings
from inspector.core.trajectory import ToolSchema


class CompletionsApi:
    """The Chat Completions API, which every compatible endpoint offers."""

    path = "/chat/completions"

    def __init__(self) -> None:
        self._limit_field = "max_tokens"

    def write_request(
        self,
        settings: ModelSettings,
        messages: Sequence[ChatMessage],
        tools: Sequence[ToolSchema],
        limit: int,
    ) -> dict[str, Any]:
        body: dict[str, Any] = {"messages": list(map(self._message, messages)), self._limit_field: limit}
        if settings.reasoning_effort:
            body["reasoning_effort"] = settings.reasoning_effort
        if tools:
            body["tools"] = [{"type": "function", "function": function_definition(tool)} for tool in tools]
        return body

    def read_reply(self, body: dict[str, Any]) -> ChatReply:
        choice = body["choices"][0]
        message, usage = choice["message"], body.get("usage") or {}
        reply = ChatReply(
            text=read_text(message.get("content") or message.get("refusal")),
            requests=tuple(
                read_tool_request(n, call.get("id"), call.get("function") or {})
                for n, call in enumerate(message.get("tool_calls") or ())
            ),
            reasoning=read_text(
                message.get("reasoning_content")
                or message.get("reasoning")
                or message.get("reasoning_details")
            ),
            cut_off=choice.get("finish_reason") in ("length", "model_length"),
            original=OriginalReply(self.path, message),
        )
        return with_usage(reply, usage, "prompt_tokens", "completion_tokens")

    def adapt(self, sent: dict[str, Any], refusal: str) -> bool:
        """OpenAI's reasoning models take only the limit's newer name, and some servers only the older."""
        if "max_tokens" not in sent or "max_completion_tokens" not in refusal:
            return False
        self._limit_field = "max_completion_tokens"
        return True

    def _message(self, message: ChatMessage) -> dict[str, Any]:
        written: dict[str, Any] = {"content": message.text}
        if message.original and message.original.path == self.path:
            written = dict(message.original.content)
        written["role"] = message.role
        if message.images:
            images = [{"type": "image_url", "image_url": {"url": image.uri}} for image in message.images]
            written["content"] = [*images, {"type": "text", "text": message.text}]
        # An empty list of calls is returned by some endpoints, and refused by others.
        calls = written.pop("tool_calls", None) or ()
        if message.requests:
            written["tool_calls"] = [_call(*pair) for pair in zip_longest(message.requests, calls)]
        elif written.get("content") is None:
            written["content"] = ""
        if message.role == "tool":
            written["tool_call_id"] = message.request_id
        return written


def _call(request: ToolRequest, original: dict[str, Any] | None) -> dict[str, Any]:
    call = original or {}
    function = (call.get("function") or {}) | {"name": request.name, "arguments": request.arguments}
    return call | {"id": request.id, "type": "function", "function": function}
