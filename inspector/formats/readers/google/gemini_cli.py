"""The sessions of Gemini CLI: one object, or JSON Lines in which a message is written again as it grows.

This also reads what it prints with `--output-format stream-json`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from inspector.formats.fields import (
    Record,
    amount_at,
    as_list,
    as_text,
    count_at,
    filled,
    first,
    list_at,
    require,
    text_at,
    time_at,
)
from inspector.formats.logs.gemini_content import read_gemini_parts
from inspector.formats.logs.items import JsonItem, SourceFile, is_file_within
from inspector.formats.logs.messages import LoggedMessage, LoggedResult, read_call, read_usage, result_text
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.logs.turn_list import Subagent

_NOTICES = ("info", "warning", "error")
_CONTEXTS = ("<session_context>", "<hook_context>")
_FAILED = ("error", "cancelled")
# The errors that end a session through the model's or the user's doing.
_OWN_ENDS = ("FatalTurnLimitedError", "FatalCancellationError", "INVALID_STREAM")


@dataclass
class _ChatSession:
    """A session's messages by id, each as it was last written."""

    id: str = ""
    line: int = 1
    messages: dict[object, JsonItem] = field(default_factory=dict)


def recognises(value: Any, origin: SourceFile) -> bool:
    if (first(value, "sessionId") and first(value, "projectHash")) or _is_stream_event(value):
        return True
    return any(text_at(one, "type") == "gemini" for one in [value, *list_at(value, "messages")])


def is_companion(path: Path, folder: Path) -> bool:
    """Whether the file is a subagent's. Its folder is named after the session that started it."""
    is_nested = path.suffix == ".jsonl" and path.parent != folder and path.parent.parent.name == "chats"
    ending = f"-{path.parent.name[:8]}.jsonl"
    return is_nested and any(other.name.endswith(ending) for other in path.parent.parent.iterdir())


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    items = list(items)
    if any(_is_stream_event(item.value) for item in items):
        yield from _read_stream(items, origin)
        return
    for session in _sessions(items, origin):
        builder = RecordBuilder(origin)
        _add_session(builder, session, origin, None)
        yield JsonItem(builder.record(id=session.id), session.line)


def _sessions(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[_ChatSession]:
    """Messages that the CLI later took back or summed up stay, because their calls were made."""
    session = _ChatSession()
    for value, line in items:
        with origin.at(line):
            require(value, dict, "a line")
            if (name := text_at(value, "sessionId")) and name != session.id:
                if session.messages:
                    yield session
                session = _ChatSession(name, line)
            for message in [value] if "type" in value else as_list(value.get("messages"), "`messages`"):
                session.messages[text_at(message, "id") or object()] = JsonItem(message, line)
            for message in list_at(value.get("$set"), "messages"):
                session.messages.setdefault(text_at(message, "id"), JsonItem(message, line))
            if not value.keys() & {"type", "sessionId", "messages", "$set", "$rewindTo"}:
                origin.unread.event("", value)
    if session.messages:
        yield session


def _add_session(
    builder: RecordBuilder, session: _ChatSession, origin: SourceFile, subagent: Subagent | None
) -> None:
    called: set[str] = set()
    answered: set[str] = set()
    for raw, line in session.messages.values():
        with origin.at(line):
            message = _message(raw)
            # The model's own history repeats calls and results as parts of messages.
            message.calls = [call for call in message.calls if _is_new(call.id, called)]
            message.results = [result for result in message.results if _is_new(result.id, answered)]
            builder.add(message, subagent=subagent)
            for call in list_at(raw, "toolCalls") if subagent is None else ():
                _add_subagent(builder, call, origin.path.parent / session.id, origin)


def _add_subagent(builder: RecordBuilder, call: Any, folder: Path, origin: SourceFile) -> None:
    if not (agent := text_at(call, "agentId")):
        return
    if not is_file_within(path := folder / f"{agent}.jsonl", origin.path.parent):
        origin.unread.add("subagent", "without its session file; calls may be missing", agent)
        return
    file, items = origin.companion(path)
    for session in _sessions(items, file):
        _add_session(builder, session, file, builder.subagent(text_at(call, "id"), text_at(call, "name")))


def _is_new(id: str, seen: set[str]) -> bool:
    is_new = not id or id not in seen
    seen.add(id)
    return is_new


def _message(raw: Any) -> LoggedMessage:
    require(raw, dict, "a message")
    kind = text_at(raw, "type")
    message = read_gemini_parts(raw.get("content"), "assistant" if kind == "gemini" else kind)
    if kind in _NOTICES or (kind == "user" and message.text.lstrip().startswith(_CONTEXTS)):
        message.role = "system"
    message.time, message.usage = time_at(raw, "timestamp"), _usage(raw.get("tokens"))
    thoughts = ((text_at(one, "subject"), text_at(one, "description")) for one in list_at(raw, "thoughts"))
    message.thoughts = [": ".join(filter(None, thought)) for thought in thoughts] or message.thoughts
    calls = as_list(raw.get("toolCalls"), "`toolCalls`")
    message.calls = [*map(read_call, calls), *message.calls]
    message.results += filter(None, map(_result, calls))
    return message


def _result(call: Record) -> LoggedResult | None:
    """`result` may hold the responses to all the calls of its step, and images beside them."""
    id, status = text_at(call, "id"), text_at(call, "status")
    parts = read_gemini_parts(call.get("result"), "tool")
    own = next((one for one in parts.results if one.id in (id, "")), None)
    if call.get("result") is None and status not in _FAILED:
        return None
    content = own.content if own else parts.text or as_text(call.get("resultDisplay"))
    if parts.images and len(parts.results) < 2:
        images = [{"type": "image", "image": image} for image in parts.images]
        content = [{"type": "text", "text": result_text(content)}, *images]
    failed = status in _FAILED or bool(own and own.is_error)
    return LoggedResult(id, content, failed or None, text_at(call, "name"))


def _usage(tokens: Any) -> Record:
    def total(name: str, extra: str) -> int | None:
        count = count_at(tokens, name)
        return count and count + (count_at(tokens, extra) or 0)

    return filled(input_tokens=total("input", "tool"), output_tokens=total("output", "thoughts"))


def _is_stream_event(value: Any) -> bool:
    fields = {"init": {"session_id", "model"}, "tool_use": {"tool_name", "tool_id"}}.get(
        text_at(value, "type")
    )
    return bool(fields and fields <= value.keys())


def _read_stream(items: list[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    starts = [n for n, item in enumerate(items) if n == 0 or text_at(item.value, "type") == "init"]
    for start, end in pairwise([*starts, len(items)]):
        with origin.at(line := items[start].line):
            yield JsonItem(_stream_record([item.value for item in items[start:end]], origin), line)


def _stream_record(events: list[Any], origin: SourceFile) -> Record:
    builder, ending = RecordBuilder(origin, numbered=False), None
    for is_answer, group in groupby(events, _is_from_model):
        if is_answer:
            builder.add(_streamed_answer(list(group)))
            continue
        for event in group:
            kind, time = text_at(event, "type"), time_at(event, "timestamp")
            if kind == "message":
                builder.add(LoggedMessage("user", [text_at(event, "content")], time=time))
            elif kind == "tool_result":
                text = text_at(event.get("error"), "message") or text_at(event, "output")
                result = LoggedResult(text_at(event, "tool_id"), text, event.get("status") == "error" or None)
                builder.add(LoggedMessage("tool", results=[result], time=time))
            elif kind == "error":
                builder.add_context(text_at(event, "message"))
            elif kind == "result":
                ending = event
            elif kind != "init":
                origin.unread.event(kind, event)
    stats, error = first(ending, "stats"), first(ending, "error")
    builder.add_usage(read_usage(stats, seconds=(amount_at(stats, "duration_ms") or 0) / 1000 or None))
    shown = sum(len(step["calls"]) for step in builder.steps)
    if (made := count_at(stats, "tool_calls") or 0) > shown:
        remark = "without the calls of its subagents, which only the session's file has"
        origin.unread.add("stream", remark, f"{shown} of {made} calls")
    builder.add_context(message := text_at(error, "message"))
    is_lost = text_at(error, "type") not in _OWN_ENDS
    return builder.record(id=text_at(events[0], "session_id"), harness_error=message if is_lost else "")


def _is_from_model(event: Any) -> bool:
    return text_at(event, "type") == "tool_use" or text_at(event, "role") == "assistant"


def _streamed_answer(events: list[Record]) -> LoggedMessage:
    """The text comes in pieces."""
    calls = [
        read_call(
            {"id": one.get("tool_id"), "name": one.get("tool_name"), "args": one.get("parameters") or {}}
        )
        for one in events
        if one.get("type") == "tool_use"
    ]
    text = "".join(text_at(one, "content") for one in events)
    return LoggedMessage("assistant", [text], calls=calls, time=time_at(events[0], "timestamp"))
