"""The similarity matrix: gold calls as rows, model calls as columns."""

import bisect
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style, StyleType
from rich.text import Span, Text

from inspector.align.alignment import Bucket, Strength
from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import LaneRow
from inspector.core.text import signs
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import bracket, fitted
from inspector.core.text.safe_text import fraction, one_line
from inspector.core.trajectory import label, short_names
from inspector.scoring.explanation.explanation import Explanation
from inspector.scoring.explanation.wording import describe_miss, describe_similarity, describe_suspicion

CELL_WIDTH = 7
HEADER_LINES = 2
_CELLS_KEPT = 8192
SUMMARY_WIDTH = 14
_SHORTEST_NAME = 6
_UNPAIRED = {"strong": "+", "weak": "~", "below": " "}

Cell = tuple[str, StyleType]


class MatrixRow(NamedTuple):
    """A gold call, or none for a tool that only the model calls. A bucket holds the calls of one tool."""

    gold: int | None
    bucket: Bucket


class Matrix:
    """The matrix of an aligned task. A line is a fixed heading, a window on the cells and a fixed summary."""

    def __init__(self, task: OpenTask, palette: Palette, by_step: bool = False) -> None:
        assert task.explanation
        self._task, self._palette, self._by_step = task, palette, by_step
        self._explanation = explanation = task.explanation
        alignment = explanation.alignment
        self._kept_cell = lru_cache(_CELLS_KEPT)(self._cell)
        self._names = short_names(bucket.tool for bucket in alignment.buckets)
        buckets = sorted(alignment.buckets, key=lambda bucket: not bucket.gold)
        self.rows = [MatrixRow(gold, b) for b in buckets for gold in b.gold or (None,)]
        columns = [(model, self._names[bucket.tool]) for bucket in buckets for model in bucket.model]
        self._row_groups: list[object] = [row.bucket.tool for row in self.rows]
        if by_step:
            self.rows.sort(key=lambda row: (row.gold is None, row.gold or 0))
            self._row_groups = [
                None if row.gold is None else alignment.gold.step_of[row.gold] for row in self.rows
            ]
            columns = [(model, f"step {step + 1}") for model, step in enumerate(alignment.model.step_of)]
        self.columns = [model for model, _ in columns]
        self._groups = [group for _, group in columns]
        self._opens = [n == 0 or group != self._groups[n - 1] for n, group in enumerate(self._groups)]
        self._starts = [0, *accumulate(CELL_WIDTH + opens for opens in self._opens)]
        self._row_numbers = {row.gold: n for n, row in enumerate(self.rows) if row.gold is not None}
        self._first_rows = {row.bucket.tool: n for n, row in reversed(list(enumerate(self.rows)))}
        self._matched = {bucket.tool: explanation.grid.matched(bucket) for bucket in alignment.buckets}
        self._label_width = max(
            (len(label(explanation.gold, n)) for n in range(len(explanation.gold.calls))), default=1
        )
        self._tool_width = max((cell_len(one_line(name, 40)) for name in self._names.values()), default=0)

    @property
    def body_width(self) -> int:
        return self._starts[-1]

    def heading_width(self, width: int) -> int:
        spare = width - self.body_width - SUMMARY_WIDTH - self._label_width - 4
        # Names give way if that brings every column into view.
        room = spare if spare >= _SHORTEST_NAME else width // 5
        return max(_SHORTEST_NAME, min(self._tool_width, room)) + self._label_width + 4

    def window_width(self, width: int) -> int:
        return max(0, min(self.body_width, width - self.heading_width(width) - SUMMARY_WIDTH))

    def column_range(self, column: int) -> tuple[int, int]:
        """Where a column starts and ends among the cells."""
        return self._starts[column], self._starts[column + 1]

    def column_at(self, x: int) -> int | None:
        return bisect.bisect_right(self._starts, x) - 1 if 0 <= x < self.body_width else None

    def header(self, line: int, width: int, x: int = 0, cursor: LaneRow | None = None) -> Text:
        palette = self._palette
        corner = Text.assemble((" gold", palette.gold), (" ╲ ", palette.muted), ("model", palette.model))
        heading = fitted(corner if line else "", self.heading_width(width))
        window = self.window_width(width)
        body = self._column_labels(x, window, cursor) if line else self._group_names(x, window)
        summary = " matched mean" if line else " per tool"
        more = "›" if x + window < self.body_width and line else "│"
        return self._joined(heading, body, window, (more, palette.faint), (summary, palette.muted))

    def line(
        self, n: int, width: int, x: int = 0, cursor: LaneRow | None = None, topmost: bool = False
    ) -> Text:
        """Row `n`. The topmost one on screen repeats its bucket's name and summary."""
        palette, row = self._palette, self.rows[n]
        named = topmost or self._by_step or n == 0 or self.rows[n - 1].bucket is not row.bucket
        here = cursor is not None and self.row_of(cursor) == n
        heading_width = self.heading_width(width)
        name = one_line(self._names[row.bucket.tool]) if named else ""
        heading = Text.assemble(
            ("▌" if here else " ", palette.gold),
            fitted(name, heading_width - self._label_width - 4, "bold"),
            (f" {bracket(self._row_groups, n)}", palette.muted),
            fitted(
                "–" if row.gold is None else label(self._explanation.gold, row.gold),
                self._label_width + 1,
                palette.gold,
            ),
        )
        if here and palette.selection:
            heading.stylize_before(Style(bgcolor=palette.selection))
        window = self.window_width(width)
        chosen = cursor.model if cursor and here else None
        models = [self.columns[column] for column in self._visible(x, window)]
        cells = [self._kept_cell(row.gold, model, model == chosen) for model in models]
        summary = self._summary(row.bucket) if named else Text()
        return self._joined(heading, self._windowed(cells, x, window), window, ("│", palette.faint), summary)

    def row_of(self, cursor: LaneRow) -> int:
        """The cursor's row; for a model call alone, the first row of its bucket."""
        if cursor.gold is None and cursor.model is not None:
            return self._first_rows.get(self._explanation.model.calls[cursor.model].name, 0)
        return 0 if cursor.gold is None else self._row_numbers[cursor.gold]

    def _joined(self, heading: Text, body: Text, window: int, *rest: Text | tuple[str, str]) -> Text:
        body.truncate(window, overflow="crop", pad=True)
        return Text.assemble(heading, body, *rest, no_wrap=True)

    def _visible(self, x: int, window: int) -> range:
        first = max(0, bisect.bisect_right(self._starts, x) - 1)
        return range(first, min(len(self.columns), bisect.bisect_left(self._starts, x + window)))

    def _windowed(self, cells: list[Cell], x: int, window: int) -> Text:
        """Built from spans in one go, since appending a thousand Texts would hold up a key."""
        visible, pieces, spans = self._visible(x, window), [], []
        skipped = x - self._starts[visible.start] if cells else 0
        at = -skipped
        for column, cell in zip(visible, cells, strict=True):
            for words, style in (("│", self._palette.faint), cell) if self._opens[column] else (cell,):
                pieces.append(words)
                spans.append(Span(max(0, at), max(0, at := at + len(words)), style))
        return Text("".join(pieces)[skipped:], spans=spans)

    def _column_labels(self, x: int, window: int, cursor: LaneRow | None) -> Text:
        cells: list[Cell] = []
        for column in self._visible(x, window):
            here = cursor is not None and cursor.model == self.columns[column]
            name = label(self._explanation.model, self.columns[column])
            lit = f" bold on {self._palette.selection}" if here and self._palette.selection else ""
            cells.append(
                (fitted((" ▾" if here else "  ") + name, CELL_WIDTH).plain, self._palette.model + lit)
            )
        return self._windowed(cells, x, window)

    def _group_names(self, x: int, window: int) -> Text:
        visible, body = self._visible(x, window), Text()
        firsts = [column for column in visible if self._opens[column] or column == visible.start]
        for column, end in zip(firsts, [*firsts[1:], visible.stop], strict=False):
            room = min(self._starts[end], x + window) - max(self._starts[column], x)
            body.append(
                "│" if self._opens[column] and self._starts[column] >= x else " ", self._palette.faint
            )
            body.append_text(fitted(one_line(self._groups[column]), room - 1, "bold"))
        return body

    def _cell(self, gold: int | None, model: int, here: bool) -> Cell:
        explanation, palette = self._explanation, self._palette
        similarity = None if gold is None else explanation.grid.similarity(gold, model)
        if gold is None or similarity is None:
            text, style = "   ·   ", Style.parse(palette.text if here else palette.faint)
        else:
            strength, number = explanation.thresholds.strength(similarity), fraction(similarity)
            is_wrong = self._is_mistake(gold, model)
            if explanation.grid.partner("gold", gold) == model:
                sign = signs.WRONG if is_wrong else signs.SUSPECT if explanation.pairs[gold].suspect else " "
                text = f" [{number}]{sign}" if strength == "strong" else f" ({number}){sign}"
                colour = palette.bad if is_wrong else _shade_of(palette, strength)
                style = Style(color=palette.background or None, bold=True) + palette.wash(colour, 1.0)
            else:
                text = f"  {number}{_UNPAIRED[strength]}{signs.WRONG if is_wrong else ' '}"
                style = _tint(palette, strength, round(0.06 + 0.3 * max(0.0, similarity) ** 2, 2))
                style += Style(color=palette.bad if is_wrong else None)
        if ruling := self._task.overrules.of(gold, model):
            text = text[:-1] + (signs.PINNED if ruling == "pinned" else signs.FORBIDDEN)
        return ("▸" + text[1:], style + Style(bold=True, underline=True)) if here else (text, style)

    def _is_mistake(self, gold: int, model: int) -> bool:
        diagnosis = self._task.diagnosis
        mistakes = diagnosis.mistakes_at("gold", gold) if diagnosis else ()
        return any(one.model_index == model and one.follows is None for one in mistakes)

    def _summary(self, bucket: Bucket) -> Text:
        matched = self._matched[bucket.tool]
        mean = fraction(sum(matched) / len(matched)) if matched else signs.NOT_COUNTED
        count = f"{len(matched)}/{len(bucket.gold)}"
        return Text(f"{count:>8}{mean:>5}", self._palette.text if bucket.gold else self._palette.muted)


def _shade_of(palette: Palette, strength: Strength) -> str:
    """Neither green nor red, because being alike does not make a call right or wrong."""
    return {"strong": palette.model, "weak": palette.step, "below": palette.muted}[strength]


@lru_cache(maxsize=512)
def _tint(palette: Palette, strength: Strength, shade: float) -> Style:
    ink = Style(color=palette.muted if strength == "below" else palette.text)
    return ink + palette.wash(_shade_of(palette, strength), shade)


def legend(palette: Palette) -> Text:
    return Text.assemble(
        ("matched ", palette.muted),
        ("[strong] ", palette.model),
        ("(weak)", palette.step),
        ("  unmatched ", palette.muted),
        ("strong+ ", palette.model),
        ("weak~", palette.step),
        (f"  {signs.WRONG} mistake", palette.bad),
        (f"  {signs.SUSPECT} suspect", palette.muted),
    )


def describe_cell(explanation: Explanation, cursor: LaneRow) -> str:
    """What the selected cell means."""
    gold, model = cursor
    if gold is None or model is None:
        for side, index in cursor.calls().items():
            if miss := explanation.misses.get((side, index)):
                return f"{side} {label(explanation.sides[side], index)}: {describe_miss(explanation, miss)}"
        return ""
    name = f"{label(explanation.gold, gold)} × {label(explanation.model, model)}"
    cell = explanation.compare(gold, model)
    if cell.similarity is None:
        return f"{name}: different tools, which are never paired"
    text = f"{name}: {describe_similarity(cell)}"
    if cell.suspect:
        text += f", suspect: {describe_suspicion(cell)}"
    if rival := explanation.grid.nearest("gold", gold, besides=model):
        best, similarity = rival
        rank = "best" if similarity > cell.similarity else "next best"
        text += f"; {rank} is {label(explanation.model, best)}, at {fraction(similarity, 3)}"
    return text
