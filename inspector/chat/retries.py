"""When a request is sent again: after an endpoint's rate limit, or after a fault that may pass."""

import asyncio
import random
from collections.abc import Callable
from time import monotonic

# Without a time from the endpoint, these waits add up to just over a minute, and together use one retry.
WAITS = (2.0, 4.0, 8.0, 16.0, 32.0)
LONGEST_WAIT = 600
_SHORTEST_ANNOUNCED = 1
_FIRST_BACKOFF = 0.5
_LONGEST_BACKOFF = 8
_LONGEST_ASKED_BACKOFF = 120


class RateLimitPause:
    """A pause that all requests to one endpoint observe, so that one 429 holds back the others too."""

    def __init__(self, announce: Callable[[float], None]) -> None:
        self.successes = 0
        self._announce = announce
        self._until = 0.0

    def extend(self, seconds: float) -> None:
        now = monotonic()
        if now + seconds - max(now, self._until) >= _SHORTEST_ANNOUNCED:
            self._announce(seconds)
        self._until = max(self._until, now + seconds)

    async def wait(self) -> None:
        while (left := self._until - monotonic()) > 0:
            await asyncio.sleep(left)


class Retries:
    """The retries of one request. Those for a rate limit start afresh when another request succeeds."""

    def __init__(self, pause: RateLimitPause, retries: int) -> None:
        self._pause = pause
        self._retries, self._faults = retries, 0
        self._used = 0
        self._successes = pause.successes

    async def after_fault(self, asked_seconds: float | None = None) -> bool:
        """Waits, holding back no other request. False when the retries are used up."""
        if self._faults >= self._retries or (asked_seconds or 0) > _LONGEST_ASKED_BACKOFF:
            return False
        backoff = min(_FIRST_BACKOFF * 2 ** min(self._faults, 10), _LONGEST_BACKOFF)
        self._faults += 1
        await asyncio.sleep(asked_seconds or backoff * random.uniform(0.75, 1))
        return True

    def after_rate_limit(self, asked_seconds: float | None) -> bool:
        """Starts the next pause. False when the retries are used up."""
        if self._pause.successes > self._successes:
            self._used, self._successes = 0, self._pause.successes
        if self._used >= self._retries * len(WAITS):
            return False
        self._pause.extend(WAITS[self._used % len(WAITS)] if asked_seconds is None else asked_seconds)
        self._used += 1 if asked_seconds is None else len(WAITS)
        return True
