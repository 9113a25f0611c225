"""Diagnoses one attempt against its gold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from inspector.core.demands import TaskDemands
from inspector.core.schemas import Schemas
from inspector.core.settings import Settings
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Trajectory
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.calls import call_pairs, call_roles
from inspector.diagnosis.checks.table import findings
from inspector.diagnosis.context import with_context
from inspector.diagnosis.knock_ons import with_knock_ons
from inspector.diagnosis.notes import notes_on
from inspector.diagnosis.origins import with_origin
from inspector.diagnosis.pairing import pair_calls
from inspector.diagnosis.questions import AnsweredQuestion, Answers
from inspector.diagnosis.results import Diagnosis, Mistake


@dataclass(eq=False)
class _Finding:
    """A mistake or a doubt, with its place among the model's calls."""

    position: float
    mistake: Mistake
    doubtful: bool = False
    cause: "_Finding | None" = None


def diagnose(
    gold: Trajectory,
    model: Trajectory,
    settings: Settings | None = None,
    schemas: Schemas | None = None,
    answers: Answers | None = None,
) -> Diagnosis:
    """Whether the model did what the gold demands. The recorded outcome is never read."""
    attempt = paired_attempt(gold, model, settings, schemas)
    pairs, roles = call_pairs(attempt), call_roles(attempt)
    found = [] if model.harness_error else sorted(findings(attempt), key=lambda one: one.position)
    if gold.demands.calls == "example":
        # Another way may do as well, but giving up does not.
        for one in found:
            one.doubtful = one.doubtful or one.mistake.kind not in ("wrong-reply", "unfinished")
    stop = next((one for one in found if one.mistake.kind == "unfinished"), None)
    for one in found:
        one.cause = one.cause or (
            stop if stop and one.mistake.kind == "wrong-reply" and one.position > stop.position else None
        )
    answered = []
    for one in list(found):
        if (question := one.mistake.question) and (answer := (answers or {}).get(question.id)):
            answered.append(AnsweredQuestion(question, answer))
            one.doubtful = False
            if answer.acceptable:
                found.remove(one)
    certain = [one for one in found if not one.doubtful]
    index = {one: n for n, one in enumerate(certain)}
    mistakes = [
        replace(one.mistake, follows=index.get(one.cause)) if one.cause else one.mistake for one in certain
    ]
    doubts = [one.mistake for one in found if one.doubtful]
    if model.harness_error:
        summary = f"the attempt was lost through no fault of the model: {one_line(model.harness_error, 200)}"
        doubts = [Mistake("unfinished", "lost", summary, f"T{summary[1:].rstrip('.')}.")]
    return Diagnosis(
        tuple(_explained(attempt, mistakes)) if mistakes else (),
        tuple(doubts),
        tuple(notes_on(attempt, pairs, roles, mistakes)),
        pairs,
        roles,
        {"gold": attempt.gold_effects, "model": attempt.model_effects},
        attempt.demanded,
        is_lost=bool(model.harness_error),
        answered=tuple(answered),
    )


def diagnose_against_trial(
    reference: Trajectory,
    model: Trajectory,
    settings: Settings | None = None,
    schemas: Schemas | None = None,
    answers: Answers | None = None,
) -> Diagnosis:
    """With a passing trial in place of the gold. Only its changes and its answer are demanded."""
    gold = reference.model_copy(update={"demands": TaskDemands(calls="changes")})
    found = diagnose(gold, model, settings, schemas, answers)
    if reference.key == model.key:
        note = "There is no gold. This trial passed, and is the reference for the others of its task."
    else:
        note = (
            f"There is no gold, so {one_line(str(reference.key), 80)}, a trial that passed, stands in for it."
        )
    return replace(found, reference=reference.key, notes=(note, *found.notes))


def paired_attempt(
    gold: Trajectory, model: Trajectory, settings: Settings | None = None, schemas: Schemas | None = None
) -> AttemptAndGold:
    """The attempt with its calls paired. Its `leeway` compares any two calls as the diagnosis does."""
    attempt = AttemptAndGold(gold, model, settings or Settings(), schemas or {})
    pair_calls(attempt)
    return attempt


def _explained(attempt: AttemptAndGold, mistakes: list[Mistake]) -> Iterator[Mistake]:
    """Each mistake with the one that it follows from, its wrong value's origin and what was said."""
    kinds: set[str] = set()
    for mistake in with_knock_ons(attempt, mistakes):
        yield with_context(attempt, with_origin(attempt, mistake), mistake.kind not in kinds)
        kinds.add(mistake.kind)
