"""`diagnose` on real runs from a cold start, and how its time grows with the tasks and with the calls."""

import gzip
import json
import os
import pickle
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measure import DATA, SHARED, Figure, median
from inspector.core.trajectory import Trajectory
from inspector.diagnosis.checks.trials import ChangesOfTrials
from inspector.diagnosis.engine import diagnose, diagnose_alone, flagged
from inspector.facts.effects import Effects
from inspector.formats.native.m3bench import to_trajectory
from inspector.workspace.workspace import Workspace

_AIRLINE = SHARED / "data" / "runs" / "tau-bench" / "gpt-4o-airline.json.gz"
_UNPACK_AND_PARSE = "import gzip, json, sys; json.loads(gzip.open(sys.argv[1]).read())"

Call = dict[str, Any]


def figures() -> Iterator[Figure]:
    floor = partial(_process_seconds, "-c", _UNPACK_AND_PARSE, _AIRLINE)
    once, ratio = _in_turns(partial(_diagnose_seconds, _AIRLINE), floor, 9)
    yield Figure("diagnose 200 tau-bench attempts, cold, CPU", once, "s")
    yield Figure("that / a process that unpacks and parses the file", ratio, "×", 6)
    noisy = median(partial(_diagnose_seconds, DATA / "noisy.jsonl"))
    yield Figure("diagnose 208 M³-Bench attempts, cold, CPU", noisy, "s")
    with tempfile.TemporaryDirectory() as folder:
        larger = _ten_times(Path(folder))
        yield Figure(
            "diagnose 2,000 attempts / 200", median(lambda: _diagnose_seconds(larger), 3) / once, "×", 12
        )
    yield from _in_memory()
    for name, departure in _DEPARTURES.items():
        short, long = (partial(_seconds, *_long_attempt(calls, departure)) for calls in (500, 5000))
        seconds, ratio = _in_turns(long, short, 3)
        yield Figure(f"one attempt of 5,000 calls, {name}", seconds, "s")
        yield Figure("that / 500 calls", ratio, "×", 12)


def _in_turns(measure: Callable[[], float], base: Callable[[], float], times: int) -> tuple[float, float]:
    """The median, and the median ratio to the base just before and after, since a machine's speed drifts."""
    rounds = [(base(), measure(), base()) for _ in range(times)]
    ratios = (2 * seconds / (before + after) for before, seconds, after in rounds)
    return statistics.median(seconds for _, seconds, _ in rounds), statistics.median(ratios)


def _diagnose_seconds(path: Path) -> float:
    return _process_seconds("-m", "inspector", "diagnose", path)


def _process_seconds(*arguments: object) -> float:
    """The CPU time of a Python process, which other work on the machine does not add to."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"M3INSPECT_CACHE_DIR": cache}
        subprocess.run(
            [sys.executable, *map(str, arguments)], env=environment, capture_output=True, check=True
        )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _ten_times(folder: Path) -> Path:
    trials = json.loads(gzip.decompress(_AIRLINE.read_bytes()))
    copies = [trial | {"task_id": trial["task_id"] + 100 * n} for n in range(10) for trial in trials]
    (path := folder / "run.json.gz").write_bytes(gzip.compress(json.dumps(copies).encode(), 1))
    return path


def _in_memory() -> Iterator[Figure]:
    workspace = Workspace.open([_AIRLINE])
    sides = (workspace.sides(workspace.runs[0], key) for key in workspace.runs[0].summaries)
    times = sorted(1000 * median(partial(_seconds, one["gold"], one["model"]), 3) for one in sides)
    yield Figure("one tau-bench diagnosis in memory, median", times[len(times) // 2], "ms")
    yield Figure("the slowest of the 200", times[-1], "ms")
    yield Figure(
        "all flags of the 200, without gold / their diagnoses", _flags_to_diagnoses(workspace), "×", 1
    )


def _flags_to_diagnoses(workspace: Workspace) -> float:
    run = workspace.runs[0]

    def once() -> float:
        models = {key: run.trajectory(key) for key in run.summaries}
        sides = {key: workspace.sides(run, key) for key in run.summaries}
        started, effects = time.process_time(), Effects(workspace.settings, {}, {})
        for task in run.ids:
            keys = workspace.trials_of(run, task)
            trials = ChangesOfTrials(keys, models.__getitem__, effects)
            for key in keys:
                flagged(diagnose_alone(models[key]), models[key], trials, workspace.roots)
        between = time.process_time()
        for one in sides.values():
            diagnose(one["gold"], one["model"])
        return (between - started) / (time.process_time() - between)

    return median(once, 3)


def _seconds(*sides: Trajectory) -> float:
    """On copies, since a call keeps what is worked out about it."""
    gold, model = pickle.loads(pickle.dumps(sides))
    started = time.process_time()
    diagnose(gold, model)
    return time.process_time() - started


def _gold_call(n: int) -> Call:
    """Look-ups, changes, and crops whose output is read."""
    order, crop = f"W{n // 4:06}", f"crop_{n // 4}.png"
    name, arguments = (
        ("shop/get_order", {"order_id": order}),
        ("shop/update_order", {"order_id": order, "amount": 100 + n}),
        ("images/crop", {"input_path": "a.png", "x1": n, "y1": 0, "x2": n + 9, "y2": 9, "output_path": crop}),
        ("ocr/read", {"path": crop}),
    )[n % 4]
    return {"name": name, "arguments": arguments, "result": json.dumps({"id": order, "total": 100 + n})}


def _replaced(call: Call, old: str, new: str) -> Call:
    replaced: Call = json.loads(json.dumps(call).replace(old, new))
    return replaced


_DEPARTURES: dict[str, Callable[[list[Call]], list[Call]]] = {
    "outputs renamed": lambda calls: [_replaced(call, "crop_", "mine_") for call in calls],
    "every id wrong": lambda calls: [_replaced(call, '"W', '"X') for call in calls],
    "in reverse": lambda calls: calls[::-1],
    "all failed": lambda calls: [call | {"result": "Error: no"} for call in calls],
    "other tools": lambda calls: [call | {"name": f"{call['name']}_v2"} for call in calls],
}


def _long_attempt(count: int, departure: Callable[[list[Call]], list[Call]]) -> tuple[Trajectory, Trajectory]:
    calls = [_gold_call(n) for n in range(count)]
    gold, model = (
        to_trajectory({"id": "t", "steps": [{"calls": [call]} for call in side]})
        for side in (calls, departure(calls))
    )
    return gold, model
