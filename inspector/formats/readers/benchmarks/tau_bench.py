"""tau-bench's results: OpenAI chat, with a reward and the gold actions."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.core import demands
from inspector.core.demands import TaskDemands
from inspector.core.jsontext import as_number
from inspector.formats.fields import (
    Record,
    ShapeError,
    as_list,
    as_text,
    decoded,
    filled,
    first,
    list_at,
    require,
    text_at,
    without,
)
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import LoggedMessage, LoggedResult, read_call, read_message
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.native.m3bench import EMBEDDED_GOLD

OTHER_DATABASE = "The database did not end as the gold's actions leave it."

_REPLY = "respond"
_OUTPUT = "API output: "


def recognises(value: Any, origin: SourceFile) -> bool:
    return isinstance(value, dict) and "traj" in value and "task_id" in value


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    for value, line in items:
        with origin.at(line):
            require(value, dict, "the record")
            if not recognises(value, origin):
                raise ShapeError("the record lacks `task_id` or `traj`, so it is not tau-bench's.")
            yield JsonItem(_record(value, origin), line)


def _record(value: Record, origin: SourceFile) -> Record:
    builder = RecordBuilder(origin)
    messages = [read_message(raw) for raw in as_list(value["traj"], "`traj`")]
    in_text = not any(message.calls for message in messages)
    for message in messages:
        builder.add(_acted(message) if in_text else message)
    info, reward = value.get("info"), as_number(value.get("reward"))
    passed = None if reward is None else abs(reward - 1) <= 1e-6
    return builder.record(
        without(value, "task_id", "traj") | _gold(first(info, "task")),
        id=value["task_id"],
        trial=value.get("trial"),
        passed=passed,
        harness_error=text_at(info, "error"),
        verification=filled(output=_why_failed(info) if passed is False else "") or None,
    )


def _why_failed(info: Any) -> str:
    """tau-bench reports on the outputs where the task has any, and only otherwise on the database."""
    if text_at(info, "error") or not isinstance(info, dict) or "reward_info" not in info:
        return ""
    if info["reward_info"] is None:
        return "The conversation did not end within the limit of steps, so tau-bench did not check it."
    details = first(info["reward_info"], "info")
    if isinstance(outputs := first(details, "outputs"), dict):
        if unsaid := [text for text, was_said in outputs.items() if not was_said]:
            return "\n".join(f"The agent never told the user “{text}”." for text in unsaid)
        return OTHER_DATABASE
    return OTHER_DATABASE if first(details, "r_actions") == 0 else ""


def _acted(message: LoggedMessage) -> LoggedMessage:
    """The `act` and `react` agents write their calls as text, and get the results as the user's."""
    if message.role == "user" and message.text.startswith(_OUTPUT):
        return LoggedMessage("tool", results=[LoggedResult("", message.text.removeprefix(_OUTPUT))])
    thought, mark, text = message.text.rpartition("Action:")
    action = decoded(text.strip())
    if message.role != "assistant" or not mark or not text_at(action, "name"):
        return message
    if action["name"] == _REPLY:
        return LoggedMessage("assistant", [text_at(action.get("arguments"), "content")], [thought])
    return LoggedMessage("assistant", thoughts=[thought], calls=[read_call(action)])


def _gold(task: Any) -> Record:
    """The check compares the final database, so look-ups and order are free. Calls run one at a time."""
    if first(task, "actions") is None:
        return {}
    calls = []
    for action in as_list(task["actions"], "`info.task.actions`"):
        if not (name := text_at(action, "name")):
            raise ShapeError("an action in `info.task.actions` has no `name`.")
        if name != _REPLY:
            calls.append({"name": name, "arguments": first(action, "kwargs", "arguments")})
    steps = [{"step": n, "calls": [call]} for n, call in enumerate(calls, 1)]
    outputs = tuple(map(as_text, list_at(task, "outputs")))
    marks = TaskDemands(calls="changes", any_order=True, reply_holds=outputs).spelled()
    return {EMBEDDED_GOLD: {"question": text_at(task, "instruction"), "steps": steps, demands.KEY: marks}}
