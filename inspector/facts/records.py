"""Reads from results what a record holds, and what a change did."""

import json
import re
from collections.abc import Iterator
from typing import Any

from inspector.core.jsontext import Path, children, compact, key_of, leaves, plain_key
from inspector.core.text.embedded_images import fold_images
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
_WORDS = lazy_pattern(r"[A-Za-z_ -]{1,40}")
_ISSUED_KEY = lazy_pattern(r"(ref|reference|confirmation|pnr|locator|token|etag|hash|sha|cursor)$")
_PLAIN_WORD = lazy_pattern(r"(?<![\w/.=-])[a-z]{4,}(?![\w/-]|\.\w)")
_NOTHING_FOUND = lazy_pattern(
    r'\W*(0|false|no \w+( \w+)?( found)?)?\W*|\{("\w+": ?(\[\]|0|null|""),? ?)+\}', re.I
)
_UPDATES = frozenset("update edit modify patch".split())
_MOST_FURTHER_WORDS = 3
_DEEPEST_COMPARED = 20
_LONGEST_TEXT = 20_000
_LONGEST_RESULT = 200_000


def changed_rows(call: Call) -> int | None:
    found = call.result and _CHANGED_ROWS.search(call.result, 0, 200)
    return int(found[1] or found[2]) if found else None


def finds_nothing(result: str | None) -> bool:
    return result is not None and len(result) < 200 and _NOTHING_FOUND.fullmatch(result) is not None


def reports_otherwise(known: Call, call: Call) -> bool:
    """Whether a change's result departs from that of one which is known to have worked, in what happened.

    Ids, times and running totals differ from run to run, and do not count.
    """
    if not known.result or not call.result:
        return False
    ours, theirs = _parsed(known.result), _parsed(call.result)
    if theirs is None:
        return _says_otherwise(known, call, is_record=ours is not None)
    if _has_other_keys(ours, theirs) and not is_acknowledgement(known.result):
        return True
    asked, passed = ({_plain(value) for _, value in leaves(one.arguments)} - {""} for one in (known, call))
    return any(
        _plain(now) not in passed and (_plain(was) in asked or _is_other_outcome(key_of(path), was, now))
        for path, was, now in _unlike_values(ours, theirs)
    )


def other_fields(known: Call, call: Call) -> Iterator[tuple[Path, Any, Any]]:
    """Each field that both results have with unlike values. Lists of unlike length are one such value."""
    return _unlike_values(_parsed(known.result or ""), _parsed(call.result or ""))


def _unlike_values(was: Any, now: Any, path: Path = ()) -> Iterator[tuple[Path, Any, Any]]:
    """Two results that are not both objects or both lists have no fields in common."""
    if len(path) > _DEEPEST_COMPARED or (not path and type(was) is not type(now)):
        return
    if isinstance(was, dict) and isinstance(now, dict):
        for key in (key for key in was if key in now):
            yield from _unlike_values(was[key], now[key], (*path, key))
    elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        # Plain items may come in any order. Records keep theirs, since fresh ids would shuffle them.
        for n, (a, b) in enumerate(zip(sorted(was, key=_plain), sorted(now, key=_plain), strict=True)):
            yield from _unlike_values(a, b, (*path, n))
    elif was != now:
        yield path, was, now


def _plain(item: Any) -> str:
    """A single value as JSON, and nothing for a list or an object."""
    return "" if isinstance(item, dict | list) else compact(item)


def _has_other_keys(ours: Any, theirs: Any) -> bool:
    """Whether it is another sort of record: it lacks a field, and has several of its own."""
    are_records = isinstance(ours, dict) and isinstance(theirs, dict)
    return are_records and bool(ours.keys() - theirs.keys()) and len(theirs.keys() - ours.keys()) > 1


def _is_other_outcome(key: str, was: Any, now: Any) -> bool:
    """Another word or truth value, another number of items, or zero on one side only."""
    if isinstance(was, str) and isinstance(now, str):
        return (
            not names_target(key) and not _ISSUED_KEY.search(key) and all(map(_WORDS.fullmatch, (was, now)))
        )
    return isinstance(was, bool | list) or (isinstance(was, int | float) and bool(was) != bool(now))


def _says_otherwise(known: Call, call: Call, is_record: bool) -> bool:
    """An error can be in any words, so any text counts but an acknowledgement or the known words."""
    ours, theirs = known.result or "", call.result or ""
    if is_acknowledgement(theirs) or theirs.lstrip()[:1] in "{[":
        return False
    if is_record:
        return True
    if is_acknowledgement(ours):
        return not any(str(value) in theirs for _, value in leaves(call.arguments) if is_telling(value))
    was, now = (_words(one.result or "") - _words(compact(one.arguments)) for one in (known, call))
    # A long text, such as a live page, always has a few other words.
    return len(now - was) > max(len(now) // 5, 0 if was - now else _MOST_FURTHER_WORDS)


def _words(text: str) -> set[str]:
    return set(_PLAIN_WORD.findall(fold_images(text[:_LONGEST_TEXT]).lower()))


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


def _parsed(result: str) -> dict[str, Any] | list[Any] | None:
    try:
        value = json.loads(result[:_LONGEST_RESULT])
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict | list) else None


def _objects(value: Any) -> Iterator[dict[Any, Any]]:
    if isinstance(value, dict):
        yield value
    for _, child in children(value):
        yield from _objects(child)
