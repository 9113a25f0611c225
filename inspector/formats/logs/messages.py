"""Reads one chat message, in the spelling of OpenAI, Anthropic or any format that resembles them."""

import re
from typing import Any, NamedTuple

import msgspec

from inspector.core.text.patterns import lazy_pattern
from inspector.formats.fields import (
    Record,
    ShapeError,
    amount_at,
    as_list,
    as_text,
    count_at,
    decode_arguments,
    decoded,
    filled,
    first,
    require,
    text_at,
    time_at,
)
from inspector.formats.limits import check_calls

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "agent": "assistant", "function": "tool"}
ROLES = ("system", "developer", "user", "assistant", "reasoning", "tool")
_TEXTS = ("text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal")
_THOUGHTS = ("thinking", "reasoning", "redacted_thinking")
_IMAGES = ("image", "image_url", "input_image", "computer_screenshot", "image-url")
_MEDIA = ("blob", "uri", "binary")
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "function_call")
# Anthropic counts cached input apart, where the others include it.
_CACHED = ("cache_creation_input_tokens", "cache_read_input_tokens")
_CALL_FIELD = lazy_pattern(r"(tool|function)_?(call|invocation|use)s?|additional_kwargs", re.IGNORECASE)


class LoggedCall(NamedTuple):
    """A call as the model asked for it."""

    id: str
    name: str
    arguments: Any


class LoggedResult(NamedTuple):
    """A tool's result, with its call's id or else its tool's name."""

    id: str
    content: Any
    is_error: bool | None = None
    name: str = ""
    seconds: float | None = None
    """How long the call took."""


class LoggedMessage(msgspec.Struct):
    """One message of a log, in the form that every reader hands to `RecordBuilder.add`."""

    role: str = ""
    """One of `ROLES`. A message of any other role is kept as text, with a warning."""
    texts: list[str] = []
    thoughts: list[str] = []
    images: list[str] = []
    """Data URIs, base64, paths or URLs."""
    calls: list[LoggedCall] = []
    results: list[LoggedResult] = []
    others: list[Any] = []
    """Parts of an unknown kind. Unless they are plainly media, they cause a warning."""
    name: str = ""
    """Who speaks, where the log has several agents."""
    time: float | None = None
    usage: Record = {}
    """As `read_usage` gives it."""

    @property
    def text(self) -> str:
        return "\n".join([text for text in self.texts if text and not text.isspace()])


def read_usage(raw: Any, cost: float | None = None, seconds: float | None = None) -> Record:
    """The native `usage`: `input_tokens` (cached ones included), `output_tokens`, `cost` and `seconds`."""
    if raw is None and cost is None and seconds is None:
        return {}
    inputs = [count_at(raw, "input_tokens", "prompt_tokens", "prompt"), *(count_at(raw, n) for n in _CACHED)]
    known = [count for count in inputs if count is not None]
    return filled(
        input_tokens=sum(known) if known else None,
        output_tokens=count_at(raw, "output_tokens", "completion_tokens", "completion"),
        cost=amount_at(raw, "cost", "cost_usd", "total_cost") if cost is None else cost,
        seconds=seconds,
    )


def read_message(raw: Any) -> LoggedMessage:
    """A message with a `role`, as OpenAI, Anthropic and the formats that resemble them write it."""
    require(raw, dict, "a message")
    role = text_at(raw, "role").strip().lower()
    message = LoggedMessage(_ROLES.get(role, role))
    if not role:
        raise ShapeError("a message has no `role`.")
    content = first(raw, "content", "parts")
    if len(raw) == 2 and isinstance(content, str) and message.role != "tool":
        message.texts.append(content)
        return message
    if "timestamp" in raw or "created_at" in raw:
        message.time = time_at(raw, "timestamp", "created_at")
    if message.role == "tool" and (isinstance(content, str) or not read_content(content).results):
        error = raw.get("error")
        failed = True if error or raw.get("status") == "error" else error_flag(raw)
        if error:
            content = "\n".join(
                filter(None, [text_at(error, "message") or as_text(error), result_text(content)])
            )
        name = text_at(raw, "name", "function", "tool_name")
        message.results.append(LoggedResult(text_at(raw, "tool_call_id", "call_id"), content, failed, name))
        return message
    if thought := first(raw, "reasoning_content", "reasoning", "thinking"):
        message.thoughts.append(as_text(thought))
    message.name = "" if message.role == "tool" else text_at(raw, "name")
    message.usage = read_usage(raw.get("usage"), amount_at(raw, "cost"))
    read_content(content or raw.get("refusal") or content, message)
    calls = as_list(decoded(raw.get("tool_calls") or None), "`tool_calls`")
    check_calls(len(calls))
    if not calls and raw.get("function_call"):
        calls = [raw["function_call"]]
    # Some clients keep a call both as a block and in `tool_calls`.
    blocks = {request.id for request in message.calls if request.id}
    message.calls += [request for request in map(read_call, calls) if request.id not in blocks]
    if message.role == "assistant" and not message.calls:
        message.others += _unread_call_fields(raw)
    return message


def _unread_call_fields(raw: Record) -> list[Record]:
    """Fields such as `toolCalls`, in which another format keeps its calls."""
    found: list[Record] = []
    for name, value in raw.items():
        if value and isinstance(value, list | dict) and _CALL_FIELD.fullmatch(name):
            found += (
                _unread_call_fields(value)
                if name == "additional_kwargs" and isinstance(value, dict)
                else [{name: value}]
            )
    return found


def read_call(raw: Any) -> LoggedCall:
    require(raw, dict, "a tool call")
    function = first(raw, "function", "custom")
    inner = function if isinstance(function, dict) else raw
    name = function if isinstance(function, str) else text_at(inner, "name", "function_name")
    if not name:
        raise ShapeError("a tool call has no name.")
    if server := text_at(raw, "server_name", "server_label"):
        name = f"{server}/{name}"
    arguments = decode_arguments(first(inner, "arguments", "input", "args"))
    return LoggedCall(text_at(raw, "call_id", "tool_call_id", "toolUseId", "id"), name.strip(), arguments)


def read_content(content: Any, message: LoggedMessage | None = None) -> LoggedMessage:
    """Sorts a string, or a list of parts, into the message."""
    message = message or LoggedMessage()
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, dict):
            _read_part(part, message)
        elif part is not None:
            message.texts.append(as_text(part))
    return message


def error_flag(holder: Any) -> bool | None:
    """Whether a result says that it is an error."""
    value = first(holder, "is_error", "isError")
    return value if isinstance(value, bool) else None


def reports_error(value: Any) -> bool:
    """Whether a tool's own output is an object with an `error`, or with that as its `status`."""
    return bool(first(value, "error")) or text_at(value, "status") == "error"


def result_text(content: Any) -> str:
    """A result as native records hold it: text, or the JSON of its parts when there are images."""
    if isinstance(content, str):
        return content
    parts = content if isinstance(content, list) else [content]
    if not any(text_at(part, "type") in (*_TEXTS, *_IMAGES, *_MEDIA) for part in parts):
        return as_text(content)
    message = LoggedMessage()
    for part in parts:
        is_plain = text_at(part, "type") in (*_IMAGES, *_MEDIA) or isinstance(first(part, "text"), str)
        if is_plain and text_at(part, "type"):
            _read_part(part, message)
        else:
            message.others.append(part)
    if not message.images:
        return "\n".join([*message.texts, *map(as_text, message.others)])
    images = [i.partition(";base64,")[2] or i if i.startswith("data:") else i for i in message.images]
    return as_text({"text_parts": message.texts, "json_parts": message.others, "images": images})


def media_part(media_type: str, source: str) -> Record:
    """A file as a part that `read_content` knows. `source` is base64, a data URI or a URL."""
    if not media_type.startswith("image") or not source:
        return {"type": "file", "media_type": media_type}
    if ":" not in source[:20]:
        # Pydantic writes bytes in the URL-safe alphabet.
        data = source.replace("-", "+").replace("_", "/")
        source = f"data:{media_type if '/' in media_type else 'image/png'};base64,{data}"
    return {"type": "image", "image": source}


def mcp_result(id: str, output: Any, is_error: bool | None = None) -> LoggedResult:
    """An MCP result that a client stored as JSON, at times inside the JSON of a text part."""
    value = decoded(output)
    if text_at(value, "type") == "text" and isinstance(value.get("text"), str):
        output = value["text"]
        value = decoded(output)
    if isinstance(first(value, "content"), list) and error_flag(value) is not None:
        return LoggedResult(
            id, value["content"] or value.get("structuredContent"), error_flag(value) or bool(is_error)
        )
    return LoggedResult(id, output, is_error)


def _read_part(part: dict[str, Any], message: LoggedMessage) -> None:
    kind = text_at(part, "type").strip().lower()
    if kind in _TEXTS or (not kind and isinstance(part.get("text"), str)):
        texts = message.thoughts if part.get("thought") else message.texts
        texts.append(text_at(part, "text", "content", "refusal"))
    elif kind in _THOUGHTS:
        names = ("summary",) if part.get("redacted") else ("thinking", "reasoning", "content", "text")
        message.thoughts.append(text_at(part, *names))
    elif image := _image(part, kind):
        message.images.append(image)
    elif kind in _CALLS:
        message.calls.append(request := read_call(part))
        if "result" in part:
            message.results.append(
                LoggedResult(request.id, part.get("error") or part["result"], bool(part.get("error")))
            )
    elif kind.endswith("tool_result"):
        failed = text_at(part.get("content"), "type").endswith("_error") or error_flag(part)
        message.results.append(LoggedResult(text_at(part, "tool_use_id"), part.get("content"), failed))
    elif kind == "tool_call_response":
        message.results.append(LoggedResult(text_at(part, "id"), first(part, "response", "result")))
    elif call := first(part, "function_call", "functionCall", "toolUse"):
        message.calls.append(read_call(call))
    elif answer := first(part, "function_response", "functionResponse", "toolResult"):
        content = first(answer, "response", "content")
        message.results.append(
            LoggedResult(text_at(answer, "id", "toolUseId"), content, name=text_at(answer, "name"))
        )
    else:
        message.others.append(part)


def _image(part: dict[str, Any], kind: str) -> str:
    holder = first(part, "source", "image_url", "image") or part
    media = text_at(holder, "media_type", "mimeType", "mime_type")
    if kind not in _IMAGES and not (
        kind in _MEDIA and (media or text_at(part, "modality")).startswith("image")
    ):
        return ""
    if isinstance(holder, str):
        return holder
    if data := text_at(holder, "data", "content"):
        return f"data:{media or 'image/png'};base64,{data}"
    return text_at(holder, "url", "uri", "path") or text_at(first(holder, "image"), "url")
