"""The results of tau2-bench: one file with `simulations`, or `results.json` beside a `simulations` folder."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from inspector.core import demands
from inspector.core.demands import CallDemands, TaskDemands
from inspector.core.jsontext import as_number, pointer
from inspector.formats.fields import (
    Record,
    ShapeError,
    amount_at,
    as_bool,
    as_list,
    as_text,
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
from inspector.formats.readers.benchmarks.tau_bench import OTHER_DATABASE

_FOLDER, _HEADER = "simulations", "results.json"
# A list of what is kept, since other fields hold the requests' settings, and those can hold an API key.
_KEPT = ("termination_reason", "reward_info", "user_cost", "seed", "start_time", "end_time")
_USUAL_BASIS = ["DB", "COMMUNICATE"]
_PROPER_ENDS = ("", "user_stop", "agent_stop")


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
    return next(origin.values_of(path.parent.with_name(_HEADER), path.parent.parent), None)


def _simulation_files(origin: SourceFile) -> Iterator[Any]:
    folder = origin.path.parent
    for path in sorted((folder / _FOLDER).glob("*.json")) if origin.path.name == _HEADER else ():
        yield from origin.values_of(path, folder)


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
    if not _was_checked_against(task, simulation):
        remark = "checked against other actions than `tasks` lists, so the gold may be wrong"
        origin.unread.add("simulation", remark, f"task {text_at(simulation, 'task_id')}")
    gold = filled(**{EMBEDDED_GOLD: _gold_record(task)})
    return builder.record(
        {name: simulation[name] for name in _KEPT if simulation.get(name) is not None} | gold,
        id=simulation["task_id"],
        trial=simulation.get("trial"),
        type=text_at(environment, "domain_name"),
        passed=passed,
        harness_error=(text_at(simulation.get("info"), "error") or "infrastructure error") if is_lost else "",
        verification=filled(output=_why_failed(simulation) if passed is False else "") or None,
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


def _gold_record(task: Any) -> Record | None:
    """Only the checks that `reward_basis` names count towards the reward."""
    if not isinstance(criteria := first(task, "evaluation_criteria"), dict):
        return None
    basis = list_at(criteria, "reward_basis") or _USUAL_BASIS
    checks_state = "DB" in basis or ("ENV_ASSERTION" in basis and "ACTION" not in basis)
    marks = TaskDemands(
        calls="all" if "ACTION" in basis else "changes" if "DB" in basis else "example",
        further_calls="lookups" if checks_state else "any",
        any_order=True,
        reply_holds=tuple(map(as_text, list_at(criteria, "communicate_info")))
        if "COMMUNICATE" in basis
        else (),
    )
    actions = as_list(criteria.get("actions"), "`evaluation_criteria.actions`")
    steps = [{"step": n, "calls": [_gold_call(action)]} for n, action in enumerate(actions, 1)]
    checks = {name: criteria[name] for name in ("env_assertions", "nl_assertions") if criteria.get(name)}
    return {"question": _scenario(task), "steps": steps, demands.KEY: marks.spelled()} | checks


def _was_checked_against(task: Any, simulation: Record) -> bool:
    """False where the file's `tasks` are of another release than those that its simulations ran."""
    checked = [first(check, "action") for check in list_at(simulation.get("reward_info"), "action_checks")]
    listed = list_at(first(task, "evaluation_criteria"), "actions")
    calls = [[(first(one, "name"), first(one, "arguments")) for one in own] for own in (checked, listed)]
    return not checked or task is None or calls[0] == calls[1]


def _gold_call(action: Any) -> Record:
    if not (name := text_at(action, "name")):
        raise ShapeError("an action in `evaluation_criteria.actions` has no `name`.")
    arguments, compared = action.get("arguments"), action.get("compare_args")
    unchecked: list[str] = []
    if isinstance(compared, list) and isinstance(arguments, dict):
        unchecked = [pointer((key,)) for key in arguments if key not in compared] if compared else ["/*"]
    marks = CallDemands(unchecked=tuple(unchecked)).spelled()
    return {"name": name, "arguments": arguments} | filled(
        by_user=action.get("requestor") == "user" or None, demands=marks
    )


def _scenario(task: Any) -> str:
    """What the simulated user was told."""
    instructions = first(first(task, "user_scenario"), "instructions")
    if not isinstance(instructions, dict):
        return as_text(instructions)
    parts = ("reason_for_call", "known_info", "unknown_info", "task_instructions")
    return "\n\n".join(filter(None, (text_at(instructions, part) for part in parts)))


def _why_failed(simulation: Record) -> str:
    """A line for each check that counts and was not met."""
    if (end := text_at(simulation, "termination_reason")) not in _PROPER_ENDS:
        return f"The simulation ended early ({end}), which tau2 counts as a failure."
    return "\n".join(_unmet(simulation.get("reward_info")))


def _unmet(reward: Any) -> Iterator[str]:
    basis = list_at(reward, "reward_basis") or _USUAL_BASIS

    def failed(kind: str, name: str, flag: str) -> list[Any]:
        return [one for one in list_at(reward, name) if kind in basis and first(one, flag) is False]

    if "DB" in basis and first(first(reward, "db_check"), "db_match") is False:
        yield OTHER_DATABASE
    for check in failed("ENV_ASSERTION", "env_assertions", "met"):
        assertion = check.get("env_assertion")
        yield f"This assertion on the final state failed: {_spelled(assertion, 'func_name')}"
    for check in failed("ACTION", "action_checks", "action_match"):
        yield f"This call was never made: {_spelled(check.get('action'), 'name')}"
    for check in failed("COMMUNICATE", "communicate_checks", "met"):
        yield f"The agent never told the user “{text_at(check, 'info')}”."
    for check in failed("NL_ASSERTION", "nl_assertions", "met"):
        claim, why = text_at(check, "nl_assertion"), text_at(check, "justification")
        yield f"tau2's judge found this unmet: {claim} {why}"


def _spelled(call: Any, name: str) -> str:
    return f"{text_at(call, name)} {text_at(call, 'arguments')}"
