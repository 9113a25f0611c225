"""Indexes the `events` of an Inspect AI sample: each request to a model, and the tool call that it ran in."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import Any

from inspector.formats.fields import Record, amount_at, count_at, filled, first, list_at, text_at

_SCORING = ("scorer", "scorers")


@dataclass(eq=False)
class AgentEvents:
    """The requests to a model that one agent made, in order."""

    name: str = ""
    requests: list[Record] = field(default_factory=list)


@dataclass
class ToolEvent:
    """One run of a tool, with the requests to a model that were made inside it."""

    raw: Record
    inner: AgentEvents = field(default_factory=AgentEvents)


class SampleEvents:
    """A sample's events, in the flat layout with spans or in the older nested one. Scorers are left out."""

    def __init__(self, sample: Record) -> None:
        self.outer: list[tuple[Record, AgentEvents]] = []
        """The requests that were made outside any tool, each with its agent."""
        self._tools: dict[str, deque[ToolEvent]] = defaultdict(deque)
        self._pool = list_at(sample.get("events_data"), "messages") or list_at(sample, "message_pool")
        self._main = AgentEvents()
        self._agents: dict[str, AgentEvents | None] = {}
        """For each span, the agent that runs in it. None within a scorer."""
        self._in_tools: set[AgentEvents] = set()
        self._open_tools: dict[str, AgentEvents] = {}
        self._walk(list_at(sample, "events"), self._main)

    def take_tool(self, call_id: str) -> ToolEvent | None:
        """Some providers give each call of a function the same id, so the events are handed out in order."""
        return self._tools[call_id].popleft() if self._tools.get(call_id) else None

    def inputs(self, request: Record) -> list[Any]:
        """The messages that the model was sent. Newer logs keep each once, and refer to ranges of them."""
        ranges = [one for one in list_at(request, "input_refs") if isinstance(one, list) and len(one) == 2]
        whole = [(start, end) for start, end in ranges[: len(self._pool)] if type(start) is type(end) is int]
        return list_at(request, "input") or [one for start, end in whole for one in self._pool[start:end]]

    def _walk(self, events: list[Any], around: AgentEvents) -> None:
        for event in events:
            kind, agent = text_at(event, "event"), self._agents.get(text_at(event, "span_id"), around)
            if kind == "step" and text_at(event, "type") in _SCORING:
                return
            if kind == "span_begin":
                self._begin(event, self._agents.get(text_at(event, "parent_id"), around))
            elif agent is None:
                continue
            elif kind == "model" and answer_of(event):
                agent.requests.append(event)
                if agent not in self._in_tools:
                    self.outer.append((event, agent))
            elif kind == "tool":
                self._run(event)
            elif kind == "subtask":
                self._walk(list_at(event, "events"), agent)

    def _begin(self, span: Record, above: AgentEvents | None) -> None:
        kind, name, agent = text_at(span, "type"), text_at(span, "name"), above
        if above is None or kind in _SCORING:
            agent = None
        elif kind == "tool":
            agent = self._open_tools[name] = AgentEvents()
            self._in_tools.add(agent)
        elif kind == "agent" and above in self._in_tools:
            above.name = above.name or name
        elif kind == "agent":
            agent = AgentEvents(name)
        self._agents[text_at(span, "id") or "no id"] = agent

    def _run(self, event: Record) -> None:
        """A tool's span begins just before its event."""
        tool = ToolEvent(event, self._open_tools.pop(text_at(event, "function"), AgentEvents()))
        tool.inner.name = text_at(event, "agent")
        self._in_tools.add(tool.inner)
        self._tools[text_at(event, "id")].append(tool)
        self._walk(list_at(event, "events"), tool.inner)


def answer_of(request: Record) -> Any:
    """The message with which the model answered."""
    message = first(next(iter(list_at(request.get("output"), "choices")), None), "message")
    return message if isinstance(message, dict) else None


def inspect_usage(raw: Any) -> Record:
    """Since version 0.3.184 `input_tokens` leaves out the cached ones. The total tells whether it does."""
    own, output, total = (count_at(raw, f"{name}_tokens") for name in ("input", "output", "total"))
    cached = sum(count_at(raw, f"input_tokens_cache_{name}") or 0 for name in ("read", "write"))
    if own is not None and cached:
        beyond = None if total is None else total - own - (output or 0)
        is_included = (
            cached <= own and beyond != cached and beyond in (0, count_at(raw, "reasoning_tokens") or 0)
        )
        own += 0 if is_included else cached
    return filled(input_tokens=own, output_tokens=output, cost=amount_at(raw, "total_cost"))
