"""ShareGPT conversations, with calls in the roles of LLaMA-Factory or in Hermes tags."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import as_text, decoded, first, list_at, require, text_at, without
from inspector.formats.logs.call_tags import named_result
from inspector.formats.logs.conversations import add_chat_message, entries, read_conversations
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import LoggedResult, read_message, result_text
from inspector.formats.logs.record_builder import RecordBuilder

_CALLERS = ("function_call", "function-call", "tool_call")
_RESULT_ROLES = ("observation", "function_response", "function-response", "tool_response")
_ROLES = dict.fromkeys(("gpt", "chatgpt", "bing", "bard"), "assistant") | dict.fromkeys(_RESULT_ROLES, "tool")
_IMAGE_MARK = "<image>"
_SHOWN = "shown_images"


def recognises(value: Any, origin: SourceFile) -> bool:
    turns = list_at(value, "conversations")
    return any(text_at(turn, "role") for turn in turns) or any(map(_is_own, turns or entries(value)))


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    return read_conversations((JsonItem(_conversation(value), line) for value, line in items), origin, _add)


def _is_own(message: Any) -> bool:
    return (
        bool(text_at(message, "from") and "value" in message)
        or text_at(message, "role") in (*_CALLERS, "observation")
        or any(text_at(part, "type") == "text" and "value" in part for part in list_at(message, "content"))
    )


def _conversation(value: Any) -> Any:
    """As an object with `messages`, in which each `<image>` has the next of the record's images."""
    if not (turns := list_at(value, "conversations", "messages")):
        return value
    given = first(value, "images", "image")
    images = [one for one in (given if isinstance(given, list) else [given]) if isinstance(one, str)]
    messages = []
    for turn in turns:
        marks = text.count(_IMAGE_MARK) if isinstance(text := first(turn, "value", "content"), str) else 0
        messages.append(turn | {_SHOWN: images[:marks]} if marks and images else turn)
        images = images[marks:]
    return without(value, "conversations") | {"messages": messages}


def _add(builder: RecordBuilder, raw: Any) -> None:
    require(raw, dict, "a message")
    role, content = text_at(raw, "from", "role").strip().lower(), first(raw, "value", "content")
    if role in _CALLERS:
        role, content = "assistant", _as_tags(as_text(content))
    elif isinstance(content, list):
        content = list(map(_part, content))
    if images := list_at(raw, _SHOWN):
        text = as_text(content).replace(_IMAGE_MARK, "").strip()
        content = [{"type": "text", "text": text}, *({"type": "image", "image": one} for one in images)]
    message = read_message(raw | {"role": _ROLES.get(role, role), "content": content})
    if message.role == "tool" and len(message.results) == 1:
        message.results = _one_for_each_call(message.results[0], builder)
    add_chat_message(builder, message)


def _as_tags(text: str) -> str:
    """The text of a calling role as an answer with tags, since it may begin with a thought."""
    thought, closing, calls = (
        text.rpartition("</think>") if text.lstrip().startswith("<think>") else ("", "", text)
    )
    return text if "<tool_call>" in calls[:200] else f"{thought}{closing}<tool_call>{calls}</tool_call>"


def _part(part: Any) -> Any:
    """LLaMA-Factory's newer datasets keep every part's content under `value`."""
    if not isinstance(part, dict) or "value" not in part:
        return part
    kind, text = text_at(part, "type"), text_at(part, "value")
    if kind == "tool_call":
        return {"type": "text", "text": _as_tags(text)}
    return {"type": kind, "image_url" if kind == "image_url" else "text": text}


def _one_for_each_call(result: LoggedResult, builder: RecordBuilder) -> list[LoggedResult]:
    """Parallel calls share one observation, which lists their results."""
    calls = [call for call in builder.steps[-1]["calls"] if "result" not in call] if builder.steps else []
    listed = (
        decoded(result_text(result.content)) if len(calls) > 1 and not result.id and not result.name else None
    )
    if isinstance(listed, list) and len(listed) == len(calls):
        return list(map(named_result, listed))
    return [result]
