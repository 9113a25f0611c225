"""`models-disagree`: where most runs depart from the gold in the same way. It needs no encoder."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from inspector.core.text.credentials import redacted
from inspector.core.trajectory import Trajectory, place
from inspector.diagnosis.attempt import Knowledge
from inspector.diagnosis.engine import diagnose
from inspector.diagnosis.profiles import departures_of, in_most, majority_of
from inspector.diagnosis.results import Diagnosis, Mistake
from inspector.diagnosis.wording import call_with_arguments, tool_name
from inspector.gold.edits import edit_operations, marks
from inspector.gold.edits.change import Record
from inspector.gold.lint.finding import Fix, LintFinding
from inspector.gold.lint.linted_record import LintedRecord
from inspector.values.differences import Difference

# Models that cannot solve a task leave the same calls out, but seldom make up the same value.
_WEIGHT_OF_AN_OMISSION = 0.7


class _Attempt(NamedTuple):
    """One trial of a run, diagnosed against the gold."""

    trajectory: Trajectory
    diagnosis: Diagnosis


class _Departure(NamedTuple):
    """A mistake, and the attempt that made it."""

    mistake: Mistake
    attempt: _Attempt


def models_disagree(task: LintedRecord) -> Iterator[LintFinding]:
    """Each run has one vote, which it casts for what most of its trials do. Two votes are the least."""
    runs = [
        trials for run in task.attempts if (trials := [_diagnosed(task, t) for t in run if _has_a_say(t)])
    ]
    majority = majority_of(len(runs))
    votes, passing_votes = Counter[str](), Counter[str]()
    examples: dict[str, _Departure] = {}
    for trials in runs:
        made = [(attempt, _departures(attempt)) for attempt in trials]
        for _, departures in made:
            examples = departures | examples
        votes.update(in_most([own.keys() for _, own in made]))
        passing_votes.update(in_most([own.keys() if one.trajectory.outcome else () for one, own in made]))
    shared = [(sign, count) for sign, count in votes.items() if count >= majority]
    for sign, count in shared:
        finding = _finding(task, examples[sign], f"{count} of {len(runs)} runs")
        is_omission = examples[sign].mistake.kind in ("missing-call", "wrong-reply")
        weight = _WEIGHT_OF_AN_OMISSION if is_omission and not passing_votes[sign] else 1
        passed = f" {passing_votes[sign]} of them passed the task's check." if passing_votes[sign] else ""
        message = redacted(finding.message + passed)
        yield replace(finding, message=message, evidence=round(weight * count / (len(runs) + 1), 3))
    excused = sum(2 * sum(map(_passes_though_wrong, trials)) > len(trials) for trials in runs)
    if excused >= majority and not shared:
        message = f"{excused} of {len(runs)} runs pass the task's check without doing what the gold demands."
        yield replace(task.finding(message), evidence=round(excused / (len(runs) + 1), 3))


def _has_a_say(attempt: Trajectory) -> bool:
    return not attempt.harness_error and bool(attempt.calls or attempt.final_reply)


def _diagnosed(task: LintedRecord, attempt: Trajectory) -> _Attempt:
    return _Attempt(attempt, diagnose(task.trajectory, attempt, Knowledge(task.settings, task.schemas)))


def _passes_though_wrong(attempt: _Attempt) -> bool:
    return bool(attempt.trajectory.outcome and attempt.diagnosis.mistakes)


def _departures(attempt: _Attempt) -> dict[str, _Departure]:
    found = departures_of(attempt.diagnosis, attempt.trajectory)
    return {sign: _Departure(mistake, attempt) for sign, mistake in found.items()}


def _finding(task: LintedRecord, departure: _Departure, who: str) -> LintFinding:
    one, model = departure.mistake, departure.attempt.trajectory
    index, theirs = one.gold_index, None if one.model_index is None else model.calls[one.model_index]
    message, fixes = f"{who} agree: {one.summary.rstrip('.')}.", {}
    if one.kind == "missing-call" and index is not None:
        message = f"{who} leave out this {tool_name(task.trajectory.calls[index])}."
        fixes["make the call optional"] = partial(marks.set_call_optional, index, True)
        fixes["delete the call"] = partial(edit_operations.delete_call, index)
    elif one.kind == "wrong-value" and index is not None and theirs:
        accept = partial(marks.accept_differences, index, one.differences, theirs.arguments)
        fixes["accept their value too"] = accept
        fixes["take their value"] = partial(_take_values, index, one.differences)
    elif one.kind == "wrong-tool" and index is not None and theirs:
        fixes["take their call"] = partial(edit_operations.replace_call, index, theirs)
    elif one.kind in ("extra-change", "extra-call") and theirs:
        message = f"{who} also call {call_with_arguments(theirs)}."
        before = [
            pair.gold for pair in departure.attempt.diagnosis.pairs if pair.model < (one.model_index or 0)
        ]
        step = place(task.trajectory, max(before))[0] + 1 if before else 0
        fixes["add their call"] = partial(edit_operations.add_call, step, theirs)
    finding = task.finding(message, index, path=one.path or ())
    return replace(finding, fixes=tuple(Fix(words, how, "suggestion") for words, how in fixes.items()))


def _take_values(index: int, found: Sequence[Difference], record: Record) -> Record:
    """From the last, so that deleting an item does not move those that are still to be changed."""
    for one in reversed(found):
        if one.gold_path is not None and (one.model_path is None or one.kind == "renamed"):
            edit_operations.set_argument(index, one.gold_path, edit_operations.ABSENT, record)
        if one.model_path is not None:
            path = one.model_path if one.kind == "renamed" else one.path
            if one.gold_path is None and path and isinstance(path[-1], int):
                path = (*path[:-1], sys.maxsize)
            edit_operations.set_argument(index, path, one.model, record)
    return record
