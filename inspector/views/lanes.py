"""Gold and model side by side, with parallel steps bracketed and pairs linked."""

from collections.abc import Collection
from itertools import islice
from typing import Any

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from inspector.align.lanes import Row
from inspector.align.wording import fraction
from inspector.geometry import shape_of
from inspector.jsontext import Path, leaves
from inspector.resources.roots import file_name
from inspector.trajectory import Side, label, place, short_name
from inspector.views.cells import bracket, fitted, spelt
from inspector.views.open_task import OpenTask
from inspector.views.palette import Palette
from inspector.visible import one_line

LINK_WIDTH = 9
CAUSES = {
    "never-called": "never called",
    "not-in-gold": "not in gold",
    "below-threshold": "too unlike",
    "outbid": "outbid",
    "wrong-tool": "wrong tool",
}
_MOST_VALUES = 40
_KEYS_FROM = 60


class Lanes:
    """Draws any one row at any width, so that only the visible rows cost time."""

    def __init__(self, task: OpenTask, palette: Palette) -> None:
        self.task, self._palette = task, palette
        self._steps: dict[Side, list[int | None]] = {}
        self._label_width, self._tool_width = 1, 1
        for side, trajectory in task.sides.items():
            indices = [row.calls().get(side) for row in task.rows]
            self._steps[side] = [None if n is None else place(trajectory, n)[0] for n in indices]
            for n, call in enumerate(trajectory.calls):
                self._label_width = max(self._label_width, len(label(trajectory, n)))
                self._tool_width = max(self._tool_width, cell_len(one_line(short_name(call.name), 40)))

    def lane_width(self, width: int) -> int:
        """The gold's lane. The model's is wider, because it also holds the remarks."""
        return width if len(self.task.sides) == 1 else max(0, (width - LINK_WIDTH) // 2 - 3)

    def line(self, n: int, width: int, cursor: Row | None = None) -> Text:
        task, row = self.task, self.task.rows[n]
        chosen = cursor.calls() if cursor else {}
        calls = row.calls()
        comparison = task.comparison(row)
        found = [one for one in comparison.differences if one.kind != "cosmetic"] if comparison else []
        changed = {"gold": {one.gold_path for one in found}, "model": {one.model_path for one in found}}
        whole = bool(chosen) and calls == chosen
        left = self.lane_width(width)
        widths = [left, width - left - LINK_WIDTH]
        parts: list[Text] = []
        for side, room in zip(task.sides, widths, strict=False):
            here = side in calls and chosen.get(side) == calls[side]
            marker = Text(
                "▌" if (whole and not parts) or (here and not whole) else " ", self._palette.side(side)
            )
            lane = self._lane(side, n, room - 1, left, changed[side])
            parts.append(self._lit(Text.assemble(marker, lane), whole or here))
        line = (
            parts[0]
            if len(parts) == 1
            else Text.assemble(parts[0], self._lit(self._link(row), whole), parts[1])
        )
        line.no_wrap = True
        return line

    def _lit(self, text: Text, lit: bool) -> Text:
        if lit and self._palette.selection:
            text.stylize_before(Style(bgcolor=self._palette.selection))
        return text

    def _lane(self, side: Side, n: int, width: int, scale: int, changed: Collection[Path | None]) -> Text:
        task, palette, row = self.task, self._palette, self.task.rows[n]
        index = row.calls().get(side)
        if index is None:
            return fitted(" " * (self._label_width + 2) + self._cause(row), width, f"italic {palette.bad}")
        call = task.call(side, index)
        tool_width = min(self._tool_width, max(8, scale * 2 // 5))
        head = Text.assemble(
            (label(task.sides[side], index).ljust(self._label_width), palette.side(side)),
            (bracket(self._steps[side], n) + " ", palette.muted),
            fitted(one_line(short_name(call.name)), tool_width, "bold"),
            " ",
        )
        remarks = self._remarks(row) if side == "model" else Text()
        if call.failed and (len(remarks) < 2 or scale >= _KEYS_FROM):
            remarks = Text.assemble((" failed", palette.bad), remarks)
        remarks.truncate(max(0, width - head.cell_len), overflow="ellipsis")
        gist = _gist(call.arguments, changed, scale >= _KEYS_FROM, palette)
        return Text.assemble(fitted(Text.assemble(head, gist), width - remarks.cell_len), remarks)

    def _cause(self, row: Row) -> str:
        explanation = self.task.explanation
        for side, index in row.calls().items():
            if explanation and (miss := explanation.misses.get((side, index))):
                return CAUSES[miss.cause]
        return ""

    def _remarks(self, row: Row) -> Text:
        explanation = self.task.explanation
        if explanation is None or row.gold is None or row.model is None:
            return Text()
        if cause := self._cause(row):
            return Text(f" {cause}", self._palette.bad)
        kinds = [change.kind for change in explanation.changes_of(row.gold, row.model)]
        return Text(" " + "+".join(kinds) if kinds else "", self._palette.step)

    def _link(self, row: Row) -> Text:
        palette, comparison = self._palette, self.task.comparison(row)
        if self.task.explanation is None:
            return Text("    ·    ", palette.faint)
        if comparison is None or comparison.similarity is None:
            return Text(" ╌╌╌✗╌╌╌ " if comparison else "    ✗    ", palette.bad)
        number = fraction(comparison.similarity)
        if not comparison.paired:
            return Text(f" ╌╌{number}╌✗ ", palette.bad)
        if comparison.suspect:
            return Text(f" ══{number}═! ", f"bold {palette.suspect}")
        stroke = "══" if comparison.strength == "strong" else "──"
        return Text(f" {stroke}{number}{stroke} ", palette.strength(comparison.strength))


def _gist(arguments: Any, changed: Collection[Path | None], with_keys: bool, palette: Palette) -> Text:
    """The arguments in few cells: what differs comes first, and files last."""
    if arguments is None:
        return Text("no arguments", f"italic {palette.muted}")
    items: list[tuple[bool, bool, str, str]] = []
    shape = shape_of(arguments)
    fields = shape.fields if shape and isinstance(arguments, dict) else ()
    if fields:
        differs = any(path and path[0] in fields for path in changed)
        items.append((not differs, False, "", ",".join(spelt(arguments[field]) for field in fields)))
    for path, value in islice(leaves(arguments), _MOST_VALUES):
        if (path and path[0] in fields) or (not path and not value):
            continue
        differs = any(path[:n] in changed for n in range(len(path) + 1))
        is_file = (
            isinstance(value, str) and "." in file_name(value)[-5:] and "/" in value and " " not in value
        )
        key = path[-1] if path and isinstance(path[-1], str) and with_keys else ""
        items.append((not differs, is_file, key, file_name(value) if is_file else spelt(value)))
    text = Text()
    for same, _, key, value in sorted(items, key=lambda item: item[:2]):
        text.append(f"{one_line(key, 30)}=" if key else "", palette.muted)
        text.append(one_line(value, 120), palette.muted if same and changed else palette.text)
        text.append(" ")
    text.rstrip()
    return text
