"""Finds the task, trial or call that a person names."""

import difflib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from inspector.core.errors import InputError
from inspector.core.trajectory import Key, label
from inspector.formats.run import Run, listed


def choose_task(file: Run, task: str | None, trial: int | str | None, gold: Run | None) -> Key:
    """As `find_task`, but a file with one task needs no id."""
    if task is None and len(file.ids) != 1:
        raise InputError(f"{file.path}: it has {listed(file.ids)}. Choose a task with --task.")
    return find_task(file, next(iter(file.ids)) if task is None else task, trial, gold)


def find_task_in_any(runs: Sequence[Run], task: str, gold: Run | None) -> Key:
    """As `find_task` in the first run that has the task. If none has, the error is the first run's."""
    exact = (run for run in runs if task in run.ids or task in map(str, run.summaries))
    return find_task(next(exact, runs[0]), task, gold=gold)


def find_task(file: Run, task: str, trial: int | str | None = None, gold: Run | None = None) -> Key:
    """The key for what `find_name` takes; the first trial unless one is named."""
    return find_trials(file, task, trial, gold)[0]


def find_trials(file: Run, task: str, trial: int | str | None = None, gold: Run | None = None) -> list[Key]:
    """The keys of the task's trials, or of the one that is named. Raises InputError if there is none."""
    task = find_name(file.path, file.summaries, task, gold)
    keys = [key for key in file.summaries if key.id == task] or [k for k in file.summaries if str(k) == task]
    wanted = [key for key in keys if trial is None or str(key.trial) == str(trial)]
    if not wanted:
        trials = listed(key.trial for key in keys if key.trial is not None) or "none"
        raise InputError(f"{file.path}: task {task} has no trial {trial}. Its trials: {trials}.")
    return wanted


def chosen_keys(file: Run, keys: Iterable[Key], typed: Sequence[str], gold: Run | None = None) -> list[Key]:
    """The keys that are named; all when none is."""
    keys = list(keys)
    names = set(typed) & {name for key in keys for name in (key.id, str(key))}
    names |= {find_name(file.path, keys, one, gold) for one in typed if one not in names}
    return [key for key in keys if not names or key.id in names or str(key) in names]


def require_task(file: Run, task: str) -> None:
    """Raises InputError unless the file has exactly this id, or `id#trial`."""
    if task not in file.ids and task not in map(str, file.summaries):
        raise _no_task(file.path, file.ids, task)


def find_name(path: Path, keys: Collection[Key], typed: str, gold: Run | None = None) -> str:
    """The id or `id#trial` that is meant by one, or by a part that only one id has, in any case.

    An id of the gold is never taken for a part: where the run lacks task 1, that does not mean task 10.
    """
    ids = dict.fromkeys(key.id for key in keys)
    if typed in ids or typed in map(str, keys):
        return typed
    start, _, trial = typed.rpartition("#")
    for part, end in ((typed, ""), (start, f"#{trial}")):
        if not part or (gold and part in gold.ids):
            break
        found = [part] if part in ids else [one for one in ids if part.casefold() in one.casefold()]
        if len(found) > 1:
            raise InputError(
                f"{path}: {part} is a part of {len(found):,} ids. Choose one of {listed(found, 20)}."
            )
        if found and (not end or found[0] + end in map(str, keys)):
            return found[0] + end
    if gold and typed in gold.ids:
        raise InputError(f"{path}: there is no task {typed}. Only the gold has it.")
    raise _no_task(path, ids, typed)


def _no_task(path: Path, ids: Collection[str], task: str) -> InputError:
    near = [i for i in ids if i.lstrip("0") == task.lstrip("0")] or difflib.get_close_matches(task, ids, n=3)
    advice = f"Did you mean {listed(near)}?" if near else f"It has {listed(ids)}."
    return InputError(f"{path}: there is no task {task}. {advice}")


def find_call(file: Run, key: Key, name: str) -> int:
    """The index for a call's label, such as `2b`."""
    trajectory = file.trajectory(key)
    labels = [label(trajectory, n) for n in range(len(trajectory.calls))]
    if name.lower() not in labels:
        raise InputError(
            f"{file.path}: task {key} has no call {name}. Its calls: {listed(labels, 30) or 'none'}."
        )
    return labels.index(name.lower())


def keys_of_type(file: Run, task_type: str | None) -> list[Key]:
    """All keys, if no type is named. Raises InputError for a type that no task has."""
    if task_type not in (None, *(types := {summary.type for summary in file.summaries.values()})):
        known = listed(sorted(types), 30)
        raise InputError(f"{file.path}: no task has the type {task_type}. The types: {known}.")
    return [key for key, summary in file.summaries.items() if task_type in (None, summary.type)]
