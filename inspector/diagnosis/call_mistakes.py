"""Words the mistakes that concern a whole call: missing, extra, failed, or of the wrong tool."""

from dataclasses import replace

from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Call
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.results import CallPair, Mistake
from inspector.diagnosis.wording import (
    call_named,
    call_on_target,
    call_place,
    call_with_arguments,
    capitalised,
    difference_clause,
    ended,
    failure,
    listed,
    shown,
    tool_name,
)
from inspector.facts.conversation import FEWEST_IN_A_LOOP
from inspector.facts.targets import job_of, targets
from inspector.values.leeway import is_marked


def missing_call(attempt: AttemptAndGold, gold: int) -> Mistake:
    call, arguments = _as_demanded(attempt, gold), attempt.gold.calls[gold].arguments
    who = "the user" if call.by_user and attempt.conversation.is_dialogue else "the model"
    where = f"the gold's {call_place(attempt.gold, gold)}"
    if job_of(call.name, attempt.gold.calls[gold]) in attempt.paired_jobs:
        summary = f"{who} calls {call_on_target(call)} less often than the gold"
        message = f"{capitalised(summary)}. It leaves out {where}, {call_with_arguments(call)}."
    else:
        summary = f"{who} never calls {call_on_target(call)}"
        message = f"{capitalised(who)} never calls {call_with_arguments(call)}, which is {where}."
    return Mistake("missing-call", "missing call", summary, message, call.name, gold, gold=arguments)


def _as_demanded(attempt: AttemptAndGold, gold: int) -> Call:
    """The gold call without the arguments that may be anything.

    If a neighbour would read the same once both are cut short, the arguments that differ come first.
    """
    call, unchecked = attempt.gold.calls[gold], attempt.call_demands[gold].unchecked
    if not isinstance(call.arguments, dict):
        return call
    keys = [key for key in call.arguments if not is_marked((key,), unchecked)]
    for other in attempt.gold.calls[max(0, gold - 1) : gold + 2]:
        is_sibling = other.arguments != call.arguments and tool_name(other) == tool_name(call)
        if is_sibling and call_with_arguments(other) == call_with_arguments(call):
            theirs = other.arguments if isinstance(other.arguments, dict) else {}
            keys[1:] = sorted(keys[1:], key=lambda key: theirs.get(key) == call.arguments[key])
            break
    return call.model_copy(update={"arguments": {key: call.arguments[key] for key in keys}})


def extra_call(attempt: AttemptAndGold, model: int) -> Mistake:
    call, effect, place = (
        attempt.model.calls[model],
        attempt.model_effects[model],
        call_place(attempt.model, model),
    )
    made = f"{capitalised(place)} is {'the user’s ' if call.by_user else ''}{call_with_arguments(call)}"
    if effect.reads or (attempt.demands.further_calls == "none" and effect.source == "guess"):
        summary = f"{tool_name(call)} is one call more than the gold allows"
        message = f"{made}. The gold allows no call beyond its own."
        return Mistake(
            "extra-call", "extra call", summary, message, call.name, None, model, place, model=call.arguments
        )
    if effect.source == "guess":
        summary = f"the gold has no such call of {tool_name(call)}, and it may change something"
        message = f"{made}. The gold has no such call, and nothing tells whether it changes something."
    elif job_of(attempt.model_tools[model], call) in attempt.paired_jobs:
        summary = f"{call_on_target(call)} is called more often than in the gold"
        other = call_place(attempt.model, attempt.paired_jobs[job_of(attempt.model_tools[model], call)])
        message = (
            f"{made}, one such change more than the gold makes. The one that counts as the gold's is {other}."
        )
    else:
        summary = f"{call_on_target(call)} is a change that the gold does not make"
        message = f"{made}, a change that the gold does not make."
    return Mistake(
        "extra-change", "extra change", summary, message, call.name, None, model, place, model=call.arguments
    )


def failed_call(attempt: AttemptAndGold, pair: CallPair) -> Mistake:
    wanted, call = attempt.gold.calls[pair.gold], attempt.model.calls[pair.model]
    named = capitalised(call_named(attempt.model, pair.model))
    message = f"{named} {failure(call)}, and no other call does its job."
    summary, place = f"{tool_name(call)} {failure(call)}", call_place(attempt.model, pair.model)
    mistake = Mistake("failed-call", "failed call", summary, message, call.name, pair.gold, pair.model, place)
    if call.name != wanted.name:
        tool = one_line(wanted.name, 80)
        instead = f"The gold uses the tool {tool}, and its call is never made: {call_with_arguments(wanted)}"
        return replace(mistake, message=ended(f"{named} {failure(call)}. {instead}"))
    if (wrong := next((one for one in pair.differences if one.is_mistake), None)) is None:
        return mistake
    message = ended(f"{message} In it, {difference_clause(wrong)}")
    return replace(
        mistake, message=message, path=wrong.path, gold=wrong.gold, model=wrong.model, differences=(wrong,)
    )


def wrong_tool(attempt: AttemptAndGold, pair: CallPair) -> Mistake:
    wanted, call = attempt.gold.calls[pair.gold], attempt.model.calls[pair.model]
    place = call_place(attempt.model, pair.model)
    ours, theirs = tool_name(wanted), tool_name(call)
    if ours == theirs:
        ours, theirs = one_line(wanted.name, 80), one_line(call.name, 80)
    summary = f"{theirs} is called, where the gold calls {ours}"
    made = f"{capitalised(place)} is {call_with_arguments(call)}"
    message = ended(f"{made}, where the gold calls {call_with_arguments(wanted)}")
    if tool_name(wanted) == tool_name(call) or wanted.arguments == call.arguments:
        message = f"In {place}, {summary}."
    return Mistake(
        "wrong-tool",
        "wrong tool",
        summary,
        message,
        wanted.name,
        pair.gold,
        pair.model,
        place,
        None,
        wanted.name,
        call.name,
    )


def handed_over_early(attempt: AttemptAndGold, model: int, missing: list[int]) -> Mistake:
    call, place = attempt.model.calls[model], call_place(attempt.model, model)
    summary = f"the model hands the conversation over, with {_tools(attempt, missing)} still to be called"
    message = f"In {call_named(attempt.model, model)}, {summary}. The gold does not hand it over."
    return Mistake("unfinished", "gave up", summary, message, call.name, None, model, place)


def stopped_early(attempt: AttemptAndGold, missing: list[int]) -> Mistake:
    count = len(attempt.model.calls)
    when = f"after {call_named(attempt.model, count - 1)}" if count else "before any call"
    left = f", and with {_tools(attempt, missing)} still to be called" if missing else ""
    summary = f"the attempt ends {when}, without a reply{left}"
    if unread := attempt.model.malformed_rounds:
        summary += f"; {counted(unread, 'reply', 'replies')} of the model held a call that could not be read"
    message = f"{capitalised(summary)}."
    if (repeats := attempt.conversation.last_repeats) >= FEWEST_IN_A_LOOP:
        message += f" Its last {repeats:,} calls are all of that tool."
    return Mistake("unfinished", "unfinished", summary, message)


def _tools(attempt: AttemptAndGold, golds: list[int]) -> str:
    """The tools of the gold calls, each with its targets: `cancel_order on W17`."""
    by_tool: dict[str, dict[str, None]] = {}
    for call in (attempt.gold.calls[g] for g in golds):
        by_tool.setdefault(tool_name(call), {}).update(dict.fromkeys(map(shown, targets(call)[:1])))
    return listed([f"{tool} on {listed([*names])}" if names else tool for tool, names in by_tool.items()])
