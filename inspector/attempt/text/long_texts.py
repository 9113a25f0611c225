"""The long texts of a task: results, reasoning, replies and records. A pane shows their start."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import LaneRow
from inspector.attempt.transcript.value_text import LARGEST_UNPACKED, outline, unpacked
from inspector.core.jsontext import pretty
from inspector.core.text.embedded_images import fold_images
from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import one_line, visible
from inspector.core.trajectory import Side, label, place, short_name
from inspector.facts.failures import has_failed

_SHOWN = 5_000
_SHOWN_LINES = 150
_SIDE_BY_SIDE_FROM = 70


@dataclass(frozen=True)
class LongText:
    """A titled text. `original` gives it exactly, and is a function because making it can be slow."""

    title: str
    side: Side | None
    original: Callable[[], str]
    when_empty: str = ""
    is_result: bool = False
    is_json: bool = False
    failed: bool = False

    def readable(self, limit: int | None = None) -> str:
        """With a result's JSON unpacked and images folded. `limit` bounds how much of it is looked at."""
        text = self.original()
        if self.is_result:
            text = outline(unpacked(text))
        return fold_images(text[:limit])


def call_passages(task: OpenTask, cursor: LaneRow) -> list[LongText]:
    """The selected calls' arguments."""
    return [
        LongText(
            f"{_name(task, side, index)} arguments",
            side,
            partial(pretty, task.call(side, index).arguments),
            is_json=True,
        )
        for side, index in cursor.calls().items()
    ]


def result_passages(task: OpenTask, cursor: LaneRow) -> list[LongText]:
    """The selected calls' results, and the reasoning of their steps."""
    passages = []
    for side, index in cursor.calls().items():
        call, step = task.call(side, index), place(task.sides[side], index)[0]
        missing = "No result is stored for this call." if call.result is None else "The result is empty."
        title = f"{_name(task, side, index)} {'failed' if has_failed(call) else 'result'}"
        passages.append(
            LongText(
                title, side, partial(str, call.result or ""), missing, is_result=True, failed=has_failed(call)
            )
        )
        if reasoning := task.sides[side].steps[step].reasoning:
            passages.append(LongText(f"{side} step {step + 1} reasoning", side, partial(str, reasoning)))
    return passages


def reply_passages(task: OpenTask) -> list[LongText]:
    """A side's own question, both final replies, and the reasoning of steps that have no call to select."""
    passages = []
    for side, trajectory in task.sides.items():
        if trajectory.question not in ("", task.question):
            passages.append(LongText(f"{side} question", side, partial(str, trajectory.question)))
        passages += [
            LongText(f"{side} step {n} reasoning (no calls)", side, partial(str, step.reasoning))
            for n, step in enumerate(trajectory.steps, 1)
            if step.reasoning and not step.calls
        ]
        reply = partial(str, trajectory.final_reply)
        passages.append(LongText(f"{side} reply", side, reply, "The record has no `final_reply`."))
    return passages


def record_passages(records: dict[Side, dict[str, Any]]) -> list[LongText]:
    return [
        LongText(f"{side} record", side, partial(pretty, record), is_json=True)
        for side, record in records.items()
    ]


def passages_view(passages: Sequence[LongText], width: int, palette: Palette) -> RenderableType:
    """Passages of no side first; then gold's beside the model's where there is room."""
    drawn = [(passage.side, *_drawn(passage, palette)) for passage in passages]
    common = [text for side, text, _ in drawn if side is None]
    columns = [[(text, full) for side, text, full in drawn if side == wanted] for wanted in ("gold", "model")]
    if width < _SIDE_BY_SIDE_FROM or not all(any(full for _, full in column) for column in columns):
        return Text("\n\n").join([*common, *(text for column in columns for text, _ in column)])
    table = Table.grid(padding=(0, 2), expand=True)
    for _ in columns:
        table.add_column(ratio=1, overflow="fold")
    table.add_row(*(Text("\n\n").join(text for text, _ in column) for column in columns))
    return Group(*(text + "\n" for text in common), table)


def _name(task: OpenTask, side: Side, index: int) -> str:
    return f"{side} {label(task.sides[side], index)} {short_name(task.call(side, index).name)}"


def _drawn(passage: LongText, palette: Palette) -> tuple[Text, bool]:
    """The passage's title and start, and whether it has any text."""
    colour = palette.bad if passage.failed else palette.side(passage.side) if passage.side else palette.text
    title = Text.assemble((one_line(passage.title), f"bold {colour}"))
    whole = passage.readable(LARGEST_UNPACKED)
    if not whole:
        return title.append(f"  {passage.when_empty}", palette.muted), False
    start = "\n".join(whole[:_SHOWN].split("\n")[:_SHOWN_LINES])
    body = Text(visible(start))
    if len(start) < len(whole):
        title.append("  folded (o)", palette.muted)
        body.append("\n…", palette.muted)
    return Text.assemble(title, "\n", body, overflow="fold"), True
