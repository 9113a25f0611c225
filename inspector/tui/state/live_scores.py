"""The open run's diagnoses, scores and totals, as they come in from the background."""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from textual.dom import DOMNode

from inspector.api.task_overview import ReadingRequest, TaskOverview, batch_to_read, read_tasks
from inspector.api.task_result import ScoringRequest, TaskResult, batch_to_score, score_tasks
from inspector.core.trajectory import Key
from inspector.tui.background import checkpoint
from inspector.tui.state.run_totals import RunTotals
from inspector.tui.state.task_queue import TaskQueue
from inspector.tui.worker import Worker


class LiveScores:
    """Two queues, each with a process of its own, so that diagnoses never wait for the encoder.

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

    def hurry(self, key: Key) -> None:
        self.reading.first = self.scoring.first = key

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
            checkpoint(urgent=[*known] == [self.scoring.first])
            batch = batch_to_score(request, known)
            return self._scorer.call(score_tasks, batch, report) if batch else {}

        def read(known: Mapping[Key, TaskOverview | None]) -> dict[Key, TaskOverview]:
            checkpoint()
            batch = batch_to_read(reading, known)
            return self._reader.call(read_tasks, batch, report) if batch else {}

        if scoring and self.can_align:
            self.scoring.start(partial(score, scoring), keys)
        elif scoring:
            self.scoring.give_up(keys)
        self.reading.start(read, keys)

    def close(self) -> None:
        self._reader.close()
        self._scorer.close()

    def _take_news(self, news: float | str) -> None:
        if isinstance(news, str):
            self._on_warning(news)
        else:
            self._downloaded = news
            self._on_scored(())
