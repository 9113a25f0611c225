"""Changes to the gold as the save and carry screens show them: in words or as a diff, with their effect."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from inspector.compare.edit_effect import TaskEffect
from inspector.compare.output.edit_effect_text import task_effect_lines
from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import one_line
from inspector.gold.edits.change import RecordChange
from inspector.gold.text.changes import change_lines
from inspector.gold.text.descriptions import describe_change

_MOST_TASKS = 100
_MOST_LINES = 40


def change_sheet(
    changes: Sequence[RecordChange], effects: Sequence[TaskEffect], as_diff: bool, palette: Palette
) -> Iterator[RenderableType]:
    by_task = defaultdict(list)
    for effect in effects:
        by_task[effect.task].append(effect)
    for change in changes[:_MOST_TASKS]:
        if as_diff:
            yield Text("\n").join(change_lines(change, palette))
        else:
            yield Text(one_line(str(change.key)), f"bold {palette.gold}")
            yield _bullets(describe_change(change), palette)
        if lines := list(task_effect_lines(by_task[change.key], palette)):
            yield Padding(Text("\n").join(lines), (0, 0, 0, 2))
    if len(changes) > _MOST_TASKS:
        yield Text(f"… and {len(changes) - _MOST_TASKS:,} more tasks", palette.muted)


def _bullets(sentences: list[str], palette: Palette) -> Table:
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(style=palette.muted, width=1)
    table.add_column(overflow="fold")
    for words in sentences[:_MOST_LINES]:
        line = Text(words)
        line.highlight_regex(r"^(call \w+:|the \w+)", "bold")
        line.highlight_regex(" → ", f"bold {palette.gold}")
        table.add_row("·", line)
    if len(sentences) > _MOST_LINES:
        table.add_row("", Text(f"… and {len(sentences) - _MOST_LINES:,} more changes", palette.muted))
    return table
