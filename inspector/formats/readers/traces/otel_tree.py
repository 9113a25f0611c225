"""How the spans of one trace relate: which report the same request, and which belong to a subagent."""

from bisect import bisect_right
from collections import defaultdict
from typing import Any

from inspector.formats.logs.messages import LoggedCall
from inspector.formats.readers.traces.otel_spans import TraceSpan

_MOST_COMPARED = 64


class SpanTree:
    """The spans of one trace. `spans` has those of models, tools and agents, by their start."""

    def __init__(self, by_id: dict[str, TraceSpan]) -> None:
        self._by_id = by_id
        self.spans = sorted(
            (span for span in by_id.values() if span.kind), key=lambda span: (span.start, span.kind == "tool")
        )
        self._tools = [span for span in self.spans if span.kind == "tool"]
        self._above: dict[tuple[TraceSpan, tuple[str, ...]], TraceSpan | None] = {}

    def enclosing(self, span: TraceSpan, kinds: tuple[str, ...] = ("model", "tool")) -> TraceSpan | None:
        """The nearest span of these kinds above this one."""
        passed: dict[TraceSpan, None] = {span: None}
        found = self._by_id.get(span.parent)
        while found and found not in passed and found.kind not in kinds:
            passed[found] = None
            found = (
                self._above[found, kinds] if (found, kinds) in self._above else self._by_id.get(found.parent)
            )
        found = None if found in passed else found
        self._above |= {(one, kinds): found for one in passed}
        return found

    def running_tool(self, span: TraceSpan) -> TraceSpan | None:
        """The tool's span in which a subagent runs; None for the main agent."""
        if tool := self.enclosing(span, ("tool",)):
            return tool
        # Some instrumentations hang a subagent's span beside the tool's. Then only the times tell.
        if not (agent := self.enclosing(span, ("agent",))):
            return None
        last = bisect_right(self._tools, agent.start, key=lambda tool: tool.start)
        around = [
            tool
            for tool in self._tools[max(last - _MOST_COMPARED, 0) : last]
            if tool.start < agent.start < agent.end < tool.end
            and self.enclosing(tool, ("agent",)) is not agent
            and not tool.handoff_to
        ]
        return min(around, key=lambda tool: tool.end, default=None)

    def agent_name(self, span: TraceSpan) -> Any:
        agent = self.enclosing(span, ("agent",))
        return agent and agent.get("gen_ai.agent.name", "agent.name", "graph.node.id")

    def one_for_each_request(self, spans: list[TraceSpan]) -> set[TraceSpan]:
        """Each layer of a framework, and each instrumentation beside it, may report the same request."""
        outer: set[TraceSpan] = set()
        for span in spans:
            above = self.enclosing(span)
            while above and above.kind == "model" and above not in outer:
                outer.add(above)
                above = self.enclosing(above)
        kept: dict[TraceSpan | None, list[TraceSpan]] = defaultdict(list)
        for span in (span for span in spans if span not in outer):
            own = kept[self.enclosing(span, ("tool",))]
            twin = next((one for one in own[-_MOST_COMPARED:] if _is_same_request(one, span)), None)
            if twin is None:
                own.append(span)
            elif len(_calls(span)) > len(_calls(twin)):
                own[own.index(twin)] = span
        return {span for own in kept.values() for span in own}


def _is_same_request(earlier: TraceSpan, later: TraceSpan) -> bool:
    """They overlap in time, and agree in whichever of response id, tokens and answer both report."""
    if later.start >= earlier.end:
        return False
    # Some instrumentations drop the ids of calls. Then the arguments tell two calls apart.
    by_id = all(call.id for call in (*_calls(earlier), *_calls(later)))
    marks = zip(_marks(earlier, by_id), _marks(later, by_id), strict=True)
    both = [(one, other) for one, other in marks if one and other]
    return bool(both) and all(one == other for one, other in both)


def _marks(span: TraceSpan, by_id: bool) -> tuple[Any, ...]:
    return (
        span.get("gen_ai.response.id"),
        span.usage.get("input_tokens"),
        span.usage.get("output_tokens"),
        [(call.name, call.id if by_id else call.arguments) for call in _calls(span)],
        _text(span),
    )


def _calls(span: TraceSpan) -> list[LoggedCall]:
    return [call for message in span.outputs for call in message.calls]


def _text(span: TraceSpan) -> str:
    """Only a span without tokens or calls is told by its text, which instrumentations spell differently."""
    has_more = span.usage or _calls(span)
    return "" if has_more else "".join(message.text for message in span.outputs)
