"""Runs side by side on the tasks that they share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from inspector.align.metrics import METRICS, alignment_average
from inspector.compare.measures import (
    ALIGNMENT,
    AVERAGE,
    EFFORT,
    PASS_ONCE,
    RIGHT,
    SUCCESS,
    measure_key,
    take_measures,
    typed_name,
)
from inspector.compare.regression_test import extremes
from inspector.compare.statistics import (
    ALPHA,
    Estimate,
    Gap,
    TaskValues,
    estimate,
    holm,
    paired_test,
    ranks_of,
)
from inspector.compare.trials import (
    ComparedRun,
    OpenQuestion,
    RightRange,
    TaskTrials,
    questions_of,
    reading_order,
    right_range,
)
from inspector.core.errors import InputError
from inspector.diagnosis.causes import Cause, find_causes
from inspector.formats.run import listed
from inspector.scoring.hygiene import COUNTS


class PairwiseTest(NamedTuple):
    """The test of the gap between two runs, given by number, the better first."""

    first: int
    second: int
    gap: Gap
    adjusted: float
    """The gap's p, adjusted for the number of pairs."""

    @property
    def is_real(self) -> bool:
        return self.adjusted < ALPHA


class RunComparison:
    """Runs measured and ranked on the tasks that they share. They keep their numbers, in the order given."""

    def __init__(
        self, runs: Sequence[ComparedRun], types: Mapping[str, str], by: str | None, one_model: bool
    ) -> None:
        """`by` names the measure that ranks them. Runs of `one_model` cannot put the gold in doubt."""
        self.runs, self.types, self._one_model = runs, types, one_model
        self.tasks = shared_tasks(runs)
        if not self.tasks:
            raise InputError(_why_nothing_is_shared(runs))
        self.rows = [[run.tasks[task] for task in self.tasks] for run in runs]
        self.measures = take_measures(self.tasks, self.rows)
        self.by = self._ranking_key(by)
        right_decides = RIGHT in self.common_keys and self.ranks_by(RIGHT).count(1) == 1
        self.lead = RIGHT if right_decides and not by and self.by != PASS_ONCE else self.by
        """The measure that says who is ahead: the one asked for, else whether attempts succeed."""
        self._rows_of = {task: n for n, task in enumerate(self.measures[self.by].tasks)}
        self._tests: dict[str, list[PairwiseTest]] = {}

    @property
    def names(self) -> list[str]:
        return [run.name for run in self.runs]

    @cached_property
    def listed_tasks(self) -> list[str]:
        """The tasks in the order in which people are shown them."""
        return sorted(self.tasks, key=reading_order)

    @property
    def has_calls_to_match(self) -> bool:
        return any(trials.score and trials.score.gold_calls for trials in self.rows[0])

    @property
    def common_keys(self) -> list[str]:
        """The measures that every run has."""
        return [key for key, one in self.measures.items() if len(one.samples) == len(self.runs)]

    @property
    def tested_keys(self) -> list[str]:
        """The measures whose gaps are shown: `right` is among them unless no run has a right attempt."""
        has_right = RIGHT in self.common_keys and any(
            one.value for one in self.measures[RIGHT].samples.values()
        )
        return [*dict.fromkeys((self.lead, *[RIGHT] * has_right, self.by))]

    def trials(self, run: int, task: str) -> TaskTrials:
        return self.runs[run].tasks[task]

    def value(self, run: int, task: str) -> float | None:
        """One task's value of the ranking measure."""
        score = self.trials(run, task).score
        # A task's weight may be 0, which its value need not be.
        if score and self.by in (ALIGNMENT, *METRICS):
            return alignment_average(score) if self.by == ALIGNMENT else score.metrics()[self.by]
        if task not in self._rows_of:
            return None
        return _known_value(self.by, self.measures[self.by].samples[run].at([self._rows_of[task]]))

    @cached_property
    def estimates(self) -> list[dict[str, Estimate]]:
        return [
            {key: estimate(one.samples[run]) for key, one in self.measures.items() if run in one.samples}
            for run in range(len(self.runs))
        ]

    def ranks_by(self, key: str) -> list[int]:
        sign = -1 if key in EFFORT else 1
        return ranks_of([sign * self.measures[key].samples[run].value for run in range(len(self.runs))])

    def order_by(self, key: str) -> list[int]:
        """The runs' numbers, best first."""
        return sorted(range(len(self.runs)), key=self.ranks_by(key).__getitem__)

    @cached_property
    def ranks(self) -> list[int]:
        return self.ranks_by(self.by)

    @cached_property
    def order(self) -> list[int]:
        return self.order_by(self.by)

    def tests(self, key: str) -> list[PairwiseTest]:
        """One for each pair of runs. The first is of the best two."""
        if key not in self._tests:
            pairs, samples = list(combinations(self.order_by(key), 2)), self.measures[key].samples
            gaps = [paired_test(samples[a], samples[b]) for a, b in pairs]
            tested = zip(pairs, gaps, holm([gap.p for gap in gaps]), strict=True)
            self._tests[key] = [PairwiseTest(*pair, gap, adjusted) for pair, gap, adjusted in tested]
        return self._tests[key]

    def right(self, run: int) -> RightRange | None:
        """The share of right attempts, on the tasks that have it in every run."""
        return right_range(self._diagnosed(run))

    @cached_property
    def open_pairs(self) -> set[frozenset[int]]:
        """The pairs of runs whose order by right attempts could change with the answers to open questions."""
        found = set()
        for a, b in combinations(range(len(self.runs)) if RIGHT in self.common_keys else (), 2):
            bounds = zip(*map(extremes, self._diagnosed(a), self._diagnosed(b)), strict=True)
            least, most = (fmean(task.gain for task in tasks) for tasks in bounds)
            if ranks_of([0, least]) != ranks_of([0, most]):
                found.add(frozenset((a, b)))
        return found

    @cached_property
    def questions(self) -> list[OpenQuestion]:
        return questions_of(trials for row in self.rows for trials in row)

    @cached_property
    def causes(self) -> list[list[Cause]]:
        """For each run, its first mistakes in groups, the largest first."""
        runs = [run.diagnosed(self.listed_tasks) for run in self.runs]
        voters = [] if self._one_model else runs
        return [find_causes(own, [other for other in voters if other is not own]) for own in runs]

    @cached_property
    def by_type(self) -> dict[str, list[dict[str, float]]]:
        """For each type and run, the value of each measure."""
        found: dict[str, list[dict[str, float]]] = {
            name: [{} for _ in self.runs] for name in sorted({self.types[task] for task in self.tasks})
        }
        for key, measure in self.measures.items():
            groups: dict[str, list[int]] = {}
            for n, task in enumerate(measure.tasks):
                groups.setdefault(self.types[task], []).append(n)
            for name, rows in groups.items():
                for run, sample in measure.samples.items():
                    if (value := _known_value(key, sample.at(rows))) is not None:
                        found[name][run][key] = value
        return found

    @cached_property
    def common_k(self) -> int:
        """The largest k for which pass@k covers all that pass@1 does; 0 without outcomes."""
        k, once = 0, self.measures.get(PASS_ONCE)
        while once and (more := self.measures.get(f"pass@{k + 1}")):
            if (more.tasks, more.samples.keys()) != (once.tasks, once.samples.keys()):
                break
            k += 1
        return k

    def hygiene(self, run: int) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for trials in self.rows[run]:
            for trial in trials.counted:
                counts.update(trial.hygiene)
        return {name: counts[name] for name in COUNTS}

    def trial_range(self, run: int) -> tuple[int, int]:
        """The fewest and the most trials that count for a task."""
        counts = [len(trials.counted) for trials in self.rows[run]]
        return min(counts), max(counts)

    def left_out(self, run: int) -> list[str]:
        return sorted(self.runs[run].tasks.keys() - set(self.tasks), key=reading_order)

    def _diagnosed(self, run: int) -> list[TaskTrials]:
        return (
            [self.trials(run, task) for task in self.measures[RIGHT].tasks] if RIGHT in self.measures else []
        )

    def _ranking_key(self, wanted: str | None) -> str:
        common = self.common_keys
        if wanted is None:
            by_gold = (AVERAGE, ALIGNMENT) if self.has_calls_to_match else (RIGHT, ALIGNMENT)
            return next(key for key in (PASS_ONCE, *by_gold, SUCCESS, "calls") if key in common)
        if (key := measure_key(wanted)) and key in common:
            return key
        names = ", ".join(map(typed_name, common))
        raise InputError(f"`{wanted}` is no measure that all these runs have. Choose from {names}.")


def shared_tasks(runs: Sequence[ComparedRun]) -> list[str]:
    """The tasks of which every run has a trial that was not lost."""
    return sorted(set.intersection(*map(_counted_tasks, runs)))


def _counted_tasks(run: ComparedRun) -> set[str]:
    return {task for task, trials in run.tasks.items() if trials.counted}


def _known_value(key: str, sample: TaskValues) -> float | None:
    """Without a call, there is no share of calls that succeeded."""
    return None if key == SUCCESS and not sample.has_weight else sample.value


def _why_nothing_is_shared(runs: Sequence[ComparedRun]) -> str:
    for run in runs:
        if not _counted_tasks(run):
            first = run.lost[0]
            return (
                f"{run.name}: every trial was lost to the harness, such as {first.key}: {first.harness_error}"
            )
    held = (f"{run.name} has {listed(map(repr, sorted(_counted_tasks(run))), 3)}" for run in runs)
    return f"no task is in all the runs: {'; '.join(held)}. Compare fewer, or try --pair-by question."
