"""Joins the `messages` of an Inspect AI sample with what only its `events` hold, such as subagents."""

from collections import deque
from typing import Any

from inspector.formats.fields import Record, amount_at, filled, first, list_at, text_at, time_at
from inspector.formats.limits import MAX_RECORD_BYTES, TOO_LARGE, LimitError
from inspector.formats.logs.messages import LoggedMessage, read_message
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.logs.turn_list import Subagent
from inspector.formats.readers.benchmarks.inspect_events import (
    AgentEvents,
    SampleEvents,
    answer_of,
    inspect_usage,
)

_ATTACHMENT = "attachment://"


class Attachments:
    """The long texts and images of a sample. Counts what it puts in, since one may be named many times."""

    def __init__(self, texts: Any) -> None:
        self._texts = texts if isinstance(texts, dict) else {}
        self._size = 0

    def resolve(self, value: Any) -> Any:
        if not self._texts:
            return value
        if isinstance(value, dict):
            return {key: self.resolve(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.resolve(item) for item in value]
        if not isinstance(value, str) or not value.startswith(_ATTACHMENT):
            return value
        text = text_at(self._texts, value.removeprefix(_ATTACHMENT)) or value
        self._size += len(text)
        if self._size > MAX_RECORD_BYTES:
            raise LimitError(TOO_LARGE)
        return text


class SampleConversation:
    """Adds one sample's messages to a record, with the calls that its final `messages` no longer show."""

    def __init__(self, builder: RecordBuilder, sample: Record, attachments: Attachments) -> None:
        self._builder, self._attachments, self._events = builder, attachments, SampleEvents(sample)
        self._shown: set[str] = set()
        """The ids of the messages that have a place."""
        self._nested_calls: set[str] = set()
        self._nested_agents: set[str] = set()
        self._subagents: dict[AgentEvents, Subagent | None] = {}
        self._submit = _submit_tool(self._events, text_at(sample.get("output"), "completion"), attachments)

    def add(self, messages: list[Any]) -> None:
        self._shown = {text_at(raw, "id") for raw in messages} - {""}
        kept = {key for raw in messages if first(raw, "role") == "assistant" for key in _keys(raw)}
        requests = deque(self._events.outer)
        answered = {key: request for request, _ in requests for key in _keys(answer_of(request))}
        self._subagents = {agent: None for request, agent in requests if kept & {*_keys(answer_of(request))}}
        waiting, number = {id(request) for request, _ in requests}, 0
        while number < len(messages):
            raw = messages[number]
            request = next((answered[key] for key in _keys(raw) if key in answered), None)
            if not request and (copied := self._count_copies(messages, number, answered)):
                number += copied
                continue
            while id(request) in waiting:
                waiting.discard(id(requests[0][0]))
                self._add_if_dropped(*requests.popleft(), kept)
            self._add_message(raw, request, None, with_results=False)
            number += 1
        for request, agent in requests:
            self._add_if_dropped(request, agent, kept)

    def _count_copies(self, messages: list[Any], start: int, answered: dict[str, Record]) -> int:
        """How many messages from here on a handoff copied from its subagent, whose own are already nested.

        A copy has the subagent's calls, or starts with its name in square brackets.
        """
        end, calls = start, set()
        for number in range(start, len(messages) if self._nested_agents else 0):
            raw = messages[number]
            if first(raw, "role") == "assistant":
                own = {text_at(call, "id") for call in list_at(raw, "tool_calls")}
                is_marked = self._read(raw).text.startswith(
                    tuple(f"[{name}]" for name in self._nested_agents)
                )
                is_copy = own <= self._nested_calls if own else is_marked
                if not is_copy or any(key in answered for key in _keys(raw)):
                    break
                end, calls = number + 1, own
            elif end == start:
                break
            elif text_at(raw, "tool_call_id") in calls:
                end = number + 1
        return end - start

    def _add_if_dropped(self, request: Record, agent: AgentEvents, kept: set[str]) -> None:
        """Compaction drops calls from `messages`, and an agent that runs on the side is never there."""
        answer = answer_of(request)
        tools = {text_at(call, "function") for call in list_at(answer, "tool_calls")}
        if kept & {*_keys(answer)} or (tools == {self._submit} and self._subagents.get(agent) is None):
            return
        if agent not in self._subagents and _makes_calls(agent):
            self._subagents[agent] = Subagent(None, agent.name) if agent.name else None
        if list_at(answer, "tool_calls") or self._subagents.get(agent):
            self._add_request(request, self._subagents.get(agent))

    def _add_request(self, request: Record, subagent: Subagent | None) -> None:
        inputs = self._events.inputs(request)
        last = max((n for n, raw in enumerate(inputs) if first(raw, "role") == "assistant"), default=-1)
        for number, raw in enumerate(inputs):
            role, name = text_at(raw, "role"), text_at(raw, "id")
            if role == "tool" and number > last:
                waiting = (one.logged.id for one in self._builder.waiting if one.subagent is subagent)
                if text_at(raw, "tool_call_id") in waiting:
                    self._builder.add_result(self._read(raw).results[0], subagent)
            elif subagent and name not in self._shown and (number > last or (name and role == "system")):
                self._add_message(raw, None, subagent, with_results=False)
        self._add_message({"role": "assistant"} | answer_of(request), request, subagent, with_results=True)

    def _add_message(
        self, raw: Any, request: Record | None, subagent: Subagent | None, with_results: bool
    ) -> None:
        message = self._read(raw)
        if request:
            output = request["output"]
            message.time = time_at(request, "timestamp")
            message.usage = inspect_usage(output.get("usage")) | filled(seconds=amount_at(output, "time"))
        if subagent and (name := text_at(raw, "id")):
            self._shown.add(name)
        self._builder.add(message, subagent=subagent)
        written = self._builder.steps[-1]["calls"] if message.calls and message.role == "assistant" else []
        for logged, call in zip(message.calls, written, strict=False):
            if not (tool := self._events.take_tool(logged.id)):
                continue
            if (seconds := amount_at(tool.raw, "working_time")) is not None:
                call["seconds"] = round(seconds, 3)
            if tool.inner.name or _makes_calls(tool.inner):
                self._add_subagent(tool.inner, Subagent(call, tool.inner.name))
            if with_results and not tool.raw.get("pending"):
                told = {"role": "tool", "content": tool.raw.get("result"), "error": tool.raw.get("error")}
                self._builder.set_result(call, self._read(told).results[0])

    def _add_subagent(self, agent: AgentEvents, subagent: Subagent) -> None:
        if _makes_calls(agent):
            self._nested_agents.add(agent.name)
        for request in agent.requests:
            self._add_request(request, subagent)
            self._nested_calls.update(
                text_at(call, "id") for call in list_at(answer_of(request), "tool_calls")
            )

    def _read(self, raw: Any) -> LoggedMessage:
        return read_message(self._attachments.resolve(raw))


def _submit_tool(events: SampleEvents, reply: str, attachments: Attachments) -> str | None:
    """The tool by which the agent handed in its reply. Inspect shows that as a message, not as a call."""
    calls = list_at(answer_of(events.outer[-1][0]), "tool_calls") if events.outer else []
    for call in calls:
        answer = text_at(attachments.resolve(first(call, "arguments")), "answer")
        if first(call, "function") == "submit" or (answer and attachments.resolve(reply).endswith(answer)):
            return text_at(call, "function")
    return None


def _makes_calls(agent: AgentEvents) -> bool:
    return any(list_at(answer_of(request), "tool_calls") for request in agent.requests)


def _keys(message: Any) -> list[str]:
    """What tells an answer of the model again: its own id, which old logs lack, and those of its calls."""
    names = [text_at(message, "id"), *(text_at(call, "id") for call in list_at(message, "tool_calls"))]
    return [name for name in names if name]
