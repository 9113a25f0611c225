"""Finds each call again in another version of its record."""

from collections import defaultdict, deque
from collections.abc import Callable

from inspector.core.jsontext import compact, leaves
from inspector.core.trajectory import Call, Trajectory

_MOST_PAIRS = 10_000


def match_calls(old: Trajectory, new: Trajectory) -> dict[int, int]:
    """For each old call that still exists, its index among the new calls. It may have moved or changed."""
    matches: dict[int, int] = {}

    def left_over() -> tuple[list[int], list[int]]:
        taken = set(matches.values())
        return (
            [n for n in range(len(old.calls)) if n not in matches],
            [n for n in range(len(new.calls)) if n not in taken],
        )

    def match_equal(part: Callable[[Call], object]) -> None:
        ours, theirs = left_over()
        waiting: dict[object, deque[int]] = defaultdict(deque)
        for n in theirs:
            waiting[part(new.calls[n])].append(n)
        for n in ours:
            if same := waiting[part(old.calls[n])]:
                matches[n] = same.popleft()

    match_equal(lambda call: (call.name, compact(call.arguments), call.result))
    match_equal(lambda call: (call.name, compact(call.arguments)))
    ours, theirs = left_over()
    if len(ours) * len(theirs) <= _MOST_PAIRS:
        pairs = sorted((-_likeness(old.calls[a], new.calls[b]), a, b) for a in ours for b in theirs)
        for unlikeness, a, b in pairs:
            if unlikeness and a not in matches and b in theirs:
                matches[a] = b
                theirs.remove(b)
    match_equal(lambda call: call.name)
    ours, theirs = left_over()
    # A call that got another tool keeps its place.
    return matches | {n: n for n in ours if n in theirs and len(old.calls) == len(new.calls)}


def _likeness(one: Call, other: Call) -> int:
    """How many values two calls of one tool share, the result among them."""
    if one.name != other.name:
        return 0
    ours, theirs = ({(path, compact(value)) for path, value in leaves(c.arguments)} for c in (one, other))
    return len(ours & theirs) + (one.result is not None and one.result == other.result)
