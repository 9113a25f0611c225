"""A job of Harbor: a folder for each trial, with its result and the agent's ATIF trajectory."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from inspector.core.storage.disk import Stamp, stamp
from inspector.formats.fields import Record, list_at, text_at
from inspector.formats.logs.items import JsonItem, SourceFile, is_file_within
from inspector.formats.readers.benchmarks.atif import TrajectoryReader
from inspector.formats.readers.benchmarks.harbor_trial import (
    RESULT,
    TRAJECTORY,
    is_result,
    result_in,
    with_trial,
)


def recognises(value: Any, origin: SourceFile) -> bool:
    return origin.path.name == RESULT and is_result(value)


def is_companion(path: Path, folder: Path) -> bool:
    """Whether the file lies in a trial's folder, as the agent's raw session does, or describes the job."""
    above = [folder / parent for parent in path.relative_to(folder).parents]
    if trial := next(filter(_is_trial, reversed(above)), None):
        return path != trial / RESULT
    is_summary = path.name in (RESULT, "config.json", "lock.json")
    return is_summary and any(_is_trial(result.parent) for result in path.parent.glob(f"*/{RESULT}"))


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    for value, line in items:
        with origin.at(line):
            yield JsonItem(with_trial(_attempt(value, origin), origin.path.parent, origin), line)


def _attempt(result: Any, origin: SourceFile) -> Record:
    """A task of several steps has a trajectory for each, and they are read as one."""
    folder = origin.path.parent
    names = [f"steps/{text_at(step, 'step_name')}/{TRAJECTORY}" for step in list_at(result, "step_results")]
    found = [name for name in names if is_file_within(folder / name, folder)] or [TRAJECTORY]
    files = [name for name in found if is_file_within(folder / name, folder)]
    parts = [value for name in files for value in origin.values_of(folder / name, folder)]
    if not parts:
        if not text_at(result, "exception_info"):
            origin.unread.add("trial", f"without {TRAJECTORY}; calls may be missing", folder.name)
        return {"question": "", "steps": []}
    own = replace(origin, path=folder / files[0], within=origin.within / Path(files[0]).parent)
    joined = {"steps": [step for part in parts for step in list_at(part, "steps")]}
    return TrajectoryReader(own).record(joined if parts[1:] or not isinstance(parts[0], dict) else parts[0])


def _is_trial(folder: Path) -> bool:
    return (written := stamp(folder / RESULT)) is not None and _has_result(folder.absolute(), written)


@lru_cache(maxsize=64)
def _has_result(folder: Path, _: Stamp) -> bool:
    return result_in(folder, SourceFile(folder)) is not None
