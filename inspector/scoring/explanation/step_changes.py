"""Names the steps that the model split, merged or reordered."""

import bisect
from dataclasses import dataclass
from typing import Literal

from inspector.align.alignment import Alignment
from inspector.align.metrics import Edge, step_edges, step_spread


@dataclass(frozen=True)
class StepChange:
    """Gold steps that the model split, merged or reordered. Steps count from 0."""

    kind: Literal["split", "merged", "reordered"]
    gold_steps: tuple[int, ...]
    model_steps: tuple[int, ...]
    passed: Edge | None = None
    """For a reordered step, the steps that it changed places with."""

    def involves(self, edge: Edge) -> bool:
        return edge[0] in self.gold_steps and edge[1] in self.model_steps


def step_changes(alignment: Alignment) -> list[StepChange]:
    edges = sorted(set(step_edges(alignment)))
    changes = [
        StepChange("split", (gold,), tuple(sorted(model)))
        for gold, model in step_spread(edges).items()
        if len(model) > 1
    ]
    changes += [
        StepChange("merged", tuple(sorted(gold)), (model,))
        for model, gold in step_spread((m, g) for g, m in edges).items()
        if len(gold) > 1
    ]
    kept = _longest_in_order(edges)
    for gold, model in sorted(set(edges) - set(kept)):
        # Were there no such edge, the chain would not be the longest.
        at = bisect.bisect(kept, (gold, model))
        passed = kept[at - 1] if at and kept[at - 1][1] > model else kept[at]
        changes.append(StepChange("reordered", (gold,), (model,), passed))
    return changes


def _longest_in_order(edges: list[Edge]) -> list[Edge]:
    """The most step pairs that agree on the order, so that one moved step does not mark all others."""
    ends: list[Edge] = []
    before: dict[Edge, Edge | None] = {}
    for edge in edges:
        length = bisect.bisect_right(ends, edge[1], key=lambda end: end[1])
        before[edge] = ends[length - 1] if length else None
        ends[length : length + 1] = [edge]
    chain = []
    last = ends[-1] if ends else None
    while last is not None:
        chain.append(last)
        last = before[last]
    return chain[::-1]
