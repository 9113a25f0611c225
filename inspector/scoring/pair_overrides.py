"""The reviewed alignment: without ignored arguments, and with people's pinned and forbidden pairs."""

from array import array
from typing import Any, NamedTuple

import msgspec

from inspector.align.alignment import Alignment, Pair, assign
from inspector.core.jsontext import Path
from inspector.core.settings import Settings
from inspector.core.trajectory import Step, Trajectory
from inspector.values.differences import is_ignored


class PairOverrides(NamedTuple):
    """The pairs that people have pinned or forbidden, each as the indices of a gold and a model call."""

    pinned: frozenset[tuple[int, int]] = frozenset()
    forbidden: frozenset[tuple[int, int]] = frozenset()

    def of(self, gold: int | None, model: int | None) -> str:
        return (
            "pinned"
            if (gold, model) in self.pinned
            else "forbidden"
            if (gold, model) in self.forbidden
            else ""
        )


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
        call.model_copy(
            update={"name": tools.get(n, call.name), "arguments": _counted(call.arguments, (), settings)}
        )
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
