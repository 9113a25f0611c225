"""Lists a trajectory's turns, calls and results as the entries of a transcript."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from inspector.attempt.transcript.entry import EntryKind, TranscriptEntry
from inspector.attempt.transcript.usage import NO_USAGE, Usage
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Trajectory, label
from inspector.core.turns import turns_of, user_turn_numbers
from inspector.facts.failures import has_failed
from inspector.formats.check_result import CheckResult

_KINDS: dict[str, EntryKind] = {"system": "system", "user": "user", "tool": "result"}


def conversation_entries(trajectory: Trajectory) -> list[TranscriptEntry]:
    """A subagent's turns lie between the call that started it and that call's result."""
    writer = _TurnWriter(trajectory)
    entries: list[TranscriptEntry] = []
    waiting: list[int | TranscriptEntry] = [*reversed(writer.started_by[None])]
    while waiting:
        if isinstance(item := waiting.pop(), int):
            waiting += reversed([*writer.items(item)])
        else:
            entries.append(item)
    said = (one for one in reversed(entries) if one.kind in ("agent", "call") and not one.depth)
    if trajectory.final_reply.strip() and (last := next(said, None)) and last.kind == "agent":
        last.kind = last.label = "reply"
    return [*_summary(trajectory, writer.start), *entries]


def check_entries(check: CheckResult) -> list[TranscriptEntry]:
    """The outcome of the task's own check with its output, and then what the attempt changed."""
    if check.word == "no verdict" and not check.output and not check.changes:
        return []
    output = "\n".join(filter(None, (check.harness_error, check.output)))
    title = check.word + ("" if check.changes is None else f" · {counted(len(check.changes), 'change')}")
    entries = [TranscriptEntry("check", output, "check", title, is_bad=check.word == "failed")]
    return entries + [TranscriptEntry("change", one.diff, "", one.title) for one in check.changes or ()]


def _summary(trajectory: Trajectory, start: float | None) -> list[TranscriptEntry]:
    usage = Usage(
        None, trajectory.seconds, trajectory.input_tokens, trajectory.output_tokens, trajectory.cost
    )
    parts = [str(usage)]
    if start is not None:
        with suppress(OverflowError, ValueError, OSError):
            parts.append(f"started {datetime.fromtimestamp(start, UTC):%Y-%m-%d %H:%M:%S} UTC")
    if not any(parts):
        return []
    text = " · ".join(filter(None, [counted(len(trajectory.calls), "call"), *parts]))
    return [TranscriptEntry("summary", text, "total")]


class _TurnWriter:
    """Gives the entries of one turn after another."""

    def __init__(self, trajectory: Trajectory) -> None:
        self._trajectory, self._turns = trajectory, turns_of(trajectory)
        self.start = next((turn.time for turn in self._turns if turn.time is not None), None)
        self.started_by: dict[int | None, list[int]] = defaultdict(list)
        """For each call, the numbers of its subagent's turns; under None, those of the main conversation."""
        for number, turn in enumerate(self._turns):
            self.started_by[turn.parent].append(number)
        self._agent = ""
        """The agent that spoke last. An agent is named only where it takes over."""
        self._user_turns = user_turn_numbers(self._turns)

    def items(self, number: int) -> Iterator[int | TranscriptEntry]:
        """The turn's own entries, with the numbers of its subagents' turns in their places."""
        turn = self._turns[number]
        elapsed = None if turn.time is None or self.start is None else turn.time - self.start
        usage = Usage(elapsed, turn.seconds, turn.input_tokens, turn.output_tokens, turn.cost)
        if turn.reasoning.strip():
            yield TranscriptEntry("reasoning", turn.reasoning, "thinks", depth=turn.depth)
        if turn.text.strip() or turn.images or not (turn.calls or turn.reasoning.strip()):
            yield self._message(number, usage)
            usage = NO_USAGE
        for index in turn.calls:
            call, name = self._trajectory.calls[index], label(self._trajectory, index)
            title = f"{call.name} (by the user)" if call.by_user else call.name
            yield TranscriptEntry("call", call.arguments, name, title, index, depth=turn.depth, usage=usage)
            yield from self.started_by.get(index, ())
            usage = NO_USAGE
            if call.result is not None:
                title = "failed" if has_failed(call) else "" if call.result.strip() else "(empty)"
                took = Usage(seconds=call.seconds)
                yield TranscriptEntry(
                    "result",
                    call.result,
                    "→",
                    title,
                    index,
                    depth=turn.depth,
                    is_bad=has_failed(call),
                    usage=took,
                )

    def _message(self, number: int, usage: Usage) -> TranscriptEntry:
        turn = self._turns[number]
        is_numbered = turn.role == "user" and not turn.calls and self._user_turns[-1] > 1
        name = f"user {self._user_turns[number]}" if is_numbered else turn.role
        name = "prompt" if turn.role == "user" and turn.depth else name
        speaker = one_line(turn.name, 60)
        if turn.role == "agent":
            speaker, self._agent = "" if speaker == self._agent else speaker, speaker
        return TranscriptEntry(
            _KINDS.get(turn.role, "agent"),
            turn.text,
            name,
            speaker or ("" if turn.text.strip() or turn.images else "(empty)"),
            turn=number,
            depth=turn.depth,
            usage=usage,
            images=turn.images,
        )
