"""The rollouts of OpenAI's Codex: Responses items, between events that describe them again."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import (
    Record,
    amount_at,
    count_at,
    decode_arguments,
    decoded,
    first,
    list_at,
    require,
    text_at,
    time_at,
)
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import (
    LoggedCall,
    LoggedMessage,
    LoggedResult,
    error_flag,
    read_content,
    read_usage,
)
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.readers.openai.responses import read_item

_LINES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted", "world_state")
_BOOKKEEPING = ("ghost_snapshot", "compaction", "compaction_summary")
# The events that say how a tool's run ended, and the items that do so in newer releases.
_TOOL_RUNS = ("exec_command_end", "mcp_tool_call_end", "patch_apply_end", "dynamic_tool_call_response")
_TOOL_ITEMS = ("CommandExecution", "McpToolCall", "FileChange", "DynamicToolCall")
# What Codex sends in the user's name: AGENTS.md, or one element such as <environment_context>.
_CONTEXT = re.compile(
    r"\s*(# AGENTS\.md instructions.*|<([a-z]{1,20}_[a-z_]{1,30}|skill)\b.*</\2>)\s*", re.DOTALL
)
_IMAGE_MARK = re.compile(r"<image( name=[^>]*)?>|</image>")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)$", re.MULTILINE)
# How Codex answers a call that it could not or may not finish. No exit code or event marks these.
_NOT_RUN = re.compile(
    r"(apply_patch verification|exec_command|write_stdin) failed\b|(patch|exec command) rejected\b"
    r"|failed to parse function arguments:|unsupported (custom tool )?call:|(Wall time: .*\n)?aborted by user"
)


def recognises(value: Any, origin: SourceFile) -> bool:
    if text_at(value, "type") in _LINES:
        return isinstance(value.get("payload"), dict)
    return text_at(value, "record_type") == "state" or _is_old_header(value)


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    rollout, start = _Rollout(RecordBuilder(origin, numbered=False)), 0
    for value, line in items:
        with origin.at(line):
            rollout.add(value)
            start = start or line
    if start:
        yield JsonItem(rollout.builder.record(id=rollout.id), start)


def _is_old_header(value: Any) -> bool:
    """Before September 2025 a rollout was this line, and then bare items."""
    fields = {"id", "timestamp", "instructions"}
    return isinstance(value, dict) and fields <= value.keys() <= {*fields, "git"}


class _Rollout:
    """One rollout while it is being read."""

    def __init__(self, builder: RecordBuilder) -> None:
        self.builder, self.id = builder, ""
        self._response = 0
        self._is_answering = False
        self._tokens_so_far: Any = None
        self._calls: dict[str, Record] = {}

    def add(self, line: Any) -> None:
        require(line, dict, "a line")
        kind, payload = text_at(line, "type"), line.get("payload")
        if kind == "session_meta" or _is_old_header(line):
            self._add_header(payload or line)
        elif kind == "event_msg":
            self._add_event(payload)
        elif kind == "compacted":
            self.builder.add_context(text_at(payload, "message"))
        elif kind == "response_item" or (payload is None and "record_type" not in line):
            self._add_item(payload or line, time_at(line, "timestamp"))
        elif kind not in _LINES:
            self.builder.unread.event(kind, line)

    def _add_header(self, header: Any) -> None:
        """A fork has its parent's header after its own."""
        if not self.id:
            self.id = text_at(header, "id")
            self.builder.add_context(text_at(first(header, "base_instructions"), "text"))

    def _add_item(self, item: Any, time: float | None) -> None:
        if text_at(item, "type") in _BOOKKEEPING:
            return
        message = _message(item, self.builder)
        if message is None:
            return
        if message.role == "user":
            for text in filter(_CONTEXT.fullmatch, message.texts):
                self.builder.add_context(text)
            message.texts = [
                t for t in message.texts if not (_CONTEXT.fullmatch(t) or _IMAGE_MARK.fullmatch(t))
            ]
        self._response += message.role == "assistant" and not self._is_answering
        self._is_answering, message.time = message.role == "assistant", time
        self.builder.add(message, self._response)
        if message.calls:
            self._calls[message.calls[0].id] = self.builder.steps[-1]["calls"][-1]
        # A hosted tool's result comes within the answer, so what follows it builds on it.
        if text_at(item, "type") == "web_search_call" or (message.role == "assistant" and message.results):
            self._is_answering = False

    def _add_event(self, event: Any) -> None:
        kind = text_at(event, "type")
        if kind == "token_count":
            # Codex repeats the last count with every update of the rate limits.
            total = first(event.get("info"), "total_token_usage")
            if total and total != self._tokens_so_far:
                self._tokens_so_far, self._is_answering = total, False
                self._add_usage(read_usage(first(event["info"], "last_token_usage")))
        elif kind == "error":
            self.builder.add_context(f"Codex reported an error: {text_at(event, 'message')}")
        elif kind == "user_message":
            # This is what the user typed, even if it looks like something that Codex sends.
            self.builder.question = self.builder.question or text_at(event, "message")
        elif kind in _TOOL_RUNS:
            self._add_tool_run(event, text_at(event, "call_id"))
        elif kind == "item_completed" and text_at(event.get("item"), "type") in _TOOL_ITEMS:
            self._add_tool_run(event["item"], text_at(event["item"], "id"))
        elif "call" in kind and first(event, "call_id", "callId") is None:
            self.builder.unread.event(kind, event)

    def _add_tool_run(self, run: Record, id: str) -> None:
        if (call := self._calls.get(id)) is None:
            self.builder.unread.add("tool run", "not counted for lack of a call by the model", run)
        elif _has_failed(run):
            call["is_error"] = True

    def _add_usage(self, usage: Record) -> None:
        self.builder.add_usage(usage)
        self.builder.add(LoggedMessage("assistant", usage=usage), self._response)


def _message(item: Any, builder: RecordBuilder) -> LoggedMessage | None:
    kind, id = text_at(item, "type"), text_at(item, "call_id")
    if kind == "agent_message":
        texts = [text_at(part, "text") for part in list_at(item, "content")]
        return LoggedMessage("user", texts, name=text_at(item, "author"))
    if kind == "tool_search_output":
        return LoggedMessage("tool", results=[LoggedResult(id, item.get("tools"))])
    if kind.endswith("_call_output"):
        return LoggedMessage("tool", results=[_result(id, item.get("output"))])
    if kind == "tool_search_call":
        call = LoggedCall(id, "tool_search", decode_arguments(item.get("arguments")))
        return LoggedMessage("assistant", calls=[call])
    if kind == "custom_tool_call" and isinstance(text := decode_arguments(item.get("input")), str):
        # Such a tool, like apply_patch, takes free text.
        item = item | {"input": {"input": text}}
    if (message := read_item(item, builder)) and message.calls and (space := text_at(item, "namespace")):
        # An MCP server's namespace is the start of the name that earlier releases log.
        prefix = f"{space.removesuffix('__')}__" if space.startswith("mcp__") else f"{space}/"
        message.calls = [call._replace(name=prefix + call.name) for call in message.calls]
    return message


def _result(id: str, output: Any) -> LoggedResult:
    """A command's exit code is in the first lines of its output, or in JSON around it."""
    if isinstance(output, dict) and "success" in output:
        return LoggedResult(id, output.get("content"), output["success"] is False or None)
    details = first(wrapped := decoded(output), "metadata")
    if (code := count_at(details, "exit_code")) is not None:
        return LoggedResult(
            id, first(wrapped, "output"), code != 0, seconds=amount_at(details, "duration_seconds")
        )
    heading = read_content(output).text[:300].partition("Output:")[0]
    if _NOT_RUN.match(heading):
        return LoggedResult(id, output, True)
    stated = _EXIT_CODE.search(heading)
    return LoggedResult(id, output, stated[1] != "0" if stated else None)


def _has_failed(run: Record) -> bool:
    result = run.get("result")
    return bool(
        count_at(run, "exit_code")
        or run.get("success") is False
        or run.get("status") in ("failed", "declined")
        or first(result, "Err")
        or error_flag(first(result, "Ok") or result)
    )
