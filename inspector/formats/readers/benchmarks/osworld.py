"""OSWorld's results: a folder for each task, with its actions, a screenshot after each, and a score."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from inspector.formats.fields import as_amount, count_at, first, text_at, without
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import LoggedCall, LoggedMessage
from inspector.formats.logs.record_builder import RecordBuilder

_ENDS = ("DONE", "FAIL")


def recognises(value: Any, origin: SourceFile) -> bool:
    is_crash = origin.path.name == "traj.jsonl" and first(value, "Error") is not None
    return is_crash or (isinstance(value, dict) and value.keys() >= {"step_num", "action", "screenshot_file"})


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    lines, builder = [item.value for item in items], RecordBuilder(origin, numbered=False)
    asked = next((text for line in lines if (text := text_at(line, "instruction"))), "")
    builder.add(LoggedMessage("user", [asked or origin.text_beside("instruction.txt")]))
    with origin.at(1):
        for number, step in groupby(lines, lambda line: count_at(line, "step_num")):
            if number is not None:
                _add_step(builder, list(step), origin)
    score, folder = as_amount(origin.text_beside("result.txt")), origin.path.absolute().parent
    is_own = origin.path.name == "traj.jsonl"
    yield JsonItem(
        builder.record(
            id=folder.name if is_own else "",
            type=folder.parent.name if is_own else "",
            coordinates="pixels",
            passed=None if score is None else score >= 1,
            harness_error=text_at(lines[-1], "Error") if lines and score is None else "",
        )
    )


def _add_step(builder: RecordBuilder, lines: list[Any], origin: SourceFile) -> None:
    """The actions of one answer. `DONE` and `FAIL` end the attempt, so they are its reply."""
    said = text_at(lines[0], "response", "plan")
    calls = [_call(line["action"]) for line in lines if line.get("action")]
    ends = [call.name for call in calls if call.name in _ENDS]
    calls = [call for call in calls if call.name not in _ENDS]
    if calls:
        builder.add(LoggedMessage("assistant", thoughts=[said], calls=calls))
    if ends:
        builder.add(LoggedMessage("assistant", [said if ends[0] in said else f"{said}\n{ends[0]}".strip()]))
    for line in lines:
        if screenshot := origin.beside(text_at(line, "screenshot_file")):
            builder.add_screen(screenshot)


def _call(action: Any) -> LoggedCall:
    """PyAutoGUI's code, alone or in an agent's own object; else an action of the space `computer_13`."""
    kind, code = text_at(action, "action_type"), first(action, "command", "action") or action
    if kind in _ENDS or code in (*_ENDS, "WAIT"):
        return LoggedCall("", kind if kind in _ENDS else code, {})
    if isinstance(code, str):
        return LoggedCall("", "pyautogui", {"code": code})
    if not kind:
        return LoggedCall("", "computer", action)
    return LoggedCall("", kind, first(action, "parameters") or without(action, "action_type"))
