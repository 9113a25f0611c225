"""The trajectories of mini-swe-agent: a chat in which each answer holds a command for the shell."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import (
    Record,
    amount_at,
    as_list,
    count_at,
    filled,
    first,
    list_at,
    require,
    text_at,
    time_at,
    without,
)
from inspector.formats.logs.conversations import entries, read_conversations
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import (
    LoggedCall,
    LoggedMessage,
    LoggedResult,
    read_message,
    read_usage,
    result_text,
)
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.readers.benchmarks.swe_bench_folder import outcome_of
from inspector.formats.readers.openai.responses import read_item

# As the harness finds a command: `bash` in version 1, and its own marks since.
_MARKS = (
    ("```mswea_bash_command", "\n```"),
    ("<mswea_bash_command>", "</mswea_bash_command>"),
    ("```bash", "\n```"),
)
_RETURN_CODE = re.compile(r"<returncode>(-?\d{1,9})</returncode>")
# What version 1 writes where a command has no return code. Later versions give such a command -1.
_UNFINISHED = re.compile(
    r"Command not executed\.|Interrupted by user:|The last command <command>.*</command> timed out", re.DOTALL
)


def recognises(value: Any, origin: SourceFile) -> bool:
    if text_at(value, "trajectory_format").startswith("mini-swe-agent") or first(
        first(value, "info"), "mini_version"
    ):
        return True
    return any(map(_is_own, entries(value)))


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    conversations = (JsonItem(_conversation(value), line) for value, line in items)
    for record, line in read_conversations(conversations, origin, _add, numbered=False):
        yield JsonItem(record | filled(passed=outcome_of(text_at(record, "id"), origin)), line)


def _is_own(message: Any) -> bool:
    role, content = text_at(message, "role"), first(message, "content")
    text = (
        content
        if isinstance(content, str)
        else text_at(next(iter(list_at(message, "content")), None), "text")
    )
    if role == "user":
        return text.startswith("<returncode>")
    return role == "assistant" and (
        "mswea_bash_command" in text or bool(list_at(first(message, "extra"), "actions"))
    )


def _conversation(value: Any) -> Any:
    """With what `info` says of the attempt, and without the configuration that fills the rest of it."""
    if not isinstance(info := first(value, "info"), dict):
        return value
    return without(value, "info") | filled(
        id=value.get("instance_id"),
        exit_status=info.get("exit_status"),
        submission=info.get("submission"),
        usage=filled(cost=amount_at(info.get("model_stats"), "instance_cost")),
    )


def _add(builder: RecordBuilder, raw: Any) -> None:
    require(raw, dict, "a message")
    extra = raw.get("extra")
    message = (
        _answer_with_items(raw, builder)
        if "output" in raw and "call_id" not in raw
        else _single(raw, builder)
    )
    if message is None:
        return
    message.time = time_at(extra, "timestamp")
    usage = read_usage(first(first(extra, "response"), "usage") or raw.get("usage"), amount_at(extra, "cost"))
    if message.role == "assistant":
        message.usage = usage
        message.calls = message.calls or [
            LoggedCall("", "bash", {"command": one}) for one in _commands(message, extra)
        ]
    elif first(extra, "interrupt_type") == "FormatError":
        # The harness drops an answer that it cannot use, and keeps it only beside its complaint.
        builder.add(LoggedMessage("assistant", [text_at(extra, "model_response")], usage=usage))
        message.role = "system"
    elif message.role in ("user", "exit") and (_is_awaited(builder) or _RETURN_CODE.match(message.text)):
        message.results = [LoggedResult("", first(raw, "content"))]
        message.role, message.texts, message.images = "tool", [], []
    elif message.role == "exit":
        message.role = "system"
    message.results = [_with_return_code(result, extra) for result in message.results]
    builder.add(message)


def _single(raw: Record, builder: RecordBuilder) -> LoggedMessage | None:
    return read_message(raw) if "role" in raw else read_item(raw, builder)


def _answer_with_items(response: Record, builder: RecordBuilder) -> LoggedMessage:
    """With the Responses API, the whole response stands in the place of a message."""
    answer = LoggedMessage("assistant")
    for item in as_list(response["output"], "`output`"):
        if part := read_item(item, builder):
            answer.texts += part.texts
            answer.thoughts += part.thoughts
            answer.calls += part.calls
    return answer


def _commands(message: LoggedMessage, extra: Any) -> list[str]:
    """The harness runs a command only if it is the answer's only one."""
    if isinstance(first(extra, "actions"), list):
        return [text_at(action, "command") for action in extra["actions"]]
    for opening, closing in _MARKS:
        blocks = (piece.partition(closing) for piece in message.text.split(opening)[1:])
        if commands := [command.strip() for command, closed, _ in blocks if closed]:
            return commands if len(commands) == 1 else []
    return []


def _is_awaited(builder: RecordBuilder) -> bool:
    """Whether the latest command has no result yet."""
    return bool(builder.waiting) and any(
        builder.waiting[-1].written is call for call in builder.steps[-1]["calls"]
    )


def _with_return_code(result: LoggedResult, extra: Any) -> LoggedResult:
    text, code = result_text(result.content), count_at(extra, "returncode")
    if code is None and _UNFINISHED.match(text):
        return result._replace(is_error=True)
    stated = _RETURN_CODE.search(text[:1000])
    code = int(stated[1]) if code is None and stated else code
    return result if code is None else result._replace(is_error=code != 0)
