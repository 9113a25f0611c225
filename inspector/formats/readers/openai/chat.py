"""OpenAI chat completions, also with calls in Hermes tags."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import first, text_at
from inspector.formats.logs.conversations import add_chat_message, entries, read_conversations
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import read_message
from inspector.formats.logs.record_builder import RecordBuilder


def recognises(value: Any, origin: SourceFile) -> bool:
    return any(
        text_at(message, "role") and (first(message, "tool_calls") or first(message, "function_call"))
        for message in entries(value)
    )


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    return read_conversations(items, origin, _add)


def _add(builder: RecordBuilder, raw: Any) -> None:
    add_chat_message(builder, read_message(raw))
