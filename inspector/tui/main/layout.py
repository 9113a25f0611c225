"""Which panes the main screen shows. That follows the window's size and what the open task has."""

from collections import Counter
from typing import NamedTuple

from inspector.attempt.open_task import OpenTask
from inspector.tui.resources.keys import images_found
from inspector.tui.state.app_state import AppState
from inspector.tui.widgets.steady_size import TALL_FROM_LINES, SteadySize

_LIST_FROM_COLUMNS = 112
_WIDE_FROM_COLUMNS = 160


class MainLayout(NamedTuple):
    """The panes that are in view beside the tabs."""

    task_list: bool
    lanes: bool
    matrix: bool
    image: bool
    is_wide: bool


def layout_of(state: AppState, width: int, height: int, rivals: SteadySize) -> MainLayout:
    """A log without gold has no lanes, because its transcript has all that they would show."""
    task, is_wide = state.task, width >= _WIDE_FROM_COLUMNS
    return MainLayout(
        task_list=width >= _LIST_FROM_COLUMNS and len(state.summaries) > 1,
        lanes=state.workspace.gold is not None,
        matrix=height >= TALL_FROM_LINES and bool(rivals.of(task.key, _has_rivals(task), height)),
        image=is_wide and any(images_found(task, state.workspace.roots)),
        is_wide=is_wide,
    )


def _has_rivals(task: OpenTask) -> bool:
    """Whether a call could be matched with more than one other. If not, the lanes tell all of the matrix."""
    if len(task.sides) < 2:
        return False
    gold, model = (Counter(call.name for call in side.calls) for side in task.sides.values())
    demanded = task.diagnosis.demanded if task.diagnosis else ()
    return any(gold[tool] * model[tool] > 1 for tool in {task.call("gold", n).name for n in demanded})
