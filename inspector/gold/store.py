"""The one place where the gold is written."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from inspector.core.errors import InputError, os_errors_as
from inspector.core.storage.disk import write_atomically
from inspector.core.storage.output_file import require_json_name
from inspector.core.storage.review_folder import prepare_review_folder
from inspector.core.trajectory import Key
from inspector.formats.opening import open_run
from inspector.formats.run import Run, listed
from inspector.gold.document import GoldDocument
from inspector.gold.edits.change import RecordChange, records_of
from inspector.gold.history import History, SaveNote

_WAIT_SECONDS = 20


class ConflictError(InputError):
    """The error for a save of tasks that someone else has changed too."""


def save(path: Path, changes: Sequence[RecordChange], note: SaveNote) -> Run:
    """Applies the changes to the file as it is now, so that others' changes to other tasks stay.

    Adding records to no file makes one, and taking its last records away removes it.
    """
    only_adds = not any(change.before for change in changes)
    if only_adds and not os.path.lexists(path):
        require_json_name(path)
    with _locked(path, only_adds):
        if only_adds and not os.path.lexists(path):
            return _create(path, changes, note)
        gold = open_run(path)
        if gold.source.cut_off or gold.source.stamp is None:
            raise InputError(f"{path}: cannot save: this is a pipe, or its gzip data ends early.")
        if clashes := conflicts(gold, changes):
            raise ConflictError(f"{path}: someone else has changed {listed(clashes)} too. Nothing was saved.")
        now = records_of(gold, [change.key for change in changes])
        if not (changes := [change for change in changes if change.after != now[change.key]]):
            return gold
        history, document = History(gold), GoldDocument(gold)
        deleted = document.apply(changes, history.deleted_places())
        entry = history.begin(changes, deleted, note)
        try:
            write_atomically(path, _unless_changed(gold, document.chunks()))
        except InputError:
            with suppress(InputError):
                history.end(entry, saved=False)
            raise
        with suppress(InputError):
            history.end(entry, saved=True)
        if not any(change.after for change in changes) and {change.key for change in changes} >= {
            *gold.summaries
        }:
            path.unlink()
            return gold
        return open_run(path)


def _create(path: Path, changes: Sequence[RecordChange], note: SaveNote) -> Run:
    texts = [text for change in changes for text in change.after]
    is_list = path.suffix == ".json"
    write_atomically(
        path, [b"[\n", b",\n".join(texts), b"\n]\n"] if is_list else (text + b"\n" for text in texts)
    )
    history = History(gold := open_run(path))
    history.end(history.begin(changes, {}, note), saved=True)
    return gold


def conflicts(gold: Run, changes: Sequence[RecordChange]) -> list[Key]:
    """The tasks that are in the file neither as a change found them nor as it leaves them."""
    now = records_of(gold, [change.key for change in changes])
    return [change.key for change in changes if now[change.key] not in (change.before, change.after)]


def _unless_changed(gold: Run, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Another program does not heed our lock, so look once more before its work is replaced."""
    yield from chunks
    if gold.is_outdated():
        raise ConflictError(
            f"{gold.path}: another program wrote the file just now. Nothing was saved; save again."
        )


@contextmanager
def _locked(path: Path, is_new: bool) -> Iterator[None]:
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        with os_errors_as(f"{path}: cannot save"):
            try:
                stack.enter_context(
                    FileLock(prepare_review_folder(path, is_new) / ".lock", timeout=_WAIT_SECONDS)
                )
            except Timeout:
                raise InputError(
                    f"{path}: cannot save: another m3inspect has been saving it for {_WAIT_SECONDS} s."
                ) from None
        target = path.resolve()
        # With the lock held, a part file can only be what a killed save left.
        for part in target.parent.glob(f".{glob.escape(target.name[:100])}.*.part"):
            with suppress(OSError):
                part.unlink()
        yield
