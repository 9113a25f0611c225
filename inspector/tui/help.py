"""The help: keys, taken from the bindings themselves; signs; and the filter's terms."""

from collections.abc import Iterable, Mapping, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.keys import format_key

from inspector.core.text.palette import Palette
from inspector.core.text.signs import MEANINGS
from inspector.tui.widgets.key_binding import key_binding
from inspector.workspace.task_filter import FILTER_HELP

APP_KEYS = [
    key_binding("question_mark", "help", "help", "Show the keys and what the signs mean", "help"),
    key_binding("w", "warnings", "warnings", "Show which files are open, and the warnings"),
    key_binding("D", "toggle_theme", "theme", "Switch between dark and light"),
    key_binding("q", "quit", "quit", "Quit", "quit"),
]
_MOVING = {
    "↑ ↓  j k": "Move in the list, the lanes or the tab; also page up, page down, g and G",
    "tab": "Go to the next pane",
    "enter  esc": "Go into the tab, and back to the lanes",
    "ctrl+p": "Find any command by its name",
}
_KEYS_AT_HAND = 10
_LINKS = {
    "══.97══": "Two calls and the similarity of their arguments: strong, at .80 or more",
    "──.71──": "Weak, at .60 or more. The scores match the two, but do not count them as strong",
    "╌╌.41╌╌": "Too unlike for the scores to match them",
    "[.97] (.71)": "In the matrix, a strong and a weak match",
    ".91+ .68~": "In the matrix, alike enough, but one of the two is matched with another call",
    "3a┌ 3b└": "Calls of one parallel step",
    "→  ↓": "In the transcript, a call's result; and a place that a mistake goes back to",
    "▸ 4 look-ups": "Calls that changed nothing and that the gold does not demand",
}
_WORDS = {
    "recall": "The share of the gold's calls that are matched",
    "precision": "The share of the model's calls that are matched",
    "arguments": "How alike the matched calls' arguments are, scaled by recall",
    "coherence": "Whether calls that the gold makes in one step stay in one step",
    "purity": "Whether a step of the model holds calls from only one step of the gold",
    "order": "Whether the matched calls keep the gold's order",
}


def described(bindings: Iterable[BindingType]) -> list[Binding]:
    """The bindings that have a sentence for the help and the palette."""
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.tooltip]


def key_names(binding: Binding, keymap: Mapping[str, str]) -> str:
    return "  ".join(format_key(key) for key in keymap.get(binding.id or "", binding.key).split(","))


def help_view(
    at_hand: Sequence[Binding],
    groups: Mapping[str, list[Binding]],
    keymap: Mapping[str, str],
    palette: Palette,
) -> RenderableType:
    """The ten most useful of the keys `at_hand`, the signs, the words, the filter, and then every key."""
    first = {
        key_names(one, keymap): one.tooltip or one.description.capitalize()
        for one in [one for one in at_hand if one.id != "help"][:_KEYS_AT_HAND]
    }
    sections = {
        name: {key_names(binding, keymap): binding.tooltip for binding in listed}
        for name, bindings in groups.items()
        if (listed := described(bindings))
    }
    parts: list[RenderableType] = []
    opening = {"Here and now": first, "Signs": MEANINGS | _LINKS, "Scores": _WORDS, "Filter": FILTER_HELP}
    for title, rows in {**opening, "Moving": _MOVING, **sections}.items():
        if not rows:
            continue
        table = Table.grid(padding=(0, 2))
        table.add_column(min_width=10, no_wrap=True, style=f"bold {palette.gold}")
        for keys, meaning in rows.items():
            table.add_row(Text(keys), Text(meaning))
        parts += [Text(f"\n{title}" if parts else title, f"bold {palette.model}"), table]
    return Group(*parts)
