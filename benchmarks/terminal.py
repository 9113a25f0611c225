"""The app in a pseudo-terminal of 200×50."""

import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import pexpect
import psutil


class App:
    def __init__(
        self, *arguments: object, cache: Path, size: tuple[int, int] = (200, 50), module: str = "inspector"
    ) -> None:
        env = {"TERM": "tmux-256color", "COLORTERM": "truecolor"}
        env |= {
            "M3INSPECT_CACHE_DIR": str(cache),
            "M3INSPECT_STATE_DIR": str(cache / f"state-{time.time_ns()}"),
        }
        self.started = time.perf_counter()
        command = ["-m", module, *map(str, arguments)]
        self._process = pexpect.spawn(
            sys.executable, command, env=os.environ | env, dimensions=size[::-1], maxread=1 << 18
        )
        self._process.delaybeforesend = self._process.delayafterread = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.close(force=True)

    def wait_for(self, pattern: str, seconds: float = 120) -> float:
        """The time since the start, once the app has written this."""
        self._process.expect(pattern.encode(), timeout=seconds, searchwindowsize=1 << 19)
        return time.perf_counter() - self.started

    def until_quiet(self, pattern: str) -> None:
        """Until the app has not written this for some seconds."""
        with suppress(pexpect.TIMEOUT):
            while True:
                self.wait_for(pattern, 6)

    def rest(self, seconds: float) -> None:
        """Lets what the app writes meanwhile go by."""
        with suppress(pexpect.TIMEOUT):
            self._process.expect_exact(b"\0never", timeout=seconds, searchwindowsize=8)
        self._process.buffer = b""
        self._process._before = self._process.buffer_type()

    def press(self, keys: str, pattern: str = "") -> float:
        """Milliseconds from the keys to the text."""
        self.rest(0.25)
        sent = time.perf_counter() - self.started
        self._process.send(keys)
        return 1000 * (self.wait_for(pattern, 60) - sent) if pattern else 0.0

    def paint_time(self, keys: str, pattern: str = "(?s).", silence: float = 0.25) -> float:
        """Milliseconds from the keys to the last byte that the app writes, once it has written the text."""
        self.rest(0.01)
        sent = time.perf_counter()
        self._process.send(keys)
        written = b""
        while True:
            try:
                written += self._process.read_nonblocking(1 << 18, silence)
                last = time.perf_counter()
            except pexpect.TIMEOUT:
                if re.search(pattern.encode(), written):
                    return 1000 * (last - sent)
                if time.perf_counter() > sent + 20:
                    raise SystemExit(f"The app did not answer {keys!r} with {pattern!r}.") from None

    @property
    def own_megabytes(self) -> float:
        return _peak_megabytes(self._process.pid)

    @property
    def megabytes(self) -> float:
        """The peak memory so far of the app and of each of its worker processes, added up."""
        app = psutil.Process(self._process.pid)
        return sum(_peak_megabytes(process.pid) for process in [app, *app.children(recursive=True)])


def _peak_megabytes(process_id: int) -> float:
    status = Path(f"/proc/{process_id}/status")
    if not status.exists():
        return float("nan")
    return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
