"""The app's start, keys and memory. Times are ratios to `floor.py`, which gets a key after each of the app's.

`screen:noisy` chooses one of `CASES`.
"""

import base64
import json
import shutil
import statistics
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from PIL import Image, ImageChops

from benchmarks.measure import DATA, SHARED, Figure
from benchmarks.terminal import App

CASES = ("noisy", "tau", "large", "matrix", "film")
_KEYS, _STARTS, _EDITS = 40, 15, 7
# More than a page of the list, so that it also scrolls.
_TASKS = 70
_COPIES, _SIDE, _SCREENSHOTS = 100, 500, 200
_SILENCE_SECONDS = 0.1
# The lanes' caption once the open task has its scores.
_SCORED = r"\d matched"


def figures(chosen: str = "") -> Iterator[Figure]:
    if chosen and chosen not in CASES:
        raise SystemExit(f"There is no case {chosen}. Choose from {', '.join(CASES)}.")
    for case in [chosen] if chosen else CASES:
        with tempfile.TemporaryDirectory() as name:
            own = {"matrix": _matrix, "film": _film}.get(case, partial(_in_use, case))(Path(name))
            yield from (figure._replace(name=f"{case}: {figure.name}") for figure in own)


def _in_use(case: str, folder: Path) -> Iterator[Figure]:
    run, tasks = _files(case, folder)
    # A long run is painted from its first records.
    whole = {"tau": "4 trials", "large": f"{tasks:,} tasks"}.get(case)
    yield from _starts(run, folder, r"1 of \d", {"the whole list": whole} if whole else {})
    with _floor(folder) as floor, App(run, cache=folder / "cache") as app:
        app.wait_for(_SCORED)
        walk = [("]", rf"(?<!\d){n} of {tasks:,}") for n in range(2, min(tasks, _TASKS) + 1)]
        own, floors = _in_turns(app, floor, walk[: _KEYS // 2])
        yield Figure("next task while scoring, p95", _p95(own) / _p95(floors), "×", 5)
        app.until_quiet(r"(scoring|reading) \d")
        _in_turns(app, floor, [("[", "")] * (_KEYS // 2))
        own, floors = _in_turns(app, floor, walk)
        yield Figure("the floor, median", statistics.median(floors), "ms")
        yield Figure("next task, median", _median_ratio(own, floors), "×", 2.5)
        yield Figure("next task, p95", _p95(own) / _p95(floors), "×", 3)
        app.press("[" * _TASKS + "g")
        app.rest(1)
        moves = [(key, "") for key in "jk" * (_KEYS // 2)]
        yield Figure("next call, median", _median_ratio(*_in_turns(app, floor, moves)), "×", 1.5)
        if case != "tau":  # Its gold is inside the run, and cannot be edited.
            yield _edit(app, floor)
        yield Figure("peak memory with the workers", app.megabytes, "MB", 800 if case == "large" else 450)


def _files(case: str, folder: Path) -> tuple[Path, int]:
    """The run and its number of tasks. The large one repeats the noisy one under new ids."""
    if case == "tau":
        return Path(shutil.copy(SHARED / "data/runs/tau-bench/gpt-4o-airline.json.gz", folder)), 50
    gold = json.loads((DATA / "gold.json").read_bytes())
    run = [json.loads(line) for line in (DATA / "noisy.jsonl").read_bytes().splitlines()]
    copies = _COPIES if case == "large" else 1
    for name, records in (("gold.jsonl", gold), ("run.jsonl", run)):
        with (folder / name).open("w") as file:
            for n in range(copies):
                file.writelines(json.dumps(one | {"id": f"{one['id']}-{n}"}) + "\n" for one in records)
    return folder / "run.jsonl", len(run) * copies


def _floor(folder: Path) -> App:
    return App(cache=folder, module="benchmarks.floor")


def _starts(run: Path, folder: Path, first: str, later: dict[str, str]) -> Iterator[Figure]:
    """The time until the app has written `first`, and each named text that its first frame lacks."""
    own, floors = [], []
    for n in range(_STARTS):
        with App(run, cache=folder / f"empty-{n}") as app:
            own.append([app.wait_for(text) for text in (first, *later.values())])
        with _floor(folder) as floor:
            floors.append(floor.wait_for("line 49"))
    for name, times in zip(("first paint", *later), zip(*own, strict=True), strict=True):
        yield Figure(f"{name}, median", _median_ratio(times, floors), "×", None if name in later else 2)


def _in_turns(app: App, floor: App, keys: Iterable[tuple[str, str]]) -> tuple[list[float], list[float]]:
    """The app's time for each key and the text that answers it, and the floor's time after each."""
    own, floors = [], []
    for key, answer in keys:
        own.append(app.paint_time(key, answer or "(?s).", _SILENCE_SECONDS))
        floors.append(floor.paint_time("j", "line 49", _SILENCE_SECONDS))
    return own, floors


def _edit(app: App, floor: App) -> Figure:
    """Adds an argument to a gold call. The frame that shows the argument has the new diagnosis."""
    app.press("e", r"\(tool\)")
    own, floors = [], []
    for n in range(_EDITS):
        app.press("=", "New argument")
        app.press(f"more{n}={n}", f"more{n}={n}")
        app.rest(1)
        own.append(app.press("\r", f"more{n}"))
        app.rest(1)
        floors.append(floor.paint_time("j", "line 49", _SILENCE_SECONDS))
    return Figure("edit to its diagnosis, median", _median_ratio(own, floors), "×", 5)


def _matrix(folder: Path) -> Iterator[Figure]:
    for file, shift in (("gold.jsonl", 0), ("run.jsonl", 3)):
        steps = [{"calls": [{"name": "s/crop", "arguments": {"at": 7 * n + shift}}]} for n in range(_SIDE)]
        (folder / file).write_text(json.dumps({"id": "wide", "steps": steps}) + "\n")
    with _floor(folder) as floor, App(folder / "run.jsonl", cache=folder) as app:
        app.wait_for(_SCORED)
        app.press("mg")
        app.rest(2)
        own, floors = _in_turns(app, floor, [(key, "") for key in "j" * _KEYS + "l" * _KEYS])
    yield Figure(f"next cell of {_SIDE} × {_SIDE}, p95", _p95(own) / _p95(floors), "×", 3)


def _film(folder: Path) -> Iterator[Figure]:
    """One attempt that holds 200 screenshots of 1920 × 1080, beside a gold that names them as files."""
    page = Image.open(SHARED / "data/images/agentnet/screen-2.png").resize(
        (1920, 1080), Image.Resampling.NEAREST
    )
    gold, run = list[object](), list[object]()
    for n in range(_SCREENSHOTS):
        ImageChops.offset(page, 0, 5 * n).save(shot := folder / f"{n}.png", compress_level=3)
        for steps, result, x in (
            (gold, shot.name, 630),
            (run, base64.b64encode(shot.read_bytes()).decode(), 634),
        ):
            arguments = {"action": "left_click", "coordinate": [x, (285 + 5 * n) % 1080]}
            steps.append({"calls": [{"name": "computer", "arguments": arguments, "result": result}]})
    for name, steps in (("gold.jsonl", gold), ("run.jsonl", run)):
        (folder / name).write_text(json.dumps({"id": "shop", "question": "Buy it.", "steps": steps}) + "\n")
    yield Figure("size of the run", (folder / "run.jsonl").stat().st_size / 1e6, "MB")
    yield from _starts(folder / "run.jsonl", folder, "computer", {"its diagnosis": "at call 1"})
    with _floor(folder) as floor, App(folder / "run.jsonl", cache=folder) as app:
        app.wait_for(_SCORED)
        app.press("gw", "before")
        app.rest(2)
        own, floors = _in_turns(app, floor, [("w", "")] * (_SCREENSHOTS - 1))
        yield Figure("next frame, median", _median_ratio(own, floors), "×", 5)
        yield Figure("peak memory of the app", app.own_megabytes, "MB")
        yield Figure("peak memory with the workers", app.megabytes, "MB", 500)


def _median_ratio(own: Sequence[float], floors: Sequence[float]) -> float:
    return statistics.median(own) / statistics.median(floors)


def _p95(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]
