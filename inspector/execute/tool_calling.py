"""The two ways to offer tools to a model: native tool calls, and JSON asked for in the prompt."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from inspector.chat.messages import ChatImage, ChatMessage, ChatReply, ToolRequest
from inspector.chat.replies import json_values
from inspector.core.jsontext import compact
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import Call, ToolSchema
from inspector.execute.tool_result import json_or_text
from inspector.formats.limits import MAX_NESTING, nesting

_SYSTEM_PROMPT = (
    "You solve a task with tools, in steps. The calls of one step run at the same time, so put independent "
    "calls in one step, and a call that needs another's result in a later one. Files stay in the work folder "
    "between steps; name them by relative paths. When you know the answer, give it in plain words."
)
_ANSWER_IN_A_BOX = (
    "Work the question out in numbered steps. End with `Final answer: \\boxed{...}`. Where there are "
    "options, the box holds only the letter of the right one."
)
_FORMAT = (
    'To call tools, write one JSON object: {"tool_calls": [{"name": "server/tool", "arguments": {...}}]}'
)
UNREADABLE = "That tool call could not be read."
_CALL_AGAIN = f"{UNREADABLE} Call the tool again, with one JSON object as its arguments."
_CALL_ATTEMPT = re.compile(
    r"""<tool_call|["']tool_calls["']\s*:|\{\s*["']name["'][^{}]*["'](arguments|parameters)["']"""
)
_WRAPPING = re.compile(r"```\w*|</?tool_calls?>")
_API_NAME_LENGTH = 64


@dataclass(frozen=True)
class ParsedReply:
    """What a reply asks for: calls, an attempt at calls that cannot be read, or neither."""

    plan: str = ""
    calls: tuple[Call, ...] = ()
    malformed: str = ""


def system_prompt(instructions: Mapping[str, str]) -> str:
    """`instructions` are the servers' own, by their names."""
    said = (f"The server {name} says of its tools:\n{text}" for name, text in instructions.items() if text)
    return "\n\n".join([_SYSTEM_PROMPT, *said])


def api_names(tools: Iterable[str]) -> dict[str, str]:
    """For each `server/tool`, a distinct name that model APIs accept."""
    plain = {tool: re.sub(r"[^A-Za-z0-9_-]", "_", tool.replace("/", "__")) for tool in tools}
    plain = {tool: name if re.match(r"[A-Za-z_]", name) else f"_{name}" for tool, name in plain.items()}
    uses = Counter(plain.values())
    return {
        tool: name
        if uses[name] == 1 and len(name) <= _API_NAME_LENGTH
        else f"{name[: _API_NAME_LENGTH - 9]}_{hashlib.sha256(ascii(tool).encode()).hexdigest()[:8]}"
        for tool, name in plain.items()
    }


class NativeToolCalling:
    """Tools in the request's `tools`, and calls in the reply's `tool_calls`."""

    def __init__(self, tools: Sequence[ToolSchema], prompt: str = _SYSTEM_PROMPT) -> None:
        self.recorded_prompt = prompt
        names = api_names(tool.name for tool in tools)
        self._tools = {api: tool for tool, api in names.items()}
        self.offered: Sequence[ToolSchema] = [tool.replace(name=names[tool.name]) for tool in tools]

    def opening_messages(self) -> list[ChatMessage]:
        return [ChatMessage("system", self.recorded_prompt)]

    def read(self, reply: ChatReply) -> ParsedReply:
        calls = tuple(
            Call(name=self._tool(request.name), arguments=_arguments(request.arguments))
            for request in reply.requests
        )
        if any(call.name and isinstance(call.arguments, dict) for call in calls):
            return ParsedReply(reply.text, calls)
        if calls:
            return ParsedReply(
                reply.text, malformed="\n".join(f"{r.name}({r.arguments})" for r in reply.requests)
            )
        return ParsedReply(malformed=reply.text if _CALL_ATTEMPT.search(reply.text) else "")

    def _tool(self, api_name: str) -> str:
        return self._tools.get(api_name) or api_name.replace("__", "/", 1)

    def next_messages(
        self, reply: ChatReply, parsed: ParsedReply, results: list[str], images: tuple[ChatImage, ...]
    ) -> list[ChatMessage]:
        """The reply as it came, followed by its calls' results, or by a correction if it was malformed."""
        if not reply.requests:
            return [reply.as_message(), ChatMessage("user", _CALL_AGAIN)]
        has_distinct_ids = len({request.id for request in reply.requests}) == len(reply.requests)
        requests = tuple(
            _acceptable(request, request.id if has_distinct_ids else f"call{n:05}")
            for n, request in enumerate(reply.requests)
        )
        results = [_CALL_AGAIN] * len(requests) if parsed.malformed else results
        messages = [replace(reply, requests=requests).as_message()]
        messages += [
            ChatMessage("tool", text, request_id=r.id) for r, text in zip(requests, results, strict=True)
        ]
        # A tool message cannot hold an image.
        return messages + (
            [ChatMessage("user", "The images from those calls, in order.", images)] if images else []
        )


class NoToolCalling(NativeToolCalling):
    """No tools: the first reply is the answer."""

    def __init__(self, tools: Sequence[ToolSchema], prompt: str) -> None:
        super().__init__((), _ANSWER_IN_A_BOX)

    def read(self, reply: ChatReply) -> ParsedReply:
        return ParsedReply()


class PromptedToolCalling:
    """Tools listed in the system prompt, and calls written as JSON in the reply's text."""

    offered: Sequence[ToolSchema] = ()

    def __init__(self, tools: Sequence[ToolSchema], prompt: str = _SYSTEM_PROMPT) -> None:
        self._tools, self._prompt = list(tools), prompt
        # The list of tools would repeat in every record.
        self.recorded_prompt = self._with_tools(f"[{counted(len(tools), 'tool')}, left out of the record]")

    def opening_messages(self) -> list[ChatMessage]:
        listed = "\n".join(
            f"{tool.name}: {tool.description} Arguments: {compact(_without_titles(tool.input_schema))}"
            for tool in self._tools
        )
        messages = [ChatMessage("system", self._with_tools(listed))]
        # Small models follow worked examples where they ignore instructions.
        for tool, example in zip(self._tools[:1] + self._tools[-1:], ("abc", "xyz"), strict=False):
            required = tool.input_schema.get("required")
            arguments = dict.fromkeys(map(str, required if isinstance(required, list) else ()), example)
            given = " and ".join(f'{name} "{value}"' for name, value in arguments.items()) or "no arguments"
            messages += [
                ChatMessage("user", f"Only to show the format: call {tool.name} with {given}."),
                ChatMessage(
                    "assistant", json.dumps({"tool_calls": [{"name": tool.name, "arguments": arguments}]})
                ),
            ]
        return messages

    def read(self, reply: ChatReply) -> ParsedReply:
        text, calls, plan, at = reply.text, [], "", 0
        for start, end, value in json_values(text):
            if isinstance(value, dict) and value.get("tool_calls") == []:
                return ParsedReply()
            if found := _calls_in(value):
                calls += found
                plan, at = plan + text[at:start], end
        if calls:
            return ParsedReply(_WRAPPING.sub("", plan + text[at:]).strip(), tuple(calls))
        return ParsedReply(malformed=text if _CALL_ATTEMPT.search(text) else "")

    def next_messages(
        self, reply: ChatReply, parsed: ParsedReply, results: list[str], images: tuple[ChatImage, ...]
    ) -> list[ChatMessage]:
        # A native call would need a tool message, which this form never sends.
        reply = replace(reply, requests=())
        if parsed.malformed:
            return [reply.as_message(), ChatMessage("user", f"{UNREADABLE} {_FORMAT}")]
        listed = "\n\n".join(
            f"Result of {c.name}:\n{text}" for c, text in zip(parsed.calls, results, strict=True)
        )
        return [reply.as_message(), ChatMessage("user", listed, images)]

    def _with_tools(self, listed: str) -> str:
        return f"{self._prompt}\n\nThe tools:\n{listed}\n\n{_FORMAT}"


ToolCalling = NativeToolCalling | PromptedToolCalling


def _acceptable(request: ToolRequest, call_id: str) -> ToolRequest:
    """Endpoints refuse a history with a broken name or broken arguments, even ones that they returned."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", request.name)[:_API_NAME_LENGTH] or "unnamed"
    return ToolRequest(
        call_id, name, request.arguments if isinstance(json_or_text(request.arguments), dict) else "{}"
    )


def _arguments(written: Any) -> Any:
    """A call's arguments as an object, or as the written text if that is no object."""
    if written is None or (isinstance(written, str) and written.strip() in ("", "null")):
        return {}
    text = written if isinstance(written, str) else json.dumps(written, ensure_ascii=False)
    value = json_or_text(text)
    if not isinstance(value, dict):
        return text
    # Readers decode a string that holds an object, and refuse the whole file if it is nested too deep.
    return value if nesting(value) < MAX_NESTING // 2 else f"nested too deep: {text}"


def _calls_in(value: Any) -> list[Call]:
    wrapped = isinstance(value, dict) and "tool_calls" in value
    value = value["tool_calls"] if wrapped else value
    calls = []
    for item in value if isinstance(value, list) else [value]:
        item = item.get("function", item) if isinstance(item, dict) else None
        if not isinstance(item, dict) or not isinstance(name := item.get("name"), str):
            continue
        # Outside `tool_calls`, an object with a name alone is more likely part of the answer.
        if wrapped or item.keys() & {"arguments", "parameters"}:
            calls.append(
                Call(name=name.strip(), arguments=_arguments(item.get("arguments", item.get("parameters"))))
            )
    return calls


def _without_titles(schema: Any) -> Any:
    """Without the generated titles, which cost tokens and say nothing."""
    if isinstance(schema, dict):
        noise = {key for key in ("title", "$schema") if isinstance(schema.get(key), str)}
        return {key: _without_titles(value) for key, value in schema.items() if key not in noise}
    return [_without_titles(item) for item in schema] if isinstance(schema, list) else schema
