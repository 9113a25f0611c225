"""Collects the messages of a Claude Code session: from its own file, and from those of its subagents."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from inspector.formats.fields import Record, ShapeError, amount_at, first, text_at, time_at
from inspector.formats.logs.items import SourceFile, folder_changed, is_file_within
from inspector.formats.logs.messages import LoggedMessage, read_message, read_usage

# Kinds of line that hold no message, or repeat one.
_NO_MESSAGE = frozenset(
    """attachment file-history-snapshot progress queue-operation rate_limit_event stream_event summary system
    tool_progress tool_use_summary""".split()
)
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

    def add(self, value: Any, origin: SourceFile, line: int) -> None:
        with origin.at(line):
            kind, data = text_at(value, "type"), first(value, "data")
            if kind == "progress" and isinstance(inner := first(data, "message"), dict):
                inner = {"type": inner["role"], "message": inner} if "role" in inner else inner
                link = {"agentId": data.get("agentId"), "parent_tool_use_id": value.get("parentToolUseID")}
                self.add(inner | link | {"isSidechain": True}, origin, line)
            elif kind in ("user", "assistant") or text_at(first(value, "message"), "role"):
                self._add_message(value)
            elif kind == "result":
                seconds = (time := amount_at(value, "duration_ms")) and time / 1000
                self.totals = read_usage(None, amount_at(value, "total_cost_usd", "cost_usd"), seconds)
            elif kind not in _NO_MESSAGE:
                origin.unread.event(kind, value)

    def _add_message(self, value: Record) -> None:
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
            is_api_error=bool(value.get("isApiErrorMessage")),
        )
        self.events.append(event)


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
