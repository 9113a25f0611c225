"""Masking takes linear time, also on text that is made to be hard for its patterns."""

import hashlib
import time
from collections.abc import Iterator

from benchmarks.measure import Figure
from inspector.core.text.credentials import redacted

_REPEATED = "words ", "token=", 'password="', "curl -u ", "://a:", "eyJ-", 'Cookie: a="', "a_"


def figures() -> Iterator[Figure]:
    for part in (*_REPEATED, None):
        small, large = (_seconds_for(part, size) for size in (250_000, 1_000_000))
        yield Figure(f"mask 1 MB of {repr(part) if part else 'different tokens'}", large, "s")
        yield Figure("  against a quarter of it", large / small, "×", 6)


def _seconds_for(part: str | None, size: int) -> float:
    tokens = (f" token={hashlib.sha1(bytes(str(n), 'ascii')).hexdigest()}" for n in range(size // 47))
    text = "password=" + (part * (size // len(part)) if part else "".join(tokens))
    started = time.process_time()
    redacted(text)
    return time.process_time() - started
