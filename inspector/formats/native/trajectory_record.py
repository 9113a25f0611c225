"""Writes a Trajectory as a native record, from which `m3bench.to_trajectory` reads it back."""

from collections.abc import Iterator

from inspector.core.trajectory import Call, Step, Trajectory, Turn
from inspector.formats.fields import Record, filled

_ROLES = {"agent": "assistant"}


def record_of(one: Trajectory) -> Record:
    return {"id": one.id, "steps": [*map(step_record, one.steps)]} | filled(
        trial=one.trial,
        type=one.type,
        question=one.question,
        images=list(one.images),
        final_reply=one.final_reply,
        passed=one.passed,
        harness_error=one.harness_error,
        work_dir=one.work_dir,
        dialogue=[{"work": {"tool_calls": []}}] * one.malformed_rounds,
        usage=_usage(one),
        turns=[record for turn in one.turns for record in _turn_records(turn)],
        verification=filled(output=one.check_output),
        demands=one.demands.spelled(),
    )


def step_record(step: Step) -> Record:
    turn = step.turn and {"text": step.turn.text, "reasoning": step.turn.reasoning} | _details(step.turn)
    return {"calls": [*map(call_record, step.calls)]} | filled(reasoning=step.reasoning, turn=turn)


def call_record(call: Call) -> Record:
    return (
        {"name": call.name, "arguments": call.arguments}
        | ({} if call.result is None else {"result": call.result})
        | filled(
            is_error=call.is_error,
            seconds=call.seconds,
            by_user=call.by_user or None,
            demands=call.demands.spelled(),
        )
    )


def _turn_records(turn: Turn) -> Iterator[Record]:
    place = {"after_step": turn.after_step}
    if turn.reasoning:
        yield place | {"role": "reasoning", "text": turn.reasoning} | filled(parent=turn.parent)
    role = turn.name if turn.role == "other" else _ROLES.get(turn.role, turn.role)
    yield place | {"role": role, "text": turn.text} | _details(turn)


def _details(turn: Turn) -> Record:
    return filled(
        name=turn.name,
        subagent=bool(turn.depth) or None,
        parent=turn.parent,
        message=turn.message,
        time=turn.time,
        images=list(turn.images),
        usage=_usage(turn),
    )


def _usage(one: Trajectory | Turn) -> Record:
    return filled(
        input_tokens=one.input_tokens, output_tokens=one.output_tokens, cost=one.cost, seconds=one.seconds
    )
