"""Turns the differences between two paired calls into mistakes and doubts."""

from collections.abc import Sequence
from typing import Any

from inspector.core.jsontext import Path, pointer
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.results import CallPair, Mistake
from inspector.diagnosis.wording import (
    argument_name,
    call_named,
    call_place,
    capitalised,
    difference_clause,
    ended,
    last_key,
    listed,
    shown,
)
from inspector.facts.targets import targets
from inspector.values.differences import Difference
from inspector.values.geometry import shape_of
from inspector.values.leeway import accepted_at

_SHORT_TEXT_WORDS = 4
_SHORT_LIST = 6


def wrong_values(attempt: AttemptAndGold, pair: CallPair) -> list[tuple[Mistake, bool]]:
    """Each wrong value, with whether it is in doubt. A box is one value, and so are two swapped ones."""
    arguments = attempt.gold.calls[pair.gold].arguments
    groups: dict[object, list[Difference]] = {}
    for one in pair.differences:
        if not one.is_harmless:
            groups.setdefault(_group_of(one, arguments), []).append(one)
    return [(_mistake(attempt, pair, group), all(one.doubtful for one in group)) for group in groups.values()]


def _group_of(one: Difference, arguments: Any) -> object:
    if one.gold_path and one.model_path:
        shape = shape_of(_at(arguments, one.gold_path[:-1]), one.gold_path[:-1])
        if shape and one.gold_path[-1] in shape.fields:
            return "shape", one.gold_path[:-1]
        if one.note.startswith("exchanged with "):
            return frozenset({pointer(one.path), one.note.removeprefix("exchanged with ")})
    if one.path and isinstance(one.path[-1], int):
        return one.kind, one.path[:-1]
    return one.gold_path, one.model_path


def _mistake(attempt: AttemptAndGold, pair: CallPair, group: Sequence[Difference]) -> Mistake:
    first, call = group[0], attempt.model.calls[pair.model]
    label, summary, remark = f"wrong {last_key(first.path)}", difference_clause(first), ""
    if first.model_path is None or first.gold_path is None:
        label = f"{'missing' if first.model_path is None else 'extra'} {last_key(first.path)}"
    shape = shape_of(_at(attempt.gold.calls[pair.gold].arguments, first.path[:-1]), first.path[:-1])
    if shape and first.model_path and first.gold_path and first.path[-1] in shape.fields:
        label, remark = f"wrong {shape.kind}", f" ({first.note})"
        if len(group) > 1:
            ours, theirs = (
                ", ".join(f"{one.path[-1]} {shown(side(one))}" for one in group) for side in (_gold, _model)
            )
            where = f" in {argument_name(first.model_path[:-1])}" if len(first.model_path) > 1 else ""
            summary = f"the {shape.kind}{where} has {theirs}, where the gold has {ours}"
    elif first.note.startswith("exchanged with ") and len(group) == 2:
        label = f"swapped {last_key(first.path)}"
        names = [argument_name(one.model_path or one.path) for one in group]
        summary = f"{names[0]} and {names[1]} are swapped: {difference_clause(first)}"
    elif whole := _whole_lists(attempt, pair, first):
        summary = whole
    elif len(group) > 1:
        summary = _list_clause(group)
    elif isinstance(first.gold, str) and isinstance(first.model, str) and _is_worth_saying(first):
        remark = f" ({first.note})"
    if others := [
        shown(one) for one in accepted_at(attempt.call_demands[pair.gold], first.path) if one not in ("", [])
    ]:
        remark += f". The gold also accepts {listed(others)}" if len(group) == 1 else ""
    outputs = {made.name for made in attempt.model_things.made.get(pair.model, ())}
    acted_on = [
        name
        for name in targets(call)[:1]
        if all(name not in str(one.model) for one in group) and name not in outputs
    ]
    where = f"{call_named(attempt.model, pair.model)}{f' on {shown(acted_on[0])}' if acted_on else ''}"
    return Mistake(
        "wrong-value",
        label,
        summary,
        ended(capitalised(f"in {where}, {summary}{remark}")),
        attempt.gold.calls[pair.gold].name,
        pair.gold,
        pair.model,
        call_place(attempt.model, pair.model),
        first.path,
        first.gold,
        first.model,
        differences=tuple(group),
    )


def _whole_lists(attempt: AttemptAndGold, pair: CallPair, one: Difference) -> str:
    """Two short lists of numbers that differ in length, where `lacks 1 and 1` would say little."""
    path = one.path[:-1]
    lists = (
        _at(attempt.model.calls[pair.model].arguments, path),
        _at(attempt.gold.calls[pair.gold].arguments, path),
    )
    is_short = all(
        isinstance(items, list)
        and len(items) <= _SHORT_LIST
        and all(type(item) in (int, float) for item in items)
        for items in lists
    )
    if not is_short or None not in (one.gold_path, one.model_path):
        return ""
    return f"{argument_name(path)} is {shown(lists[0])}, where the gold has {shown(lists[1])}"


def _list_clause(group: Sequence[Difference]) -> str:
    """Words several differences of one kind between two lists."""
    first = group[0]
    name = argument_name((first.model_path or first.path)[:-1])
    if first.model_path is None:
        return f"{name} lacks {listed([shown(one.gold) for one in group])}"
    if first.gold_path is None:
        return f"{name} also holds {listed([shown(one.model) for one in group])}, which the gold does not"
    theirs, ours = (listed([shown(side(one)) for one in group]) for side in (_model, _gold))
    return f"{name} holds {theirs}, where the gold has {ours}"


def _is_worth_saying(one: Difference) -> bool:
    """Whether the note on two texts tells more than the texts do, which it does not for short ones."""
    words = len(one.gold.split())
    if one.note.startswith("“"):
        return words > _SHORT_TEXT_WORDS
    return words > 1 and (one.doubtful or one.note.startswith(("only one", "the two sides", "the question")))


def _gold(one: Difference) -> Any:
    return one.gold


def _model(one: Difference) -> Any:
    return one.model


def _at(value: Any, path: Path) -> Any:
    """The value at a path, or None if there is none."""
    try:
        for part in path:
            value = value[part]
    except (LookupError, TypeError):
        return None
    return value
