"""Diagnoses as JSON."""

from collections.abc import Sequence
from typing import Any

from inspector.core.jsontext import pointer
from inspector.diagnosis.causes import (
    Cause,
    FlagGroup,
    agreement,
    count_statuses,
    find_causes,
    group_flags,
    most_troubled,
)
from inspector.diagnosis.results import DiagnosedAttempt, Diagnosis, Mistake, RunQuestion, open_questions

_MOST_EXAMPLES = 5


def run_json(attempts: Sequence[DiagnosedAttempt]) -> dict[str, Any]:
    """What `diagnose --json` prints."""
    return {
        "attempts": [attempt_json(attempt) for attempt in attempts],
        "questions": [question_json(one) for one in open_questions(attempts)],
        "causes": [cause_json(cause) for cause in find_causes(attempts)],
        "flags": [_group_json(group) for group in group_flags(attempts)],
        "look_first": [one.key._asdict() for one in most_troubled(attempts)],
        "counts": count_statuses(attempts),
        "decided_by_judges": sum(attempt.diagnosis.rests_on_judge for attempt in attempts),
        "agreement": agreement(attempts),
    }


def attempt_json(attempt: DiagnosedAttempt) -> dict[str, Any]:
    diagnosis, reference = attempt.diagnosis, attempt.diagnosis.reference
    return {
        "id": attempt.key.id,
        "trial": attempt.key.trial,
        "status": diagnosis.status,
        "passed": attempt.passed,
        "mistakes": [_mistake_json(mistake) for mistake in diagnosis.mistakes],
        "doubts": [_mistake_json(doubt) for doubt in diagnosis.doubts],
        "questions": [question.id for question in diagnosis.questions],
        "flags": [
            {"kind": one.kind, "model_index": one.model_index, "message": one.message}
            for one in diagnosis.flags
        ],
        "answers": [
            {
                "id": question.id,
                "answer": "yes" if answer.acceptable else "no",
                "by": answer.by,
                "judge": answer.is_judge,
            }
            for question, answer in diagnosis.answered
        ],
        "judged": judged_json(diagnosis),
        "notes": list(diagnosis.notes),
        "calls": [
            {"role": role, "effect": effect.effect, "effect_source": effect.source}
            for role, effect in zip(diagnosis.roles, diagnosis.effects["model"], strict=True)
        ],
        "reference": reference and {"id": reference.id, "trial": reference.trial},
    }


def question_json(asked: RunQuestion) -> dict[str, Any]:
    return {
        "id": asked.question.id,
        "kind": asked.question.kind,
        "text": asked.question.in_full,
        "attempts": len(asked.attempts),
        "examples": [key._asdict() for key in asked.attempts[:_MOST_EXAMPLES]],
    }


def judged_json(diagnosis: Diagnosis) -> dict[str, Any] | None:
    """What the judges made of an attempt, where their answers decide it."""
    if not diagnosis.rests_on_judge:
        return None
    answers = [one.answer for one in diagnosis.answered if one.answer.is_judge]
    return {
        "status": diagnosis.status,
        "judges": [*dict.fromkeys(name for answer in answers for name in answer.by.split(", "))],
        "reasons": " ".join(one.reason for one in answers if one.acceptable == (diagnosis.status == "right")),
    }


def _mistake_json(mistake: Mistake) -> dict[str, Any]:
    origin = mistake.origin
    return {
        "kind": mistake.kind,
        "tool": mistake.tool,
        "gold_index": mistake.gold_index,
        "model_index": mistake.model_index,
        "path": None if mistake.path is None else pointer(mistake.path),
        "message": mistake.message,
        "follows": mistake.follows,
        "gold": mistake.gold,
        "model": mistake.model,
        "origin": origin and {"source": origin.source, "index": origin.index},
        "turn": mistake.turn,
        "rule": mistake.rule or None,
        "question": mistake.question and mistake.question.id,
    }


def _group_json(group: FlagGroup) -> dict[str, Any]:
    examples = [key._asdict() | {"message": flag.message} for key, flag in group.examples(_MOST_EXAMPLES)]
    return {"kind": group.kind, "tool": group.tool, "attempts": len(group.flags), "examples": examples}


def cause_json(cause: Cause) -> dict[str, Any]:
    return {
        "kind": cause.kind,
        "tool": cause.tool,
        "path": cause.path,
        "rule": cause.rule or None,
        "attempts": len(cause.attempts),
        "failed": cause.failed,
        "passed": cause.passed,
        "shared": cause.shared and cause.shared._asdict(),
        "contested": list(cause.contested),
        "remarks": cause.remarks,
        "examples": [
            {"id": one.key.id, "trial": one.key.trial, "message": one.diagnosis.mistakes[0].message}
            for one in cause.examples(_MOST_EXAMPLES)
        ],
    }
