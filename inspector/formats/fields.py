"""Reads the fields of JSON that someone else wrote, whatever type each turns out to have."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec

from inspector.formats.limits import TOO_DEEP, LimitError, check_nesting

Record = dict[str, Any]

_TYPE_NAMES = {dict: "an object", list: "a list", str: "a string", bool: "true or false", type(None): "null"}
# The year 5138 in seconds. A later time is in a smaller unit.
_LATEST_TIME = 1e11


class ShapeError(Exception):
    """Valid JSON that does not have the shape of a record."""


def type_name(value: Any) -> str:
    return _TYPE_NAMES.get(type(value), "a number")


def require(value: Any, kind: type, what: str) -> None:
    if not isinstance(value, kind):
        raise ShapeError(f"{what} should be {_TYPE_NAMES[kind]}, but is {type_name(value)}.")


def as_list(value: Any, what: str) -> list[Any]:
    """The list, or an empty one for null. Anything else is an error."""
    if value is None:
        return []
    require(value, list, what)
    return list(value)


def list_at(holder: Any, *names: str) -> list[Any]:
    """The list in an optional field, or an empty one."""
    value = first(holder, *names)
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    """A string as it is, null as nothing, and any other value as its JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def as_bool(value: Any) -> bool | None:
    """True or false, also when written as 1, 0, "true" or "False". None for anything else."""
    if value is None or isinstance(value, bool):
        return value
    try:
        return msgspec.convert(whole(value), bool, strict=False)
    except (msgspec.ValidationError, UnicodeError):
        return None


def whole(value: Any) -> Any:
    """7.0 as 7: data frames write whole numbers so once a column has a gap."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def first(holder: Any, *names: str) -> Any:
    """The first of these fields that is there and not null."""
    if isinstance(holder, dict):
        for name in names:
            if (value := holder.get(name)) is not None:
                return value
    return None


def text_at(holder: Any, *names: str) -> str:
    """The first of these fields that is there, as text."""
    for name in names if isinstance(holder, dict) else ():
        if (value := holder.get(name)) is not None:
            return value if type(value) is str else as_text(whole(value))
    return ""


def count_at(holder: Any, *names: str) -> int | None:
    """The first of these fields that is there, if it is a whole number."""
    if (value := first(holder, *names)) is None or type(value) is int:
        return value
    if isinstance(value, str) and value.isdecimal() and len(value) < 19:
        return int(value)
    return value if type(value := whole(value)) is int else None


def amount_at(holder: Any, *names: str) -> float | None:
    """The first of these fields that is there, if it is a finite number that is not negative."""
    return None if (value := first(holder, *names)) is None else as_amount(value)


def as_amount(value: Any) -> float | None:
    """A finite number that is not negative, also when written as text. None for anything else."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = float(value)
    return float(value) if type(value) in (int, float) and 0 <= value < 1e300 else None


def time_at(holder: Any, *names: str) -> float | None:
    return as_time(first(holder, *names))


def as_time(value: Any) -> float | None:
    """Seconds since 1970, from ISO 8601 text or a number of seconds, milliseconds or less."""
    if isinstance(value, str):
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(value)
            seconds = time.replace(tzinfo=time.tzinfo or UTC).timestamp()
            return seconds if 0 < seconds < _LATEST_TIME else None
    if type(value) not in (int, float) or not 0 < value < 1e300:
        return None
    while value >= _LATEST_TIME:
        value /= 1000
    return float(value)


def without(holder: Record, *names: str) -> Record:
    return {name: value for name, value in holder.items() if name not in names}


def filled(**fields: Any) -> Record:
    """The fields that are neither null nor empty."""
    return {name: value for name, value in fields.items() if value or value == 0}


def decoded(value: Any) -> Any:
    """The object or list that a string spells; anything else as it is."""
    if not isinstance(value, str) or not value[:100].lstrip().startswith(("{", "[")):
        return value
    try:
        inner = json.loads(value)
    except (ValueError, RecursionError):
        return value
    check_nesting(inner, value)
    return inner


def decode_arguments(value: Any) -> Any:
    """A string that holds a JSON object as that object; anything else as it is."""
    if not isinstance(value, str):
        return value
    try:
        inner = json.loads(value) if value.strip() else {}
    except ValueError:
        return value
    except RecursionError:
        raise LimitError(TOO_DEEP) from None
    check_nesting(inner, value)
    return inner if isinstance(inner, dict) else value
