"""Builds a native record from a log's messages. Every reader of another tool's log builds on it.

A reader turns each message into a `LoggedMessage`, hands it to `RecordBuilder.add`, and ends with
`RecordBuilder.record`. The builder groups calls into steps, joins results to calls, keeps the turns, adds up
the tokens, and reports what it cannot place to `SourceFile.unread`.
"""

from collections.abc import Callable, Hashable, Iterable
from itertools import pairwise
from typing import Any, NamedTuple

from inspector.formats.fields import Record, as_text, filled
from inspector.formats.limits import check_calls
from inspector.formats.logs.items import SourceFile
from inspector.formats.logs.messages import ROLES, LoggedCall, LoggedMessage, LoggedResult, result_text
from inspector.formats.logs.turn_list import DraftTurn, Subagent, written_turns
from inspector.formats.native.turns import OWN_TURNS


class WaitingCall(NamedTuple):
    """A call that has no result yet: as the log has it, and as it stands in the record."""

    logged: LoggedCall
    written: Record
    subagent: Subagent | None = None
    time: float | None = None


class RecordBuilder:
    """One trajectory while it is being read. A reader may set `question` and `reply` itself."""

    def __init__(self, origin: SourceFile, *, numbered: bool = True) -> None:
        """Unless `numbered` is false, a turn keeps its place among the messages that were added."""
        self._is_numbered = numbered
        self.question = ""
        self.reply = ""
        self.images: list[str] = []
        self.steps: list[Record] = []
        self.waiting: list[WaitingCall] = []
        """Oldest first."""
        self.unread = origin.unread
        self._responses: dict[Hashable, DraftTurn] = {}
        self._turns: list[DraftTurn] = []
        self._reasoning: list[str] = []
        """What the agent has thought and said since the last step, or since someone else spoke."""
        self._calls_by_id: dict[str, Record] = {}
        self._usage: Record = {}
        self._context: tuple[str, Subagent | None] = "", None
        self._calls = self._messages = 0

    def add(
        self, message: LoggedMessage, response: Hashable = None, subagent: Subagent | None = None
    ) -> None:
        """Adds the log's next message.

        Messages with the same `response` are parts of one answer of the model: their calls are one step,
        and the last usage among them counts. A `subagent` neither asks the question nor gives the reply.
        """
        self._messages += not subagent
        for part in message.others:
            self.unread.part(part)
        if message.role == "assistant" or (message.role == "user" and message.calls):
            self._add_response(message, object() if response is None else response, subagent)
        elif message.role == "user" and not subagent and (message.text or message.images):
            self.images += message.images
            if self.question:
                self._reasoning = []
            self.question = self.question or message.text
            self._add_turn(message, None)
        elif message.role not in ROLES:
            text = message.text or as_text(message.calls or message.others)
            self.unread.add("message", f"of an unknown role ({message.role[:40]!r}) kept only as text", text)
            self._interrupt(message.role, text, subagent)
        elif message.role != "tool":
            self._add_turn(message, subagent)
        for result in message.results:
            if not self.add_result(result, subagent, message.time):
                self.add_lone_result(result_text(result.content), subagent)

    def add_in_rounds(self, whole: LoggedMessage, parts: Any, read: Callable[[Any], LoggedMessage]) -> None:
        """Adds a message in which the provider may have run tools. What follows a result is a new answer.

        `read` makes a message of some of its `parts`.
        """
        if whole.role != "assistant" or not whole.results or not isinstance(parts, list):
            self.add(whole)
            return
        ends = [n for n, (a, b) in enumerate(pairwise(read([p]).results for p in parts), 1) if a and not b]
        rounds = [read(parts[start:end]) for start, end in pairwise([0, *ends, len(parts)])]
        rounds[-1].usage = whole.usage
        self.add_as_one(rounds)

    def add_as_one(self, rounds: list[LoggedMessage]) -> None:
        """Adds several answers that the log has as one message."""
        for n, message in enumerate(rounds):
            self._messages -= n > 0
            self.add(message)

    def add_screen(self, image: str) -> None:
        """Adds a screenshot that the harness showed the model, apart from any result."""
        self._turns.append(DraftTurn("system", len(self.steps), None, images=[image]))

    def add_context(self, text: str, subagent: Subagent | None = None, role: str = "system") -> None:
        """Adds a system prompt or other input that is no message of the log, unless it repeats the last."""
        if text and (text, subagent) != self._context:
            self._context = text, subagent
            self._turns.append(DraftTurn(role, len(self.steps), subagent, texts=[text]))

    def subagent(self, call_id: str = "", name: str = "") -> Subagent:
        """A subagent whose turns are shown under the latest call with this id."""
        return Subagent(self._calls_by_id.get(call_id), name)

    def add_call(self, call: LoggedCall, response: Hashable, subagent: Subagent | None = None) -> Record:
        """Adds a call to the step of the `response`, and returns it as it stands in the record."""
        self._calls += 1
        check_calls(self._calls)
        own = self._response(response, "assistant", subagent)
        if own.step is None:
            own.step = {"step": len(self.steps) + 1, "calls": []}
            self.steps.append(own.step)
        written: Record = {"name": call.name, "arguments": call.arguments}
        if own.role == "user":
            written["by_user"] = True
        own.step["calls"].append(written)
        self.waiting.append(WaitingCall(call, written, subagent, own.time))
        if call.id:
            self._calls_by_id[call.id] = written
        return written

    def add_result(
        self, result: LoggedResult, subagent: Subagent | None = None, time: float | None = None
    ) -> Record | None:
        """Joins a result to its call by id; without one, by name and order. Gives the call, if one waits."""
        fitting = [one for one in self.waiting if one.logged.id == result.id] if result.id else []
        fitting = fitting or [
            one
            for one in self.waiting
            if not (result.id and one.logged.id)
            and result.name in ("", one.logged.name)
            and one.subagent is subagent
        ]
        if not fitting:
            return None
        call = self.likeliest([one.written for one in fitting])
        asked = next(one.time for one in fitting if one.written is call)
        if result.seconds is None and asked and time and time > asked:
            result = result._replace(seconds=time - asked)
        self.set_result(call, result)
        return call

    def likeliest(self, calls: list[Record]) -> Record:
        """The first of these calls in the latest step that has one, since some logs use an id twice."""
        if len(calls) == 1:
            return calls[0]
        known = set(map(id, calls))
        newest_first: Iterable[Record] = (call for step in reversed(self.steps) for call in step["calls"])
        return next(call for call in newest_first if id(call) in known)

    def set_result(self, call: Record, result: LoggedResult) -> None:
        self.waiting = [one for one in self.waiting if one.written is not call]
        call["result"] = result_text(result.content)
        if result.is_error is not None:
            call["is_error"] = result.is_error
        if result.seconds is not None:
            call["seconds"] = round(result.seconds, 3)

    def add_lone_result(self, text: str, subagent: Subagent | None = None, *, warn: bool = True) -> None:
        """Keeps a result that belongs to no call as a turn."""
        if warn:
            self.unread.add("result", "without a call kept only as text; calls may be missing", text)
        self._interrupt("tool", text, subagent)

    def add_usage(self, usage: Record) -> None:
        """Adds to the totals, from `read_usage`. A total that is never given is the sum over the turns."""
        for name, amount in usage.items():
            self._usage[name] = self._usage.get(name, 0) + amount

    def record(self, rest: Record | None = None, **fields: object) -> Record:
        """`rest` holds the file's own fields that have no native name. Empty `fields` are left out."""
        record: Record = {name: value for name, value in fields.items() if value not in (None, "")}
        record |= {"question": self.question, "steps": self.steps, "final_reply": self.reply}
        images = list(dict.fromkeys(self.images))
        turns = written_turns(self._turns, self.steps, self.question, self.reply, images)
        record |= filled(image=images[0] if len(images) == 1 else images, usage=self.totals(), turns=turns)
        own = {OWN_TURNS if name == "turns" and turns else name: v for name, v in (rest or {}).items()}
        return record | {name: value for name, value in own.items() if name not in record}

    def totals(self) -> Record:
        """The record's `usage` so far."""
        sums: Record = {}
        for turn in self._turns:
            for name, amount in turn.usage.items() if turn.role == "assistant" else ():
                if name != "seconds":
                    sums[name] = sums.get(name, 0) + amount
        return {name: round(amount, 9) for name, amount in (sums | self._usage).items()}

    def _number(self, subagent: Subagent | None) -> int | None:
        return self._messages if self._messages and self._is_numbered and not subagent else None

    def _response(self, key: Hashable, role: str, subagent: Subagent | None) -> DraftTurn:
        if key not in self._responses:
            self._turns.append(DraftTurn(role, len(self.steps), subagent, message=self._number(subagent)))
            self._responses[key] = self._turns[-1]
        return self._responses[key]

    def _add_response(self, message: LoggedMessage, key: Hashable, subagent: Subagent | None) -> None:
        own = self._response(key, message.role, subagent)
        own.take(message)
        if message.role == "user":
            self._reasoning = []
        else:
            self._reasoning += filter(None, map(str.strip, [*message.thoughts, message.text]))
            self.reply = self.reply if subagent else message.text or self.reply
        for call in message.calls:
            self.add_call(call, key, subagent)
        if own.step and self._reasoning:
            own.step["reasoning"] = "\n\n".join(filter(None, [own.step.get("reasoning"), *self._reasoning]))
            self._reasoning = []

    def _add_turn(self, message: LoggedMessage, subagent: Subagent | None) -> None:
        self._turns.append(DraftTurn(message.role, len(self.steps), subagent, message=self._number(subagent)))
        self._turns[-1].take(message)

    def _interrupt(self, role: str, text: str, subagent: Subagent | None) -> None:
        self._reasoning = []
        self._turns.append(DraftTurn(role, len(self.steps), subagent, [text], message=self._number(subagent)))
