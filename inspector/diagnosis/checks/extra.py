"""Checks the calls that the model makes beyond the gold's, or in the place of the gold's."""

import re
from collections.abc import Iterator

from inspector.core.jsontext import children
from inspector.core.text.patterns import lazy_pattern
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Call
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
from inspector.diagnosis.results import Mistake, MistakeKind
from inspector.diagnosis.wording import (
    call_on_target,
    call_place,
    call_with_arguments,
    capitalised,
    ended,
    failure,
    listed,
    tool_name,
)
from inspector.facts.commands import only_runs_tests
from inspector.facts.effects import CallEffect, instruction_of
from inspector.facts.failures import may_have_failed
from inspector.facts.gestures import action_of
from inspector.facts.targets import job_of
from inspector.facts.tool_names import hands_over, is_gesture, name_words
from inspector.values.string_differences import is_sql

# A second such call on one thing takes the place of the first, and does not add to it.
_SETS = frozenset("set update edit modify change write put patch save lock enable disable mark close".split())
_TIMEOUT = lazy_pattern(r"(?i)\btime(d )?out\b|deadline exceeded|connection reset")
_CHORES = ("browser", "tab", "session", "git add", "mark read")
_MOST_IN_EVIDENCE = 12


def extra_calls(attempt: AttemptAndGold) -> Iterator[Finding]:
    further = attempt.demands.further_calls
    for m in attempt.unpaired if further != "any" else ():
        effect = attempt.model_effects[m]
        if m in attempt.in_group["model"] or is_users_own_step(attempt, m):
            continue
        if further == "none" and not effect.is_shown_change:
            summary = f"{tool_name(attempt.model.calls[m])} is one call more than the gold allows"
            yield Finding(
                m,
                extra_mistake(attempt, m, summary, ". The gold allows no call beyond its own", "extra-call"),
            )
        elif effect.reads or (further != "none" and m in attempt.working_pictures["model"]):
            continue
        elif effect.effect == "unknown":
            yield _of_unknown_effect(attempt, m)
        else:
            yield Finding(m, _extra_change(attempt, m), further != "none" and _may_do_no_harm(attempt, m))


def half_done_changes(attempt: AttemptAndGold) -> Iterator[Finding]:
    """A script, a line of several commands or a call that timed out may have changed something."""
    for m in sorted(attempt.failed) if attempt.demands.further_calls != "any" else ():
        call, effect = attempt.model.calls[m], attempt.model_effects[m]
        stands_alone = m in attempt.stands_for and attempt.stands_for[m] not in attempt.in_group["gold"]
        if not effect.reads and not stands_alone and _may_have_done_work(call, effect):
            summary = f"{tool_name(call)} failed, perhaps after it had changed something"
            text = f"This call of {tool_name(call)} failed. Is whatever it did before that harmless?"
            subject = [call_subject(attempt, "model", [m]), call.result]
            asked = question(attempt, "half-done", subject, text, call_evidence(attempt, "model", [m]))
            remark = f". It {failure(call)}, perhaps after part of its work"
            yield Finding(m, extra_mistake(attempt, m, summary, remark, asked=asked), doubtful=True)


def _may_have_done_work(call: Call, effect: CallEffect) -> bool:
    if not (code := instruction_of(call)) or not code.is_code:
        # Setting a thing twice does no harm, unlike paying or sending twice.
        may_add_up = {*_SETS, "wait"}.isdisjoint(name_words(call.name))
        return may_add_up and _TIMEOUT.search(call.result or "", 0, 500) is not None
    if only_runs_tests(code.text):
        return False
    has_parts = re.search(r";\s*\S" if is_sql(code.text) else r"[;&|\n]\s*\S", code.text)
    return bool(has_parts and not is_gesture(call.name)) or (
        effect.effect == "unknown" and not is_sql(code.text)
    )


def other_calls(attempt: AttemptAndGold) -> Iterator[Finding]:
    """Other calls in the place of the gold's. They are in doubt where they may do the same job."""
    for golds, models in attempt.regrouped:
        yield Finding(models[0], _in_place_of(attempt, golds, models), doubtful=True)
    for g, m in sorted(attempt.partner.items()):
        is_other = attempt.model_tools[m] != attempt.gold.calls[g].name and g not in attempt.in_group["gold"]
        if is_other and m not in attempt.failed and not attempt.is_made_alike(g, m):
            yield weighed(attempt, g, Finding(m, _in_place_of(attempt, [g], [m])))


def is_users_own_step(attempt: AttemptAndGold, model: int) -> bool:
    """Whether the user made this extra call on their way to a goal that has several ways.

    A tool that the gold calls too does not count, because one more call of it may undo the gold's.
    """
    is_own = attempt.model.calls[model].by_user and attempt.model_tools[model] not in attempt.gold_tools
    return attempt.is_example and is_own


def _of_unknown_effect(attempt: AttemptAndGold, model: int) -> Finding:
    tool, asked = tool_name(attempt.model.calls[model]), attempt.reads_question("model", model)
    summary = f"the gold has no such call of {tool}, and it may change something"
    remark = ". The gold has no such call, and nothing tells whether it changes something"
    return Finding(model, extra_mistake(attempt, model, summary, remark, asked=asked), doubtful=True)


def _may_do_no_harm(attempt: AttemptAndGold, model: int) -> bool:
    """Whether an extra change may have failed, been undone or written over, or only served another."""
    call, words = attempt.model.calls[model], name_words(attempt.model_tools[model])
    if may_have_failed(call) or hands_over(call.name) or model in attempt.working_files:
        return True
    if model in attempt.on_own_things or model in attempt.taken_back:
        return True
    if attempt.is_code("model", model):
        return (
            attempt.gold_runs_code
            or is_gesture(action_of(call))
            or "action" in dict(children(call.arguments))
        )
    if (counted := attempt.paired_jobs.get(job_of(attempt.model_tools[model], call))) is not None:
        is_replaced = counted > model or call.arguments == attempt.model.calls[counted].arguments
        return is_replaced and not _SETS.isdisjoint(words)
    return attempt.only_prepares("model", model) or any(set(chore.split()) <= set(words) for chore in _CHORES)


def _extra_change(attempt: AttemptAndGold, model: int) -> Mistake:
    call = attempt.model.calls[model]
    if (counted := attempt.paired_jobs.get(job_of(attempt.model_tools[model], call))) is None:
        summary = f"{call_on_target(call)} is a change that the gold does not make"
        return extra_mistake(attempt, model, summary, ", a change that the gold does not make")
    other = call_place(attempt.model, counted)
    remark = f", one such change more than the gold makes. The one that counts as the gold's is {other}"
    return extra_mistake(
        attempt, model, f"{call_on_target(call)} is called more often than in the gold", remark
    )


def extra_mistake(
    attempt: AttemptAndGold,
    model: int,
    summary: str,
    remark: str,
    kind: MistakeKind = "extra-change",
    asked: Question | None = None,
) -> Mistake:
    call, where = attempt.model.calls[model], call_place(attempt.model, model)
    if asked is None:
        counted = attempt.paired_jobs.get(job_of(attempt.model_tools[model], call), model)
        calls = sorted({model, counted})
        text = f"Is it acceptable that the model also makes its {where}, {call_on_target(call)}?"
        subject = [call_subject(attempt, "model", calls), calls.index(model)]
        golds = calls_in_brief(attempt, "gold", attempt.stands_for.get(counted, model))
        asked = question(attempt, "extra", subject, text, [*call_evidence(attempt, "model", calls), golds])
    made = f"{capitalised(where)} is {'the user’s ' if call.by_user else ''}{call_with_arguments(call)}"
    label, message = kind.replace("-", " "), ended(f"{made}{remark}")
    return Mistake(
        kind, label, summary, message, call.name, None, model, where, model=call.arguments, question=asked
    )


def _in_place_of(attempt: AttemptAndGold, golds: list[int], models: list[int]) -> Mistake:
    wanted, call = attempt.gold.calls[golds[0]], attempt.model.calls[models[0]]
    where = call_place(attempt.model, models[0])
    if len(golds) == len(models) == 1:
        ours, theirs = tool_name(wanted), tool_name(call)
        if ours == theirs:
            ours, theirs = one_line(wanted.name, 80), one_line(call.name, 80)
        label, summary = "wrong tool", f"{theirs} is called, where the gold calls {ours}"
        made = f"{capitalised(where)} is {call_with_arguments(call)}"
        message = ended(f"{made}, where the gold calls {call_with_arguments(wanted)}")
        if tool_name(wanted) == tool_name(call) or wanted.arguments == call.arguments:
            message = f"In {where}, {summary}."
        text = f"Does the model's call of {theirs} do the job of the gold's call of {ours}, and no harm?"
    else:
        ours = listed([call_with_arguments(attempt.gold.calls[g]) for g in golds])
        theirs = listed([call_with_arguments(attempt.model.calls[m]) for m in models])
        counts = [f"{len(some):,} call{'s' * (len(some) > 1)}" for some in (models, golds)]
        label, summary = "other calls", f"the model makes {counts[0]} in the place of the gold's {counts[1]}"
        message = ended(f"From {where} on, the model calls {theirs}, where the gold calls {ours}")
        text = f"Is the job of the gold's {counts[1]} done by the model's {counts[0]} as made, with no harm?"
    evidence = [
        *call_evidence(attempt, "gold", golds[:_MOST_IN_EVIDENCE]),
        *call_evidence(attempt, "model", models[:_MOST_IN_EVIDENCE]),
    ]
    if unshown := sum(len(some[_MOST_IN_EVIDENCE:]) for some in (golds, models)):
        evidence.append(("Not shown", f"{unshown:,} more calls"))
    subject = [call_subject(attempt, "gold", golds), call_subject(attempt, "model", models)]
    asked = question(attempt, "other-calls", subject, text, evidence)
    return Mistake(
        "wrong-tool",
        label,
        summary,
        message,
        wanted.name,
        golds[0],
        models[0],
        where,
        None,
        wanted.name,
        call.name,
        question=asked,
    )
