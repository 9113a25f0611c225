"""Finds the task, trial or call that a person names."""

import difflib

from inspector.core.errors import InputError
from inspector.core.trajectory import Key, label
from inspector.formats.run import Run, listed


def choose_task(file: Run, task: str | None, trial: int | str | None) -> Key:
    """As `find_task`, but a file with one task needs no id."""
    if task is None and len(file.ids) != 1:
        raise InputError(f"{file.path}: it has {listed(file.ids)}. Choose a task with --task.")
    return find_task(file, next(iter(file.ids)) if task is None else task, trial)


def find_task(file: Run, task: str, trial: int | str | None = None) -> Key:
    """The key for an id, or for `id#trial`; the first trial unless one is named."""
    return find_trials(file, task, trial)[0]


def find_trials(file: Run, task: str, trial: int | str | None = None) -> list[Key]:
    """The keys of the task's trials, or of the one that is named. Raises InputError if there is none."""
    keys = [key for key in file.summaries if key.id == task] or [k for k in file.summaries if str(k) == task]
    if not keys:
        near = [i for i in file.ids if i.lstrip("0") == task.lstrip("0")]
        near = near or difflib.get_close_matches(task, file.ids, n=3)
        advice = f"Did you mean {listed(near)}?" if near else f"It has {listed(file.ids)}."
        raise InputError(f"{file.path}: there is no task {task}. {advice}")
    wanted = [key for key in keys if trial is None or str(key.trial) == str(trial)]
    if not wanted:
        trials = listed(key.trial for key in keys if key.trial is not None) or "none"
        raise InputError(f"{file.path}: task {task} has no trial {trial}. Its trials: {trials}.")
    return wanted


def find_call(file: Run, key: Key, name: str) -> int:
    """The index for a call's label, such as `2b`."""
    trajectory = file.trajectory(key)
    labels = [label(trajectory, n) for n in range(len(trajectory.calls))]
    if name.lower() not in labels:
        raise InputError(
            f"{file.path}: task {key} has no call {name}. Its calls: {listed(labels, 30) or 'none'}."
        )
    return labels.index(name.lower())
