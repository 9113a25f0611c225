"""Reads the `Content` of Google's Gemini API, which ADK and Gemini CLI store too."""

from typing import Any

from pydantic.alias_generators import to_camel

from inspector.formats.fields import Record, as_text, count_at, filled, first, list_at, require, text_at
from inspector.formats.logs.messages import (
    LoggedCall,
    LoggedMessage,
    LoggedResult,
    mcp_result,
    media_part,
    read_call,
    read_content,
    reports_error,
)

_ROLES = {"": "user", "model": "assistant", "function": "tool"}
_CODE_TOOL = "code_execution"
# The API, ADK and Gemini CLI each wrap a result that is no object in one of these.
_WRAPPERS = ({"output"}, {"result"}, {"error"})
_PART_DETAILS = ("thought", "thoughtSignature", "videoMetadata", "mediaResolution", "partMetadata")


def field(holder: Any, name: str) -> Any:
    """A field by its name in snake case, as Python writes it, or in camel case, as the REST API does."""
    found = first(holder, name)
    return first(holder, to_camel(name)) if found is None else found


def read_gemini_content(content: Any) -> LoggedMessage:
    require(content, dict, "a content")
    role = text_at(content, "role").strip().lower()
    return read_gemini_parts(content.get("parts"), _ROLES.get(role, role))


def read_gemini_parts(parts: Any, role: str) -> LoggedMessage:
    """`parts` is a list, one part or a text."""
    message = LoggedMessage(role)
    for part in parts if isinstance(parts, list) else [parts]:
        if call := field(part, "function_call"):
            request = read_call(call)
            message.calls.append(request._replace(arguments={}) if request.arguments is None else request)
        elif response := field(part, "function_response"):
            message.results.append(_result(response))
        elif own := field(part, "tool_call"):
            name = as_text(field(own, "tool_type")).lower() or "built_in_tool"
            message.calls.append(LoggedCall(text_at(own, "id"), name, first(own, "args") or {}))
        elif own := field(part, "tool_response"):
            message.results.append(_result(own))
        elif code := field(part, "executable_code"):
            message.calls.append(LoggedCall("", _CODE_TOOL, {"code": text_at(code, "code")}))
        elif ran := field(part, "code_execution_result"):
            failed = text_at(ran, "outcome") in ("OUTCOME_FAILED", "OUTCOME_DEADLINE_EXCEEDED")
            message.results.append(LoggedResult("", first(ran, "output"), failed, _CODE_TOOL))
        elif (media := _media(part)) is not None:
            read_content(media, message)
        elif not isinstance(part, dict) or isinstance(part.get("text"), str):
            read_content(part, message)
        else:
            known = {name: value for name, value in part.items() if to_camel(name) not in _PART_DETAILS}
            message.others.append({name: value for name, value in known.items() if value is not None})
    return message


def read_gemini_usage(holder: Any) -> Record:
    """The holder's `usage_metadata`. Gemini counts thoughts and the input of its own tools apart."""

    def total(*names: str) -> int | None:
        counts = [count_at(usage, f"{name}_token_count", to_camel(f"{name}_token_count")) for name in names]
        return None if counts == [None, None] else sum(filter(None, counts))

    usage = field(holder, "usage_metadata")
    return filled(
        input_tokens=total("prompt", "tool_use_prompt"), output_tokens=total("candidates", "thoughts")
    )


def _result(response: Any) -> LoggedResult:
    value = first(response, "response")
    failed = reports_error(value)
    if isinstance(value, dict) and set(value) in _WRAPPERS:
        [value] = value.values()
    result = mcp_result(text_at(response, "id"), value, failed or None)
    if media := list(filter(None, map(_media, list_at(response, "parts")))):
        result = result._replace(content=[{"type": "text", "text": as_text(result.content)}, *media])
    return result._replace(name=text_at(response, "name"))


def _media(part: Any) -> Record | None:
    blob = field(part, "inline_data") or field(part, "file_data")
    if blob is None:
        return None
    return media_part(
        as_text(field(blob, "mime_type")), text_at(blob, "data") or as_text(field(blob, "file_uri"))
    )
