"""The checks that make a command exit 1: floors under measures, and regressions since a baseline.

`diagnose`, `score` and `compare` all go through `check_runs`, which fails on whatever was not counted.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal, NamedTuple, get_args

from inspector.align.encoders.encoder import Progress, no_progress
from inspector.align.metrics import METRICS, TOLERANCE, alignment_average
from inspector.align.vision_metrics import VISION_METRICS
from inspector.compare.baseline_changes import UNMEASURED, RunChanges, Scenario, TaskChange
from inspector.compare.load_runs import read_runs, stored_scores
from inspector.compare.measures import (
    ALIGNMENT,
    AVERAGE,
    PAPER_KEYS,
    PASS_ONCE,
    RIGHT,
    SUCCESS,
    measure_key,
    measure_names,
    take_measures,
    without_measure,
)
from inspector.compare.regression_test import MOST_TRIALS, trials_to_decide
from inspector.compare.statistics import ALPHA
from inspector.compare.trials import (
    ComparedRun,
    OpenQuestion,
    TaskTrials,
    Trial,
    decided_by_judges,
    questions_of,
    right_range,
)
from inspector.core.errors import InputError
from inspector.core.text.safe_text import counted, fraction
from inspector.core.trajectory import Key
from inspector.diagnosis.questions import Question
from inspector.diagnosis.results import DiagnosedAttempt
from inspector.facts.usage import AMOUNTS, amount_of, what_is_lacking
from inspector.formats.run import Run, listed
from inspector.scoring.judged_summary import JUDGED
from inspector.scoring.score_report import ScoreReport
from inspector.workspace.gold_discovery import EMBEDDED
from inspector.workspace.uncounted import absent_from_run, not_counted, tasks_without_attempt, unread_input
from inspector.workspace.workspace import Workspace

LARGE_DROP = 0.1
"""A larger drop in the share of successes never passes, even where it may be luck."""

_QUESTIONS_SHOWN = 20
_EMBEDDED_GOLD = (
    "the gold is embedded in the run and shrinks with it. Check the run against a complete one, with "
    "`m3inspect compare COMPLETE RUN --fail-under MEASURE=X`."
)

RegressionRule = Literal["real", "any"]
REGRESSION_RULES: tuple[RegressionRule, ...] = get_args(RegressionRule)


class Floor(NamedTuple):
    """The least value that a measure may have. For one of `AMOUNTS`, it is the most."""

    key: str
    bound: float


class GateCheck(NamedTuple):
    """One rule applied to one run. The message gives what was measured."""

    passed: bool
    message: str
    questions: Sequence[OpenQuestion] = ()
    """The open questions whose answers could make it pass."""

    @property
    def question_lines(self) -> list[str]:
        shown, more = self.questions[:_QUESTIONS_SHOWN], len(self.questions[_QUESTIONS_SHOWN:])
        lines = [
            f"{one.id} ({counted(one.attempts, 'attempt')}, as in {one.task}): {one.text}" for one in shown
        ]
        return [*lines, f"And {more:,} more, which `diagnose` lists."] if more else lines

    @property
    def lines(self) -> list[str]:
        return [f"{'passed' if self.passed else 'failed'}: {self.message}", *self.question_lines]

    def as_json(self) -> dict[str, Any]:
        asked = {"questions": [one._asdict() for one in self.questions]} if self.questions else {}
        return {"passed": self.passed, "message": self.message} | asked


@dataclass(frozen=True)
class GateResult:
    """The outcome of all checks, and warnings on what they cannot find."""

    checks: Sequence[GateCheck]
    warnings: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def as_json(self) -> dict[str, Any]:
        return {"passed": self.passed, "checks": [check.as_json() for check in self.checks]}


@dataclass(frozen=True)
class GateRules:
    """What a run must meet. It is false when it demands nothing."""

    regression: RegressionRule | None = None
    floors: Sequence[Floor] = ()

    def __bool__(self) -> bool:
        return bool(self.regression or self.floors)


NO_RULES = GateRules()


def floor_of(name: str, least: str | float, is_ceiling: bool = False) -> Floor:
    """Raises InputError."""
    key = name.strip().lower() if name.strip().lower() in AMOUNTS else measure_key(name)
    if key in AMOUNTS and not is_ceiling:
        raise InputError(
            f"less `{key}` is better, so a floor would fail the cheaper run. Use --fail-over {key}={least}."
        )
    if is_ceiling and key not in AMOUNTS:
        hint = f"Use --fail-under for {key}." if key else f"Choose from {', '.join(AMOUNTS)}."
        raise InputError(f"`{name}` is nothing that a run spends. {hint}")
    if key is None:
        names = (one for one in measure_names() if one not in AMOUNTS)
        raise InputError(f"`{name}` is no measure. Choose from {', '.join(names)}.")
    try:
        number = float(least)
    except (ValueError, TypeError):
        number = math.nan
    if not number >= 0:
        example = "cost=0.05" if is_ceiling else "recall=0.7"
        raise InputError(f"`{name}={least}` should be a measure and a number from 0 up, as in {example}.")
    return Floor(key, number)


def typed_floor(text: str, is_ceiling: bool = False) -> Floor:
    """From `recall=0.7`. Raises InputError."""
    name, _, least = text.partition("=")
    return floor_of(name, least, is_ceiling)


def check_runs(
    rules: GateRules,
    workspace: Workspace,
    runs: Sequence[ComparedRun],
    changes: Sequence[RunChanges] = (),
    *,
    official: Mapping[str, float | None] | None = None,
    zero_missing: bool = False,
) -> GateResult:
    """Checks each run after the baseline, or a single run itself. `official` values replace the run's own."""
    files, baseline = workspace.scored_runs(), runs[0]
    by_diagnosis = rules.regression and any("diagnosis" in one.basis for one in changes)
    needs_calls = by_diagnosis or not rules or any(not floor.key.startswith("pass") for floor in rules.floors)
    uncounted, checks = unread_input(workspace, needs_calls), []
    if rules.regression:
        uncounted += tasks_without_attempt(workspace, files[0], baseline.name)
    for n in range(1, len(runs)) or [0]:
        run, file, changed = runs[n], files[n], changes[n - 1] if n else None
        uncounted += tasks_without_attempt(workspace, file, run.name)
        if not (zero_missing and all(_falls_with_zeros(floor.key) for floor in rules.floors)):
            uncounted += absent_from_run(workspace, file, run.name)
        absent = workspace.absent_tasks(file)
        lacked = [task for task in baseline.tasks.keys() - absent if task not in run.tasks]
        uncounted += not_counted(run.name, "task", sorted(lacked), f"in {baseline.name}, but not in the run")
        if changed and rules.regression:
            uncounted += _not_compared(changed, baseline, run)
            checks.append(_check_regression(rules.regression, changed, baseline.name, run.name, len(changes)))
        for floor in rules.floors:
            if floor.key in AMOUNTS:
                checks += _check_ceiling(floor, workspace, file, run.name)
                continue
            is_official = official is not None and floor.key in official
            value = official[floor.key] if official and is_official else _value(floor.key, run)
            if value is not None:
                uncounted += _not_measured(floor.key, run)
                uncounted += _superseded(workspace, file) if is_official else []
            zeros = len(absent) if zero_missing and not is_official else 0
            checks.append(_check_floor(floor, value, run, zeros, f" in {run.name}" if changed else ""))
    warnings = []
    if workspace.gold_origin == EMBEDDED and not changes and workspace.chosen is None:
        if zero_missing:
            uncounted.append(f"--missing zero cannot tell which tasks are missing, as {_EMBEDDED_GOLD}")
        else:
            warnings.append(f"the gate cannot tell whether tasks are missing, as {_EMBEDDED_GOLD}")
    failures = [GateCheck(False, sentence) for sentence in dict.fromkeys(uncounted)]
    return GateResult([*failures, *sorted(checks, key=lambda check: check.passed)], warnings)


def check_score(
    report: ScoreReport, floors: Sequence[Floor], zero_missing: bool, progress: Progress = no_progress
) -> GateResult:
    """The paper's measures are as reported."""
    scores, total = report.scores, report.scores.total
    official: dict[str, float | None] = {
        **{key: getattr(total, key) if total.weight(key) else None for key in METRICS},
        ALIGNMENT: alignment_average(total) if total.gold_calls else None,
        **{key: mean for key, (mean, _) in report.judged.means.items()},
        AVERAGE: report.judged.average,
        **scores.vision.metrics(),
    }
    workspace, needs_diagnoses = scores.workspace, any(floor.key == RIGHT for floor in floors)
    runs = read_runs(workspace, scores.thresholds, stored_scores(workspace), progress, needs_diagnoses)
    return check_runs(GateRules(None, floors), workspace, runs, official=official, zero_missing=zero_missing)


def check_diagnoses(
    workspace: Workspace,
    keys: Iterable[Key],
    attempts: Sequence[DiagnosedAttempt],
    floors: Sequence[Floor],
    on_rules: bool = False,
) -> GateResult:
    """A passing trial is no gold for a gate."""
    if other := next(
        (floor for floor in floors if floor.key not in AMOUNTS and (floor.key != RIGHT or floor.bound > 1)),
        None,
    ):
        raise InputError(
            f"`{other.key}={other.bound:g}` should be `right=` and a share from 0 to 1, as in right=0.8. "
            "`compare` takes the other measures."
        )
    found = {
        one.key: one.diagnosis
        for one in attempts
        if one.diagnosis.is_compared and not one.diagnosis.reference
    }
    trials = (Trial.diagnosed(key, found.get(key)) for key in keys)
    run = ComparedRun.of(workspace.scored_runs()[0].name, trials)
    gate = check_runs(GateRules(None, floors), workspace, [run])
    checks = [*gate.checks, *(_check_rules(workspace, attempts) if on_rules else ())]
    return GateResult(sorted(checks, key=lambda check: check.passed), gate.warnings)


def _check_rules(workspace: Workspace, attempts: Sequence[DiagnosedAttempt]) -> Iterator[GateCheck]:
    """Only the rules count, so that it needs no gold."""
    if not workspace.rules or not attempts:
        lack = "attempt" if workspace.rules else "rule. Add [[rules]] to m3inspect.toml"
        yield GateCheck(False, f"there is no {lack}.")
        return
    broken, waiting = dict[str, dict[Key, None]](), dict[Question, dict[Key, None]]()
    for key, diagnosis, _ in attempts:
        for mistake in (one for one in diagnosis.mistakes if one.rule):
            broken.setdefault(mistake.rule, {})[key] = None
        for question in (one.question for one in diagnosis.doubts if one.rule and one.question):
            waiting.setdefault(question, {})[key] = None
    by_judges = sum(
        any(a.is_judge and q.kind in ("rule", "sentence") for q, a in one.diagnosis.answered)
        for one in attempts
    )
    judged = f" A judge answered for {counted(by_judges, 'attempt')}." * bool(by_judges)
    for rule, keys in broken.items():
        yield GateCheck(
            False, f"the rule “{rule}” is broken in {counted(len(keys), 'attempt')}: {listed(keys)}.{judged}"
        )
    if waiting:
        ranked = sorted(waiting.items(), key=lambda one: -len(one[1]))
        questions = [OpenQuestion(q.id, q.text, len(keys), next(iter(keys)).id) for q, keys in ranked]
        unsure = counted(len({key for keys in waiting.values() for key in keys}), "attempt")
        how = "`judge --rules` or " * any(question.kind == "sentence" for question in waiting)
        advice = f"Answer {counted(len(questions), 'open question')} with {how}`diagnose --answers`."
        yield GateCheck(False, f"a rule may be broken in {unsure}. {advice}", questions)
    if not broken and not waiting and not workspace.rule_problems:
        checked = counted(sum(not one.diagnosis.is_lost for one in attempts), "attempt")
        yield GateCheck(
            True, f"no rule is broken in {checked} ({counted(len(workspace.rules), 'rule')}).{judged}"
        )


def _check_ceiling(ceiling: Floor, workspace: Workspace, file: Run, name: str) -> Iterator[GateCheck]:
    """The mean of the tasks' means, as `compare` prints it."""
    by_task, lacking = dict[str, list[float]](), []
    for key in (key for key in workspace.keys(file) if not file.summaries[key].is_lost):
        if (amount := amount_of(ceiling.key, file.trajectory(key), workspace.settings.prices)) is None:
            lacking.append(key)
        else:
            by_task.setdefault(key.id, []).append(amount)
    reason = f"{ceiling.key} needs {what_is_lacking(ceiling.key)}"
    yield from (GateCheck(False, one) for one in not_counted(name, "attempt", lacking, reason))
    if by_task:
        mean = fmean(map(fmean, by_task.values()))
        words = f"the mean of {ceiling.key} is {round(mean, 6):,.10g} in {name}"
        passed = mean <= ceiling.bound or math.isclose(mean, ceiling.bound)
        yield GateCheck(
            passed,
            f"{words}, {'not ' * passed}over {ceiling.bound:,.10g}.",
        )
    elif not lacking:
        yield GateCheck(False, f"{ceiling.key} has no value in {name}.")


def signed(gap: float) -> str:
    return f"{'-' if gap < -TOLERANCE else '+'}{fraction(abs(gap), 3)}"


def chance(p: float) -> str:
    return "p < .001" if p < 0.001 else f"p = {fraction(p, 3)}"


def _falls_with_zeros(key: str) -> bool:
    """Whether a task that is scored as an empty attempt lowers the measure."""
    return key.startswith("pass") or (key in (RIGHT, ALIGNMENT, *METRICS) and key != "precision")


def _value(key: str, run: ComparedRun) -> float | None:
    """On all of the run's tasks that have the measure."""
    tasks = {task: trials for task, trials in run.tasks.items() if trials.counted}
    measure = take_measures([*tasks], [[*tasks.values()]]).get(key) if tasks else None
    return measure.samples[0].value if measure and measure.samples[0].has_weight else None


def _not_measured(key: str, run: ComparedRun) -> list[str]:
    keys = [trial.key for trials in run.tasks.values() for trial in without_measure(key, trials)]
    return not_counted(run.name, "attempt", keys, f"{key} needs {_needed_for(key)}")


def _superseded(workspace: Workspace, file: Run) -> list[str]:
    keys = [key for key in workspace.keys(file) if key in file.superseded]
    reason = (
        "the official scores take only the last record of a repeated id; `convert` numbers them as trials"
    )
    return not_counted(file.name, "attempt", keys, reason)


def _not_compared(changes: RunChanges, baseline: ComparedRun, run: ComparedRun) -> Iterator[str]:
    added = [task for task in run.tasks if task not in baseline.tasks]
    yield from not_counted(run.name, "task", added, f"not in {baseline.name}; renew the baseline")
    if changes.compared:
        unmeasured = [task for task, reason in changes.absent.items() if reason == UNMEASURED]
        yield from not_counted(run.name, "task", unmeasured, UNMEASURED)
    for own in (baseline, run):
        by_outcome = (own.tasks[one.task] for one in changes.compared if one.by_outcome)
        keys = [trial.key for trials in by_outcome for trial in without_measure(PASS_ONCE, trials)]
        yield from not_counted(own.name, "attempt", keys, "no outcome, while the other trials have one")


def _check_floor(floor: Floor, value: float | None, run: ComparedRun, zeros: int, scope: str) -> GateCheck:
    """`zeros` further tasks count as failed. Having no value fails."""
    if value is None:
        return GateCheck(False, f"{floor.key} has no value{scope}, as it needs {_needed_for(floor.key)}.")
    tasks = [trials for trials in run.tasks.values() if trials.counted]
    right = right_range(tasks) if floor.key == RIGHT else None
    weight = len(tasks) / (len(tasks) + zeros) if _falls_with_zeros(floor.key) else 1
    low, high = (weight * share for share in right or (value, value))
    words = f"{floor.key} is {low:.4f}{f' to {high:.4f}' * (high > low)}{scope}"
    judged = _judges_part(tasks) if right else ""
    passed = low >= floor.bound - TOLERANCE
    if passed or high < floor.bound - TOLERANCE:
        return GateCheck(passed, f"{words}, {'not ' * passed}under {floor.bound:g}.{judged}")
    return _undecided(f"{words}, so it may be under {floor.bound:g}", tasks, judged)


def _check_regression(
    rule: RegressionRule, changes: RunChanges, baseline: str, name: str, later_runs: int
) -> GateCheck:
    if not changes.compared:
        problem = f"no task has an outcome or a diagnosis both here and in {baseline}"
        return GateCheck(False, f"{name}: there is nothing to measure, as {problem}.")
    judged = _judges_part(_both_sides(one for one in changes.compared if not one.by_outcome))
    open_tasks = [one for one in changes.compared if one.extremes[0].gain < one.extremes[1].gain]
    if rule == "any":
        may_be, surely = ([t for t in changes.compared if t.extremes[n].gain < -TOLERANCE] for n in (0, 1))
        if may_be and not surely:
            words = f"{name}: {listed(one.task for one in may_be)} may be worse than in {baseline}"
            return _undecided(words, _both_sides(may_be), judged)
        worse = counted(len(surely), "task") if surely else "no task"
        words = f"{name}: {worse} got worse than in {baseline}, by {changes.basis}"
        tasks = f": {listed(one.task for one in surely)}" if surely else ""
        return GateCheck(not surely, f"{words}{tasks}.{judged}")

    def measured(scenario: Scenario, bound: str) -> str:
        gap = f"{signed(scenario.gain)} by {changes.basis}, {chance(scenario.p)}"
        return f"{bound} {gap}" if open_tasks else gap

    worst, best = changes.worst, changes.best
    if best.p < ALPHA:
        return GateCheck(False, f"{name} is worse than {baseline} ({measured(best, 'at best')}).{judged}")
    if _is_large_drop(best):
        trials = trials_to_decide(best.tasks, ALPHA / later_runs)
        advice = (
            f"{trials} trials of each task in both runs would decide."
            if trials
            else f"Even {MOST_TRIALS:,} trials of each task would not decide."
        )
        words = f"{name} is below {baseline} ({measured(best, 'at best')})"
        return GateCheck(False, f"inconclusive: {words}, but that may be luck. {advice}{judged}")
    if worst.p < ALPHA or _is_large_drop(worst):
        words = f"{name} may be worse than {baseline} ({signed(worst.gain)} to {signed(best.gain)})"
        return _undecided(words, _both_sides(open_tasks), judged)
    words = f"{name} is not significantly worse than {baseline} ({measured(worst, 'at worst')})"
    return GateCheck(True, f"{words}.{judged}")


def _is_large_drop(scenario: Scenario) -> bool:
    return scenario.gain < -LARGE_DROP - TOLERANCE


def _both_sides(changes: Iterable[TaskChange]) -> list[TaskTrials]:
    return [trials for one in changes for trials in (one.before, one.after)]


def _undecided(words: str, tasks: Sequence[TaskTrials], judged: str) -> GateCheck:
    unsure = counted(sum(trials.statuses.count("unsure") for trials in tasks), "unsure attempt")
    questions = questions_of(tasks)
    advice = f" Answer {counted(len(questions), 'open question')} with `diagnose --answers`." * bool(
        questions
    )
    return GateCheck(False, f"{words}. That depends on {unsure}.{advice}{judged}", questions)


def _judges_part(tasks: Iterable[TaskTrials]) -> str:
    return f" A judge decided {counted(count, 'attempt')}." if (count := decided_by_judges(tasks)) else ""


def _needed_for(key: str) -> str:
    if key.startswith("pass"):
        return "recorded outcomes" + (f" of {key[5:]} trials a task" if key[5:] != "1" else "")
    if key in (*JUDGED, AVERAGE):
        return "the judges' scores"
    if key in VISION_METRICS:
        return "gold with calls of the tools in `[vision]`"
    if key in (RIGHT, ALIGNMENT, *PAPER_KEYS):
        return "gold" if key == RIGHT else "gold, and calls to match"
    return "calls and their results" if key == SUCCESS else "a log that records it"
