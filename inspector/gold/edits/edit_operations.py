"""The changes that people make to a record. Each takes the record last, changes it and returns it."""

import json
from contextlib import suppress
from copy import deepcopy
from typing import Any

from inspector.core.errors import InputError, reason
from inspector.core.jsontext import Path, pointer
from inspector.core.trajectory import Call
from inspector.gold.edits.change import Record
from inspector.gold.json_style import json_text, restyled_text, typed_value

ABSENT: Any = object()
"""As a value, deletes the argument."""

_TEXT_FIELDS = ("question", "prompt", "final_reply")


def patch(operations: Any, record: Record) -> Any:
    """Applies an RFC 6902 patch, exactly: steps are not renumbered."""
    import jsonpatch

    if not isinstance(operations, list):
        raise InputError(
            'a patch should be a list, such as [{"op": "replace", "path": "/question", "value": "…"}].'
        )
    for number, operation in enumerate(operations, 1):
        try:
            record = jsonpatch.JsonPatch([deepcopy(operation)]).apply(record, in_place=True)
        except Exception as error:  # The library lets Python's own errors through for a malformed operation.
            where = f" ({operation.get('op')} {operation.get('path')})" if isinstance(operation, dict) else ""
            cause = reason(error).partition(" in {")[0][:200]
            raise InputError(
                f"operation {number}{where} of the patch failed: {cause}. Nothing was changed."
            ) from None
    return record


def set_field(name: str, value: Any, record: Record) -> Record:
    record[name] = value
    return record


def set_images(value: str | list[str], record: Record) -> Record:
    """Sets `image`, or `images` in a record that uses that name."""
    if not all(isinstance(one, str) for one in (value if isinstance(value, list) else [value])):
        raise InputError("the image should be a path, or a list of paths.")
    record["images" if record.get("images") and not record.get("image") else "image"] = value
    return record


def set_result(index: int, result: str, is_error: bool | None, record: Record) -> Record:
    """Stores a call's result. One that was stored as JSON stays so if it can. ABSENT deletes it."""
    call = call_at(record, index)
    if result is ABSENT:
        call.pop("result", None)
        call.pop("is_error", None)
        return record
    value: Any = result
    if not isinstance(call.get("result"), str | None):
        with suppress(ValueError):
            value = typed_value(result)
    call["result"] = value
    if is_error is not None and (is_error or "is_error" in call):
        call["is_error"] = is_error
    return record


def set_tool(index: int, name: str, record: Record) -> Record:
    call_at(record, index)["name"] = name.strip()
    return record


def set_argument(index: int, path: Path, value: Any, record: Record) -> Record:
    """Sets one value, or all arguments for an empty path. Arguments stored as a JSON string stay one."""
    call = call_at(record, index)
    written: Any = call.get("arguments")
    if not path:
        call["arguments"] = deepcopy(value)
        return record
    try:
        arguments = typed_value(written.strip() or "{}") if isinstance(written, str) else written or {}
        holder = arguments
        for part in path[:-1]:
            holder = holder.setdefault(part, {}) if isinstance(holder, dict) else holder[part]
        if value is ABSENT:
            del holder[path[-1]]
        elif isinstance(holder, list) and int(path[-1]) >= len(holder):
            holder.append(deepcopy(value))
        else:
            holder[path[-1]] = deepcopy(value)
    except (ValueError, LookupError, TypeError):
        raise InputError(f"the arguments have no place {pointer(path)}.") from None
    is_text = isinstance(written, str)
    call["arguments"] = restyled_text(written.strip() or "{}", arguments) if is_text else arguments
    return record


def add_call(step: int, call: Call, record: Record) -> Record:
    """Adds the call as a new step at that place, which counts from 0."""
    steps = record["steps"] = record.get("steps") or []
    steps.insert(step, _step(record, [{"name": call.name, "arguments": deepcopy(call.arguments or {})}]))
    return renumber(record)


def duplicate_call(index: int, record: Record) -> Record:
    """Adds a call of the same tool with the same arguments, behind it in its step."""
    step, position = _place(record, index)
    call = {name: value for name, value in call_at(record, index).items() if name in ("name", "arguments")}
    record["steps"][step]["calls"].insert(position + 1, deepcopy(call))
    return renumber(record)


def replace_call(index: int, call: Call, record: Record) -> Record:
    """Puts another call in a call's place, with its result if the old call stored one."""
    old = call_at(record, index)
    old |= {"name": call.name, "arguments": deepcopy(call.arguments or {})}
    if "result" in old:
        set_result(index, ABSENT if call.result is None else call.result, bool(call.is_error), record)
    return record


def delete_call(index: int, record: Record) -> Record:
    step, position = _place(record, index)
    del record["steps"][step]["calls"][position]
    return _without_emptied(step, record)


def delete_step(step: int, record: Record) -> Record:
    """Deletes a step, which counts from 0, with all its calls."""
    steps = record.get("steps") or []
    if not 0 <= step < len(steps):
        raise InputError(f"there is no step {step + 1}: the task has {len(steps)}.")
    del steps[step]
    return renumber(record)


def move_call(index: int, to_step: int, record: Record) -> Record:
    """Moves a call to another step, which counts from 0. Just past either end, a new step is made."""
    steps, (step, position) = record["steps"], _place(record, index)
    if not -1 <= to_step <= len(steps):
        raise InputError(f"there is no step {to_step + 1}: the task has {len(steps)}.")
    if to_step == step or (
        to_step in (-1, len(steps)) and abs(to_step - step) == 1 == len(steps[step]["calls"])
    ):
        return record
    call = steps[step]["calls"].pop(position)
    if to_step in (-1, len(steps)):
        steps.insert(max(0, to_step), _step(record, [call]))
        return _without_emptied(step + (to_step < 0), record)
    calls = steps[to_step]["calls"] = steps[to_step].get("calls") or []
    calls.insert(0 if to_step > step else len(calls), call)
    return _without_emptied(step, record)


def split_step(index: int, record: Record) -> Record:
    """The call and those behind it in its step become the next step. A step's first call stays alone."""
    step, position = _place(record, index)
    calls = record["steps"][step]["calls"]
    if len(calls) < 2:
        raise InputError(f"step {step + 1} has one call, so there is nothing to split.")
    record["steps"].insert(step + 1, _step(record, calls[max(1, position) :]))
    del calls[max(1, position) :]
    return renumber(record)


def swap_steps(step: int, record: Record) -> Record:
    """The step, which counts from 0, changes places with the next."""
    steps = record.get("steps") or []
    if not 0 <= step < len(steps) - 1:
        raise InputError(f"no step follows step {step + 1}, so there is nothing to swap it with.")
    steps[step], steps[step + 1] = steps[step + 1], steps[step]
    return renumber(record)


def merge_steps(step: int, record: Record) -> Record:
    """The step, which counts from 0, takes in the next. Its other fields stay; texts and lists are joined."""
    steps = record.get("steps") or []
    if not 0 <= step < len(steps) - 1:
        raise InputError(f"no step follows step {step + 1}, so there is nothing to merge.")
    first, second = steps[step], steps.pop(step + 1)
    for name, value in second.items():
        if name == "calls" or (isinstance(value, list) and isinstance(first.get(name), list)):
            first[name] = (first.get(name) or []) + (value or [])
        elif first.get(name) is None:
            first[name] = value
        elif (
            name != "step"
            and isinstance(value, str)
            and isinstance(first.get(name), str)
            and first[name] != value
        ):
            first[name] = f"{first[name]}\n\n{value}".strip()
    return renumber(record)


def replace_text(old: str, new: str, record: Record) -> Record:
    """Replaces in tool names, arguments, the question and the reply. A number changes only as a whole."""
    if not old:
        raise InputError("the text to replace is empty.")
    for name in _TEXT_FIELDS:
        if isinstance(record.get(name), str):
            record[name] = record[name].replace(old, new)
    for step in record.get("steps") or ():
        for call in step.get("calls") or ():
            call |= {name: _replaced(call[name], old, new) for name in ("name", "arguments") if name in call}
    return record


def renumber(record: Record) -> Record:
    """Brings the step numbers and the counters that the record has up to date."""
    for number, step in enumerate(record.get("steps") or (), 1):
        if "step" in step and str(step["step"]) != str(number):
            step["step"] = number
    return record | {name: value for name, value in counters(record).items() if name in record}


def counters(record: Record) -> dict[str, int]:
    sizes = [len(step.get("calls") or ()) for step in record.get("steps") or ()]
    return {"num_step": len(sizes), "max_num_concurrent": max(sizes, default=0)}


def _replaced(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {key: _replaced(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_replaced(item, old, new) for item in value]
    if isinstance(value, str):
        # JSON within a string may spell the text with escapes, and the new text may need some.
        inner = _json_within(value)
        if inner is not None and (changed := restyled_text(value, _replaced(inner, old, new))) != value:
            return changed
        return value.replace(old, new)
    if old not in (json.dumps(value), json_text(value)):
        return value
    try:
        return typed_value(new)
    except ValueError:
        return new


def _json_within(text: str) -> Any:
    """The object or list that a string holds as JSON, else None."""
    try:
        return typed_value(text) if text.lstrip().startswith(("{", "[")) else None
    except ValueError:
        return None


def _place(record: Record, index: int) -> tuple[int, int]:
    for number, step in enumerate(record.get("steps") or ()):
        if index < (size := len(step.get("calls") or ())):
            return number, index
        index -= size
    raise InputError("the call is no longer there.")


def call_at(record: Record, index: int) -> Record:
    """The call as it is written in the record, to be changed in place."""
    step, position = _place(record, index)
    call: Record = record["steps"][step]["calls"][position]
    return call


def _step(record: Record, calls: list[Record]) -> Record:
    numbered = not record["steps"] or "step" in record["steps"][0]
    return {"step": 0, "calls": calls} if numbered else {"calls": calls}


def _without_emptied(step: int, record: Record) -> Record:
    steps = record["steps"]
    if not steps[step]["calls"]:
        if len(steps) > 1 and steps[step].keys() - {"step", "calls"}:
            return merge_steps(min(step, len(steps) - 2), record)
        del steps[step]
    return renumber(record)
