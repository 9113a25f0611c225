"""Draws the matrix's blocks side by side, a line at a time."""

import textwrap
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.style import Style, StyleType
from rich.text import Text

from inspector.attempt.blocks import AxisCall, MatrixBlock, cropped, shade, shortened, step_block, tool_blocks
from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import REPLY_ROW, LaneRow
from inspector.core.text import signs
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import encoder_mark
from inspector.core.text.safe_text import fraction
from inspector.core.trajectory import Side

HEADER_LINES = 2
_GAP = 2
_NARROWEST_CELL = 7
_WITH_REMARK = 20
_SCALES = ((24, 3, 1), (14, 3, 1), (24, 1, 1), (14, 1, 1), (14, 1, 0), (10, 1, 1), (10, 1, 0), (8, 1, 0))
"""The widest label, the lines of a cell and those between blocks. The roomiest layout comes first."""
_TALL_CELLS_FROM = 14

Piece = tuple[str, StyleType]


class PlacedBlock(NamedTuple):
    """A block with its measures. One that is wider than the pane shows `shown` columns at a time."""

    block: MatrixBlock
    x: int
    heading: int
    cell: int
    shown: int
    remark: list[str]

    @property
    def width(self) -> int:
        return self.heading + self.cell * self.shown


class Band(NamedTuple):
    """Blocks that stand side by side."""

    blocks: list[PlacedBlock]
    height: int


class Matrix:
    """The matrix of an aligned task, in the roomiest layout that fits the size.

    Without a `height` it is laid out for printing, and a wide block goes on in further blocks.
    """

    def __init__(
        self, task: OpenTask, palette: Palette, width: int, height: int | None = None, by_step: bool = False
    ) -> None:
        assert task.explanation
        self._task, self._grid, self._palette, self._width = task, task.explanation.grid, palette, width
        self.blocks = tool_blocks(task)
        if by_step and self.blocks:
            self.blocks = [step_block(task, self.blocks)]
        self._is_printed, self._longest = height is None, [_longest(block) for block in self.blocks]
        scales = (
            [one for one in _SCALES if one[1] == 1 or height >= _TALL_CELLS_FROM] if height else [(14, 1, 1)]
        )
        tried = [(self._flow(*scale), *scale[1:]) for scale in scales]
        self._bands, self._lines, self._gap = min(
            tried, key=lambda one: _misfit(one[0], (height or 0) + one[2])
        )
        self._tops = [0, *accumulate(band.height for band in self._bands)]
        self._rest = [block for block in self.blocks if not block.rows]
        self._rest_lines = self._wrap_rest()
        self.height = self._tops[-1] + (len(self._rest_lines) or -self._gap)
        self._places: dict[tuple[Side, int], tuple[int, int]] = {
            (side, one.call): (number, n)
            for number, block in enumerate(self.blocks)
            for side, axis in _axes(block)
            for n, one in enumerate(axis)
        }
        self._cursor_lines: dict[LaneRow, tuple[range, range]] = {}
        self._labels: dict[tuple[int, int], list[str]] = {}

    def line(self, y: int, cursor: LaneRow = REPLY_ROW) -> Text:
        if y >= self._tops[-1]:
            calls = self._rest_lines[y - self._tops[-1]] if y < self.height else ()
            return Text.assemble(*(piece for one in calls for piece in self._rest_item(one, cursor)))
        number = bisect_right(self._tops, y) - 1
        line = Text(no_wrap=True)
        for placed in self._bands[number].blocks:
            line.append(" " * (placed.x - line.cell_len))
            line.append_tokens(self._block_line(placed, y - self._tops[number], cursor))
        return line

    def in_view(self, top: int, y: int) -> int:
        """The line that shows at `y` when scrolled to `top`. A block's header stays above its rows."""
        number = bisect_right(self._tops, top) - 1
        if y >= HEADER_LINES or number >= len(self._bands):
            return top + y
        rows = max(len(one.block.rows) for one in self._bands[number].blocks) * self._lines
        return self._tops[number] + y if top < self._tops[number] + rows else top + y

    def top_for(self, cursor: LaneRow, top: int, height: int) -> int:
        """Where to scroll from `top` to show the cursor's block from its start, or else its row."""
        block, row = self._lines_of(cursor)
        if len(block) <= height:
            return top if top <= block.start and block.stop <= top + height else block.start
        return min(max(top, row.stop - height), max(0, row.start - HEADER_LINES))

    def cursor_on(self, y: int, cursor: LaneRow) -> LaneRow:
        """As much of the cursor as shows on a line, so that most lines can be kept while it moves."""
        number = bisect_right(self._tops, y) - 1
        if y in self._lines_of(cursor)[1] or y - self._tops[number] < HEADER_LINES or y >= self._tops[-1]:
            return cursor
        for placed in self._bands[number].blocks:
            if start := self._page(placed, cursor).start:
                return LaneRow(None, placed.block.columns[start + placed.shown - 1].call)
        return REPLY_ROW

    def moved(self, cursor: LaneRow, down: int, right: int) -> LaneRow:
        """The cell that a key leads to. From a block's edge, that is in the next block or the one before."""
        number, row, column = self._place(cursor)
        block, by = self.blocks[number], 1 if down + right > 0 else -1
        at, count = (row, len(block.rows)) if down else (column, len(block.columns))
        if down and right:
            number = len(self.blocks) - 1 if by > 0 else 0
        elif not 0 <= at + by < count and 0 <= number + by < len(self.blocks):
            number, down, right = number + by, 0, 0
            row = column = 0 if by > 0 else len(self._places)
        block = self.blocks[number]
        return LaneRow(_clamped(block.rows, row + down), _clamped(block.columns, column + right))

    def cell_at(self, x: int, y: int, cursor: LaneRow) -> LaneRow | None:
        """What a click selects: a cell, or on a label the call alone."""
        if y >= self._tops[-1]:
            for words, one in self._rest_lines[y - self._tops[-1]] if y < self.height else ():
                if (x := x - cell_len(_rest_text(words, one))) < 0:
                    return LaneRow(None, one.call) if one else None
            return None
        number = bisect_right(self._tops, y) - 1
        row = (y - self._tops[number] - HEADER_LINES) // self._lines
        for placed in self._bands[number].blocks:
            if placed.x <= x < placed.x + placed.width and row < len(placed.block.rows):
                n, columns = (x - placed.x - placed.heading) // placed.cell, self._page(placed, cursor)
                model = placed.block.columns[columns[n]].call if 0 <= n < len(columns) else None
                return LaneRow(placed.block.rows[row].call if row >= 0 else None, model)
        return None

    def _place(self, cursor: LaneRow) -> tuple[int, int, int]:
        """The numbers of the cursor's block, row and column."""
        found = [self._places[call] for call in cursor.calls().items()] or [(0, 0)]
        row = 0 if cursor.gold is None else found[0][1]
        column = found[-1][1] if cursor.model is not None and found[-1][0] == found[0][0] else 0
        return found[0][0], row, column

    def _lines_of(self, cursor: LaneRow) -> tuple[range, range]:
        if cursor not in self._cursor_lines:
            self._cursor_lines = {cursor: self._find_lines(cursor)}
        return self._cursor_lines[cursor]

    def _find_lines(self, cursor: LaneRow) -> tuple[range, range]:
        """The lines of the cursor's block, and those of its row."""
        number, row, _ = self._place(cursor)
        for top, band in zip(self._tops, self._bands, strict=False):
            if any(one.block is self.blocks[number] for one in band.blocks):
                start = top + HEADER_LINES + row * self._lines
                return range(top, top + band.height - self._gap), range(start, start + self._lines)
        calls = ([one.call for _, one in line if one] for line in self._rest_lines)
        y = self._tops[-1] + next((n for n, own in enumerate(calls) if cursor.model in own), 0)
        return range(y, y + 1), range(y, y + 1)

    def _flow(self, widest: int, lines: int, gap: int) -> list[Band]:
        bands: list[list[PlacedBlock]] = []
        x = self._width
        for block, longest in zip(self.blocks, self._longest, strict=True):
            for placed in self._measured(block, longest, widest) if block.rows else ():
                if x + placed.width > self._width or not bands:
                    bands.append([])
                    x = 0
                bands[-1].append(placed._replace(x=x))
                x += placed.width + _GAP
        heights = (max(len(one.block.rows) * lines + len(one.remark) for one in band) for band in bands)
        return [Band(band, HEADER_LINES + own + gap) for band, own in zip(bands, heights, strict=True)]

    def _measured(self, block: MatrixBlock, longest: tuple[int, int], widest: int) -> Iterator[PlacedBlock]:
        own = max(min(cell_len(block.title), 28), len(block.summary), min(longest[0], widest * 3 // 2 + 4))
        heading = min(max(own + 2, _WITH_REMARK * bool(block.remark)), max(12, self._width // 2))
        cell = max(_NARROWEST_CELL, min(longest[1], widest) + 2)
        shown = min(len(block.columns), max(1, (self._width - heading) // cell))
        starts = range(0, len(block.columns), shown) if self._is_printed and shown else [0]
        for start in starts:
            part = block._replace(columns=block.columns[start : start + shown]) if starts[1:] else block
            placed = PlacedBlock(part, 0, heading, cell, min(shown, len(part.columns)), [])
            remark = textwrap.wrap(block.remark, placed.width - 1) if start == starts[-1] else []
            yield placed._replace(remark=remark)

    def _page(self, placed: PlacedBlock, cursor: LaneRow) -> range:
        """The columns in view: those around the cursor's, if that is in this block."""
        columns = placed.block.columns
        _, n = self._places.get(("model", cursor.model or 0), (0, 0))
        is_own = placed.shown < len(columns) and n < len(columns) and columns[n].call == cursor.model
        start = min(n - n % placed.shown, len(columns) - placed.shown) if is_own else 0
        return range(start, start + placed.shown)

    def _block_line(self, placed: PlacedBlock, y: int, cursor: LaneRow) -> Iterator[Piece]:
        block, palette, page = placed.block, self._palette, self._page(placed, cursor)
        row, within = divmod(y - HEADER_LINES, self._lines)
        if y < HEADER_LINES:
            yield from self._header(placed, y, page, cursor)
        elif row < len(block.rows):
            one, is_middle = block.rows[row], within == self._lines // 2
            lit = self._lit(one.call == cursor.gold)
            yield "▌" if one.call == cursor.gold else " ", lit + Style(color=palette.gold)
            if is_middle:
                number = f"{one.number:<{max(len(block.rows[-1].number), 2)}} "
                room = placed.heading - 2 - len(number) - 2 * bool(one.sign)
                value = self._shortened(block.rows, room)[row]
                yield number, lit + Style(color=palette.gold)
                yield value, lit + Style(color=palette.text)
                yield f" {one.sign}" * bool(one.sign), lit + self._ink(one)
                yield " " * (room + 1 - cell_len(value)), lit
            else:
                yield " " * (placed.heading - 1), lit
            for n in page:
                yield from self._cell(LaneRow(one.call, block.columns[n].call), placed.cell, within, cursor)
        elif (n := y - HEADER_LINES - len(block.rows) * self._lines) < len(placed.remark):
            yield f" {placed.remark[n]}", f"italic {palette.muted}"

    def _header(self, placed: PlacedBlock, y: int, page: range, cursor: LaneRow) -> Iterator[Piece]:
        block, palette = placed.block, self._palette
        words, style = (block.summary, palette.muted) if y else (block.title, "bold")
        yield set_cell_size(f" {cropped(words, placed.heading - 2)}", placed.heading), style
        values = self._shortened(block.columns, placed.cell - 1)
        for n in page:
            one = block.columns[n]
            lit = self._lit(one.call == cursor.model)
            if y:
                yield _centred(values[n], placed.cell - 1), lit + Style(color=palette.text)
                yield " ", ""
                continue
            words = _centred(f"{one.number} {one.sign}".rstrip(), placed.cell - 1)
            yield words, lit + (self._ink(one) if one.sign else Style(color=palette.model))
            yield "›" if n == page[-1] < len(block.columns) - 1 else " ", f"bold {palette.model}"

    def _cell(self, cell: LaneRow, width: int, line: int, cursor: LaneRow) -> Iterator[Piece]:
        gold, model, is_middle = cell.gold or 0, cell.model or 0, line == self._lines // 2
        similarity, is_paired = self._grid.similarity(gold, model), self._grid.partner("gold", gold) == model
        words = "" if similarity is None or not is_middle else fraction(similarity)
        if is_paired and is_middle:
            words = f"[{words}]"
        if is_middle and (ruling := self._task.overrules.of(gold, model)):
            words += signs.PINNED if ruling == "pinned" else signs.FORBIDDEN
        style = Style() if similarity is None else _ramp(self._palette, shade(similarity), is_paired)
        if cell == cursor:
            style = Style(color=self._palette.text, reverse=True, bold=True)
        elif line > 1:
            words, style = "▁" * (width - 1), style + Style(color=self._palette.background)
        yield _centred(words, width - 1), style
        yield " ", ""

    def _wrap_rest(self) -> list[list[tuple[str, AxisCall | None]]]:
        """The calls of tools that the gold never calls have no cells, so they run on as words."""
        lines: list[list[tuple[str, AxisCall | None]]] = [[(" Only the model calls", None)]]
        x = cell_len(lines[0][0][0])
        for block in self._rest:
            for n, one in enumerate(block.columns):
                words = "" if n else f"  {cropped(block.title, self._width // 2)}"
                if (x := x + (width := cell_len(_rest_text(words, one)))) > self._width:
                    lines.append([])
                    x = width
                lines[-1].append((words, one))
        return lines if self._rest else []

    def _rest_item(self, item: tuple[str, AxisCall | None], cursor: LaneRow) -> Iterator[Piece]:
        words, one = item
        yield words, "bold" if one else self._palette.muted
        if one:
            ink = self._ink(one) if one.sign else Style(color=self._palette.model)
            yield " ", ""
            yield _rest_text("", one)[1:], ink + Style(reverse=one.call == cursor.model)

    def _shortened(self, axis: Sequence[AxisCall], room: int) -> list[str]:
        if (key := (id(axis), room)) not in self._labels:
            self._labels[key] = shortened([one.value for one in axis], room)
        return self._labels[key]

    def _lit(self, is_lit: bool) -> Style:
        return Style(bgcolor=self._palette.selection or None, bold=True) if is_lit else Style()

    def _ink(self, one: AxisCall) -> Style:
        colours = {signs.WRONG: self._palette.bad, signs.UNSURE: self._palette.weak}
        return Style(color=colours.get(one.sign, self._palette.muted), bold=True)


@lru_cache(maxsize=8)
def legend(palette: Palette, encoder: str = "") -> Text:
    steps = (0.4, 0.6, 0.8, 0.9, 1.0) if palette.background else ()
    ramp = [(f" {fraction(step)} ", _ramp(palette, shade(step), False)) for step in steps]
    words = " [ ] paired by the paper's method" + " " * bool(ramp)
    return Text.assemble((words, palette.muted), *ramp, encoder_mark(encoder, palette))


def _axes(block: MatrixBlock) -> tuple[tuple[Side, list[AxisCall]], ...]:
    return ("gold", block.rows), ("model", block.columns)


def _longest(block: MatrixBlock) -> tuple[int, int]:
    """The widths of the longest label of a row, and of a column."""
    rows = (max(2, len(one.number)) + 1 + cell_len(one.value) + 2 * bool(one.sign) for one in block.rows)
    return max(rows, default=0), max((cell_len(one.value) for one in block.columns), default=0)


def _misfit(bands: Sequence[Band], height: int) -> tuple[int, int]:
    """How many lines and columns a layout leaves out of view."""
    hidden = sum(len(one.block.columns) - one.shown for band in bands for one in band.blocks)
    return max(0, sum(band.height for band in bands) - height), hidden


def _clamped(axis: Sequence[AxisCall], n: int) -> int | None:
    return axis[max(0, min(len(axis) - 1, n))].call if axis else None


def _rest_text(words: str, one: AxisCall | None) -> str:
    return f"{words} {one.number} {one.sign}".rstrip() if one else words


def _centred(text: str, room: int) -> str:
    spare = room - cell_len(text := cropped(text, room))
    return f"{' ' * ((spare + 1) // 2)}{text}{' ' * (spare // 2)}"


@lru_cache(maxsize=512)
def _ramp(palette: Palette, share: float, is_paired: bool) -> Style:
    """Neither green nor red, because being alike does not make a call right or wrong."""
    ink = Style(color=palette.text if is_paired or share > 0.13 else palette.muted, bold=is_paired)
    return ink + palette.wash(palette.model, share) if palette.background or is_paired else ink
