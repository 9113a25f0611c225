"""Opens Python values as a run: messages, records, trajectories, or a plain list of calls."""

import io
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from inspector.core.demands import CallDemands, TaskDemands
from inspector.core.errors import InputError
from inspector.core.storage.disk import json_bytes
from inspector.core.trajectory import Call, Key, Step, Trajectory, Turn
from inspector.formats.fields import Record, decode_arguments, filled
from inspector.formats.files.source import Source
from inspector.formats.foreign import NoTrajectoryError, open_any
from inspector.formats.opening import ReadOptions
from inspector.formats.registry import NATIVE
from inspector.formats.repeated_ids import RunView
from inspector.formats.run import Run

_NAME_KEYS = ("name", "tool")
_ARGUMENT_KEYS = ("arguments", "args", "input", "kwargs", "parameters")
_KEPT_KEYS = ("result", "is_error", "seconds", "by_user", "demands")
_CALL_KEYS = {*_NAME_KEYS, *_ARGUMENT_KEYS, *_KEPT_KEYS, "function", "id", "call_id", "type", "index"}
_ROLES = {"agent": "assistant"}


class _RunInMemory(RunView):
    """A run made of Python values. It counts as native, so that it is never joined with other runs."""

    def __init__(self, read: Run, given_id: str | None) -> None:
        """`given_id` is for the only attempt, which has no id of its own."""
        entries = read.entries
        if given_id is not None:
            [only] = entries
            entries = [only.under(only.summary.key._replace(id=given_id))]
        super().__init__(read, entries)
        self.unnamed = read.unnamed if given_id is None else frozenset([given_id])
        self.format, self._parsed = NATIVE, dict[Key, Trajectory]()

    def record(self, key: Key) -> Record:
        return super().record(key) | {"id": key.id}

    def trajectory(self, key: Key) -> Trajectory:
        if key not in self._parsed:
            self._parsed[key] = super().trajectory(key)
        return self._parsed[key]


def open_value(value: object, name: str, reading: ReadOptions, task: str) -> Run:
    """`name` stands for the file in messages. A single attempt without an id gets `task` as its id."""
    path = Path(f"<{name}>")
    plain = _as_json(value, path)
    lacks_id = isinstance(plain, dict) and "steps" in plain and not plain.keys() & {"id", "schema_version"}
    source = Source(path, held=io.BytesIO(json_bytes({"id": task} | plain if lacks_id else plain)))
    try:
        read = open_any(source, reading.strict, reading.format)
    except NoTrajectoryError as error:
        advice = 'In a list of calls, each is ("name", {…}) or {"name": …, "arguments": {…}}.'
        raise InputError(f"{error}\n{advice}") from None
    return _RunInMemory(read, task if len(read.entries) == 1 and (lacks_id or read.unnamed) else None)


def _as_json(value: object, path: Path) -> Any:
    """The value as a file would hold it. A list of calls becomes a native record."""
    try:
        plain = to_jsonable_python(
            _with_records(value), exclude_none=True, bytes_mode="base64", fallback=_own_record
        )
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: this cannot be read as JSON data: {error}") from None
    if not isinstance(plain, dict | list):
        kind = type(value).__name__
        raise InputError(f"{path}: expected a path, messages, records or calls, but got {kind}.")
    if (steps := _steps(plain)) is not None:
        # As gold, a plain list says nothing but that these calls are to be made.
        return {"steps": steps, "demands": {"calls": "all"}}
    # As one item, a conversation is recognised once, and not message by message.
    is_conversation = isinstance(plain, list) and all(
        isinstance(one, dict) and "role" in one for one in plain
    )
    return [plain] if is_conversation else plain


def _with_records(value: object, depth: int = 0) -> object:
    """With this package's own values, and calls given as (name, arguments), spelt as in a native record."""
    if isinstance(value, Trajectory | Step | Call):
        return _own_record(value)
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], str):
        return {"name": value[0], "arguments": value[1]}
    if isinstance(value, list | tuple | Iterator) and depth < 2:
        return [_with_records(item, depth + 1) for item in value]
    return dict(value) if isinstance(value, Mapping) else value


def _own_record(value: object) -> Record:
    if isinstance(value, Trajectory):
        return record_of(value)
    if isinstance(value, Step):
        return _step_record(value)
    if isinstance(value, Call):
        return _call_record(value)
    raise TypeError(f"it holds a value of the type {type(value).__name__}")


def _steps(value: Any) -> list[Record] | None:
    """For a call or a list of calls, in which an inner list is one step. None for anything else."""
    steps = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and "calls" in item and not item.keys() & {"id", "steps", "role"}:
            steps.append(item)
            continue
        calls = [_call(one) for one in (item if isinstance(item, list) else [item])]
        if None in calls:
            return None
        steps.append({"calls": calls})
    return steps


def _call(value: Any) -> Record | None:
    if not isinstance(value, dict) or not value.keys() <= _CALL_KEYS:
        return None
    fields = value | value["function"] if isinstance(value.get("function"), dict) else value
    if not isinstance(name := next((fields[key] for key in _NAME_KEYS if key in fields), None), str):
        return None
    arguments = decode_arguments(next((fields[key] for key in _ARGUMENT_KEYS if key in fields), {}))
    return {"name": name, "arguments": arguments} | {key: fields[key] for key in _KEPT_KEYS if key in fields}


def record_of(one: Trajectory) -> Record:
    """The native record from which `m3bench.to_trajectory` reads the trajectory back."""
    return {"id": one.id, "steps": [*map(_with_records, one.steps)]} | filled(
        trial=one.trial,
        type=one.type,
        question=one.question,
        images=list(one.images),
        final_reply=one.final_reply,
        passed=one.passed,
        harness_error=one.harness_error,
        work_dir=one.work_dir,
        dialogue=[{"work": {"tool_calls": []}}] * one.malformed_rounds,
        usage=_usage(one),
        turns=[record for turn in one.turns for record in _turn_records(turn)],
        verification=filled(output=one.check_output),
        demands=_spelled(one.demands),
    )


def _step_record(step: Step) -> Record:
    turn = step.turn and {"text": step.turn.text, "reasoning": step.turn.reasoning} | _details(step.turn)
    return {"calls": [*map(_with_records, step.calls)]} | filled(reasoning=step.reasoning, turn=turn)


def _call_record(call: Call) -> Record:
    return (
        {"name": call.name, "arguments": call.arguments}
        | ({} if call.result is None else {"result": call.result})
        | filled(
            is_error=call.is_error,
            seconds=call.seconds,
            by_user=call.by_user or None,
            demands=_spelled(call.demands),
        )
    )


def _spelled(marks: CallDemands | TaskDemands | Record) -> Record:
    """A caller may give the marks as a record spells them."""
    return marks if isinstance(marks, dict) else marks.spelled()


def _turn_records(turn: Turn) -> Iterator[Record]:
    place = {"after_step": turn.after_step}
    if turn.reasoning:
        yield place | {"role": "reasoning", "text": turn.reasoning} | filled(parent=turn.parent)
    role = turn.name if turn.role == "other" else _ROLES.get(turn.role, turn.role)
    yield place | {"role": role, "text": turn.text} | _details(turn)


def _details(turn: Turn) -> Record:
    return filled(
        name=turn.name,
        subagent=bool(turn.depth) or None,
        parent=turn.parent,
        message=turn.message,
        time=turn.time,
        images=list(turn.images),
        usage=_usage(turn),
    )


def _usage(one: Trajectory | Turn) -> Record:
    return filled(
        input_tokens=one.input_tokens, output_tokens=one.output_tokens, cost=one.cost, seconds=one.seconds
    )
