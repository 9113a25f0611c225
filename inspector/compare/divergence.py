"""Sets a failing trial beside a passing one, call by call, and finds the call that made the difference."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from inspector.core.trajectory import Trajectory
from inspector.diagnosis.results import Diagnosis, Mistake
from inspector.values.differences import Difference

RowKind = Literal["same", "result", "arguments", "tool", "only-passing", "only-failing"]


class AlignedCalls(NamedTuple):
    """A call of each trial, by index, and what differs. In a difference, `gold` is the passing side."""

    passing: int | None
    failing: int | None
    kind: RowKind
    differences: tuple[Difference, ...] = ()


@dataclass(frozen=True)
class Divergence:
    """Two trials in rows, with the failing one's first mistake and the number of the row that holds it."""

    passing: Trajectory
    failing: Trajectory
    rows: tuple[AlignedCalls, ...]
    mistake: Mistake | None
    at: int | None
    """None if the calls hold no mistake."""


def find_divergence(
    passing: Trajectory,
    failing: Trajectory,
    between: Diagnosis,
    against_gold: tuple[Diagnosis, Diagnosis] | None = None,
) -> Divergence:
    """`between` diagnoses the failing trial with the passing one as its gold.

    `against_gold` has the passing and the failing trial's own diagnoses. A mistake in the second decides.
    """
    rows = tuple(_rows(passing, failing, between))
    mistake = between.first
    left_out = mistake.gold_index if mistake else None
    if against_gold and (own := against_gold[1]).first and (own.mistakes or not between.mistakes):
        mistake = own.first
        made = None if mistake.gold_index is None else against_gold[0].pair_of("gold", mistake.gold_index)
        left_out = made.model if made else None
    at = None
    if mistake and mistake.model_index is not None:
        at = next(n for n, row in enumerate(rows) if row.failing == mistake.model_index)
    elif left_out is not None:
        at = next(n for n, row in enumerate(rows) if row.passing == left_out)
    return Divergence(passing, failing, rows, mistake, at)


def _rows(passing: Trajectory, failing: Trajectory, between: Diagnosis) -> Iterator[AlignedCalls]:
    """In the failing trial's order. A call that only the passing one makes stands before its next call."""
    unpaired = [n for n in reversed(range(len(passing.calls))) if not between.pair_of("gold", n)]
    for index, call in enumerate(failing.calls):
        if (pair := between.pair_of("model", index)) is None:
            yield AlignedCalls(None, index, "only-failing")
            continue
        while unpaired and unpaired[-1] < pair.gold:
            yield AlignedCalls(unpaired.pop(), None, "only-passing")
        other = passing.calls[pair.gold]
        if other.name != call.name:
            yield AlignedCalls(pair.gold, index, "tool")
        elif differing := tuple(one for one in pair.differences if one.kind != "cosmetic"):
            yield AlignedCalls(pair.gold, index, "arguments", differing)
        else:
            yield AlignedCalls(pair.gold, index, "same" if other.result == call.result else "result")
    yield from (AlignedCalls(n, None, "only-passing") for n in reversed(unpaired))
