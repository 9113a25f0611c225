"""The similarity matrix as one block for each tool, with labels that tell its calls apart."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

from rich.cells import cell_len, set_cell_size

from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import LaneRow, RowVerdict
from inspector.core.jsontext import Path, leaves
from inspector.core.text.pieces import is_file_path, value_text
from inspector.core.text.safe_text import fraction, one_line
from inspector.core.trajectory import SIDES, Side, file_name, label, short_names

_MOST_VALUES = 40
_LONGEST_VALUE = 600
_MOST_OTHER_PAIRS = 6


class AxisCall(NamedTuple):
    """A call on an axis of a block: its number, its telling value, and what the diagnosis says of it."""

    call: int
    number: str
    value: str
    verdict: RowVerdict | None

    @property
    def sign(self) -> str:
        return self.verdict.sign if self.verdict else ""


class MatrixBlock(NamedTuple):
    """Gold calls as rows and model calls as columns. Either side may have none."""

    title: str
    summary: str
    """Such as `2 of 3, mean .99`."""
    rows: list[AxisCall]
    columns: list[AxisCall]
    remark: str
    """Where the diagnosis pairs these calls otherwise than the paper's method."""


def shade(similarity: float) -> float:
    """How much colour a cell gets, up to a half. Most similarities are high, so the ramp is steep there."""
    return round(0.04 + 0.46 * max(0.0, min(1.0, similarity)) ** 3, 2)


def tool_blocks(task: OpenTask, mask: Callable[[str], str] = str) -> list[MatrixBlock]:
    """Those with cells first, then the tools of the gold alone, then those of the model alone."""
    assert task.explanation
    buckets = sorted(task.explanation.alignment.buckets, key=lambda one: (not one.gold, not one.model))
    names, blocks = short_names(bucket.tool for bucket in buckets), []
    for bucket in buckets:
        values = _telling_values(task, bucket.gold, bucket.model, mask)
        rows, columns = (
            _axis(task, "gold", bucket.gold, values[0]),
            _axis(task, "model", bucket.model, values[1]),
        )
        summary = _summary(task.explanation.grid.matched(bucket), len(rows))
        title = one_line(mask(names[bucket.tool]))
        blocks.append(MatrixBlock(title, summary, rows, columns, _other_pairs(task, bucket.gold)))
    return blocks


def step_block(task: OpenTask, blocks: Sequence[MatrixBlock]) -> MatrixBlock:
    """All calls in the order in which they were made. A tool's only column is labelled with the tool."""
    assert task.explanation
    rows = [one._replace(value=f"{block.title} {one.value}") for block in blocks for one in block.rows]
    columns = [
        one if len(block.columns) > 1 and block.rows else one._replace(value=block.title)
        for block in blocks
        for one in block.columns
    ]
    summary = _summary([pair.similarity for pair in task.explanation.alignment.pairs], len(rows))
    remark = _other_pairs(task, range(len(rows)))
    return MatrixBlock("all calls by step", summary, sorted(rows), sorted(columns), remark)


def shortened(values: Sequence[str], room: int) -> list[str]:
    """Each fits the room. A value that begins like another loses its middle, and keeps what differs."""
    shared: dict[str, int] = defaultdict(int)
    for both in pairwise(sorted({*values})):
        length = len(os.path.commonprefix(both))  # noqa: RUF071 - not paths
        shared |= {one: max(shared[one], length) for one in both}

    def cut(value: str) -> str:
        if len(value) > room and shared[value] >= room - 2:
            tail = value[min(shared[value], len(value) - room // 2) :][: room * 2 // 3]
            value = f"{value[: room - 1 - len(tail)]}…{tail}"
        return cropped(value, room)

    return [*map(cut, values)]


def cropped(text: str, room: int) -> str:
    return text if cell_len(text) <= room else f"{set_cell_size(text, max(0, room - 1))}…"


def _summary(matched: Sequence[float], calls: int) -> str:
    mean = f", mean {fraction(sum(matched) / len(matched))}" if matched else " matched"
    return f"{len(matched):,} of {calls:,}{mean}"


def _axis(task: OpenTask, side: Side, calls: Sequence[int], values: Sequence[str]) -> list[AxisCall]:
    """A mistake is marked on the model's call, and on the gold's only where the model made none."""

    def verdict(index: int) -> RowVerdict | None:
        row = task.rows[task.row_of(LaneRow(**{side: index}))]
        return task.verdict(row) if task.diagnosis and (side == "model" or row.model is None) else None

    return [
        AxisCall(n, label(task.sides[side], n), v, verdict(n)) for n, v in zip(calls, values, strict=True)
    ]


def _other_pairs(task: OpenTask, golds: Sequence[int]) -> str:
    assert task.explanation
    found = []
    for gold in golds if task.diagnosis else ():
        model = task.rows[task.row_of(LaneRow(gold))].model
        if model != task.explanation.grid.partner("gold", gold):
            partner = "none" if model is None else label(task.sides["model"], model)
            found.append(f"{label(task.sides['gold'], gold)} with {partner}")
    more = f" and {len(found) - _MOST_OTHER_PAIRS:,} more otherwise" * (len(found) > _MOST_OTHER_PAIRS)
    return f"diagnosis pairs {', '.join(found[:_MOST_OTHER_PAIRS])}{more}" if found else ""


def _telling_values(
    task: OpenTask, gold: Sequence[int], model: Sequence[int], mask: Callable[[str], str]
) -> list[list[str]]:
    """Each call's value of the argument that tells most calls apart. A call without it gives its first."""
    sides = [
        [_values(task.call(side, n).arguments, mask) for n in indices]
        for side, indices in zip(SIDES, (gold, model), strict=True)
    ]
    seen: dict[Path, set[tuple[int, str]]] = defaultdict(set)
    for side, calls in enumerate(sides):
        for values in calls:
            for path, text in values.items():
                seen[path].add((side, text))

    def worth(path: Path) -> tuple[int, bool, int, bool]:
        texts = {text for _, text in seen[path]}
        is_words = any(map(str.isalpha, "".join(texts)))
        return len(seen[path]), is_words, len(texts), max(map(len, texts)) <= _MOST_VALUES

    best = max(seen, key=worth, default=())
    return [[values.get(best, next(iter(values.values()), "(none)")) for values in calls] for calls in sides]


def _values(arguments: Any, mask: Callable[[str], str]) -> dict[Path, str]:
    def text(value: Any) -> str:
        if not isinstance(value, str):
            return value_text(value)
        value = mask(value_text(value[:_LONGEST_VALUE])[1:-1])
        return one_line(file_name(value) if is_file_path(value) else value, _LONGEST_VALUE)

    return {path: text(value) for path, value in islice(leaves(arguments), _MOST_VALUES)} if arguments else {}
