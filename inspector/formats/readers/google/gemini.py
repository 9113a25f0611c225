"""The `contents` of Google's Gemini API: bare, in a request, or in a request with its response."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import filled, first, list_at, without
from inspector.formats.logs.conversations import entries, read_conversations
from inspector.formats.logs.gemini_content import (
    field,
    read_gemini_content,
    read_gemini_parts,
    read_gemini_usage,
)
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.record_builder import RecordBuilder

_OWN_PARTS = {"functionCall", "functionResponse", "inlineData", "fileData", "executableCode"}
_OWN_PARTS |= {"function_call", "function_response", "inline_data", "file_data", "executable_code"}
_HISTORY = ("automatic_function_calling_history", "automaticFunctionCallingHistory")
_READ = (
    *_HISTORY,
    "contents",
    "request",
    "response",
    "candidates",
    "systemInstruction",
    "system_instruction",
)


def recognises(value: Any, origin: SourceFile) -> bool:
    if any(first(content, "parts") for content in _contents(value)):
        return True
    parts = (part for content in entries(value) for part in list_at(content, "parts"))
    return any(isinstance(part, dict) and "type" not in part and part.keys() & _OWN_PARTS for part in parts)


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    return read_conversations((JsonItem(_conversation(value), line) for value, line in items), origin, _add)


def _contents(value: Any) -> list[Any]:
    """When the SDK ran the tools itself, the response holds the request's contents and all that followed."""
    history = list_at(first(value, "response") or value, *_HISTORY)
    return history or list_at(first(value, "request") or value, "contents")


def _conversation(value: Any) -> Any:
    """A request and its response, as an object with `messages`. A response alone is one message."""
    response = first(value, "response") or value
    answers = [
        {"role": "model", "parts": first(first(candidate, "content"), "parts")}
        | {"usage_metadata": field(response, "usage_metadata")}
        for candidate in list_at(response, "candidates")[:1]
    ]
    if not (contents := _contents(value)):
        return answers[0] if answers else value
    request = first(value, "request") or value
    system = field(request, "system_instruction") or field(first(request, "config"), "system_instruction")
    read = {"system": first(system, "parts") or system, "messages": [*contents, *answers]}
    return {"id": value.get("key")} | without(value, *_READ) | filled(**read)


def _add(builder: RecordBuilder, content: Any) -> None:
    message = read_gemini_content(content)
    message.usage = read_gemini_usage(content)
    builder.add_in_rounds(message, content.get("parts"), lambda parts: read_gemini_parts(parts, "assistant"))
