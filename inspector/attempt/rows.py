"""A task's calls in rows, gold beside model, and what each row means for the attempt."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Literal, NamedTuple

from inspector.core.text import signs
from inspector.core.trajectory import SIDES, Side, Trajectory, place
from inspector.diagnosis.results import CallRole, Mistake


class LaneRow(NamedTuple):
    """A gold call, a model call or one of each, by index. It also serves as the cursor."""

    gold: int | None = None
    model: int | None = None

    def calls(self) -> dict[Side, int]:
        """The index on each side that has a call."""
        return {side: index for side, index in zip(SIDES, self, strict=True) if index is not None}


REPLY_ROW = LaneRow()
"""The row without a call, which stands for the reply or the attempt as a whole."""


class RowVerdict(NamedTuple):
    """What the diagnosis says of a row. Where nothing is wrong, that is the role of the model's call."""

    kind: Literal["wrong", "follows", "unsure", "not-made"] | CallRole
    finding: Mistake | None = None
    """The mistake or the doubt that decides it."""
    is_harmless: bool = False
    """Whether the row only holds a look-up or a working file that the gold does not demand."""

    @property
    def sign(self) -> str:
        return {"wrong": signs.WRONG, "follows": signs.FOLLOWS, "unsure": signs.UNSURE}.get(self.kind, "")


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
