"""Hands keys and clicks to the screen one at a time.

Over a slow link, or when pasted, many keys arrive in one read. Textual would send them all to the widget
that has the focus at that moment, though the first may open or close a dialog.
"""

import asyncio
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textual import events
from textual.app import App
from textual.dom import DOMNode

_LONGEST_WAIT_SECONDS = 5.0
_MOST_ROUNDS = 6
# While a key is held, the screen is painted only this often.
_FRAME_SECONDS = 0.05


class InputQueue:
    """The input that waits until all that the key before it set off has been handled."""

    def __init__(self, app: App[Any]) -> None:
        self._app, self._is_open = app, False
        self._waiting: deque[events.Event] = deque()
        self._released: events.Event | None = None
        self._feeder: asyncio.Task[None] | None = None

    @property
    def is_idle(self) -> bool:
        return self._is_open and (self._feeder is None or self._feeder.done())

    def open(self) -> None:
        """Until then all input waits, because the features have not bound their keys."""
        self._is_open, self._feeder = True, asyncio.create_task(self._feed())

    def holds_back(self, event: events.Event) -> bool:
        """Whether the event has to wait. If so, it is posted to the app again in its turn."""
        is_input = isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded
        if not is_input or event is self._released:
            return False
        if not self.is_idle:
            self._waiting.append(event)
            return True
        if _acts(event):
            self._feeder = asyncio.create_task(self._feed())
        return False

    async def _feed(self) -> None:
        """Nothing is painted while a key is handled, and the repeats of a held key share a frame."""
        with self._unpainted():
            await self._until_handled()
        while self._waiting and self._app.is_running:
            frame_end, screen = time.monotonic() + _FRAME_SECONDS, self._app.screen
            await _drained(screen)
            with self._unpainted():
                await self._release()
                while self._is_repeating and time.monotonic() < frame_end:
                    await self._release()

    @contextmanager
    def _unpainted(self) -> Iterator[None]:
        with self._app.batch_update():
            yield
        # A screen paints when it has handled its messages, and the end of a batch is no message.
        for screen in self._app.screen_stack:
            screen.check_idle()

    @property
    def _is_repeating(self) -> bool:
        last, following = self._released, next(iter(self._waiting), None)
        return (
            isinstance(last, events.Key) and isinstance(following, events.Key) and last.key == following.key
        )

    async def _release(self) -> None:
        self._released = event = self._waiting.popleft()
        self._app.post_message(event)
        await _drained(self._app)
        if _acts(event):
            await self._until_handled()

    async def _until_handled(self) -> None:
        """Follows a key on its way from the focused widget up to the app, and then the messages it caused."""
        path: list[DOMNode] = []
        for round_number in range(_MOST_ROUNDS):
            if not self._app.screen_stack:
                return
            before, path = path, list((self._app.focused or self._app.screen).ancestors_with_self)
            if round_number > 1 and path == before:
                return
            for node in path:
                await _drained(node)


def _acts(event: events.Event) -> bool:
    return isinstance(event, events.Key | events.Paste | events.MouseUp)


class _Marker(asyncio.Future[None]):
    """Textual inspects a method once, but what `call_later` is given anew for each call."""

    def reach(self) -> None:
        self.set_result(None)


async def _drained(node: DOMNode) -> None:
    """Returns when the node has handled the messages that it has now, or has been removed."""
    reached = _Marker()
    if node.is_attached and node.post_message(events.Callback(reached.reach)):
        ends: list[asyncio.Future[Any]] = [reached] if isinstance(node, App) else [reached, node.task]
        await asyncio.wait(ends, timeout=_LONGEST_WAIT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
