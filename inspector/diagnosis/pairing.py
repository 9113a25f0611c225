"""Decides which call of the model stands for which gold call. No encoder takes part."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from inspector.core.jsontext import Path, compact, leaves
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.facts.targets import targets
from inspector.facts.value_sources import is_telling
from inspector.values.list_items import identity

# Beyond this many combinations, a gold call is compared only with the calls that resemble or surround it.
_MOST_COMBINATIONS = 64
_MOST_SHARING_A_VALUE = 6
_LONGEST_EXCHANGE = 100


def pair_calls(attempt: AttemptAndGold) -> None:
    """Fills `attempt.partner`. A call that worked goes before one that failed, and the same tool first."""
    _pair_identical(attempt)
    worked = [m for m in range(len(attempt.model.calls)) if m not in attempt.failed]
    for models in (worked, sorted(attempt.failed)):
        by_tool: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for g, call in enumerate(attempt.gold.calls):
            if g in attempt.partner or g in attempt.failed_in_gold:
                continue
            if models is worked or g in attempt.demanded:
                by_tool[call.name, attempt.gold_effects[g].reads][0].append(g)
        for m in models:
            if m not in attempt.stands_for:
                by_tool[attempt.model_tools[m], attempt.model_effects[m].reads][1].append(m)
        for golds, candidates in by_tool.values():
            if golds and candidates:
                _pair_nearest(attempt, golds, candidates)
    _pair_other_tools(attempt)


def _pair_identical(attempt: AttemptAndGold) -> None:
    waiting: dict[Hashable, list[int]] = defaultdict(list)
    wanted = {call.name for call in attempt.gold.calls}
    for m, call in enumerate(attempt.model.calls):
        if m not in attempt.failed and attempt.model_tools[m] in wanted:
            blanks = dict.fromkeys(attempt.model_things.free_places(m))
            waiting[attempt.model_tools[m], _signature(call.arguments, blanks)].append(m)
    # A tool with other accepted values needs the full search, as a call may then suit several gold calls.
    flexible = {
        call.name
        for call, demands in zip(attempt.gold.calls, attempt.call_demands, strict=True)
        if demands.accepted
    }
    for demanded in (True, False):
        last_change = 0
        for g, call in enumerate(attempt.gold.calls):
            if (g in attempt.demanded) != demanded or call.name in flexible or g in attempt.failed_in_gold:
                continue
            replaced = attempt.names.renamed(g) | dict.fromkeys(attempt.gold_things.free_places(g))
            if same := waiting.get((call.name, _signature(call.arguments, replaced))):
                # A look-up that the model makes twice counts on the side of a change where the gold has it.
                m = same.pop(min(bisect_left(same, last_change), len(same) - 1))
                attempt.pair(g, m)
                last_change = last_change if attempt.gold_effects[g].reads else m


def _signature(arguments: Any, replaced: Mapping[Path, Any]) -> Hashable:
    if not replaced:
        return compact(arguments)
    return frozenset((path, repr(replaced.get(path, value))) for path, value in leaves(arguments))


def _pair_nearest(attempt: AttemptAndGold, golds: list[int], models: list[int]) -> None:
    """Pairs as many calls as can be without a mistake, and then the others with the fewest mistakes."""
    costs = {
        (g, m): cost
        for g, candidates in _candidates(attempt, golds, models).items()
        for m, cost in _costs(attempt, g, candidates)
    }
    faultless: dict[int, list[int]] = defaultdict(list)
    for (g, m), cost in sorted(costs.items(), key=lambda item: item[1]):
        if cost[0] == 0:
            faultless[g].append(m)
    holders: dict[int, int] = {}
    for g in sorted(golds, key=lambda g: g not in attempt.demanded):
        _assign(g, faultless, holders, set())
    for m, g in holders.items():
        attempt.pair(g, m)
    is_call_for_call = len(golds) == len(models)
    for g, m in sorted(costs, key=lambda pair: (pair[0] not in attempt.demanded, costs[pair], pair)):
        if g in attempt.partner or m in attempt.stands_for:
            continue
        if (
            g in attempt.demanded
            or not attempt.gold_effects[g].reads
            or (is_call_for_call and _is_repeat(attempt, g))
        ):
            attempt.pair(g, m)


def _is_repeat(attempt: AttemptAndGold, gold: int) -> bool:
    """Whether a gold look-up is spared only because the gold has made it before.

    Any other look-up that the gold does not demand cannot be made wrongly.
    """
    return attempt.demands.calls == "all" and not attempt.call_demands[gold].optional


def _costs(
    attempt: AttemptAndGold, gold: int, models: Iterable[int]
) -> Iterator[tuple[int, tuple[float, float]]]:
    """Each of the model's calls, with how many of its arguments are wrong, and then how much of them."""
    call = attempt.gold.calls[gold]
    acted_on, size = targets(call)[:1], len([*leaves(call.arguments)])
    for model in models:
        found = attempt.differences(gold, model)
        # Two calls on different records are further apart than two on one record.
        weights = {
            one.path[:1]: 0.4 if one.doubtful else 4 if str(one.gold) in acted_on else 1
            for one in found
            if not one.is_harmless
        }
        # Past a half, the few values that still agree do so by chance.
        yield model, (sum(weights.values()), min(0.5, len(found) / size))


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
    """Pairs a gold call that is left with a call of another tool that was given much the same values."""
    golds = [g for g in sorted(attempt.demanded) if g not in attempt.partner]
    models = [m for m in range(len(attempt.model.calls)) if m not in attempt.stands_for]
    holders = _holders(attempt, _without_repeats(attempt, models)) if golds else {}
    ranked = []
    for g in golds:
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
        return share == 1 and any(effect.source == "guess" for effect in effects)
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
