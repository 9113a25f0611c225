"""The one way to run background work.

`start_job` runs a coroutine beside the screen. The coroutine awaits `in_thread` for each slow part, and
changes state and widgets only between those parts. A thread reads frozen values and returns a value.
Work on every task of a run is handed on by its thread to a `Worker`.
"""

import asyncio
import math
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import ParamSpec, TypeVar

from textual.dom import DOMNode

from inspector.tui.notices import errors_shown

_P = ParamSpec("_P")
_T = TypeVar("_T")
_KEY_SECONDS = 0.08
_EXIT_SECONDS = 5.0
_last_key = -math.inf


class _ThreadCancelled(BaseException):
    """Ends a thread at a checkpoint. It is no Exception, so that it passes the handlers on its way."""


class _JobThread(threading.Thread):
    """A thread of `in_thread`."""

    is_cancelled = False
    delays_exit = True


def start_job(
    owner: DOMNode, name: str, job: Callable[_P, Awaitable[object]], *args: _P.args, **kwargs: _P.kwargs
) -> None:
    """Cancels the owner's earlier job of that name. The job ends with its owner, and its errors are shown."""

    async def run() -> None:
        with errors_shown(owner):
            await job(*args, **kwargs)

    # Given as a function, so that a job cancelled before it starts leaves no coroutine behind.
    owner.run_worker(run, name, group=name, exclusive=True)  # type: ignore[arg-type]


def cancel_job(owner: DOMNode, name: str) -> None:
    owner.workers.cancel_group(owner, name)


async def end_jobs(owner: DOMNode) -> None:
    """Cancels all jobs, and gives them a few seconds to stop the servers that they have started."""
    owner.workers.cancel_all()
    ended = asyncio.gather(*(job.wait() for job in owner.workers), return_exceptions=True)
    await asyncio.wait([ended], timeout=_EXIT_SECONDS)


def in_thread(work: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> "asyncio.Future[_T]":
    """Starts the work at once. If the job that awaits it is cancelled, it ends at its next `checkpoint`."""
    future: Future[_T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work(*args, **kwargs))
            except _ThreadCancelled:
                pass
            except Exception as error:
                future.set_exception(error)

    thread = _JobThread(target=run, daemon=True)
    thread.start()
    result = asyncio.wrap_future(future)
    result.add_done_callback(lambda _: setattr(thread, "is_cancelled", True))
    return result


def checkpoint(*_progress: object, urgent: bool = False) -> None:
    """For long work to call often, also as its progress callback.

    It ends cancelled work, and pauses other work while the screen answers a key. It pauses once, so that a
    held key cannot stop the work.
    """
    thread = threading.current_thread()
    if isinstance(thread, _JobThread):
        if thread.is_cancelled:
            raise _ThreadCancelled
        if not urgent and (left := _KEY_SECONDS - seconds_since_key()) > 0:
            time.sleep(left)


def key_pressed() -> None:
    """Makes threads pause at their checkpoints for a moment."""
    global _last_key
    _last_key = time.monotonic()


def seconds_since_key() -> float:
    return time.monotonic() - _last_key


def do_not_delay_exit() -> None:
    """Quitting will not wait for this thread, as suits a long read or a wait for a worker process."""
    if isinstance(thread := threading.current_thread(), _JobThread):
        thread.delays_exit = False


def stop_threads() -> None:
    """Waits a few seconds at most. Python cannot exit cleanly while a thread is inside an encoder."""
    threads = [thread for thread in threading.enumerate() if isinstance(thread, _JobThread)]
    for thread in threads:
        thread.is_cancelled = True
    deadline = time.monotonic() + _EXIT_SECONDS
    for thread in threads:
        if thread.delays_exit:
            thread.join(max(0.0, deadline - time.monotonic()))
