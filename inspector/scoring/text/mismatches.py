"""Argument mistakes and their examples, a line each."""

from collections.abc import Iterator

from rich.text import Text

from inspector.core.text.palette import Palette
from inspector.core.text.pieces import fitted
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import short_name
from inspector.scoring.mismatches import Mismatch, MismatchExample
from inspector.values.text import value_pair

_LEGEND = (
    "cost: the gold calls left unmatched, weak or suspect\n"
    "examples: attempt, gold call, its match, the gold's value → the model's"
)
_NUMBERS_WIDTH = 20
_KIND_WIDTH = 9
_EXAMPLES = 2
_INDENT = " " * 8
_OTHER_MISTAKES = "`m3inspect diagnose RUN` also finds missing and extra calls, and lost attempts."


def mismatches_sheet(
    mismatches: list[Mismatch], top: int, encoder: str, width: int, palette: Palette
) -> Iterator[Text]:
    if not mismatches:
        yield Text(f"No argument mistakes (encoder {one_line(encoder)}).")
        yield Text(_OTHER_MISTAKES, palette.muted)
        return
    yield _mismatches_header(width, palette)
    for mismatch in mismatches[:top]:
        yield _mismatch_line(mismatch, width, palette)
        # Trials of one task mostly repeat each other, so each example is of another task.
        by_task = {example.key.id: example for example in reversed(mismatch.examples)}
        for example in [one for one in mismatch.examples if by_task[one.key.id] is one][:_EXAMPLES]:
            yield Text.assemble(_INDENT, _example_line(example, width - len(_INDENT), palette))
    if len(mismatches) > top:
        yield Text(f"… and {len(mismatches) - top:,} more; --top N shows them.")
    yield Text(
        f"\n{_LEGEND}\nencoder {one_line(encoder)}; `m3inspect show RUN --task ID` shows a task.\n"
        + _OTHER_MISTAKES,
        palette.muted,
    )


def _mismatches_header(width: int, palette: Palette) -> Text:
    tool, path = _widths(width)
    return Text(
        f"  cost count tasks  {'tool':<{tool}} {'argument':<{path}} kind", palette.muted, no_wrap=True
    )


def _mismatch_line(mismatch: Mismatch, width: int, palette: Palette) -> Text:
    tool, path = _widths(width)
    name = mismatch.tool if len(mismatch.tool) <= tool else short_name(mismatch.tool)
    return Text.assemble(
        (f"{mismatch.cost:6.1f}", f"bold {palette.bad}" if mismatch.cost else palette.muted),
        (f"{len(mismatch.examples):6}{len(mismatch.tasks):6}  ", palette.muted),
        fitted(one_line(name), tool),
        " ",
        fitted(one_line(mismatch.path or "(all)"), path, "bold"),
        (f" {mismatch.kind}", palette.muted if mismatch.kind == "cosmetic" else palette.weak),
        no_wrap=True,
    )


def _example_line(example: MismatchExample, width: int, palette: Palette) -> Text:
    colours = {
        "unmatched": palette.bad,
        "weak": palette.weak,
        "suspect": palette.suspect,
        "strong": palette.strong,
    }
    head = Text.assemble(
        (one_line(str(example.key), 24), "bold"),
        (f" {example.call:<3} ", palette.gold),
        (f"{example.outcome:<10}", colours[example.outcome]),
    )
    room = max(8, width - head.cell_len - 3)
    gold, model = (
        _unbroken(value) for value in value_pair(example.difference, palette, context=max(6, room // 8))
    )
    if example.difference.kind == "renamed":
        model = Text()
    gold.truncate(max(room // 2, room - model.cell_len), overflow="ellipsis")
    line = Text.assemble(head, gold, (" → " if model else "", palette.muted), model)
    line.append(f"  {one_line(example.difference.note)}", palette.muted)
    line.truncate(width, overflow="ellipsis")
    line.no_wrap = True
    return line


def _unbroken(text: Text) -> Text:
    return Text("↵").join(text.split("\n"))


def _widths(width: int) -> tuple[int, int]:
    room = max(10, min(width, 110) - _NUMBERS_WIDTH - _KIND_WIDTH - 1)
    return room * 11 // 20, room * 9 // 20
