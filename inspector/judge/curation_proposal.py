"""What a judge proposes for a trajectory that is to become gold."""

import json
from contextlib import suppress

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from inspector.chat.replies import last_json_object
from inspector.core.jsontext import compact
from inspector.core.trajectory import Trajectory, label
from inspector.facts.failures import has_failed
from inspector.judge.score_reading import UnreadableError


class _Part(BaseModel):
    """The base of what is read from a judge's reply."""

    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)

    reason: str = ""


class Drop(_Part):
    """A call that the judge would remove, by its label such as `2b`."""

    call: str


class Merge(_Part):
    """Neighbouring steps that the judge would make one."""

    steps: list[int]


class CurationProposal(_Part):
    """A judge's advice on a trajectory. Anything else that it writes, such as new calls, is ignored."""

    solved: bool
    drop: list[Drop] = Field(default_factory=list)
    merge: list[Merge] = Field(default_factory=list)


def read_proposal(reply: str) -> CurationProposal:
    if found := last_json_object(reply, "solved"):
        with suppress(ValidationError):
            return CurationProposal.model_validate(
                {name: part for name, part in found.items() if part is not None}
            )
    raise UnreadableError("it holds no JSON object with `solved`, `drop` and `merge`")


def rules_proposal(trajectory: Trajectory) -> str:
    """Drops exact repeats. It merges nothing, because steps that share no value are rarely independent."""
    seen: dict[object, int] = {}
    drop = [
        {
            "call": label(trajectory, n),
            "reason": f"It repeats call {label(trajectory, first)}, with the same result.",
        }
        for n, call in enumerate(trajectory.calls)
        if not has_failed(call)
        and (first := seen.setdefault((call.name, compact(call.arguments), call.result), n)) != n
    ]
    if trajectory.passed is not None:
        solved, reason = trajectory.passed, f"Its check {'passed' if trajectory.passed else 'failed'}."
    else:
        last = next((step.calls for step in reversed(trajectory.steps) if step.calls), ())
        solved = bool(trajectory.final_reply.strip() and last) and not any(has_failed(call) for call in last)
        reason = (
            "It has a reply, and its last step worked."
            if solved
            else "It has no reply, or its last step failed."
        )
    return json.dumps({"solved": solved, "reason": reason, "drop": drop})
