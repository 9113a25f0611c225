"""A look-up is mostly only the route. These are the cases in which it is not shown to be harmless."""

from collections.abc import Iterator

from inspector.core.jsontext import Path, children, compact, key_of, plain_keys
from inspector.core.settings import RESULT_COUNT_KEYS
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import compact_arguments
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.extra import extra_mistake
from inspector.diagnosis.checks.finding import Finding, call_evidence, call_subject, question
from inspector.diagnosis.checks.reply import PLACE
from inspector.diagnosis.replies.reading import forbids
from inspector.diagnosis.results import Mistake
from inspector.diagnosis.wording import (
    argument_name,
    call_named,
    call_place,
    capitalised,
    difference_clause,
    ended,
    shown,
    tool_name,
)
from inspector.facts.gestures import only_looks
from inspector.facts.records import finds_nothing, other_fields, reports_otherwise
from inspector.facts.targets import names_target
from inspector.facts.tool_names import name_words
from inspector.facts.value_sources import holds, is_telling, searchable
from inspector.values.reasons import Reason

_ALLOWED = (Reason.MARKED, Reason.DEFAULT)
_CONDITION = lazy_pattern(r"(?i)\b(?:if|unless|provided|as long as)\b")
# A switch with one of these words in its name chooses what is returned.
_CHOOSES_OUTPUT = frozenset(
    """all ascending case count descending detail detailed details exact expand full has hidden ignore include
    is long metadata only pretty raw recursive regex return reverse show sort verbose with""".split()
)


def further_look_ups(attempt: AttemptAndGold) -> Iterator[Finding]:
    """One that only its name shows to read, with a switch of its own or against what the user forbids."""
    if attempt.demands.further_calls != "lookups":
        return
    is_limited = not attempt.conversation.is_dialogue and forbids(attempt.request)
    golds = {(call.name, compact_arguments(call)) for call in attempt.gold.calls}
    switches = {(call.name, *one) for call in attempt.gold.calls for one in _switches(call.arguments)}
    for m, (call, tool) in enumerate(zip(attempt.model.calls, attempt.model_tools, strict=True)):
        if attempt.model_effects[m] != ("reads", "name") or m in attempt.failed or only_looks(call):
            continue
        own = [key for key, value in _switches(call.arguments) if (tool, key, value) not in switches]
        if own and (g := attempt.stands_for.get(m)) is not None:
            # The gold, the settings or the schema may allow the switch.
            found = (one for one in attempt.differences(g, m) if one.reason in _ALLOWED)
            own = sorted(set(own).difference(one.path[0] for one in found if one.path))
        if own:
            yield _may_harm(attempt, m, f"{argument_name((own[0],))} may make it change something")
        elif (
            is_limited and (tool, compact_arguments(call)) not in golds and m not in attempt.in_group["model"]
        ):
            yield _may_harm(attempt, m, "it may go against what the user forbids")


def outdated_answers(attempt: AttemptAndGold) -> Iterator[Finding]:
    """The reply has the gold's value, though the same look-up gave the model another."""
    reply = searchable(f" {attempt.model.final_reply}")
    for g, m in _with_other_data(attempt):
        for path, was, now in other_fields(attempt.gold.calls[g], attempt.model.calls[m]):
            # The records of a list may only have changed places.
            is_field = all(isinstance(key, str) for key in path)
            if is_field and is_telling(was) and holds(reply, was) and not holds(reply, now):
                summary = f"the reply says {shown(was)}, but {argument_name(path)} is {shown(now)}"
                yield _in_doubt(attempt, g, m, f"{summary} in the result of {call_named(attempt.model, m)}")
                return


def unmet_conditions(attempt: AttemptAndGold) -> Iterator[Finding]:
    """The user asks for a change only under a condition, and the look-up before it gave other data."""
    if not _CONDITION.search(attempt.request):
        return
    last_change = max((m for m, effect in enumerate(attempt.model_effects) if not effect.reads), default=-1)
    for g, m in _with_other_data(attempt):
        wanted, call = attempt.gold.calls[g], attempt.model.calls[m]
        numbers = (path for path, was, _ in other_fields(wanted, call) if type(was) in (int, float))
        if m < last_change and (reports_otherwise(wanted, call) or not all(map(_is_id, numbers))):
            summary = f"{call_named(attempt.model, m)} finds other data, so the user's condition may not hold"
            yield _in_doubt(attempt, g, m, summary, is_reply=False)
            return


def empty_look_ups(attempt: AttemptAndGold) -> Iterator[Finding]:
    """Where the answer is that there is nothing, a last look-up with other values shows that only by luck."""
    g, m = len(attempt.gold.calls) - 1, len(attempt.model.calls) - 1
    if attempt.partner.get(g) != m or attempt.duties[g] != "route":
        return
    wanted, call = attempt.gold.calls[g], attempt.model.calls[m]
    if wanted.name == attempt.model_tools[m] and finds_nothing(wanted.result) and finds_nothing(call.result):
        for one in attempt.differences(g, m):
            if (
                one.model_path
                and not one.is_harmless
                and key_of(one.path) not in plain_keys(RESULT_COUNT_KEYS)
            ):
                summary = f"{call_named(attempt.model, m)} finds nothing, but {difference_clause(one)}"
                yield _in_doubt(attempt, g, m, summary)
                return


def _with_other_data(attempt: AttemptAndGold) -> Iterator[tuple[int, int]]:
    """The pairs of equal look-ups with unlike results."""
    for g, m in () if attempt.conversation.is_dialogue else sorted(attempt.partner.items()):
        wanted, call = attempt.gold.calls[g], attempt.model.calls[m]
        is_unlike = attempt.gold_effects[g].reads and wanted.result not in (None, call.result)
        if is_unlike and attempt.is_made_alike(g, m) and wanted.name == attempt.model_tools[m]:
            yield g, m


def _is_id(path: Path) -> bool:
    return names_target(key_of(path))


def _switches(arguments: object) -> Iterator[tuple[str, str]]:
    for key, value in children(arguments):
        is_switch = value is True or (isinstance(value, str) and str(key).lower().startswith("ack"))
        if is_switch and len(str(key)) > 1 and _CHOOSES_OUTPUT.isdisjoint(name_words(str(key))):
            yield str(key), compact(value)


def _may_harm(attempt: AttemptAndGold, model: int, reason: str) -> Finding:
    tool, subject = tool_name(attempt.model.calls[model]), call_subject(attempt, "model", [model])
    text = f"Does this call of {tool} only read, and keep to what the user allows?"
    asked = question(attempt, "look-up", subject, text, call_evidence(attempt, "model", [model]))
    summary = f"the gold has no such call of {tool}, and {reason}"
    remark = f". The gold has no such call, and {reason}"
    return Finding(model, extra_mistake(attempt, model, summary, remark, asked=asked), doubtful=True)


def _in_doubt(attempt: AttemptAndGold, gold: int, model: int, summary: str, is_reply: bool = True) -> Finding:
    call, reply = attempt.model.calls[model], attempt.model.final_reply
    evidence = [
        *call_evidence(attempt, "gold", [gold]),
        *call_evidence(attempt, "model", range(model, min(model + 4, len(attempt.model.calls)))),
        ("Model's reply", reply),
    ]
    text = (
        f"Does the model's call of {tool_name(call)}, with its result, bear out what it then does and says?"
    )
    asked = question(attempt, "other-data", [call.name, call.arguments, call.result, reply], text, evidence)
    message = ended(capitalised(summary))
    if is_reply:
        mistake = Mistake("wrong-reply", "other data", summary, message, place=PLACE, question=asked)
        return Finding(len(attempt.model.calls) + 1, mistake, doubtful=True)
    where = call_place(attempt.model, model)
    mistake = Mistake(
        "extra-change", "other data", summary, message, call.name, None, model, where, question=asked
    )
    return Finding(model, mistake, doubtful=True)
