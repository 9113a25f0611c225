"""Diagnoses as JSON."""

from collections.abc import Sequence
from typing import Any

from inspector.core.jsontext import pointer
from inspector.diagnosis.causes import Cause, agreement, count_statuses, find_causes
from inspector.diagnosis.results import DiagnosedAttempt, Mistake

_MOST_EXAMPLES = 5


def run_json(attempts: Sequence[DiagnosedAttempt]) -> dict[str, Any]:
    """What `diagnose --json` prints."""
    return {
        "attempts": [attempt_json(attempt) for attempt in attempts],
        "causes": [cause_json(cause) for cause in find_causes(attempts)],
        "counts": count_statuses(attempts),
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
        "notes": list(diagnosis.notes),
        "calls": [
            {"role": role, "effect": effect.effect, "effect_source": effect.source}
            for role, effect in zip(diagnosis.roles, diagnosis.effects["model"], strict=True)
        ],
        "reference": reference and {"id": reference.id, "trial": reference.trial},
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
    }


def cause_json(cause: Cause) -> dict[str, Any]:
    return {
        "kind": cause.kind,
        "tool": cause.tool,
        "path": cause.path,
        "attempts": len(cause.attempts),
        "failed": cause.failed,
        "passed": cause.passed,
        "examples": [
            {"id": one.key.id, "trial": one.key.trial, "message": one.diagnosis.mistakes[0].message}
            for one in cause.examples(_MOST_EXAMPLES)
        ],
    }
