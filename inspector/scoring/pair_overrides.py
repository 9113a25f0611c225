"""The reviewed alignment: without ignored arguments, and with people's pinned and forbidden pairs."""

from array import array
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import msgspec

from inspector.align.alignment import Alignment, Pair, assign
from inspector.core.jsontext import Path, content_hash
from inspector.core.settings import Settings
from inspector.core.trajectory import Key, Step, Trajectory
from inspector.values.differences import is_ignored
from inspector.workspace.annotations.entries import PairRuling


class PairOverrides(NamedTuple):
    """The pairs that people have pinned or forbidden, each as the indices of a gold and a model call."""

    pinned: frozenset[tuple[int, int]] = frozenset()
    forbidden: frozenset[tuple[int, int]] = frozenset()

    def of(self, gold: int | None, model: int | None) -> str:
        pair = gold, model
        return "pinned" if pair in self.pinned else "forbidden" if pair in self.forbidden else ""


def reviewed_sides(
    gold: Trajectory, model: Trajectory, overrules: PairOverrides, settings: Settings
) -> tuple[Trajectory, Trajectory]:
    """Both sides without ignored arguments. A pinned model call takes its gold call's tool and bucket."""
    tools = {m: gold.calls[g].name for g, m in overrules.pinned}
    return _revised(gold, {}, settings), _revised(model, tools, settings)


def overruled(alignment: Alignment, overrules: PairOverrides) -> Alignment:
    """The reviewed sides' alignment with the overrides. A pinned pair keeps its similarity, however low."""
    if not any(overrules):
        return alignment
    taken = {g for g, _ in overrules.pinned}, {m for _, m in overrules.pinned}
    pins, buckets = [], []
    for bucket in alignment.buckets:
        cells = array("f", bucket.cells)
        for n, (g, m) in enumerate((g, m) for g in bucket.gold for m in bucket.model):
            if (g, m) in overrules.pinned:
                pins.append(Pair(g, m, max(0.0, cells[n])))
            if g in taken[0] or m in taken[1] or (g, m) in overrules.forbidden:
                cells[n] = -1
        buckets.append(msgspec.structs.replace(bucket, cells=cells.tobytes()))
    return msgspec.structs.replace(alignment, pairs=(*assign(buckets, alignment.tau_weak), *pins))


def _revised(trajectory: Trajectory, tools: dict[int, str], settings: Settings) -> Trajectory:
    calls = iter(
        call.replace(name=tools.get(n, call.name), arguments=_counted(call.arguments, (), settings))
        for n, call in enumerate(trajectory.calls)
    )
    steps = tuple(Step(calls=tuple(next(calls) for _ in step.calls)) for step in trajectory.steps)
    return Trajectory(id=trajectory.id, steps=steps)


def _counted(value: Any, path: Path, settings: Settings) -> Any:
    if isinstance(value, dict):
        return {
            k: _counted(v, (*path, k), settings)
            for k, v in value.items()
            if not is_ignored((*path, k), settings)
        }
    if isinstance(value, list):
        return [
            _counted(v, (*path, n), settings)
            for n, v in enumerate(value)
            if not is_ignored((*path, n), settings)
        ]
    return value


def ruling_on(
    key: Key,
    gold: Trajectory,
    model: Trajectory,
    pair: tuple[int, int],
    ruling: Literal["pin", "forbid"] | None,
) -> PairRuling:
    """A pin or a ban as it is stored, which names the calls by their content."""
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
