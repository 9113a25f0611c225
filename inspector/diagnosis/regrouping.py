"""Finds the model's calls that may do the job of other gold calls: a split, a batch or another tool."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

from inspector.core.jsontext import key_of, leaves
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Side
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.facts.tool_names import effect_in_name, is_idle, name_words, server_prefix
from inspector.facts.value_sources import is_telling
from inspector.values.choices import is_other_act
from inspector.values.list_items import identity
from inspector.values.string_differences import is_prose

_RANGE = lazy_pattern(r"\b[A-Z]{1,3}\d+:[A-Z]{1,3}\d+$")
_CELLS = lazy_pattern(r"(.{1,100}!)?[A-Z]{1,3}\d+(:[A-Z]{1,3}\d+)?")
_MOST_CANDIDATES = 8
_MOST_OWN_VALUES = 2

_Node = tuple[Side, int]


class _Values(NamedTuple):
    """What a call passes."""

    plain: set[Hashable]
    """All but prose, which each call may word in its own way."""
    telling: set[Hashable]
    listed: set[Hashable]
    words: set[str]


def regroup(attempt: AttemptAndGold) -> None:
    """Fills `attempt.regrouped`, once the calls are paired."""
    if attempt.demands.further_calls == "none" or attempt.demands.calls == "example":
        return
    groups = _connected(_Regrouper(attempt).links())
    for group in groups:
        golds, models = (sorted(n for own, n in group if own == side) for side in ("gold", "model"))
        attempt.regrouped.append((golds, models))
        attempt.in_group["gold"].update(golds)
        attempt.in_group["model"].update(models)


class _Regrouper:
    """Links each gold call that was not made as it stands with the calls that may make up for that."""

    def __init__(self, attempt: AttemptAndGold) -> None:
        self._attempt = attempt
        self._known_values: dict[_Node, _Values] = {}
        self._worked = {g: m for g, m in attempt.partner.items() if m not in attempt.failed}
        self._golds = [
            g
            for g in sorted(attempt.demanded)
            if g not in self._worked or not attempt.is_made_alike(g, self._worked[g])
        ]
        self._spare = [
            m
            for m in (range(len(attempt.model.calls)) if self._golds else ())
            if m not in attempt.stands_for and m not in attempt.failed and not is_idle(attempt.model_tools[m])
        ]

    def links(self) -> Iterator[tuple[_Node, _Node]]:
        attempt, worked = self._attempt, self._worked
        linked = [*self._by_values(), *self._by_code()]
        own_pairs = [
            (g, worked[g])
            for g in self._golds
            if g in worked and attempt.model_tools[worked[g]] != attempt.gold.calls[g].name
            if self._may_do_job(g, worked[g])
        ]
        for g, m in (*linked, *own_pairs):
            yield ("gold", g), ("model", m)
            if g in worked:
                yield ("gold", g), ("model", worked[g])
            if m in attempt.stands_for:
                yield ("gold", attempt.stands_for[m]), ("model", m)

    def _values(self, side: Side, index: int) -> _Values:
        if (side, index) not in self._known_values:
            self._known_values[side, index] = _values_of(self._attempt, side, index)
        return self._known_values[side, index]

    def _by_values(self) -> Iterator[tuple[int, int]]:
        worked, spare = self._worked, set(self._spare)
        models = [*self._spare, *(worked[g] for g in self._golds if g in worked)]
        if not spare and all(g in worked for g in self._golds):
            return
        holders: dict[Hashable, list[int]] = defaultdict(list)
        for m in models:
            for value in self._values("model", m).telling:
                holders[value].append(m)
        for g in self._golds:
            sharing = (holders.get(value, ())[:_MOST_CANDIDATES] for value in self._values("gold", g).telling)
            for m in {*models[:_MOST_CANDIDATES], *(m for some in sharing for m in some)}:
                is_open = g not in worked or (m in spare and not self._is_look_up_beside(g, m))
                if is_open and self._may_do_job(g, m):
                    yield g, m

    def _is_look_up_beside(self, gold: int, model: int) -> bool:
        return self._attempt.model_effects[model].reads and not self._attempt.gold_effects[gold].reads

    def _by_code(self) -> Iterator[tuple[int, int]]:
        """A command or a script can do any job, and any tool can do the job of one."""
        attempt, worked = self._attempt, self._worked
        for reads in (False, True):
            golds = [g for g in self._golds if attempt.gold_effects[g].reads == reads]
            spare = [m for m in self._spare if attempt.model_effects[m].reads == reads]
            gold_code = [g for g in golds if attempt.is_code("gold", g)]
            unmet = [g for g in golds if g not in worked]
            model_code = [m for m in spare if attempt.is_code("model", m)]
            reworded = [worked[g] for g in gold_code if g in worked]
            for some, others in ((unmet, [*model_code, *reworded]), (gold_code, spare)):
                if some and others:
                    yield from ((g, others[0]) for g in some)
                    yield from ((some[0], m) for m in others)

    def _may_do_job(self, gold: int, model: int) -> bool:
        attempt = self._attempt
        effects = {attempt.gold_effects[gold].effect, attempt.model_effects[model].effect}
        turns = attempt.turn_numbers
        if effects == {"reads", "changes"} or (turns and turns["gold"][gold] != turns["model"][model]):
            return False
        if attempt.gold.calls[gold].by_user != attempt.model.calls[model].by_user:
            return False
        ours, theirs = self._values("gold", gold), self._values("model", model)
        tools = attempt.gold.calls[gold].name, attempt.model_tools[model]
        if tools[0] == tools[1]:
            return self._is_part(gold, model)
        if attempt.is_code("gold", gold) or attempt.is_code("model", model):
            return True
        if _user_names_tool(attempt, gold, model):
            return False
        nouns = [
            {word.removesuffix("s") for word in name_words(tool) if not effect_in_name(word)}
            for tool in tools
        ]
        if "reads" in effects:
            return bool(ours.words & theirs.words or nouns[0] & nouns[1])
        if not (shared := ours.telling & theirs.telling):
            is_bare = not ours.telling or not theirs.telling
            is_open = "unknown" in effects and attempt.stands_for.get(model, gold) == gold
            is_alike = bool(nouns[0] & nouns[1] or ours.words & theirs.words)
            return (is_bare and (is_alike or is_open)) or (
                is_alike and tools[1] not in attempt.gold_tools and _on_other_servers(*tools)
            )
        own = sorted((len(ours.plain - theirs.plain), len(theirs.plain - ours.plain)))
        is_batch = shared & (ours.listed ^ theirs.listed)
        return own[1] <= _MOST_OWN_VALUES or (
            own[0] <= bool(is_batch) and (len(shared) > 1 or bool(is_batch))
        )

    def _is_part(self, gold: int, model: int) -> bool:
        """Whether, of two calls of one tool, the one without a partner passes only what the other passes."""
        attempt = self._attempt
        ours, theirs = self._values("gold", gold), self._values("model", model)
        if model in attempt.stands_for:
            return gold not in self._worked and ours.plain <= theirs.plain
        if gold not in self._worked:
            return False
        given = dict(leaves(attempt.model.calls[model].arguments))
        shares = {
            identity(given[one.path])
            for one in attempt.differences(gold, self._worked[gold])
            if {type(one.gold), type(one.model), type(given.get(one.path))} <= {int, float}
            if max(map(abs, (one.gold, one.model, given[one.path]))) < 1e15
            if abs(one.model + given[one.path] - one.gold) < 1e-6
        }
        # The cell `B3` is part of the range `B2:B3`.
        ranges = (one for _, one in leaves(attempt.gold.calls[gold].arguments) if isinstance(one, str))
        if any(_RANGE.search(one[:200]) for one in ranges):
            shares |= {
                identity(one) for one in given.values() if isinstance(one, str) and _CELLS.fullmatch(one)
            }
        return theirs.plain - shares <= ours.plain


def _on_other_servers(ours: str, theirs: str) -> bool:
    """Two services know one person or thing under different ids."""
    return server_prefix(ours) != server_prefix(theirs)


def _user_names_tool(attempt: AttemptAndGold, gold: int, model: int) -> bool:
    """Whether the user asks for the gold's act or sort of thing, a `bar` chart, and gets a `pie`."""
    wanted, made = attempt.gold.calls[gold], attempt.model.calls[model]
    if wanted.arguments != made.arguments or _on_other_servers(wanted.name, attempt.model_tools[model]):
        return False
    ours, theirs = set(name_words(wanted.name)), set(name_words(made.name))
    is_change = attempt.gold_effects[gold].is_shown_change or attempt.model_effects[model].is_shown_change
    if len(ours - theirs) != 1 or len(theirs - ours) != 1 or not is_change:
        return False
    [word], [other], said = ours - theirs, theirs - ours, re.findall(r"\w+", attempt.request.lower())
    if effect_in_name(word) or effect_in_name(other):
        return is_other_act(word, other, attempt.request)
    return word in said and other not in said


def _values_of(attempt: AttemptAndGold, side: Side, index: int) -> _Values:
    renamed = attempt.names.renamed(index) if side == "gold" else {}
    call = (attempt.gold if side == "gold" else attempt.model).calls[index]
    found = _Values(set(), set(), set(), set())
    for path, written in leaves(call.arguments):
        value: Any = renamed.get(path, written)
        is_text = isinstance(value, str)
        found.words.update(re.findall(r"\w{4,}", value[:500].lower()) if is_text else ())
        is_worded = is_text and " " in value and is_prose(value, key_of(path))
        for part in value.split(",") if is_text and not is_worded else [value]:
            if part in (None, "", [], {}):
                continue
            if not is_worded:
                found.plain.add(identity(part))
            if is_telling(part) or key_of(path).endswith(("id", "ids", "number")):
                found.telling.add(identity(part))
            if part != value or any(isinstance(step, int) for step in path):
                found.listed.add(identity(part))
    return found


def _connected(links: Iterable[tuple[_Node, _Node]]) -> list[set[_Node]]:
    group_of: dict[_Node, set[_Node]] = {}
    for one, other in links:
        small, large = sorted((group_of.setdefault(one, {one}), group_of.setdefault(other, {other})), key=len)
        if small is not large:
            large |= small
            group_of.update(dict.fromkeys(small, large))
    return sorted({id(group): group for group in group_of.values()}.values(), key=min)
