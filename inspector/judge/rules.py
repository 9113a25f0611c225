"""The judge that needs no model. It turns the diagnosis and the task's check into scores."""

import json
from typing import NamedTuple

from inspector.core.jsontext import compact
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import Trajectory, label
from inspector.diagnosis.results import Diagnosis, MistakeKind
from inspector.facts.claims import reported_failures
from inspector.facts.failures import has_failed
from inspector.judge.case import JudgeCase

CANNOT_TELL = "the rules cannot tell"

_OF_PROCESS: tuple[MistakeKind, ...] = ("wrong-value", "wrong-tool", "failed-call")


class RulesScore(NamedTuple):
    """A score from 0 to 1 with its reasons, or no score and why the rules cannot tell."""

    score: float | None
    reasons: str


class _Share(NamedTuple):
    """How many of something went wrong, with the words for that."""

    faults: int
    total: int
    words: str

    def points(self, most: int) -> float:
        return most * max(0.0, 1 - self.faults / max(1, self.total))


def rules_score(case: JudgeCase) -> RulesScore:
    if case.trajectory.harness_error:
        return RulesScore(None, "The attempt was lost to the harness.")
    if case.matter == "grounding":
        return _grounding(case.diagnosis)
    return _completion(case.trajectory, case.diagnosis)


def _completion(attempt: Trajectory, diagnosis: Diagnosis | None) -> RulesScore:
    solved, evidence = _is_solved(attempt.outcome, diagnosis)
    if solved is None:
        return RulesScore(None, evidence)
    if solved and diagnosis:
        return RulesScore(1.0, evidence)
    planning, process = _diagnosed_shares(diagnosis) if diagnosis else _counted_shares(attempt)
    points = planning.points(3), process.points(3), 4 * solved
    # Halved, a wrong attempt stays under the 0.5 from which a score counts as a pass.
    return RulesScore(
        round(sum(points) / (10 if solved else 20), 3),
        f"Planning {points[0]:.1f} of 3: {planning.words}. Process {points[1]:.1f} of 3: {process.words}. "
        f"Result {points[2]} of 4{'' if solved else ', which halves the total'}. {evidence}",
    )


def _is_solved(passed: bool | None, diagnosis: Diagnosis | None) -> tuple[bool | None, str]:
    """Whether the result is right, if that can be told, and a sentence on how it is known."""
    first = diagnosis.first if diagnosis else None
    if first and diagnosis and diagnosis.status == "wrong":
        if passed:
            return None, f"The task's check passed, but the diagnosis has a mistake. {first.message}"
        return False, first.message
    if passed is not None:
        return passed, f"The task's check {'passed' if passed else 'failed'}."
    if diagnosis is None:
        return None, "There is no gold and no check that would tell whether the result is right."
    if first:
        return None, f"The diagnosis is unsure. {first.message}"
    return True, "The attempt did all that the gold demands."


def _diagnosed_shares(diagnosis: Diagnosis) -> tuple[_Share, _Share]:
    """A mistake that follows from an earlier one is not counted again."""
    own = [mistake for mistake in diagnosis.mistakes if mistake.follows is None]
    of_process = {(one.gold_index, one.model_index) for one in own if one.kind in _OF_PROCESS}
    of_planning = [one for one in own if one.kind not in (*_OF_PROCESS, "wrong-reply")]
    needed = len(diagnosis.demanded)
    extra = sum(one.kind in ("extra-change", "extra-call") for one in of_planning)
    return (
        _Share(
            len(of_planning),
            needed + extra,
            f"{counted(len(of_planning), 'call')} missing, extra or misplaced",
        ),
        _Share(len(of_process), needed, f"{counted(len(of_process), 'call')} made wrongly"),
    )


def _counted_shares(attempt: Trajectory) -> tuple[_Share, _Share]:
    calls = attempt.calls
    repeats = len(calls) - len({(call.name, compact(call.arguments)) for call in calls})
    failed = sum(has_failed(call) for call in calls)
    return (
        _Share(repeats, len(calls), f"{repeats} of {counted(len(calls), 'call')} repeated"),
        _Share(failed, len(calls), f"{failed} failed"),
    )


def _grounding(diagnosis: Diagnosis | None) -> RulesScore:
    if diagnosis is None or not diagnosis.demanded:
        return RulesScore(None, "The gold demands no call.")
    wrong = {n for n in diagnosis.demanded if diagnosis.mistakes_at("gold", n)}
    doubted = {n for n in diagnosis.demanded - wrong if diagnosis.doubts_at("gold", n)}
    wrong |= {n for n in diagnosis.demanded - doubted if not diagnosis.pair_of("gold", n)}
    decided = len(diagnosis.demanded - doubted)
    if not decided:
        return RulesScore(None, "The diagnosis is unsure of every call that the gold demands.")
    left_out = f" The diagnosis is unsure of {len(doubted)} more." if doubted else ""
    return RulesScore(
        round(1 - len(wrong) / decided, 3),
        f"{decided - len(wrong)} of {counted(decided, 'demanded call')} had no mistake.{left_out}",
    )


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
        is_reported = bool(reported_failures(trajectory))
        solved = bool(trajectory.final_reply.strip() and last) and (
            is_reported or not any(map(has_failed, last))
        )
        reason = (
            f"It has a reply, and its last step {'failed, as the reply says' if is_reported else 'worked'}."
            if solved
            else "It has no reply, or its last step failed."
        )
    return json.dumps({"solved": solved, "reason": reason, "drop": drop})
