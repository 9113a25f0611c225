"""Decides how much each gold call is demanded. What counts are the changes and the answer, not the route."""

from inspector.core.jsontext import leaves
from inspector.core.trajectory import compact_arguments
from inspector.diagnosis.attempt import AttemptAndGold, Duty
from inspector.diagnosis.checks.reply import states_answer
from inspector.facts.gestures import only_looks
from inspector.facts.tool_names import RENDERS, name_words
from inspector.facts.value_sources import is_telling


def duties_of(attempt: AttemptAndGold) -> tuple[Duty, ...]:
    calls, effects, mark = attempt.gold.calls, attempt.gold_effects, attempt.demands.calls
    counted = [g for g in range(len(calls)) if g not in attempt.failed_in_gold]
    pictures = _pictures_on_the_way(attempt) if mark != "all" else set()
    changes = {g for g in counted if effects[g].is_shown_change and g not in pictures}
    turns = attempt.turn_numbers["gold"] if attempt.turn_numbers else [0] * len(calls)
    turns_with_change = {turns[g] for g in changes}
    is_open = mark is None and len(changes) < len(counted)
    has_answer = is_open and states_answer(attempt)
    feeding = _feeding(attempt) if is_open and not has_answer else set()

    asks_for_a_look = any(word in attempt.question.lower() for word in ("screenshot", "capture"))

    def duty(g: int) -> Duty:
        if g in attempt.failed_in_gold or attempt.call_demands[g].optional:
            return "free"
        if g in changes or mark == "all":
            return "demanded"
        is_all_there_is = mark is None and not has_answer and turns[g] not in turns_with_change
        if effects[g].effect == "unknown":
            return "demanded" if is_all_there_is else "unless-reads"
        if mark is not None or (only_looks(calls[g]) and not is_all_there_is and not asks_for_a_look):
            return "free"
        if has_answer or g in feeding or g in pictures:
            return "route"
        return "demanded" if is_all_there_is else "perhaps-asked"

    duties, looked_up = [*map(duty, range(len(calls)))], set[tuple[str, str]]()
    for g, call in enumerate(calls):
        if not effects[g].reads:
            looked_up.clear()
        elif duties[g] != "free" and attempt.demands.further_calls != "none":
            # Of look-ups that the gold repeats with no change between them, the first is enough.
            if (request := (call.name, compact_arguments(call))) in looked_up:
                duties[g] = "free"
            looked_up.add(request)
    return tuple(duties)


def _pictures_on_the_way(attempt: AttemptAndGold) -> set[int]:
    """The gold's calls that make a picture only for a later call to read, unless the user asks for that."""
    things = attempt.gold_things
    return {
        g
        for g in attempt.working_pictures["gold"]
        if any(made.uses for made in things.made.get(g, ()))
        if not any(
            verb in things.question
            for verb in RENDERS.intersection(name_words(things.trajectory.calls[g].name))
        )
    }


def _feeding(attempt: AttemptAndGold) -> set[int]:
    """The gold calls whose result holds a value that a later call passes.

    Unless that call is a change, the value must be news: two look-ups may well name one record.
    """
    things, feeding = attempt.gold_things, set[int]()
    for g, call in enumerate(attempt.gold.calls if things.has_results else ()):
        for value in filter(is_telling, (value for _, value in leaves(call.arguments))):
            seen = things.sources.holding(value, g)
            if attempt.gold_effects[g].reads:
                seen = seen[:1]
            feeding.update(one.index for one in seen if one.source == "call")
    return feeding
