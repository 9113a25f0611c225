"""What a tau2 task demands, as a gold record, and why a simulation failed its check."""

from collections.abc import Iterator
from typing import Any

from inspector.core import demands
from inspector.core.demands import CallDemands, TaskDemands
from inspector.core.jsontext import pointer
from inspector.formats.fields import (
    Record,
    ShapeError,
    as_list,
    as_text,
    filled,
    first,
    list_at,
    text_at,
)
from inspector.formats.readers.benchmarks.tau_bench import OTHER_DATABASE

_USUAL_BASIS = ["DB", "COMMUNICATE"]
_PROPER_ENDS = ("", "user_stop", "agent_stop")


def gold_record(task: Any) -> Record | None:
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


def was_checked_against(task: Any, simulation: Record) -> bool:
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


def why_failed(simulation: Record) -> str:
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
