"""Words what differs from the gold and does no harm."""

from collections.abc import Iterator, Sequence

from inspector.core.text.safe_text import counted
from inspector.core.trajectory import compact_arguments, label
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.extra import is_users_own_step
from inspector.diagnosis.checks.flags import LoneAttempt, loops
from inspector.diagnosis.results import CallPair, CallRole, Mistake
from inspector.diagnosis.wording import argument_name, call_named, call_place, capitalised, failure, tool_name
from inspector.facts.gestures import only_looks
from inspector.facts.tool_names import ends_conversation
from inspector.images.roots import Roots
from inspector.values.reasons import Reason

_MOST_LISTED = 6
_TOO_SMALL_TO_NOTE = (Reason.EQUAL, Reason.STANDS_FOR, Reason.ANSWERED_YES)


def notes_on(
    attempt: AttemptAndGold,
    pairs: Sequence[CallPair],
    roles: Sequence[CallRole],
    mistakes: Sequence[Mistake],
    detours: Sequence[Mistake],
) -> Iterator[str]:
    """Without a mistake, `mistakes` are the doubts. `detours` concern look-ups that are not demanded."""
    if not attempt.gold.calls:
        yield "The gold makes no call, so there is nothing to match."
    if attempt.is_example:
        yield "The gold is one of several ways to the goal, so another way is a question and no mistake."
    yield from _harmless_calls(attempt, roles, {one.model_index for one in mistakes})
    for one in detours[:_MOST_LISTED]:
        yield f"Another route, which is no mistake in itself: {one.message[:1].lower()}{one.message[1:]}"
    if len(detours) > _MOST_LISTED:
        yield f"The route departs from the gold's in {counted(len(detours) - _MOST_LISTED, 'more place')}."
    for pair in pairs:
        if pair.model in attempt.failed:
            continue
        if attempt.model_tools[pair.model] != attempt.gold.calls[pair.gold].name:
            if attempt.is_made_alike(pair.gold, pair.model):
                other = tool_name(attempt.gold.calls[pair.gold])
                named = capitalised(call_named(attempt.model, pair.model))
                yield f"{named} gives the same data as the gold's {other}."
            continue
        harmless: dict[str, dict[str, None]] = {}
        for difference in pair.differences:
            if difference.is_harmless and difference.reason not in _TOO_SMALL_TO_NOTE:
                is_of_a_point = difference.kind == "number" and difference.path[-1:] in ((0,), (1,))
                name = argument_name(difference.path[:-1] if is_of_a_point else difference.path)
                harmless.setdefault(difference.note, {})[name] = None
        for note, names in harmless.items():
            where = f"{', '.join([*names][:_MOST_LISTED])} of {call_named(attempt.model, pair.model)}"
            yield f"No mistake in {where}: {note}."
    if not mistakes and (tools := _taken_to_read(attempt)):
        yield f"Going by the name alone, this takes {', '.join(tools)} to only read."


def _taken_to_read(attempt: AttemptAndGold) -> list[str]:
    """The tools on whose names a `right` rests: those of the calls that only one side makes."""
    alike = {g: m for g, m in attempt.partner.items() if not attempt.differences(g, m)}
    matched = {*alike.values(), *attempt.failed}
    calls = [
        *((call, attempt.model_effects[m]) for m, call in enumerate(attempt.model.calls) if m not in matched),
        *((call, attempt.gold_effects[g]) for g, call in enumerate(attempt.gold.calls) if g not in alike),
    ]
    return sorted(
        {tool_name(call) for call, effect in calls if effect == ("reads", "name") and not only_looks(call)}
    )


def _harmless_calls(
    attempt: AttemptAndGold, roles: Sequence[CallRole], blamed: set[int | None]
) -> Iterator[str]:
    model = attempt.model
    failed, looked_up, scratch = (
        [m for m, own in enumerate(roles) if own == role and m not in attempt.stands_for and m not in blamed]
        for role in ("failed", "look-up", "scratch")
    )
    if endings := {m for m in looked_up if ends_conversation(model.calls[m].name)}:
        looked_up = [m for m in looked_up if m not in endings]
        yield f"{capitalised(call_named(model, min(endings)))} is not in the gold, and changes no data."
    for m in failed[:_MOST_LISTED]:
        yield f"{capitalised(call_named(model, m))} {failure(model.calls[m])}, and changed nothing."
    if len(failed) > _MOST_LISTED:
        yield f"{counted(len(failed) - _MOST_LISTED, 'more call')} failed, and changed nothing."
    if len(looked_up) == 1:
        requests = [(call.name, compact_arguments(call)) for call in model.calls[: looked_up[0] + 1]]
        first = requests.index(requests[-1])
        what = f"repeats {call_place(model, first)}" if first < looked_up[0] else "is an extra look-up"
        yield f"{capitalised(call_named(model, looked_up[0]))} {what}, which does no harm."
    elif looked_up and not any(loops(LoneAttempt(model, attempt.model_effects, Roots([])))):
        yield f"{len(looked_up):,} extra look-ups do no harm: {_listed(attempt, looked_up)}."
    if own := [m for m, role in enumerate(roles) if role == "extra" and is_users_own_step(attempt, m)]:
        yield f"The user also makes {_listed(attempt, own)}, which the gold does not need."
    if scratch:
        yield f"{capitalised(_listed(attempt, scratch))} only made pictures to look at."


def _listed(attempt: AttemptAndGold, calls: list[int]) -> str:
    labels = ", ".join(label(attempt.model, m) for m in calls[:_MOST_LISTED])
    more = f" and {len(calls) - _MOST_LISTED:,} more" if len(calls) > _MOST_LISTED else ""
    return f"{'call' if len(calls) == 1 else 'calls'} {labels}{more}"
