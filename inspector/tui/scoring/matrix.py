"""The matrix as a pane."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.strip import Strip

from inspector.attempt.rows import LaneRow
from inspector.attempt.text.matrix import HEADER_LINES, Matrix, legend
from inspector.core.text.pieces import fitted
from inspector.tui.state.app_state import Changed
from inspector.tui.state.task_loader import LintedTask
from inspector.tui.widgets.key_binding import key_binding, palette_action
from inspector.tui.widgets.line_list import FAR
from inspector.tui.widgets.scrolling import Scrolling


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

    def __init__(self) -> None:
        super().__init__()
        self._matrix: Matrix | None = None
        self._laid_out_for = Size(0, 0)
        self._legend = Text()

    def redraw(self, changed: Changed) -> None:
        size, task = self.scrollable_content_region.size, self.state.task
        if Changed.TASK in changed or size != self._laid_out_for:
            self._laid_out_for, self._matrix = size, self._matrix_of(task)
            self.virtual_size = Size(0, self._matrix.height if self._matrix else 0)
            self.scroll_to(y=0, animate=False)
        if (key := legend(self.palette, task.encoder)) != self._legend:
            self.border_subtitle = self._legend = key
        if self._matrix:
            top = self._matrix.top_for(self.state.cursor, self.scroll_offset.y, size.height)
            self.scroll_to(y=top, animate=False)
        self.refresh()

    def on_resize(self) -> None:
        if not self.is_behind:
            self.redraw(Changed(0))

    def render_line(self, y: int) -> Strip:
        matrix, width = self._matrix, self._laid_out_for.width
        if matrix is None or self.is_behind:
            return self.strip(fitted("" if y else self._when_empty(), width, self.palette.muted), width)
        return self._strip_of(
            self.state.task, matrix, matrix.in_view(self.scroll_offset.y, y), self.state.cursor
        )

    def draw_ahead(self, task: LintedTask) -> None:
        if matrix := self._matrix_of(task):
            top = matrix.top_for(task.first_row, 0, self.size.height)
            for y in range(self.size.height):
                self._strip_of(task, matrix, matrix.in_view(top, y), task.first_row)

    def _matrix_of(self, task: LintedTask) -> Matrix | None:
        size, by_step = self.size, self.state.by_step
        if not (task.explanation and task.explanation.alignment.buckets and size):
            return None
        key = Matrix, self.app.theme, size, by_step
        return task.kept(key, lambda: Matrix(task, self.palette, size.width, size.height, by_step))

    def _strip_of(self, task: LintedTask, matrix: Matrix, n: int, cursor: LaneRow) -> Strip:
        shown = matrix.cursor_on(n, cursor)
        return self.kept_strip(
            task, (matrix, n, shown), lambda: matrix.line(n, shown), self._laid_out_for.width
        )

    def action_toggle_order(self) -> None:
        self.state.toggle_matrix_order()

    def action_move(self, down: int, right: int) -> None:
        if self._matrix:
            self.state.select(self._matrix.moved(self.state.cursor, down, right))

    def action_page(self, by: int) -> None:
        self.action_move(by * max(1, self.scrollable_content_region.height - HEADER_LINES - 1), 0)

    def action_partner(self) -> None:
        task, gold = self.state.task, self.state.cursor.gold
        if task.explanation and gold is not None:
            self.state.select(LaneRow(gold, task.explanation.grid.partner("gold", gold)))

    def on_click(self, event: events.Click) -> None:
        matrix, offset, task = self._matrix, event.get_content_offset(self), self.state.task
        if matrix and offset is not None:
            cell = matrix.cell_at(offset.x, matrix.in_view(self.scroll_offset.y, offset.y), self.state.cursor)
            if cell and cell.calls():
                self.state.select(cell if len(cell.calls()) == 2 else task.rows[task.row_of(cell)])

    def _when_empty(self) -> str:
        task = self.state.task
        if task.explanation:
            return "" if task.explanation.alignment.buckets else " Neither side has a call."
        return " Scoring…" if len(task.sides) > 1 else " The gold lacks this task."
