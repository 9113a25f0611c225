"""Decides which call of the model stands for which gold call. No encoder takes part."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from inspector.core.jsontext import Path, leaves
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call, compact_arguments
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.facts.effects import CallEffect
from inspector.facts.failures import may_have_failed
from inspector.facts.targets import targets
from inspector.facts.value_sources import is_telling
from inspector.values.list_items import identity
from inspector.values.reasons import Reason

# Beyond this many combinations, a gold call is compared only with the calls that resemble or surround it.
_MOST_COMBINATIONS = 64
_MOST_SHARING_A_VALUE = 6
_LONGEST_EXCHANGE = 100
_WORD = lazy_pattern(r"[^\W_]+")


def pair_calls(attempt: AttemptAndGold) -> None:
    """Fills `attempt.partner`: equal calls first, then the nearest of the same tool, then other tools."""
    if attempt.turn_numbers:
        _pair_identical(attempt, attempt.turn_numbers["gold"], attempt.turn_numbers["model"])
    _pair_identical(attempt, [0] * len(attempt.gold.calls), [0] * len(attempt.model.calls))
    by_tool: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for g, call in enumerate(attempt.gold.calls):
        if g not in attempt.partner and g not in attempt.failed_in_gold:
            by_tool[call.name, _only_queries(attempt.gold_effects[g])][0].append(g)
    for m, tool in enumerate(attempt.model_tools):
        if m not in attempt.stands_for:
            by_tool[tool, _only_queries(attempt.model_effects[m])][1].append(m)
    for golds, models in by_tool.values():
        if golds and models:
            _pair_nearest(attempt, golds, models)
    _pair_other_tools(attempt)


def _only_queries(effect: CallEffect) -> bool:
    """A tool that runs commands is two tools: one that reads, and one that may change something."""
    return effect == ("reads", "command")


def _pair_identical(attempt: AttemptAndGold, gold_turns: list[int], model_turns: list[int]) -> None:
    """A call that fails in the gold pairs with one that fails too; a look-up also with one that works."""
    waiting: dict[Hashable, list[int]] = defaultdict(list)
    for m, call in enumerate(attempt.model.calls):
        tool = attempt.model_tools[m]
        if tool in attempt.gold_tools and m not in attempt.stands_for and not may_have_failed(call):
            blanks = dict.fromkeys(attempt.model_things.free_places(m))
            waiting[tool, model_turns[m], m in attempt.failed, _signature(call, blanks)].append(m)
    # A tool with other accepted values needs the full search, as a call may then suit several gold calls.
    flexible = {
        call.name
        for call, demands in zip(attempt.gold.calls, attempt.call_demands, strict=True)
        if demands.accepted or demands.accepted_arguments
    }
    for is_free in (False, True):
        last_change = 0
        for g, call in enumerate(attempt.gold.calls):
            if (attempt.duties[g] == "free") != is_free or call.name in flexible or g in attempt.partner:
                continue
            replaced = attempt.names.renamed(g) | dict.fromkeys(attempt.gold_things.free_places(g))
            sign = _signature(call, replaced)
            same = waiting.get((call.name, gold_turns[g], g in attempt.failed_in_gold, sign))
            if not same and attempt.gold_effects[g].reads:
                same = waiting.get((call.name, gold_turns[g], False, sign))
            if same:
                # A look-up that the model makes twice counts on the side of a change where the gold has it.
                m = same.pop(min(bisect_left(same, last_change), len(same) - 1))
                attempt.pair(g, m)
                last_change = last_change if attempt.gold_effects[g].reads else m


def _signature(call: Call, replaced: Mapping[Path, Any]) -> Hashable:
    if not replaced:
        return compact_arguments(call)
    return frozenset((path, repr(replaced.get(path, value))) for path, value in leaves(call.arguments))


def _pair_nearest(attempt: AttemptAndGold, golds: list[int], models: list[int]) -> None:
    """Pairs as many calls as can be without a mistake, and then the others with the fewest mistakes.

    A failed call keeps its gold call unless a call that is left over has replaced it.
    """
    costs = {
        (g, m): cost
        for g, candidates in _candidates(attempt, golds, models).items()
        for m, cost in _costs(attempt, g, candidates)
    }
    ranked = sorted(costs, key=lambda pair: (attempt.duties[pair[0]] == "free", costs[pair], pair))
    faultless: dict[int, list[int]] = defaultdict(list)
    for g, m in ranked:
        if costs[g, m].wrong == 0 and m not in attempt.failed:
            faultless[g].append(m)
    holders: dict[int, int] = {}
    for g in sorted(golds, key=lambda g: attempt.duties[g] == "free"):
        _assign(g, faultless, holders, set())
    chosen = {g: m for m, g in holders.items()}
    for g, m in ranked:
        is_wanted = attempt.duties[g] != "free" or not (attempt.gold_effects[g].reads or m in attempt.failed)
        if is_wanted and g not in chosen and m not in holders:
            chosen[g], holders[m] = m, g
    for g, m in ranked:
        is_left = m not in holders and m not in attempt.failed and chosen.get(g) in attempt.failed
        if is_left and (not attempt.gold_effects[g].reads or costs[g, m].wrong < 1 or m > chosen[g]):
            chosen[g], holders[m] = m, g
    for g, m in chosen.items():
        attempt.pair(g, m)


class _Cost(NamedTuple):
    """How far a call is from a gold call. Each field counts only where those before it are equal."""

    wrong: float
    """A doubt counts less than a mistake, and another record more."""
    in_other_turn: bool
    has_failed: bool
    unlike: float


def _costs(attempt: AttemptAndGold, gold: int, models: Iterable[int]) -> Iterator[tuple[int, _Cost]]:
    call, turns = attempt.gold.calls[gold], attempt.turn_numbers
    acted_on, words = targets(call)[:1], _words(call.arguments)
    for model in models:
        made, weights = attempt.model.calls[model], dict[Path, float]()
        for one in attempt.differences(gold, model):
            is_near = not one.is_mistake or one.kind == "renamed"
            weight = 0 if one.is_harmless else 0.4 if is_near else 4 if str(one.gold) in acted_on else 1
            # An argument that is left out, or has no word of the gold's, says nothing for the pair.
            if weight == 0.4 and one.kind != "cosmetic" and _words(one.gold).isdisjoint(_words(one.model)):
                weight = 0.9 if one.gold_path else 0.1
            # A box counts once, however many of its coordinates differ.
            place = one.path[:1]
            if one.reason in (Reason.NEAR, Reason.ELSEWHERE, Reason.OTHER_PLACE):
                place, weight = one.path[:-1][:1], 0.2 if one.reason is Reason.NEAR else 2
            weights[place] = max(weight, weights.get(place, 0))
        theirs = _words(made.arguments)
        wrong = sum(weights.values()) + 0.05 * may_have_failed(made)
        is_apart = turns is not None and turns["gold"][gold] != turns["model"][model]
        # The few words that still agree beyond this do so by chance.
        unlike = min(0.8, 1 - len(words & theirs) / max(1, len(words | theirs)))
        yield model, _Cost(wrong, is_apart, model in attempt.failed, unlike)


def _words(value: Any) -> set[str]:
    return {word for _, leaf in leaves(value) for word in _WORD.findall(str(leaf)[:500].lower())}


def _assign(gold: int, options: Mapping[int, list[int]], holders: dict[int, int], tried: set[int]) -> bool:
    """Gives the gold call one of its options, moving other gold calls to theirs where that frees one."""
    for model in sorted(options.get(gold, ()), key=lambda model: model in holders):
        if model not in tried and len(tried) < _LONGEST_EXCHANGE:
            tried.add(model)
            if model not in holders or _assign(holders[model], options, holders, tried):
                holders[model] = gold
                return True
    return False


def _candidates(attempt: AttemptAndGold, golds: list[int], models: list[int]) -> dict[int, Sequence[int]]:
    if len(golds) * len(models) <= _MOST_COMBINATIONS:
        return dict.fromkeys(golds, models)
    holders = _holders(attempt, models)
    found: dict[int, Sequence[int]] = {}
    for rank, g in enumerate(golds):
        sharing = (holders.get(value, ()) for value in _gold_values(attempt, g))
        alike = Counter(m for some in sharing if len(some) <= _MOST_SHARING_A_VALUE for m in some)
        middle = rank * len(models) // len(golds)
        found[g] = sorted({*(m for m, _ in alike.most_common(4)), *models[max(0, middle - 1) : middle + 2]})
    return found


def _pair_other_tools(attempt: AttemptAndGold) -> None:
    """Pairs a gold call that is left with a call of another tool that has much the same values or result."""
    golds = [g for g, duty in enumerate(attempt.duties) if duty != "free" and g not in attempt.partner]
    models = [m for m in range(len(attempt.model.calls)) if m not in attempt.stands_for]
    holders = _holders(attempt, _without_repeats(attempt, models)) if golds else {}
    ranked = []
    by_result = {attempt.model.calls[m].result: m for m in models} if golds else {}
    for g in golds:
        if (same := by_result.get(attempt.gold.calls[g].result)) is not None and attempt.shared_result(
            g, same
        ):
            ranked.append((False, -2.0, g, same))
        values = _gold_values(attempt, g)
        telling = (value for value in values if is_telling(_plain(value)))
        for m in {m for value in telling for m in holders.get(value, ())[:_MOST_SHARING_A_VALUE]}:
            theirs = _values(attempt.model.calls[m].arguments)
            share = len(values & theirs) / max(len(values), len(theirs))
            if _is_meant_for(attempt, g, m, share):
                ranked.append((m in attempt.failed, -share, g, m))
    if attempt.demands.further_calls == "none" and len(golds) == len(models) == 1:
        ranked.append((False, 0, golds[0], models[0]))
    for _, _, g, m in sorted(ranked):
        if g not in attempt.partner and m not in attempt.stands_for:
            attempt.pair(g, m)


def _is_meant_for(attempt: AttemptAndGold, gold: int, model: int, share: float) -> bool:
    """Whether a call of another tool, with that share of the gold call's values, was meant to do its job."""
    wanted, effects = attempt.gold.calls[gold], (attempt.gold_effects[gold], attempt.model_effects[model])
    if attempt.model_tools[model] == wanted.name:
        return False
    if effects[0].reads != effects[1].reads:
        return share == 1 and any(effect.effect == "unknown" for effect in effects)
    fewer, more = sorted((targets(wanted), targets(attempt.model.calls[model])), key=len)
    if effects[0].reads or not fewer:
        return share > 0.5
    return share > 0.5 or (fewer[0] == more[0] and {*fewer} <= {*more})


def _without_repeats(attempt: AttemptAndGold, models: list[int]) -> list[int]:
    """Leaves out each call whose tool also works on the same target in another call: it is a try at that."""

    def job(model: int) -> Hashable:
        return attempt.model_tools[model], *targets(attempt.model.calls[model])[:1]

    paired = {job(m) for m in attempt.stands_for}
    worked = {job(m) for m in models if m not in attempt.failed}
    return [
        m
        for m in models
        if attempt.model_effects[m].reads
        or not (job(m) in paired or (m in attempt.failed and job(m) in worked))
    ]


def _holders(attempt: AttemptAndGold, models: Iterable[int]) -> dict[Hashable, list[int]]:
    holders: dict[Hashable, list[int]] = defaultdict(list)
    for m in models:
        for value in _values(attempt.model.calls[m].arguments):
            holders[value].append(m)
    return holders


def _gold_values(attempt: AttemptAndGold, gold: int) -> set[Hashable]:
    renamed = attempt.names.renamed(gold)
    return {identity(renamed.get(path, value)) for path, value in leaves(attempt.gold.calls[gold].arguments)}


def _values(arguments: Any) -> set[Hashable]:
    return {identity(value) for _, value in leaves(arguments)}


def _plain(value: Hashable) -> str:
    return "" if isinstance(value, tuple | frozenset) else str(value)
