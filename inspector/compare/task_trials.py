"""One task of a comparison: its trials, why one failed, and where it parts from one that passed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from inspector.compare.report import ComparisonReport
from inspector.compare.trials import Trial
from inspector.core.jsontext import compact
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import SIDES, Trajectory, label
from inspector.diagnosis.attempt import Knowledge
from inspector.diagnosis.engine import diagnose_against_trial
from inspector.diagnosis.results import Diagnosis, Mistake
from inspector.formats.check_result import verdict_of
from inspector.values.differences import Difference, difference_json
from inspector.workspace.task_lookup import find_name
from inspector.workspace.workspace import Workspace

_MOST_CANDIDATES = 8


RowKind = Literal["same", "result", "arguments", "tool", "only-passing", "only-failing"]


class AlignedCalls(NamedTuple):
    """A call of each trial, by index, and what differs. In a difference, `gold` is the passing side."""

    passing: int | None
    failing: int | None
    kind: RowKind
    differences: tuple[Difference, ...] = ()


@dataclass(frozen=True)
class Divergence:
    """Two trials in rows, with the failing one's first mistake and the number of the row that holds it."""

    passing: Trajectory
    failing: Trajectory
    rows: tuple[AlignedCalls, ...]
    mistake: Mistake | None
    at: int | None
    """None if the calls hold no mistake."""


def find_divergence(
    passing: Trajectory,
    failing: Trajectory,
    between: Diagnosis,
    against_gold: tuple[Diagnosis, Diagnosis] | None = None,
) -> Divergence:
    """`between` diagnoses the failing trial with the passing one as its gold.

    `against_gold` has the passing and the failing trial's own diagnoses. A mistake in the second decides.
    """
    rows = tuple(_rows(passing, failing, between))
    # Of mere doubts, one on a change explains a failure better than one on a thought or an unknown tool.
    on_changes = (one for one in between.doubts if not between.mistakes and _is_on_change(one, between))
    mistake = next(on_changes, between.first)
    left_out = mistake.gold_index if mistake else None
    if against_gold and (own := against_gold[1]).first and (own.mistakes or not between.mistakes):
        mistake = own.first
        made = None if mistake.gold_index is None else against_gold[0].pair_of("gold", mistake.gold_index)
        left_out = made.model if made else None
    at = None
    if mistake and mistake.model_index is not None:
        at = next(n for n, row in enumerate(rows) if row.failing == mistake.model_index)
    elif left_out is not None:
        at = next(n for n, row in enumerate(rows) if row.passing == left_out)
    return Divergence(passing, failing, rows, mistake, at)


def _is_on_change(doubt: Mistake, between: Diagnosis) -> bool:
    calls = zip(SIDES, (doubt.gold_index, doubt.model_index), strict=True)
    return any(n is not None and between.effects[side][n].is_shown_change for side, n in calls)


def _rows(passing: Trajectory, failing: Trajectory, between: Diagnosis) -> Iterator[AlignedCalls]:
    """In the failing trial's order. A call that only the passing one makes stands before its next call."""
    unpaired = [n for n in reversed(range(len(passing.calls))) if not between.pair_of("gold", n)]
    for index, call in enumerate(failing.calls):
        if (pair := between.pair_of("model", index)) is None:
            yield AlignedCalls(None, index, "only-failing")
            continue
        while unpaired and unpaired[-1] < pair.gold:
            yield AlignedCalls(unpaired.pop(), None, "only-passing")
        other = passing.calls[pair.gold]
        if other.name != call.name:
            yield AlignedCalls(pair.gold, index, "tool")
        elif differing := tuple(one for one in pair.differences if not one.is_cosmetic):
            yield AlignedCalls(pair.gold, index, "arguments", differing)
        else:
            yield AlignedCalls(pair.gold, index, "same" if other.result == call.result else "result")
    yield from (AlignedCalls(n, None, "only-passing") for n in reversed(unpaired))


@dataclass(frozen=True)
class TrialContrast:
    """A failing trial beside a passing one, with their runs' names. Without outcomes, wrong beside right."""

    divergence: Divergence
    passing_run: str
    failing_run: str
    adjectives: tuple[str, str]
    """What the two trials are: passing or right; failing, wrong or unsure."""

    @property
    def titles(self) -> tuple[str, str]:
        return (
            f"{self.adjectives[0]}: {_named(self.passing_run, self.divergence.passing.trial)}",
            f"{self.adjectives[1]}: {_named(self.failing_run, self.divergence.failing.trial)}",
        )

    @property
    def where(self) -> str:
        """Where they part, as a clause."""
        found, which = self.divergence, self.adjectives[1]
        if found.mistake is None:
            return "Their calls differ in nothing that does harm, so look at the replies and the check"
        if found.at is None:
            return (
                f"They part in {found.mistake.place}" if found.mistake.place else "They part at no one call"
            )
        if found.mistake.model_index is None:
            skipped = label(found.passing, found.rows[found.at].passing or 0)
            return f"They part where the {which} one leaves out the other's call {skipped}"
        return f"They part at the {which} one's call {label(found.failing, found.mistake.model_index)}"

    @property
    def words(self) -> str:
        """Where they part, and the mistake."""
        mistake = self.divergence.mistake
        return f"{self.where}: {mistake.summary}." if mistake else f"{self.where}."


def contrast(report: ComparisonReport, run: int, trial: Trial) -> TrialContrast | None:
    """Against the successful trial that it is most like, of its own run if that has one."""
    if trial.succeeded is not False:
        return None
    successful = [(n, other) for n, other in trials_of(report, trial.key.id) if other.succeeded]
    candidates = [(n, other) for n, other in successful if n == run] or successful
    if not candidates:
        return None
    workspace, failing = report.workspace, report.files[run].trajectory(trial.key)
    made = _calls(failing)
    read = ((n, one, report.files[n].trajectory(one.key)) for n, one in candidates[:_MOST_CANDIDATES])
    n, other, passing = min(read, key=lambda candidate: len(_calls(candidate[2]) ^ made))
    between = diagnose_against_trial(passing, failing, Knowledge(workspace.settings, workspace.tool_schemas))
    own = report.whole_diagnosis(run, trial.key) if trial.diagnosis else None
    theirs = report.whole_diagnosis(n, other.key) if own else None
    return TrialContrast(
        find_divergence(passing, failing, between, (theirs, own) if own and theirs else None),
        report.runs[n].name,
        report.runs[run].name,
        ("passing" if other.passed else "right", "failing" if trial.passed is False else trial.status or ""),
    )


def first_mistake(report: ComparisonReport, run: int, trial: Trial) -> Mistake | None:
    """Against the gold; without gold, against a trial that passed. It may be only a doubt."""
    if trial.diagnosis and trial.diagnosis.first:
        return trial.diagnosis.first
    found = None if trial.diagnosis else contrast(report, run, trial)
    return found.divergence.mistake if found else None


def why_it_failed(report: ComparisonReport, run: int, trial: Trial) -> str:
    """The first mistake in one line; without one, what the check said."""
    if mistake := first_mistake(report, run, trial):
        words = f"{mistake.place}: {mistake.summary}" if mistake.place else mistake.summary
        return f"unsure, {words}" if trial.status == "unsure" else words
    output = report.files[run].trajectory(trial.key).check_output.strip()
    return "no mistake was found, but its check failed" + (f": {one_line(output, 200)}" if output else "")


def find_compared_task(workspace: Workspace, task: str) -> str:
    """The id of a task that one of the runs has. Raises InputError."""
    runs = workspace.scored_runs()
    keys = [key for run in runs for key in run.summaries]
    name = find_name(runs[0].path, keys, task, workspace.gold)
    return next(key.id for key in keys if name in (key.id, str(key)))


def trials_of(report: ComparisonReport, task: str) -> list[tuple[int, Trial]]:
    """Each run's number with each of its trials, lost ones too."""
    runs = ((n, run.tasks[task]) for n, run in enumerate(report.runs) if task in run.tasks)
    return [(n, trial) for n, trials in runs for trial in trials.recorded]


def trial_name(report: ComparisonReport, run: int, trial: Trial) -> str:
    return _named(report.runs[run].name, trial.key.trial)


def task_trials_json(report: ComparisonReport, task: str) -> dict[str, Any]:
    trials = [
        {"run": report.runs[run].name, "trial": trial.key.trial, "status": trial.status}
        | verdict_of(report.files[run], trial.key).as_json()
        | {"parting": (found := contrast(report, run, trial)) and _contrast_json(found)}
        for run, trial in trials_of(report, task)
    ]
    return {"id": task, "trials": trials}


def _calls(trajectory: Trajectory) -> set[tuple[str, str]]:
    return {(call.name, compact(call.arguments)) for call in trajectory.calls}


def _named(run: str, trial: int | str | None) -> str:
    return run if trial is None else f"{run} #{trial}"


def _contrast_json(found: TrialContrast) -> dict[str, Any]:
    links = [
        row._asdict() | {"differences": [difference_json(one) for one in row.differences]}
        for row in found.divergence.rows
    ]
    other = {"run": found.passing_run, "trial": found.divergence.passing.trial}
    return other | {"at": found.divergence.at, "message": found.words, "links": links}
