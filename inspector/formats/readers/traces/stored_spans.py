"""A span as Langfuse and LangSmith store it: with the input and output of the function that it traced."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from inspector.formats.fields import Record, as_text, decoded, first, list_at, text_at
from inspector.formats.logs.items import SourceFile
from inspector.formats.logs.messages import (
    ROLES,
    LoggedCall,
    LoggedMessage,
    LoggedResult,
    error_flag,
    read_call,
    read_content,
    read_message,
)
from inspector.formats.logs.python_calls import python_calls
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.readers.frameworks.langchain import is_message, read_own_message
from inspector.formats.readers.openai.responses import read_item
from inspector.formats.readers.traces.otel_exports import read_span
from inspector.formats.readers.traces.otel_spans import TraceSpan

# Where the providers, the frameworks and people's own functions keep what was said.
_HOLDERS = """messages contents generations message new_message content output input prompt question query
    answer text kwargs args""".split()
_PROMPTS = ("system", "instructions", "system_instruction")
_TOOL_OUTPUT = {"content", "is_error", "isError", "structuredContent"}


@dataclass(eq=False)
class StoredSpan(TraceSpan):
    """What `given` and `returned` do not show is read from the OpenTelemetry attributes, if it has any."""

    stored_kind: str
    given: Any
    returned: Any
    tokens: Record
    origin: SourceFile

    @classmethod
    def of(
        cls, raw: Record, kind: str, given: Any, returned: Any, tokens: Record, origin: SourceFile
    ) -> "StoredSpan":
        """`raw` has the form of an OpenTelemetry span. `kind` is as in `TraceSpan.kind`."""
        own = {"given": _unquoted(given), "returned": _unquoted(returned), "tokens": tokens, "origin": origin}
        return cls(**vars(read_span(raw)), stored_kind=kind, **own)

    @cached_property
    def kind(self) -> str:
        return self.stored_kind or super().kind or ("" if self.parent else "agent")

    @property
    def instructions(self) -> str:
        said = first(self.given, *_PROMPTS) or first(first(self.given, "config"), *_PROMPTS)
        said = said or first(self.returned, "instructions")
        return read_content(first(said, "parts") or said).text or super().instructions

    @cached_property
    def usage(self) -> Record:
        reported = next((message.usage for message in reversed(self.outputs) if message.usage), {})
        return (reported or super().usage) | self.tokens

    @property
    def inputs(self) -> list[LoggedMessage]:
        return list(self._messages(self.given, "user")) or super().inputs

    @cached_property
    def outputs(self) -> list[LoggedMessage]:
        return list(self._messages(self.returned, "assistant")) or super().outputs

    @cached_property
    def request(self) -> LoggedCall:
        own, given = super().request, self.given
        inner = _literal(given["input"]) if isinstance(given, dict) and given.keys() == {"input"} else None
        arguments = inner if isinstance(inner, dict) else _literal(given)
        if text_at(arguments, "type") == "tool_call" and "args" in arguments:
            arguments = arguments["args"]
        id = own.id or (self._tool_message.id if self._tool_message else "")
        return LoggedCall(id, own.name, arguments if own.arguments is None else own.arguments)

    @property
    def answer(self) -> LoggedResult | None:
        own, output = super().answer, self._output
        if output is None or (own and output == {}):
            return own
        failed = self.error is not None or None
        if result := self._tool_message:
            return result._replace(is_error=failed or result.is_error)
        if list_at(output, "content") and output.keys() <= _TOOL_OUTPUT:
            return LoggedResult("", output["content"], failed or error_flag(output))
        return LoggedResult("", output, failed)

    @property
    def _output(self) -> Any:
        """LangSmith wraps whatever is no object."""
        is_wrapped = isinstance(self.returned, dict) and self.returned.keys() == {"output"}
        return self.returned["output"] if is_wrapped else self.returned

    @cached_property
    def _tool_message(self) -> LoggedResult | None:
        """LangChain's tools return a message, or a command whose update ends in one."""
        last = [self._output, *list_at(first(self._output, "update"), "messages")][-1]
        is_tools = first(last, "tool_call_id") or first(first(last, "kwargs"), "tool_call_id")
        return (
            next((one for said in self._messages(last, "tool") for one in said.results), None)
            if is_tools
            else None
        )

    def _messages(self, value: Any, role: str) -> Iterator[LoggedMessage]:
        """The messages in a request or an answer of any provider. `role` is that of a bare text."""
        if isinstance(value, str):
            yield from [LoggedMessage(role, [value])] * bool(value.strip())
        elif isinstance(value, list):
            if len(value) == 2 and value[0] in ("user", "human", "system", "ai", "assistant"):
                value = [{"role": value[0], "content": value[1]}]
            # Among others, a text is a message as Python prints it.
            for one in (one for one in value if len(value) == 1 or not isinstance(one, str)):
                yield from self._messages(one, role)
        elif not isinstance(value, dict):
            return
        elif is_message(value):
            yield read_own_message(value)
        elif text_at(value, "role") and not list_at(value, "choices"):
            yield from _chat_message(value)
        elif first(value, "toolName"):
            yield LoggedMessage(
                role, calls=[read_call(value | {"id": value.get("toolCallId"), "name": value["toolName"]})]
            )
        elif (kind := text_at(value, "type")).endswith(("_call", "_call_output")) or kind == "reasoning":
            yield from filter(None, [read_item(value, RecordBuilder(self.origin))])
        elif first(value, "tool_calls") or kind in ("tool_use", "image_url"):
            yield read_message({"role": role} | (value if "tool_calls" in value else {"content": [value]}))
        elif choices := list_at(value, "choices", "candidates"):
            yield from self._messages(choices[0], role)
        else:
            inner = (list(self._messages(value.get(key), role)) for key in _HOLDERS)
            yield from next(filter(None, inner), ())


def _chat_message(raw: Record) -> Iterator[LoggedMessage]:
    content = decoded(raw.get("content"))
    parts = content if isinstance(content, list) else [content]
    if parts and all(text_at(one, "type") == "function" and first(one, "function") for one in parts):
        # These are the model's calls, or in a prompt the tools that it was offered.
        if raw["role"] == "assistant":
            yield read_message(raw | {"content": None, "tool_calls": parts})
        return
    message = read_message(raw)
    if message.role not in ROLES and "additional_kwargs" in raw:
        # Langfuse's handler for LangChain.js writes a tool's name in place of its role.
        message = replace(
            message, role="tool", results=[LoggedResult("", raw.get("content"), name=raw["role"])]
        )
    yield message


def _unquoted(value: Any) -> Any:
    """Exports hold a value as it is, as its JSON, or as the JSON of that."""
    if isinstance(value, str) and value.startswith('"'):
        with suppress(ValueError):
            value = as_text(json.loads(value))
    return decoded(value)


def _literal(value: Any) -> Any:
    """LangChain hands its tracers a tool's arguments as Python prints them."""
    if isinstance(value := decoded(value), str) and value.startswith("{"):
        return next((call.arguments.get("0") for call in python_calls(f"f({value})")), value)
    return value
