"""Gold and model side by side."""

from bisect import bisect_right
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType
from textual.strip import Strip

from inspector.attempt.rows import LaneRow
from inspector.attempt.text.lanes import LINK_WIDTH, Lanes, folded_rows
from inspector.core.text.pieces import encoder_mark
from inspector.core.text.safe_text import one_line
from inspector.tui.state.app_state import Changed
from inspector.tui.state.task_loader import LintedTask
from inspector.tui.widgets.key_binding import key_binding
from inspector.tui.widgets.line_list import LineList


class LanesView(LineList):
    """A line for each gold call and each other call of the model. Harmless look-ups can share a line."""

    FOLLOWS = Changed.TASK | Changed.CURSOR
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("space", "fold", "lanes.fold", "Unfold or fold the harmless look-ups", "look-ups"),
    ]

    def __init__(self, folded: bool = False) -> None:
        super().__init__()
        self._is_folded, self._can_fold = folded, False
        self._titles, self._was_off_row = (Text(), Text()), False
        self._rows: list[range] = []
        """The task's rows on each line."""

    def redraw(self, changed: Changed) -> None:
        task, was = self.state.task, self._at
        if Changed.TASK in changed:
            self._rows = self._rows_of(task)
            self._can_fold = len(self._rows_of(task, True)) < len(task.rows)
        self._at = _line_of(task, self._rows, self.state.cursor)
        self._entitle()
        if Changed.TASK in changed or self.state.cursor not in task.rows or self._was_off_row:
            self.measure()
        else:
            self.move_mark(was)
        self._was_off_row = self.state.cursor not in task.rows

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "fold" or self._can_fold

    def action_fold(self) -> None:
        self._is_folded = not self._is_folded
        self.follow(Changed.TASK)

    def count(self) -> int:
        return len(self._rows)

    def choose(self, n: int) -> None:
        self.state.select(self.state.task.rows[self._rows[n].start])

    def when_empty(self) -> str:
        return "Neither side has a call." if len(self.state.task.sides) > 1 else "There is no call."

    def draw_ahead(self, task: LintedTask) -> None:
        rows, (width, height) = self._rows_of(task), self.size
        at = _line_of(task, rows, task.first_row)
        for own in rows[max(0, at - height) : at + height]:
            self._strip_of(task, own, task.first_row, width)

    def line_strip(self, n: int, width: int) -> Strip:
        return self._strip_of(self.state.task, self._rows[n], self.state.cursor, width)

    def _lanes_of(self, task: LintedTask) -> Lanes:
        return task.kept((Lanes, self.app.theme), lambda: Lanes(task, self.palette))

    def _rows_of(self, task: LintedTask, folded: bool = False) -> list[range]:
        if folded or self._is_folded:
            return task.kept(folded_rows, lambda: folded_rows(task))
        return [range(n, n + 1) for n in range(len(task.rows))]

    def _strip_of(self, task: LintedTask, rows: range, cursor: LaneRow, width: int) -> Strip:
        lanes, row = self._lanes_of(task), task.rows[rows.start]
        if len(rows) > 1:
            here = task.row_of(cursor) in rows
            return self.kept_strip(task, (rows, here), lambda: lanes.folded_line(rows, width, here), width)
        own = cursor if cursor == row or cursor.calls().items() & row.calls().items() else None
        return self.kept_strip(task, (rows, own), lambda: lanes.line(rows.start, width, own), width)

    def on_resize(self) -> None:
        self._entitle()

    def on_focus(self) -> None:
        self.call_next(self._entitle)

    def on_blur(self) -> None:
        self.call_next(self._entitle)

    def _entitle(self) -> None:
        task, palette = self.state.task, self.palette
        names = [Text(one_line(task.name(side), 30), f"bold {palette.side(side)}") for side in task.sides]
        if len(names) > 1:
            left = self._lanes_of(task).lane_width(self.scrollable_content_region.width)
            line = "─" * (left + LINK_WIDTH - names[0].cell_len - 3)
            names.insert(1, Text(f" {line} ", palette.model if self.has_focus else palette.faint))
        title, subtitle = Text.assemble(*names), self._subtitle()
        # A new title repaints the whole pane.
        if (title, subtitle) != self._titles:
            self.border_title, self.border_subtitle = self._titles = title, subtitle

    def _subtitle(self) -> Text:
        state, task = self.state, self.state.task
        if len(task.sides) == 1:
            return Text()
        if not task.sides["gold"].calls:
            return Text("nothing to match")
        if task.explanation is None:
            return Text("scoring…" if state.scores.can_align else "no scores: ctrl+p “warnings”")
        score = task.explanation.score
        matched = f" {score.matched:,} of {score.gold_calls:,} matched"
        return Text.assemble(encoder_mark(task.encoder, self.palette), matched)


def _line_of(task: LintedTask, rows: list[range], cursor: LaneRow) -> int:
    return max(0, bisect_right(rows, task.row_of(cursor), key=lambda own: own.start) - 1)
