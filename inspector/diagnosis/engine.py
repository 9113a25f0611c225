"""Diagnoses one attempt against its gold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from inspector.core.demands import TaskDemands
from inspector.core.schemas import Schemas
from inspector.core.settings import Settings
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Trajectory, place
from inspector.diagnosis import call_mistakes
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.context import with_context
from inspector.diagnosis.knock_ons import with_knock_ons
from inspector.diagnosis.notes import is_users_own_step, notes_on
from inspector.diagnosis.order import wrong_orders
from inspector.diagnosis.origins import with_origin
from inspector.diagnosis.pairing import pair_calls
from inspector.diagnosis.questions import AnsweredQuestion, Answers
from inspector.diagnosis.replies import states_answer, unsaid_texts, wrong_answer
from inspector.diagnosis.results import CallPair, CallRole, Diagnosis, Mistake
from inspector.diagnosis.scratch import scratch_calls
from inspector.diagnosis.wrong_values import wrong_values
from inspector.facts.tool_names import hands_over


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
    pairs = tuple(
        CallPair(g, m, tuple(attempt.differences(g, m))) for g, m in sorted(attempt.partner.items())
    )
    roles = _roles(attempt)
    found = (
        [] if model.harness_error else sorted(_findings(attempt, pairs, roles), key=lambda one: one.position)
    )
    if gold.demands.calls == "example":
        # Another way may do as well, but giving up does not.
        for one in found:
            one.doubtful = one.doubtful or one.mistake.kind not in ("wrong-reply", "unfinished")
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


def _roles(attempt: AttemptAndGold) -> tuple[CallRole, ...]:
    allows_more = attempt.demands.further_calls != "none"
    scratch = scratch_calls(attempt) if allows_more else set()

    def role(index: int) -> CallRole:
        if index in attempt.failed:
            return "failed"
        if index in attempt.stands_for:
            return "took-effect"
        if allows_more and attempt.model_effects[index].reads:
            return "look-up"
        return "scratch" if index in scratch else "extra"

    return tuple(map(role, range(len(attempt.model.calls))))


def _findings(
    attempt: AttemptAndGold, pairs: tuple[CallPair, ...], roles: tuple[CallRole, ...]
) -> Iterator[_Finding]:
    awaited: dict[int | None, _Finding] = {}
    for mistake, doubtful in wrong_orders(attempt):
        finding = _Finding(mistake.model_index or 0, mistake, doubtful)
        awaited.setdefault(mistake.awaited, finding)
        yield finding
    for pair in pairs:
        if pair.model in attempt.failed:
            yield _Finding(
                pair.model, call_mistakes.failed_call(attempt, pair), cause=awaited.get(pair.model)
            )
        elif attempt.model_tools[pair.model] != attempt.gold.calls[pair.gold].name:
            yield _Finding(pair.model, call_mistakes.wrong_tool(attempt, pair))
        else:
            yield from (_Finding(pair.model, *found) for found in wrong_values(attempt, pair))
    further = attempt.demands.further_calls
    for m, role in enumerate(roles):
        if role == "extra" and further != "any" and not is_users_own_step(attempt, m):
            is_guess = further != "none" and attempt.model_effects[m].source == "guess"
            yield _Finding(m, call_mistakes.extra_call(attempt, m), is_guess)
    yield from _ending(attempt)


def _ending(attempt: AttemptAndGold) -> Iterator[_Finding]:
    """The gold calls that the model never made, why it stopped, and what it said."""
    end, model = len(attempt.model.calls), attempt.model
    positions = _missing_positions(attempt)
    left = [g for g, position in positions.items() if position == end]
    is_silent = bool(attempt.gold.final_reply.strip()) and not model.final_reply.strip()
    stop = None
    if left and (handover := _early_handover(attempt)) is not None:
        yield (stop := _Finding(handover, call_mistakes.handed_over_early(attempt, handover, left)))
    elif attempt.conversation.breaks_off or (is_silent and (left or states_answer(attempt))):
        yield (stop := _Finding(end, call_mistakes.stopped_early(attempt, left)))
    for g, position in positions.items():
        yield _Finding(
            position, call_mistakes.missing_call(attempt, g), cause=stop if position == end else None
        )
    yield from (_Finding(end + 1, mistake, cause=stop) for mistake in unsaid_texts(attempt))
    if not is_silent and (found := wrong_answer(attempt)):
        yield _Finding(end + 1, *found)


def _missing_positions(attempt: AttemptAndGold) -> dict[int, float]:
    """A missing call belongs after those of the gold's earlier steps, or at the end if none follows."""
    end = len(attempt.model.calls)
    last_step = max((place(attempt.gold, g)[0] for g in attempt.partner), default=-1)
    positions: dict[int, float] = {}
    reached, start = -1, 0
    for number, step in enumerate(attempt.gold.steps):
        indices = range(start, start + len(step.calls))
        reached = max([reached, *(attempt.partner.get(g, -1) for g in indices)])
        for g in indices:
            if g in attempt.demanded and g not in attempt.partner:
                positions[g] = end if attempt.demands.any_order or number >= last_step else reached + 0.5
        start += len(step.calls)
    return positions


def _early_handover(attempt: AttemptAndGold) -> int | None:
    """The model's last call, if it hands the conversation over and the gold never does."""
    last = len(attempt.model.calls) - 1
    if last < 0 or last in attempt.failed or any(hands_over(call.name) for call in attempt.gold.calls):
        return None
    return last if hands_over(attempt.model.calls[last].name) else None
