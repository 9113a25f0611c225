"""The model messages, UI messages and steps of Vercel's AI SDK, from version 4 on."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any

from inspector.formats.fields import (
    Record,
    count_at,
    filled,
    first,
    list_at,
    require,
    text_at,
    time_at,
    without,
)
from inspector.formats.logs.conversations import entries, read_conversations
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import (
    LoggedMessage,
    LoggedResult,
    error_flag,
    mcp_result,
    media_part,
    read_call,
    read_content,
    read_message,
)
from inspector.formats.logs.record_builder import RecordBuilder

# Whether each type of output is an error. None leaves that to its text.
_OUTPUTS = {
    "text": None,
    "json": None,
    "content": None,
    "error-text": True,
    "error-json": True,
    "execution-denied": True,
}
_MEDIA = ("image", "file", "media", "image-data", "image-url", "file-data", "file-url")
_WITHOUT_CONTENT = ("data-", "tool-approval-", "source")


def recognises(value: Any, origin: SourceFile) -> bool:
    return any(map(_is_step, [value, *list_at(value, "steps")])) or any(
        text_at(message, "role")
        and (
            list_at(message, "toolInvocations", "experimental_attachments")
            or any(
                first(part, "toolCallId", "toolInvocation", "mediaType")
                or text_at(part, "type") == "step-start"
                for part in _parts(message)
            )
        )
        for message in entries(value)
    )


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    return read_conversations(
        (JsonItem(_with_usage(_as_messages(value)), line) for value, line in items),
        origin,
        _add,
        numbered=False,
    )


def _is_step(value: Any) -> bool:
    return (
        bool(first(value, "finishReason")) and isinstance(value.get("content"), list) and "role" not in value
    )


def _as_messages(value: Any) -> Any:
    """A step of `generateText` as a message, and its whole result as a conversation."""
    if any(map(_is_step, steps := list_at(value, "steps"))):
        asked = takewhile(lambda one: first(one, "role") != "assistant", list_at(value, "messages"))
        return without(value, "steps", "response") | {"messages": [*asked, *map(_as_messages, steps)]}
    if not _is_step(value):
        return value
    # A step has each tool's own output, before the SDK put it in a message's form.
    parts = [
        without(part, "output")
        | {"type": "tool-result", "result": first(part, "output", "error"), "isError": kind == "tool-error"}
        if (kind := text_at(part, "type")) in ("tool-result", "tool-error")
        else part
        for part in value["content"]
    ]
    return _with_usage({"role": "assistant", "content": parts, "usage": value.get("usage")})


def _with_usage(value: Any) -> Any:
    """Apps keep the tokens beside the messages, or in a UI message's metadata."""
    usage = first(value, "totalUsage", "usage") or first(first(value, "metadata"), "totalUsage", "usage")
    tokens = filled(
        input_tokens=count_at(usage, "inputTokens", "promptTokens", "input_tokens"),
        output_tokens=count_at(usage, "outputTokens", "completionTokens", "output_tokens"),
    )
    return value | {"usage": tokens} if tokens else value


def _parts(message: Any) -> list[Any]:
    return list_at(message, "parts") or list_at(message, "content")


def _add(builder: RecordBuilder, raw: Any) -> None:
    """A UI message holds a whole run of the agent, so it may be several answers of the model."""
    require(raw, dict, "a message")
    header = read_message({"role": raw.get("role"), "usage": _with_usage(raw).get("usage")})
    message, step = LoggedMessage(header.role, time=time_at(raw, "createdAt")), None
    for part in _all_parts(raw):
        number = first(first(part, "toolInvocation"), "step")
        if text_at(part, "type") == "step-start" or (message.calls and number not in (None, step)):
            builder.add(message)
            message = LoggedMessage(header.role)
        step = step if number is None else number
        _read_part(part, message)
    message.usage = header.usage
    builder.add(message)


def _all_parts(raw: Record) -> list[Any]:
    """Version 4 may keep calls and attachments in fields of their own."""
    parts = _parts(raw)
    if not any(first(part, "toolInvocation") for part in parts):
        invoked = [{"toolInvocation": one} for one in list_at(raw, "toolInvocations")]
        parts = [*invoked, *[{"type": "step-start"}] * bool(invoked), *(parts or [raw.get("content")])]
    attached = list_at(raw, "experimental_attachments")
    return [*parts, *(media_part(text_at(one, "contentType"), text_at(one, "url")) for one in attached)]


def _read_part(part: Any, message: LoggedMessage) -> None:
    kind = text_at(part, "type")
    if isinstance(invoked := first(part, "toolInvocation"), dict):
        _read_ui_call(invoked | {"output": invoked.get("result")}, message)
    elif first(part, "state") and (kind.startswith("tool-") or kind == "dynamic-tool"):
        _read_ui_call({"toolName": kind.removeprefix("tool-")} | part, message)
    elif kind == "tool-call":
        _read_call(part, message)
    elif kind == "tool-result":
        message.results.append(_result(part))
    elif not kind.startswith(_WITHOUT_CONTENT) and kind != "redacted-reasoning":
        read_content(_with_media(part), message)


def _read_call(part: Record, message: LoggedMessage) -> None:
    arguments = first(part, "input", "args", "rawInput")
    call = {"id": part.get("toolCallId"), "name": part.get("toolName")}
    message.calls.append(read_call(call | {"args": {} if arguments is None else arguments}))


def _read_ui_call(part: Record, message: LoggedMessage) -> None:
    _read_call(part, message)
    id, state = text_at(part, "toolCallId"), part.get("state")
    if state in ("result", "output-available"):
        message.results.append(mcp_result(id, part.get("output")))
    elif state in ("output-error", "output-denied"):
        reason = text_at(part, "errorText") or text_at(part.get("approval"), "reason")
        message.results.append(LoggedResult(id, reason, True))


def _result(part: Record) -> LoggedResult:
    """Version 4 has a bare `result`. Later ones have an `output` whose `type` says how the call went."""
    output, failed = first(part, "output", "result"), error_flag(part)
    parts = list_at(part, "experimental_content")
    if (kind := text_at(part.get("output"), "type")) in _OUTPUTS:
        parts = list_at(output, "value") if kind == "content" else []
        output, failed = first(output, "value", "reason"), _OUTPUTS[kind]
    result = mcp_result(text_at(part, "toolCallId"), list(map(_with_media, parts)) or output, failed)
    return result._replace(name=text_at(part, "toolName"))


def _with_media(part: Any) -> Any:
    if (kind := text_at(part, "type")) not in _MEDIA:
        return part
    media = text_at(part, "mediaType", "mimeType") or kind
    data = first(part, "image", "data", "url")
    return media_part(media, data if isinstance(data, str) else text_at(data, "url", "data"))
