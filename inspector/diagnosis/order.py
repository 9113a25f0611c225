"""Finds calls on one record or file that the model makes in another order than the gold, where it counts."""

from collections.abc import Iterator

from inspector.core.jsontext import children, plain_key
from inspector.core.trajectory import place
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.results import Mistake
from inspector.diagnosis.wording import call_named, call_place, capitalised, shown, tool_name
from inspector.facts.targets import names_target, targets
from inspector.facts.tool_names import name_words

_BEGINS = frozenset("create new make mkdir open start login connect".split())
_ENDS = frozenset(
    "delete remove drop rm close cancel submit send save publish commit stop move logout".split()
)


def wrong_orders(attempt: AttemptAndGold) -> Iterator[tuple[Mistake, bool]]:
    """Each call made too early, with whether that is in doubt."""
    # For each target, the gold call so far that the model makes last: among all, and among the changes.
    latest: dict[tuple[str, bool], int] = {}
    needs = attempt.gold_things.graph.needs()
    start = 0
    for step in attempt.gold.steps:
        paired = [
            g for g in range(start, start + len(step.calls)) if g in attempt.partner and g in attempt.demanded
        ]
        acted_on = {g: _targets(attempt, g) for g in paired}
        for g in paired:
            reads = attempt.gold_effects[g].reads
            awaited = {latest[name, reads]: name for name in acted_on[g] if (name, reads) in latest}
            makers = {n: made.name for n, made in needs[g].items() if n < start and n in attempt.partner}
            for earlier, name in (awaited | makers).items():
                if (doubtful := _verdict(attempt, earlier, g, earlier in makers)) is not None:
                    yield _mistake(attempt, earlier, g, name), doubtful
                    break
        for g in paired:
            for name in acted_on[g]:
                for only_changes in (False,) if attempt.gold_effects[g].reads else (False, True):
                    known = latest.get((name, only_changes), g)
                    latest[name, only_changes] = max(known, g, key=attempt.partner.__getitem__)
        start += len(step.calls)


def _targets(attempt: AttemptAndGold, gold: int) -> list[str]:
    """A call that writes a new file from another does not change that other one."""
    makes_file = any(made.is_file and made.named_at for made in attempt.gold_things.made.get(gold, ()))
    return [] if makes_file else targets(attempt.gold.calls[gold])[:1]


def _verdict(attempt: AttemptAndGold, first: int, second: int, needs_it: bool) -> bool | None:
    """None if the order does no harm, and otherwise whether the harm is in doubt."""
    late, early = attempt.partner[first], attempt.partner[second]
    if place(attempt.model, early)[0] >= place(attempt.model, late)[0] or early in attempt.failed:
        return None
    reading = [g for g in (first, second) if attempt.gold_effects[g].reads]
    if late in attempt.failed:
        # The early change may have made the other impossible, as paying locks an order.
        same_tool = attempt.model_tools[late] == attempt.gold.calls[first].name
        return False if same_tool and second not in reading else None
    if attempt.demands.any_order or any(attempt.results_agree(g, attempt.partner[g]) for g in reading):
        return None
    if reading and all(
        attempt.gold.calls[g].result and attempt.model.calls[attempt.partner[g]].result for g in reading
    ):
        return False
    before, after = (set(name_words(attempt.gold.calls[g].name)) for g in (first, second))
    if (needs_it and first not in reading) or before & _BEGINS or after & _ENDS:
        return False
    return None if not reading and _set_other_fields(attempt, first, second) else True


def _set_other_fields(attempt: AttemptAndGold, first: int, second: int) -> bool:
    """Whether two changes of one record each have arguments of their own, and share only its ids."""
    ours, theirs = (
        {key for key, _ in children(attempt.gold.calls[g].arguments) if not names_target(plain_key(str(key)))}
        for g in (first, second)
    )
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _mistake(attempt: AttemptAndGold, first: int, second: int, target: str) -> Mistake:
    late, early = attempt.partner[first], attempt.partner[second]
    calls = attempt.model.calls
    summary = f"{tool_name(calls[early])} should come after {tool_name(calls[late])}"
    message = (
        f"{capitalised(call_named(attempt.model, early))} comes before {call_named(attempt.model, late)}"
        f"{', which then fails' if late in attempt.failed else ''}. "
        f"Both act on {shown(target)}, and the gold has them the other way round."
    )
    tool = attempt.gold.calls[second].name
    where = call_place(attempt.model, early)
    return Mistake("wrong-order", "wrong order", summary, message, tool, second, early, where, awaited=late)
