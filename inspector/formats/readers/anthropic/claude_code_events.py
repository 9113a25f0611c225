"""Collects the messages of a Claude Code session: from its own file, and from those of its subagents."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from inspector.formats.fields import (
    Record,
    ShapeError,
    amount_at,
    as_text,
    count_at,
    first,
    list_at,
    text_at,
    time_at,
    without,
)
from inspector.formats.logs.items import SourceFile, folder_changed, is_file_within
from inspector.formats.logs.messages import LoggedMessage, read_message, read_usage

# Kinds of line that hold no message, or repeat one.
_NO_MESSAGE = frozenset(
    """attachment file-history-snapshot progress queue-operation rate_limit_event stream_event summary system
    tool_progress tool_use_summary tools-used""".split()
)
REQUEST_COPY = "api-request"
"""How the kinds of line begin that copy what was sent to the model."""
_TOKENS = {
    "inputTokens": "input_tokens",
    "cacheReadInputTokens": "input_tokens",
    "cacheCreationInputTokens": "input_tokens",
    "outputTokens": "output_tokens",
}
_AGENT_FILES = "agent-*.jsonl"


class MessageEvent(NamedTuple):
    """A line that holds a message. `response` is the id that the lines of one answer share."""

    message: LoggedMessage
    response: str
    uuid: str
    parent_uuid: str
    is_sidechain: bool
    agent: str
    parent_call: str
    is_meta: bool
    """Claude Code wrote it, in the name of the user or the model."""
    is_api_error: bool


@dataclass(eq=False)
class SessionLog:
    """The lines of one session, or of one subagent's file."""

    name: str
    line: int = 1
    events: list[MessageEvent] = field(default_factory=list)
    started_by: dict[str, str] = field(default_factory=dict)
    """For each subagent's id, the id of the call that started it."""
    totals: Record = field(default_factory=dict)
    error: str = ""
    """Why a stream's last turn was lost."""

    def add(self, value: Any, origin: SourceFile, line: int) -> None:
        kind, data = text_at(value, "type"), first(value, "data")
        if kind.startswith(REQUEST_COPY):
            return
        with origin.at(line):
            if kind == "progress" and isinstance(inner := first(data, "message"), dict):
                inner = {"type": inner["role"], "message": inner} if "role" in inner else inner
                link = {"agentId": data.get("agentId"), "parent_tool_use_id": value.get("parentToolUseID")}
                self.add(inner | link | {"isSidechain": True}, origin, line)
            elif kind in ("user", "assistant") or text_at(first(value, "message"), "role"):
                self._add_message(value)
            elif kind == "attachment" and _is_typed(queued := value.get("attachment")):
                typed = {"message": {"role": "user", "content": queued.get("prompt")}}
                self._add_message(value | typed | {"uuid": first(queued, "source_uuid") or value.get("uuid")})
            elif kind == "result":
                self._add_result(value)
            elif kind not in _NO_MESSAGE and _holds_call(value):
                origin.unread.event(kind, value)

    def _add_result(self, value: Record) -> None:
        """A stream's messages have their tokens as they were when the answer began, so only this is right.

        `modelUsage` covers the whole session with its subagents, and `usage` only the main agent's turn.
        """
        tokens = Counter[str]()
        for model in models.values() if isinstance(models := value.get("modelUsage"), dict) else ():
            for name, ours in _TOKENS.items():
                tokens[ours] += count_at(model, name) or 0
        if not tokens:
            tokens.update(without(self.totals, "cost", "seconds"))
            tokens.update(without(read_usage(value.get("usage")), "cost"))
        seconds = (time := amount_at(value, "duration_ms")) and time / 1000
        self.totals = read_usage(+tokens, amount_at(value, "total_cost_usd", "cost_usd"), seconds)
        # The other kinds of error are limits that the model ran into.
        is_lost = value.get("is_error") and value.get("subtype") in ("success", "error_during_execution")
        said = text_at(value, "result") or "\n".join(map(as_text, list_at(value, "errors")))
        is_stopped = text_at(value, "terminal_reason").startswith("aborted")
        self.error = said or text_at(value, "subtype") if is_lost and not is_stopped else ""

    def _add_message(self, value: Record) -> None:
        self.error = ""
        if not isinstance(raw := value.get("message"), dict):
            raise ShapeError("the event has no `message`.")
        message = read_message({"role": value.get("type"), "cost": value.get("costUSD")} | raw)
        message.time = time_at(value, "timestamp")
        if value.get("isCompactSummary"):
            message.name = "summary of the context"
        parent_call, agent = text_at(value, "parent_tool_use_id"), text_at(value, "agentId")
        if agent and parent_call:
            self.started_by.setdefault(agent, parent_call)
        if message.results and (
            started := text_at(first(value, "toolUseResult", "tool_use_result"), "agentId")
        ):
            self.started_by.setdefault(started, message.results[0].id)
        event = MessageEvent(
            message,
            response=text_at(raw, "id"),
            uuid=text_at(value, "uuid"),
            parent_uuid=text_at(value, "parentUuid"),
            is_sidechain=bool(value.get("isSidechain") or parent_call),
            agent=agent,
            parent_call=parent_call,
            is_meta=bool(value.get("isMeta")) or raw.get("model") == "<synthetic>",
            is_api_error=bool(first(value, "isApiErrorMessage", "is_api_error_message", "error")),
        )
        self.events.append(event)


def _is_typed(attachment: Any) -> bool:
    """Whether this is what the user typed while the agent worked. A background task's notice queues too."""
    return (
        text_at(attachment, "type") == "queued_command"
        and text_at(attachment, "commandMode") in ("", "prompt")
        and text_at(attachment.get("origin"), "kind") in ("", "human")
        and not text_at(attachment, "prompt").startswith("<task-notification>")
    )


def _holds_call(value: Any) -> bool:
    """Each release adds lines of bookkeeping, many about tools. A call has a `name` and an `input`."""
    if isinstance(value, dict):
        return value.keys() >= {"name", "input"} or any(map(_holds_call, value.values()))
    return isinstance(value, list) and any(map(_holds_call, value))


def is_companion(path: Path, folder: Path) -> bool:
    """Whether the file is Claude Code's index of sessions, its note on a subagent, or a long result."""
    within = path.relative_to(folder).parts
    is_note = path.match("agent-*.meta.json") or ("subagents" in within and path.name == "journal.jsonl")
    is_result = path.parent.name == "tool-results" and Path(f"{path.parent.parent}.jsonl").exists()
    return is_note or is_result or path.name == "sessions-index.json"


def is_message_event(value: Any) -> bool:
    return text_at(value, "type") in ("user", "assistant") and bool(text_at(value.get("message"), "role"))


def subagent_logs(session: SessionLog, origin: SourceFile) -> Iterator[SessionLog]:
    """The files in `SESSION/subagents/`, and those that older versions put beside the session's own."""
    folder, stem = origin.path.parent, origin.path.name.partition(".")[0]
    names = {name for name in (stem, session.name) if name.replace("-", "").replace("_", "").isalnum()}
    paths = {path for name in names for path in _files(folder / name / "subagents", f"**/{_AGENT_FILES}")}
    paths.update(_files_by_session(folder, folder_changed(folder)).get(session.name, ()))
    for path in sorted(paths):
        if path != origin.path and is_file_within(path, folder):
            log = SessionLog(path.stem.removeprefix("agent-"))
            own, items = origin.companion(path)
            for value, line in items:
                log.add(value, own, line)
            if log.events:
                yield log


@lru_cache(maxsize=8)
def _files_by_session(folder: Path, _: int) -> dict[str, list[Path]]:
    """Remembered until the folder changes, since each of a project's sessions asks."""
    found = defaultdict(list)
    for path in _files(folder, _AGENT_FILES):
        if is_file_within(path, folder) and (item := next(SourceFile(path).companion(path)[1], None)):
            found[text_at(item.value, "sessionId") or path.name].append(path)
    return found


def _files(folder: Path, pattern: str) -> list[Path]:
    try:
        return list(folder.glob(pattern))
    except OSError:
        return []
