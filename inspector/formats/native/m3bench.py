"""Turns a native record, which is an M³-Bench gold or prediction record, into a Trajectory or a summary."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import msgspec

from inspector.core import demands
from inspector.core.frozen_model import FieldError, FrozenModel
from inspector.core.trajectory import Call, Key, Step, Trajectory
from inspector.formats.fields import (
    Record,
    amount_at,
    as_bool,
    as_list,
    count_at,
    decode_arguments,
    list_at,
    require,
    text_at,
    type_name,
    whole,
)
from inspector.formats.fields import ShapeError as ShapeError
from inspector.formats.fields import as_text as as_text
from inspector.formats.limits import check_calls, check_nesting, may_be_too_deep
from inspector.formats.native.turns import read_step_turn, read_turns
from inspector.formats.native.unread_fields import (
    CALL_SYNONYMS,
    RECORD_SYNONYMS,
    coordinates_of,
    unread_fields,
)

EMBEDDED_GOLD = "embedded_gold"
"""The field in which a prediction carries its own gold record."""

LACKS_CONTENT = "lacks_content"
"""The field that marks a log which was written without arguments or messages."""

OVERFLOW = "context overflow"
"""How the `error` of an attempt begins whose prompt did not fit. That is the model's failure."""

_Marks = TypeVar("_Marks", bound=FrozenModel)


class RecordSummary(NamedTuple):
    """What a task list and a file's warnings need to know about a record."""

    key: Key
    type: str
    calls: int
    has_steps: bool = True
    decoded_arguments: int = 0
    """Calls whose arguments came as a string, and were decoded."""
    invalid_arguments: int = 0
    """Calls whose arguments are a string that holds no JSON object."""
    has_gold: bool = False
    unread: tuple[str, ...] = ()
    """A sentence about each field that is misnamed or has a value that cannot be used."""
    is_lost: bool = False
    """Whether the attempt was lost to the harness."""
    has_rules: bool = False


def _plain(name: str, fields: list[Any], unusual: Iterable[Iterable[str]] = ()) -> Any:
    """A type that fails to decode when one of the `unusual` fields is there."""
    absent = [(field, None, None) for field in chain.from_iterable(unusual)]
    return msgspec.defstruct(name, [*fields, *absent], gc=False)


_OBJECT = _plain("Object", [])
_CALL = _plain(
    "Call",
    [("name", str), ("arguments", _OBJECT), ("is_error", bool | None, None)],
    [*CALL_SYNONYMS.values(), [demands.KEY]],
)
_STEP = _plain("Step", [("calls", list[_CALL])])  # type: ignore[valid-type]
_RECORD = _plain(
    "Record",
    [
        ("id", str),
        ("steps", list[_STEP]),  # type: ignore[valid-type]
        ("trial", int | None, None),
        ("type", str | None, None),
        ("passed", bool | None, None),
        ("harness_error", str | None, None),
        (EMBEDDED_GOLD, _OBJECT | None, None),
    ],
    [*RECORD_SYNONYMS.values(), [demands.KEY, "coordinates", "error"]],
)
_decode_plain = msgspec.json.Decoder(_RECORD).decode


def summarise_plain(data: bytes) -> RecordSummary | None:
    """The summary of an ordinary record, without building its values. None leaves it to `summarise`."""
    try:
        record = _decode_plain(data)
        if not data.isascii():
            data.decode()
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    calls = sum([len(step.calls) for step in record.steps])
    check_calls(calls, record.id)
    if not record.id or may_be_too_deep(data):
        return None
    key, has_gold = Key(record.id, record.trial), record.embedded_gold is not None
    task_type, is_lost = (record.type or "").strip(), bool(record.harness_error)
    return RecordSummary(key, task_type, calls, True, 0, 0, has_gold, (), is_lost)


def plain_tools(data: bytes) -> set[str] | None:
    """The tools that an ordinary record calls, without building its values."""
    try:
        return {call.name.strip() for step in _decode_plain(data).steps for call in step.calls}
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def summarise(record: Any, name: str | None = None) -> RecordSummary:
    """The summary of any record. Raises ShapeError or LimitError where there can be none."""
    check_nesting(record)
    key, steps = _checked(record, name)
    texts = [text for calls in steps for call in calls if isinstance(text := call.get("arguments"), str)]
    invalid = sum(isinstance(decode_arguments(text), str) for text in texts)
    return RecordSummary(
        key,
        as_text(record.get("type")).strip(),
        sum(map(len, steps)),
        has_steps="steps" in record,
        decoded_arguments=len(texts) - invalid,
        invalid_arguments=invalid,
        has_gold=isinstance(record.get(EMBEDDED_GOLD), dict),
        unread=unread_fields(record),
        is_lost=bool(_harness_error(record)),
        has_rules=isinstance(marks := record.get(demands.KEY), dict) and bool(marks.get("rules")),
    )


def to_trajectory(record: Any, name: str | None = None) -> Trajectory:
    """Reads a record. `name` is its id when it has none of its own."""
    key, written = _checked(record, name)
    named = record.get("image") or record.get("images")
    images = tuple(i for i in (named if isinstance(named, list) else [named]) if i and isinstance(i, str))
    question = as_text(record.get("question") or record.get("prompt"))
    reply, usage, work_dir = as_text(record.get("final_reply")), record.get("usage"), record.get("work_dir")
    steps = []
    for raw, own, plan in zip(record.get("steps") or (), written, _plans(record, len(written)), strict=True):
        calls, reasoning = tuple(map(_call, own)), as_text(raw.get("reasoning")) or plan
        turn = read_step_turn(raw.get("turn"), reasoning, any(call.by_user for call in calls), images)
        steps.append(Step(calls=calls, reasoning=reasoning, turn=turn))
    return Trajectory(
        id=key.id,
        trial=key.trial,
        type=as_text(record.get("type")).strip(),
        question=question,
        images=images,
        coordinates=coordinates_of(record),
        steps=tuple(steps),
        final_reply=reply,
        passed=as_bool(record.get("passed")),
        harness_error=_harness_error(record),
        lacks_content=record.get(LACKS_CONTENT) is True,
        work_dir=work_dir if isinstance(work_dir, str) else "",
        malformed_rounds=sum(map(_is_malformed, _rounds(record))),
        input_tokens=count_at(usage, "input_tokens"),
        output_tokens=count_at(usage, "output_tokens"),
        cost=amount_at(usage, "cost"),
        seconds=amount_at(usage, "seconds") or amount_at(record, "seconds"),
        turns=read_turns(record, {"question": question, "final_reply": reply}, images),
        check_output=check_output(record),
        demands=_marks(record, demands.NO_TASK_MARKS),
    )


def check_output(record: Record) -> str:
    """What the task's check printed. MCPMark keeps it under names of its own."""
    ours, mcpmark = record.get("verification"), record.get("execution_result")
    said = [text_at(ours, "output"), *(text_at(mcpmark, f"verification_{n}") for n in ("output", "error"))]
    if not any(said) and not record.get("harness_error"):
        said = [text_at(mcpmark, "error_message")]
    return "\n".join(filter(None, said)).strip("\n")


def _harness_error(record: Record) -> str:
    """`false`, `0` and `{}` mean that there was none. As text, they would make the attempt lost.

    After an exception, the M³-Bench authors' host writes an empty attempt with an `error`.
    """
    is_empty = record.get("dialogue") == [] and not (record.get("steps") or record.get("final_reply"))
    crash = as_text(record.get("error") or "") if is_empty else ""
    return as_text(record.get("harness_error") or "") or ("" if crash.startswith(OVERFLOW) else crash)


def _checked(record: Any, name: str | None) -> tuple[Key, list[list[Record]]]:
    """The record's key, and each step's calls as they are written."""
    require(record, dict, "the record")
    task = _id(record["id"] if record.get("id") is not None else name)
    if not record.keys() & {"steps", "question"}:
        raise ShapeError(f"task {task} has neither `steps` nor `question`, so it is no M³-Bench record.")
    try:
        steps = [_calls(step, n) for n, step in enumerate(as_list(record.get("steps"), "`steps`"))]
        trial = _trial(record.get("trial"))
    except ShapeError as error:
        raise ShapeError(f"task {task}: {error}") from None
    check_calls(sum(map(len, steps)), task)
    return Key(task, trial), steps


def _id(value: Any) -> str:
    if value in (None, "") or (isinstance(value, float) and not math.isfinite(value)):
        raise ShapeError("the record has no `id`.")
    if isinstance(value, bool | dict | list):
        raise ShapeError(f"`id` should be a string or a number, but is {type_name(value)}.")
    return str(whole(value))


def _trial(value: Any) -> int | str | None:
    value = whole(value)
    if isinstance(value, str):
        return int(value) if value.isdecimal() and len(value) < 19 else value or None
    if value is None or type(value) is int:
        return value
    raise ShapeError("`trial` should be a whole number or a string.")


def _calls(step: Any, number: int) -> list[Record]:
    where = f"steps[{number}]"
    require(step, dict, f"`{where}`")
    if "calls" not in step and step.keys() & {"tool_calls", "name", "arguments"}:
        raise ShapeError(f'`{where}` has no `calls`. A step is {{"calls": [{{"name", "arguments"}}]}}.')
    calls = as_list(step.get("calls"), f"`{where}.calls`")
    for n, call in enumerate(calls):
        require(call, dict, f"`{where}.calls[{n}]`")
        if "name" not in call:
            raise ShapeError(f"`{where}.calls[{n}]` has no `name`.")
    return calls


def _call(call: Record) -> Call:
    result = call.get("result")
    return Call(
        name=as_text(call["name"]).strip(),
        arguments=decode_arguments(call.get("arguments")),
        result=None if result is None else as_text(result),
        is_error=as_bool(call.get("is_error")),
        seconds=amount_at(call, "seconds"),
        by_user=call.get("by_user") is True,
        demands=_marks(call, demands.NO_CALL_MARKS),
    )


def _marks(holder: Record, unmarked: _Marks) -> _Marks:
    """Marks that cannot be used count as none. `unread_fields` warns of them."""
    try:
        return unmarked.read(holder[demands.KEY]) if demands.KEY in holder else unmarked
    except FieldError:
        return unmarked


def _rounds(record: Record) -> list[Record]:
    return [one for one in list_at(record, "dialogue") if isinstance(one, dict)]


def _is_malformed(one_round: Record) -> bool:
    """Whether the model tried to call a tool in this round, and no call could be read.

    The M³-Bench authors' host writes such a round as `{"tool_calls": []}`, with nothing else in it.
    """
    work = one_round.get("work")
    if isinstance(work, dict) and "tool_calls" in work:
        return not work["tool_calls"]
    return bool(work)


def _plans(record: Record, count: int) -> list[str]:
    """For each step, the plan of its round in `dialogue`."""
    rounds = _rounds(record)
    plans, pending = [], []
    for one in rounds:
        pending.append(as_text(one.get("prepare")))
        work = one.get("work")
        # A round in which no call could be parsed leaves no step; its plan joins the next one.
        if len(rounds) == count or (isinstance(work, dict) and work.get("tool_calls")):
            plans.append("\n\n".join(filter(None, pending)))
            pending = []
    return (plans + [""] * count)[:count]
