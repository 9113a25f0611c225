"""The rollouts of OpenAI's Codex: Responses items, between events that describe them again."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import (
    Record,
    amount_at,
    as_text,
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
    LoggedMessage,
    LoggedResult,
    read_content,
    read_usage,
)
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.readers.openai.codex_tool_runs import ToolRuns
from inspector.formats.readers.openai.responses import read_item

_LINES = (
    "session_meta",
    "response_item",
    "event_msg",
    "turn_context",
    "compacted",
    "world_state",
    "token_usage_record",
)
# Without ids that tell the time, a fork's copy of its parent is what it wrote within so many seconds.
_COPY_SECONDS = 1
_UUID_7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}(?=-7[0-9a-f]{3}-)")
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
    r"|Script failed\n"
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
        rollout.runs.finish()
        yield JsonItem(rollout.builder.record(id=rollout.id, harness_error=rollout.error), start)


def _is_old_header(value: Any) -> bool:
    """Before September 2025 a rollout was this line, and then bare items."""
    fields = {"id", "timestamp", "instructions"}
    return isinstance(value, dict) and fields <= value.keys() <= {*fields, "git"}


class _ParentHistory:
    """Tells the lines that a fork or a subagent copied from its parent's rollout."""

    def __init__(self, header_line: Any = None) -> None:
        self._header, self._time = first(header_line, "payload"), time_at(header_line, "timestamp") or 0
        self._is_copying = self._has_dated_turns = False

    def holds(self, line: Record) -> bool:
        own, payload = text_at(self._header, "id"), line.get("payload")
        start, number = count_at(self._header, "subagent_history_start_ordinal"), count_at(line, "ordinal")
        if start is not None and number is not None:
            return number < start
        if not first(self._header, "forked_from_id"):
            return False
        # The copy has new timestamps, but a UUID of version 7 starts with the time at which it was made.
        forked, began = _UUID_7.match(own), _UUID_7.match(text_at(payload, "turn_id"))
        if line.get("type") == "session_meta":
            self._is_copying = text_at(payload, "id") != own
        elif forked and began:
            self._is_copying, self._has_dated_turns = began[0] < forked[0], True
        elif not self._has_dated_turns and (time_at(line, "timestamp") or 0) > self._time + _COPY_SECONDS:
            self._is_copying = False
        return self._is_copying


class _Rollout:
    """One rollout while it is being read."""

    def __init__(self, builder: RecordBuilder) -> None:
        self.builder, self.id, self.error = builder, "", ""
        self.runs, self._parent = ToolRuns(builder), _ParentHistory()
        self._response = 0
        self._is_answering = False
        self._tokens_so_far: Any = None

    def add(self, line: Any) -> None:
        require(line, dict, "a line")
        kind, payload = text_at(line, "type"), line.get("payload")
        if self._parent.holds(line):
            self._add_copy(payload)
        elif (kind == "session_meta" or _is_old_header(line)) and not self.id:
            self.id, self._parent = text_at(payload or line, "id"), _ParentHistory(line)
            self.builder.add_context(text_at(first(payload, "base_instructions"), "text"))
        elif kind == "event_msg":
            self._add_event(payload)
        elif kind == "compacted":
            self.builder.add_context(text_at(payload, "message"))
        elif kind == "response_item" or (payload is None and "record_type" not in line):
            self._add_item(payload or line, time_at(line, "timestamp"))
        elif kind not in _LINES:
            self.builder.unread.event(kind, line)

    def _add_copy(self, payload: Any) -> None:
        """The parent's calls and tokens are its own, but what was said explains the fork's task."""
        self._tokens_so_far = first(first(payload, "info"), "total_token_usage") or self._tokens_so_far
        if (role := text_at(payload, "role")) in ("user", "assistant"):
            self.builder.add_context(f"Before the fork, {role}: {read_content(payload.get('content')).text}")

    def _add_item(self, item: Any, time: float | None) -> None:
        message = _message(item, self.builder)
        if message is None:
            return
        parts = list_at(first(item, "internal_chat_message_metadata_passthrough"), "content_item_metadata")
        if message.role == "user" and {text_at(first(p, "provenance"), "type") for p in parts} == {"harness"}:
            message.role = "system"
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
            self.runs.add_call(message.calls[0].id, self.builder.steps[-1]["calls"][-1], time)
        self.error = "" if self._is_answering else self.error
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
            self._add_error(event)
        elif kind in ("task_complete", "turn_complete"):
            if event.get("error"):
                self._add_error(event["error"])
            elif event.get("last_agent_message"):
                self.error = ""
        elif kind == "user_message":
            # This is what the user typed, even if it looks like something that Codex sends.
            self.builder.question = self.builder.question or text_at(event, "message")
        elif not self.runs.add_event(event) and "call" in kind and first(event, "call_id", "callId") is None:
            self.builder.unread.event(kind, event)

    def _add_error(self, error: Any) -> None:
        """A context that overflows is the model's own doing."""
        text = text_at(error, "message") or as_text(error)
        self.builder.add_context(f"Codex reported an error: {text}")
        self.error = "" if text_at(error, "codex_error_info") == "context_window_exceeded" else text

    def _add_usage(self, usage: Record) -> None:
        self.builder.add_usage(usage)
        self.builder.add(LoggedMessage("assistant", usage=usage), self._response)


def _message(item: Any, builder: RecordBuilder) -> LoggedMessage | None:
    kind, id = text_at(item, "type"), text_at(item, "call_id")
    if kind == "agent_message":
        texts = [text_at(part, "text") for part in list_at(item, "content")]
        return LoggedMessage("user", texts, name=text_at(item, "author"))
    if kind.endswith("_call_output"):
        return LoggedMessage("tool", results=[_result(id, item.get("output"))])
    if kind == "custom_tool_call" and isinstance(text := decode_arguments(item.get("input")), str):
        # Such a tool, like apply_patch, takes free text.
        item = item | {"input": {"input": text}}
    return read_item(item, builder)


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
