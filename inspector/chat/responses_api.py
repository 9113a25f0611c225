"""Requests and replies in the format of OpenAI's Responses API."""

from collections.abc import Iterator, Sequence
from typing import Any

from inspector.chat.api import function_definition, read_text, read_tool_request, with_usage
from inspector.chat.messages import ChatMessage, ChatReply, OriginalReply, ToolRequest
from inspector.core.settings import ModelSettings
from inspector.core.trajectory import ToolSchema


class ResponsesApi:
    """The Responses API. Nothing is stored at the endpoint, so each request holds the whole conversation."""

    path = "/responses"

    def __init__(self) -> None:
        self._asks_for_reasoning = True

    def write_request(
        self,
        settings: ModelSettings,
        messages: Sequence[ChatMessage],
        tools: Sequence[ToolSchema],
        limit: int,
    ) -> dict[str, Any]:
        items = [item for message in messages for item in self._items(message)]
        body: dict[str, Any] = {"input": items, "max_output_tokens": limit, "store": False}
        if self._asks_for_reasoning:
            body["include"] = ["reasoning.encrypted_content"]
        if settings.reasoning_effort:
            body["reasoning"] = {"effort": settings.reasoning_effort}
        if tools:
            # Strict mode would make the model fill in every optional argument.
            body["tools"] = [{"type": "function", "strict": False, **function_definition(t)} for t in tools]
        return body

    def read_reply(self, body: dict[str, Any]) -> ChatReply:
        items, usage = body["output"], body.get("usage") or {}

        def of_type(name: str) -> list[dict[str, Any]]:
            return [item for item in items if item.get("type") == name]

        said, thought = of_type("message"), of_type("reasoning")
        # Commentary tells what the model is about to do. Beside an answer, it is no part of that.
        if answers := [item for item in said if item.get("phase") != "commentary"]:
            said, thought = answers, thought + [item for item in said if item not in answers]
        thoughts = (read_text(item.get("content") or item.get("summary")) for item in thought)
        reply = ChatReply(
            text="\n\n".join(read_text(item.get("content")) for item in said),
            requests=tuple(
                read_tool_request(n, call.get("call_id"), call)
                for n, call in enumerate(of_type("function_call"))
            ),
            reasoning="\n\n".join(filter(None, thoughts)),
            cut_off=body.get("status") == "incomplete" or bool(body.get("incomplete_details")),
            original=OriginalReply(self.path, items),
        )
        return with_usage(reply, usage, "input_tokens", "output_tokens")

    def adapt(self, sent: dict[str, Any], refusal: str) -> bool:
        """A model that does not reason refuses the request for its encrypted reasoning."""
        if "include" not in sent or "encrypted content is not supported" not in refusal.lower():
            return False
        self._asks_for_reasoning = False
        return True

    def _items(self, message: ChatMessage) -> Iterator[dict[str, Any]]:
        if message.role == "tool":
            yield {"type": "function_call_output", "call_id": message.request_id, "output": message.text}
        elif message.original and message.original.path == self.path:
            requests = iter(message.requests)
            for item in message.original.content:
                if item.get("type") != "function_call":
                    yield item
                elif request := next(requests, None):
                    yield item | _call(request)
        elif message.images:
            images = [{"type": "input_image", "image_url": i.uri, "detail": "auto"} for i in message.images]
            yield _message(message.role, [*images, {"type": "input_text", "text": message.text}])
        else:
            if message.text or not message.requests:
                yield _message(message.role, message.text)
            yield from map(_call, message.requests)


def _message(role: str, content: Any) -> dict[str, Any]:
    """OpenAI does not need the `type`, but llama.cpp refuses an assistant's message without it."""
    return {"type": "message", "role": role, "content": content}


def _call(request: ToolRequest) -> dict[str, Any]:
    return {
        "type": "function_call",
        "call_id": request.id,
        "name": request.name,
        "arguments": request.arguments,
    }
