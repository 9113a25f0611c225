"""Plans an ablation: which tasks teach, which are held out, and which lessons each run gets."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from inspector.core.errors import InputError
from inspector.execute.tasks import Task
from inspector.formats.run import Run, listed
from inspector.lessons.lesson import STREAMS
from inspector.lessons.memory import Memory
from inspector.lessons.report import states_solution


def arms(memory: Path) -> dict[str, str | None]:
    """The name of each run with lessons, and its stream. A stream that has no lessons gets no run."""
    learnt = {lesson.stream for lesson in Memory(memory).lessons()}
    single: dict[str, str | None] = {stream: stream for stream in STREAMS if stream in learnt}
    return single | ({"both": None} if len(single) > 1 else {})


def hold_out(
    path: Path, tasks: Sequence[Task], gold: Run | None, memory: Path
) -> tuple[list[str], list[str]]:
    """The ids to learn from, and those to test on. Raises InputError if the memory knows one of these.

    `gold` is None for verifiable tasks, whose scripts decide.
    """
    taught, held = _split(tasks)
    if not held or (gold and not any(states_solution(gold.trajectory(gold.ids[task])) for task in held)):
        with_gold = ", with their gold `steps` or their answers" if gold else ""
        raise InputError(f"{path}: an ablation needs at least two tasks{with_gold}.")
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
