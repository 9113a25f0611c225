"""Diagnoses and explains the task that is opened, and the next ones ahead of time."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from textual.dom import DOMNode

from inspector.align.alignment import Alignment, Thresholds
from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import LaneRow
from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.scoring.explanation.explanation import explain
from inspector.scoring.pair_overrides import PairOverrides, overrides_of
from inspector.tui.background import checkpoint, in_thread, start_job
from inspector.workspace.annotations.entries import PairRuling
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.gold.lint.finding import LintFinding

_T = TypeVar("_T")
_TASKS_KEPT, _DRAWINGS_KEPT = 6, 500
_HUGE_BYTES = 8 * 1024 * 1024
# The open task is painted first.
_PAINT_SECONDS = 0.03
# Drawing a longer one ahead would hold up a key.
_MOST_CALLS_DRAWN_AHEAD = 200


@dataclass(frozen=True, eq=False)
class LintedTask(OpenTask):
    """An open task with the lint findings of its gold, and with what panes have drawn of it."""

    findings: tuple[LintFinding, ...] = ()
    _drawn: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def kept(self, key: Hashable, make: Callable[[], _T]) -> _T:
        """Made once. `key` holds all that it depends on, other than the task."""
        if key not in self._drawn:
            if len(self._drawn) >= _DRAWINGS_KEPT:
                self._drawn.clear()
            self._drawn[key] = make()
        return cast(_T, self._drawn[key])

    def forget_drawings(self) -> None:
        """They refer to the task, which would otherwise be freed only by a full garbage collection."""
        self._drawn.clear()

    def findings_at(self, gold: int | None) -> list[LintFinding]:
        return [finding for finding in self.findings if gold is not None and finding.call == gold]

    @property
    def first_row(self) -> LaneRow:
        """The first problem, which is what one opens a task for; else the first call that matters."""
        if self.problems:
            return self.rows[self.problems[0]]
        return next((row for row in self.rows if not self.is_harmless(row)), next(iter(self.rows), LaneRow()))


class TaskInputs(NamedTuple):
    """All that an open task depends on. The diagnosis depends only on the first three."""

    workspace: Workspace
    run: Run | None
    key: Key
    thresholds: Thresholds
    alignment: Alignment | None
    findings: tuple[LintFinding, ...]
    rulings: tuple[PairRuling, ...]


_Loaded = tuple[TaskInputs, LintedTask]


class TaskLoader:
    """The last few tasks that were loaded. `draw_ahead` is given each task that was loaded ahead."""

    def __init__(self, owner: DOMNode) -> None:
        self.draw_ahead: Callable[[LintedTask], Awaitable[None]] | None = None
        self._owner = owner
        self._loaded: dict[Key, _Loaded] = {}

    def load(self, inputs: TaskInputs) -> LintedTask:
        return self._keep(inputs, _load(inputs, self._loaded.get(inputs.key)))

    def first_look(self, inputs: TaskInputs) -> LintedTask:
        """For the app's first frame. A huge attempt, such as one full of screenshots, lacks its diagnosis."""
        workspace, run, key = inputs[:3]
        if run and any(one.span.end - one.span.start > _HUGE_BYTES for one in run.entries_of(key)):
            return LintedTask(key, workspace.sides(run, key), run.name)
        return self.load(inputs)

    def load_ahead(self, tasks: Iterable[TaskInputs]) -> None:
        start_job(self._owner, "load ahead", self._load_ahead, tasks)

    async def _load_ahead(self, tasks: Iterable[TaskInputs]) -> None:
        await asyncio.sleep(_PAINT_SECONDS)
        for inputs in tasks:
            task = self._keep(inputs, await in_thread(_load_fully, inputs, self._loaded.get(inputs.key)))
            calls = sum(len(side.calls) for side in task.sides.values())
            if self.draw_ahead and calls <= _MOST_CALLS_DRAWN_AHEAD:
                await self.draw_ahead(task)

    def _keep(self, inputs: TaskInputs, task: LintedTask) -> LintedTask:
        before = [one for _, one in self._loaded.values()]
        self._loaded.pop(inputs.key, None)
        self._loaded = dict([*self._loaded.items(), (inputs.key, (inputs, task))][-_TASKS_KEPT:])
        for dropped in set(before).difference(one for _, one in self._loaded.values()):
            dropped.forget_drawings()
        return task


def _load(inputs: TaskInputs, earlier: _Loaded | None) -> LintedTask:
    workspace, run, key, thresholds, alignment, findings, rulings = inputs
    if earlier is None or earlier[0].workspace is not workspace or earlier[0].run is not run:
        diagnosis = workspace.diagnose(run, key) if run else None
    elif earlier[0] == inputs:
        return earlier[1]
    else:
        diagnosis = earlier[1].diagnosis
    explanation = (
        explain(workspace, run, key, alignment, thresholds, diagnosis) if run and alignment else None
    )
    sides = explanation.sides if explanation else workspace.sides(run, key)
    overrides = (
        overrides_of(rulings, sides["gold"], sides["model"]) if rulings and explanation else PairOverrides()
    )
    name, encoder = run.name if run else "", workspace.encoder_name
    return LintedTask(key, sides, name, explanation, encoder, findings, overrides, diagnosis)


def _load_fully(inputs: TaskInputs, earlier: _Loaded | None) -> LintedTask:
    """Also works out the parts that an explanation leaves until they are asked for."""
    task = _load(inputs, earlier)
    if task.explanation:
        checkpoint(urgent=True)
        _ = task.explanation.pairs, task.explanation.step_changes
    return task
