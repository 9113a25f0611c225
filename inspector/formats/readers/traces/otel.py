"""OpenTelemetry traces with GenAI or OpenInference spans. One trace is a trajectory."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from msgspec.structs import replace

from inspector.formats.fields import Record, as_text, as_time, filled
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import LoggedCall, LoggedMessage
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.logs.turn_list import Subagent
from inspector.formats.native.m3bench import LACKS_CONTENT
from inspector.formats.readers.traces.otel_exports import raw_spans, read_span
from inspector.formats.readers.traces.otel_spans import TraceSpan
from inspector.formats.readers.traces.otel_tree import SpanTree

# Google's ADK adds a span of this name beside those of parallel calls.
_MERGED = "(merged"
_WITHOUT_CONTENT = (
    "without messages or arguments, so the diagnosis asks about those. To record them, run the agent with "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY and "
    "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental; for ADK also "
    "ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS=true, and for OpenInference no OPENINFERENCE_HIDE_* variable"
)


def recognises(value: Any, origin: SourceFile) -> bool:
    return any(read_span(raw).trace for raw in raw_spans(value))


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    return read_traces(items, origin, lambda value: map(read_span, raw_spans(value)), _WITHOUT_CONTENT)


def read_traces(
    items: Iterable[JsonItem], origin: SourceFile, spans_in: Callable[[Any], Iterable[TraceSpan]], advice: str
) -> Iterator[JsonItem]:
    """A record for each trace. `advice` ends the warning about traces that lack content."""
    traces: dict[str, dict[str, TraceSpan]] = defaultdict(dict)
    lines: dict[str, int] = {}
    for value, line in items:
        with origin.at(line):
            for span in spans_in(value):
                traces[span.trace][span.id] = span
                lines.setdefault(span.trace, line)
    for trace, spans in traces.items():
        if any(span.kind for span in spans.values()):
            with origin.at(lines[trace]):
                record = _TraceReader(spans, origin).record(trace)
                if LACKS_CONTENT in record:
                    origin.unread.add("trace", advice, trace)
                yield JsonItem(record, lines[trace])


class _TraceReader:
    """Reads one trace: calls from the model's spans, results from the tools' spans or the next prompt."""

    def __init__(self, spans: dict[str, TraceSpan], origin: SourceFile) -> None:
        self._tree, self._builder = SpanTree(spans), RecordBuilder(origin, numbered=False)
        self._unrun: list[tuple[LoggedCall, Record]] = []
        self._said_until = 0.0
        self._inputs: set[tuple[Subagent | None, str, str]] = set()
        self._calls: dict[TraceSpan, Record] = {}
        """For each span of a tool, its call."""
        self._subagents: dict[TraceSpan, Subagent] = {}
        self._steps: dict[TraceSpan | None, tuple[TraceSpan, float]] = {}
        """For each agent, the span that began its latest step, and when that step's calls end."""
        models = [span for span in self._tree.spans if span.kind == "model"]
        self._speaking = self._tree.one_for_each_request([span for span in models if span.outputs])
        self._counting = self._tree.one_for_each_request([span for span in models if span.usage])
        self._has_models = bool(models)
        self._has_failed = bool(models) and all(span.error is not None for span in models)
        self._all_in_tools = bool(models) and all(map(self._tree.running_tool, models))

    def record(self, trace: str) -> Record:
        builder = self._builder
        for span in self._tree.spans:
            if span.kind == "model":
                self._add_inputs(span)
                self._steps[self._tree.running_tool(span)] = span, math.inf
                if span in self._speaking:
                    self._add_outputs(span)
                if span in self._counting:
                    builder.add_usage(span.usage)
            elif span.kind == "tool" and not span.request.name.startswith(_MERGED):
                self._add_tool(span)
        for span in (span for span in self._tree.spans if span.kind == "agent"):
            if not (self._has_models or builder.steps) and any(message.calls for message in span.outputs):
                # Only the root was exported, and its output is the whole conversation.
                for message in span.outputs:
                    builder.add(message)
            asked = next((message.text for message in span.inputs if message.role == "user"), "")
            builder.question = builder.question or asked or as_text(span.get("input.value"))
            said = next((message.text for message in reversed(span.outputs)), "")
            builder.reply = builder.reply or said or as_text(span.get("output.value"))
        is_bare = any(
            call and call["arguments"] is None and not span.handoff_to for span, call in self._calls.items()
        )
        is_mute = self._has_models and not (self._speaking or builder.reply) and not self._has_failed
        return builder.record({LACKS_CONTENT: True} if is_bare or is_mute else None, id=trace)

    def _subagent(self, span: TraceSpan) -> Subagent | None:
        """A model that only ever runs inside a tool, as in an MCP server's trace, is the main agent."""
        tool = self._tree.running_tool(span)
        if tool is None or self._all_in_tools:
            return None
        if tool not in self._subagents:
            self._subagents[tool] = Subagent(self._calls.get(tool), as_text(self._tree.agent_name(span)))
        return self._subagents[tool]

    def _add_inputs(self, span: TraceSpan) -> None:
        """A prompt repeats all that went before, so only what is new in it is taken."""
        builder, subagent, inputs = self._builder, self._subagent(span), span.inputs
        start = max((n for n, message in enumerate(inputs) if message.role == "assistant"), default=0)
        for number, message in enumerate([LoggedMessage("system", [span.instructions]), *inputs], -1):
            role, text = message.role, message.text
            if role not in ("system", "developer", "user") or (subagent, role, text) in self._inputs:
                continue
            if role == "user" and not builder.question and not subagent:
                builder.add(LoggedMessage(role, message.texts, images=message.images))
            elif role != "user" or number >= start:
                builder.add_context(text, subagent, role)
            self._inputs.add((subagent, role, text))
        for result in (result for message in inputs[start:] for result in message.results):
            if result.id or result.name or start:
                builder.add_result(result, subagent)

    def _add_outputs(self, span: TraceSpan) -> None:
        builder, subagent = self._builder, self._subagent(span)
        # Two instrumentations side by side report one call twice, at the same time.
        known = [one.logged for one in builder.waiting if one.logged.id and span.start < self._said_until]
        self._said_until = span.end
        for message in span.outputs:
            self._unrun += [
                (call, builder.add_call(call, span, subagent)) for call in message.calls if call not in known
            ]
            usage = span.usage | filled(seconds=span.seconds)
            said = replace(
                message, role="assistant", calls=[], images=[], time=as_time(span.start), usage=usage
            )
            builder.add(said, span, subagent)

    def _add_tool(self, span: TraceSpan) -> None:
        builder, request, above = self._builder, span.request, self._tree.enclosing(span)
        is_repeat = above and above.kind == "tool" and above.request.name == request.name
        if is_repeat and above and request.arguments in (None, above.request.arguments):
            self._calls[span] = self._calls.get(above, {})
            return
        if fitting := self._requests_for(span):
            call = builder.likeliest(fitting)
            self._unrun = [pair for pair in self._unrun if pair[1] is not call]
            if call["arguments"] is None and isinstance(request.arguments, dict):
                call["arguments"] = request.arguments
        elif not (call := self._reported_beside(span)):
            # With no span of the model to go by, calls that overlap in time are one step.
            agent = self._tree.running_tool(span)
            began, until = self._steps.get(agent, (span, span.end))
            self._steps[agent] = (began, max(until, span.end)) if span.start < until else (span, span.end)
            call = builder.add_call(request, self._steps[agent][0], self._subagent(span))
        self._calls[span] = call
        if answer := span.answer:
            builder.set_result(call, answer._replace(seconds=span.seconds))

    def _requests_for(self, span: TraceSpan) -> list[Record]:
        """The calls that the model asked for, and that this span of a tool may be the run of."""
        request = span.request
        named = [(asked, call) for asked, call in self._unrun if asked.name == request.name]
        found = (
            [call for asked, call in self._unrun if request.id and asked.id == request.id]
            or [call for asked, call in named if asked.arguments == request.arguments]
            or [call for _, call in named]
        )
        # A handoff's tool can be given any name. It runs after the other calls of its step.
        if (
            span.handoff_to
            and not found
            and self._unrun
            and self._unrun[-1][1] in self._builder.steps[-1]["calls"]
        ):
            return [self._unrun[-1][1]]
        return found

    def _reported_beside(self, span: TraceSpan) -> Record:
        """The call, if another instrumentation has just reported the same run of the tool."""
        for earlier in islice(reversed(self._calls), 8):
            is_other_source = earlier.name != span.name or (
                span.request.id and earlier.request.id == span.request.id
            )
            is_same = earlier.request.name == span.request.name and (
                span.handoff_to or earlier.request.arguments == span.request.arguments
            )
            if is_other_source and is_same and span.start <= earlier.end:
                return self._calls[earlier]
        return {}
