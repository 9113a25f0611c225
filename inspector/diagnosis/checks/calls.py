"""Checks the calls that the model made and left out."""

from collections.abc import Iterator
from dataclasses import dataclass

from inspector.core.trajectory import place
from inspector.diagnosis import call_mistakes
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.finding import Finding
from inspector.diagnosis.notes import is_users_own_step
from inspector.diagnosis.order import wrong_orders
from inspector.diagnosis.results import CallPair, CallRole, Mistake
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


def call_pairs(attempt: AttemptAndGold) -> tuple[CallPair, ...]:
    return tuple(CallPair(g, m, tuple(attempt.differences(g, m))) for g, m in sorted(attempt.partner.items()))


def call_roles(attempt: AttemptAndGold) -> tuple[CallRole, ...]:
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


def call_findings(attempt: AttemptAndGold) -> Iterator[Finding]:
    pairs, roles = call_pairs(attempt), call_roles(attempt)
    awaited: dict[int | None, Finding] = {}
    for mistake, doubtful in wrong_orders(attempt):
        finding = Finding(mistake.model_index or 0, mistake, doubtful)
        awaited.setdefault(mistake.awaited, finding)
        yield finding
    for pair in pairs:
        if pair.model in attempt.failed:
            yield Finding(pair.model, call_mistakes.failed_call(attempt, pair), cause=awaited.get(pair.model))
        elif attempt.model_tools[pair.model] != attempt.gold.calls[pair.gold].name:
            yield Finding(pair.model, call_mistakes.wrong_tool(attempt, pair))
        else:
            yield from (Finding(pair.model, *found) for found in wrong_values(attempt, pair))
    further = attempt.demands.further_calls
    for m, role in enumerate(roles):
        if role == "extra" and further != "any" and not is_users_own_step(attempt, m):
            is_guess = further != "none" and attempt.model_effects[m].source == "guess"
            yield Finding(m, call_mistakes.extra_call(attempt, m), is_guess)
    yield from _ending(attempt)


def _ending(attempt: AttemptAndGold) -> Iterator[Finding]:
    """The gold calls that the model never made, why it stopped, and what it said."""
    end, model = len(attempt.model.calls), attempt.model
    positions = _missing_positions(attempt)
    left = [g for g, position in positions.items() if position == end]
    is_silent = bool(attempt.gold.final_reply.strip()) and not model.final_reply.strip()
    stop = None
    if left and (handover := _early_handover(attempt)) is not None:
        yield (stop := Finding(handover, call_mistakes.handed_over_early(attempt, handover, left)))
    elif attempt.conversation.breaks_off or (is_silent and left):
        yield (stop := Finding(end, call_mistakes.stopped_early(attempt, left)))
    for g, position in positions.items():
        yield Finding(
            position, call_mistakes.missing_call(attempt, g), cause=stop if position == end else None
        )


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
