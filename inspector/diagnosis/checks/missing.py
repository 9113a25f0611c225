"""Checks for the gold calls that the model never made or made in vain, and for why it stopped."""

from collections.abc import Iterator
from dataclasses import replace

from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Call, place
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.finding import (
    Finding,
    call_evidence,
    call_subject,
    calls_in_brief,
    question,
    weighed,
)
from inspector.diagnosis.questions import Question
from inspector.diagnosis.results import Mistake
from inspector.diagnosis.wording import (
    MaskedEvidence,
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
from inspector.facts.failures import may_have_failed
from inspector.facts.records import reports_otherwise
from inspector.facts.targets import job_of, targets
from inspector.facts.tool_names import hands_over
from inspector.values.leeway import is_marked

_MOST_IN_EVIDENCE = 4


def missing_calls(attempt: AttemptAndGold) -> Iterator[Finding]:
    end, positions = len(attempt.model.calls), _missing_positions(attempt)
    left = [g for g, position in positions.items() if position == end and attempt.duties[g] == "demanded"]
    if stop := _stop(attempt, left):
        yield stop
    for g, position in positions.items():
        # The change that needed the gold's folder, label or the like has worked without it.
        is_needless = attempt.only_prepares("gold", g)
        finding = Finding(position, _missing_call(attempt, g), is_needless, stop if position == end else None)
        yield weighed(attempt, g, finding)


def failed_calls(attempt: AttemptAndGold) -> Iterator[Finding]:
    """The calls that stand for a gold call and failed, or are changes that may have."""
    for g, m in sorted(attempt.partner.items()):
        if g in attempt.failed_in_gold or g in attempt.in_group["gold"]:
            continue
        if m in attempt.failed:
            yield weighed(attempt, g, Finding(m, _failed_call(attempt, g, m)))
        elif attempt.duties[g] != "free" and _is_result_in_doubt(attempt, g, m):
            yield Finding(m, _unclear_result(attempt, g, m), True, is_route=attempt.duties[g] == "route")


def _missing_positions(attempt: AttemptAndGold) -> dict[int, float]:
    """A missing call belongs after those of the gold's earlier steps, or at the end if none follows."""
    end = len(attempt.model.calls)
    last_step = max((place(attempt.gold, g)[0] for g in attempt.partner), default=-1)
    is_unordered = attempt.demands.any_order and not attempt.turn_numbers
    positions: dict[int, float] = {}
    reached, start = -1, 0
    for number, step in enumerate(attempt.gold.steps):
        indices = range(start, start + len(step.calls))
        reached = max([reached, *(attempt.partner.get(g, -1) for g in indices)])
        for g in indices:
            if attempt.duties[g] != "free" and g not in attempt.partner and g not in attempt.in_group["gold"]:
                positions[g] = end if is_unordered or number >= last_step else reached + 0.5
        start += len(step.calls)
    return positions


def _without_it(attempt: AttemptAndGold, gold: int, tried: int | None = None) -> Question:
    """The answer depends on what the model did instead, so its calls beyond the gold's are in the subject."""
    others = attempt.unpaired[:_MOST_IN_EVIDENCE] if tried is None else [tried]
    call = attempt.gold.calls[gold]
    evidence = [
        *call_evidence(attempt, "gold", [gold]),
        *call_evidence(attempt, "model", others),
        calls_in_brief(attempt, "gold", gold),
        calls_in_brief(attempt, "model", gold),
        ("The model's reply", attempt.model.final_reply),
    ]
    subject = [call_subject(attempt, "gold", [gold]), attempt.unpaired_stamp]
    calls = "calls" if tried is None else "succeeds in calling"
    text = f"Is it acceptable that the model never {calls} {call_on_target(call)}?"
    return question(attempt, "missing", subject, text, evidence)


def _missing_call(attempt: AttemptAndGold, gold: int) -> Mistake:
    call, arguments = _as_demanded(attempt, gold), attempt.gold.calls[gold].arguments
    who = "the user" if call.by_user and attempt.conversation.is_dialogue else "the model"
    where = f"the gold's {call_place(attempt.gold, gold)}"
    if job_of(call.name, attempt.gold.calls[gold]) in attempt.paired_jobs:
        summary = f"{who} calls {call_on_target(call)} less often than the gold"
        message = f"{capitalised(summary)}. It leaves out {where}, {call_with_arguments(call)}."
    else:
        summary = f"{who} never calls {call_on_target(call)}"
        message = f"{capitalised(who)} never calls {call_with_arguments(call)}, which is {where}."
    asked = _without_it(attempt, gold)
    return Mistake(
        "missing-call", "missing call", summary, message, call.name, gold, gold=arguments, question=asked
    )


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
    return call.replace(arguments={key: call.arguments[key] for key in keys})


def _failed_call(attempt: AttemptAndGold, gold: int, model: int) -> Mistake:
    wanted, call = attempt.gold.calls[gold], attempt.model.calls[model]
    named = capitalised(call_named(attempt.model, model))
    message = f"{named} {failure(call)}, and no other call does its job."
    summary, where = f"{tool_name(call)} {failure(call)}", call_place(attempt.model, model)
    asked = _without_it(attempt, gold, model)
    mistake = Mistake(
        "failed-call", "failed call", summary, message, call.name, gold, model, where, question=asked
    )
    if call.name != wanted.name:
        tool = one_line(wanted.name, 80)
        instead = f"The gold uses the tool {tool}, and its call is never made: {call_with_arguments(wanted)}"
        return replace(mistake, message=ended(f"{named} {failure(call)}. {instead}"))
    found = [one for one in attempt.differences(gold, model) if not one.is_harmless]
    if (wrong := max(found, key=lambda one: one.is_mistake, default=None)) is None:
        return mistake
    message = ended(f"{message} In it, {difference_clause(wrong)}")
    return replace(
        mistake, message=message, path=wrong.path, gold=wrong.gold, model=wrong.model, differences=(wrong,)
    )


def _is_result_in_doubt(attempt: AttemptAndGold, gold: int, model: int) -> bool:
    wanted, call = attempt.gold.calls[gold], attempt.model.calls[model]
    if not call.result or call.result == wanted.result:
        return False
    if attempt.gold_effects[gold].reads:
        return may_have_failed(call) and wanted.result is not None and not may_have_failed(wanted)
    return (may_have_failed(call) and not may_have_failed(wanted)) or reports_otherwise(wanted, call)


def _unclear_result(attempt: AttemptAndGold, gold: int, model: int) -> Mistake:
    call, where = attempt.model.calls[model], call_place(attempt.model, model)
    result = " ".join((call.result or "")[:1000].split())
    answers = f"answers {shown(result, 160)}, which may mean that it did not do its job"
    evidence = [*call_evidence(attempt, "model", [model]), *call_evidence(attempt, "gold", [gold])]
    text = f"Did this call of {tool_name(call)} do its job, going by its result?"
    asked = Question("worked", [attempt.model_tools[model], call.result], text, MaskedEvidence(evidence))
    message = f"{capitalised(call_named(attempt.model, model))} {answers}."
    summary = f"{tool_name(call)} {answers}"
    return Mistake(
        "failed-call", "failed call", summary, message, call.name, gold, model, where, question=asked
    )


def _stop(attempt: AttemptAndGold, left: list[int]) -> Finding | None:
    """Why the attempt ended early, where the log shows that. One that keeps no replies does not."""
    model, conversation, last = attempt.model, attempt.conversation, len(attempt.model.calls) - 1
    is_handed_over = last >= 0 and last not in attempt.failed and hands_over(model.calls[last].name)
    if left and is_handed_over and not any(map(hands_over, attempt.gold_tools)):
        summary = f"the model hands the conversation over, with {_tools(attempt, left)} still to be called"
        message = f"In {call_named(model, last)}, {summary}. The gold does not hand it over."
        where, asked = call_place(model, last), _stop_question(attempt, left, "hands the conversation over")
        tool = model.calls[last].name
        return Finding(
            last, Mistake("unfinished", "gave up", summary, message, tool, None, last, where, question=asked)
        )
    is_silent = left and attempt.gold.final_reply.strip() and not model.final_reply.strip()
    if not (is_silent or conversation.breaks_off) or not (
        model.malformed_rounds or conversation.model_text.strip()
    ):
        return None
    when = f"after {call_named(model, last)}" if model.calls else "before any call"
    undone = f", and with {_tools(attempt, left)} still to be called" if left else ""
    summary = f"the attempt ends {when}, without a reply{undone}"
    if unread := model.malformed_rounds:
        summary += f"; {counted(unread, 'reply', 'replies')} of the model held a call that could not be read"
    message = f"{capitalised(summary)}."
    if (repeats := conversation.last_repeats) >= FEWEST_IN_A_LOOP:
        message += f" Its last {repeats:,} calls are all of that tool."
    asked = _stop_question(attempt, left, "ends without a reply")
    return Finding(last + 1, Mistake("unfinished", "unfinished", summary, message, question=asked))


def _stop_question(attempt: AttemptAndGold, left: list[int], how: str) -> Question:
    last = range(len(attempt.model.calls))[-1:]
    evidence = [
        *call_evidence(attempt, "model", last),
        *call_evidence(attempt, "gold", left[:_MOST_IN_EVIDENCE]),
    ]
    subject = [call_subject(attempt, "model", last), call_subject(attempt, "gold", left)]
    return question(attempt, "unfinished", subject, f"Is it acceptable that the model {how} here?", evidence)


def _tools(attempt: AttemptAndGold, golds: list[int]) -> str:
    """The tools of the gold calls, each with its targets: `cancel_order on W17`."""
    by_tool: dict[str, dict[str, None]] = {}
    for call in (attempt.gold.calls[g] for g in golds):
        by_tool.setdefault(tool_name(call), {}).update(dict.fromkeys(map(shown, targets(call)[:1])))
    return listed([f"{tool} on {listed([*names])}" if names else tool for tool, names in by_tool.items()])
