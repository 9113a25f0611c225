"""Runs compared, with the tasks that deserve a look: what the tables, files and JSON are all made from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from inspector.align.alignment import Thresholds
from inspector.align.encoders.encoder import Progress, no_progress
from inspector.compare.baseline_changes import RunChanges, SetupChange, changes_since_baseline, setup_changes
from inspector.compare.comparison import RunComparison, shared_tasks
from inspector.compare.gate import NO_RULES, GateResult, GateRules, check_runs
from inspector.compare.load_runs import read_runs
from inspector.compare.measures import PAPER_KEYS, RIGHT, measure_key
from inspector.compare.sweep import ThresholdSweep, sweeps
from inspector.compare.trials import ComparedRun, TaskTrials, Trial
from inspector.core.errors import InputError
from inspector.core.trajectory import Key
from inspector.diagnosis.results import Diagnosis
from inspector.formats.agent_setup import AgentSetup, have_one_model, setup_of
from inspector.formats.run import Run
from inspector.scoring.judged_summary import JudgedScores
from inspector.scoring.run_scores import NO_TYPE
from inspector.workspace.workspace import Workspace


class NotableTask(NamedTuple):
    """A task, why it deserves a look, and the run's trial to look at."""

    kind: Literal["worse", "better", "flaky", "all-fail"]
    run: int
    trial: Trial
    words: str
    within_noise: bool | None = None

    @property
    def task(self) -> str:
        return self.trial.key.id


def changed_tasks(changes: Sequence[RunChanges]) -> Iterator[NotableTask]:
    for run in changes:
        yield from (NotableTask("worse", run.run, t.example, t.words, t.within_noise) for t in run.worse)
    for run in changes:
        yield from (NotableTask("better", run.run, t.example, t.words, t.within_noise) for t in run.better)


def flaky_tasks(comparison: RunComparison) -> Iterator[NotableTask]:
    for run, own in enumerate(comparison.runs):
        for trials in map(own.tasks.__getitem__, comparison.listed_tasks):
            if any(trials.successes) and not all(trials.successes):
                yield NotableTask("flaky", run, trials.weakest, _successes([trials]))


def tasks_that_all_fail(comparison: RunComparison) -> Iterator[NotableTask]:
    """An unsure attempt is not known to fail."""
    for task in comparison.listed_tasks:
        runs = [run.tasks[task] for run in comparison.runs]
        if all(not any(one.outcomes) if one.outcomes else {*one.statuses} == {"wrong"} for one in runs):
            yield NotableTask("all-fail", 0, runs[0].weakest, _successes(runs))


def _successes(runs: Sequence[TaskTrials]) -> str:
    known = [success for trials in runs for success in trials.successes]
    return f"{'passes' if all(trials.outcomes for trials in runs) else 'right'} {sum(known)}/{len(known)}"


@dataclass(frozen=True)
class ComparisonReport:
    """Runs compared with each other and with the first, which is the baseline."""

    workspace: Workspace
    thresholds: Thresholds
    runs: Sequence[ComparedRun]
    by: str | None = None
    rules: GateRules = NO_RULES

    @property
    def files(self) -> tuple[Run, ...]:
        """One for each of `runs`."""
        return self.workspace.scored_runs()

    def whole_diagnosis(self, run: int, key: Key) -> Diagnosis | None:
        """With the pairs, which a trial's own lacks. Those of the latest task are kept."""
        if any(other.id != key.id for _, other in self._diagnosed):
            self._diagnosed.clear()
        if (run, key) not in self._diagnosed:
            self._diagnosed[run, key] = self.workspace.diagnose(self.files[run], key)
        return self._diagnosed[run, key]

    @cached_property
    def _diagnosed(self) -> dict[tuple[int, Key], Diagnosis | None]:
        return {}

    @cached_property
    def can_rank(self) -> bool:
        """Whether the runs share a task. Only a report with a gate is made without one."""
        return bool(shared_tasks(self.runs))

    @cached_property
    def types(self) -> dict[str, str]:
        """Each task's type, as the gold gives it or else the first run that does."""
        types = {task: NO_TYPE for run in self.runs for task in run.tasks}
        for file in reversed(self.workspace.files):
            types |= {key.id: summary.type for key, summary in file.summaries.items() if summary.type}
        return types

    @cached_property
    def comparison(self) -> RunComparison:
        one_model = have_one_model(self._setups)
        ranked = RunComparison(self.runs, self.types, self.by, one_model)
        if self.by or self.shows_paper or ranked.by not in PAPER_KEYS or RIGHT not in ranked.common_keys:
            return ranked
        return RunComparison(self.runs, self.types, RIGHT, one_model)

    @property
    def shows_paper(self) -> bool:
        """A gate is about right and wrong, unless it or the ranking names one of the paper's metrics."""
        asked = [floor.key for floor in self.rules.floors] + [measure_key(self.by or "")]
        return not self.rules or any(key in PAPER_KEYS for key in asked)

    @cached_property
    def _setups(self) -> list[AgentSetup]:
        first, *later = self.files
        if not later:
            return []
        baseline = setup_of(first, first.ids)
        prompted = [task for task, prompt in baseline.prompts.items() if prompt]
        return [baseline, *(setup_of(file, prompted) for file in later)]

    @cached_property
    def setup_changes(self) -> list[SetupChange]:
        setups = self._setups
        return [one for run, new in enumerate(setups[1:], 1) for one in setup_changes(run, setups[0], new)]

    @cached_property
    def changes(self) -> list[RunChanges]:
        return changes_since_baseline(self.runs)

    @cached_property
    def gate(self) -> GateResult | None:
        return check_runs(self.rules, self.workspace, self.runs, self.changes) if self.rules else None

    @cached_property
    def findings(self) -> list[NotableTask]:
        changed = [*changed_tasks(self.changes)]
        if not self.can_rank:
            return changed
        return [*changed, *flaky_tasks(self.comparison), *tasks_that_all_fail(self.comparison)]

    @cached_property
    def sweeps(self) -> list[ThresholdSweep]:
        return sweeps(self.comparison, self.thresholds)


def compare_runs(
    workspace: Workspace,
    thresholds: Thresholds,
    judged: Sequence[JudgedScores] = (),
    by: str | None = None,
    progress: Progress = no_progress,
    rules: GateRules = NO_RULES,
) -> ComparisonReport:
    """`judged` is empty, or has a mapping for each of `workspace.scored_runs()`. It needs no gold."""
    if rules.regression and len(workspace.scored_runs()) < 2:
        raise InputError("a regression needs two runs: name the baseline first, and then the new run.")
    report = ComparisonReport(
        workspace, thresholds, read_runs(workspace, thresholds, judged, progress), by, rules
    )
    if report.can_rank or not rules:
        report.comparison  # noqa: B018 - refuses runs that share no task, and a `by` that they lack
    return report
