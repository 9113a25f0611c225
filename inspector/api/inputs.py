"""Opens what the public functions are given: a path, or values in memory."""

import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from inspector.api.reporter import Reporter
from inspector.core.errors import InputError, InspectorWarning
from inspector.core.text.safe_text import visible
from inspector.core.trajectory import Trajectory
from inspector.formats.opening import ReadOptions
from inspector.formats.run import Run
from inspector.workspace.workspace import Workspace

File = str | PathLike[str]
Attempts = File | Trajectory | Mapping[str, Any] | Iterable[Any]
"""A path, a record, a Trajectory, or a list of messages, records, trajectories or calls."""

UNNAMED = "task"
"""The id of an attempt in memory that has none, and gets none from the other side."""


def open_input(value: Attempts, name: str, reading: ReadOptions, task: str = UNNAMED) -> Path | Run:
    """A path stays one, for the workspace to open."""
    if isinstance(value, str | PathLike):
        return Path(value)
    from inspector.formats.in_memory import open_value

    return open_value(value, name, reading, task)


def open_workspace(
    runs: Sequence[Attempts],
    gold: Attempts | None,
    reading: ReadOptions,
    config: File | None,
    pair_by: str | None,
    encoder: File | None = None,
    task: str | None = None,
    media: Sequence[File] | File = (),
    to_compare: bool = False,
) -> Workspace:
    """An attempt or a gold in memory that has no id takes `task`, or else the only id of the other side."""
    gold_reading = reading._replace(format=None)
    own_gold = None if gold is None else open_input(gold, "gold", gold_reading, task or UNNAMED)
    if isinstance(own_gold, Path) and not all(isinstance(run, str | PathLike) for run in runs):
        own_gold = gold_reading.open(own_gold)
    names = ["run"] if len(runs) == 1 else [f"run {n}" for n in range(1, len(runs) + 1)]
    unnamed = task or _only_id(own_gold) or UNNAMED
    opened = [open_input(run, name, reading, unnamed) for run, name in zip(runs, names, strict=True)]
    if isinstance(own_gold, Run) and own_gold.unnamed == {UNNAMED}:
        opened[0] = first = opened[0] if isinstance(opened[0], Run) else reading.open(opened[0])
        own_gold = _named_after(own_gold, first)
    return Workspace.open(
        opened,
        gold=own_gold,
        config=as_path(config),
        encoder=None if encoder is None else str(encoder),
        media=[Path(folder) for folder in ([media] if isinstance(media, str | PathLike) else media)],
        strict=reading.strict,
        format=reading.format,
        encoding=reading.encoding,
        pair_by=pair_by,
        to_compare=to_compare,
    )


def chosen_task(task: str | int | None, trial: int | str | None) -> str | None:
    if task is None and trial is not None:
        raise InputError("`trial` needs `task`.")
    return None if task is None else str(task)


def _warn(message: str) -> None:
    """The warning points at the caller's line."""
    frame, depth = sys._getframe(), 1
    while frame.f_back and frame.f_globals["__name__"].startswith("inspector.api"):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(visible(message), InspectorWarning, stacklevel=depth)


AS_WARNINGS = Reporter(note=lambda line: None, warn=_warn)


def as_path(file: File | None) -> Path | None:
    return None if file is None else Path(file)


def _only_id(run: Path | Run | None) -> str | None:
    return next(iter(run.ids)) if isinstance(run, Run) and len(run.ids) == 1 else None


def _named_after(gold: Run, run: Run) -> Path | Run:
    """The gold of one task, under the id of the run's only task."""
    if (task := _only_id(run)) is None:
        raise InputError(
            f"the gold is of one task, but {run.path} has {len(run.ids):,}. Name one with `task`."
        )
    [key] = gold.summaries
    return gold if task == key.id else open_input(gold.record(key) | {"id": task}, "gold", ReadOptions())
