"""One undo for edits, verdicts, waivers and pins."""

from collections.abc import Callable
from typing import NamedTuple

from inspector.core.errors import InputError
from inspector.core.trajectory import Key


class UndoableAction(NamedTuple):
    """Something that can be taken back, and the task that shows it."""

    summary: str
    key: Key | None
    do: Callable[[], object]
    undo: Callable[[], object]


class UndoStack:
    """The actions that were done, and those that were undone since."""

    def __init__(self) -> None:
        self._done: list[UndoableAction] = []
        self._undone: list[UndoableAction] = []

    def add(self, action: UndoableAction) -> None:
        """Takes note of an action that has been done."""
        self._done.append(action)
        self._undone.clear()

    def step(self, redo: bool) -> UndoableAction:
        """Undoes or redoes one action. An edit whose task has changed on disk since is dropped."""
        from inspector.gold.editor import OutdatedEditError

        source, target = (self._undone, self._done) if redo else (self._done, self._undone)
        if not source:
            raise InputError(f"there is nothing to {'redo' if redo else 'undo'}.")
        action = source[-1]
        try:
            action.do() if redo else action.undo()
        except OutdatedEditError:
            source.pop()
            raise
        target.append(source.pop())
        return action
