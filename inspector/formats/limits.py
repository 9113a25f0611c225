"""How large a record may be."""

from typing import Any

MAX_RECORD_BYTES = 256 * 1024 * 1024
MAX_NESTING = 200
MAX_CALLS = 5_000

TOO_LARGE = "the record is larger than the limit of 256 MB. Move its large results to files."
TOO_DEEP = f"the record is nested deeper than the limit of {MAX_NESTING} levels."


class LimitError(Exception):
    """A record is past a limit. Unlike a broken line, this refuses the whole file."""


def check_nesting(value: Any) -> None:
    """Raises LimitError when containers are nested past the limit."""
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_NESTING):
        level = [
            item
            for parent in level
            for item in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(item, dict | list)
        ]
        if not level:
            return
    raise LimitError(TOO_DEEP)
