"""Reads the events of an ADK session, and the invocations in which eval sets and results hold them."""

from typing import Any

from inspector.formats.fields import as_list, as_text, first, require, text_at, time_at
from inspector.formats.logs.gemini_content import (
    field,
    read_gemini_content,
    read_gemini_parts,
    read_gemini_usage,
)
from inspector.formats.logs.messages import LoggedMessage
from inspector.formats.logs.record_builder import RecordBuilder

# ADK itself makes these calls, to ask the user for something.
_FRAMEWORK_CALLS = ("adk_request_credential", "adk_request_confirmation")


def add_event(builder: RecordBuilder, event: Any) -> None:
    require(event, dict, "an event")
    author, content = text_at(event, "author"), event.get("content")
    # A complete event follows the partial ones of a stream, and repeats them.
    if event.get("partial") is True:
        return
    if not author and content is None:
        builder.unread.event(text_at(event, "type"), event)
    if error := as_text(field(event, "error_message") or field(event, "error_code")):
        builder.add_context(f"The model's request failed: {error}")
    message = LoggedMessage() if content is None else read_gemini_content(content)
    message.calls = [call for call in message.calls if call.name not in _FRAMEWORK_CALLS]
    message.results = [result for result in message.results if result.name not in _FRAMEWORK_CALLS]
    message.time, message.usage = time_at(event, "timestamp"), read_gemini_usage(event)
    if not text_at(content, "role"):
        message.role = "user" if author == "user" or message.results else "assistant"
    if message.role == "assistant":
        message.name = author
    builder.add(message)


def add_invocation(builder: RecordBuilder, invocation: Any) -> None:
    """A user's message, and all that the agents did up to their answer."""
    require(invocation, dict, "an invocation")
    builder.add(read_gemini_parts(first(field(invocation, "user_content"), "parts"), "user"))
    between = field(invocation, "intermediate_data")
    for event in as_list(field(between, "invocation_events"), "`invocation_events`"):
        add_event(builder, event)
    for said in as_list(field(between, "intermediate_responses"), "`intermediate_responses`"):
        author, parts = [*as_list(said, "an intermediate response"), None, None][:2]
        message = read_gemini_parts(parts, "assistant")
        message.name = as_text(author)
        builder.add(message)
    # These lists keep only the order of the calls, so each is a step.
    results = as_list(field(between, "tool_responses"), "`tool_responses`")
    for number, call in enumerate(as_list(field(between, "tool_uses"), "`tool_uses`")):
        builder.add(read_gemini_parts({"function_call": call}, "assistant"))
        if len(results) > number and first(results[number], "name") == first(call, "name"):
            builder.add(read_gemini_parts({"function_response": results[number]}, "tool"))
            results[number] = None
    builder.add(read_gemini_parts([{"function_response": one} for one in results if one], "tool"))
    builder.add(read_gemini_parts(first(field(invocation, "final_response"), "parts"), "assistant"))
