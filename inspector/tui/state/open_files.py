"""The part of the app's state that is about files: the workspace, its unsaved edits and its reviews."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from inspector.api.review_session import ReviewSession, ReviewStatus
from inspector.core.errors import InputError
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Key
from inspector.formats.native.m3bench import RecordSummary
from inspector.formats.run import Run
from inspector.review.team_review import TeamReview
from inspector.scoring.reviewed_score import Rulings
from inspector.tui.state.judge_state import JudgeState
from inspector.tui.state.live_lint import LiveLint
from inspector.tui.state.undo import UndoableAction, UndoStack
from inspector.workspace.annotations.verdicts import TaskVerdicts
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.gold.editor import Editor
    from inspector.gold.edits.change import Edit
    from inspector.judge.scores import JudgeScores


class OpenFiles:
    """What is known of the open files, wherever the cursor is. `workspace` has the unsaved edits."""

    def __init__(self, workspace: Workspace, reviews: ReviewSession, lint: LiveLint) -> None:
        self.reviews, self.judges, self.lint = reviews, JudgeState(reviews), lint
        self._warnings: dict[str, str] = {}
        self.workspace = self._with_schemas(workspace)
        self.editor: Editor | None = None
        """The gold's, from `open_editor` on."""
        self._undo = UndoStack()
        self._file_warnings: list[str] = []
        self._run_number = 0

    @property
    def run(self) -> Run | None:
        return self.workspace.runs[self._run_number] if self.workspace.runs else None

    @property
    def listed_file(self) -> Run:
        """The file whose tasks are listed: the run, else the gold."""
        return self.run or self.workspace.files[0]

    @property
    def reviewed_file(self) -> Run:
        """The file that verdicts are on."""
        return self.listed_file if self.reviews.on_run else self.workspace.gold or self.listed_file

    @property
    def summaries(self) -> Mapping[Key, RecordSummary]:
        return self.listed_file.summaries

    @property
    def compares(self) -> bool:
        """Whether there are two sides at all."""
        return self.run is not None and self.workspace.gold is not None

    @property
    def judge_scores(self) -> JudgeScores | None:
        return self.judges.scores(self.workspace, self.listed_file)

    @property
    def is_linted(self) -> bool:
        return self.lint.covers(self.workspace)

    @property
    def warnings(self) -> list[str]:
        found, editor = [*self._warnings.values(), *filter(None, [self.lint.problem])], self.editor
        if editor and editor.unprotected:
            found.append(f"Unsaved edits would not survive a crash. {editor.unprotected}")
        if editor and editor.changes and (conflicts := ", ".join(map(str, editor.conflicts))):
            found.append(f"Someone else has changed {conflicts} too. Saving shows both versions.")
        return [*found, *self.reviews.warnings, *self.judges.warnings, *self._file_warnings]

    def review_of(self, file: Run) -> TeamReview:
        return self.reviews.review(file, self.workspace.twin_of(file))

    def verdicts(self, file: Run, key: Key) -> TaskVerdicts:
        return self.reviews.verdicts(self.workspace, file, key)

    def subject_name(self, file: Run, key: Key) -> str:
        """What a verdict is on, in words: `the gold of 6`, or `trial 6#1 of gpt5`."""
        if file is self.run:
            return one_line(f"{'attempt' if key.trial is None else 'trial'} {key} of {file.name}", 120)
        return one_line(f"the gold of {key.id}" if self.run else str(key), 120)

    def review_status(self, key: Key) -> ReviewStatus:
        in_gold, file = self.workspace.gold and self.workspace.gold.key_for(key), self.reviewed_file
        return ReviewStatus(
            tuple(self.lint.findings.get(in_gold, ())) if in_gold else (),
            self.verdicts(file, key),
            self.reviews.is_left(self.workspace, file, key),
            self.editor is not None and in_gold in self.editor.changes,
            lambda: scores.spread(key) if (scores := self.judge_scores) else None,
        )

    @property
    def _rulings(self) -> Rulings:
        return self.reviews.store(self.run).rulings if self.run else {}

    def _move_to(self, workspace: Workspace) -> None:
        if workspace.gold and workspace.gold is not self.workspace.gold:
            if self.editor and workspace.gold.path == self.editor.saved.path:
                self.editor.rebase(workspace.gold)
            else:
                if self.editor:
                    self.editor.close()
                self.editor = _editor_of(workspace.gold)
        self.workspace = self._with_schemas(workspace)
        self._take_edits()
        self._lint()
        self._file_warnings = self.workspace.warnings()

    def _with_schemas(self, workspace: Workspace) -> Workspace:
        """The saved schemas are read once, not after each edit. The app goes on without broken ones."""
        if workspace.given_schemas is not None:
            return workspace
        try:
            return replace(workspace, given_schemas=workspace.tool_schemas)
        except InputError as error:
            self._warnings["schemas"] = str(error)
            return replace(workspace, given_schemas={})

    def _edit_action(self, edit: Edit) -> UndoableAction:
        assert self.editor
        key, apply = edit.changes[0].key if len(edit.changes) == 1 else None, self.editor.apply
        return UndoableAction(edit.summary, key, partial(apply, edit), partial(apply, edit.inverse()))

    def open_editor(self) -> None:
        """With the unsaved edits that a closed window left."""
        self.editor = _editor_of(gold) if (gold := self.workspace.gold) else None
        warnings: list[str] = []
        if self.editor and (recovered := self.editor.recover(warnings)):
            self._undo.add(self._edit_action(recovered))
            self._take_edits()
        self._warnings |= {warning: warning for warning in warnings}

    def _take_edits(self) -> None:
        if self.editor and self.workspace.gold is not self.editor.gold:
            self.workspace = self.workspace.with_gold(self.editor.gold)

    def _lint(self) -> None:
        if gold := self.workspace.gold:
            self.lint.update(self.workspace, self.reviews.store(gold))


def _editor_of(gold: Run) -> Editor:
    from inspector.gold.editor import Editor
    from inspector.gold.unsaved_edits import UnsavedEdits

    return Editor(gold, UnsavedEdits(gold.path))
