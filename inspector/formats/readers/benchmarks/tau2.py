"""The results of tau2-bench: one file with `simulations`, or `results.json` beside a `simulations` folder."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from inspector.core.jsontext import as_number
from inspector.formats.fields import (
    Record,
    ShapeError,
    amount_at,
    as_bool,
    as_list,
    filled,
    first,
    list_at,
    require,
    text_at,
    time_at,
)
from inspector.formats.logs.items import JsonItem, SourceFile, is_file_within
from inspector.formats.logs.messages import LoggedMessage, LoggedResult, read_message, read_usage
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.native.m3bench import EMBEDDED_GOLD
from inspector.formats.readers.benchmarks.tau2_checks import gold_record, was_checked_against, why_failed

_FOLDER, _HEADER = "simulations", "results.json"
# A list of what is kept, since other fields hold the requests' settings, and those can hold an API key.
_KEPT = ("termination_reason", "reward_info", "user_cost", "seed", "start_time", "end_time")


def recognises(value: Any, origin: SourceFile) -> bool:
    return _is_header(value) or _is_simulation(value)


def is_companion(path: Path, folder: Path) -> bool:
    return path.parent != folder and _has_header(path)


def _has_header(path: Path) -> bool:
    return path.parent.name == _FOLDER and is_file_within(path.parent.with_name(_HEADER), path.parent.parent)


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    for value, line in items:
        header, simulations = value, []
        with origin.at(line):
            if _is_simulation(value):
                header, simulations = _header_above(origin), [value]
            elif not _is_header(value):
                raise ShapeError("the record has neither `simulations` nor `task_id`, so it is not tau2's.")
            else:
                simulations = as_list(value.get(_FOLDER), f"`{_FOLDER}`")
        tasks = {text_at(task, "id"): task for task in list_at(header, "tasks")}
        for simulation in simulations or (_simulation_files(origin) if _is_header(value) else ()):
            with origin.at(line):
                task = tasks.get(text_at(simulation, "task_id"))
                yield JsonItem(_record(simulation, task, first(header, "info"), origin), line)


def _is_header(value: Any) -> bool:
    return isinstance(first(value, "tasks"), list) and bool(
        _FOLDER in value or first(value.get("info"), "environment_info")
    )


def _is_simulation(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() >= {"task_id", "termination_reason", "reward_info"}


def _header_above(origin: SourceFile) -> Any:
    if not _has_header(path := origin.path.absolute()):
        return None
    return next((item.value for item in origin.companion(path.parent.with_name(_HEADER))[1]), None)


def _simulation_files(origin: SourceFile) -> Iterator[Any]:
    folder = origin.path.parent
    for path in sorted((folder / _FOLDER).glob("*.json")) if origin.path.name == _HEADER else ():
        if is_file_within(path, folder):
            yield from (item.value for item in origin.companion(path)[1])


def _record(simulation: Any, task: Any, info: Any, origin: SourceFile) -> Record:
    require(simulation, dict, "a simulation")
    if simulation.get("task_id") is None:
        raise ShapeError("a simulation has no `task_id`.")
    builder, environment = RecordBuilder(origin), first(info, "environment_info")
    builder.add_context(text_at(simulation, "policy") or text_at(environment, "policy"))
    for raw in as_list(simulation.get("messages"), "`messages`") or _from_ticks(simulation):
        builder.add(_message(raw))
    builder.add_usage(
        read_usage(None, amount_at(simulation, "agent_cost"), amount_at(simulation, "duration"))
    )
    # In the mode without a user, the agent works from a ticket.
    builder.question = builder.question or text_at(task, "ticket")
    reward = as_number(first(simulation.get("reward_info"), "reward"))
    passed = None if reward is None else abs(reward - 1) <= 1e-6
    is_lost = simulation.get("termination_reason") == "infrastructure_error"
    if not was_checked_against(task, simulation):
        remark = "checked against other actions than `tasks` lists, so the gold may be wrong"
        origin.unread.add("simulation", remark, f"task {text_at(simulation, 'task_id')}")
    gold = filled(**{EMBEDDED_GOLD: gold_record(task)})
    return builder.record(
        {name: simulation[name] for name in _KEPT if simulation.get(name) is not None} | gold,
        id=simulation["task_id"],
        trial=simulation.get("trial"),
        type=text_at(environment, "domain_name"),
        passed=passed,
        harness_error=(text_at(simulation.get("info"), "error") or "infrastructure error") if is_lost else "",
        verification=filled(output=why_failed(simulation) if passed is False else "") or None,
    )


def _message(raw: Any) -> LoggedMessage:
    """A result names its call by `id`, and its `error` is true or false."""
    if text_at(raw, "role") != "tool":
        return read_message(raw)
    results = [
        LoggedResult(text_at(one, "id"), first(one, "content"), as_bool(first(one, "error")))
        for one in list_at(raw, "tool_messages") or [raw]
    ]
    return LoggedMessage("tool", results=results, time=time_at(raw, "timestamp"))


def _from_ticks(simulation: Record) -> Iterator[Record]:
    """A voice run keeps what both sides said and did in each fraction of a second."""
    speech: dict[str, Record] = {}
    for tick in as_list(simulation.get("ticks"), "`ticks`"):
        for side, role in (("user", "user"), ("agent", "assistant")):
            message = {"role": role, "timestamp": first(tick, "timestamp"), "content": ""}
            said, calls = (
                text_at(first(tick, f"{side}_chunk"), "content"),
                list_at(tick, f"{side}_tool_calls"),
            )
            if said:
                speech.setdefault(role, message)["content"] += said
            if role in speech and (calls or not said):
                yield speech.pop(role)
            if calls:
                yield message | {"content": "", "tool_calls": calls}
            yield from list_at(tick, f"{side}_tool_results")
    yield from speech.values()
