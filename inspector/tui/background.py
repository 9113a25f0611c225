"""Work in threads that gives way to the person at the keyboard."""

import asyncio
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

_T = TypeVar("_T")
_ANSWER_SECONDS = 0.08
_NICENESS = 10
_busy_until = 0.0


def give_way() -> None:
    """Says that the screen has a key to answer."""
    global _busy_until
    _busy_until = time.monotonic() + _ANSWER_SECONDS


def breathe(can_wait: bool = True) -> None:
    """Waits while the screen answers a key. It waits once, so that a held key cannot stop the work."""
    if can_wait and (left := _busy_until - time.monotonic()) > 0:
        time.sleep(left)


def lower_priority() -> None:
    """Of this thread and those that it starts. Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICENESS)


async def in_background(work: Callable[[], _T]) -> _T:
    """Like `asyncio.to_thread`, but quitting does not wait for it."""
    future: Future[_T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)
