"""An edit as a value, whether it came from a key, an editor, a lint fix or the command line."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from inspector.core.errors import InputError
from inspector.core.trajectory import Call, Key, Trajectory
from inspector.formats.limits import MAX_RECORD_BYTES, TOO_DEEP, TOO_LARGE, LimitError
from inspector.formats.native import m3bench
from inspector.formats.run import Run
from inspector.gold.json_style import parsed, restyled

Record = dict[str, Any]
Records = tuple[bytes, ...]
"""The text of every record with one key, in file order. There are several only for a duplicated id."""
Revision = Callable[[Record], Any]
"""Gives the changed record. It may change the one it is given."""


@dataclass(frozen=True)
class RecordChange:
    """One task's records before and after an edit."""

    key: Key
    before: Records
    after: Records


@dataclass(frozen=True)
class Edit:
    """Changes to any number of tasks, which one undo takes back. An edit without effect has none."""

    summary: str
    changes: tuple[RecordChange, ...]
    undoes: str | None = None
    """The id of the save that it takes back."""

    def inverse(self) -> "Edit":
        return Edit(
            f"undo: {self.summary}", tuple(RecordChange(c.key, c.after, c.before) for c in self.changes)
        )


def records_of(gold: Run, keys: Iterable[Key]) -> dict[Key, Records]:
    return {key: tuple(map(gold.data, gold.entries_of(key))) for key in keys}


def written_record(file: Run, key: Key) -> Record:
    """The key's record that counts, with its numbers as they are written."""
    record: Record = parsed(file.data(file.entries_of(key)[-1]))
    return record


def written_call(file: Run, key: Key, index: int) -> Call:
    """A call to copy into the gold, with its numbers as they are written."""
    arguments = m3bench.to_trajectory(written_record(file, key), key.id).calls[index].arguments
    return file.trajectory(key).calls[index].replace(arguments=arguments)


def trajectory_of(text: bytes, key: Key) -> Trajectory:
    return m3bench.to_trajectory(parsed(text), key.id)


def fingerprint(records: Records) -> str:
    return hashlib.sha256(b"\0".join(records)).hexdigest()[:32]


def revise(gold: Run, keys: Iterable[Key], summary: str, revision: Revision, every: bool = False) -> Edit:
    """Changes each key's record that counts, or `every` one. An invalid result raises InputError."""
    changes = []
    for key, before in records_of(gold, keys).items():
        kept = () if every else before[:-1]
        if (after := (*kept, *(_revised(key, text, revision) for text in before[len(kept) :]))) != before:
            changes.append(RecordChange(key, before, after))
    return Edit(summary, tuple(changes))


def _revised(key: Key, text: bytes, revision: Revision) -> bytes:
    try:
        record = revision(parsed(text))
        if (revised := restyled(text, record)) != text:
            _check(key, parsed(text), record)
        if len(revised) > MAX_RECORD_BYTES:
            raise LimitError(TOO_LARGE)
    except (m3bench.ShapeError, LimitError) as error:
        raise InputError(f"the edit is refused: {error}") from None
    except RecursionError:
        raise InputError(f"the edit is refused: {TOO_DEEP}") from None
    return revised


def keep_one(gold: Run, key: Key, number: int) -> Edit:
    """Deletes all but one of a duplicated id's records, which count from 1."""
    before = records_of(gold, [key])[key]
    if len(before) < 2:
        raise InputError(f"task {key} has only one record.")
    if not 1 <= number <= len(before):
        raise InputError(f"task {key} has {len(before)} records, so there is no record {number}.")
    return Edit(f"keep record {number} of {len(before)}", (RecordChange(key, before, (before[number - 1],)),))


def _check(key: Key, before: Record, after: Any) -> None:
    # Only a record that never had an id of its own takes it from its key in the file.
    summary = m3bench.summarise(after, None if before.get("id") is not None else key.id)
    if summary.key != key:
        raise m3bench.ShapeError("`id` and `trial` cannot change, because runs and verdicts refer to them.")
    if "steps" in before and not summary.has_steps:
        raise m3bench.ShapeError("the record would have no `steps`. Write `[]` for none.")
    if fault := next(iter(_faults(after).keys() - _faults(before).keys()), None):
        raise m3bench.ShapeError(f"{_faults(after)[fault]}")


def _faults(record: Record) -> dict[str, str]:
    """The flaws that reading tolerates, but that an edit may not add."""
    faults = {}
    for step in record.get("steps") or ():
        for call in step.get("calls") or ():
            if not (isinstance(call["name"], str) and call["name"].strip()):
                faults[f"name {call['name']!r}"] = "a call's `name` should be the name of a tool."
    for call in m3bench.to_trajectory(record, "any").calls:
        if not isinstance(call.arguments, dict | None):
            faults[repr(call.arguments)] = f"the `arguments` of {call.name} should be an object."
    return faults
