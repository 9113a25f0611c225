"""Diagnoses and explains the task that is opened, and the next ones ahead of time."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textual.dom import DOMNode

from inspector.align.alignment import Alignment, Thresholds
from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import LaneRow
from inspector.core.trajectory import Key
from inspector.diagnosis.results import Diagnosis
from inspector.formats.run import Run
from inspector.gold.lint.finding import LintFinding
from inspector.scoring.explanation.explanation import Explanation, explain
from inspector.tui.background import checkpoint, in_thread, start_job
from inspector.workspace.workspace import Workspace

_KEPT = 6
# The open task is painted first.
_PAINT_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class LintedTask(OpenTask):
    """An open task with the lint findings of its gold."""

    findings: tuple[LintFinding, ...] = ()

    def findings_at(self, gold: int | None) -> list[LintFinding]:
        return [finding for finding in self.findings if gold is not None and finding.call == gold]

    @property
    def first_row(self) -> LaneRow:
        """The first problem, which is what one opens a task for; else the first call that matters."""
        if self.problems:
            return self.rows[self.problems[0]]
        return next((row for row in self.rows if not self.is_harmless(row)), next(iter(self.rows), LaneRow()))


class TaskInputs(NamedTuple):
    """All that a task's diagnosis and explanation depend on."""

    workspace: Workspace
    run: Run
    key: Key
    thresholds: Thresholds
    alignment: Alignment | None


class LoadedTask(NamedTuple):
    """The slow parts of an open task."""

    inputs: TaskInputs
    diagnosis: Diagnosis | None
    explanation: Explanation | None


class TaskLoader:
    """The last few tasks that were loaded."""

    def __init__(self, owner: DOMNode) -> None:
        self._owner = owner
        self._loaded: dict[Key, LoadedTask] = {}

    def load(self, inputs: TaskInputs) -> LoadedTask:
        return self._keep(_load(inputs, self._loaded.get(inputs.key)))

    def load_ahead(self, tasks: Sequence[TaskInputs]) -> None:
        start_job(self._owner, "load ahead", self._load_ahead, tasks)

    async def _load_ahead(self, tasks: Sequence[TaskInputs]) -> None:
        await asyncio.sleep(_PAINT_SECONDS)
        for inputs in tasks:
            self._keep(await in_thread(_load_fully, inputs, self._loaded.get(inputs.key)))

    def _keep(self, task: LoadedTask) -> LoadedTask:
        self._loaded.pop(task.inputs.key, None)
        self._loaded = dict([*self._loaded.items(), (task.inputs.key, task)][-_KEPT:])
        return task


def _load(inputs: TaskInputs, earlier: LoadedTask | None) -> LoadedTask:
    workspace, run, key, thresholds, alignment = inputs
    if earlier is None or earlier.inputs.workspace is not workspace or earlier.inputs.run is not run:
        diagnosis = workspace.diagnose(run, key)
    elif earlier.inputs.alignment is alignment and earlier.inputs.thresholds == thresholds:
        return earlier
    else:
        diagnosis = earlier.diagnosis
    explanation = (
        None if alignment is None else explain(workspace, run, key, alignment, thresholds, diagnosis)
    )
    return LoadedTask(inputs, diagnosis, explanation)


def _load_fully(inputs: TaskInputs, earlier: LoadedTask | None) -> LoadedTask:
    """Also works out the parts that an explanation leaves until they are asked for."""
    checkpoint()
    task = _load(inputs, earlier)
    if task.explanation:
        checkpoint()
        _ = task.explanation.pairs, task.explanation.step_changes
    return task
