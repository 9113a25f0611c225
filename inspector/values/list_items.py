"""Decides which item of the model's list stands for which item of the gold's."""

import difflib
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import zip_longest
from typing import Any

from inspector.core.jsontext import leaves
from inspector.values.equal_values import exact_number
from inspector.values.geometry import Shape, distance, shape_of
from inspector.values.string_differences import essence

ItemPairs = list[tuple[int | None, int | None]]

_MOST_ITEM_PAIRS = 250_000


def identity(value: Any) -> Hashable:
    """Equal for values that are alike but for spelling. It pairs them, and does not show them the same."""
    if isinstance(value, dict):
        return frozenset((key, identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(identity, value))
    return _text_identity(value) if isinstance(value, str) and len(value) < 100 else _scalar_identity(value)


def _scalar_identity(value: Any) -> Hashable:
    if (number := exact_number(value)) is not None:
        return number
    return essence(value) if isinstance(value, str) else (None, repr(value))


_text_identity = lru_cache(maxsize=8192)(_scalar_identity)


def is_permutation(gold: Iterable[Any], model: Iterable[Any]) -> bool:
    """Whether they have the same items in another order."""
    ours, theirs = [*map(identity, gold)], [*map(identity, model)]
    return ours != theirs and Counter(ours) == Counter(theirs)


def pair_items(gold: list[Any], model: list[Any], any_order: bool) -> ItemPairs:
    """Shapes pair with their nearest, and records and texts with their most alike.

    Unless `any_order` is set, numbers pair by position, around what was inserted or left out.
    """
    if len(gold) * len(model) > _MOST_ITEM_PAIRS:
        if not is_permutation(gold, model):
            return list(zip_longest(range(len(gold)), range(len(model))))
        places: dict[Hashable, list[int]] = {}
        for m in reversed(range(len(model))):
            places.setdefault(identity(model[m]), []).append(m)
        return [(g, places[identity(item)].pop()) for g, item in enumerate(gold)]
    if (ours := _drawn(gold)) and (theirs := _drawn(model)):
        ranked = sorted((distance(a, b), g, m) for g, a in enumerate(ours) for m, b in enumerate(theirs))
        return _first_come([(g, m) for _, g, m in ranked], len(gold), len(model))
    if any_order or all(isinstance(item, dict | list | str) for item in gold) or is_permutation(gold, model):
        gold_leaves, model_leaves = ([_leaves(item) for item in items] for items in (gold, model))
        alike = sorted(
            (-_likeness(a, b), abs(g - m), g, m)
            for g, a in enumerate(gold_leaves)
            for m, b in enumerate(model_leaves)
        )
        return _first_come([(g, m) for _, _, g, m in alike], len(gold), len(model))
    if len(gold) == len(model):
        return [(n, n) for n in range(len(gold))]
    matcher = difflib.SequenceMatcher(None, [*map(identity, gold)], [*map(identity, model)], autojunk=False)
    return [pair for _, i, j, k, m in matcher.get_opcodes() for pair in zip_longest(range(i, j), range(k, m))]


def _leaves(item: Any) -> set[tuple[Any, Hashable]]:
    return {(path, identity(value)) for path, value in leaves(item)}


def _likeness(gold: set[tuple[Any, Hashable]], model: set[tuple[Any, Hashable]]) -> float:
    """A shared string counts more than a shared number: an id tells records apart, and an amount does not."""
    return sum(1.5 if isinstance(value, str) else 1 for _, value in gold & model) + (gold == model)


def _first_come(ranked: list[tuple[int, int]], gold_count: int, model_count: int) -> ItemPairs:
    partner: dict[int, int] = {}
    free = set(range(model_count))
    for g, m in ranked:
        if g not in partner and m in free:
            partner[g] = m
            free.remove(m)
    return [*((g, partner.get(g)) for g in range(gold_count)), *((None, m) for m in sorted(free))]


def _drawn(items: list[Any]) -> list[Shape]:
    """The items' shapes, if each is a box, a circle or a label. Places and bare points keep their order."""
    shapes = [
        shape
        for item in items
        if isinstance(item, dict) and (shape := shape_of(item)) and shape.kind != "place"
        if shape.kind != "point" or len(item) > 2
    ]
    return shapes if len(shapes) == len(items) else []
