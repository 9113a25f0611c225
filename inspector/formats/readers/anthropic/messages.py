"""Anthropic Messages, bare or in the event logs of Claude Code."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import first, text_at
from inspector.formats.logs.conversations import add_message, entries, has_messages, read_conversations
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.readers.anthropic.claude_code import session_record
from inspector.formats.readers.anthropic.claude_code_events import SessionLog, is_message_event

_BLOCKS = ("tool_use", "tool_result", "thinking")


def recognises(value: Any, origin: SourceFile) -> bool:
    contents = (first(message, "content") for message in entries(value))
    blocks = (block for content in contents if isinstance(content, list) for block in content)
    return is_message_event(value) or any(text_at(block, "type").endswith(_BLOCKS) for block in blocks)


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    sessions: dict[str, SessionLog] = {}
    by_uuid: dict[str, SessionLog] = {}

    def bare_messages() -> Iterator[JsonItem]:
        for value, line in items:
            if not text_at(value, "type") or "role" in value or has_messages(value):
                yield JsonItem(value, line)
                continue
            name, uuid = text_at(value, "sessionId", "session_id"), text_at(value, "uuid")
            if uuid in by_uuid:
                continue
            # A session that was resumed goes on under another id.
            session = (
                sessions.get(name) or by_uuid.get(text_at(value, "parentUuid")) or SessionLog(name, line)
            )
            sessions[name] = session
            if uuid:
                by_uuid[uuid] = session
            session.add(value, origin, line)

    yield from read_conversations(bare_messages(), origin, _add)
    for session in dict.fromkeys(sessions.values()):
        if session.events:
            with origin.at(session.line):
                yield JsonItem(session_record(session, origin), session.line)


def _add(builder: RecordBuilder, raw: Any) -> None:
    """What is said beside a call is no reply."""
    before = len(builder.steps)
    add_message(builder, raw)
    if len(builder.steps) > before and builder.waiting:
        builder.reply = ""
