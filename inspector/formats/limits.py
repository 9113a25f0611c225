"""The limits on a record's size, nesting and number of calls."""

from typing import Any

from inspector.core.errors import InputError

MAX_RECORD_BYTES = 256 * 1024 * 1024
MAX_NESTING = 200
MAX_CALLS = 5_000
_CONTAINERS = (dict, list)
_MAX_EXPANSION = 200
_ALWAYS_EXPANDED = 300 * 1024 * 1024

TOO_LARGE = "the record is larger than the limit of 256 MB. Move its large results to files."
TOO_DEEP = f"the record is nested deeper than the limit of {MAX_NESTING} levels."
TOO_EXPANDED = f"expands past the limit of 300 MB and {_MAX_EXPANSION} times its size."


class LimitError(Exception):
    """A record is past a limit. Unlike a broken line, this refuses the whole file."""


class RefusedError(InputError):
    """A file that no format can read: it is past a limit, or in an unknown encoding."""


def allowed_expansion(size: int) -> int:
    """How large compressed data of this size may become."""
    return max(_ALWAYS_EXPANDED, _MAX_EXPANSION * size)


def check_calls(count: int, task: str | None = None) -> None:
    """Without a `task`, the calls are those found so far."""
    if count > MAX_CALLS and task is None:
        raise LimitError(f"there are more calls than the limit of {MAX_CALLS:,} a trajectory.")
    if count > MAX_CALLS:
        raise LimitError(f"task {task} has {count:,} calls, past the limit of {MAX_CALLS:,} a trajectory.")


def may_be_too_deep(text: bytes | str) -> bool:
    """False where the JSON has too few brackets for that, which is quick to see."""
    if isinstance(text, bytes):
        return text.count(b"{") + text.count(b"[") > MAX_NESTING
    return text.count("{") + text.count("[") > MAX_NESTING


def check_nesting(value: Any, text: bytes | str | None = None) -> None:
    """Raises LimitError when containers are nested past the limit. The value's JSON `text` saves time."""
    if (text is None or may_be_too_deep(text)) and nesting(value) > MAX_NESTING:
        raise LimitError(TOO_DEEP)


def nesting(value: Any) -> int:
    """How many containers deep the value goes, counted without recursion."""
    depth, level = 0, [value] if isinstance(value, _CONTAINERS) else []
    while level:
        depth += 1
        level = [
            item
            for parent in level
            for item in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(item, _CONTAINERS)
        ]
    return depth
