"""The message history of pydantic-ai, as `all_messages_json` writes it."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import (
    Record,
    amount_at,
    as_list,
    as_text,
    count_at,
    decode_arguments,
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
from inspector.formats.logs.messages import LoggedMessage, LoggedResult, media_part, read_call, read_content
from inspector.formats.logs.record_builder import RecordBuilder

_LISTS = ("all_messages", "message_history")
_CALLS = ("tool-call", "builtin-tool-call")
_RESULTS = ("tool-return", "builtin-tool-return", "retry-prompt")
# What the framework itself tells the model.
_CONTEXTS = (
    "system-prompt",
    "instruction-baseline",
    "retry-prompt",
    "retry-feedback",
    "capability",
    "compaction",
)
_MEDIA = ("binary", "image-url")
_OUTPUT_TOOL = "final_result"


def recognises(value: Any, origin: SourceFile) -> bool:
    messages = entries(_conversation(value))
    return any(first(part, "part_kind") for message in messages for part in list_at(message, "parts"))


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    return read_conversations(
        (JsonItem(_conversation(value), line) for value, line in items), origin, _add, numbered=False
    )


def _conversation(value: Any) -> Any:
    messages = list_at(value, *_LISTS)
    return without(value, *_LISTS) | {"messages": messages} if messages else value


def _add(builder: RecordBuilder, raw: Any) -> None:
    require(raw, dict, "a message")
    parts = as_list(raw.get("parts"), "`parts`")
    if "parts" not in raw:
        builder.unread.event(text_at(raw, "kind", "role"), raw)
    elif raw.get("kind") == "response":
        _add_response(builder, raw, parts)
    else:
        builder.add_context(text_at(raw, "instructions"))
        for part in parts:
            builder.add(_request_part(part))


def _request_part(part: Any) -> LoggedMessage:
    kind, message = text_at(part, "part_kind"), LoggedMessage("tool", time=time_at(part, "timestamp"))
    if kind in _RESULTS and text_at(part, "tool_name"):
        message.results.append(_result(part))
    elif kind in ("user-prompt", "speech", *_CONTEXTS):
        message.role = "system" if kind in _CONTEXTS else "user"
        content = _content(first(part, "content", "transcript"))
        read_content(as_text(content) if kind.startswith("retry") else content, message)
    else:
        message.others.append({"type": kind, "part": part})
    return message


def _add_response(builder: RecordBuilder, raw: Record, parts: list[Any]) -> None:
    usage, output = raw.get("usage"), None
    message = LoggedMessage("assistant", time=time_at(raw, "timestamp"))
    message.usage = filled(
        input_tokens=count_at(usage, "input_tokens", "request_tokens"),
        output_tokens=count_at(usage, "output_tokens", "response_tokens"),
        cost=amount_at(usage, "cost"),
    )
    for part in parts:
        kind = text_at(part, "part_kind")
        if kind in _CALLS:
            # Early releases wrap the arguments.
            arguments = first(part.get("args"), "args_json", "args_dict") or part.get("args") or {}
            call = {"id": part.get("tool_call_id"), "name": part.get("tool_name"), "args": arguments}
            message.calls.append(read_call(call))
            if part.get("tool_kind") == "output" or message.calls[-1].name.startswith(_OUTPUT_TOOL):
                output = decode_arguments(arguments)
        elif kind in _RESULTS:
            message.results.append(_result(part))
        elif kind in ("thinking", "compaction"):
            message.thoughts.append(text_at(part, "content"))
        elif kind in ("text", "file", "speech"):
            read_content(_content(first(part, "content", "transcript")), message)
        else:
            message.others.append({"type": kind, "part": part})
    builder.add(message)
    # An agent with a typed output gives its answer as the arguments of a call.
    if output is not None:
        builder.reply = as_text(output)


def _result(part: Record) -> LoggedResult:
    failed = part.get("part_kind") == "retry-prompt" or part.get("outcome") not in (None, "success")
    content = part.get("content")
    if any(text_at(one, "kind") in _MEDIA for one in (content if isinstance(content, list) else [content])):
        content = [
            {"type": "text", "text": one} if isinstance(one, str) else one for one in _content(content)
        ]
    return LoggedResult(text_at(part, "tool_call_id"), content, failed or None, text_at(part, "tool_name"))


def _content(content: Any) -> list[Any]:
    return [_item(one) for one in (content if isinstance(content, list) else [content])]


def _item(item: Any) -> Any:
    kind = text_at(item, "kind")
    if kind in _MEDIA:
        return media_part(
            "image" if kind == "image-url" else text_at(item, "media_type"), text_at(item, "data", "url")
        )
    if kind in ("text-content", "structured-content"):
        return text_at(item, "content")
    return {"type": "file"} if kind in ("uploaded-file", "cache-point") else item
