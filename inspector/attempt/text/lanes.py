"""Gold and model side by side, with parallel steps bracketed and pairs linked. Colour means consequence."""

from collections import Counter
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import REPLY_ROW, LaneRow
from inspector.attempt.text.argument_summary import argument_summary
from inspector.attempt.transcript.markdown import formatted
from inspector.core.text import signs
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import bracket, fitted
from inspector.core.text.safe_text import counted, fraction, one_line
from inspector.core.trajectory import Side, label, place, short_names
from inspector.facts.failures import has_failed
from inspector.values.reasons import Reason

LINK_WIDTH = 9
_ROOMY_FROM = 100
_KEYS_FROM = 60
_OF_SHAPES = (Reason.ELSEWHERE, Reason.OTHER_PLACE, Reason.NEAR)


class Consequence(NamedTuple):
    """A row's verdict as the lanes draw it: a sign, a few words and their colour."""

    sign: str
    words: str
    colour: str


def consequence_of(task: OpenTask, row: LaneRow, palette: Palette) -> Consequence:
    """Red is for a mistake of its own, and only a right attempt has green."""
    if (flags := task.flags_at(row)) and not task.verdict(row).finding:
        return Consequence(signs.TROUBLE, flags[0].label, palette.weak)
    if (diagnosis := task.diagnosis) is None or diagnosis.status is None:
        failed = any(has_failed(task.call(*call)) for call in row.calls().items())
        return Consequence("", "failed" * failed, palette.weak if failed else palette.muted)
    verdict = task.verdict(row)
    if (found := verdict.finding) is None:
        words = {"not-made": "not needed", "failed": "failed, no effect"}.get(verdict.kind, "")
        is_green = diagnosis.status == "right" and not (words or verdict.is_harmless)
        return Consequence("", words, palette.strong if is_green else palette.muted)
    if verdict.kind == "follows":
        cause = diagnosis.mistakes[found.follows or 0]
        return Consequence(verdict.sign, f"follows {cause.place or cause.label}", palette.muted)
    if verdict.kind == "wrong":
        return Consequence(verdict.sign, found.label, palette.bad)
    return Consequence(verdict.sign, found.label_as_doubt, palette.weak)


def folded_rows(task: OpenTask) -> list[range]:
    """The rows of each line, where harmless look-ups that follow each other share a line."""
    lines: list[range] = []
    for harmless, group in groupby(range(len(task.rows)), lambda n: task.is_harmless(task.rows[n])):
        numbers = list(group)
        lines += [range(numbers[0], numbers[-1] + 1)] if harmless else [range(n, n + 1) for n in numbers]
    return lines


class Lanes:
    """The lanes of a task. It draws any one row at any width, so that only the visible rows cost time."""

    def __init__(self, task: OpenTask, palette: Palette) -> None:
        self.task, self._palette = task, palette
        self._steps: dict[Side, list[int | None]] = {}
        self._label_width = 1
        self._tool_widths: dict[Side, int] = {}
        self._names = short_names(call.name for side in task.sides.values() for call in side.calls)
        for side, trajectory in task.sides.items():
            indices = [row.gold if side == "gold" else row.model for row in task.rows]
            self._steps[side] = [None if n is None else place(trajectory, n)[0] for n in indices]
            labels = (len(label(trajectory, n)) for n in range(len(trajectory.calls)))
            self._label_width = max([self._label_width, *labels])
            tools = {one_line(self._names[call.name], 40) for call in trajectory.calls}
            self._tool_widths[side] = max(map(cell_len, tools), default=0)

    def lane_width(self, width: int) -> int:
        """The gold's lane. The model's is wider, because it also holds the remarks."""
        if len(self.task.sides) == 1:
            return width
        half = max(0, width - LINK_WIDTH) // 2
        if not self.task.first.calls and REPLY_ROW not in self.task.rows:
            return min(half, 18)
        return half if width < _ROOMY_FROM else half - 5

    def line(self, n: int, width: int, cursor: LaneRow | None = None) -> Text:
        row = self.task.rows[n]
        calls, chosen = row.calls(), cursor.calls() if cursor else {}
        consequence, left = consequence_of(self.task, row, self._palette), self.lane_width(width)
        whole = row == cursor
        parts: list[Text] = []
        for side, room in zip(self.task.sides, (left, width - left - LINK_WIDTH), strict=False):
            here = side in calls and chosen.get(side) == calls[side]
            marked = not parts if whole else here
            if parts:
                parts.append(self._lit(self._link(row, consequence), whole))
            lane = self._lane(side, n, room - 1, width, consequence)
            if self.task.is_harmless(row):
                lane = Text(lane.plain, self._palette.muted)
            marker = ("▌" if marked else " ", self._palette.side(side))
            parts.append(self._lit(Text.assemble(marker, lane), whole or here))
        return Text.assemble(*parts, no_wrap=True)

    def folded_line(self, numbers: range, width: int, selected: bool = False) -> Text:
        """One line for several harmless rows, with the tools of each side."""
        task, left = self.task, self.lane_width(width)
        parts = []
        for side, room in zip(task.sides, (left, width - left - LINK_WIDTH), strict=False):
            indices = (task.rows[n].calls().get(side) for n in numbers)
            tools = Counter(self._names[task.call(side, n).name] for n in indices if n is not None)
            names = ", ".join(f"{tool} ×{count}" if count > 1 else tool for tool, count in tools.items())
            words = f"{'▸':<{self._label_width + 2}}{counted(tools.total(), 'look-up')}: {names}"
            parts.append(fitted(one_line(words, 400) if tools else "", room - 1, self._palette.muted))
        marker = ("▌" if selected else " ", self._palette.side(next(iter(task.sides))))
        line = Text.assemble(marker, Text(" " * (LINK_WIDTH + 1)).join(parts), no_wrap=True)
        return self._lit(line, selected)

    def _lit(self, text: Text, lit: bool) -> Text:
        if lit and self._palette.selection:
            text.stylize_before(Style(bgcolor=self._palette.selection))
        return text

    def _lane(self, side: Side, n: int, room: int, width: int, consequence: Consequence) -> Text:
        task, row = self.task, self.task.rows[n]
        index, is_last = row.calls().get(side), side == next(reversed(task.sides))
        if index is None and row != REPLY_ROW:
            words = " " * (self._label_width + 2) + consequence.words * is_last
            return fitted(one_line(words), room, f"italic {consequence.colour}")
        remarks = self._remarks(row, consequence) if is_last else Text()
        if consequence.sign and len(row.calls()) == 2 and width < _ROOMY_FROM:
            remarks = Text()
        remarks.truncate(room // 2, overflow="ellipsis")
        if index is None:
            reply = one_line(
                " ".join(formatted(task.sides[side].final_reply[:600], self._palette).text.split()), 300
            )
            text = (
                Text.assemble(" " * (self._label_width + 2), ("reply ", "bold"), reply) if reply else Text()
            )
        else:
            text = self._call(side, n, index, room, width, remarks.cell_len)
        return Text.assemble(fitted(text, room - remarks.cell_len), remarks)

    def _call(self, side: Side, n: int, index: int, room: int, width: int, taken: int) -> Text:
        task, palette, row = self.task, self._palette, self.task.rows[n]
        call = task.call(side, index)
        text = Text.assemble(
            (label(task.sides[side], index).ljust(self._label_width), palette.side(side)),
            (bracket(self._steps[side], n), palette.muted),
            self._lint_sign(index) if side == "gold" and task.findings else "",
            " ",
        )
        same_tool = row.gold is not None and task.call("gold", row.gold).name == call.name
        if side == "gold" or not same_tool or width >= _ROOMY_FROM:
            # Names are aligned while that leaves room for values. A longer name is still written out.
            name = one_line(self._names[call.name], max(8, room - text.cell_len - 6))
            text.append(name.ljust(min(self._tool_widths[side], room * 2 // 5)), "bold").append(" ")
        changed = {
            one.gold_path if side == "gold" else one.model_path: one
            for one in task.differences(row) or ()
            if not one.is_cosmetic
        }
        shapes = {
            path[:-1]: one.summary.partition(" (")[0]
            for one in (*task.mistakes_at(row), *task.doubts_at(row))
            if side == "model" and one.differences and one.differences[0].reason in _OF_SHAPES
            if (path := one.differences[0].model_path)
        }
        left, with_keys = room - taken - text.cell_len, room >= _KEYS_FROM
        return text.append_text(
            argument_summary(call.arguments, changed, with_keys, palette, side, left, shapes)
        )

    def _lint_sign(self, index: int) -> Text:
        severities = {finding.severity for finding in self.task.findings if finding.call == index}
        if "error" in severities:
            return Text(signs.LINT_ERROR, self._palette.bad)
        return Text(signs.WARNING if severities else " ", self._palette.weak)

    def _remarks(self, row: LaneRow, consequence: Consequence) -> Text:
        explanation, palette = self.task.explanation, self._palette
        if ruling := self.task.overrules.of(*row):
            return Text(f" {ruling}", f"bold {palette.step}")
        if consequence.words:
            sign = f" {consequence.sign}" if consequence.sign and len(self.task.sides) == 1 else ""
            return Text(f"{sign} {one_line(consequence.words)}", consequence.colour)
        if explanation and row.gold is not None and explanation.grid.partner("gold", row.gold) == row.model:
            kinds = [change.kind for change in explanation.changes_of(row.gold, row.model or 0)]
            return Text(" " + "+".join(kinds) if kinds else "", palette.muted)
        return Text()

    def _link(self, row: LaneRow, consequence: Consequence) -> Text:
        """The similarity. The colour and the sign tell the consequence."""
        if (similarity := self.task.similarity(row)) is not None:
            drawn = f"──{fraction(similarity)}─{consequence.sign or '─'}"
        elif len(row.calls()) == 2 and self.task.diagnosis:
            drawn = f"──────{consequence.sign or '─'}"
        else:
            drawn = consequence.sign.rjust(LINK_WIDTH - 2)
        return Text(f" {drawn} ", consequence.colour)
