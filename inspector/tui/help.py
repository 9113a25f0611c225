"""The help's one page of keys and signs, and the glossary of scores and filter terms."""

from collections.abc import Iterable, Mapping

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.binding import Binding
from textual.keys import format_key

from inspector.core.text.palette import Palette
from inspector.core.text.signs import MEANINGS
from inspector.tui.widgets.key_binding import NO_KEY, key_binding, palette_action
from inspector.workspace.task_filter import FILTER_HELP

APP_KEYS = [
    Binding(
        "ctrl+p", "command_palette", "all actions", priority=True, tooltip="Find an action", id="palette"
    ),
    key_binding("question_mark", "help", "help", "Show the keys and what the signs mean", "help"),
    palette_action("glossary", "glossary", "Show the glossary of scores and filter terms"),
    palette_action("warnings", "warnings", "Show the warnings, and which files are open"),
    palette_action("toggle_theme", "theme", "Switch between the dark and the light theme"),
    key_binding("q", "quit", "quit", "Quit"),
]
# The main screen's keys, by their ids.
MAIN_KEYS = {
    "problem.next problem.previous": "next, previous mistake",
    "task.next task.previous": "next, previous task",
    "trial.next trial.previous": "next, previous trial",
    "tasks filter": "task list, search",
    "lanes.fold": "unfold or fold",
    "matrix image film": "matrix, image, film",
    "read": "read in full, copy",
    "mistakes": "the run's causes",
    "questions approve": "open questions, approve",
    "verify": "verify",
    "flag reject": "flag, reject, with a reason",
    "queue": "left to review, worst first",
    "mark.accept": "the model was right",
    "edit fix": "edit the gold, fix it",
    "undo redo": "undo, redo",
    "save": "save",
    "palette": "all other actions",
    "help quit": "help, quit",
}
_MOVING = "Arrows or h j k l move, enter goes in, esc back. Digits choose a tab."
_SCORES = {
    "recall": "The share of the gold's calls that are matched",
    "precision": "The share of the model's calls that are matched",
    "arguments": "How alike the matched calls' arguments are, scaled by recall",
    "coherence": "Whether calls that the gold makes in one step stay in one step",
    "purity": "Whether a step of the model holds calls from only one step of the gold",
    "order": "Whether the matched calls keep the gold's order",
    "similarity": "How alike two calls' arguments are. A pair is weak from .60, and strong from .80",
}


def key_names(binding: Binding, keymap: Mapping[str, str]) -> str:
    """Empty for an action that only the palette offers."""
    keys = keymap.get(binding.id or "", binding.key).split(",")
    return " ".join(format_key(key) for key in keys if not key.startswith(NO_KEY))


def help_view(bindings: Iterable[Binding], keymap: Mapping[str, str], palette: Palette) -> RenderableType:
    """It fits a window of 80 by 24."""
    first = {one.id: key_names(one, keymap).partition(" ")[0] for one in bindings}
    keys = {" ".join(first.get(id, "") for id in ids.split()): words for ids, words in MAIN_KEYS.items()}
    return Group(_table(keys, 2, palette), Text(_MOVING, palette.muted), "", _table(MEANINGS, 2, palette))


def glossary_view(palette: Palette) -> RenderableType:
    return Group(
        Text("Scores", f"bold {palette.model}"),
        _table(_SCORES, 1, palette),
        Text("\nFilter", f"bold {palette.model}"),
        _table(FILTER_HELP, 1, palette),
    )


def _table(meanings: Mapping[str, str], columns: int, palette: Palette) -> Table:
    table, entries = Table.grid(padding=(0, 1)), list(meanings.items())
    for _ in range(columns):
        table.add_column(min_width=6, no_wrap=True, justify="right", style=f"bold {palette.gold}")
        table.add_column(min_width=27)
    height = -(-len(entries) // columns)
    for n in range(height):
        table.add_row(*(Text(cell) for entry in entries[n::height] for cell in entry))
    return table
