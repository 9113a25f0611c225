"""Guards the files that commands write: without --force, a command replaces only its own earlier output.

A command's output is known by its SHA-256, which is noted in the state folder when it is written.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inspector.core.errors import InputError, os_errors_as
from inspector.core.storage.disk import file_hash, json_bytes, state_folder, write_atomically

_VERSION = 1
_HEAD_BYTES = 4096
_OTHER_FORMATS = frozenset(
    {".csv", ".tsv", ".xlsx", ".parquet", ".yaml", ".yml", ".toml", ".xml", ".html", ".gz", ".zst", ".zip"}
)

Recogniser = Callable[[Path], bool]


@dataclass(frozen=True)
class OutputFile:
    """A file that a command may write. `reserve_output` makes one."""

    path: Path
    kind: str

    def write(self, chunks: Iterable[bytes]) -> None:
        write_atomically(self.path, chunks)
        # Without the note, the next run only asks for --force.
        with suppress(OSError, InputError):
            note = {"version": _VERSION, "kind": self.kind, "sha256": file_hash(self.path)}
            write_atomically(_note_path(self.path), [json_bytes(note)], private=True)


def reserve_output(
    path: Path,
    kind: str,
    force: bool | None,
    inputs: Iterable[Path] = (),
    recognise: Recogniser | None = None,
) -> OutputFile:
    """Raises InputError if writing would lose something. Call it before the slow work starts.

    `kind` names the output, as in "HTML report". The command's `inputs` are refused even with `force`,
    which is None where there is no such option.
    `recognise` says whether a file is such an output when there is no note on it: one that release 0.1.0
    wrote, or that came from another machine.
    """
    with os_errors_as(f"{path}: cannot read the file"):
        if path.exists():
            if not path.is_file():
                raise InputError(f"{path}: this is no regular file. Name the file to write.")
            if any(other.exists() and other.samefile(path) for other in inputs):
                raise InputError(f"{path}: this is an input, and would be overwritten. Choose another name.")
            if not force and path.stat().st_size and (objection := _objection(path, kind, recognise)):
                or_force = "" if force is None else ", or pass --force to replace it"
                raise InputError(f"{path}: {objection}. Choose another name{or_force}.")
    return OutputFile(path, kind)


def require_json_name(path: Path) -> None:
    """For a new file of records. Raises InputError if its name would promise another format."""
    if path.suffix.lower() in _OTHER_FORMATS:
        name = f"{path.name.partition('.')[0]}.jsonl"
        raise InputError(f"{path}: records are written as plain JSON, not as {path.suffix}. Name it {name}.")


def starts_with(pattern: bytes) -> Recogniser:
    """Recognises an output by a regular expression for its first bytes."""

    def recognise(path: Path) -> bool:
        with path.open("rb") as file:
            return re.match(pattern, file.read(_HEAD_BYTES), re.DOTALL) is not None

    return recognise


def _objection(path: Path, kind: str, recognise: Recogniser | None) -> str | None:
    try:
        note = json.loads(_note_path(path).read_bytes())
        noted_digest = note["sha256"] if note["kind"] == kind else None
    except (OSError, ValueError, KeyError, TypeError):
        noted_digest = None
    if noted_digest:
        return None if noted_digest == file_hash(path) else f"this {kind} has changed since it was written"
    return None if recognise and recognise(path) else f"this file exists, and is not an earlier {kind}"


def _note_path(path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:20]
    return state_folder() / "outputs" / f"{name}.json"
