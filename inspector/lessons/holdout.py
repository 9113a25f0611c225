"""Splits tasks into those to learn from and those to test on."""

from collections import Counter
from collections.abc import Sequence

from inspector.execute.tasks import Task


def split(tasks: Sequence[Task]) -> tuple[list[str], list[str]]:
    """Every second task of each type is held out; of all tasks, where no type has two."""
    by_type = len({task.type for task in tasks}) < len(tasks)
    seen: Counter[str] = Counter()
    halves: tuple[list[str], list[str]] = ([], [])
    for task in tasks:
        group = task.type if by_type else ""
        halves[seen[group] % 2].append(task.id)
        seen[group] += 1
    return halves
