"""Whether a value keeps a rule: a choice, a pattern, a range, a tolerance or a required text."""

import math
from typing import TYPE_CHECKING, Any

from inspector.core.errors import InputError
from inspector.core.jsontext import as_number, compact
from inspector.core.text.safe_text import one_line

if TYPE_CHECKING:
    from inspector.core.rules import ValueRule

_PATTERN_SECONDS = 1


def keeps(rule: "ValueRule", value: Any, gold: Any = None) -> bool | None:
    """None where a rule on numbers meets something else. Raises InputError for a pattern that is too slow."""
    if rule.one_of and not any(is_same_choice(one, value) for one in rule.one_of):
        return False
    text = as_text(value)
    if not all(one.casefold() in text.casefold() for one in rule.contains):
        return False
    if rule.pattern and not _matches(rule.pattern, text):
        return False
    if rule.min is None and rule.max is None and rule.within is None:
        return True
    if (number := as_number(value)) is None:
        return None
    if (rule.min is not None and number < rule.min) or (rule.max is not None and number > rule.max):
        return False
    if rule.within is None:
        return True
    if (centre := as_number(gold) if rule.near is None else rule.near) is None:
        return None
    return (gap := abs(number - centre)) <= rule.within or math.isclose(gap, rule.within)


def is_same_choice(one: Any, other: Any) -> bool:
    """A log may write 17 as "17" or 17.0. Two texts must be equal, since "017" may be another id."""
    if isinstance(one, str) and isinstance(other, str):
        return one == other
    if isinstance(one, float) or isinstance(other, float):
        return as_number(one) is not None and as_number(one) == as_number(other)
    return as_text(one) == as_text(other)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else compact(value)


def described(rule: "ValueRule") -> str:
    """What follows the argument's name: `is at least 0 and is at most 500`."""
    centre = "the gold's" if rule.near is None else figure(rule.near)
    parts = [
        rule.one_of and f"is {' or '.join(map(as_text, rule.one_of))}",
        rule.pattern and f"matches {rule.pattern}",
        *(f"contains “{text}”" for text in rule.contains),
        rule.min is not None and f"is at least {figure(rule.min)}",
        rule.max is not None and f"is at most {figure(rule.max)}",
        rule.within is not None and f"is within {figure(rule.within)} of {centre}",
    ]
    return one_line(" and ".join(part for part in parts if isinstance(part, str)), 200)


def figure(number: float) -> str:
    return f"{number:,.10g}"


def _matches(pattern: str, text: str) -> bool:
    import regex  # Unlike `re`, it can be given a time limit.

    try:
        return regex.search(pattern, text, timeout=_PATTERN_SECONDS) is not None
    except (TimeoutError, MemoryError):
        raise InputError(
            f"the pattern `{one_line(pattern, 200)}` was stopped after {_PATTERN_SECONDS} s on a value of "
            f"{len(text):,} characters. Write it without a repeat inside a repeat."
        ) from None
