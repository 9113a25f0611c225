"""Works something out for each task in the background, in batches, the open task first."""

import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Mapping
from itertools import islice
from typing import Generic, TypeVar

from textual.dom import DOMNode

from inspector.core.errors import InspectorError
from inspector.core.trajectory import Key
from inspector.tui.background import in_thread, start_job

_Value = TypeVar("_Value")
BatchWork = Callable[[Mapping[Key, _Value | None]], Mapping[Key, _Value]]
"""Given some tasks' known values, gives new ones for those that are missing or out of date."""

# A batch lasts about this long, so that a newly opened task waits no longer.
_BATCH_SECONDS = 0.1
_LARGEST_BATCH = 256


class TaskQueue(Generic[_Value]):
    """The tasks that wait for their value, and the values so far.

    `on_replace` hears of each value's change, `on_batch` of each batch's end, and `on_error` of a task
    that failed. The other tasks go on, unless `on_error` gives them up.
    """

    def __init__(
        self,
        owner: DOMNode,
        name: str,
        on_replace: Callable[[Key, _Value | None, _Value | None], object],
        on_batch: Callable[[Mapping[Key, _Value]], object],
        on_error: Callable[[Exception], object],
    ) -> None:
        self.values: dict[Key, _Value] = {}
        self.first: Key | None = None
        """The task to take next."""
        self.given_up: set[Key] = set()
        """The tasks that have no value, and wait for none, because the work failed."""
        self._owner, self._name = owner, name
        self._on_replace, self._on_batch, self._on_error = on_replace, on_batch, on_error
        self._work: BatchWork[_Value] | None = None
        self._order: deque[Key] = deque()
        self._waiting: set[Key] = set()
        self._batch: list[Key] = []
        self._is_running = False

    @property
    def remaining(self) -> int:
        return len(self._waiting)

    def upcoming(self, most: int) -> list[Key]:
        return [key for key in (*self._batch, *islice(self._order, most)) if key in self._waiting]

    def put(self, key: Key, value: _Value) -> None:
        self._on_replace(key, self.values.get(key), value)
        self.values[key] = value

    def forget(self, keys: Iterable[Key]) -> None:
        for key in keys:
            self._on_replace(key, self.values.pop(key, None), None)

    def clear(self) -> None:
        self._order, self._waiting, self._batch, self._work = deque(), set(), [], None
        self.given_up = set()

    def give_up(self, keys: Iterable[Key] = ()) -> None:
        """Leaves these tasks and all waiting ones without a value."""
        keys = {*keys, *self._waiting, *self.given_up}
        self.clear()
        self.forget(keys)
        self.given_up = keys

    def start(self, work: BatchWork[_Value], keys: Iterable[Key]) -> None:
        """Puts the tasks at the front of the queue. The batch that is under way is done again."""
        front = [*keys, *self._batch]
        self._order.extendleft(reversed(front))
        self._waiting.update(front)
        self.given_up.difference_update(front)
        self._work, self._batch = work, []
        if not self._is_running:
            self._is_running = True
            # The first batch is under way while the screen is still busy with what caused it.
            start_job(self._owner, self._name, self._serve, work, self._begin_batch(work, 1))

    async def _serve(self, work: BatchWork[_Value], pending: Awaitable[Mapping[Key, _Value]]) -> None:
        size = 1
        try:
            while True:
                started = time.monotonic()
                if not await self._finish_batch(work, pending):
                    size = 1
                elif time.monotonic() - started < _BATCH_SECONDS:
                    size = min(2 * size, _LARGEST_BATCH)
                else:
                    size = max(1, size // 2)
                if not (self._waiting and self._work):
                    return
                work = self._work
                pending = self._begin_batch(work, size)
        finally:
            self._is_running = False

    def _begin_batch(self, work: BatchWork[_Value], size: int) -> Awaitable[Mapping[Key, _Value]]:
        self._batch = self._next_batch(size)
        return in_thread(work, {key: self.values.get(key) for key in self._batch})

    async def _finish_batch(self, work: BatchWork[_Value], pending: Awaitable[Mapping[Key, _Value]]) -> bool:
        """Whether it went well. After a bug the batch is done again in smaller ones, to find the task."""
        try:
            values = await pending
        except Exception as error:
            if work is self._work and len(self._batch) > 1 and not isinstance(error, InspectorError):
                self._order.extendleft(reversed(self._batch))
            elif work is self._work:
                self._waiting.difference_update(self._batch)
                self.given_up.update(self._batch)
                self.forget(self._batch)
                self._batch = []
                self._on_error(error)
                self._on_batch({})
            return False
        if work is self._work:
            self._take(values)
        return True

    def _next_batch(self, size: int) -> list[Key]:
        if self.first is not None and self.first in self._waiting:
            return [self.first]
        batch: list[Key] = []
        while self._order and len(batch) < size:
            if (key := self._order.popleft()) in self._waiting:
                batch.append(key)
        return batch

    def _take(self, values: Mapping[Key, _Value]) -> None:
        for key, value in values.items():
            self.put(key, value)
        self._waiting.difference_update(self._batch)
        self._batch = []
        self._on_batch(values)
