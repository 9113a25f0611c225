"""The selected calls' arguments: each difference, then what became of the calls, then what agrees."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from rich.console import Group, RenderableType
from rich.style import Style
from rich.table import Table
from rich.text import Text

from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import LaneRow
from inspector.core.jsontext import Path, leaves, pointer
from inspector.core.settings import Settings
from inspector.core.text import signs
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import encoder_mark
from inspector.core.text.safe_text import one_line, visible
from inspector.core.trajectory import SIDES, Side, label
from inspector.diagnosis.questions import Question
from inspector.diagnosis.text import flag_line
from inspector.scoring.explanation.explanation import Explanation
from inspector.scoring.explanation.wording import (
    describe_miss,
    describe_similarity,
    describe_step_change,
    describe_suspicion,
)
from inspector.values.differences import Difference, is_ignored
from inspector.values.text import short_value, value_pair

_MOST_ROWS = 120
_LONGEST_REPLY = 2_000
_ROLES = {
    "look-up": "A harmless look-up. ",
    "scratch": "It wrote a working file that was never delivered, which does no harm. ",
    "failed": "It failed, so it changed nothing. ",
}


class DifferenceRow(NamedTuple):
    """A difference, the sign of its consequence, and the question whose yes accepts it."""

    difference: Difference
    sign: str
    question: Question | None


def arguments_view(
    task: OpenTask,
    cursor: LaneRow,
    palette: Palette,
    in_full: bool = True,
    notes: Sequence[Text] = (),
    settings: Settings | None = None,
    selected: int | None = None,
) -> RenderableType:
    """`in_full` adds the diagnosis and the values that agree. `notes` go above the values.

    `selected` is one of `difference_rows`. The style of each such row has its number as the meta value `row`.
    """
    if not cursor.calls():
        replies = [_reply(task, side, palette) for side in task.sides]
        found = list(_consequences(task, cursor, palette))
        return Group(*found, *replies) if found else Text("This task has no calls.", palette.muted)
    parts: list[RenderableType] = [_title(task, cursor, palette)]
    words = [*_consequences(task, cursor, palette)] if in_full else []
    if ruling := task.overrules.of(*cursor):
        sign = signs.PINNED if ruling == "pinned" else signs.FORBIDDEN
        parts.append(Text.assemble((f"{sign} {ruling}  ", f"bold {palette.step}"), "for the reviewed score"))
    parts += notes
    if (differences := task.differences(cursor)) is None:
        parts += [*words, *(_plain(task, side, index, palette) for side, index in cursor.calls().items())]
    else:
        if rows := difference_rows(task, cursor):
            parts.append(
                _with_rest(_differences(task, rows, palette, selected), len(differences) - len(rows), palette)
            )
        parts += words
        same = _same_values(task, cursor, differences, settings or Settings())
        if in_full and (first := next(same, None)):
            parts.append(_values(chain([first], same), Text("the same on both sides"), palette, bool(rows)))
        elif in_full and not rows:
            parts.append(Text("No arguments.", palette.muted))
    return Group(*parts, *(_score_notes(task.explanation, cursor, palette) if task.explanation else ()))


def difference_rows(task: OpenTask, cursor: LaneRow) -> list[DifferenceRow]:
    """The weightiest first."""
    found = [(one, signs.UNSURE) for one in task.doubts_at(cursor)]
    found += [
        (one, signs.WRONG if one.follows is None else signs.FOLLOWS) for one in task.mistakes_at(cursor)
    ]
    of_paths = {
        (part.gold_path, part.model_path): (sign, one.own_question)
        for one, sign in found
        if (one.gold_index, one.model_index) == cursor
        for part in one.differences
    }
    ranked = sorted(
        task.differences(cursor) or (), key=lambda d: (not d.is_mistake, d.is_harmless, d.is_cosmetic)
    )
    return [
        DifferenceRow(d, *of_paths.get((d.gold_path, d.model_path), ("", None))) for d in ranked[:_MOST_ROWS]
    ]


def _title(task: OpenTask, cursor: LaneRow, palette: Palette) -> Text:
    calls = cursor.calls()
    tools = {side: one_line(task.call(side, index).name) for side, index in calls.items()}
    title = Text()
    for side, index in calls.items():
        title.append(" ⇄ " if title else "", palette.muted)
        title.append(f"{side} {label(task.sides[side], index)}", f"bold {palette.side(side)}")
        if side == list(calls)[-1] or len(set(tools.values())) > 1:
            title.append(f"  {tools[side]}", "bold")
    comparison = task.comparison(cursor)
    if comparison and comparison.similarity is not None:
        title.append(f"  {describe_similarity(comparison)} ", palette.muted)
        title.append_text(encoder_mark(task.encoder, palette))
    return title


def _consequences(task: OpenTask, cursor: LaneRow, palette: Palette) -> Iterator[Text]:
    """What the diagnosis says of a row. A cell of the matrix that is no row has no consequence."""
    diagnosis = task.diagnosis
    if diagnosis is None or not task.rows or task.rows[task.row_of(cursor)] != cursor:
        return
    for mistake in task.mistakes_at(cursor):
        if mistake.follows is None:
            yield Text.assemble((f"{signs.WRONG} ", f"bold {palette.bad}"), one_line(mistake.message, 2000))
        else:
            cause = diagnosis.mistakes[mistake.follows]
            words = f"{signs.FOLLOWS} Follows from {cause.place or 'an earlier mistake'} ({cause.label})."
            yield Text(one_line(f"{words} {mistake.message}", 2000), palette.muted)
    for doubt in task.doubts_at(cursor):
        yield Text.assemble((f"{signs.UNSURE} ", f"bold {palette.weak}"), one_line(doubt.message, 2000))
    yield from (flag_line(flag, palette) for flag in task.flags_at(cursor))
    if cursor.gold is None and cursor.model is not None:
        role, effect = diagnosis.roles[cursor.model], diagnosis.effects["model"][cursor.model]
        yield Text(f"{_ROLES.get(role, '') * diagnosis.is_compared}This tool {effect}.", palette.muted)
    elif cursor.model is None and cursor.gold is not None and cursor.gold not in diagnosis.demanded:
        yield Text("The model did not make this call, and did not have to.", palette.muted)


def _reply(task: OpenTask, side: Side, palette: Palette) -> Text:
    reply = task.sides[side].final_reply
    said = Text(visible(reply[:_LONGEST_REPLY]) + "…" * (len(reply) > _LONGEST_REPLY))
    heading = (f"\n{one_line(task.name(side), 24)} replies\n", f"bold {palette.side(side)}")
    return Text.assemble(heading, said if reply.strip() else ("nothing", f"italic {palette.muted}"))


def _score_notes(explanation: Explanation, cursor: LaneRow, palette: Palette) -> Iterator[Text]:
    """How the official metrics count these calls, which need not be as the diagnosis pairs them."""
    misses = [miss for call in cursor.calls().items() if (miss := explanation.misses.get(call))]
    if len(misses) == 2 and misses[0].counterpart == cursor.model:
        misses.pop()
    notes = [
        f"{miss.side} {label(explanation.sides[miss.side], miss.index)} is unmatched. "
        + describe_miss(explanation, miss)
        for miss in misses
    ]
    pair = explanation.pairs.get(cursor.gold) if cursor.gold is not None else None
    if pair and pair.model == cursor.model:
        if pair.suspect:
            notes.append(f"a strong pair, but suspect ({describe_suspicion(pair)}).")
        changes = explanation.changes_of(pair.gold, pair.model)
        notes += [f"{change.kind}. {describe_step_change(change)}" for change in changes]
    elif pair and cursor.calls():
        gold, model = label(explanation.gold, pair.gold), label(explanation.model, pair.model)
        notes.append(f"gold {gold} is matched with model {model}.")
    yield from (Text(one_line(f"In the scores: {note}", 600), palette.muted) for note in notes)


def _table(palette: Palette, *columns: tuple[Text, int | None]) -> Table:
    table = Table(
        box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style=f"not bold italic {palette.muted}"
    )
    for header, widest in columns:
        table.add_column(header, overflow="fold", max_width=widest)
    return table


def _path(path: Path, style: str) -> Text:
    return Text(one_line(pointer(path)[1:] or "(all)", 80), style)


def _same_values(
    task: OpenTask, cursor: LaneRow, differences: Sequence[Difference], settings: Settings
) -> Iterator[tuple[Path, Any]]:
    differing, arguments = (
        {one.gold_path for one in differences},
        task.call("gold", cursor.gold or 0).arguments,
    )
    for path, value in leaves(arguments) if arguments else ():
        if not any(path[:n] in differing or is_ignored(path[:n], settings) for n in range(len(path) + 1)):
            yield path, value


def _differences(
    task: OpenTask, rows: Sequence[DifferenceRow], palette: Palette, selected: int | None
) -> Table:
    names = [(Text(one_line(task.name(side), 24), palette.side(side)), 60) for side in SIDES]
    table = _table(palette, (Text("argument"), 28), *names, (Text("difference"), 60))
    for n, (one, sign, _) in enumerate(rows):
        colour = {signs.WRONG: palette.bad, signs.UNSURE: palette.weak}.get(sign, palette.muted)
        note = Text(f"{sign} {one_line(one.note)}".lstrip(), colour)
        style = Style(bgcolor=palette.selection if n == selected else None, meta={"row": n})
        name = Text.assemble(("▌" * (n == selected), palette.gold), _path(one.path, "bold"))
        table.add_row(name, *value_pair(one, palette), note, style=style)
    return table


def _plain(task: OpenTask, side: Side, index: int, palette: Palette) -> RenderableType:
    arguments = task.call(side, index).arguments
    if arguments in (None, {}):
        return Text(
            "No arguments." if arguments == {} else "The call has no `arguments` field.", palette.muted
        )
    return _values(leaves(arguments), Text(one_line(task.name(side), 24), palette.side(side)), palette)


def _values(
    values: Iterator[tuple[Path, Any]], heading: Text, palette: Palette, quiet: bool = False
) -> RenderableType:
    table = _table(palette, (Text("argument"), 28), (heading, None))
    for path, value in islice(values, _MOST_ROWS):
        table.add_row(
            _path(path, palette.muted if quiet else "bold"),
            short_value(value, palette.muted if quiet else palette.text),
        )
    return _with_rest(table, sum(1 for _ in values), palette)


def _with_rest(table: Table, hidden: int, palette: Palette) -> RenderableType:
    return Group(table, Text(f"… and {hidden:,} more values", palette.muted)) if hidden > 0 else table
