"""Sorts calls into successes and kinds of failure, by their error flags, results and the saved schemas."""

import re
from collections import Counter
from typing import Literal, get_args

from inspector.core.schemas import Schemas, applicable_schemas, schema_of, schema_violation, server_of
from inspector.core.trajectory import Call, Trajectory
from inspector.facts.failures import has_failed

Status = Literal["success", "unknown_tool", "invalid_arguments", "resource_not_found", "other_error"]
COUNTS: tuple[str, ...] = (*get_args(Status), "illegal_calling")
"""The last counts trajectories; the others count calls."""

METHOD = "3"
"""The version of these rules. Raise it when they change, since the counts are cached."""

_READ = 2_000
_BY_WORDS: dict[Status, str] = {
    "unknown_tool": r"(unknown|no such) tool|-32601|\btool\b(?! error)[^.\n:]{0,80}(not found|not exist)",
    "invalid_arguments": (
        r"-32602|validation|invalid (argument|param|input|type|value)|\brequired\b|unexpected keyword"
        r"|missing \S* ?(argument|param|field)|should be|must be|not of type"
    ),
    "resource_not_found": r"not ?found|no such|does not exist|there is no|\b404\b|enoent|cannot find",
}


def call_status(call: Call, schemas: Schemas) -> Status:
    """A call with no stored result is a success unless its arguments or the schemas speak against it."""
    if call.result is not None and not has_failed(call):
        return "success"
    words = (call.result or "")[:_READ].lower()
    by_words = next((one for one, pattern in _BY_WORDS.items() if words and re.search(pattern, words)), None)
    tool = schema_of(call.name, schemas)
    if by_words == "unknown_tool" or (
        not tool and any(server_of(name) == server_of(call.name) for name in schemas)
    ):
        return "unknown_tool"
    if not isinstance(call.arguments, dict | None) or (tool and schema_violation(tool, call.arguments or {})):
        return "invalid_arguments"
    return by_words or ("other_error" if has_failed(call) else "success")


def hygiene_of(trajectory: Trajectory, schemas: Schemas) -> Counter[str]:
    schemas = applicable_schemas(schemas, {call.name for call in trajectory.calls})
    counts: Counter[str] = Counter(call_status(call, schemas) for call in trajectory.calls)
    counts["illegal_calling"] = int(trajectory.malformed_rounds > 0)
    return counts
