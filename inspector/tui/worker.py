"""A process that runs functions for the app, so that they never hold up the screen.

`multiprocessing` would add a helper process, and copy each piece of work twice on its way.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any, Literal, TypeVar, cast

from inspector.core.errors import InspectorError, show_warnings_with

_Task = TypeVar("_Task")
_Value = TypeVar("_Value")
Report = Callable[[float | str], object]
"""Passes news from the work to its caller, while the work goes on. A text is a warning."""

_NICENESS = 10
# It takes no module from the current folder, which may be somebody else's data.
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
# The matrices are small, and NumPy's idle threads would spin on the screen's core.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1"}
_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES = -3, 512 * 1024


class WorkerKilledError(InspectorError):
    """The process was killed twice at the same work."""


class Worker:
    """Does one piece of work at a time. Its process starts with the first.

    Without `use_process`, or where the system allows no process, the work is done in the calling thread.
    """

    def __init__(self, purpose: str, use_process: bool) -> None:
        self._purpose, self._use_process, self._is_closed = purpose, use_process, False
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    def call(self, work: Callable[[_Task, Report], _Value], task: _Task, report: Report) -> _Value:
        """Waits for the work's value, or raises its exception. A process that is killed is started again."""
        # Not at the top, or the process would import Textual with this module.
        from inspector.tui.background import do_not_delay_exit

        for _ in range(2):
            if not (process := self._started()):
                return work(task, report)
            do_not_delay_exit()
            try:
                kind, value = _exchange(process, (work, task), report)
            except BaseException as error:
                self._process = None
                with suppress(OSError), process:
                    process.kill()
                if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                    continue
                raise
            if kind == "error":
                raise value
            return cast(_Value, value)
        raise WorkerKilledError(f"the process for {self._purpose} was killed twice. Is memory short?")

    def close(self) -> None:
        """Nothing is lost by killing it: all that it writes is the cache, in transactions."""
        with self._starting:
            self._is_closed = True
            if process := self._process:
                with suppress(OSError), process:
                    process.kill()

    def _started(self) -> subprocess.Popen[bytes] | None:
        with self._starting:
            if self._use_process and self._is_closed:
                raise WorkerKilledError("the app has ended.")
            if self._use_process and self._process is None:
                try:
                    self._process = subprocess.Popen(
                        [sys.executable, "-P", "-c", _PROGRAM, *filter(None, sys.path)],
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.DEVNULL,
                        env=_ENVIRONMENT | os.environ,
                    )
                except OSError:
                    self._use_process = False
            return self._process


def _exchange(process: subprocess.Popen[bytes], order: object, report: Report) -> tuple[str, Any]:
    """Sends the work, and passes on its news until its value or its error comes."""
    assert process.stdin and process.stdout
    pickle.dump(order, process.stdin)
    process.stdin.flush()
    while (answer := pickle.load(process.stdout))[0] == "news":
        report(answer[1])
    return cast(tuple[str, Any], answer)


def give_back_freed_memory() -> None:
    """glibc would keep large freed blocks: 40 MB of a film's screenshots, and 30 MB of the encoder's."""
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # musl has no such option, and needs none.
            ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)


def serve() -> None:
    """The process itself. The error of a pipe that the app has closed ends it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    give_back_freed_memory()
    to_app = os.fdopen(os.dup(1), "wb")
    # Whatever a library prints must not get among the answers.
    os.dup2(2, 1)
    report = partial(_send, to_app, "news")
    show_warnings_with(report)
    # The first work imports the libraries, and collecting meanwhile would double the time for that.
    gc.disable()
    while True:
        work, task = pickle.load(sys.stdin.buffer)
        try:
            _send(to_app, "value", work(task, report))
        except Exception as error:
            error.add_note(traceback.format_exc())
            _send(to_app, "error", error)
        del task  # It may be large, and the next one may never come.
        if not gc.isenabled():
            gc.freeze()
            gc.enable()


def _send(to_app: IO[bytes], kind: Literal["news", "value", "error"], content: object) -> None:
    to_app.write(pickle.dumps((kind, content)))
    to_app.flush()
