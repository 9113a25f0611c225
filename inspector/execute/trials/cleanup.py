"""Undoes what trials set up. A process of its own does what is still pending when this one is killed."""

import asyncio
import itertools
import json
import os
import shutil
import stat
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

from inspector.core.errors import ServiceError, reason
from inspector.core.text.safe_text import one_line
from inspector.execute.trials.scripts import Script, shell_command, written_variables

_GRACE_SECONDS = 3

T = TypeVar("T")


class Cleanup:
    """The pending clean-up actions of a run, which a second process also keeps a list of."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn, self._numbers = warn, itertools.count()
        # In a session of its own, so that neither Ctrl-C nor a closed terminal reaches it.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def close(self) -> None:
        self._process.communicate()

    @asynccontextmanager
    async def deferred(self, action: str, *values: Any) -> AsyncIterator[None]:
        """Performs an action when the block ends, or when this process dies. The values must be JSON."""
        number = next(self._numbers)
        self._send(number, action, *values)

        def perform() -> None:
            if problem := _perform(action, *values):
                self._warn(problem)
            self._send(number)

        try:
            yield
        finally:
            await run_uncancelled(perform)

    def _send(self, *line: Any) -> None:
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(line).encode() + b"\n")


def on_own_thread(work: Callable[..., T], *values: Any) -> asyncio.Future[T]:
    """Runs on a new thread. In the shared pool, a clean-up would wait behind the scripts it is to end."""
    pool = ThreadPoolExecutor(1)
    future = asyncio.get_running_loop().run_in_executor(pool, work, *values)
    pool.shutdown(wait=False)
    return future


async def run_uncancelled(work: Callable[..., T], *values: Any) -> T:
    """Runs on a thread, and ends only once that has, even when cancelled meanwhile."""
    done, cancelled = on_own_thread(work, *values), False
    while not done.done():
        try:
            await asyncio.wait([done])
        except asyncio.CancelledError:
            cancelled = True
    if cancelled:
        done.exception()
        raise asyncio.CancelledError
    return done.result()


def make_writable(folder: Path) -> None:
    """Lets the owner write everything in the folder. Links are not followed."""
    for parent, folders, names in os.walk(folder):
        for path in (Path(parent, name) for name in (".", *folders, *names)):
            if not path.is_symlink():
                needed = stat.S_IRWXU if path.is_dir() else stat.S_IRUSR | stat.S_IWUSR
                path.chmod(path.stat().st_mode | needed)


def _remove(folder: str) -> None:
    if os.path.lexists(folder):
        with suppress(FileNotFoundError):
            make_writable(Path(folder))
        shutil.rmtree(folder)


def _end_processes(scratch: str) -> None:
    """Whatever a trial starts inherits its TRIAL_DIR, which no other trial has."""
    ours = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.uids().real == os.getuid() and process.environ().get("TRIAL_DIR") == scratch:
                ours |= {process, *process.children(recursive=True)}
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in ours:
            with suppress(psutil.Error):
                end(process)
        deadline = time.monotonic() + _GRACE_SECONDS
        while (ours := set(filter(_is_alive, ours))) and time.monotonic() < deadline:
            time.sleep(0.02)


def _is_alive(process: psutil.Process) -> bool:
    """Does not reap the process, since its parent may be waiting for it."""
    try:
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def _drop(name: str) -> None:
    from inspector.execute.trials.postgres_server import PostgresServer

    PostgresServer.from_environment().drop(name)


def _drop_with_roles(name: str, earlier_roles: list[str], setup: str, files: list[str]) -> None:
    from inspector.execute.trials.postgres_server import PostgresServer

    texts = (path.read_text("utf-8", "replace") for path in map(Path, files) if path.is_file())
    PostgresServer.from_environment().drop_with_roles(name, earlier_roles, "\n".join([setup, *texts]))


def _tear_down(line: str, folder: str, env: Mapping[str, str], timeout: float) -> None:
    env = {**env, **written_variables(env)}
    if (ran := Script(shell_command(line), Path(folder), env).wait(timeout)).exit_code != 0:
        raise ServiceError(ran.describe_failure("it"))


_ACTIONS: dict[str, Callable[..., None]] = {
    "remove": _remove,
    "drop": _drop,
    "clean up after": _drop_with_roles,
    "tear down": _tear_down,
    "end the processes of": _end_processes,
}


def _perform(action: str, *values: Any) -> str:
    """Performs the action. Returns a warning if it fails, and else an empty string."""
    try:
        _ACTIONS[action](*values)
    except (OSError, ServiceError) as error:
        return f"could not {action} `{values[0]}`, so something may be left behind: {reason(error)}"
    return ""


def _clean_up_after_parent() -> None:

    pending = {}
    for line in sys.stdin:
        with suppress(ValueError):
            number, *action = json.loads(line)
            if action:
                pending[number] = action
            else:
                del pending[number]
    for action in reversed(pending.values()):
        if problem := _perform(*action):
            with suppress(OSError):
                print(f"warning: {one_line(problem, 2000)}", file=sys.stderr)


if __name__ == "__main__":
    _clean_up_after_parent()
