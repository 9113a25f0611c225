"""Reads the GenAI or OpenInference attributes of an OpenTelemetry span."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from inspector.formats.fields import (
    Record,
    amount_at,
    as_text,
    as_time,
    decode_arguments,
    decoded,
    first,
    text_at,
)
from inspector.formats.logs.messages import (
    LoggedCall,
    LoggedMessage,
    LoggedResult,
    mcp_result,
    read_call,
    read_content,
    read_message,
    read_usage,
)
from inspector.formats.logs.python_calls import python_calls

_MODEL_OPERATIONS = ("chat", "generate_content", "text_completion", "call_llm")
# The conventions' names, then those of ADK, pydantic-ai, any-agent, Vercel, OpenLLMetry and OpenInference.
_TOOL_ARGUMENTS = """gen_ai.tool.call.arguments gcp.vertex.agent.tool_call_args tool_arguments
    gen_ai.tool.args gen_ai.tool.arguments gen_ai.tool.input ai.toolCall.args traceloop.entity.input
    input.value""".split()
_TOOL_RESULT = """gen_ai.tool.call.result gcp.vertex.agent.tool_response tool_response gen_ai.output.value
    gen_ai.tool.result gen_ai.tool.output ai.toolCall.result traceloop.entity.output output.value""".split()
_TOOL_NAME = ("gen_ai.tool.name", "ai.toolCall.name")
_HANDOFF = re.compile(r"(?:handoff to|agent_handoff|.* →) (.+?)(?:\.handoff)?")
_DEEPEST_KEY = 16
# What OpenInference writes in place of content that it is told to hide.
_HIDDEN = "__REDACTED__"


@dataclass(eq=False)
class TraceSpan:
    """One span. `start` and `end` are in whatever unit the exporter uses."""

    trace: str
    id: str
    parent: str
    name: str
    start: float
    end: float
    error: str | None
    attributes: dict[str, Any]
    """Nested at the dots of their keys."""
    events: list[tuple[str, dict[str, Any]]]

    def get(self, *keys: str) -> Any:
        return next((value for key in keys if (value := _dig(self.attributes, key)) is not None), None)

    @cached_property
    def kind(self) -> str:
        """`tool`, `model`, `agent`, or nothing for plumbing."""
        declared = str(self.get("openinference.span.kind") or "").upper()
        operation = self.get("gen_ai.operation.name")
        if (
            self.handoff_to
            or declared == "TOOL"
            or operation == "execute_tool"
            or (not operation and self.get(*_TOOL_NAME))
            or self.get("traceloop.span.kind") == "tool"
        ):
            return "tool"
        if declared == "LLM" or operation in _MODEL_OPERATIONS:
            return "model"
        if declared or operation:
            return "agent"
        return (
            "model" if self.get("gen_ai.prompt", "gen_ai.completion", "gen_ai.usage", "gen_ai.output") else ""
        )

    @cached_property
    def handoff_to(self) -> str:
        """The agent that takes over, if this is a handoff of the OpenAI Agents SDK."""
        target = self.get("gen_ai.handoff.to_agent", "gen_ai.agent.handoff.to_agent", "gen_ai.to_agent")
        if target is None and (found := _HANDOFF.fullmatch(self.name.strip())):
            is_handoff = self.get("openinference.span.kind") == "TOOL" or "handoff" in str(
                self.get("gen_ai.operation.name")
            )
            target = found[1] if is_handoff else None
        return as_text(target)

    @property
    def seconds(self) -> float | None:
        start, end = as_time(self.start), as_time(self.end)
        return round(end - start, 3) if start and end and end >= start else None

    @property
    def instructions(self) -> str:
        return read_content(decoded(self.get("gen_ai.system_instructions"))).text

    @cached_property
    def usage(self) -> Record:
        """The input tokens include the cached ones here."""
        counts = self.get("gen_ai.usage", "llm.token_count")
        own = (
            {n: v for n, v in counts.items() if not n.startswith("cache")} if isinstance(counts, dict) else {}
        )
        return read_usage(own, amount_at(self.get("llm.cost"), "total"))

    @property
    def inputs(self) -> list[LoggedMessage]:
        found = self.get("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", "ai.prompt.messages")
        found = found or first(decoded(self.get("gcp.vertex.agent.llm_request")), "contents")
        return _messages(found or self._logged("gen_ai.user.message", "content"), "user")

    @cached_property
    def outputs(self) -> list[LoggedMessage]:
        found = self.get("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
        if not found and (content := first(decoded(self.get("gcp.vertex.agent.llm_response")), "content")):
            found = [content]
        if not found and (said := self.get("gen_ai.output.value", "ai.response.text")):
            calls = [one for one in listed_items(said) if first(one, "tool.name")]
            asked = [{"name": one["tool.name"], "args": one.get("tool.args")} for one in calls]
            found = [{"tool_calls": asked} if asked else {"content": as_text(said)}]
        return _messages(found or self._logged("gen_ai.choice", "message"), "assistant")

    @cached_property
    def request(self) -> LoggedCall:
        name = self.get(*_TOOL_NAME, "tool.name", "traceloop.entity.name")
        name = name or self.name.removeprefix("execute_tool ")
        arguments = self.get(*_TOOL_ARGUMENTS)
        if arguments is None:
            arguments = next((one["content"] for one in self._logged("gen_ai.tool.message", "content")), None)
        call_id = self.get("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id") or ""
        arguments = decode_arguments(arguments)
        # Some frameworks record the Python call, of which only the keywords are the model's.
        if first(arguments, "args") == [] and isinstance(arguments.get("kwargs"), dict):
            arguments = arguments["kwargs"]
        name = str(name).strip()
        if self.handoff_to:
            # This is how that SDK names the tool that the model calls.
            name = "transfer_to_" + re.sub(r"[^a-z0-9_]", "_", self.handoff_to.lower())
        return LoggedCall(str(call_id), name, arguments)

    @property
    def answer(self) -> LoggedResult | None:
        result = self.get(*_TOOL_RESULT)
        if result is None:
            result = next((one["content"] for one in self._logged("gen_ai.choice", "message")), self.error)
        return None if result is None else mcp_result(self.request.id, result, self.error is not None or None)

    def _logged(self, event: str, key: str) -> list[dict[str, Any]]:
        return [{"content": decoded(fields.get(key))} for name, fields in self.events if name == event]


def nested_at_dots(flat: dict[str, Any]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for key, value in flat.items():
        *parents, last = key.split(".", _DEEPEST_KEY)
        node = tree
        for part in parents:
            if not isinstance(node.get(part), dict):
                node[part] = {}
            node = node[part]
        if value not in (None, _HIDDEN):
            node.setdefault(last, value)
    return tree


def _dig(tree: Any, key: str) -> Any:
    for part in key.split("."):
        tree = tree.get(part) if isinstance(tree, dict) else None
    return tree


def listed_items(value: Any) -> list[Any]:
    """A list, whether it is one, or spelt as JSON, or as the keys 0, 1, 2."""
    if isinstance(value := decoded(value), dict):
        return [value[key] for key in sorted(filter(str.isdecimal, value), key=lambda key: key.zfill(20))]
    return value if isinstance(value, list) else []


def _inner(item: Any, key: str) -> Any:
    """OpenInference puts each message, part and call under a key that says which it is."""
    return first(nested_at_dots(item), key) or item if isinstance(item, dict) else item


def _messages(found: Any, role: str) -> list[LoggedMessage]:
    if isinstance(found, str) and not isinstance(decoded(found), list):
        found = [{"content": found}]
    messages = []
    for item in listed_items(found):
        if isinstance(raw := _inner(item, "message"), dict):
            parts = [_inner(part, "message_content") for part in listed_items(raw.get("contents"))]
            calls = [_inner(call, "tool_call") for call in listed_items(raw.get("tool_calls"))]
            # A limit on the number of attributes can leave a call without its name.
            calls = [call for call in calls if text_at(first(call, "function") or call, "name")]
            content, own = parts or raw.get("content"), text_at(raw, "role") or role
            # Some instrumentations write a list of parts as its JSON.
            if own != "tool" and isinstance(spelt := decoded(content), list) and spelt:
                content = spelt if all(text_at(part, "type") for part in spelt) else content
            message = read_message(raw | {"role": own, "content": content, "tool_calls": calls})
            messages.append(_with_printed_calls(message))
    return messages


def _with_printed_calls(message: LoggedMessage) -> LoggedMessage:
    """One instrumentation of the OpenAI Agents SDK records a call as the text that Python prints for it."""
    for text in [text for text in message.texts if text.startswith("ResponseFunctionToolCall(")]:
        if printed := [call.arguments for call in python_calls(text) if call.arguments.get("name")]:
            message.calls += map(read_call, printed)
            message.texts.remove(text)
    return message
