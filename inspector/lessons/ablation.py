"""Plans an ablation: which tasks teach, which are held out, and which lessons each run gets."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.execute.tasks import Task, read_tasks
from inspector.formats.run import Run, listed
from inspector.lessons.memory import Memory

ARMS: dict[str, dict[str, Any]] = {
    "without": {},
    "visual": {"stream": "visual"},
    "logical": {"stream": "logical"},
    "both": {"stream": None},
}
"""Each run's name, and how it chooses its lessons. The first gets none."""


def hold_out(gold: Run, ids: Sequence[str], memory: Path) -> tuple[list[str], list[str]]:
    """The ids to learn from, and those to test on. Raises InputError if the memory knows one of these."""

    taught, held = _split(read_tasks(gold, ids))
    solutions = (gold.trajectory(gold.ids[task]) for task in held)
    if not any(one.calls or one.final_reply for one in solutions):
        raise InputError(
            f"{gold.path}: an ablation needs at least two tasks, with their gold `steps` or their answers."
        )
    known = {source.task for lesson in Memory(memory).lessons() for source in lesson.sources}
    if seen := [task for task in held if task in known]:
        raise InputError(f"{memory} has learnt from {listed(seen)}, now held out. Choose another --out.")
    return taught, held


def attempts_with_lessons(run: Run) -> int:
    return sum(bool(run.record(key).get("lessons")) for key in run.summaries)


def _split(tasks: Sequence[Task]) -> tuple[list[str], list[str]]:
    """Every second task of each type is held out; of all tasks, where no type has two."""
    by_type = len({task.type for task in tasks}) < len(tasks)
    seen: Counter[str] = Counter()
    halves: tuple[list[str], list[str]] = ([], [])
    for task in tasks:
        group = task.type if by_type else ""
        halves[seen[group] % 2].append(task.id)
        seen[group] += 1
    return halves
