"""Diagnoses one attempt against its gold: pairs the calls, runs the checks, and applies the answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from inspector.core.demands import KEY, TaskDemands
from inspector.core.errors import InputError
from inspector.core.jsontext import Path
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Trajectory
from inspector.diagnosis.attempt import NOTHING, AttemptAndGold, Knowledge
from inspector.diagnosis.checks.finding import Finding
from inspector.diagnosis.checks.flags import LoneAttempt
from inspector.diagnosis.checks.table import findings, flags_of
from inspector.diagnosis.checks.trials import ChangesOfTrials
from inspector.diagnosis.context import with_context
from inspector.diagnosis.duties import duties_of
from inspector.diagnosis.knock_ons import with_knock_ons
from inspector.diagnosis.notes import notes_on
from inspector.diagnosis.origins import with_origin
from inspector.diagnosis.pairing import pair_calls
from inspector.diagnosis.profiles import profile_of
from inspector.diagnosis.regrouping import regroup
from inspector.diagnosis.results import AttemptProfile, CallPair, CallRole, Diagnosis, Flag, Mistake
from inspector.facts.effects import Effects
from inspector.facts.failures import has_failed
from inspector.formats.fields import ShapeError
from inspector.formats.native.m3bench import to_trajectory
from inspector.images.roots import Roots
from inspector.values.differences import Difference
from inspector.values.reasons import Reason

_Verdicts = dict[tuple[int | None, Path | None, Path | None], Reason]
"""Reasons that overrule a difference's own, by its gold call and its two paths."""


def diagnose(gold: Trajectory, model: Trajectory, known: Knowledge = NOTHING) -> Diagnosis:
    """Whether the model did what the gold demands. The attempt's recorded outcome is never read."""
    found = _against_accepted(gold, model, known)
    flags = flags_of(LoneAttempt(model, found.effects["model"], known.roots), has_gold=True)
    found = replace(found, profile=profile_of(found, gold, model), flags=flags)
    if any(one.answer.is_judge for one in found.answered):
        by_people = {name: answer for name, answer in known.answers.items() if not answer.is_judge}
        without = _against_accepted(gold, model, known._replace(answers=by_people))
        return replace(found, rests_on_judge=without.status != found.status)
    return found


def diagnose_against_trial(reference: Trajectory, model: Trajectory, known: Knowledge = NOTHING) -> Diagnosis:
    """With a passing trial in place of the gold. It is an example, and no demand."""
    gold = reference.replace(demands=TaskDemands(), passed=True)
    found = diagnose(gold, model, known)
    if reference.key == model.key:
        note = "There is no gold. This trial passed, and is the reference for the others of its task."
    else:
        note = (
            f"There is no gold, so {one_line(str(reference.key), 80)}, a trial that passed, stands in for it."
        )
    return replace(found, reference=reference.key, notes=(note, *found.notes))


def diagnose_alone(model: Trajectory, known: Knowledge = NOTHING) -> Diagnosis:
    """With nothing to compare it with, so that it cannot be shown to be right."""
    effects = tuple(map(Effects(known.settings, known.schemas, {}).of, model.calls))
    roles: tuple[CallRole, ...] = tuple(
        "failed" if has_failed(call) else "look-up" if effect.reads else "took-effect"
        for call, effect in zip(model.calls, effects, strict=True)
    )
    return Diagnosis(
        doubts=(_loss(model),) if model.harness_error else (),
        roles=roles,
        effects={"gold": (), "model": effects},
        profile=AttemptProfile(model.type),
        is_lost=bool(model.harness_error),
        is_compared=False,
    )


def flagged(found: Diagnosis, model: Trajectory, trials: ChangesOfTrials | None, roots: Roots) -> Diagnosis:
    """With all the flags of an attempt that has no gold, and a note on where the task's trials part."""
    said = trials.compare(model) if trials else None
    attempt = LoneAttempt(model, found.effects["model"], roots, said if isinstance(said, Flag) else None)
    notes = (*found.notes, said) if isinstance(said, str) else found.notes
    return replace(found, flags=flags_of(attempt, has_gold=False), notes=notes)


def _loss(model: Trajectory) -> Mistake:
    summary = f"the attempt was lost through no fault of the model: {one_line(model.harness_error, 200)}"
    return Mistake("unfinished", "lost", summary, f"T{summary[1:].rstrip('.')}.")


def paired_attempt(gold: Trajectory, model: Trajectory, known: Knowledge = NOTHING) -> AttemptAndGold:
    """The attempt with its calls paired. Its `leeway` compares any two calls as the diagnosis does."""
    attempt = AttemptAndGold(gold, model, known)
    attempt.duties = duties_of(attempt)
    pair_calls(attempt)
    regroup(attempt)
    return attempt


def _against_accepted(gold: Trajectory, model: Trajectory, known: Knowledge) -> Diagnosis:
    """Against the gold's own calls or one of its accepted attempts, whichever the model comes nearest to."""
    own = _diagnosed(paired_attempt(gold, model, known))
    if own.status == "right" or own.is_lost or not gold.demands.accepted_attempts:
        return own
    tried = [
        own,
        *(_diagnosed(paired_attempt(one, model, known)) for one in _accepted(gold)),
    ]
    answered = tuple({one.question.id: one for found in tried for one in found.answered}.values())
    number, best = min(enumerate(tried), key=lambda one: (len(one[1].mistakes), len(one[1].doubts)))
    if best is own:
        return replace(own, answered=answered)
    # The screens draw the gold's own calls, so no index may point into another attempt.
    mistakes, doubts = (
        tuple(replace(one, gold_index=None, differences=()) for one in some)
        for some in (best.mistakes, best.doubts)
    )
    notes = (
        f"It is compared with the gold's accepted attempt {number}, which it is nearest to.",
        *best.notes,
    )
    pairs = tuple(pair for pair in own.pairs if all(one.is_harmless for one in pair.differences))
    return replace(
        own,
        mistakes=mistakes,
        doubts=doubts,
        notes=notes,
        pairs=pairs,
        roles=best.roles,
        demanded=own.demanded & {pair.gold for pair in pairs},
        answered=answered,
    )


def _accepted(gold: Trajectory) -> Iterator[Trajectory]:
    """Each has the gold's question, images and marks, but for marks of its own."""
    shared = gold.demands.replace(accepted_attempts=()).spelled()
    for number, record in enumerate(gold.demands.accepted_attempts, 1):
        marks = record.get(KEY)
        task = {
            "id": gold.id,
            "question": gold.question,
            "images": [*gold.images],
            "coordinates": gold.coordinates,
        }
        try:
            yield to_trajectory(task | record | {KEY: shared | (marks if isinstance(marks, dict) else {})})
        except ShapeError as error:
            raise InputError(f"the gold's accepted attempt {number} cannot be read: {error}") from None


def _diagnosed(attempt: AttemptAndGold) -> Diagnosis:
    lost = attempt.model.harness_error
    found = [] if lost else sorted(findings(attempt), key=lambda one: one.position)
    if attempt.is_example:
        _as_against_an_example(attempt, found)
    verdicts = _apply_answers(attempt, found)
    certain = _with_route(attempt, found)
    mistakes, blamed = tuple(_explained(attempt, certain)), set(certain)
    for mistake in mistakes:
        if not any(one.is_mistake for one in mistake.differences):
            verdicts = _on(mistake, Reason.MISLED) | verdicts
    doubts = [
        one.mistake for one in found if one.doubtful and not one.is_route and one.if_look_up not in blamed
    ]
    if lost:
        doubts = [_loss(attempt.model)]
    pairs = tuple(
        CallPair(g, m, tuple(_as_decided(attempt, g, m, verdicts)))
        for g, m in sorted(attempt.partner.items())
    )
    detours = [one.mistake for one in found if one.is_route and one not in blamed]
    roles = _roles(attempt, {one.model_index for one in detours} - {one.model_index for one in mistakes})
    return Diagnosis(
        mistakes,
        tuple(doubts),
        tuple(notes_on(attempt, pairs, roles, mistakes or doubts, detours)),
        pairs,
        roles,
        {"gold": attempt.gold_effects, "model": attempt.model_effects},
        _counted(attempt, {one.gold_index for one in detours}),
        is_lost=bool(lost),
        answered=tuple(attempt.answered.values()),
    )


def _counted(attempt: AttemptAndGold, detours: set[int | None]) -> frozenset[int]:
    followed = (g for g, duty in enumerate(attempt.duties) if duty != "free" and g not in detours)
    return attempt.demanded.union(followed)


def _as_against_an_example(attempt: AttemptAndGold, found: Sequence[Finding]) -> None:
    """Another way may do as well. Giving up does not, and nor does another value on the very same way."""
    changes = [g for g in attempt.demanded if not attempt.gold_effects[g].reads]
    is_same_way = not any(
        one.mistake.kind in ("missing-call", "extra-change", "wrong-tool") and not one.is_route
        for one in found
    )
    is_closed = is_same_way and not attempt.gold_runs_code and not attempt.gold_things.made
    shown = {"unfinished", "wrong-value"} if is_closed else {"unfinished"}
    # What an attempt reports of its own work is no answer that another must give.
    if is_closed or not changes or attempt.demands.calls == "example":
        shown.add("wrong-reply")
    for one in found:
        one.doubtful = one.doubtful or one.mistake.kind not in shown


def _apply_answers(attempt: AttemptAndGold, found: list[Finding]) -> _Verdicts:
    """Drops what a yes accepts, and makes a mistake of what a no rejects. Gives the verdicts on values."""
    kept, verdicts = [], _Verdicts()
    for one in found:
        as_look_up = one.if_look_up.mistake.question if one.if_look_up else None
        asked = filter(None, (one.mistake.own_question, one.mistake.question, as_look_up))
        if answer := next(filter(None, map(attempt.answer_to, asked)), None):
            verdicts |= _on(one.mistake, Reason.ANSWERED_YES if answer.acceptable else Reason.ANSWERED_NO)
        if answer is None or not answer.acceptable:
            one.doubtful = one.doubtful and answer is None
            kept.append(one)
    found[:] = kept
    return verdicts


def _on(mistake: Mistake, reason: Reason) -> _Verdicts:
    return {(mistake.gold_index, one.gold_path, one.model_path): reason for one in mistake.differences}


def _as_decided(attempt: AttemptAndGold, gold: int, model: int, verdicts: _Verdicts) -> Iterator[Difference]:
    for one in attempt.differences(gold, model):
        reason = verdicts.get((gold, one.gold_path, one.model_path))
        if one.is_mistake and gold in attempt.in_group["gold"]:
            reason = Reason.REGROUPED
        yield one.settled(reason) if reason and reason.verdict != one.verdict else one


def _with_route(attempt: AttemptAndGold, found: Sequence[Finding]) -> list[Finding]:
    """The mistakes, with the look-ups that led to them."""
    certain = [one for one in found if not one.doubtful and not one.is_route]
    if not certain or not any(one.is_route or one.if_look_up for one in found):
        return certain
    # A call that led to a mistake is one itself, whether or not it was demanded.
    weighed = (one.if_look_up if one.doubtful and one.if_look_up else one for one in found)
    some = [one for one in weighed if one.is_route or not one.doubtful]
    traced = _linked(attempt, some)
    replies = [one for one in found if one.mistake.kind == "wrong-reply"]
    kept = {n for n, one in enumerate(some) if not one.is_route or _misled(attempt, one, replies)}
    for n in reversed(range(len(some))):
        if n in kept and (cause := traced[n].follows) is not None:
            kept.add(cause)
    return [some[n] for n in sorted(kept)]


def _misled(attempt: AttemptAndGold, look_up: Finding, replies: Sequence[Finding]) -> bool:
    """Whether a look-up gave other data than the gold's before a wrong reply, or none before one in doubt."""
    gold, model = look_up.mistake.gold_index, look_up.mistake.model_index
    if (
        look_up.doubtful
        or not replies
        or gold is None
        or model is None
        or look_up.mistake.kind == "wrong-tool"
    ):
        return False
    ours, theirs = attempt.gold.calls[gold].result, attempt.model.calls[model].result
    is_other = (ours is None or ours != theirs) and not all(one.doubtful for one in replies)
    return is_other or model in attempt.failed


def _linked(attempt: AttemptAndGold, found: Sequence[Finding]) -> list[Mistake]:
    index = {one: n for n, one in enumerate(found)}
    mistakes = [
        replace(one.mistake, follows=index.get(one.cause)) if one.cause else one.mistake for one in found
    ]
    return with_knock_ons(attempt, mistakes) if mistakes else []


def _explained(attempt: AttemptAndGold, found: Sequence[Finding]) -> Iterator[Mistake]:
    """Each mistake with the one that it follows from, its wrong value's origin and what was said."""
    kinds: set[str] = set()
    for mistake in _linked(attempt, found):
        yield with_context(attempt, with_origin(attempt, mistake), mistake.kind not in kinds)
        kinds.add(mistake.kind)


def _roles(attempt: AttemptAndGold, detours: set[int | None]) -> tuple[CallRole, ...]:
    allows_more = attempt.demands.further_calls != "none"

    def role(index: int) -> CallRole:
        if index in attempt.failed:
            return "failed"
        if (index in attempt.stands_for and index not in detours) or index in attempt.in_group["model"]:
            return "took-effect"
        if allows_more and attempt.model_effects[index].reads:
            return "look-up"
        return "scratch" if allows_more and index in attempt.working_pictures["model"] else "extra"

    return tuple(map(role, range(len(attempt.model.calls))))
