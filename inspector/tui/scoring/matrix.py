"""The matrix, scrolling under fixed headers."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.strip import Strip

from inspector.attempt.rows import LaneRow
from inspector.attempt.text.matrix import HEADER_LINES, Matrix, describe_cell, legend
from inspector.core.text.pieces import encoder_mark, fitted
from inspector.core.text.safe_text import one_line
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.key_binding import key_binding, palette_action
from inspector.tui.widgets.line_list import FAR
from inspector.tui.widgets.scrolling import Scrolling

_FOOTER_LINES = 2
_ROWS_KEPT = 500


class MatrixView(Scrolling, can_focus=True):
    """Its cursor is the app's state's, so any cell can be compared under Arguments."""

    FOLLOWS = Changed.TASK | Changed.CURSOR
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding(
            "b", "toggle_order", "matrix.order", "Order the matrix by step or by tool", "by step/tool"
        ),
        Binding("j,down", "move(1, 0)", "Down", show=False, id="matrix.down"),
        Binding("k,up", "move(-1, 0)", "Up", show=False, id="matrix.up"),
        Binding("h,left", "move(0, -1)", "Left", show=False, id="matrix.left"),
        Binding("l,right", "move(0, 1)", "Right", show=False, id="matrix.right"),
        Binding("pagedown", "page(1)", "A page down", show=False, id="matrix.page_down"),
        Binding("pageup", "page(-1)", "A page up", show=False, id="matrix.page_up"),
        Binding("g,home", f"move({-FAR}, {-FAR})", "First cell", show=False, id="matrix.first"),
        Binding("G,end", f"move({FAR}, {FAR})", "Last cell", show=False, id="matrix.last"),
        palette_action("partner", "matrix.partner", "Go to this row's assigned cell"),
    ]

    def __init__(self, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self._matrix: Matrix | None = None
        self._row = 0
        self._drawn: dict[tuple[int, bool], Strip] = {}
        """The rows without the cursor, by number and by whether the row is the topmost."""
        self._drawn_for: object = None

    def redraw(self, changed: Changed) -> None:
        explanation = self.state.task.explanation
        if Changed.TASK in changed:
            self._matrix = Matrix(self.state.task, self.palette, self.state.by_step) if explanation else None
        self._row = self._matrix.row_of(self.state.cursor) if self._matrix else 0
        self._measure()
        self.refresh()
        self._reveal()

    def on_resize(self) -> None:
        self._measure()
        self._reveal()

    def render_line(self, y: int) -> Strip:
        width, (x, top), n = self.scrollable_content_region.width, self.scroll_offset, y - HEADER_LINES
        if self.is_behind or top + n == self._row or not 0 <= n < self._rows_shown():
            return self.strip(Text() if self.is_behind else self._line(y, width), width)
        if self._drawn_for != (basis := (self._matrix, width, x)) or len(self._drawn) > _ROWS_KEPT:
            self._drawn, self._drawn_for = {}, basis
        if (key := (top + n, n == 0)) not in self._drawn:
            self._drawn[key] = self.strip(self._line(y, width), width)
        return self._drawn[key]

    def action_toggle_order(self) -> None:
        self.state.toggle_matrix_order()

    def action_move(self, down: int, right: int) -> None:
        matrix, cursor = self._matrix, self.state.cursor
        if not matrix or not matrix.rows:
            return
        row = matrix.rows[max(0, min(len(matrix.rows) - 1, self._row + down))]
        model = cursor.model
        if matrix.columns and (right or model is not None):
            column = matrix.columns.index(model) if model is not None else self._column_before(matrix, right)
            model = matrix.columns[max(0, min(len(matrix.columns) - 1, column + right))]
        if row.gold is None and model not in row.bucket.model:
            # Such a row has cells only in its own bucket.
            model = row.bucket.model[-1 if right > 0 else 0]
        self.state.select(LaneRow(row.gold, model))

    def action_page(self, by: int) -> None:
        self.action_move(by * max(1, self._rows_shown() - 1), 0)

    def action_partner(self) -> None:
        task = self.state.task
        if task.rows:
            self.state.select(task.rows[task.row_of(self.state.cursor)])

    def on_click(self, event: events.Click) -> None:
        matrix, offset = self._matrix, event.get_content_offset(self)
        if not matrix or offset is None or not 0 <= offset.y - HEADER_LINES < self._rows_shown():
            return
        width, n = self.scrollable_content_region.width, offset.y - HEADER_LINES + self.scroll_offset.y
        x = offset.x - matrix.heading_width(width)
        column = matrix.column_at(x + self.scroll_offset.x) if 0 <= x < matrix.window_width(width) else None
        if column is not None:
            self.state.select(LaneRow(matrix.rows[n].gold, matrix.columns[column]))
        else:
            self.action_move(n - self._row, 0)
            self.action_partner()

    def _column_before(self, matrix: Matrix, right: int) -> int:
        """From a row without a partner, the first step sideways lands in its bucket."""
        own = matrix.rows[self._row].bucket.model
        return (matrix.columns.index(own[0]) if own else 0) - (1 if right > 0 else -1)

    def _lines(self) -> int:
        return HEADER_LINES + (len(self._matrix.rows) if self._matrix else 0) + _FOOTER_LINES

    def _rows_shown(self) -> int:
        room = max(1, self.scrollable_content_region.height - HEADER_LINES - _FOOTER_LINES)
        return min(room, len(self._matrix.rows)) if self._matrix else 0

    def _measure(self) -> None:
        width = self.content_region.width
        hidden = self._matrix.body_width - self._matrix.window_width(width) if self._matrix else 0
        self.virtual_size = Size(width + hidden if hidden else 0, self._lines())

    def _reveal(self) -> None:
        matrix, model = self._matrix, self.state.cursor.model
        if not matrix or self.is_behind:
            return
        x, y = self.scroll_offset
        y = max(min(y, self._row), self._row - self._rows_shown() + 1)
        if model is not None and model in matrix.columns:
            start, end = matrix.column_range(matrix.columns.index(model))
            x = min(max(x, end - matrix.window_width(self.scrollable_content_region.width)), start)
        self.scroll_to(x, y, animate=False, immediate=True, force=True)

    def _line(self, y: int, width: int) -> Text:
        matrix, state, palette = self._matrix, self.state, self.palette
        if not matrix or not matrix.rows:
            waiting = "Scoring…" if len(state.task.sides) > 1 else "The gold lacks this task."
            return fitted(
                "" if y else " Neither side has a call." if matrix else f" {waiting}", width, palette.muted
            )
        x, top = self.scroll_offset
        n, shown = y - HEADER_LINES, self._rows_shown()
        if n < 0:
            return matrix.header(y, width, x, state.cursor)
        if n < shown:
            return (
                matrix.line(top + n, width, x, state.cursor, n == 0) if top + n < len(matrix.rows) else Text()
            )
        if n == shown and state.task.explanation:
            words = one_line(describe_cell(state.task.explanation, state.cursor))
            return fitted(Text.assemble(" ", encoder_mark(state.task.encoder, palette), words), width)
        return fitted(Text.assemble(" ", legend(palette)), width) if n == shown + 1 else Text()
