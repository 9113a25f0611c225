"""Reads from results what a record holds, and what a change did."""

import json
import re
from collections.abc import Iterator
from typing import Any

from inspector.core.jsontext import Path, children, compact, leaves, plain_key
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call, Trajectory
from inspector.facts.effects import is_acknowledgement
from inspector.facts.targets import names_target, target_of
from inspector.facts.tool_names import name_words
from inspector.facts.value_sources import ValueSources, is_telling

_CHANGED_ROWS = lazy_pattern(
    r"""(?:(?:affected|changed)_?rows|rows_?affected|row_?count)["']?: ?(\d{1,15})"""
    r"|^(?:UPDATE|DELETE) (\d{1,15})$",
    re.IGNORECASE,
)
_HOW_IT_WENT = lazy_pattern(r"(status|state|result|sent|ed|count|rows)$", re.IGNORECASE)
_UPDATES = frozenset("update edit modify patch".split())
_LONGEST_RESULT = 200_000


def changed_rows(call: Call) -> int | None:
    found = call.result and _CHANGED_ROWS.search(call.result, 0, 200)
    return int(found[1] or found[2]) if found else None


def reports_otherwise(known: Call, call: Call) -> bool:
    """Whether a change's result departs from that of one which is known to have worked, in how it went.

    An error can be in any words, so bare words count where the other has a record or an acknowledgement.
    """
    if not known.result or not call.result:
        return False
    ours, theirs = _fields(known.result), _fields(call.result)
    if theirs is None:
        given = (str(value) for _, value in leaves(call.arguments) if is_telling(value))
        is_about_call = is_acknowledgement(call.result) or any(value in call.result for value in given)
        is_plain = call.result.lstrip()[:1] not in "{[" and not is_about_call
        return is_plain and (ours is not None or is_acknowledgement(known.result))
    passed = [value for _, value in leaves(call.arguments)]
    return any(
        bool(value) and not (theirs[key] and isinstance(value, int)) and theirs[key] != value
        for key, value in (ours or {}).items()
        if key in theirs and _HOW_IT_WENT.search(key) and isinstance(value, str | int)
        if not (
            isinstance(value, str)
            and (" " in value or theirs[key] in passed or not value.replace("_", "").isalpha())
        )
    )


def restates(trajectory: Trajectory, sources: ValueSources, index: int, path: Path) -> bool:
    """Whether an update sets a field to the value that the latest result on its record gave for it."""
    call = trajectory.calls[index]
    if len(path) != 1 or _UPDATES.isdisjoint(name_words(call.name)) or not (target := target_of(call)):
        return False
    seen = [one.index for one in sources.holding(target, index) if one.source == "call"]
    if not seen or any(target_of(later) == target for later in trajectory.calls[seen[-1] + 1 : index]):
        return False
    try:
        records = [*_objects(json.loads((trajectory.calls[seen[-1]].result or "")[:_LONGEST_RESULT]))]
    except (ValueError, RecursionError):
        return False
    own = [
        one for one in records if any(names_target(plain_key(key)) and str(one[key]) == target for key in one)
    ]
    return (
        len(own) == 1 and path[0] in own[0] and compact(own[0][path[0]]) == compact(call.arguments[path[0]])
    )


def _fields(result: str) -> dict[str, Any] | None:
    try:
        value = json.loads(result[:_LONGEST_RESULT])
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _objects(value: Any) -> Iterator[dict[Any, Any]]:
    if isinstance(value, dict):
        yield value
    for _, child in children(value):
        yield from _objects(child)
