"""Gives each unmatched call a cause and its nearest candidate."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from inspector.core.jsontext import leaves, plain_key
from inspector.core.trajectory import SIDES, Call, Side, Trajectory
from inspector.scoring.explanation.grid import SimilarityGrid, other

Cause = Literal["never-called", "not-in-gold", "below-threshold", "outbid", "wrong-tool"]

# Calls of two tools are taken for one request when they share this much of their arguments' words.
_SAME_REQUEST = 0.6
_MOST_CROSS_TOOL_PAIRS = 250_000


@dataclass(frozen=True)
class UnmatchedCall:
    """An unmatched call. The other indices are calls of the other side."""

    side: Side
    index: int
    cause: Cause
    nearest: int | None
    counterpart: int | None
    """The unmatched call that seems to be the same request."""


@dataclass(frozen=True)
class _CallWords:
    """The words of a call, by which calls of different tools are compared."""

    tool: str
    base: str
    keys: frozenset[str]
    words: frozenset[str]


def find_misses(
    trajectories: Mapping[Side, Trajectory], grid: SimilarityGrid, tau_weak: float
) -> list[UnmatchedCall]:
    """Gold's unmatched calls, then the model's. Calls of different tools are compared by words alone."""
    free = {s: [n for n in range(len(trajectories[s].calls)) if grid.partner(s, n) is None] for s in SIDES}
    if not any(free.values()):
        return []
    requests = {side: [_request(call) for call in trajectories[side].calls] for side in SIDES}
    counterparts = _counterparts(free, requests, grid)
    misses = []
    for side in SIDES:
        ours, theirs = requests[side], requests[other(side)]
        for index in free[side]:
            counterpart = counterparts[side].get(index)
            cause: Cause
            if counterpart is not None and grid.between(side, index, counterpart) is None:
                cause, nearest = "wrong-tool", counterpart
            elif rival := grid.nearest(side, index):
                nearest, similarity = rival
                cause = "outbid" if similarity >= tau_weak else "below-threshold"
            else:
                cause = "never-called" if side == "gold" else "not-in-gold"
                budget = _MOST_CROSS_TOOL_PAIRS // len(free[side])
                alike = {n: _likeness(ours[index], request) for n, request in enumerate(theirs[:budget])}
                best = max(alike, key=alike.__getitem__, default=None)
                misses.append(
                    UnmatchedCall(
                        side, index, cause, best if best is not None and alike[best] else None, None
                    )
                )
                continue
            misses.append(UnmatchedCall(side, index, cause, nearest, counterpart))
    return misses


def _counterparts(
    free: Mapping[Side, list[int]], requests: Mapping[Side, list[_CallWords]], grid: SimilarityGrid
) -> dict[Side, dict[int, int]]:
    """Pairs up unmatched calls, the most alike first."""
    candidates = []
    for gold in free["gold"]:
        ours = requests["gold"][gold]
        for model in free["model"][: _MOST_CROSS_TOOL_PAIRS // len(free["gold"])]:
            theirs = requests["model"][model]
            shared = _jaccard(ours.words, theirs.words)
            if ours.tool == theirs.tool:
                candidates.append((shared + 0.5, grid.similarity(gold, model) or 0.0, gold, model))
            elif ours.base == theirs.base:
                candidates.append((shared + 0.45, 0.0, gold, model))
            elif shared >= _SAME_REQUEST:
                candidates.append((shared, 0.0, gold, model))
    found: dict[Side, dict[int, int]] = {"gold": {}, "model": {}}
    for _, _, gold, model in sorted(candidates, key=lambda c: (-c[0], -c[1], c[2], c[3])):
        if gold not in found["gold"] and model not in found["model"]:
            found["gold"][gold], found["model"][model] = model, gold
    return found


def _request(call: Call) -> _CallWords:
    found = list(leaves(call.arguments))
    values = (value for _, value in found if value not in (None, [], {}))
    return _CallWords(
        tool=call.name,
        base=plain_key(re.split(r"/|__|\.|:", call.name)[-1]),
        keys=frozenset(plain_key(part) for path, _ in found for part in path if isinstance(part, str)),
        words=frozenset(word for value in values for word in _words(str(value))),
    )


def _words(text: str) -> Iterable[str]:
    return re.findall(r"\w+", text[:2000].casefold())


def _likeness(a: _CallWords, b: _CallWords) -> float:
    names = _jaccard(*(frozenset(_words(request.tool.replace("_", " "))) for request in (a, b)))
    return 2 * _jaccard(a.words, b.words) + _jaccard(a.keys, b.keys) + names


def _jaccard(a: frozenset[str], b: frozenset[str]) -> float:
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if shared else 0.0
