"""Writes records to a new native file."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.core.jsontext import compact
from inspector.core.storage.disk import write_atomically
from inspector.core.storage.output_file import require_json_name
from inspector.core.text.credentials import without_own_keys
from inspector.core.text.secret_rules import secrets_in
from inspector.core.trajectory import Key
from inspector.formats.opening import open_run
from inspector.formats.run import Run, listed
from inspector.gold.edits.change import written_record
from inspector.gold.json_style import json_text, parsed
from inspector.gold.lint.finding import LintFinding

_MOST_NAMED = 50


def write_records(records: Iterable[tuple[Key, dict[str, Any]]], path: Path) -> None:
    write_atomically(path, file_content(records, path))


def file_content(records: Iterable[tuple[Key, dict[str, Any]]], path: Path) -> Iterable[bytes]:
    """A JSON list if the name ends in .json, else JSON Lines. A record without an id gets its key's."""
    require_json_name(path)
    named = (record if record.get("id") is not None else record | {"id": key.id} for key, record in records)
    if path.suffix == ".json":
        return [json_text(list(named), indent=2).encode(), b"\n"]
    return (json_text(record).encode() + b"\n" for record in named)


def exported_records(file: Run, keys: Iterable[Key]) -> Iterator[tuple[Key, dict[str, Any]]]:
    """With their exact values, since attempts will be checked against them."""
    return ((key, without_own_keys(written_record(file, key))) for key in keys)


def export_warnings(
    file: Run, keys: Iterable[Key], findings: Mapping[Key | None, Sequence[LintFinding]]
) -> list[str]:
    """Names the tasks that hold a key, and those with lint errors. For before the export."""
    with_key, with_own_key, with_errors = [], [], []
    for key in keys:
        record = file.record(key)
        if (exported := without_own_keys(record)) is not record and compact(exported) != compact(record):
            with_own_key.append(key)
        if any(secret.evidence != "guess" for _, secret in secrets_in(exported)):
            with_key.append(key)
        if any(one.severity == "error" and one.rule != "secret" for one in findings.get(key, ())):
            with_errors.append(key)
    said = {
        "The export will hold a key or token, in {}. `lint --rule secret` shows where.": with_key,
        "One of your own keys becomes REDACTED in {}.": with_own_key,
        "Lint finds errors in {}. `lint` lists them.": with_errors,
    }
    return [words.format(listed(tasks, _MOST_NAMED)) for words, tasks in said.items() if tasks]


def require_new_file(path: Path, other_way: str = "") -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists already. Choose another name{other_way}.")


def native_copy(gold: Run, path: Path) -> Run:
    """Writes every record, duplicates too, to a file that must not exist, and opens that."""
    require_new_file(path)
    write_records(((entry.summary.key, parsed(gold.data(entry))) for entry in gold.entries), path)
    return open_run(path)
