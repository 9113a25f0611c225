"""The sessions of Gemini CLI: one object, or JSON Lines in which a message is written again as it grows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inspector.formats.fields import (
    Record,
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
from inspector.formats.logs.messages import LoggedMessage, LoggedResult, read_call, result_text
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.logs.turn_list import Subagent
from inspector.formats.readers.google.gemini_cli_stream import is_stream_event, read_stream

_NOTICES = ("info", "warning", "error")
_CONTEXTS = ("<session_context>", "<hook_context>")
_FAILED = ("error", "cancelled")


@dataclass
class _ChatSession:
    """A session's messages by id, each as it was last written."""

    id: str = ""
    line: int = 1
    messages: dict[object, JsonItem] = field(default_factory=dict)


def recognises(value: Any, origin: SourceFile) -> bool:
    if (first(value, "sessionId") and first(value, "projectHash")) or is_stream_event(value):
        return True
    return any(text_at(one, "type") == "gemini" for one in [value, *list_at(value, "messages")])


def is_companion(path: Path, folder: Path) -> bool:
    """Whether the file is a subagent's. Its folder is named after the session that started it."""
    is_nested = path.suffix == ".jsonl" and path.parent != folder and path.parent.parent.name == "chats"
    ending = f"-{path.parent.name[:8]}.jsonl"
    return is_nested and any(other.name.endswith(ending) for other in path.parent.parent.iterdir())


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    items = list(items)
    if any(is_stream_event(item.value) for item in items):
        yield from read_stream(items, origin)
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
