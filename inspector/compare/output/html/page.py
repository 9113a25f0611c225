"""The HTML report: chooses the trials that it shows, and fills its template."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from inspector.attempt.html.attempt import IN_BRIEF, IN_FULL, AttemptWriter, PageAttempt
from inspector.attempt.html.calls import MOST_ROWS, PageCall, page_call
from inspector.attempt.html.rendering import Mask, render
from inspector.compare.measures import title
from inspector.compare.output import lists, summary, tables
from inspector.compare.output.html import plots
from inspector.compare.report import ComparisonReport
from inspector.compare.task_trials import TrialContrast, contrast, trial_name, trials_of
from inspector.compare.trials import Trial, reading_order
from inspector.core.text.credentials import Masker
from inspector.core.text.palette import TERMINAL
from inspector.core.trajectory import Key
from inspector.diagnosis.causes import Cause
from inspector.diagnosis.text import headline
from inspector.scoring.explanation.explanation import explain

_MOST_CAUSES = 6
_MOST_IN_DETAIL = 500
_LONGEST_QUESTION = 6_000


class ContrastRow(NamedTuple):
    """A passing and a failing trial's calls in one row of their table."""

    passing: PageCall | None
    failing: PageCall | None
    kind: str
    is_decisive: bool


class TrialSection(NamedTuple):
    """One trial in the report. Past the report's limit it has only its headline, and no `attempt`."""

    run: int
    anchor: str
    name: str
    trial: Trial
    headline: str
    attempt: PageAttempt | None
    contrast: TrialContrast | None
    contrast_rows: list[ContrastRow]


class TaskSection(NamedTuple):
    """One task in the report, with the trials that are shown."""

    id: str
    type: str
    question: str
    trials: list[TrialSection]


class ReportSections:
    """The report's tasks. It shows the trials that it links to; of a single `task`, all trials in full."""

    most_examples = 3

    def __init__(self, report: ComparisonReport, mask: Mask, task: str | None) -> None:
        self._report, self.only_task = report, task
        self._writer = AttemptWriter(report.workspace, mask, IN_BRIEF if task is None else IN_FULL)
        chosen = self._linked() if task is None else ((n, one.key) for n, one in trials_of(report, task))
        self._numbers = dict(zip(dict.fromkeys(chosen), count()))
        self._tasks = sorted({key.id for _, key in self._numbers}, key=reading_order)

    @property
    def causes(self) -> list[tuple[int, list[Cause], int]]:
        """For each run that has mistakes: its number, its largest causes, and how many more it has."""
        every = ((run, self._report.comparison.causes[run]) for run in self._report.comparison.order)
        return [(run, causes[:_MOST_CAUSES], len(causes[_MOST_CAUSES:])) for run, causes in every if causes]

    def anchor(self, run: int, key: Key) -> str | None:
        return f"t{self._numbers[run, key]}" if (run, key) in self._numbers else None

    def __iter__(self) -> Iterator[TaskSection]:
        report = self._report
        for task in self._tasks:
            trials = trials_of(report, task)
            sides = report.workspace.sides(report.files[trials[0][0]], trials[0][1].key).values()
            question = next((side.question for side in sides if side.question), "")
            shown = [self._trial(run, one) for run, one in trials if (run, one.key) in self._numbers]
            yield TaskSection(task, report.types[task], question[:_LONGEST_QUESTION], shown)

    def _linked(self) -> Iterator[tuple[int, Key]]:
        """The most telling first, since only the first few hundred are shown in detail."""
        comparison = self._report.comparison
        for run, causes, _ in self.causes:
            yield from (
                (run, attempt.key) for cause in causes for attempt in cause.examples(self.most_examples)
            )
        changed = (one for one in self._report.findings if one.kind in ("worse", "better"))
        yield from ((one.run, one.trial.key) for one in changed)
        weakest = [(run, trials.weakest) for run in comparison.order for trials in comparison.rows[run]]
        yield from (
            (run, trial.key) for run, trial in sorted(weakest, key=lambda one: bool(one[1].succeeded))
        )

    def _trial(self, run: int, trial: Trial) -> TrialSection:
        report, file, number = self._report, self._report.files[run], self._numbers[run, trial.key]
        attempt = found = None
        if number < _MOST_IN_DETAIL:
            key, alignment, diagnosis = trial.key, trial.alignment, report.whole_diagnosis(run, trial.key)
            explanation = (
                explain(report.workspace, file, key, alignment, report.thresholds, diagnosis)
                if alignment
                else None
            )
            attempt = self._writer.attempt(file, key, explanation, diagnosis)
            found = contrast(report, run, trial)
        words = headline(trial.diagnosis, TERMINAL).plain if trial.diagnosis and trial.diagnosis.first else ""
        return TrialSection(
            run,
            f"t{number}",
            trial_name(report, run, trial),
            trial,
            attempt.headline if attempt else words or "✓ right" * bool(trial.diagnosis),
            attempt,
            found,
            [*_contrast_rows(found)] if found else [],
        )


def report_page(report: ComparisonReport, mask: Masker, task: str | None = None) -> str:
    """With `task`, a page of all of that task's trials instead."""
    return render(
        __package__,
        "report.html" if task is None else "task.html",
        mask,
        report=report,
        secrets_note=mask.note,
        comparison=report.comparison,
        sections=ReportSections(report, mask, task),
        lists=lists,
        plots=plots,
        summary=summary,
        tables=tables,
        title=title,
    )


def _contrast_rows(found: TrialContrast) -> Iterator[ContrastRow]:
    both = found.divergence
    for n, row in enumerate(both.rows[:MOST_ROWS]):
        marked = row.differences, row.differences if n == both.at else ()
        passing = None if row.passing is None else page_call(both.passing, row.passing, "gold", *marked)
        failing = None if row.failing is None else page_call(both.failing, row.failing, "model", *marked)
        yield ContrastRow(passing, failing, row.kind, n == both.at)
