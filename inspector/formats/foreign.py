"""Tells a file's format by its content, and has that format's reader turn it into a run."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.formats.converted import ConvertedRun, RecordFile
from inspector.formats.fields import list_at, type_name
from inspector.formats.files.scanner import WRAPPERS
from inspector.formats.files.source import Source
from inspector.formats.limits import RefusedError
from inspector.formats.logs.conversations import has_messages
from inspector.formats.logs.items import JsonItem, SourceFile, find_items
from inspector.formats.logs.reader_modules import reader
from inspector.formats.registry import FOREIGN, NAMES, NATIVE, PLAIN_CHAT, QUESTION_SET, TEST_CASES
from inspector.formats.run import IndexEntry, Run, index_records, listed, name_of

# After so many conversations of one shape without a call, asking every reader about more is wasted time.
_PLAIN_CHECKED = 50
# A first look takes a page of the task list, or as many long records as cost about the same.
_HEAD_RECORDS, _HEAD_BYTES = 50, 250_000
_ADVICE = (
    f"The formats that are read: {', '.join(NAMES)}. Any other log can be written as native records, one a "
    "line (docs/formats.md#native-records):\n"
    '  {"id": "1", "question": "…", "final_reply": "…",\n'
    '   "steps": [{"calls": [{"name": "search", "arguments": {"q": "…"}, "result": "…"}]}]}'
)
_STARTS = {
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"%PDF": "a PDF document",
    b"PAR1": "a Parquet table",
    b"SQLite": "an SQLite database",
    b"<": "XML or HTML",
    b"---": "YAML",
}


class NoTrajectoryError(InputError):
    """Valid JSON that holds no trajectory, which is normal for some files of a folder."""


def open_any(
    source: Source, strict: bool, format: str | None, within: Path = Path(), head: bool = False
) -> Run:
    """Without a `format`, the content tells it. `within` is the file's folder as seen from its run's.

    With `head`, only the start of a long run is converted, for a first look.
    """
    if format not in (None, *NAMES):
        raise InputError(f"`{format}` is no format. Choose from {', '.join(NAMES)}.")
    origin = SourceFile(source.path, source.fallback, within)
    if format in (None, TEST_CASES, QUESTION_SET) and _is_csv_or_yaml(source):
        from inspector.formats.readers.cases.case_files import find_cases

        kind, cases = find_cases(source, origin)
        return _convert(source, format or kind, origin, strict, format, cases)
    try:
        found = format or _recognise(source, _without_reports(origin))
    except RefusedError:
        raise
    except InputError:
        if source.is_zip:
            raise
        found = NATIVE
    if found and found != NATIVE:
        head = head and not (found in FOREIGN and FOREIGN[found].is_gold)
        return _convert(source, found, origin, strict, format, head=head)
    try:
        return index_records(source, strict)
    except RefusedError:
        raise
    except InputError as error:
        raise _refusal(error, source, origin, is_whole_json=found is None) from None


def _is_csv_or_yaml(source: Source) -> bool:
    """JSON is read as JSON under any name."""
    is_named = re.search(r"(?i)\.([ct]sv|ya?ml)(\.gz|\.zst)?$", source.path.name)
    return bool(is_named) and not re.match(
        rb'\s*[\[\s]*\{\s*"', source.read(source.start, source.start + 4096)
    )


def _without_reports(origin: SourceFile) -> SourceFile:
    """The same file, for a first pass whose problems the second pass will report."""
    return SourceFile(origin.path, origin.encoding, origin.within)


def _refusal(error: InputError, source: Source, origin: SourceFile, is_whole_json: bool) -> InputError:
    """`error` says why the file is not native, which helps only if it was meant to be."""
    head = source.read(source.start, source.start + 4096)
    if not is_whole_json:
        return error if head.lstrip().startswith((b"{", b"[")) else InputError(f"{error} {_no_json(head)}")
    if not head.strip():
        return NoTrajectoryError(str(error))
    values = (item.value for item in _unwrapped(find_items(source, _without_reports(origin)), origin))
    return NoTrajectoryError(f"{source.path}: {_no_format(values)}")


def _recognise(source: Source, origin: SourceFile) -> str | None:
    """The file's format. Messages without a call look alike in all formats, so the search goes past them."""
    if reader("mcpmark").recognises(None, origin):
        return "mcpmark"
    found, plain_shapes = None, Counter[frozenset[str]]()
    for value, _ in _unwrapped(find_items(source, origin), origin):
        if _is_native(value):
            return NATIVE
        shape = _shape_if_only_text(value)
        if shape and plain_shapes[shape] >= _PLAIN_CHECKED:
            continue
        if format := _format_of(value, origin):
            return format
        if has_messages(value):
            found = PLAIN_CHAT
            plain_shapes[shape] += 1
    return found or (NATIVE if origin.problems else None)


def _shape_if_only_text(value: Any) -> frozenset[str]:
    """The keys of a conversation whose messages have only a role and text; else none."""
    messages = list_at(value, "messages")
    is_text = (
        isinstance(one, dict) and len(one) == 2 and type(one.get("content")) is str for one in messages
    )
    return frozenset(value if messages and all(is_text) else ())


def _is_native(value: Any) -> bool:
    if (
        not isinstance(value, dict)
        or "steps" not in value
        or reader("atif").recognises(value, SourceFile(Path()))
        or reader("vercel").recognises({"steps": value["steps"]}, SourceFile(Path()))
    ):
        return False
    # Beside messages, `steps` is often only a count.
    return isinstance(value["steps"], list | None) or not has_messages(value)


def _format_of(value: Any, origin: SourceFile) -> str | None:
    return next((name for name in FOREIGN if reader(name).recognises(value, origin)), None)


def _unwrapped(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    """Opens an object that merely holds the trajectories: in a list under a usual key, or each by its id."""
    for item in items:
        value = item.value
        inner = _wrapped(value, origin) if isinstance(value, dict) and "steps" not in value else None
        if inner is None or has_messages(value) or _format_of(value, origin):
            yield item
        else:
            yield from (JsonItem(one, item.line) for one in inner)


def _wrapped(value: dict[str, Any], origin: SourceFile) -> list[Any] | None:
    if key := next((key for key in WRAPPERS if isinstance(value.get(key), list)), None):
        return list(value[key])
    if not value or not all(isinstance(one, dict | list) for one in value.values()):
        return None
    if all(has_messages(one) and "role" not in one for one in value.values()):
        return [
            {"id": task} | (one if isinstance(one, dict) else {"messages": one})
            for task, one in value.items()
        ]
    return (
        list(value.values())
        if all(reader("atif").recognises(one, origin) for one in value.values())
        else None
    )


def _convert(
    source: Source,
    format: str,
    origin: SourceFile,
    strict: bool,
    asked_for: str | None,
    items: Iterable[JsonItem] | None = None,
    head: bool = False,
) -> Run:
    path, records = source.path, RecordFile(source.path, source.fallback)
    records.source.cut_off, records.source.compression = source.cut_off, source.compression
    unnamed: list[str] = []
    found = reader(format).read(items or _unwrapped(find_items(source, origin), origin), origin)
    is_partial = False
    for (record, line), is_alone in _with_is_only_one(found):
        if is_partial := head and _is_enough_for_a_look(records.entries):
            break
        if record.get("id") in (None, ""):
            unnamed.append(name_of(path) if is_alone else f"{name_of(path)}-{len(unnamed) + 1}")
            record = record | {"id": unnamed[-1]}
        elif type(record["id"]) is int:
            record = record | {"id": str(record["id"])}
        with origin.at(line):
            records.add({"version": 1, "id": None} | record | {"version": 1}, line)
    if origin.problems and (strict or not records.entries):
        kind = NoTrajectoryError if asked_for and not records.entries else InputError
        raise kind(origin.problems[0])
    if not records.entries:
        raise NoTrajectoryError(f"{path}: read as {format}, the file holds no trajectory.")
    if len(records.entries) == 1 and (key := records.entries[0].summary.key).id != name_of(path):
        origin.former_keys[key._replace(id=name_of(path))] = key
    reopen = partial(_reopen, path, asked_for, source.fallback)
    run = ConvertedRun(records, origin.problems, format, {path: source.stamp} | origin.stamps, reopen)
    run.is_partial = is_partial
    shortfalls = [f"{path}: {shortfall}" for shortfall in origin.shortfalls]
    run.notes += [*shortfalls, *origin.unread.warnings(path)]
    run.unread += [*shortfalls, *origin.unread.omissions(path)]
    run.unnamed, run.former_keys, run.launch = frozenset(unnamed), origin.former_keys, origin.launch
    return run


def _is_enough_for_a_look(entries: list[IndexEntry]) -> bool:
    return len(entries) >= _HEAD_RECORDS or (len(entries) > 1 and entries[-1].span.end > _HEAD_BYTES)


def _reopen(path: Path, format: str | None, encoding: str | None) -> Run:
    return open_any(Source(path, encoding), strict=False, format=format)


def _with_is_only_one(items: Iterator[JsonItem]) -> Iterator[tuple[JsonItem, bool]]:
    start = list(islice(items, 2))
    yield from ((item, len(start) == 1) for item in start)
    yield from ((item, False) for item in items)


def _no_json(head: bytes) -> str:
    """The error for a file that starts with these bytes, which are no JSON."""
    line = head.lstrip().partition(b"\n")[0]
    looks = next((kind for start, kind in _STARTS.items() if line.startswith(start)), "")
    if not looks:
        is_table = any(line.count(sign) > 1 for sign in (b",", b"\t", b";"))
        looks = "binary data" if b"\0" in head else "a table, such as CSV" if is_table else "plain text"
    return f"It looks like {looks}. {_ADVICE}"


def _no_format(values: Iterable[Any]) -> str:
    """The error for a file of JSON whose lines or list items are these values."""
    found = list(islice(values, 20))
    if not found:
        return f"it holds no record. {_ADVICE}"
    keys = dict.fromkeys(key[:40] for value in found if isinstance(value, dict) for key in value)
    looks = type_name(found[0]) if len(found) == 1 else "a list of objects" if keys else "a list of values"
    looks += f" with the keys {listed((f'`{key}`' for key in keys), 8)}" if keys else ""
    return f"no trajectory in any known format. It looks like {looks}. {_ADVICE}"
