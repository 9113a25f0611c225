"""An attempt's lanes and matrix, as the rows and cells that the template draws."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from inspector.attempt.blocks import AxisCall, MatrixBlock, shade, shortened, tool_blocks
from inspector.attempt.html.rendering import Mask
from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import LaneRow
from inspector.attempt.transcript.value_text import inline
from inspector.core.jsontext import Path, children
from inspector.core.text.safe_text import fraction
from inspector.core.trajectory import Side, Trajectory, label, short_name
from inspector.diagnosis.wording import argument_name
from inspector.values.differences import Difference

LARGEST_MATRIX = 40
MOST_ROWS = 300

_MOST_ARGUMENTS = 60
_LONGEST_VALUE = 300
_LONGEST_LABEL = 20
_REMARKS = {
    "took-effect": "",
    "not-made": "not demanded",
    "look-up": "look-up",
    "scratch": "working file",
    "failed": "failed",
}


class PageArgument(NamedTuple):
    """A call's argument. Its `state` is `wrong`, `differs` or empty."""

    name: str
    value: str
    state: str


class PageCall(NamedTuple):
    """One side of a row of the lanes."""

    number: int
    label: str
    tool: str
    arguments: list[PageArgument]


class PageRow(NamedTuple):
    """A row of the lanes. Its `state` is `right`, `wrong`, `follows`, `unsure` or `harmless`."""

    gold: PageCall | None
    model: PageCall | None
    state: str
    similarity: str
    remark: str


class PageCell(NamedTuple):
    """A similarity, the percentage of colour that it gets, and whether the paper's method pairs the calls."""

    text: str
    shade: int
    is_paired: bool


PageMatrix = list[tuple[MatrixBlock, list[list[PageCell]]]]
"""Each block with the cells of its rows."""


def lane_rows(task: OpenTask) -> list[PageRow]:
    return [_row(task, row) for row in task.rows[:MOST_ROWS] if row.calls()]


def page_call(
    trajectory: Trajectory,
    index: int,
    side: Side,
    differing: tuple[Difference, ...],
    wrong: tuple[Difference, ...],
) -> PageCall:
    """The call with its arguments, of which those that differ are marked."""
    call = trajectory.calls[index]
    states = {
        path: state
        for state, found in (("differs", differing), ("wrong", wrong))
        for one in found
        if not one.is_cosmetic and (path := one.gold_path if side == "gold" else one.model_path) is not None
    }
    arguments = [*islice(_arguments(call.arguments, (), states), _MOST_ARGUMENTS)] if call.arguments else []
    return PageCall(index, label(trajectory, index), short_name(call.name), arguments)


def page_matrix(task: OpenTask, mask: Mask) -> PageMatrix:
    """Empty where a side has no call, or too many."""
    counts = [len(side.calls) for side in task.sides.values()]
    if task.explanation is None or not min(counts) or max(counts) > LARGEST_MATRIX:
        return []
    grid = task.explanation.grid

    def cell(gold: int, model: int) -> PageCell:
        value = grid.similarity(gold, model) or 0.0
        return PageCell(fraction(value), round(100 * shade(value)), grid.partner("gold", gold) == model)

    def labelled(axis: list[AxisCall]) -> list[AxisCall]:
        values = shortened([one.value for one in axis], _LONGEST_LABEL)
        return [one._replace(value=value) for one, value in zip(axis, values, strict=True)]

    return [
        (
            block._replace(rows=labelled(block.rows), columns=labelled(block.columns)),
            [[cell(row.call, column.call) for column in block.columns] for row in block.rows],
        )
        for block in tool_blocks(task, mask)
    ]


def _row(task: OpenTask, row: LaneRow) -> PageRow:
    differing = task.differences(row) or ()
    wrong = tuple(difference for one in task.mistakes_at(row) for difference in one.differences)
    calls = {side: page_call(task.sides[side], n, side, differing, wrong) for side, n in row.calls().items()}
    similarity = "" if (value := task.similarity(row)) is None else fraction(value)
    kind, found, _ = task.verdict(row)
    if found:
        label = found.label if kind == "wrong" else found.label_as_doubt
        state, remark = str(kind), f"follows from {(found.follows or 0) + 1}" if kind == "follows" else label
    else:
        state, remark = "right" if kind == "took-effect" else "harmless", _REMARKS.get(kind, "allowed")
    return PageRow(calls.get("gold"), calls.get("model"), state, similarity, remark)


def _arguments(value: object, path: Path, states: Mapping[Path, str]) -> Iterator[PageArgument]:
    """A list or an object is opened where a difference lies inside it, so that only that part is marked."""
    holds_difference = any(len(other) > len(path) and other[: len(path)] == path for other in states)
    if path not in states and (holds_difference or (not path and isinstance(value, dict))):
        for key, item in children(value):
            yield from _arguments(item, (*path, key), states)
    else:
        yield PageArgument(argument_name(path) if path else "", _shortened(value), states.get(path, ""))


def _shortened(value: object) -> str:
    text = inline([value], _LONGEST_VALUE + 2)[1:]
    return text[:-1] if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
