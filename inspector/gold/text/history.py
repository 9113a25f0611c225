"""A task's saves as text."""

from rich.text import Text

from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import one_line
from inspector.gold.history import Save
from inspector.gold.text.descriptions import describe_change
from inspector.gold.undo import TaskSave

SHORT_ID = 8
"""How much of a save's id is shown. `edit --undo --save` needs no more."""

_MOST_CHANGES = 12


def save_heading(save: Save, palette: Palette) -> Text:
    """When, who, what and why, on one line."""
    return Text.assemble(
        (f"{one_line(save.at[:19])}  {one_line(save.save[:SHORT_ID])}  ", palette.muted),
        (one_line(save.who, 40), "bold"),
        f"  {one_line('; '.join(save.edits), 600)}",
        (f" ({one_line(save.why, 600)})" if save.why else "", "italic"),
    )


def task_save_lines(one: TaskSave, palette: Palette) -> list[Text]:
    """The save's heading, with what became of it, and then what it changed in the task."""
    heading = save_heading(one.save, palette)
    if not one.can_undo:
        heading.append(f"  {one.state}", palette.weak)
    changes = describe_change(one.change.restored({}))
    if (more := len(changes) - _MOST_CHANGES) > 1:
        changes[_MOST_CHANGES:] = [f"… and {more:,} more changes"]
    return [heading, *(Text(f"  {words}", "" if one.can_undo else palette.muted) for words in changes)]
