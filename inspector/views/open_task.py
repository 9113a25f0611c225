"""The task on screen: its trajectories, and their explanation once there is one."""

from dataclasses import dataclass
from functools import cached_property

from inspector.align.explanation import Comparison, Explanation
from inspector.align.lanes import Row, aligned_rows, is_problem, unaligned_rows
from inspector.trajectory import Call, Key, Side, Trajectory


@dataclass(frozen=True, eq=False)
class OpenTask:
    """`sides` lacks the side that has no record of the task."""

    key: Key
    sides: dict[Side, Trajectory]
    run_name: str
    explanation: Explanation | None = None
    encoder: str = ""

    @property
    def first(self) -> Trajectory:
        return next(iter(self.sides.values()))

    @property
    def question(self) -> str:
        return next((side.question for side in self.sides.values() if side.question), "")

    @cached_property
    def rows(self) -> list[Row]:
        if self.explanation:
            return aligned_rows(self.explanation)
        return unaligned_rows(self.sides.get("gold"), self.sides.get("model"))

    @cached_property
    def problems(self) -> list[int]:
        """The numbers of the rows that deserve a look."""
        if self.explanation:
            return [n for n, row in enumerate(self.rows) if is_problem(self.explanation, row)]
        if len(self.sides) > 1:
            return []
        return [n for n, call in enumerate(self.first.calls) if call.failed]

    def row_of(self, cursor: Row) -> int:
        """The row that holds the cursor's gold call, else its model call."""
        part = 0 if cursor.gold is not None else 1
        return next((n for n, row in enumerate(self.rows) if row[part] == cursor[part]), 0)

    def name(self, side: Side) -> str:
        return "gold" if side == "gold" else self.run_name

    def call(self, side: Side, index: int) -> Call:
        return self.sides[side].calls[index]

    def comparison(self, cursor: Row) -> Comparison | None:
        if self.explanation is None or cursor.gold is None or cursor.model is None:
            return None
        return self.explanation.compare(cursor.gold, cursor.model)
