"""MCPMark's results: a folder for each task and trial, with `messages.json` and `meta.json`."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from inspector.core.storage.disk import stamp
from inspector.core.text.patterns import lazy_pattern
from inspector.formats.fields import Record, amount_at, first, text_at, without
from inspector.formats.files.source import Source
from inspector.formats.logs.items import JsonItem, SourceFile, find_items
from inspector.formats.logs.messages import read_usage
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.readers.openai.responses import ResponseItems

_MESSAGES, _META, _SUMMARY = "messages.json", "meta.json", "summary.json"
# MCPMark itself runs a task again after such an error.
_HARNESS = lazy_pattern(
    r"rate ?limit|unavailable|internal server error|network error|quota|account balance|state duplication"
    r"|agent execution failed|thought_signature|overloaded\.",
    re.IGNORECASE,
)


def recognises(value: Any, origin: SourceFile) -> bool:
    """`messages.json` may be empty, so only the `meta.json` beside it tells."""
    if value is None:
        return origin.path.name == _MESSAGES and _is_result(_meta(origin))
    return _is_result(value)


def is_companion(path: Path, folder: Path) -> bool:
    """Whether a file of a folder is read with another, or only sums the others up."""
    if path.name == _SUMMARY:
        return _trial(path) is not None
    return path.name == _META and _is_beside(path, _MESSAGES) and _is_result(_meta(SourceFile(path)))


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    builder, add, own = RecordBuilder(origin), ResponseItems().add, origin
    if origin.path.name == _META and _is_beside(origin.path, _MESSAGES):
        own = replace(origin, path=origin.path.with_name(_MESSAGES))
        items = find_items(Source(own.path, origin.encoding), own)
    meta, found = _meta(origin), False
    origin.stamps |= {path: stamp(path) for path in (own.path, origin.path.with_name(_META))}
    for value, line in items:
        with own.at(line):
            if _is_result(value):
                meta = value
            elif origin.path.name != _META or own is not origin:
                add(builder, value)
                found = True
    if found or _is_result(meta):
        yield JsonItem(_record(builder, meta, origin.path))


def _record(builder: RecordBuilder, meta: Record, path: Path) -> Record:
    task = text_at(meta, "task_name") or path.absolute().parent.name
    passed, error = (
        first(meta.get("execution_result"), "success"),
        text_at(meta.get("execution_result"), "error_message"),
    )
    builder.add_usage(read_usage(meta.get("token_usage"), seconds=amount_at(meta, "agent_execution_time")))
    return builder.record(
        without(meta, "task_name", "token_usage"),
        id=task,
        trial=_trial(path),
        type=task.partition("__")[0] if "__" in task else "",
        passed=passed if isinstance(passed, bool) else None,
        harness_error=error if not passed and _HARNESS.search(error) else "",
    )


def _trial(path: Path) -> int | None:
    folders = Path(os.path.normpath(path.absolute())).parts[-3:-1]
    return next((int(name[4:]) for name in folders if re.fullmatch(r"run-[0-9]{1,9}", name)), None)


def _is_result(value: Any) -> bool:
    return isinstance(first(value, "execution_result"), dict) and "task_name" in value


def _is_beside(path: Path, name: str) -> bool:
    """A link to elsewhere does not count: nobody asked for that file."""
    other = path.with_name(name)
    return stamp(other) is not None and other.resolve().parent == path.resolve().parent


def _meta(origin: SourceFile) -> Record:
    if not _is_beside(origin.path, _META):
        return {}
    items = SourceFile(origin.path, origin.encoding).companion(origin.path.with_name(_META))[1]
    meta = next((item.value for item in items), None)
    return meta if isinstance(meta, dict) else {}
