"""`--filter`: what the filter's terms ask about the attempts, and the tasks that they choose."""

from __future__ import annotations

from collections.abc import Callable, Collection, Set
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from inspector.align.alignment import Thresholds
from inspector.api.reporter import Reporter
from inspector.api.review_session import ReviewSession, ReviewStatus
from inspector.api.task_overview import TaskOverview, task_overview
from inspector.api.task_result import ScoringRequest, TaskResult, task_results
from inspector.attempt.transcript.search import find_in_record
from inspector.core.errors import InputError
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import Key
from inspector.formats.run import Run, listed
from inspector.workspace.task_filter import OVERVIEW_TAGS, REVIEW_TAGS, SCORE_TAGS, TaskFilter
from inspector.workspace.task_lookup import find_trials
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.gold.lint.finding import LintFinding


class KnownTasks(NamedTuple):
    """The filter's `TaskFacts`. The app gives what it has worked out so far; a command works it out."""

    overview: Callable[[Key], TaskOverview | None]
    result: Callable[[Key], TaskResult | None]
    status: Callable[[Key], ReviewStatus]
    has_phrase: Callable[[Key, str], bool]

    def has_tag(self, key: Key, tags: Set[str]) -> bool:
        if not tags.isdisjoint(OVERVIEW_TAGS) and (overview := self.overview(key)) and tags & overview.tags:
            return True
        if not tags.isdisjoint(SCORE_TAGS) and tags & (
            one.tags if (one := self.result(key)) else {"unscored"}
        ):
            return True
        return not tags.isdisjoint(REVIEW_TAGS) and bool(tags & self.status(key).tags)

    def has_text(self, key: Key, phrase: str) -> bool:
        return self.has_phrase(key, phrase) or bool((one := self.overview(key)) and one.has_text(phrase))

    def tools(self, key: Key) -> Collection[str]:
        return overview.tools if (overview := self.overview(key)) else ()

    def broken_rules(self, key: Key) -> Collection[str]:
        return [finding.rule for finding in self.status(key).findings]

    def metric(self, key: Key, name: str) -> float | None:
        """None where the gold has nothing to match."""
        result = self.result(key)
        return round(getattr(result.score, name), 6) if result and result.score.gold_calls else None


def filtered(workspace: Workspace, reporter: Reporter, query: str, thresholds: Thresholds) -> Workspace:
    """Limited to the tasks of which some attempt in some run matches, each with all of its trials."""
    runs = workspace.scored_runs()
    tasks = {key.id for run in runs for key in _matching(workspace, run, query, thresholds, reporter)}
    for run in runs:
        if tasks.isdisjoint(run.ids):
            raise _no_match(run, query)
    total = len({task for file in workspace.files for task in file.ids if workspace.is_chosen(task)})
    reporter.note(f"filter: {len(tasks):,} of {counted(total, 'task')}")
    return workspace.choosing(tasks)


def matching_attempts(
    workspace: Workspace,
    reporter: Reporter,
    query: str,
    thresholds: Thresholds,
    task: str | None,
    trial: int | str | None,
) -> list[Key]:
    """Those of the first run, or of its `task` and `trial`. Raises InputError if there is none."""
    run = workspace.scored_runs()[0]
    own = set(run.summaries)
    if task is not None:
        own = set(find_trials(run, task, trial, workspace.gold))
        workspace = workspace.choosing(key.id for key in own)
    found = (key for key in _matching(workspace, run, query, thresholds, reporter) if key in own)
    if not (keys := [key for key in found if trial is None or str(key.trial) == str(trial)]):
        raise _no_match(run, query)
    reporter.note(f"filter: {listed(keys, 10)}")
    return keys


def _no_match(run: Run, query: str) -> InputError:
    return InputError(f"{run.path}: no attempt matches the filter `{query}`.")


def _matching(
    workspace: Workspace, run: Run, query: str, thresholds: Thresholds, reporter: Reporter
) -> list[Key]:
    """The run's attempts that match, and then the gold's tasks that the run lacks and that match."""
    gold, reviews = workspace.gold, ReviewSession(None, False, workspace.files[0].path)
    reviewed = gold or run

    @cache
    def results() -> dict[Key, TaskResult]:
        workspace.require_gold()
        with reporter.progress() as progress:
            return task_results(
                ScoringRequest(workspace, run, thresholds, {}), workspace.shared_keys(run), progress
            )

    @cache
    def findings() -> dict[Key | None, list[LintFinding]]:
        from inspector.gold.lint.finding import by_task
        from inspector.gold.lint.report import lint_gold

        return by_task(lint_gold(workspace, reviews.store(gold)).standing) if gold else {}

    def status(key: Key) -> ReviewStatus:
        own = tuple(findings().get(in_gold, ())) if (in_gold := reviewed.key_for(key)) else ()
        return ReviewStatus(
            own, reviews.verdicts(workspace, reviewed, key), reviews.is_left(workspace, reviewed, key)
        )

    def has_phrase(key: Key, phrase: str) -> bool:
        return any(find_in_record(run if key in run.summaries else reviewed, key, phrase))

    overview = cache(partial(task_overview, workspace, run if workspace.runs else None))
    absent = {key: summary for key, summary in reviewed.summaries.items() if key.id not in run.ids}
    facts = KnownTasks(overview, lambda key: results().get(key), status, has_phrase)
    chosen = {key: one for key, one in {**run.summaries, **absent}.items() if workspace.is_chosen(key.id)}
    return TaskFilter(query).matching(chosen, facts)
