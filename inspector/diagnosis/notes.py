"""Words what differs from the gold and does no harm."""

from collections.abc import Iterator, Sequence

from inspector.core.jsontext import compact
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import label
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.results import CallPair, CallRole, Mistake
from inspector.diagnosis.wording import argument_name, call_named, call_place, capitalised, failure
from inspector.facts.tool_names import ends_conversation

_MOST_LISTED = 6
_TOO_SMALL_TO_NOTE = (
    "folder prefix",
    "the same number",
    "no arguments",
    "the model's name for the same thing",
)


def notes_on(
    attempt: AttemptAndGold, pairs: Sequence[CallPair], roles: Sequence[CallRole], mistakes: Sequence[Mistake]
) -> Iterator[str]:
    if not attempt.gold.calls:
        yield "The gold makes no call, so there is nothing to match."
    if attempt.demands.calls == "example":
        yield "The gold is one of several ways to the goal, so a missing or different call is only a doubt."
    yield from _harmless_calls(attempt, roles, {one.model_index for one in mistakes})
    for pair in pairs:
        if (
            pair.model in attempt.failed
            or attempt.model_tools[pair.model] != attempt.gold.calls[pair.gold].name
        ):
            continue  # The whole call is the mistake.
        harmless: dict[str, list[str]] = {}
        for one in pair.differences:
            if one.is_harmless and one.note not in _TOO_SMALL_TO_NOTE:
                harmless.setdefault(one.note, []).append(argument_name(one.path))
        for note, names in harmless.items():
            where = f"{', '.join(names[:_MOST_LISTED])} of {call_named(attempt.model, pair.model)}"
            yield f"No mistake in {where}: {note}."


def is_users_own_step(attempt: AttemptAndGold, model: int) -> bool:
    """Whether the user made this extra call on their way to a goal that has several ways.

    A tool that the gold calls too does not count, because one more call of it may undo the gold's.
    """
    is_example = attempt.demands.calls == "example"
    return (
        is_example
        and attempt.model.calls[model].by_user
        and attempt.model_tools[model] not in attempt.gold_tools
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
        requests = [(call.name, compact(call.arguments)) for call in model.calls[: looked_up[0] + 1]]
        first = requests.index(requests[-1])
        what = f"repeats {call_place(model, first)}" if first < looked_up[0] else "is an extra look-up"
        yield f"{capitalised(call_named(model, looked_up[0]))} {what}, which does no harm."
    elif looked_up:
        yield f"{len(looked_up):,} extra look-ups do no harm: {_listed(attempt, looked_up)}."
    if own := [m for m, role in enumerate(roles) if role == "extra" and is_users_own_step(attempt, m)]:
        yield f"The user also makes {_listed(attempt, own)}, which the gold does not need."
    if scratch:
        yield f"{capitalised(_listed(attempt, scratch))} only wrote working files that were never delivered."


def _listed(attempt: AttemptAndGold, calls: list[int]) -> str:
    labels = ", ".join(label(attempt.model, m) for m in calls[:_MOST_LISTED])
    more = f" and {len(calls) - _MOST_LISTED:,} more" if len(calls) > _MOST_LISTED else ""
    return f"{'call' if len(calls) == 1 else 'calls'} {labels}{more}"
