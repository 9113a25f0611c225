"""Finds the conversations of a chat log: bare lists of messages, or objects that hold them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from inspector.formats.fields import ShapeError, first, text_at, without
from inspector.formats.logs.call_tags import is_observation, with_tags_read
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import (
    LoggedMessage,
    LoggedResult,
    read_content,
    read_message,
    read_usage,
)
from inspector.formats.logs.react_text import add_react_message
from inspector.formats.logs.record_builder import RecordBuilder

_LISTS = ("messages", "input", "conversation", "history", "trajectory")
_ANSWERS = ("response", "choices", "output")
_ROLE_KEYS = ("content", "tool_calls", "function_call", "parts")

Adder = Callable[[RecordBuilder, Any], None]


def messages_in(value: Any) -> list[Any] | None:
    """A conversation's messages, with the model's last answer where that is kept apart."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or "role" in value:
        return None
    request = value["request"] if isinstance(value.get("request"), dict) else value
    asked = next((request[key] for key in _LISTS if isinstance(request.get(key), list)), None)
    answered = _answer(value)
    if asked is None and answered and isinstance(request.get("input"), str):
        asked = [{"role": "user", "content": request["input"]}]
    if asked is None:
        return [] if request.get("messages", ()) is None else None
    return asked if answered and asked[-len(answered) :] == answered else [*asked, *answered]


def entries(value: Any) -> list[Any]:
    """The messages of a conversation, of an answer of the API, or the one message that the value is."""
    found = messages_in(value)
    return _answer(value) or [value] if found is None else found


def has_messages(value: Any) -> bool:
    return any(
        isinstance(one, dict) and text_at(one, "role") and one.keys() & _ROLE_KEYS for one in entries(value)
    )


def add_message(builder: RecordBuilder, raw: Any) -> None:
    builder.add(read_message(raw))


def add_chat_message(builder: RecordBuilder, message: LoggedMessage) -> None:
    """Adds a message of a plain chat, whose calls and results may be written in its text."""
    if add_react_message(builder, message := with_tags_read(message)):
        return
    if builder.waiting and is_observation(message):
        message = LoggedMessage("tool", results=[LoggedResult("", message.text)])
    builder.add(message)


def read_conversations(
    items: Iterable[JsonItem], origin: SourceFile, add: Adder = add_message, *, numbered: bool = True
) -> Iterator[JsonItem]:
    """A record for each conversation. The messages that stand alone in the file are one conversation.

    `numbered` is false when `add` does not add exactly one message for each of the log's.
    """
    loose, start = RecordBuilder(origin, numbered=numbered), 0
    for value, line in items:
        with origin.at(line):
            if messages_in(value) is None:
                _fill(loose, value, add)
                start = start or line
                continue
            builder = RecordBuilder(origin, numbered=numbered)
            _fill(builder, value, add)
            holder = value if isinstance(value, dict) else {}
            task = first(holder, "task_id", "id", "custom_id", "conversation_id", "session_id")
            builder.question = builder.question or text_at(holder, "question")
            used = [
                key for key in (*_LISTS, *_ANSWERS, "request") if isinstance(holder.get(key), list | dict)
            ]
            yield JsonItem(builder.record(without(holder, *used), id=task), line)
    if start:
        yield JsonItem(loose.record(), start)


def _fill(builder: RecordBuilder, value: Any, add: Adder) -> None:
    found = entries(value)
    usage = first(value, "usage") or first(_response(value), "usage")
    # An answer of the API reports its tokens in one place only.
    if not any(first(one, "usage") for one in found):
        builder.add_usage(read_usage(usage))
    request = first(value, "request") or value
    if isinstance(value, dict) and "role" not in value:
        builder.add_context(read_content(first(request, "system", "instructions", "system_prompt")).text)
    for number, raw in enumerate(found, 1):
        try:
            add(builder, raw)
        except ShapeError as error:
            raise ShapeError(f"message {number}: {error}" if len(found) > 1 else str(error)) from None


def _response(value: Any) -> Any:
    response = first(value, "response")
    return first(response, "body") or response if isinstance(response, dict) else value


def _answer(value: Any) -> list[Any]:
    response = _response(value)
    choices, output = first(response, "choices"), first(response, "output")
    if response is not value and first(response, "role"):
        return [response]
    if isinstance(choices, list) and choices and isinstance(first(choices[0], "message"), dict):
        return [choices[0]["message"]]
    is_answer = isinstance(output, list) and not text_at(response, "type").endswith(("_call", "_call_output"))
    return output if is_answer and all(first(one, "type", "role") for one in output) else []
