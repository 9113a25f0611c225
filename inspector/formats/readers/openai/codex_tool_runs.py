"""The events in which Codex reports a tool's run. They alone show the calls that a script made."""

import shlex
from dataclasses import dataclass

from inspector.formats.fields import (
    Record,
    amount_at,
    as_text,
    count_at,
    first,
    list_at,
    text_at,
    time_at,
    without,
)
from inspector.formats.logs.messages import LoggedCall, LoggedMessage, LoggedResult, error_flag
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.logs.turn_list import Subagent
from inspector.formats.readers.openai.responses import name_in

_SCRIPTS = ("exec", "js_repl")
# Each kind of run as an event, and as the item that newer releases write.
_COMMAND = ("exec_command_end", "CommandExecution")
_MCP = ("mcp_tool_call_end", "McpToolCall")
_PATCH = ("patch_apply_end", "FileChange")
_DYNAMIC = ("dynamic_tool_call_response", "DynamicToolCall")
# These may also lack a call because the provider ran them, so they count only while a script runs.
_OTHERS = ("ImageView", "Extension", "CollabAgentToolCall")


@dataclass
class _Script:
    """A call whose input is code that calls tools. Its runs that overlap in time are one step."""

    agent: Subagent
    written: Record
    time: float
    step: object = None
    busy_until: float = 0


class ToolRuns:
    """Marks the calls whose run failed, and adds a script's calls under it."""

    def __init__(self, builder: RecordBuilder) -> None:
        self._builder = builder
        self._calls: dict[str, Record] = {}
        self._scripts: list[_Script] = []
        self._reports_commands = False

    def add_call(self, id: str, call: Record, time: float | None) -> None:
        self._calls[id] = call
        if call["name"] in _SCRIPTS and text_at(call["arguments"], "input"):
            self._scripts.append(_Script(Subagent(call, "script"), call, time or 0))

    def add_event(self, event: Record) -> bool:
        """False for an event that reports no run."""
        is_item = text_at(event, "type") == "item_completed"
        run = event.get("item") if is_item else event
        kind, id = text_at(run, "type"), text_at(run, "call_id", "id")
        self._reports_commands |= kind in (*_COMMAND, "UserMessage")
        is_in_script = bool(self._scripts) and "result" not in self._scripts[-1].written
        is_run = kind in (*_COMMAND, *_MCP, *_PATCH, *_DYNAMIC) or (is_in_script and kind in _OTHERS)
        if not is_run or not isinstance(run, dict):
            return False
        if id not in self._calls and run.get("source") != "user_shell":
            if self._scripts:
                self._calls[id] = self._add_to_script(run, event)
            else:
                self._builder.unread.add("tool run", "not counted for lack of a call by the model", run)
        if id in self._calls and _has_failed(run):
            self._calls[id]["is_error"] = True
        return True

    def finish(self) -> None:
        """Codex's older form of history keeps no event for a command."""
        for script in () if self._reports_commands else self._scripts:
            if "tools.exec_command(" in (code := text_at(script.written["arguments"], "input")):
                self._builder.unread.add(
                    "script", "whose commands Codex did not log; calls may be missing", code
                )

    def _add_to_script(self, run: Record, event: Record) -> Record:
        """A command may outlive its script, so its start tells whose it is."""
        start, end = time_at(event, "started_at_ms"), time_at(event, "completed_at_ms")
        script = next((one for one in reversed(self._scripts) if one.time <= (start or 0)), self._scripts[-1])
        if not start or start >= script.busy_until:
            script.step = object()
        script.busy_until = max(script.busy_until, end or 0)
        name, arguments, content = _request_and_result(run)
        self._builder.add(LoggedMessage("assistant", time=start), script.step, script.agent)
        call = self._builder.add_call(LoggedCall("", name, arguments), script.step, script.agent)
        took = run.get("duration")
        seconds = (amount_at(took, "secs") or 0) + (amount_at(took, "nanos") or 0) / 1e9
        self._builder.set_result(call, LoggedResult("", content, seconds=seconds or None))
        return call


def _request_and_result(run: Record) -> tuple[str, object, object]:
    """The tool's name and arguments as the model's own call would have them, and the result."""
    kind, error = run["type"], text_at(run.get("error"), "message") or run.get("error")
    printed = text_at(run, "aggregated_output") or text_at(run, "stdout") + text_at(run, "stderr")
    if kind in _COMMAND:
        words = list(map(as_text, list_at(run, "command")))
        is_wrapped = len(words) > 2 and words[-2] in ("-c", "-lc", "-Command")
        return "exec_command", {"cmd": words[-1] if is_wrapped else shlex.join(words)}, printed
    if kind in _MCP:
        asked, result = run.get("invocation") or run, first(run.get("result"), "Ok") or run.get("result")
        content = error or first(result, "content") or first(result, "structuredContent", "Err")
        name = name_in(f"mcp__{text_at(asked, 'server')}", text_at(asked, "tool"))
        return name, first(asked, "arguments") or {}, content
    if kind in _PATCH:
        return "apply_patch", {"changes": run.get("changes")}, printed
    if kind in _DYNAMIC:
        name = name_in(text_at(run, "namespace"), text_at(run, "tool"))
        return name, run.get("arguments"), error or run.get("content_items")
    arguments = without(run, "type", "id", "kind", "tool", "status", "result", "results", "agents_states")
    return (
        text_at(run, "tool", "kind") or "view_image",
        arguments,
        first(run, "results", "result", "agents_states"),
    )


def _has_failed(run: Record) -> bool:
    result = run.get("result")
    return bool(
        count_at(run, "exit_code")
        or run.get("success") is False
        or run.get("status") in ("failed", "declined")
        or first(result, "Err")
        or error_flag(first(result, "Ok") or result)
    )
