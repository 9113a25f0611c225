"""Turns a reviewer's stored pins and bans into pairs of calls, and back. They name calls by content."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from inspector.core.jsontext import content_hash
from inspector.core.trajectory import Key, Trajectory
from inspector.scoring.pair_overrides import PairOverrides
from inspector.workspace.annotations.entries import PairRuling


def ruling_on(
    key: Key,
    gold: Trajectory,
    model: Trajectory,
    pair: tuple[int, int],
    ruling: Literal["pin", "forbid"] | None,
) -> PairRuling:
    calls = _names(gold)[pair[0]], _names(model)[pair[1]]
    return PairRuling(task=key.id, trial=key.trial, gold_call=calls[0], model_call=calls[1], ruling=ruling)


def overrides_of(rulings: Sequence[PairRuling], gold: Trajectory, model: Trajectory) -> PairOverrides:
    """A ruling on a call that has changed lapses. Of two pins that share a call, the later holds."""
    if not rulings:
        return PairOverrides()
    ours, theirs = ({name: n for n, name in enumerate(_names(side))} for side in (gold, model))
    pinned: list[tuple[int, int]] = []
    forbidden = []
    for ruling in rulings:
        if ruling.gold_call in ours and ruling.model_call in theirs:
            pair = ours[ruling.gold_call], theirs[ruling.model_call]
            if ruling.ruling == "pin":
                pinned = [(g, m) for g, m in pinned if g != pair[0] and m != pair[1]] + [pair]
            else:
                forbidden.append(pair)
    return PairOverrides(frozenset(pinned), frozenset(forbidden))


def _names(trajectory: Trajectory) -> list[str]:
    """A call's content, and which of several equal calls it is."""
    seen: Counter[str] = Counter()
    names = []
    for call in trajectory.calls:
        seen[content := content_hash([call.name, call.arguments])] += 1
        names.append(f"{content}-{seen[content]}")
    return names
