"""`compare` on ten runs of the real set's size."""

import json
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import DATA, Figure, median, run

RUNS = 10


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(scratch, "cache")
        runs = [_variant(Path(scratch, f"synthetic-{n}.jsonl"), n) for n in range(RUNS)]
        arguments = ("compare", *runs, "--gold", DATA / "gold.json")
        run(*arguments, cache=cache)
        yield Figure("warm compare of ten runs", median(lambda: run(*arguments, cache=cache).seconds), "s", 5)
        report = Path(scratch, "report.html")
        yield Figure("the same with --html", run(*arguments, "--html", report, cache=cache).seconds, "s")
        yield Figure("size of that report", report.stat().st_size / 1e6, "MB")


def _variant(path: Path, seed: int) -> Path:
    """The synthetic run with more calls dropped, and with verdicts. No record equals another run's."""
    chance = random.Random(seed)
    with path.open("w") as file:
        for record in map(json.loads, (DATA / "noisy.jsonl").read_bytes().splitlines()):
            for step in record["steps"]:
                step["calls"] = [call for call in step["calls"] if chance.random() > seed / 40]
            record |= {"model": path.stem, "passed": chance.random() > 0.3 + seed / 30}
            file.write(json.dumps(record) + "\n")
    return path
