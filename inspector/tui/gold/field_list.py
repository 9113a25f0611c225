"""The editor's list of values, and the hints under it."""

from rich.text import Text
from textual.widgets import Static

from inspector.core.text import signs
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import label
from inspector.gold.lint.finding import LintFinding
from inspector.gold.lint.text import finding_line
from inspector.tui.gold.fields import EditableField, field_line, fields_of, value_width
from inspector.tui.state.app_state import AppState, Changed
from inspector.tui.widgets.follower import StateFollower
from inspector.tui.widgets.line_list import ItemList

_HINTS = (
    {"value": {"=": "add", "d": "delete", "c": "take the model's", "a": "accept another", "O": "optional"}},
    {
        "call": {"A": "add", "L": "like this", "C": "take the model's", "J K": "move"},
        "step": {"S": "swap", "M": "merge"},
    },
)
_NEED_A_RUN = ("c", "C")
_SHORT_HINTS_BELOW = 100


class FieldList(ItemList[EditableField]):
    """The selected call's values. It opens on the one that lint points at, else on the first wrong one."""

    FOLLOWS = Changed.TASK | Changed.CURSOR
    _shown: object = None

    def redraw(self, changed: Changed) -> None:
        task, cursor = self.state.task, self.state.cursor
        self.items = fields_of(task, cursor) if "gold" in task.sides else []
        paths = {finding.path for finding in _findings_at_cursor(self.state) if finding.path}
        self._linted = {n for n, field in enumerate(self.items) if field.path in paths}
        if self._shown != (shown := (task.key, cursor.gold)):
            wanted = [*sorted(self._linted), *(n for n, field in enumerate(self.items) if field.is_wrong)]
            self._shown, self._at = shown, next(iter(wanted), self.count() - 2 if cursor.gold is None else 1)
        self._at = max(0, min(self._at, self.count() - 1))
        self._name_width = min(30, max((len(field.name) for field in self.items), default=0))
        self._value_width = max((value_width(field) for field in self.items if field.differs), default=0)
        title = Text.assemble(("gold", f"bold {self.palette.gold}"))
        if cursor.gold is not None:
            title.append(f" · call {label(task.sides['gold'], cursor.gold)}", self.palette.gold)
        if any(field.differs for field in self.items):
            title.append(f" · {one_line(task.run_name, 30)} where it differs", self.palette.model)
        self.border_title = title
        self.measure()

    def when_empty(self) -> str:
        return "The gold lacks this task."

    def line(self, n: int, width: int) -> Text:
        widths = self._name_width, min(self._value_width + 2, (width - self._name_width - 3) // 2)
        line = field_line(self.items[n], *widths, n in self._linted, self.palette)
        if self.items[n].kind == "tool" and not _is_known(self.state, self.items[n].value):
            line.append(f"  {signs.WARNING} unknown: in no schema and no other task", self.palette.weak)
        return self.marked(line, n, width)


class EditHints(Static, StateFollower):
    """The selected call's findings, and the editing keys, which the key bar has no room for."""

    FOLLOWS = Changed.TASK | Changed.CURSOR

    def redraw(self, changed: Changed) -> None:
        findings = _findings_at_cursor(self.state)[: max(1, self.screen.size.height // 16)]
        lines = [*(finding_line(finding, self.palette) for finding in findings), *map(self._keys, _HINTS)]
        # An update lays the whole screen out again.
        if (text := Text("\n").join(lines)) != self.content:
            self.update(text)

    def on_resize(self) -> None:
        self.redraw(Changed.ALL)

    def _keys(self, groups: dict[str, dict[str, str]]) -> Text:
        line, palette = Text(), self.palette
        is_tight = len(groups) > 1 and self.screen.size.width < _SHORT_HINTS_BELOW
        for subject, keys in groups.items():
            line.append(f"{subject}:".ljust(0 if line else 6), palette.muted)
            for key, words in keys.items():
                if self.state.compares or key not in _NEED_A_RUN:
                    line.append(f" {key} ", f"bold {palette.gold}")
                    line.append(f"{words.split()[0] if is_tight else words} ", palette.text)
            line.append(" ")
        line.rstrip()
        return line


def _is_known(state: AppState, tool: str) -> bool:
    """Whether anything but the unsaved edits of this task names the tool."""
    saved, task = state.editor.saved if state.editor else None, state.task
    before = [saved.trajectory(key)] if saved and (key := saved.key_for(task.key)) else []
    sides = [*before, *(one for side, one in task.sides.items() if side == "model")]
    return (
        tool in state.workspace.tool_schemas
        or any(call.name == tool for side in sides for call in side.calls)
        or any(tool in one.tools for key, one in state.scores.overviews.items() if key.id != task.key.id)
    )


def _findings_at_cursor(state: AppState) -> list[LintFinding]:
    findings = state.review_status(state.task.key).findings
    return [one for one in findings if one.call is not None and one.call == state.cursor.gold]
