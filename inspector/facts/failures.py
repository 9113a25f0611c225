"""Tells whether a call failed, also where its tool reports that as an ordinary result."""

import json
import re

from inspector.core.trajectory import Call

_ERROR_TEXT = re.compile(
    r"\s*(error (during|while|calling|in) |failed to |traceback \(most recent"
    r"|<tool_use_error>|\w*(error|exception): )",
    re.IGNORECASE,
)
_LONGEST_ERROR = 4000


def has_failed(call: Call) -> bool:
    """A text that only looks like an error does not count where the server said that the call worked."""
    if call.failed:
        return True
    result = call.result or ""
    if result.startswith("{"):
        return len(result) <= _LONGEST_ERROR and _is_error_object(result)
    return call.is_error is None and _ERROR_TEXT.match(result, 0, 200) is not None


def _is_error_object(text: str) -> bool:
    """`{"error": "no such order"}` or `{"success": false}`, but not a record that has an `error` field."""
    if not any(word in text for word in ("error", "false", "fail")):
        return False
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return False
    if any(fields.get(key) is False for key in ("success", "ok")):
        return True
    is_only_error = fields.keys() <= {"error", "message", "code", "status", "detail", "details", "type"}
    return is_only_error and bool(
        fields.get("error") or fields.get("status") in ("error", "failed", "failure")
    )
