"""The judges' scores on screen, and the batch that is under way."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from inspector.api.review_session import ReviewSession
from inspector.core.errors import InputError
from inspector.formats.run import Run
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.judge.answers import JudgeAnswerLog
    from inspector.judge.requests import RequestCounts
    from inspector.judge.scores import JudgeScores


class JudgeState:
    """The stored judge answers of each open file, read when they are first needed."""

    def __init__(self, reviews: ReviewSession) -> None:
        self.counts: RequestCounts | None = None
        """How far the batch that is under way has got."""
        self.problem = ""
        """Why the judges of the settings cannot be used."""
        self._reviews = reviews
        self._answers: dict[Path, JudgeAnswerLog] = {}
        self._scores: JudgeScores | None = None

    @property
    def warnings(self) -> list[str]:
        of_logs = (warning for answers in self._answers.values() for warning in answers.warnings)
        return [
            *filter(None, [self.problem]),
            *of_logs,
            *(self._scores.import_warnings if self._scores else ()),
        ]

    def scores(self, workspace: Workspace, file: Run) -> JudgeScores | None:
        """None in blind mode, which shows no judge's score."""
        from inspector.judge.answers import JudgeAnswerLog
        from inspector.judge.scores import JudgeScores

        if self._reviews.blind or self.problem:
            return None
        if self._scores is None or self._scores.workspace is not workspace or self._scores.file is not file:
            if file.path not in self._answers:
                self._answers[file.path] = JudgeAnswerLog(file.path, file.moved_keys)
            try:
                self._scores = JudgeScores(
                    workspace, file, self._answers[file.path], self._reviews.store(file)
                )
            except InputError as error:
                self.problem, self._scores = str(error), None
        return self._scores

    def reload(self) -> bool:
        """Takes in what another process has stored, and says whether there was any."""
        outdated = [answers for answers in self._answers.values() if answers.is_outdated()]
        for answers in outdated:
            answers.reload()
        return bool(outdated)
