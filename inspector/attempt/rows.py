"""Lays out a task's calls in rows, gold beside model."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import NamedTuple

from inspector.core.trajectory import SIDES, Side, Trajectory, place


class LaneRow(NamedTuple):
    """A gold call, a model call or one of each, by index. It also serves as the cursor."""

    gold: int | None = None
    model: int | None = None

    def calls(self) -> dict[Side, int]:
        """The index on each side that has a call."""
        return {side: index for side, index in zip(SIDES, self, strict=True) if index is not None}


REPLY_ROW = LaneRow()
"""The row without a call, which stands for the reply or the attempt as a whole."""


def paired_rows(gold: Trajectory, model: Trajectory, partners: Mapping[int, int]) -> list[LaneRow]:
    """In gold order, each gold call beside its partner. Any other model call follows the one before it."""
    gold_of = {own: index for index, own in partners.items()}
    steps = [place(gold, index)[0] for index in range(len(gold.calls))]
    after_step: dict[int, list[LaneRow]] = {}
    step = -1
    for index in range(len(model.calls)):
        if index in gold_of:
            step = steps[gold_of[index]]
        else:
            after_step.setdefault(step, []).append(LaneRow(None, index))
    rows = after_step.get(-1, [])
    for index, step in enumerate(steps):
        rows.append(LaneRow(index, partners.get(index)))
        if steps[index + 1 : index + 2] != [step]:
            rows += after_step.get(step, [])
    return rows


def unpaired_rows(gold: Trajectory | None, model: Trajectory | None) -> list[LaneRow]:
    """Each side in its own order, for a task that has only one side."""
    indices = [range(len(side.calls) if side else 0) for side in (gold, model)]
    return [LaneRow(*both) for both in zip_longest(*indices)]
