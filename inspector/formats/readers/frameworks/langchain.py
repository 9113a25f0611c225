"""The messages of LangChain, and the states and streams of LangGraph that hold them."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any

from inspector.formats.fields import (
    ShapeError,
    as_list,
    as_text,
    first,
    list_at,
    require,
    text_at,
    without,
)
from inspector.formats.logs.call_tags import with_tags_read
from inspector.formats.logs.conversations import entries, messages_in, read_conversations
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import (
    LoggedMessage,
    LoggedResult,
    media_part,
    read_call,
    read_message,
    read_usage,
)
from inspector.formats.logs.record_builder import RecordBuilder

_ROLES = {
    "human": "user",
    "ai": "assistant",
    "system": "system",
    "tool": "tool",
    "function": "tool",
    "chat": "",
    "generic": "",
}
# Where a snapshot, a checkpoint and a trace keep the graph's state.
_STATES = ("values", "channel_values", "outputs", "output", "state")
_MODES = ("updates", "values", "messages", "custom", "debug", "tasks", "checkpoints")
_CALL_BLOCKS = ("tool_use", "tool_call", "function_call", "tool_call_chunk", "invalid_tool_call")


def recognises(value: Any, origin: SourceFile) -> bool:
    mode, _, data = _streamed(value)
    if mode and isinstance(value, dict):
        return True
    return any(
        map(is_message, [*entries(_state(data)), *(one for _, said in _by_node(data) for one in said)])
    )


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    return read_conversations(_latest_states(_conversations(items)), origin, _add)


def _opened(raw: Any) -> tuple[str, Any]:
    """A message's kind and fields, from `dumpd`, `messages_to_dict` or `model_dump`."""
    kind = text_at(raw, "type")
    if kind == "constructor" and (path := list_at(raw, "id")):
        kind, raw = as_text(path[-1]), raw.get("kwargs")
    elif isinstance(first(raw, "data"), dict):
        raw = raw["data"]
    return kind.removesuffix("Chunk").removesuffix("Message").lower(), raw


def is_message(raw: Any) -> bool:
    kind, fields = _opened(raw)
    if not isinstance(fields, dict) or "content" not in fields:
        return False
    if kind not in _ROLES:
        return "role" in fields and bool(
            first(fields.get("additional_kwargs"), "tool_calls", "function_call")
        )
    return kind in ("human", "ai") or fields is not raw or "additional_kwargs" in fields


def _state(value: Any) -> Any:
    name = next((name for name in _STATES if list_at(first(value, name), "messages")), None)
    return value if name is None or list_at(value, "messages") else without(value, name) | value[name]


def _by_node(value: Any) -> list[tuple[str, list[Any]]]:
    """The messages under each key: a stream's update from each node, or conversations by their ids."""
    if not isinstance(value, dict) or "type" in value or messages_in(_state(value)) is not None:
        return []
    # A node whose tools return commands gives a list of updates.
    found = (
        (name, [one for update in _listed(updates) for one in _listed(first(update, "messages"))])
        for name, updates in value.items()
    )
    return [(name, said) for name, said in found if said]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _streamed(value: Any) -> tuple[str, Any, Any]:
    """A stream's item as its mode, its subgraph and its data, from version 2's object or from a tuple."""
    match value:
        case {"type": str(mode), "ns": subgraph, "data": data} | [list(subgraph), str(mode), data]:
            return (mode, subgraph, data) if mode in _MODES else ("", None, value)
        case [str(mode), dict() | list() as data] if mode in _MODES:
            return mode, None, data
        case [list(subgraph), dict(data)] if all(isinstance(one, str) for one in subgraph):
            return "updates" if _by_node(data) else "values", subgraph, data
    return "", None, value


class _Stream:
    """The messages of one run of a graph. A node may repeat those of the nodes before it."""

    def __init__(self) -> None:
        self._messages: list[Any] = []
        self._holders: list[JsonItem] = []
        self.events: list[JsonItem] = []

    def is_continued_by(self, history: list[Any]) -> bool:
        if not self._messages:
            return True
        answers = [one for one in self._messages if _opened(one)[0] == "ai"]
        return any(one in history for one in answers) if answers else self._messages[:1] == history[:1]

    def add(self, messages: list[Any], is_history: bool, holder: JsonItem) -> None:
        self._holders.append(holder)
        known = self._messages
        if is_history:
            # Updates lack the user's first message, until a node repeats the history.
            known[:0] = (
                list(takewhile(lambda one: one not in known, messages))
                if known and known[0] in messages
                else []
            )
        repeated = list(known) if is_history else []
        places = {_id(one): n for n, one in enumerate(known) if _id(one)}
        for one in messages:
            if _id(one) in places:
                known[places[_id(one)]] = one
            elif one not in repeated:
                known.append(one)

    def conversation(self) -> Iterator[JsonItem]:
        if not self._holders:
            yield from self.events
            return
        (holder, line), events = self._holders[0], [one.value for one in self.events]
        yield JsonItem(
            (holder if len(self._holders) == 1 else {}) | {"messages": self._messages + events}, line
        )


def _conversations(items: Iterable[JsonItem]) -> Iterator[JsonItem]:
    stream = _Stream()
    for item in items:
        mode, subgraph, value = _streamed(item.value)
        if mode not in ("", "updates", "values"):
            continue
        nodes = [("", list_at(value, "messages"))] if mode == "values" else _by_node(value)
        if not nodes:
            state = _state(value)
            if (
                messages_in(state) is None
                and isinstance(state, dict)
                and not state.keys() & {"type", "role", "content"}
            ):
                stream.events.append(JsonItem(state, item.line))
            else:
                yield JsonItem(state, item.line)
        for name, messages in nodes:
            kinds = {_opened(one)[0] for one in messages}
            is_history = "human" in kinds and ("ai" in kinds or mode == "values")
            # One object with several histories holds conversations by their ids.
            is_other = (
                is_history and not subgraph and (name != nodes[0][0] or not stream.is_continued_by(messages))
            )
            if is_other:
                yield from stream.conversation()
                stream = _Stream()
            own = value.get(name) if is_history and not mode else None
            stream.add(
                messages, is_history, JsonItem({"id": name} | own if isinstance(own, dict) else {}, item.line)
            )
    yield from stream.conversation()


def _latest_states(items: Iterable[JsonItem]) -> Iterator[JsonItem]:
    """Of neighbouring states of one thread, only the longest: each begins with all of the shorter ones."""
    held: JsonItem | None = None
    for item in items:
        if held:
            shorter, longer = sorted((held, item), key=lambda one: len(_ids(one.value)))
            start = _ids(shorter.value)
            if (
                start
                and all(start)
                and _ids(longer.value)[: len(start)] == start
                and _is_one_attempt(held.value, item.value)
            ):
                held = longer
                continue
            yield held
        held = item
    if held:
        yield held


def _is_one_attempt(one: Any, other: Any) -> bool:
    return all(first(one, name) == first(other, name) for name in ("task_id", "id", "trial"))


def _ids(state: Any) -> list[str]:
    return list(map(_id, messages_in(state) or ()))


def _id(message: Any) -> str:
    """The id of a removal is that of another message."""
    kind, fields = _opened(message)
    return "" if kind == "remove" else text_at(fields, "id")


def _add(builder: RecordBuilder, raw: Any) -> None:
    if isinstance(raw, list) and len(raw) == 2:
        raw = {"role": raw[0], "content": raw[1]}
    kind, fields = _opened(raw)
    require(fields, dict, "a message")
    if kind == "remove":
        return
    if not kind and "role" not in fields:
        if "content" in fields:
            raise ShapeError("a message has no `type`.")
        builder.unread.event(next(iter(fields), ""), fields)
        return
    builder.add(with_tags_read(read_own_message(raw)))


def read_own_message(raw: Any) -> LoggedMessage:
    kind, fields = _opened(raw)
    role = _ROLES.get(kind) or text_at(fields, "role") or kind
    extra, content = fields.get("additional_kwargs"), fields.get("content")
    calls = [*as_list(fields.get("tool_calls"), "`tool_calls`"), *list_at(fields, "invalid_tool_calls")]
    # Before `tool_calls` existed, the provider's own calls were kept here.
    calls = calls or list_at(extra, "tool_calls") or list(filter(None, [first(extra, "function_call")]))
    blocks = content if isinstance(content, list) else []
    served = [block for block in blocks if text_at(block, "type") == "server_tool_call"]
    results = [block for block in blocks if text_at(block, "type") == "server_tool_result"]
    # The provider's blocks repeat the calls, and in a stream they lack the arguments.
    apart = ("server_tool_call", "server_tool_result", *(_CALL_BLOCKS if calls else ()))
    kept = [_block(block) for block in blocks if text_at(block, "type") not in apart]
    message = read_message(
        {"tool_call_id": first(extra, "tool_call_id"), "reasoning_content": first(extra, "reasoning_content")}
        | without(fields, "tool_calls", "additional_kwargs")
        | {"role": role, "content": kept if blocks else content}
    )
    message.calls += map(read_call, [*served, *calls])
    message.results += [
        LoggedResult(text_at(one, "tool_call_id"), one.get("output"), one.get("status") == "error")
        for one in results
    ]
    provider = first(fields.get("response_metadata"), "token_usage", "usage")
    message.usage = read_usage(fields.get("usage_metadata") or provider) or message.usage
    return message


def _block(block: Any) -> Any:
    kind = text_at(block, "type")
    if kind == "image" and (data := text_at(block, "base64")):
        return media_part(text_at(block, "mime_type", "mimeType") or "image/png", data)
    if kind == "reasoning" and (summary := list_at(block, "summary")):
        return {"type": kind, "text": "\n\n".join(text_at(one, "text") for one in summary)}
    return block
