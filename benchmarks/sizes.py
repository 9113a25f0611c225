"""Scoring at 208, 2,080 and 20,800 tasks, in JSON Lines and in JSON."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import DATA, SHARED, Figure, median, run

_TASKS = 208


def figures() -> Iterator[Figure]:
    """BENCHMARK_COPIES chooses other sizes, as multiples of the real set."""
    earlier: dict[str, float] = {}
    for copies in map(int, os.environ.get("BENCHMARK_COPIES", "1 10 100").split()):
        with tempfile.TemporaryDirectory() as name:
            for ending in ("jsonl", "json"):
                for figure in _one(Path(name), copies, ending):
                    title = f"{_TASKS * copies:,} {ending}: {figure.name}"
                    yield figure._replace(name=title)
                    if "score" in figure.name and figure.unit == "s":
                        if before := earlier.get(f"{_TASKS * copies // 10:,} {ending}: {figure.name}"):
                            yield Figure(f"{title} / a tenth", figure.value / before, "×", 11)
                        earlier[title] = figure.value


def _one(folder: Path, copies: int, ending: str) -> Iterator[Figure]:
    """JSON comes second, and finds the embeddings cached: they would take as long again."""
    cache, own = folder / "cache", folder / ending
    own.mkdir()
    file, perturb = own / f"run.{ending}", SHARED / "tools" / "perturb.py"
    options = ["--copies", str(copies), "--gold-out", str(own / f"gold.{ending}")]
    subprocess.run([sys.executable, perturb, DATA / "gold.json", file, *options], check=True)
    first = run("score", file, cache=cache)
    yield Figure("cold score" if ending == "jsonl" else "first score, embeddings cached", first.seconds, "s")
    yield Figure("peak memory of that", first.megabytes, "MB", 450 if copies == 1 else 800)
    yield Figure("warm score", median(lambda: run("score", file, cache=cache).seconds, 3), "s")

    def after_a_change() -> float:
        data = file.read_bytes()
        at = data.index(b'"keywords": "') + len(b'"keywords": "')
        file.write_bytes(data[:at] + os.urandom(4).hex().encode() + data[at:])
        return run("score", file, cache=cache).seconds

    yield Figure("score after one task changed", median(after_a_change, 3), "s", 3)
