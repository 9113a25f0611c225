"""What got worse or better in a run since the baseline, and whether that is more than noise."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple

from inspector.align.metrics import TOLERANCE
from inspector.compare.regression_test import TaskCounts, chance_of_drop, extremes, fisher_test
from inspector.compare.statistics import ALPHA, Gap, holm, paired_test
from inspector.compare.trials import ComparedRun, TaskTrials, Trial, reading_order
from inspector.formats.agent_setup import AgentSetup

UNMEASURED = "no outcome, and no gold to diagnose it by"

# In the lists an unsure attempt counts half, so that going from unsure to wrong is shown too.
_WORTH = {"right": 1.0, "unsure": 0.5, "wrong": 0.0}
_TURNS_TO_ONE = 10


@dataclass(frozen=True)
class TaskChange:
    """A task's trials in the baseline and in a later run."""

    task: str
    before: TaskTrials
    after: TaskTrials
    within_noise: bool | None = None
    """Whether chance alone could well give this change. None where one trial a side cannot tell."""

    @property
    def by_outcome(self) -> bool:
        """Whether both sides have outcomes. If not, the diagnosis decides."""
        return bool(self.before.outcomes and self.after.outcomes)

    @cached_property
    def values(self) -> tuple[list[float], list[float]]:
        """Each side's trials, from 0 for a failure to 1 for a success."""
        return self._values(self.before), self._values(self.after)

    @cached_property
    def extremes(self) -> tuple[TaskCounts, TaskCounts]:
        """The successes under the answers that are worst for the later run, and under the best."""
        if not self.by_outcome:
            return extremes(self.before, self.after)
        before, after = self.before.outcomes, self.after.outcomes
        return (counts := TaskCounts(sum(before), len(before), sum(after), len(after))), counts

    @cached_property
    def gain(self) -> float:
        return fmean(self.values[1]) - fmean(self.values[0])

    @property
    def turn(self) -> int:
        """1 if every trial is better than every one of the baseline, -1 if every one is worse, else 0."""
        before, after = self.values
        return (max(before) < min(after)) - (max(after) < min(before))

    @property
    def words(self) -> str:
        """`passes 3/3 → 1/2`, or `right 1/1 → 0/1 (1 unsure)`."""
        sides = (
            f"{values.count(1)}/{len(values)}"
            + (f" ({unsure} unsure)" if (unsure := values.count(0.5)) else "")
            for values in self.values
        )
        return f"{'passes' if self.by_outcome else 'right'} {' → '.join(sides)}"

    @property
    def example(self) -> Trial:
        """The later run's trial that shows best why it is worse."""
        if self.by_outcome:
            return self.after.weakest
        return min(self.after.counted, key=lambda trial: _WORTH[trial.status or "right"])

    def _values(self, trials: TaskTrials) -> list[float]:
        return [*map(float, trials.outcomes)] if self.by_outcome else [_WORTH[one] for one in trials.statuses]


class Scenario(NamedTuple):
    """A run against the baseline under one way to answer the open questions."""

    tasks: list[TaskCounts]
    p: float
    """The chance of such a drop by luck, adjusted for the number of later runs."""

    @property
    def gain(self) -> float:
        return fmean(task.gain for task in self.tasks)


@dataclass(frozen=True)
class RunChanges:
    """One run against the baseline, on all of the baseline's tasks."""

    run: int
    compared: list[TaskChange]
    absent: dict[str, str]
    """The baseline's tasks that cannot be checked in this run, each with the reason."""
    gap: Gap | None
    """This run less the baseline. None if no task has an outcome or a diagnosis on both sides.

    Its p is one-sided, in the gap's direction, and holds however the open questions are answered."""
    adjusted: float
    """The gap's p, adjusted for the number of runs that are set against the baseline."""
    worst: Scenario
    best: Scenario

    @property
    def is_real(self) -> bool:
        return self.adjusted < ALPHA

    @property
    def basis(self) -> str:
        """`outcome`, `diagnosis`, or both."""
        used = {"outcome" if one.by_outcome else "diagnosis" for one in self.compared}
        return " and ".join(sorted(used, reverse=True))

    @cached_property
    def worse(self) -> list[TaskChange]:
        return self._moved(-1)

    @cached_property
    def better(self) -> list[TaskChange]:
        return self._moved(1)

    def _moved(self, sign: int) -> list[TaskChange]:
        """Those beyond the noise come first, and then the largest changes."""
        moved = [one for one in self.compared if one.gain * sign > TOLERANCE]
        # Noise turns as many tasks one way as the other, so the opposite turns tell how many are noise.
        turns = Counter(one.turn for one in self.compared)
        is_trend = self.is_real and turns[sign] > _TURNS_TO_ONE * turns[-sign]
        is_trend = is_trend and self.gap is not None and self.gap.difference * sign > 0
        marked = [replace(one, within_noise=_is_within_noise(one, is_trend)) for one in moved]
        return sorted(
            marked, key=lambda one: (one.within_noise is not False, -abs(one.gain), reading_order(one.task))
        )


def changes_since_baseline(runs: Sequence[ComparedRun]) -> list[RunChanges]:
    """For each run but the first, which is the baseline."""
    paired = [_paired(runs[0], run) for run in runs[1:]]
    worst, best = (_scenarios([[one.extremes[n] for one in own] for own, _ in paired]) for n in (0, 1))
    gaps = [_gap(compared) if compared else None for compared, _ in paired]
    adjusted = holm([gap.p if gap else 1.0 for gap in gaps])
    return [
        RunChanges(n + 1, compared, absent, gaps[n], adjusted[n], worst[n], best[n])
        for n, (compared, absent) in enumerate(paired)
    ]


def absent_tasks(baseline: ComparedRun, run: ComparedRun) -> dict[str, str]:
    """The baseline's tasks of which the run has no trial that counts, each with the reason."""
    return {
        task: f"lost to the harness: {run.tasks[task].lost[0].harness_error}"
        if task in run.tasks
        else "not in the run"
        for task in baseline.tasks
        if task not in run.tasks or not run.tasks[task].counted
    }


def _paired(baseline: ComparedRun, run: ComparedRun) -> tuple[list[TaskChange], dict[str, str]]:
    absent, compared = absent_tasks(baseline, run), []
    for task, before in sorted(baseline.tasks.items()):
        if task in absent or not before.counted:
            continue
        if all((change := TaskChange(task, before, run.tasks[task])).values):
            compared.append(change)
        else:
            absent[task] = UNMEASURED
    return compared, absent


def _scenarios(runs: Sequence[list[TaskCounts]]) -> list[Scenario]:
    return list(map(Scenario, runs, holm([*map(chance_of_drop, runs)])))


def _gap(compared: Sequence[TaskChange]) -> Gap:
    before, after = ([fmean(one.values[side]) for one in compared] for side in (0, 1))
    gap = paired_test(after, before)
    if gap.difference > TOLERANCE:
        return gap._replace(p=chance_of_drop([one.extremes[0].reversed for one in compared]))
    return gap._replace(p=chance_of_drop([one.extremes[1] for one in compared]))


def _is_within_noise(change: TaskChange, is_trend: bool) -> bool | None:
    before, after = change.values
    middle = (fmean(before) + fmean(after)) / 2
    chance = fisher_test(*([value > middle for value in side] for side in change.values))
    if chance < ALPHA or (is_trend and change.turn):
        return False
    return None if len(before) == len(after) == 1 else True


class SetupChange(NamedTuple):
    """One difference between the baseline's agent and another run's."""

    run: int
    part: Literal["model", "system prompt", "tool"]
    change: Literal["removed", "added", "changed"]
    text: str


def setup_changes(run: int, old: AgentSetup, new: AgentSetup) -> Iterator[SetupChange]:
    """A part that either log does not record is left out. Prompts are compared by their sentences."""
    if old.models and new.models and old.models != new.models:
        names = (", ".join(sorted(one.models)) for one in (old, new))
        yield SetupChange(run, "model", "changed", " → ".join(names))
    # Prompts may differ from task to task, so each is compared with that of the same task.
    pairs = Counter(filter(all, ((text, new.prompts.get(task, "")) for task, text in old.prompts.items())))
    changes: Counter[SetupChange] = Counter()
    for pair, tasks in pairs.items():
        changes.update(dict.fromkeys(_prompt_changes(run, *pair), tasks))
    yield from (change for change, tasks in changes.items() if 2 * tasks > pairs.total())
    for name in sorted(old.tools | new.tools) if old.tools and new.tools else ():
        if name not in old.tools or name not in new.tools:
            yield SetupChange(run, "tool", "added" if name in new.tools else "removed", name)
        elif old.tools[name] != new.tools[name]:
            yield SetupChange(run, "tool", "changed", name)


def _prompt_changes(run: int, old: str, new: str) -> Iterator[SetupChange]:
    before, after = ([*filter(None, re.split(r"(?<=[.!?])\s+|\s*\n\s*", one))] for one in (old, new))
    for kind, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "equal":
            yield from (SetupChange(run, "system prompt", "removed", one) for one in before[a:b])
            yield from (SetupChange(run, "system prompt", "added", one) for one in after[c:d])
