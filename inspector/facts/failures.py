"""Tells whether a call failed, also where its tool reports that as an ordinary result."""

import json
import re
from contextlib import suppress
from typing import Any, Literal

from inspector.core.jsontext import plain_key
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call, once_per_call

_Outcome = Literal["worked", "unclear", "failed"]

_ERROR_TEXT = lazy_pattern(
    r"\s*(\[tool error]|unknown tool:|mcp error|(http|error)( error)? [45]\d\d\b|<tool_use_error>"
    r"|(429|50\d):? (too many requests|internal server|bad gateway|service unavailable)"
    r"|traceback \(most recent"
    r"|error (executing|during|while|calling|invoking|in) |failed to |\w*(error|exception):|\{'error': ['\"{]"
    r"|(exit (code|status)|command (failed|exited) with (exit )?code):? -?[1-9]|<returncode>-?[1-9]"
    # Codex's heading of a command's output, and what Gemini CLI says of a command that it stopped.
    r"|((chunk id|wall time): .*\n)*process exited with code -?[1-9]|command was (automatically )?cancelled"
    # Calls that the OpenAI Agents SDK, Vercel's AI SDK, Cline and SWE-agent reject.
    r"|an error occurred while (running the tool|parsing tool)|invalid input for tool "
    r"|the tool execution failed|the user denied this operation"
    r"|your proposed edit has introduced|your edit was not applied|no replacement was performed"
    r"|no file open(ed)?\. |file already exists at: |parameter `\w+` is required for command)",
    re.IGNORECASE,
)
# How pydantic-ai ends a rejection, and Harbor, Gemini CLI and OpenHands the result of what failed.
_ERROR_END = lazy_pattern(
    r"(\n\nFix the errors and try again\.|\[error] tool reported failure"
    r"|\nExit Code: -?[1-9]\d*\n((Signal|Background PIDs): .*\n)*Process Group PGID: .*(\n</\w+>)?"
    r"|\[(Command finished|The command completed) with exit code [1-9]\d*\.?](\n\[.*])*)\s*\Z"
)
_EXIT_FIELD = lazy_pattern(r'"(exit|return)_?code": ?-?[1-9]', re.IGNORECASE)
_TROUBLE = lazy_pattern(
    r"(?<!no )(?<!\b0 )(?<!without )\b(errors?|fail(ed|ure)|fatal|denied|declined|refused|forbidden|invalid"
    r"|unauthori[sz]ed|insufficient|unavailable|timed out|too many requests|unable to|cannot|can't"
    r"|could not|couldn't|not (found|allowed|permitted)|no such|does not exist|fehler|erreur|erro|errore)\b"
    r"|错误|失败|エラー|ошибка",
    re.IGNORECASE,
)
_LONG_ERROR = lazy_pattern(r'^\s*\{\s*"errors?": ?(\[\s*)?["{]|"(success|ok)": ?false|"isError": ?true')
_HINTS = ("error", "Error", "false", "fail", "Fail", "FAIL", "ERROR", "declined", "message", "code", "Code")
_ABOUT_AN_ERROR = lazy_pattern(
    r".*(error|message|code|status|details?|type|reason|description|hint|requestid|traceid|retry|timestamp"
    r"|documentation).*|title|path|param"
)
_WRAPPERS = ("content", "text", "textparts", "result", "output", "response", "body", "metadata")
_LONGEST_ERROR = 4000
_LONGEST_REMARK = 300
_DEEPEST_WRAPPER = 4


def has_failed(call: Call) -> bool:
    """Whether the call has the error flag, or its result has one of an error's usual shapes."""
    return _outcome(call) == "failed"


def may_have_failed(call: Call) -> bool:
    """Whether the result may be an error or may be data, as a record with `"status": "failed"` may."""
    return _outcome(call) == "unclear"


@once_per_call
def _outcome(call: Call) -> _Outcome:
    if call.is_error or not call.result:
        return "failed" if call.is_error else "worked"
    result, has_no_flag = call.result, call.is_error is None
    if _ERROR_END.search(result[-300:]):
        return "failed" if has_no_flag else "unclear"
    if len(result) > _LONGEST_ERROR:
        ends = f"{result[:100]}{result[-100:]}"
        if _EXIT_FIELD.search(ends):
            with suppress(ValueError, RecursionError):
                return _of_value(json.loads(result), has_no_flag, 0)
        if _LONG_ERROR.search(ends):
            return "unclear"
    return _of_text(result[: _LONGEST_ERROR + 1], has_no_flag, 0)


def _of_text(text: str, has_no_flag: bool, depth: int) -> _Outcome:
    """A text that only looks like an error is in doubt where the server said that the call worked."""
    if _ERROR_TEXT.match(text, 0, 200):
        return "failed" if has_no_flag else "unclear"
    if text.lstrip()[:1] not in ("{", "["):
        return "unclear" if len(text) <= _LONGEST_REMARK and _TROUBLE.search(text) else "worked"
    if len(text) > _LONGEST_ERROR or not any(map(text.__contains__, _HINTS)):
        return "worked"
    try:
        return _of_value(json.loads(text), has_no_flag, depth)
    except (ValueError, RecursionError):
        return "worked"


def _of_value(value: Any, has_no_flag: bool, depth: int) -> _Outcome:
    if depth > _DEEPEST_WRAPPER:
        return "worked"
    if isinstance(value, str):
        return _of_text(value, has_no_flag, depth + 1)
    if isinstance(value, list):
        is_wrapper = len(value) == 1 and (depth or isinstance(value[0], dict))
        return _of_value(value[0], has_no_flag, depth + 1) if is_wrapper else "worked"
    if not isinstance(value, dict):
        return "worked"
    fields = {plain_key(key): one for key, one in value.items()}
    if own := _of_fields(fields):
        return own
    # Beside a name or an id, `content` is a file's or a message's, and may well speak of an error.
    if any(
        one and key not in _WRAPPERS and not _ABOUT_AN_ERROR.fullmatch(key) for key, one in fields.items()
    ):
        return "worked"
    has_no_flag = has_no_flag and "iserror" not in fields
    inner = {_of_value(fields[key], has_no_flag, depth + 1) for key in _WRAPPERS if key in fields}
    return "failed" if "failed" in inner else "unclear" if "unclear" in inner else "worked"


def _of_fields(fields: dict[str, Any]) -> _Outcome | None:
    """An error beside data, as in a record with an `error` field, may be what the record is about."""
    if fields.get("iserror") is True or any(fields.get(key) is False for key in ("success", "ok")):
        return "failed"
    if any(type(code := fields.get(key)) is int and code for key in ("exitcode", "returncode")):
        return "failed"
    states = [str(fields[key]).lower() for key in ("status", "statuscode", "code", "state") if key in fields]
    is_bad = any(re.fullmatch(r"[45]\d\d|error|failed|failure|declined", state) for state in states)
    has_data = any(one and not _ABOUT_AN_ERROR.fullmatch(key) for key, one in fields.items())
    if fields.get("error") or fields.get("errors"):
        return "unclear" if has_data else "failed"
    if is_bad:
        is_explained = any(fields.get(key) for key in ("message", "detail", "errormessage", "title"))
        return "failed" if not has_data and (is_explained or "error" in states) else "unclear"
    remark = fields.get("message")
    return "unclear" if not has_data and isinstance(remark, str) and _TROUBLE.search(remark) else None
