"""The open run's diagnoses, scores and totals, as they come in from the background."""

import asyncio
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from textual.dom import DOMNode

from inspector.api.task_overview import (
    ReadingRequest,
    TaskOverview,
    batch_to_read,
    overview_of,
    read_tasks,
    task_overview,
)
from inspector.api.task_result import (
    ScoringRequest,
    TaskResult,
    align_tasks,
    batch_to_score,
    results_of,
    score_tasks,
)
from inspector.attempt.open_task import OpenTask
from inspector.core.trajectory import Key
from inspector.formats.run import Run
from inspector.tui.background import checkpoint
from inspector.tui.state.run_totals import RunTotals
from inspector.tui.state.task_queue import TaskQueue
from inspector.tui.worker import Worker
from inspector.workspace.workspace import Workspace

_MOMENT_SECONDS, _MOST_AT_ONCE = 0.06, 50


class LiveScores:
    """Two queues, each with a process of its own, so that diagnoses never wait for the encoder.

    The open task's records, which may be full of screenshots, go to neither: the app has diagnosed it
    already, and sends only its calls to be aligned.

    `on_read` and `on_scored` are called with the tasks that have news.
    """

    def __init__(
        self,
        owner: DOMNode,
        on_read: Callable[[Collection[Key]], object],
        on_scored: Callable[[Collection[Key]], object],
        on_reading_error: Callable[[Exception], object],
        on_scoring_error: Callable[[Exception], object],
        on_warning: Callable[[str], object],
        use_processes: bool,
    ) -> None:
        self._reader, self._scorer = Worker("diagnoses", use_processes), Worker("scoring", use_processes)
        self.totals = totals = RunTotals()
        self.reading = TaskQueue[TaskOverview](
            owner, "read", totals.replace_overview, on_read, on_reading_error
        )
        self.scoring = TaskQueue[TaskResult](
            owner, "score", totals.replace_result, on_scored, on_scoring_error
        )
        self.can_align = True
        self.request: ScoringRequest | None = None
        self._on_scored, self._on_warning = on_scored, on_warning
        self._downloaded: float | None = None
        self._has_started = False
        self._open: OpenTask | None = None

    @property
    def overviews(self) -> Mapping[Key, TaskOverview]:
        return self.reading.values

    @property
    def results(self) -> Mapping[Key, TaskResult]:
        return self.scoring.values

    @property
    def remaining(self) -> int:
        """How many tasks wait for either queue. It is not 0 before the start."""
        return max(self.reading.remaining, self.scoring.remaining) if self._has_started else 1

    @property
    def uncounted(self) -> int:
        """How many tasks the totals lack, because the work on them failed."""
        return len(self.reading.given_up | (self.scoring.given_up if self.results else set()))

    @property
    def downloaded(self) -> float | None:
        """The share of the encoder that has been downloaded, while that goes on."""
        return self._downloaded if self.scoring.remaining and self._downloaded != 1 else None

    def hurry(self, task: OpenTask) -> None:
        """Puts the open task first. Its diagnosis must be that of the current workspace."""
        self._open = task
        self.reading.first = self.scoring.first = task.key

    def keep_only(self, keys: Collection[Key]) -> None:
        """Empties the queues, and forgets the other tasks."""
        for queue in (self.reading, self.scoring):
            queue.clear()
            queue.forget([key for key in queue.values if key not in keys])

    def start(self, reading: ReadingRequest, scoring: ScoringRequest | None, keys: Sequence[Key]) -> None:
        """Brings these tasks up to date, ahead of those that are waiting."""
        loop, self._has_started, self.request = asyncio.get_running_loop(), True, scoring
        self._downloaded = None
        if scoring:
            self.totals.skip_in_scores(scoring.run.superseded)

        def report(news: float | str) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(self._take_news, news)

        def score(request: ScoringRequest, known: Mapping[Key, TaskResult | None]) -> dict[Key, TaskResult]:
            task = self._open_one(known)
            checkpoint(urgent=task is not None)
            if not (batch := batch_to_score(request, known, calls_only=task is not None)):
                return {}
            if task is None:
                return self._scorer.call(score_tasks, batch, report)
            return results_of(request, self._scorer.call(align_tasks, batch, report), task.diagnosis)

        def read(known: Mapping[Key, TaskOverview | None]) -> dict[Key, TaskOverview]:
            checkpoint()
            if task := self._open_one(known):
                return {task.key: overview_of(*reading, task)}
            batch = batch_to_read(reading, known)
            found = self._reader.call(read_tasks, batch, report) if batch else {}
            return {key: one.sharing(reading.workspace.settings) for key, one in found.items()}

        if scoring and self.can_align:
            self.scoring.start(partial(score, scoring), keys)
        elif scoring:
            self.scoring.give_up(keys)
        self.reading.start(read, keys)

    def read_now(self, workspace: Workspace, run: Run | None, task: OpenTask) -> None:
        """Counts the open task, and as many waiting ones as a moment allows, in the frame of a change."""
        end, known = time.monotonic() + _MOMENT_SECONDS, self.overviews
        self.reading.put(task.key, overview_of(workspace, run, task))
        for key in self.reading.upcoming(_MOST_AT_ONCE):
            # One that was quick to diagnose before will be quick again.
            if key in known and not known[key].content and time.monotonic() + known[key].seconds < end:
                self.reading.put(key, task_overview(workspace, run, key))

    def close(self) -> None:
        self._reader.close()
        self._scorer.close()

    def _open_one(self, batch: Collection[Key]) -> OpenTask | None:
        """The open task, if it is the whole batch. Lint findings do not count in its overview."""
        task = self._open
        return replace(task, findings=()) if task and [*batch] == [task.key] else None

    def _take_news(self, news: float | str) -> None:
        if isinstance(news, str):
            self._on_warning(news)
        else:
            self._downloaded = news
            self._on_scored(())
