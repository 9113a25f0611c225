"""Appends attempts to a run file, and tells which ones a resumed run still has to make."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from inspector.chat.messages import CUT_OFF
from inspector.core.errors import InputError, os_errors_as
from inspector.core.storage.disk import append_lines, write_atomically
from inspector.core.storage.output_file import require_json_name
from inspector.core.text.credentials import is_same_but_for_masks, without_own_keys
from inspector.core.trajectory import Key
from inspector.execute.attempt import has_overflowed

VERSION = 1


class RunWriter:
    """The only writer of one run file. A record without a trial counts as its task's first trial."""

    def __init__(self, path: Path, model: str, guided: bool, reply_tokens: int) -> None:
        self.path = path
        self._made_by = model, guided
        self._reply_tokens = reply_tokens
        self._lines = 0
        self._done: set[tuple[str, Any]] = set()
        self._to_retry: dict[tuple[str, Any], int] = {}
        self._obsolete_lines: set[int] = set()
        self._questions: dict[str, str] = {}
        if path.exists():
            with path.open("rb") as file:
                for line in file:
                    self._read(line)
                    self._lines += 1

    def is_finished(self, key: Key) -> bool:
        """Not so an attempt that was lost, never began, or was cut off at a lower limit than today's."""
        return (key.id, key.trial or 1) in self._done

    def has_other_question(self, task: str, question: str) -> bool:
        """Whether a finished attempt with this id was made at a different question."""
        stored = self._questions.get(task) or question
        return not is_same_but_for_masks(stored, question)

    def add(self, record: dict[str, Any]) -> None:
        append_lines(self.path, without_own_keys(record))
        self._track(record)
        self._lines += 1

    def drop_obsolete_lines(self) -> None:
        """Drops a line that a crash cut off, and the records of attempts that were made again."""
        if not self._obsolete_lines:
            return
        with self.path.open("rb") as file:
            write_atomically(
                self.path, (line for n, line in enumerate(file) if n not in self._obsolete_lines)
            )
        self._to_retry = {
            key: n - sum(line < n for line in self._obsolete_lines) for key, n in self._to_retry.items()
        }
        self._lines -= len(self._obsolete_lines)
        self._obsolete_lines = set()

    def _read(self, line: bytes) -> None:
        if not line.strip():
            return
        where = f"{self.path}:{self._lines + 1}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            if not line.endswith(b"\n") and b'{"version": 1, "id": '.startswith(line[:21]):
                self._obsolete_lines.add(self._lines)
                return
            raise InputError(
                f"{where}: this line is no record of a run. Mend it, or choose another --out."
            ) from None
        if not isinstance(record, dict) or type(record.get("version")) is not int or "id" not in record:
            raise InputError(
                f"{where}: `run` did not write this file, so it cannot resume it. Choose another --out."
            )
        if record["version"] > VERSION:
            raise InputError(f"{where}: a newer m3inspect wrote this line. Upgrade to resume the run.")
        if (record.get("model"), bool(record.get("guided"))) != self._made_by:
            made = f"model {record.get('model')} {'with' if record.get('guided') else 'without'} --guided"
            raise InputError(f"{where}: this run was made by {made}. Choose another --out.")
        self._track(record)

    def _track(self, record: dict[str, Any]) -> None:
        trial = record.get("trial") or 1
        key = str(record["id"]), trial if isinstance(trial, int) else str(trial)
        if key in self._to_retry:
            self._obsolete_lines.add(self._to_retry.pop(key))
        if record.get("harness_error") or _never_began(record) or self._was_cut_off_lower(record):
            self._to_retry[key] = self._lines
        else:
            self._done.add(key)
            self._questions[key[0]] = str(record.get("question") or "")

    def _was_cut_off_lower(self, record: dict[str, Any]) -> bool:
        if record.get("error") != CUT_OFF or record.get("passed") is True:
            return False
        # Release 0.1.0 did not record the limit, but the tokens that were used reached it.
        usage = record.get("usage")
        limit = record.get("cut_off_at") or (usage.get("output_tokens") if isinstance(usage, dict) else None)
        return not isinstance(limit, int) or limit < self._reply_tokens


def _never_began(record: dict[str, Any]) -> bool:
    """The first request overflowed. To send it again gives the model no second try, as it has had none."""
    return has_overflowed(record) and not record.get("dialogue")


@contextmanager
def open_run_writer(path: Path, model: str, guided: bool, reply_tokens: int) -> Iterator[RunWriter]:
    if not path.exists():
        require_json_name(path)
    elif path.suffix == ".gz" or not path.is_file():
        raise InputError(f"{path}: a run is written as plain JSON Lines. Name a .jsonl file.")
    real = path.resolve()
    with ExitStack() as stack:
        with os_errors_as(f"{path}: cannot write the run"):
            real.parent.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(real.with_name(f".{real.name}.lock"), blocking=False))
            except Timeout:
                raise InputError(
                    f"{path}: another run is writing this file. Wait, or choose another --out."
                ) from None
            writer = RunWriter(path, model, guided, reply_tokens)
        writer.drop_obsolete_lines()
        stack.callback(writer.drop_obsolete_lines)
        yield writer
