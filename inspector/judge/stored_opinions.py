"""The judges' stored opinions on a run's unsure attempts, to stand beside their diagnoses."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from inspector.core.trajectory import Key
from inspector.diagnosis.report import run_json
from inspector.diagnosis.results import DiagnosedAttempt
from inspector.formats.run import Run
from inspector.judge.opinion import JudgeOpinion, opinion_json
from inspector.workspace.workspace import Workspace


def stored_opinions(
    workspace: Workspace, run: Run, attempts: Iterable[DiagnosedAttempt]
) -> dict[Key, JudgeOpinion]:
    if not (unsure := [attempt.key for attempt in attempts if attempt.diagnosis.status == "unsure"]):
        return {}
    from inspector.judge.scores import JudgeScores

    scores = JudgeScores(workspace, run)
    return {key: opinion for key in unsure if (opinion := scores.opinion(key))}


def judged_diagnoses_json(
    attempts: Sequence[DiagnosedAttempt], opinions: Mapping[Key, JudgeOpinion]
) -> dict[str, Any]:
    """The diagnoses as JSON, each with the judges' opinion under `judged`."""
    report = run_json(attempts)
    for attempt, fields in zip(attempts, report["attempts"], strict=True):
        fields["judged"] = opinion_json(opinions.get(attempt.key))
    return report
