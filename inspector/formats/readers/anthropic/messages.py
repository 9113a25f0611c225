"""Anthropic Messages, bare or in the event logs of Claude Code."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import first, text_at
from inspector.formats.logs.conversations import entries, has_messages, read_conversations
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import LoggedMessage, read_content, read_message
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.readers.anthropic import cline
from inspector.formats.readers.anthropic.claude_code import session_record
from inspector.formats.readers.anthropic.claude_code_events import REQUEST_COPY, SessionLog, is_message_event
from inspector.formats.readers.anthropic.claude_code_events import is_companion as is_companion

_BLOCKS = ("tool_use", "tool_result", "thinking")


def recognises(value: Any, origin: SourceFile) -> bool:
    contents = (first(message, "content") for message in entries(value))
    blocks = (block for content in contents if isinstance(content, list) for block in content)
    if is_message_event(value) or any(map(cline.has_environment, entries(value))):
        return True
    return any(text_at(block, "type").endswith(_BLOCKS) for block in blocks)


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    sessions: dict[str, SessionLog] = {}
    by_uuid: dict[str, SessionLog] = {}

    def bare_messages() -> Iterator[JsonItem]:
        for value, line in items:
            if text_at(value, "type").startswith(REQUEST_COPY):
                continue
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

    yield from read_conversations(bare_messages(), origin, _MessageReader().add)
    for session in dict.fromkeys(sessions.values()):
        if session.events:
            with origin.at(session.line):
                yield JsonItem(session_record(session, origin), session.line)


class _MessageReader:
    """Adds bare messages to their records."""

    def __init__(self) -> None:
        self._by_cline: RecordBuilder | None = None

    def add(self, builder: RecordBuilder, raw: Any) -> None:
        message, contexts, before = read_message(raw), [], len(builder.steps)
        self._by_cline = builder if cline.has_environment(raw) else self._by_cline
        if message.role == "assistant":
            cline.read_answer(message, raw, self._by_cline is builder)
        elif message.role == "user":
            contexts = cline.read_input(message, builder, self._by_cline is builder)
        builder.add_in_rounds(
            message, raw.get("content"), lambda parts: read_content(parts, LoggedMessage("assistant"))
        )
        builder.add_context("\n\n".join(contexts))
        # What is said beside a call is no reply.
        if len(builder.steps) > before and builder.waiting and builder.waiting[-1].logged.name != cline.DONE:
            builder.reply = ""
