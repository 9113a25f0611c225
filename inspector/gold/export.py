"""Writes records to a new native file."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.core.storage.disk import write_atomically
from inspector.core.trajectory import Key
from inspector.formats.opening import open_run
from inspector.formats.run import Run
from inspector.gold.json_style import json_text, parsed


def write_records(records: Iterable[tuple[Key, dict[str, Any]]], path: Path) -> None:
    write_atomically(path, file_content(records, path))


def file_content(records: Iterable[tuple[Key, dict[str, Any]]], path: Path) -> Iterable[bytes]:
    """A JSON list if the name ends in .json, else JSON Lines. A record without an id gets its key's."""
    named = (record if record.get("id") is not None else record | {"id": key.id} for key, record in records)
    if path.suffix == ".json":
        return [json_text(list(named), indent=2).encode(), b"\n"]
    return (json_text(record).encode() + b"\n" for record in named)


def require_new_file(path: Path, other_way: str = "") -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists already. Choose another name{other_way}.")


def native_copy(gold: Run, path: Path) -> Run:
    """Writes every record, duplicates too, to a file that must not exist, and opens that."""
    require_new_file(path)
    write_records(((entry.summary.key, parsed(gold.data(entry))) for entry in gold.entries), path)
    return open_run(path)
