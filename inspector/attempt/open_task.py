"""The task on screen: its trajectories, its diagnosis, and its alignment once there is one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from inspector.attempt.rows import REPLY_ROW, LaneRow, RowVerdict, paired_rows, unpaired_rows
from inspector.core.trajectory import Call, Key, Side, Trajectory
from inspector.diagnosis.results import Diagnosis, Flag, Mistake
from inspector.facts.failures import has_failed
from inspector.formats.run import Run
from inspector.scoring.explanation.explanation import CallComparison, Explanation
from inspector.scoring.pair_overrides import PairOverrides
from inspector.values.differences import Difference
from inspector.workspace.workspace import Workspace


class FindingAtCall(Protocol):
    """What the lanes need to know of a lint finding."""

    @property
    def call(self) -> int | None: ...

    @property
    def severity(self) -> str: ...


@dataclass(frozen=True, eq=False)
class OpenTask:
    """One attempt beside its gold. `sides` lacks the side that has no record of the task."""

    key: Key
    sides: dict[Side, Trajectory]
    run_name: str
    explanation: Explanation | None = None
    encoder: str = ""
    findings: Sequence[FindingAtCall] = ()
    overrules: PairOverrides = field(default_factory=PairOverrides)
    diagnosis: Diagnosis | None = None

    @property
    def first(self) -> Trajectory:
        return next(iter(self.sides.values()))

    @property
    def question(self) -> str:
        return next((side.question for side in self.sides.values() if side.question), "")

    @cached_property
    def rows(self) -> list[LaneRow]:
        """Each gold call beside the call that took effect. A finding at no call adds `REPLY_ROW`."""
        gold, model, diagnosis = self.sides.get("gold"), self.sides.get("model"), self.diagnosis
        if gold and model and diagnosis:
            rows = paired_rows(gold, model, {pair.gold: pair.model for pair in diagnosis.pairs})
        else:
            rows = unpaired_rows(gold, model)
        at_reply = self.mistakes_at(REPLY_ROW) or self.doubts_at(REPLY_ROW) or self.flags_at(REPLY_ROW)
        return [*rows, REPLY_ROW] if at_reply else rows

    @cached_property
    def problems(self) -> list[int]:
        """The rows worth a look: mistakes without their knock-ons, then doubts, flags and lint findings."""
        if self.diagnosis:
            found = (*self.diagnosis.mistakes, *self.diagnosis.doubts)
            places = [self._place_of(one) for one in found if one.follows is None]
            places += [LaneRow(None, flag.model_index) for flag in self.diagnosis.flags]
        else:
            places = [
                row for row in self.rows if any(has_failed(self.call(*one)) for one in row.calls().items())
            ]
        places += [LaneRow(finding.call) for finding in self.findings]
        return list(dict.fromkeys(map(self.row_of, places))) if self.rows else []

    def mistakes_at(self, row: LaneRow) -> list[Mistake]:
        return self._found_at(row, self._mistakes)

    def doubts_at(self, row: LaneRow) -> list[Mistake]:
        return self._found_at(row, self._doubts)

    def flags_at(self, row: LaneRow) -> list[Flag]:
        return self._flags.get(row.model, []) if row.model is not None or row == REPLY_ROW else []

    def verdict(self, row: LaneRow) -> RowVerdict:
        """For a task that has a diagnosis. The lanes, the plain sheet and the HTML page all draw this."""
        diagnosis, mistakes = self.diagnosis, self.mistakes_at(row)
        assert diagnosis
        if own := next((one for one in mistakes if one.follows is None), None):
            return RowVerdict("wrong", own)
        if found := mistakes or self.doubts_at(row):
            return RowVerdict("follows" if mistakes else "unsure", found[0])
        role = None if row.model is None else diagnosis.roles[row.model]
        if row.gold is None:
            return RowVerdict(
                role or "not-made", is_harmless=diagnosis.is_compared and role in ("look-up", "scratch")
            )
        is_optional = row.gold not in diagnosis.demanded and diagnosis.effects["gold"][row.gold].reads
        has_defect = any(finding.call == row.gold for finding in self.findings)
        return RowVerdict(role or "not-made", is_harmless=is_optional and not has_defect)

    def is_harmless(self, row: LaneRow) -> bool:
        return self.diagnosis is not None and self.verdict(row).is_harmless and not self.flags_at(row)

    def row_of(self, cursor: LaneRow) -> int:
        """The row that holds the cursor's gold call, else its model call."""
        if cursor.gold is not None:
            return self._row_numbers.get(LaneRow(cursor.gold), 0)
        return self._row_numbers.get(cursor, 0)

    def nearest(self, cursor: LaneRow) -> LaneRow:
        """Where the cursor goes when the task has changed. A cell that a ruling is about keeps it."""
        gold = len(self.sides["gold"].calls) if "gold" in self.sides else 0
        if cursor.gold is not None and cursor.gold >= gold:
            cursor = LaneRow(gold - 1) if gold else LaneRow(None, 0)
        return cursor if self.overrules.of(*cursor) else self.rows[self.row_of(cursor)]

    def name(self, side: Side) -> str:
        return "gold" if side == "gold" else self.run_name

    def call(self, side: Side, index: int) -> Call:
        return self.sides[side].calls[index]

    def comparison(self, cursor: LaneRow) -> CallComparison | None:
        if self.explanation is None or cursor.gold is None or cursor.model is None:
            return None
        return self.explanation.compare(cursor.gold, cursor.model)

    def similarity(self, cursor: LaneRow) -> float | None:
        if self.explanation is None or cursor.gold is None or cursor.model is None:
            return None
        return self.explanation.grid.similarity(cursor.gold, cursor.model)

    def differences(self, cursor: LaneRow) -> tuple[Difference, ...] | None:
        """How two calls' arguments differ. For a row's own pair that is known before the alignment."""
        if self.diagnosis and cursor.gold is not None:
            pair = self.diagnosis.pair_of("gold", cursor.gold)
            if pair and pair.model == cursor.model:
                return pair.differences
        return comparison.differences if (comparison := self.comparison(cursor)) else None

    def _place_of(self, mistake: Mistake) -> LaneRow:
        """The model's call, else the gold's, else the reply. A reference trial's calls have no row."""
        if mistake.model_index is not None:
            return LaneRow(None, mistake.model_index)
        return LaneRow(mistake.gold_index) if "gold" in self.sides else REPLY_ROW

    def _found_at(self, row: LaneRow, found: dict[LaneRow, list[Mistake]]) -> list[Mistake]:
        halves = {LaneRow(row.gold), LaneRow(None, row.model)} - {REPLY_ROW} or {REPLY_ROW}
        return [one for half in sorted(halves, key=str) for one in found.get(half, ())]

    def _by_place(self, mistakes: Sequence[Mistake]) -> dict[LaneRow, list[Mistake]]:
        found: dict[LaneRow, list[Mistake]] = {}
        for mistake in mistakes:
            found.setdefault(self._place_of(mistake), []).append(mistake)
        return found

    @cached_property
    def _mistakes(self) -> dict[LaneRow, list[Mistake]]:
        return self._by_place(self.diagnosis.mistakes if self.diagnosis else ())

    @cached_property
    def _doubts(self) -> dict[LaneRow, list[Mistake]]:
        return self._by_place(self.diagnosis.doubts if self.diagnosis else ())

    @cached_property
    def _flags(self) -> dict[int | None, list[Flag]]:
        found: dict[int | None, list[Flag]] = {}
        for flag in self.diagnosis.flags if self.diagnosis else ():
            found.setdefault(flag.model_index, []).append(flag)
        return found

    @cached_property
    def _row_numbers(self) -> dict[LaneRow, int]:
        numbers = {REPLY_ROW: len(self.rows) - 1} if REPLY_ROW in self.rows[-1:] else {}
        for n, row in enumerate(self.rows):
            numbers |= {half: n for half in (LaneRow(row.gold), LaneRow(None, row.model)) if half.calls()}
        return numbers


def open_task(workspace: Workspace, run: Run | None, key: Key, explanation: Explanation | None) -> OpenTask:
    """The task with its diagnosis."""
    return OpenTask(
        key,
        explanation.sides if explanation else workspace.sides(run, key),
        run.name if run else "",
        explanation,
        workspace.encoder_name,
        diagnosis=workspace.diagnose(run, key) if run else None,
    )
