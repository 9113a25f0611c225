"""Which panes the main screen has, and their sizes. They follow the window and the run, never the task."""

from itertools import islice
from typing import NamedTuple

from inspector.attempt.open_task import OpenTask
from inspector.tui.resources.presence import images_found
from inspector.tui.state.app_state import AppState

_LIST_FROM_COLUMNS, _WIDE_FROM_COLUMNS = 112, 160
_MATRIX_FROM_LINES = 35
# The status line, the diagnosis with the question, and the key bar.
_FIXED_LINES = 5
# Around the lanes' calls: the border, and a row for the reply. The matrix also has its headings.
_LANES_FRAME, _MATRIX_FRAME = 3, 5
_TASKS_MEASURED, _TASKS_SEARCHED = 200, 4


class RunShape(NamedTuple):
    """What the first tasks of the open files need."""

    tasks: int
    calls: int
    """Nine in ten of the trajectories have no more than this."""
    compares: bool
    has_images: bool

    @classmethod
    def of(cls, state: AppState) -> "RunShape":
        workspace = state.workspace
        firsts = (islice(file.summaries.values(), _TASKS_MEASURED) for file in workspace.files)
        calls = sorted(summary.calls for first in firsts for summary in first)
        keys = [state.task.key, *islice(state.summaries, _TASKS_SEARCHED)]
        tasks = (OpenTask(key, workspace.sides(state.run, key), "") for key in keys)
        return cls(
            len(state.summaries),
            calls[len(calls) * 9 // 10],
            state.compares,
            any(any(images_found(task, workspace.roots)) for task in tasks),
        )

    def is_outdated(self, state: AppState) -> bool:
        """As when a run that is being written has more of its first tasks, or an approval makes a gold."""
        has_grown = min(self.tasks, _TASKS_MEASURED) != min(len(state.summaries), _TASKS_MEASURED)
        return has_grown or self.compares != state.compares


class MainLayout(NamedTuple):
    """The widths of the columns at the sides, and the heights of the panes above the tabs. 0 hides one."""

    task_list: int
    side: int
    lanes: int
    matrix: int


def layout_of(run: RunShape, width: int, height: int) -> MainLayout:
    """A log or a gold alone has no lanes, because its transcript has all that they would show."""
    is_wide, room = width >= _WIDE_FROM_COLUMNS, height - _FIXED_LINES
    has_matrix = run.compares and run.calls > 0 and height >= _MATRIX_FROM_LINES
    lanes_share = 0.28 if has_matrix else 0.45
    return MainLayout(
        task_list=(38 if is_wide else 32) if width >= _LIST_FROM_COLUMNS and run.tasks > 1 else 0,
        side=max(50, width * 28 // 100) if is_wide and run.has_images else 0,
        lanes=max(3, min(run.calls + _LANES_FRAME, round(room * lanes_share))) if run.compares else 0,
        matrix=min(run.calls + _MATRIX_FRAME, round(room * 0.32)) if has_matrix else 0,
    )
