"""What Gemini CLI prints with `--output-format stream-json`."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

from inspector.formats.fields import Record, amount_at, count_at, first, text_at, time_at
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import LoggedMessage, LoggedResult, read_call, read_usage
from inspector.formats.logs.record_builder import RecordBuilder

# The errors that end a session through the model's or the user's doing.
_OWN_ENDS = ("FatalTurnLimitedError", "FatalCancellationError", "INVALID_STREAM")


def is_stream_event(value: Any) -> bool:
    fields = {"init": {"session_id", "model"}, "tool_use": {"tool_name", "tool_id"}}.get(
        text_at(value, "type")
    )
    return bool(fields and fields <= value.keys())


def read_stream(items: list[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    starts = [n for n, item in enumerate(items) if n == 0 or text_at(item.value, "type") == "init"]
    for start, end in pairwise([*starts, len(items)]):
        with origin.at(line := items[start].line):
            yield JsonItem(_record([item.value for item in items[start:end]], origin), line)


def _record(events: list[Any], origin: SourceFile) -> Record:
    builder, ending = RecordBuilder(origin, numbered=False), None
    for is_answer, group in groupby(events, _is_from_model):
        if is_answer:
            builder.add(_answer(list(group)))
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


def _answer(events: list[Record]) -> LoggedMessage:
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
