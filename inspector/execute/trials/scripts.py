"""Runs a task's scripts and commands, each in a process group of its own and within a time."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from inspector.core.storage.disk import read_text
from inspector.execute.servers.entry import Server, without_secrets

CANNOT_CHECK = 70
"""The exit code, EX_SOFTWARE, with which a verify script says that the attempt could not be checked."""

_KEPT_BYTES = 20_000


class ScriptResult(NamedTuple):
    """How a script ended. `exit_code` is None after a timeout, and negative after a signal."""

    exit_code: int | None
    output: str
    seconds: float

    def describe_failure(self, name: str) -> str:
        if self.exit_code is None:
            what = f"did not end within {self.seconds:.0f} s"
        elif self.exit_code < 0:
            what = f"was ended by signal {-self.exit_code}"
        else:
            what = f"exited with {self.exit_code}"
        last = self.output.strip().rpartition("\n")[2][-300:]
        return f"{name} {what}" + (f": {last}" if last else "")


class Script:
    """A running script or command. Creating it starts it, or raises OSError."""

    def __init__(self, command: Sequence[str], folder: Path, env: Mapping[str, str]) -> None:
        self._env = {**os.environ, "PYTHONIOENCODING": "utf-8:replace", **env}
        self._started = time.perf_counter()
        # A file, because a child that outlives the script would hold a pipe open.
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - `wait` closes it
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )

    def stop(self) -> None:
        if self.process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def wait(self, timeout: float) -> ScriptResult:
        """What a script leaves running in the background goes on, unless the time runs out."""
        code = None
        with suppress(subprocess.TimeoutExpired):
            code = self.process.wait(timeout)
        seconds = round(time.perf_counter() - self._started, 3)
        self.stop()
        self.process.wait()
        with self._log as log:
            output = kept_output(log)
        return ScriptResult(code, without_secrets(output, Server("", env=self._env).own_keys()), seconds)


def kept_output(log: IO[bytes]) -> str:
    """A script's output, or the start and end of a long one."""
    size = log.seek(0, os.SEEK_END)
    log.seek(0)
    data = log.read(_KEPT_BYTES if size <= _KEPT_BYTES else _KEPT_BYTES // 2)
    if size > _KEPT_BYTES:
        log.seek(-_KEPT_BYTES // 2, os.SEEK_END)
        data += f"\n[{size - _KEPT_BYTES:,} bytes left out]\n".encode() + log.read(_KEPT_BYTES // 2)
    return data.decode("utf-8", "replace")


def python_command(script: Path) -> list[str]:
    return [sys.executable, "-B", "-u", str(script)]


def shell_command(line: str) -> list[str]:
    return ["/bin/sh", "-c", line]


def written_variables(env: Mapping[str, str]) -> dict[str, str]:
    """The `NAME=value` lines that a setup has put in $TRIAL_ENV."""
    path = Path(env["TRIAL_ENV"])
    lines = read_text(path).splitlines() if path.is_file() else []
    return {found[1]: found[2] for line in lines if (found := re.fullmatch(r"(\w+)=([^\0]*)", line))}
