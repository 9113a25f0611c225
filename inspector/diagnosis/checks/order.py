"""Checks that the calls keep the gold's order where that may count, and come in their user's turn."""

import re
from collections.abc import Hashable, Iterator
from itertools import accumulate

from inspector.core.jsontext import key_of, leaves
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call, place
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.finding import Finding, call_evidence, call_subject, question, weighed
from inspector.diagnosis.results import Mistake
from inspector.diagnosis.wording import call_named, call_place, capitalised, shown, tool_name
from inspector.facts.targets import names_target, target_of
from inspector.facts.tool_names import name_words
from inspector.facts.value_sources import is_telling
from inspector.values.list_items import identity

# These act on whatever came before them, without naming it.
_ACTS_ON_ALL = frozenset(
    """apply backup build checkout commit deploy export merge publish push reboot reload restart restore run
    save snapshot submit sync""".split()
)
_ADDS = frozenset("add book buy create place".split())
_IN_SEQUENCE = lazy_pattern(r"\b(then|after|afterwards|before|first|once|finally|when)\b", re.IGNORECASE)
_MOST_COMPARED = 30


def wrong_turns(attempt: AttemptAndGold) -> Iterator[Finding]:
    """A change belongs to the user's turn that asks for it. A look-up may come earlier."""
    for g, m in sorted(attempt.partner.items()) if (turns := attempt.turn_numbers) else ():
        assert turns
        ours, theirs = turns["gold"][g], turns["model"][m]
        is_known_early = attempt.gold_effects[g].reads and theirs < ours
        if ours == theirs or is_known_early or m in attempt.failed or attempt.duties[g] in ("free", "route"):
            continue
        call, where = attempt.model.calls[m], call_place(attempt.model, m)
        when = f"after the user's turn {theirs}, where the gold has it after turn {ours}"
        text = f"Is it acceptable that the model calls {tool_name(call)} {when}?"
        subject = [call_subject(attempt, "gold", [g]), ours, theirs]
        asked = question(attempt, "turn", subject, text, call_evidence(attempt, "model", [m]))
        summary = f"{tool_name(call)} comes {when}"
        message = f"{capitalised(call_named(attempt.model, m))} comes {when}."
        tool = attempt.gold.calls[g].name
        mistake = Mistake("wrong-order", "wrong turn", summary, message, tool, g, m, where, question=asked)
        yield weighed(attempt, g, Finding(m, mistake))


def wrong_orders(attempt: AttemptAndGold) -> Iterator[Finding]:
    yield from _on_one_thing(attempt)
    if not attempt.demands.any_order:
        yield from _among_changes(attempt)


def _on_one_thing(attempt: AttemptAndGold) -> Iterator[Finding]:
    """A change that makes a later one fail, and a look-up on the wrong side of a change to what it reads."""
    # For each target, the gold call so far that the model makes last: among the look-ups, and the others.
    latest: dict[tuple[str, bool], int] = {}
    needs, start = attempt.gold_things.graph.needs(), 0
    for step in attempt.gold.steps:
        indices = range(start, start + len(step.calls))
        paired = {
            g: _target(attempt, g) for g in indices if g in attempt.partner and attempt.duties[g] != "free"
        }
        for g, name in paired.items():
            awaited = {latest[name, reads]: name for reads in (False, True) if (name, reads) in latest}
            awaited |= {n: made.name for n, made in needs[g].items() if n < start and n in attempt.partner}
            found = (_out_of_order(attempt, earlier, g, shared) for earlier, shared in awaited.items())
            if finding := next(filter(None, found), None):
                yield finding
        for g, name in paired.items():
            if name:
                sort = name, attempt.gold_effects[g].reads
                latest[sort] = max(latest.get(sort, g), g, key=attempt.partner.__getitem__)
        start += len(step.calls)


def _target(attempt: AttemptAndGold, gold: int) -> str:
    """A call that writes a new file from another does not change that other one."""
    makes_file = any(made.is_file and made.named_at for made in attempt.gold_things.made.get(gold, ()))
    return "" if makes_file else target_of(attempt.gold.calls[gold])


def _out_of_order(attempt: AttemptAndGold, first: int, second: int, target: str) -> Finding | None:
    late, early = attempt.partner[first], attempt.partner[second]
    reading = [g for g in (first, second) if attempt.gold_effects[g].reads]
    if early > late or early in attempt.failed or len(reading) == 2:
        return None
    if late in attempt.failed:
        # The early change may have made the other impossible, as paying locks an order.
        if attempt.model_tools[late] != attempt.gold.calls[first].name or second in reading:
            return None
        return weighed(attempt, first, Finding(early, _mistake(attempt, first, second, target)))
    if not reading or attempt.demands.any_order:
        return None
    results = attempt.gold.calls[reading[0]].result, attempt.model.calls[attempt.partner[reading[0]]].result
    if results[0] == results[1] is not None or attempt.shared_result(reading[0], attempt.partner[reading[0]]):
        return None
    return weighed(
        attempt, reading[0], Finding(early, _mistake(attempt, first, second, target), None in results)
    )


def _among_changes(attempt: AttemptAndGold) -> Iterator[Finding]:
    """One doubt, at the first two changes in another order that may depend on each other."""
    golds = [
        g
        for g in sorted(attempt.demanded)
        if g in attempt.partner
        and not attempt.gold_effects[g].reads
        and attempt.partner[g] not in attempt.failed
    ]
    latest = [attempt.stands_for[m] for m in accumulate((attempt.partner[g] for g in golds), max)]
    for n, second in enumerate(golds):
        if latest[n] == second:
            continue
        near, beyond = (
            golds[max(0, n - _MOST_COMPARED) : n],
            latest[max(0, n - _MOST_COMPARED - 1) : max(0, n - _MOST_COMPARED)],
        )
        for first in (*near, *beyond):
            is_turned = attempt.partner[first] > attempt.partner[second]
            if not is_turned or place(attempt.gold, first)[0] == place(attempt.gold, second)[0]:
                continue
            # The question on calls that stand for others covers their order too.
            if any(first in some and second in some for some, _ in attempt.regrouped):
                continue
            if first in beyond or not _are_independent(attempt, first, second):
                yield Finding(
                    attempt.partner[second], _mistake(attempt, first, second, "", golds), doubtful=True
                )
                return


def _are_independent(attempt: AttemptAndGold, first: int, second: int) -> bool:
    """Whether two changes are on different things, and neither uses the other."""
    calls = attempt.gold.calls[first], attempt.gold.calls[second]
    for g, call in zip((first, second), calls, strict=True):
        is_understood = attempt.gold_effects[g].is_shown_change and not attempt.is_code("gold", g)
        if not is_understood or not call.arguments or _ACTS_ON_ALL.intersection(name_words(call.name)):
            return False
    is_one_tool = calls[0].name == calls[1].name
    if _IN_SEQUENCE.search(attempt.request):
        return False
    ours, theirs = map(_keys_by_value, calls)
    if any(ours[value] != theirs[value] for value in ours.keys() & theirs.keys()):
        return False
    things = [
        {key: value for value, keys in side.items() for key in keys if _names_thing(key)}
        for side in (ours, theirs)
    ]
    if shared := things[0].keys() & things[1].keys():
        return any(things[0][key] != things[1][key] for key in shared)
    return (
        bool(_ADDS.intersection(name_words(calls[0].name)))
        if is_one_tool
        else not ours.keys() & theirs.keys()
    )


def _names_thing(key: str) -> bool:
    return key != "folder" and (names_target(key) or key in ("to", "recipient", "channel"))


def _keys_by_value(call: Call) -> dict[Hashable, set[str]]:
    """The keys under which the call passes each value. A path uses its folders too."""
    found: dict[Hashable, set[str]] = {}
    for path, value in leaves(call.arguments):
        if is_telling(value) or names_target(key_of(path)):
            found.setdefault(identity(_without_spelling(value)), set()).add(key_of(path))
        if isinstance(value, str) and len(value) < 500 and "/" in value:
            for folder in accumulate(value.split("/")[:-1], "{}/{}".format):
                found.setdefault(identity(_without_spelling(folder)), set()).add("folder")
    return found


def _without_spelling(value: object) -> object:
    """One tool's `offer-letter` may be another's `Offer letter`."""
    return re.sub(r"[ _-]", "", value.lower()) if isinstance(value, str) else value


def _mistake(
    attempt: AttemptAndGold, first: int, second: int, target: str, among: list[int] | None = None
) -> Mistake:
    """The question is on the order of all the gold calls `among`, so that one answer settles it."""
    late, early = attempt.partner[first], attempt.partner[second]
    calls, golds = attempt.model.calls, among or [first, second]
    summary = f"{tool_name(calls[early])} should come after {tool_name(calls[late])}"
    message = (
        f"{capitalised(call_named(attempt.model, early))} comes before {call_named(attempt.model, late)}"
        f"{', which then fails' if late in attempt.failed else ''}. "
        f"{f'Both act on {shown(target)}, and the' if target else 'The'} gold has them the other way round."
    )
    as_made = sorted(golds, key=attempt.partner.__getitem__)
    moved = [g for g, made in zip(golds, as_made, strict=True) if g != made][:_MOST_COMPARED]
    evidence = [
        *call_evidence(attempt, "gold", moved),
        *call_evidence(attempt, "model", sorted(attempt.partner[g] for g in moved)),
    ]
    subject = [call_subject(attempt, "gold", order) for order in (golds, as_made)]
    text = f"Is the model's order acceptable, with {tool_name(calls[early])} before {tool_name(calls[late])}?"
    asked = question(attempt, "order", subject, text, evidence)
    tool, where = attempt.gold.calls[second].name, call_place(attempt.model, early)
    return Mistake(
        "wrong-order",
        "wrong order",
        summary,
        message,
        tool,
        second,
        early,
        where,
        awaited=late,
        question=asked,
    )
