"""Times whole commands, from the start of the process."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from benchmarks.terminal import App

SHARED = Path(__file__).parents[2] / "shared"
DATA = SHARED / "data" / "m3bench"


class Figure(NamedTuple):
    """A measured value, and the bound that it should stay under."""

    name: str
    value: float
    unit: str
    target: float | None = None


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def report(part: str) -> bool:
    """Prints a part's figures. Whether any missed its target."""
    missed = False
    module, *case = part.split(":")
    for name, value, unit, target in import_module(f"benchmarks.{module}").figures(*case):
        met = target is None or value < target
        verdict = "" if target is None else f"{'under' if met else 'MISSES'} {target:.4g}"
        print(f"{name:<60}{value:>9.2f} {unit:<3} {verdict}", flush=True)
        missed |= not met
    return missed


def median(measure: Callable[[], float], times: int = 5) -> float:
    return statistics.median(measure() for _ in range(times))


def run(
    *arguments: object, cache: Path | None = None, code: int = 0, says: str = "", module: str = "inspector"
) -> Usage:
    """Runs m3inspect; without a `cache`, on an empty one. Its standard error must hold `says`."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            env=os.environ | {"M3INSPECT_CACHE_DIR": str(cache or empty)},
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        errors.seek(0)
        if says.encode() not in (said := errors.read()):
            raise SystemExit(f"m3inspect did not say “{says}”, but {said[:500]!r}.")
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != code:
        raise SystemExit(f"m3inspect {' '.join(map(str, arguments))} exited with {process.returncode}.")
    return Usage(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def until_shown(text: str, *arguments: object, size: tuple[int, int] = (200, 50)) -> Usage:
    """Opens the app in a pseudo-terminal, on an empty cache, until it has written the text."""
    with tempfile.TemporaryDirectory() as empty, App(*arguments, cache=Path(empty), size=size) as app:
        return Usage(app.wait_for(text), app.megabytes)
