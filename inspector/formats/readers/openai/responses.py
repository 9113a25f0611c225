"""The items of OpenAI's Responses API."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import ShapeError, count_at, decode_arguments, first, list_at, require, text_at
from inspector.formats.logs.conversations import entries, read_conversations
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import (
    LoggedCall,
    LoggedMessage,
    LoggedResult,
    mcp_result,
    read_call,
    read_content,
    read_message,
)
from inspector.formats.logs.record_builder import RecordBuilder

_NAMED_CALLS = ("function_call", "custom_tool_call", "mcp_call")
_NO_CALLS = frozenset(
    """additional_tools compaction compaction_summary configuration_update context_compaction ghost_snapshot
    mcp_approval_request mcp_approval_response mcp_list_tools""".split()
)
_ARGUMENTS = """actions queries code operation revised_prompt arguments file_id video_id start_seconds
    end_seconds""".split()


def recognises(value: Any, origin: SourceFile) -> bool:
    return any(
        (text_at(item, "type").endswith(("_call", "_call_output")) and first(item, "call_id", "id", "name"))
        or text_at(item, "type") == "function_call"
        for item in entries(value)
    )


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    return read_conversations(items, origin, ResponseItems().add)


class ResponseItems:
    """Adds Responses items to a record. Calls that follow each other directly are one step."""

    def __init__(self) -> None:
        self._response = 0

    def add(self, builder: RecordBuilder, item: Any) -> None:
        if (message := read_item(item, builder)) is None:
            return
        # Text or thought after a call begins another answer, as does anything that is not the model's.
        if message.role != "assistant" or "role" in item or not message.calls:
            self._response += 1
        builder.add(message, self._response)
        # The calls that follow a program are made by it.
        self._response += text_at(item, "type") == "program"


def read_item(item: Any, builder: RecordBuilder) -> LoggedMessage | None:
    """None for an item that is no part of the conversation."""
    require(item, dict, "an item")
    kind = text_at(item, "type")
    if kind in _NO_CALLS:
        return None
    if kind.endswith("_call_output") or kind in ("tool_search_output", "program_output"):
        message = LoggedMessage("tool", results=[_result(item, kind)])
    elif kind.endswith("_call") or kind == "program":
        message = _call(item, kind)
    elif kind == "reasoning":
        thought = read_content(item.get("content") or item.get("summary")).text
        message = LoggedMessage("assistant", thoughts=[thought])
    elif "role" in item:
        message = read_message(item)
    elif kind:
        builder.unread.event(kind, item)
        return None
    else:
        raise ShapeError("an item has neither `type` nor `role`.")
    return message


def name_in(namespace: str, tool: str) -> str:
    """`functions` is the namespace of tools without one. An MCP server's starts the tool's usual name."""
    if namespace in ("", "functions"):
        return tool
    return (
        f"{namespace.removesuffix('__')}__{tool}" if namespace.startswith("mcp__") else f"{namespace}/{tool}"
    )


def _result(item: dict[str, Any], kind: str) -> LoggedResult:
    if kind == "tool_search_output":
        # A search that the server ran has no `call_id`.
        return LoggedResult(text_at(item, "call_id"), item.get("tools"), name="tool_search")
    ends = (first(command, "outcome") for command in list_at(item, "output"))
    failed = item.get("status") == "failed" or any(
        count_at(end, "exit_code") or text_at(end, "type") == "timeout" for end in ends
    )
    return mcp_result(text_at(item, "call_id", "id"), first(item, "output", "result"), failed or None)


def _call(item: dict[str, Any], kind: str) -> LoggedMessage:
    """A tool of OpenAI's own has no name but its type, and carries its result with it."""
    if kind in _NAMED_CALLS:
        request = read_call(item)
        request = request._replace(name=name_in(text_at(item, "namespace"), request.name))
    elif kind == "tool_search_call":
        request = LoggedCall(text_at(item, "call_id"), "tool_search", decode_arguments(item.get("arguments")))
    else:
        arguments = item.get("action") or {name: item[name] for name in _ARGUMENTS if name in item}
        request = LoggedCall(text_at(item, "call_id", "id"), kind.removesuffix("_call"), arguments)
    result = first(item, "error", "output", "outputs", "results", "result")
    failed = True if item.get("error") or item.get("status") == "failed" else None
    answers = [] if result is None and not failed else [LoggedResult(request.id, result, failed)]
    return LoggedMessage("assistant", calls=[request], results=answers)
