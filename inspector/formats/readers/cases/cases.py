"""Test cases, which are gold: a question, the expected calls and an answer."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.core import demands
from inspector.formats.fields import Record, ShapeError, as_text, decoded, filled, require
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.readers.cases.columns import may_be_demand, meanings
from inspector.formats.readers.cases.written_calls import arguments_in, pieces, steps_in
from inspector.formats.readers.cases.yaml_values import YamlMapping


def recognises(value: Any, origin: SourceFile) -> bool:
    """The file's ending tells this format. In JSON, a case could as well be a native record."""
    return False


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    """A row without a question, or with the id and question of the row above, holds more of its calls."""
    held: list[JsonItem] = []
    for value, line in items:
        with origin.at(line):
            row = _parts(value, origin)
            above = held[0].value if held else {}
            same = [row.get(part) == above.get(part) for part in ("id", "question") if row.get(part)]
            is_more = all(same) and row.get("calls") and (row.get("id") or not row.get("question"))
            if held and is_more and not isinstance(value, YamlMapping):
                held.append(JsonItem(row, line))
                continue
            yield from _case(held, origin)
            held = [JsonItem(row, line)]
    yield from _case(held, origin)


def _parts(value: Any, origin: SourceFile) -> Record:
    require(value, dict, "a test case")
    names = meanings(value)
    for name, cell in value.items():
        if cell and name not in names.values() and may_be_demand(name):
            origin.unread.add("case", f"with `{name[:40]}`, which is not read", cell)
    return {
        part: cell.strip() if isinstance(cell := value[name], str) else cell for part, name in names.items()
    }


def _case(rows: list[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    if not rows:
        return
    case = {part: cell for row, _ in reversed(rows) for part, cell in row.items() if cell}
    steps: list[list[Record]] = []
    problems = len(origin.problems)
    for row, line in rows:
        with origin.at(line):
            if "question" not in case:
                raise ShapeError("the case has no question.")
            steps += _steps(row)
    if len(origin.problems) > problems:
        return
    holds = decoded(case.get("holds", []))
    holds = holds if isinstance(holds, list) else pieces(as_text(holds), r"[;|\n]|,(?!\d)")
    is_stated = any(row.get("calls") not in (None, "") for row, _ in rows)
    marks = filled(
        calls="all" if steps else None,
        further_calls="any" if "calls" not in rows[0].value else "none" if is_stated and not steps else None,
        reply_holds=list(map(as_text, holds)),
    )
    record = {
        "id": as_text(case.get("id")),
        "question": as_text(case["question"]),
        "steps": [{"step": number, "calls": calls} for number, calls in enumerate(steps, 1)],
        "final_reply": as_text(case.get("answer")),
    }
    yield JsonItem(
        record | filled(type=case.get("type"), image=case.get("image"), demands=marks), rows[0].line
    )


def _steps(row: Record) -> list[list[Record]]:
    steps = steps_in(row.get("calls"))
    calls = [call for step in steps for call in step]
    if calls and row.get("arguments"):
        given = arguments_in(row["arguments"])
        if (
            isinstance(given, dict)
            and given
            and given.keys() <= {call["name"] for call in calls}
            and all(isinstance(one, dict) for one in given.values())
        ):
            given = [given.get(call["name"]) for call in calls]
        if len(given := given if isinstance(given, list) else [given]) != len(calls):
            raise ShapeError("the arguments should be a list with one object for each call.")
        for call, own in zip(calls, given, strict=True):
            call["arguments"] = own if call["arguments"] is None else call["arguments"]
    for call in calls:
        if call["arguments"] is None:
            call |= {"arguments": {}, demands.KEY: call.get(demands.KEY) or {"unchecked": ["/*"]}}
        require(call["arguments"], dict, f"the arguments of {call['name']}")
    return steps
