"""A process that runs functions for the app, so that they never hold up the screen."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, wait
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from typing import TYPE_CHECKING, TypeVar

from inspector.core.errors import InspectorError, show_warnings_with

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_Task = TypeVar("_Task")
_Value = TypeVar("_Value")
Report = Callable[[float | str], object]
"""Passes news from the work to its caller, while the work goes on. A text is a warning."""

_NICENESS = 10
_NEWS_SECONDS = 0.1
_starting = threading.Lock()
_to_app: "Connection"


class WorkerKilledError(InspectorError):
    """The process was killed twice at the same work."""


class Worker:
    """Does one piece of work at a time. Make it before the app runs, which takes over standard error.

    Without `use_process`, or where the system allows no process, the work is done in the calling thread.
    """

    def __init__(self, purpose: str, use_process: bool) -> None:
        self._purpose, self._use_process, self._is_closed = purpose, use_process, False
        self._pool: Executor | None = None
        if use_process and os.name == "posix":
            with _clean_start(), suppress(OSError):
                resource_tracker.ensure_running()

    def call(self, work: Callable[[_Task, Report], _Value], task: _Task, report: Report) -> _Value:
        """Waits for the work's value, or raises its exception. A process that is killed is started again."""
        # Not at the top, or the process would import Textual with this module.
        from inspector.tui.background import do_not_delay_exit

        for _ in range(2):
            if not (pool := self._started()):
                return work(task, report)
            do_not_delay_exit()
            try:
                future = pool.submit(_run, work, task)
                while True:
                    is_done = wait([future], _NEWS_SECONDS).done
                    while self._news.poll():
                        report(self._news.recv())
                    if is_done:
                        return future.result()
            except (BrokenExecutor, EOFError, BrokenPipeError):
                self._pool = None
                pool.shutdown(wait=False)
        raise WorkerKilledError(f"the process for {self._purpose} was killed twice. Is memory short?")

    def close(self) -> None:
        """Nothing is lost by killing it: all that it writes is the cache, in transactions."""
        with _starting:
            self._is_closed = True
            for process in multiprocessing.active_children():
                process.kill()

    def _started(self) -> Executor | None:
        from concurrent.futures import ProcessPoolExecutor

        if self._use_process and self._pool is None:
            with _clean_start():
                if self._is_closed:
                    raise WorkerKilledError("the app has ended.")
                try:
                    self._news, to_app = multiprocessing.Pipe(duplex=False)
                    with to_app:
                        pool = ProcessPoolExecutor(
                            1, multiprocessing.get_context("spawn"), _prepare, (to_app,)
                        )
                        pool.submit(int)  # A pool starts its process for the first piece of work.
                    self._pool = pool
                except (OSError, ValueError, NotImplementedError):
                    self._use_process = False
        return self._pool


@contextmanager
def _clean_start() -> Iterator[None]:
    """A Python started here takes no module from the current folder, which may be somebody else's data."""
    with _starting:
        added = {"PYTHONSAFEPATH": "1", "PYTHONWARNINGS": "ignore:resource_tracker"}
        added = {name: value for name, value in added.items() if not os.environ.get(name)}
        os.environ.update(added)
        try:
            yield
        finally:
            for name in added:
                del os.environ[name]


def _prepare(to_app: "Connection") -> None:
    global _to_app
    _to_app = to_app
    show_warnings_with(to_app.send)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    # Whatever a library prints must not get on the screen.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    threading.Thread(target=_end_with_app, daemon=True).start()


def _end_with_app() -> None:
    if app := multiprocessing.parent_process():
        app.join()
        os._exit(0)


def _run(work: Callable[[_Task, Report], _Value], task: _Task) -> _Value:
    return work(task, _to_app.send)
