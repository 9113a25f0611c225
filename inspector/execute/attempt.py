"""One attempt of the agent at a task, and the fields of the native record that store it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from inspector.chat.messages import ChatReply
from inspector.core.trajectory import Call
from inspector.execute.tool_calling import UNREADABLE, ParsedReply
from inspector.execute.tool_result import ToolResult
from inspector.formats.fields import Record, filled
from inspector.formats.native.m3bench import OVERFLOW

ASK_FOR_ANSWER = "There are no steps left. Give your final answer now, in plain words."


@dataclass(frozen=True)
class Round:
    """One reply that called tools, or tried to, with the calls' results."""

    reply: ChatReply
    parsed: ParsedReply
    results: tuple[ToolResult, ...] = ()


@dataclass
class AgentAttempt:
    """One attempt at a task: the model's replies, its calls' results, and how it ended."""

    system_prompt: str = ""
    rounds: list[Round] = field(default_factory=list)
    replies: list[ChatReply] = field(default_factory=list)
    final_reply: str = ""
    form: str = ""
    out_of_steps: bool = False
    error: str = ""
    """Why the model could not finish, such as a context overflow."""
    cut_off_at: int | None = None
    """The reply limit, if a reply ran into it. The attempt is made again once the limit is higher."""
    harness_error: str = ""

    def fields(self, notes: Sequence[str] = ()) -> Record:
        """The record's fields. `notes` are what the model was told besides the task's question."""
        steps: list[Record] = []
        for n, one in enumerate(self.rounds):
            if one.results:
                steps.append(_step(len(steps) + 1, one, n > 0 and not self.rounds[n - 1].results))
        usage = {
            name: round(sum(counts), 9)
            for name in ("input_tokens", "output_tokens", "cost")
            if (counts := [count for reply in self.replies if (count := getattr(reply, name)) is not None])
        }
        optional: dict[str, Any] = {"turns": list(self._turns(notes)), "tool_form": self.form, "usage": usage}
        optional |= {"out_of_steps": self.out_of_steps, "error": self.error, "cut_off_at": self.cut_off_at}
        optional |= {"harness_error": self.harness_error}
        return {
            "steps": steps,
            "final_reply": self.final_reply,
            "num_step": len(steps),
            "max_num_concurrent": max((len(one.results) for one in self.rounds), default=0),
            "dialogue": list(map(self._dialogue_round, self.rounds)),
        } | {name: value for name, value in optional.items() if value}

    def _dialogue_round(self, one: Round) -> Record:
        """A round as the M³-Bench authors' host records it."""
        is_last = one is self.rounds[-1] and not (self.out_of_steps or self.error or self.harness_error)
        calls = [_call(call) for call in one.parsed.calls]
        return {
            "prepare": "\n\n".join(filter(None, (one.reply.reasoning, one.parsed.plan))),
            "work": {"tool_calls": calls} | filled(malformed=one.parsed.malformed),
            "end": "yes" if is_last else "no",
        }

    def _turns(self, notes: Sequence[str]) -> Iterator[Record]:
        """The messages that made no call. The harness's own words are stored as the system's."""
        for text in filter(None, (self.system_prompt, "\n\n".join(filter(None, notes)))):
            yield {"after_step": 0, "role": "system", "text": text}
        steps = 0
        for one in self.rounds:
            if one.results:
                steps += 1
            else:
                text = "\n\n".join(filter(None, (one.parsed.plan, one.parsed.malformed)))
                yield from _agent_turns(one.reply, steps, {"text": text})
                yield {"after_step": steps, "role": "system", "text": UNREADABLE}
        if self.out_of_steps:
            yield {"after_step": steps, "role": "system", "text": ASK_FOR_ANSWER}
        for reply in self.replies[len(self.rounds) :]:
            said = {"same_as": "final_reply"} if self.final_reply else {"text": reply.text}
            yield from _agent_turns(reply, steps, said)
        if self.error:
            yield {"after_step": steps, "role": "system", "text": f"The attempt ended early: {self.error}"}


def has_overflowed(record: Record) -> bool:
    """Whether the attempt ended because its prompt did not fit the model's context."""
    return str(record.get("error")).startswith(OVERFLOW)


def _step(number: int, one: Round, follows_malformed: bool) -> Record:
    calls = [
        call_with_result(call, got) | {"seconds": round(got.seconds, 3)}
        for call, got in zip(one.parsed.calls, one.results, strict=True)
    ]
    turn = filled(text=one.parsed.plan) | _measures(one.reply)
    # Readers take the reasoning from the round's `prepare`, unless a malformed round's has joined it.
    turn |= {"reasoning": one.reply.reasoning} if follows_malformed else {}
    return {"step": number, "calls": calls} | filled(turn=turn)


def _agent_turns(reply: ChatReply, after_step: int, said: Record) -> Iterator[Record]:
    if reply.reasoning:
        yield {"after_step": after_step, "role": "reasoning", "text": reply.reasoning}
    yield {"after_step": after_step, "role": "assistant"} | said | _measures(reply)


def _measures(reply: ChatReply) -> Record:
    usage = filled(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens, seconds=reply.seconds)
    return filled(time=reply.time, usage=usage | filled(cost=reply.cost))


def call_with_result(call: Call, got: ToolResult) -> Record:
    return _call(call) | {"result": got.result, "is_error": got.is_error}


def _call(call: Call) -> Record:
    return {"name": call.name, "arguments": call.arguments}
