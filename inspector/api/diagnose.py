"""`diagnose`: whether each attempt of a run was right."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from inspector.align.alignment import Thresholds
from inspector.api.reporter import Reporter
from inspector.core.errors import InputError, os_errors_as
from inspector.core.jsontext import compact
from inspector.core.storage.disk import decode_text
from inspector.core.text.safe_text import counted
from inspector.diagnosis.report import run_json
from inspector.diagnosis.results import DiagnosedAttempt
from inspector.formats.files.source import STDIN
from inspector.formats.run import listed
from inspector.workspace.annotations.annotator import annotator_name
from inspector.workspace.annotations.answers import StoredAnswer, parse_answers
from inspector.workspace.task_lookup import find_trials
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.compare.gate import Floor, GateResult


class RunDiagnosis(NamedTuple):
    """The diagnosed attempts, and the gate if floors were given."""

    attempts: list[DiagnosedAttempt]
    gate: "GateResult | None"

    def as_json(self) -> dict[str, Any]:
        return run_json(self.attempts) | ({"gate": self.gate.as_json()} if self.gate else {})


def diagnose_run(
    workspace: Workspace,
    reporter: Reporter,
    task: str | None,
    trial: int | str | None,
    answers: Path | None,
    floors: "Sequence[Floor]",
    query: str | None = None,
    fail_on_rules: bool = False,
) -> RunDiagnosis:
    """Stores the file of `answers` first."""
    if answers:
        _store_answers(workspace, reporter, answers)
    run = workspace.scored_runs()[0]
    keys = workspace.keys(run) if task is None else find_trials(run, task, trial, workspace.gold)
    if task is not None:
        workspace = workspace.choosing([keys[0].id])
    if query:
        from inspector.api.filtering import filtered

        workspace = filtered(workspace, reporter, query, Thresholds())
        keys = [key for key in keys if workspace.is_chosen(key.id)]
    reporter.opened(workspace, "diagnosed")
    attempts = diagnose_attempts(workspace, reporter, task, trial)
    if not floors and not fail_on_rules:
        return RunDiagnosis(attempts, None)
    from inspector.compare.gate import check_diagnoses

    return RunDiagnosis(attempts, check_diagnoses(workspace, keys, attempts, floors, fail_on_rules))


def diagnose_attempts(
    workspace: Workspace, reporter: Reporter, task: str | None, trial: int | str | None
) -> list[DiagnosedAttempt]:
    """All attempts of the first run, or those of one task. Only those without gold are reported on."""
    run = workspace.scored_runs()[0]
    keys = workspace.keys(run) if task is None else find_trials(run, task, trial, workspace.gold)
    attempts = workspace.diagnose_all(run, keys)
    if by_trial := sum(one.diagnosis.reference is not None for one in attempts):
        reporter.note(
            f"{counted(by_trial, 'attempt')} without gold: a passing trial of the same task is the reference."
        )
    if alone := sum(not one.diagnosis.is_compared for one in attempts):
        reporter.note(f"{counted(alone, 'attempt')} without gold cannot be shown to be right.")
    return attempts


def _store_answers(workspace: Workspace, reporter: Reporter, file: Path) -> None:
    """If one line is bad, none is stored."""
    with os_errors_as(f"{file}: cannot read the file"):
        data = sys.stdin.buffer.read() if file == STDIN else file.read_bytes()
    given = parse_answers(decode_text(data, file), file, annotator_name(None, workspace.files[0].path))
    before = _questions(workspace)
    lines = [one.replace(question=before.get(one.id, ""), arguments={}) for one in given]
    stored = workspace.answer_log.add(
        [*lines, *_demands(workspace, [one for one in given if one.arguments], file)]
    )
    reporter.note(f"{counted(stored, 'new answer')} stored.")
    unknown = {one.id for one in given} - before.keys()
    # An answer can raise a further question, which the same file may answer.
    if unknown and (unknown := unknown - _questions(workspace).keys()):
        answers = counted(len(unknown), "answer")
        reporter.warn(
            f"{file}: {answers} to no question of this run, kept for others: {listed(sorted(unknown))}."
        )


def _demands(workspace: Workspace, given: list[StoredAnswer], file: Path) -> list[StoredAnswer]:
    """The rules that come with answers, each stored for the gold call that its question is about."""
    if not given:
        return []
    from inspector.diagnosis.attempt import demand_question
    from inspector.diagnosis.checks.rules import values_at

    run, found = workspace.scored_runs()[0], dict[str, StoredAnswer]()
    about = {
        asked.id: (key, one.gold_index)
        for key, diagnosis, _ in replace(workspace, given_answers={}).diagnose_all(run)
        + workspace.diagnose_all(run)
        for one in (*diagnosis.mistakes, *diagnosis.doubts)
        for asked in (one.question, one.own_question)
        if asked and one.kind == "wrong-value" and one.gold_index is not None and not diagnosis.reference
    }
    for line in given:
        if line.id not in about:
            raise InputError(
                f"{file}: `arguments` needs a question on a gold call's values, and {line.id} is none."
            )
        gold, model = workspace.both_sides(run, about[line.id][0])
        call = gold.calls[about[line.id][1]]
        if unknown := [where for where in line.arguments if not values_at(call.arguments, where)]:
            raise InputError(f"{file}: the gold's call of {line.id} has no argument {listed(unknown)}.")
        asked = demand_question([gold.id, gold.question or model.question], call)
        new = line.replace(id=asked.id, answer="yes", came_with=line.id, question=asked.text)
        old = found.get(asked.id) or workspace.answer_log.replaced_by(new)
        rules = (old.arguments if old.answer == "yes" else {}) | line.arguments
        found[asked.id] = new.replace(arguments=rules, reason=compact(rules))
    return [*found.values()]


def _questions(workspace: Workspace) -> dict[str, str]:
    attempts = workspace.diagnose_all(workspace.scored_runs()[0])
    return {name: question.text for one in attempts for name, question in one.diagnosis.asked.items()}
