"""The checks that make a command exit 1: floors under measures, and regressions since a baseline."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from inspector.align.metrics import TOLERANCE
from inspector.compare.baseline_changes import RunChanges, absent_tasks
from inspector.compare.comparison import RunComparison, shared_tasks
from inspector.compare.measures import (
    ALIGNMENT,
    AVERAGE,
    PAPER_KEYS,
    RIGHT,
    SUCCESS,
    measure_key,
    measure_names,
)
from inspector.compare.statistics import FEWEST_TASKS
from inspector.compare.trials import ComparedRun
from inspector.core.errors import InputError
from inspector.core.text.safe_text import counted, fraction
from inspector.formats.run import listed
from inspector.scoring.judged_summary import JUDGED

RegressionRule = Literal["real", "any"]
REGRESSION_RULES: tuple[RegressionRule, ...] = get_args(RegressionRule)


class Floor(NamedTuple):
    """The least value that a measure may have."""

    key: str
    least: float


class GateCheck(NamedTuple):
    """One rule applied to one run. The message gives what was measured."""

    passed: bool
    message: str


@dataclass(frozen=True)
class GateResult:
    """The outcome of all checks, and warnings on what they cannot find."""

    checks: Sequence[GateCheck]
    warnings: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def as_json(self) -> dict[str, Any]:
        return {"passed": self.passed, "checks": [check._asdict() for check in self.checks]}


@dataclass(frozen=True)
class GateRules:
    """What a run must meet. It is false when it demands nothing."""

    regression: RegressionRule | None = None
    floors: Sequence[Floor] = ()

    def __bool__(self) -> bool:
        return bool(self.regression or self.floors)

    def check_run_count(self, runs: int) -> None:
        if self.regression and runs < 2:
            raise InputError("a regression needs two runs: name the baseline first, and then the new run.")


NO_RULES = GateRules()


def floor_of(name: str, least: str | float) -> Floor:
    """Raises InputError."""
    if (key := measure_key(name)) is None:
        raise InputError(f"`{name}` is no measure. Choose from {', '.join(measure_names())}.")
    try:
        number = float(least)
    except (ValueError, TypeError):
        number = math.nan
    if not number >= 0:
        raise InputError(f"`{name}={least}` should be a measure and a number from 0 up, as in recall=0.7.")
    return Floor(key, number)


def typed_floor(text: str) -> Floor:
    """From `recall=0.7`. Raises InputError."""
    name, _, least = text.partition("=")
    return floor_of(name, least)


def check_floor(floor: Floor, value: float | None, scope: str = "") -> GateCheck:
    """`scope` says which run and tasks the value is of. Having no value fails."""
    if value is None:
        return GateCheck(False, f"{floor.key} has no value{scope}, as it needs {_needed_for(floor.key)}.")
    passed = value >= floor.least - TOLERANCE
    return GateCheck(passed, f"{floor.key} is {value:.4f}{scope}, {'not ' * passed}under {floor.least:g}.")


def own_values(run: ComparedRun) -> dict[str, tuple[float, int]]:
    """Each measure that the run has, taken on all of its tasks, with the number of tasks that have it."""
    measures = RunComparison([run], defaultdict(str)).measures if shared_tasks([run]) else {}
    samples = {key: measure.samples[0] for key, measure in measures.items()}
    return {key: (sample.value, len(sample)) for key, sample in samples.items() if sample.has_weight}


def check_runs(rules: GateRules, runs: Sequence[ComparedRun], changes: Sequence[RunChanges]) -> GateResult:
    """Checks each run after the baseline, or a single run itself."""
    checks: list[GateCheck] = []
    warnings = []
    for run, changed in zip(runs[1:], changes, strict=True) if changes else [(runs[0], None)]:
        absent = changed.absent if changed and rules.regression else absent_tasks(runs[0], run)
        checks += _absence_checks(absent, runs[0], run)
        if changed and rules.regression:
            checks.append(_check_regression(rules.regression, changed, runs[0].name, run.name))
            if rules.regression == "real" and 0 < len(changed.compared) < FEWEST_TASKS:
                warnings.append(
                    f"{run.name}: with {counted(len(changed.compared), 'task')}, the paired test cannot find "
                    f"a regression, as it takes {FEWEST_TASKS} that change. `any` can."
                )
        values = own_values(run) if rules.floors else {}
        for floor in rules.floors:
            value, tasks = values.get(floor.key, (None, 0))
            scope = f" on {tasks:,} of its {len(run.tasks):,} tasks" if 0 < tasks < len(run.tasks) else ""
            checks.append(check_floor(floor, value, f" in {run.name}{scope}"))
    return GateResult(sorted(checks, key=lambda check: check.passed), warnings)


def signed(gap: float) -> str:
    return f"{'-' if gap < -TOLERANCE else '+'}{fraction(abs(gap), 3)}"


def chance(p: float) -> str:
    return "p < .001" if p < 0.001 else f"p = {fraction(p, 3)}"


def _absence_checks(absent: dict[str, str], baseline: ComparedRun, run: ComparedRun) -> Iterator[GateCheck]:
    by_reason: dict[str, list[str]] = defaultdict(list)
    for task, reason in absent.items():
        by_reason[reason.partition(":")[0]].append(task)
    whose = "its" if run is baseline else f"{baseline.name}'s"
    for reason, tasks in by_reason.items():
        share = f"{len(tasks):,} of {whose} {counted(len(baseline.tasks), 'task')}"
        yield GateCheck(False, f"{run.name}: {share} cannot be checked ({reason}): {listed(tasks)}.")


def _check_regression(rule: RegressionRule, changes: RunChanges, baseline: str, name: str) -> GateCheck:
    if changes.gap is None:
        problem = f"no task has an outcome or a diagnosis both here and in {baseline}"
        return GateCheck(False, f"{name}: there is nothing to measure, as {problem}.")
    if rule == "any":
        tasks = listed(one.task for one in changes.worse)
        worse = counted(len(changes.worse), "task") if tasks else "no task"
        words = f"{name}: {worse} got worse than in {baseline}, by {changes.basis}"
        return GateCheck(not tasks, f"{words}: {tasks}." if tasks else f"{words}.")
    gap = f"{signed(changes.gap.difference)} by {changes.basis}, {chance(changes.adjusted)}"
    if changes.is_really_worse:
        return GateCheck(False, f"{name} is worse than {baseline} ({gap}).")
    return GateCheck(True, f"{name} is not significantly worse than {baseline} ({gap}).")


def _needed_for(key: str) -> str:
    if key.startswith("pass"):
        return "recorded outcomes" + (f" of {key[5:]} trials a task" if key[5:] != "1" else "")
    if key in (*JUDGED, AVERAGE):
        return "the judges' scores"
    if key in (RIGHT, ALIGNMENT, *PAPER_KEYS):
        return "attempts with gold" if key == RIGHT else "gold, and calls to match"
    return "calls" if key == SUCCESS else "a log that records it"
