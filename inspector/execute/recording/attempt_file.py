"""Keeps one attempt's record in a run file up to date, call by call, from one process or several."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from inspector.core.errors import InputError
from inspector.core.jsontext import content_hash
from inspector.core.storage.disk import json_bytes, write_atomically

Record = dict[str, Any]

_VERSION = 1
_WAIT_SECONDS = 2
# A record's ending has all that is needed to add a call: whose it is, and when its last step ended.
_ENDING = b']}], "recording": "%s %017.6f"}\n'
_ENDED = re.compile(rb'\]\}\], "recording": "(\w+) ([\d.]+)"\}\n')


class AttemptFile:
    """One session's access to its attempt in a run.

    With a trial, all sessions of that task and trial share the attempt. Without one, a session joins the
    task's attempt that another session still has open, or else begins the next trial.
    """

    def __init__(self, path: Path, task: str, trial: int | str | None, question: str) -> None:
        self.path, self._task, self._trial, self._question = path.resolve(), task, trial, question
        self._lock = FileLock(self.path.with_name(f".{self.path.name}.lock"), _WAIT_SECONDS)
        self._name = b""

    def describe_server(self, name: str, description: Record) -> None:
        with self._record() as record:
            record["servers"][name] = record["servers"].get(name, {}) | description

    def add(self, call: Record) -> None:
        """Where the attempt is the file's last, this takes one write, whatever the file's size."""
        with self._locked():
            if not (self._name and self._extend_last_line(call)):
                with self._record() as record:
                    record["steps"].append({"calls": [call]})

    def close(self) -> None:
        with self._record() as record:
            record["open_in"].remove(os.getpid())

    def _locked(self) -> Any:
        if not self._name:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        return self._lock.acquire(poll_interval=0.001)

    def _extend_last_line(self, call: Record) -> bool:
        with suppress(FileNotFoundError), self.path.open("r+b", buffering=0) as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - len(_ENDING % (self._name, 0))))
            if not (ending := _ENDED.fullmatch(file.read())) or ending[1] != self._name:
                return False
            ended = float(ending[2])
            added = (b", " if call["started"] < ended else b']}, {"calls": [') + json_bytes(call)
            added += _ENDING % (self._name, max(ended, _end_of(call)))
            try:
                file.seek(start)
                while added:
                    added = added[file.write(added) :]
            except OSError:
                file.seek(start)
                file.write(ending[0])
                file.truncate()
                raise
            return True
        return False

    @contextmanager
    def _record(self) -> Iterator[Record]:
        """The attempt, to be changed. It is then written as the file's last line."""
        with self._locked():
            lines = self.path.read_bytes().splitlines() if self.path.exists() else []
            of_task = self._records_of_task(lines)
            own = next((n for n, one in of_task.items() if self._is_own(one)), None)
            record = self._new_record([*of_task.values()]) if own is None else of_task[own]
            record["open_in"] = sorted({*record.get("open_in", ()), os.getpid()})
            yield record
            name = content_hash([self._task, str(record["trial"])])[:16].encode()
            others = (line + b"\n" for n, line in enumerate(lines) if n != own)
            write_atomically(self.path, [*others, _line(record, name)])
            self._trial, self._name = record["trial"], name

    def _records_of_task(self, lines: list[bytes]) -> dict[int, Record]:
        if lines and not (lines[0].startswith(b"{") and lines[0].rstrip().endswith(b"}")):
            raise InputError(f"{self.path}: this is no run in JSON Lines. Choose another --out.")
        found, spelled = {}, json_bytes(self._task)
        for number, line in enumerate(lines):
            with suppress(ValueError):
                if (
                    spelled in line
                    and isinstance(one := json.loads(line), dict)
                    and one.get("id") == self._task
                ):
                    found[number] = one
        return found

    def _is_own(self, record: Record) -> bool:
        if "recording" not in record:
            return False
        if self._trial is not None:
            return str(record.get("trial")) == str(self._trial)
        return any(map(_is_running, record.get("open_in", ())))

    def _new_record(self, earlier: list[Record]) -> Record:
        numbers = [one["trial"] for one in earlier if isinstance(one.get("trial"), int)]
        trial = max([len(earlier), *numbers]) + 1 if self._trial is None else self._trial
        record = {"version": _VERSION, "id": self._task, "trial": trial, "question": self._question}
        return record | {"servers": {}, "steps": []}


def _line(record: Record, name: bytes) -> bytes:
    """Calls that overlap in time form a step."""
    steps: list[Record] = []
    ended = 0.0
    for call in sorted(
        (one for step in record["steps"] for one in step["calls"]), key=lambda one: one["started"]
    ):
        if call["started"] >= ended:
            steps.append({"calls": []})
        steps[-1]["calls"].append(call)
        ended = max(ended, _end_of(call))
    head = {key: value for key, value in record.items() if key not in ("steps", "recording")}
    if not head["open_in"]:
        del head["open_in"]
    if not steps:
        return json_bytes(head | {"steps": [], "recording": name.decode()}) + b"\n"
    return json_bytes(head | {"steps": steps}).removesuffix(b"]}]}") + _ENDING % (name, ended)


def _end_of(call: Record) -> float:
    return float(call["started"] + call.get("seconds", 0))


def _is_running(process: int) -> bool:
    import psutil

    with suppress(psutil.Error):
        return bool(psutil.Process(process).status() != psutil.STATUS_ZOMBIE)
    return False
