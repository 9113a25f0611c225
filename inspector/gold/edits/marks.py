"""The changes that loosen what the gold demands. `core.demands` describes how they are stored.

Like those of `revisions`, each takes the record last, changes it and returns it.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from typing import Any

from inspector.core.demands import KEY, Effect
from inspector.core.errors import InputError
from inspector.core.jsontext import Path, compact, pointer
from inspector.core.trajectory import Key
from inspector.formats.fields import decode_arguments
from inspector.formats.run import Run
from inspector.gold.edits.change import Edit, Record, revise
from inspector.gold.edits.edit_operations import call_at
from inspector.values.differences import Difference


def accept_value(index: int, place: str, value: Any, record: Record) -> Record:
    """Makes a value right too, at a JSON Pointer into the call's arguments."""
    with _marks_of(call_at(record, index)) as marks:
        values = _member(_member(marks, "accepted", dict), place, list)
        if compact(value) not in map(compact, values):
            values.append(deepcopy(value))
    return record


def withdraw_value(index: int, place: str, value: Any, record: Record) -> Record:
    """Takes an accepted value back."""
    with _marks_of(call_at(record, index)) as marks:
        accepted = _member(marks, "accepted", dict)
        for own in [own for own in accepted if own in (place, place[1:])]:
            accepted[own] = [one for one in accepted[own] if compact(one) != compact(value)]
            if not accepted[own]:
                del accepted[own]
    return record


def accept_differences(index: int, found: Iterable[Difference], model: Any, record: Record) -> Record:
    """Makes right whatever a model's call has in these places. `model` is that call's arguments.

    Values that differ together, as two swapped ones do, are right only together.
    """
    found = list(found)
    if len(found) > 1 and all(one.gold_path and one.model_path for one in found):
        arguments = deepcopy(decode_arguments(call_at(record, index).get("arguments")))
        for one in found:
            _value_at(arguments, one.path[:-1])[one.path[-1]] = deepcopy(one.model)
        with _marks_of(call_at(record, index)) as marks:
            if arguments not in (accepted := _member(marks, "accepted_arguments", list)):
                accepted.append(arguments)
        return record
    for one in found:
        if not one.path:
            raise InputError("the model's arguments are no object, so they cannot be accepted.")
        if isinstance(one.path[-1], int) and None in (one.gold_path, one.model_path):
            # An item more or fewer makes another list.
            whole = one.path[:-1]
            accept_value(index, pointer(whole), _value_at(model, whole), record)
        elif one.gold_path and (one.model_path is None or one.kind == "renamed"):
            set_argument_optional(index, pointer(one.gold_path), True, record)
            if one.model_path:
                accept_value(index, pointer((*one.gold_path[:-1], one.model_path[-1])), one.model, record)
        else:
            accept_value(index, pointer(one.path), one.model, record)
    return record


def set_call_optional(index: int, optional: bool, record: Record) -> Record:
    with _marks_of(call_at(record, index)) as marks:
        marks["optional"] = optional
    return record


def demand_inside(index: int, box: Sequence[float] | None, record: Record) -> Record:
    """Adds a region in which the model's point is right. None takes all regions back."""
    with _marks_of(call_at(record, index)) as marks:
        boxes = _member(marks, "inside", list)
        boxes[:] = [*(one for one in boxes if one != list(box)), list(box)] if box else []
    return record


def let_call_fail(index: int, record: Record) -> Record:
    with _marks_of(call_at(record, index)) as marks:
        marks["may_fail"] = True
    return record


def set_argument_optional(index: int, place: str, optional: bool, record: Record) -> Record:
    with _marks_of(call_at(record, index)) as marks:
        places = _member(marks, "optional_arguments", list)
        if not optional:
            places[:] = [one for one in places if one not in (place, place[1:])]
        elif place not in places and place[1:] not in places:
            places.append(place)
    return record


def set_effect(tool: str, effect: Effect | None, record: Record) -> Record:
    """Says whether a tool only reads. None leaves that to the rules again."""
    with _marks_of(record) as marks:
        effects = _member(marks, "effects", dict)
        if effect:
            effects[tool] = effect
        else:
            effects.pop(tool, None)
    return record


def effect_edit(gold: Run, keys: Iterable[Key], tool: str, effect: Effect | None) -> Edit:
    words = {"reads": "only reads", "changes": "changes something", None: "is left to the rules"}[effect]
    return revise(gold, keys, f"{tool} {words}", partial(set_effect, tool, effect))


def tasks_calling(tool: str, gold: Run, runs: Sequence[Run]) -> list[Key]:
    """The gold's tasks in which the gold or one of the runs calls the tool."""
    found = {
        gold.key_for(key)
        for file in (gold, *runs)
        for key in file.summaries
        if any(call.name == tool for call in file.trajectory(key).calls)
    }
    return [key for key in gold.summaries if key in found]


@contextmanager
def _marks_of(holder: Record) -> Iterator[dict[str, Any]]:
    """The marks of a call or a record, to be changed. Those that end up empty are removed."""
    marks = _member(holder, KEY, dict)
    yield marks
    for name in [name for name, value in marks.items() if not value]:
        del marks[name]
    if not marks:
        del holder[KEY]


def _member(holder: Record, name: str, kind: type[Any]) -> Any:
    if holder.get(name) is None:
        holder[name] = kind()
    if not isinstance(holder[name], kind):
        raise InputError(f"the record's `{name}` is malformed. Mend it first, as with `edit --editor`.")
    return holder[name]


def _value_at(value: Any, path: Path) -> Any:
    try:
        for part in path:
            value = value[part]
    except (LookupError, TypeError):
        raise InputError(f"the model's call has nothing at {pointer(path)}.") from None
    return value
