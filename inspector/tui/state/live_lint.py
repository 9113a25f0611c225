"""The gold's lint findings, kept up to date as it is edited."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.dom import DOMNode

from inspector.core.errors import InspectorError
from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.tui.background import checkpoint, in_thread, start_job
from inspector.workspace.annotations.entries import Waiver
from inspector.workspace.annotations.store import AnnotationStore
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.gold.lint.finding import LintFinding
    from inspector.gold.lint.linter import Linter

# Up to here, linting again after an edit takes a few milliseconds, and needs no thread.
_TASKS_LINTED_AT_ONCE = 1_000
# After an edit the new scores come first, and both need the interpreter.
_SCORING_SECONDS = 0.3


class LiveLint:
    """The findings of the latest lint. `on_linted` is called when a lint in the background has ended."""

    def __init__(self, owner: DOMNode, on_linted: Callable[[], object]) -> None:
        self.findings: dict[Key | None, list[LintFinding]] = {}
        """By task, without the waived ones. Those about the whole file are under None."""
        self.problem = ""
        """Why the gold could not be linted."""
        self._owner, self._on_linted = owner, on_linted
        self._linter: Linter | None = None
        self._linted: Workspace | None = None
        self._is_running = False
        self._found: list[LintFinding] = []
        self._waivers: object = None
        self._unwaived: dict[Key | None, list[LintFinding]] = {}
        self._waived: list[tuple[LintFinding, Waiver]] = []

    def covers(self, workspace: Workspace) -> bool:
        return workspace.gold is None or (self._linted is workspace and not self._is_running)

    def waived(self, key: Key) -> list[tuple[LintFinding, Waiver]]:
        return [(found, waiver) for found, waiver in self._waived if found.key and found.key.id == key.id]

    def update(self, workspace: Workspace, store: AnnotationStore) -> None:
        """Lints the gold if it has changed, in a thread where that could be felt, and applies the waivers."""
        gold, earlier = workspace.require_gold(), self._linted
        if not (workspace.is_partial or self._is_running or earlier is workspace):
            if earlier and earlier.runs == workspace.runs and len(gold.entries) <= _TASKS_LINTED_AT_ONCE:
                self._take(workspace, *self._lint(workspace))
            else:
                self._is_running = True
                start_job(self._owner, "lint", self._lint_in_background, workspace)
        if self._linted:
            self._apply_waivers(self._linted.require_gold(), gold, store)

    async def _lint_in_background(self, workspace: Workspace) -> None:
        await asyncio.sleep(_SCORING_SECONDS if self._linted else 0)
        try:
            self._take(workspace, *await in_thread(self._lint, workspace))
        except Exception:
            self._take(workspace, None, [], "The gold could not be linted.")
            raise
        finally:
            self._is_running = False
        self._on_linted()

    def _lint(self, workspace: Workspace) -> tuple[Linter | None, list[LintFinding], str]:
        """Changes nothing here, so that a thread can run it. The linter remembers unchanged tasks."""
        from inspector.gold.lint.report import linter_of

        try:
            linter = self._linter or linter_of(workspace)
            return linter, linter.lint(workspace.require_gold(), workspace.runs, checkpoint), ""
        except InspectorError as error:
            return self._linter, [], f"The gold could not be linted. {error}"

    def _take(self, linted: Workspace, linter: Linter | None, found: list[LintFinding], problem: str) -> None:
        self._linted, self._linter, self._found, self.problem = linted, linter, found, problem
        self._waivers = None

    def _apply_waivers(self, linted: Run, gold: Run, store: AnnotationStore) -> None:
        """Until a changed task is linted again it has no findings, because they name calls by index."""
        from inspector.gold.draft import changed_keys
        from inspector.gold.lint.report import apply_waivers

        if self._waivers != store.waivers:
            self._waivers, self._unwaived = dict(store.waivers), {}
            unwaived, self._waived = apply_waivers(self._found, linted, store)
            for finding in unwaived:
                self._unwaived.setdefault(finding.key, []).append(finding)
        self.findings = dict(self._unwaived)
        for key in changed_keys(linted, gold) if linted is not gold else ():
            self.findings.pop(key, None)
