"""Keeps a window's unsaved edits in the user's state folder, so that they outlive it."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from inspector.core.errors import os_errors_as, reason
from inspector.core.storage.disk import json_bytes, state_folder, write_atomically
from inspector.core.trajectory import Key
from inspector.gold.edits.change import RecordChange, Records

_VERSION = 1


class UnsavedEdits:
    """One window's file of unsaved edits. A lock on it tells other windows that this one is alive."""

    def __init__(self, gold: Path) -> None:
        self._gold = os.path.realpath(gold)
        self._folder = state_folder() / "unsaved" / hashlib.sha256(os.fsencode(self._gold)).hexdigest()[:20]
        self._path = self._folder / f"{secrets.token_hex(6)}.json"
        self._lock: Any = None

    def write(self, edits: Sequence[str], changes: Sequence[RecordChange]) -> None:
        with os_errors_as(f"{self._folder}: cannot save"):
            if not changes:
                self._path.unlink(missing_ok=True)
                return
            self._folder.mkdir(parents=True, exist_ok=True)
            self._lock = self._lock or _lock(self._path)
        stored = [{"key": c.key, "before": _texts(c.before), "after": _texts(c.after)} for c in changes]
        content = {"version": _VERSION, "gold": self._gold, "edits": edits, "changes": stored}
        write_atomically(self._path, [json_bytes(content)], private=True)

    def orphans(self, warnings: list[str]) -> Iterator[tuple[Path, list[str], list[RecordChange]]]:
        """What windows that are gone left unsaved. No other window can take one while it is looked at."""
        for path in sorted(self._folder.glob("*.json")):
            try:
                lock = _lock(path)
            except OSError:
                continue
            try:
                content = json.loads(path.read_bytes())
                if content["version"] > _VERSION:
                    raise ValueError("a newer m3inspect wrote them")
                changes = [
                    RecordChange(Key(*c["key"]), _data(c["before"]), _data(c["after"]))
                    for c in content["changes"]
                ]
                yield path, list(content["edits"]), changes
            except (OSError, ValueError, KeyError, TypeError) as error:
                if path.exists():
                    warnings.append(f"{path}: these unsaved edits cannot be read: {reason(error)}.")
            finally:
                _release(lock, path)

    def close(self) -> None:
        if self._lock:
            _release(self._lock, self._path)
            self._lock = None


def _lock(path: Path) -> Any:
    from filelock import FileLock

    lock = FileLock(path.with_suffix(".lock"), timeout=0, thread_local=False)
    lock.acquire()
    return lock


def _release(lock: Any, path: Path) -> None:
    lock.release()
    if not path.exists():
        with suppress(OSError):
            path.with_suffix(".lock").unlink()


def _texts(records: Records) -> list[str]:
    return [text.decode("utf-8", "surrogatepass") for text in records]


def _data(texts: list[str]) -> Records:
    return tuple(text.encode("utf-8", "surrogatepass") for text in texts)
