"""What a check finds, and the question that goes with it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from inspector.core.jsontext import compact
from inspector.core.trajectory import Side, label
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.questions import Question
from inspector.diagnosis.results import Mistake
from inspector.diagnosis.wording import MaskedEvidence, call_place, excerpt

_BRIEF = 8


@dataclass(eq=False)
class Finding:
    """A mistake or a doubt. Its `mistake.question` decides it: yes drops it, and no makes it a mistake."""

    position: float
    """Its place among the model's calls. The reply comes after the last of them."""
    mistake: Mistake
    doubtful: bool = False
    cause: "Finding | None" = None
    """The finding that it follows from, where the check itself knows."""
    is_route: bool = False
    """It concerns a look-up that is not demanded, so it counts only if it led to another mistake."""
    if_look_up: "Finding | None" = None
    """For a doubt that hangs on whether a call is demanded, the finding that it is if the call is not."""


def question(
    attempt: AttemptAndGold, kind: str, subject: Any, text: str, evidence: Iterable[tuple[str, Any]] = ()
) -> Question:
    """A question whose answer depends on the task, so that the user's request is part of its subject."""
    return Question(
        kind, [attempt.task, subject], text, MaskedEvidence([("Request", attempt.request), *evidence])
    )


def call_evidence(attempt: AttemptAndGold, side: Side, indices: Iterable[int]) -> Iterator[tuple[str, Any]]:
    """Each of the calls with its arguments, and its result."""
    trajectory = attempt.gold if side == "gold" else attempt.model
    for n in indices:
        call = trajectory.calls[n]
        yield f"The {side}'s {call_place(trajectory, n)}", f"{call.name} {compact(call.arguments or {})}"
        yield "Its result", call.result


def calls_in_brief(attempt: AttemptAndGold, side: Side, near: int) -> tuple[str, str]:
    """One side's calls around that index, which show what a missing or a further call is beside."""
    trajectory = attempt.gold if side == "gold" else attempt.model
    calls = trajectory.calls
    some = range(len(calls))[max(0, min(near + _BRIEF // 2, len(calls)) - _BRIEF) :][:_BRIEF]
    told = (f"{label(trajectory, n)}. {calls[n].name} {compact(calls[n].arguments or {})}" for n in some)
    which = f"All of the {side}'s calls" if len(some) == len(calls) else f"Some of the {side}'s calls"
    return which, "\n".join(excerpt(one, 200) for one in told) or "none"


def call_subject(attempt: AttemptAndGold, side: Side, indices: Iterable[int]) -> list[Any]:
    """The calls as part of a question's subject."""
    if side == "gold":
        return [[attempt.gold.calls[n].name, attempt.gold.calls[n].arguments or {}] for n in indices]
    return [[attempt.model_tools[n], attempt.model.calls[n].arguments or {}] for n in indices]


def weighed(attempt: AttemptAndGold, gold: int, finding: Finding) -> Finding:
    """A finding on a gold call, given how much that call is demanded."""
    duty = attempt.duties[gold]
    if duty in ("unless-reads", "perhaps-asked") and not finding.doubtful:
        finding.if_look_up = replace(finding, is_route=True)
    if duty == "unless-reads" and not attempt.is_code("gold", gold):
        finding.mistake = replace(finding.mistake, question=attempt.reads_question("gold", gold))
    finding.doubtful |= duty in ("unless-reads", "perhaps-asked")
    finding.is_route = duty == "route" or (duty == "free" and attempt.gold_effects[gold].reads)
    model = attempt.partner.get(gold)
    if model is None or model in attempt.failed or not (finding.is_route or duty == "perhaps-asked"):
        return finding
    # What stands for a look-up may do more than to look.
    effect = attempt.model_effects[model]
    if not effect.reads and model not in attempt.working_pictures["model"]:
        finding.is_route = False
        if effect.effect == "unknown":
            finding.mistake = replace(finding.mistake, question=attempt.reads_question("model", model))
            finding.doubtful = True
    return finding
