"""An edit's effect on the runs, as text."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from inspector.align.metrics import SHORT_NAMES, Score, alignment_average
from inspector.compare.edit_effect import RunEffect, TaskEffect
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import encoder_mark
from inspector.core.text.safe_text import counted, fraction, one_line
from inspector.diagnosis.results import Diagnosis
from inspector.diagnosis.text import SIGNS, status_colour

_SHOWN_METRICS = ("recall", "precision", "avg_sim_all_cov")
_MOST_ATTEMPTS = 12
_UNNOTICED = 5e-5
_OWN_TASKS = "The runs have different tasks. `compare` ranks them on those that they share."


def effect_table(effects: Sequence[RunEffect], encoder: str, palette: Palette) -> RenderableType:
    """Each run's scores after the edit, and how they moved. Several runs are ranked in two ways."""
    table = Table(box=None, padding=(0, 2, 0, 0), pad_edge=False, header_style=f"not bold {palette.muted}")
    table.add_column(Text.assemble("run ", encoder_mark(encoder, palette)), overflow="ellipsis", max_width=30)
    rows = [list(_cells(effect, palette)) for effect in effects]
    for header, _ in rows[0] if rows else ():
        table.add_column(header, no_wrap=True)
    for effect, row in zip(effects, rows, strict=True):
        table.add_row(Text(one_line(effect.run)), *(cell for _, cell in row))
    if len({effect.tasks for effect in effects}) > 1:
        return Group(table, Text(_OWN_TASKS, palette.muted))
    return table


def _cells(effect: RunEffect, palette: Palette) -> Iterator[tuple[str, Text]]:
    """A run's row, with the headers. The ranks of several runs take the room of the last metric."""
    gained = effect.right_gained
    change = Text(f"{gained:+}" if gained else "", palette.strong if gained > 0 else palette.bad)
    if effect.right:
        yield "right", Text.assemble(fraction(effect.right.shares[1], 3), " " if gained else "", change)
        yield "rank", _rank(*effect.right.ranks, palette)
    else:
        yield "right", change or Text("same")
        yield "rank", _rank(*effect.ranks, palette)
    before, after = effect.scores
    yield "alignment", _shift(alignment_average(before), alignment_average(after), palette)
    if effect.right:
        yield "rank", _rank(*effect.ranks, palette)
    for key in _SHOWN_METRICS[:-1] if effect.right else _SHOWN_METRICS:
        yield SHORT_NAMES[key], _shift(before.metrics()[key], after.metrics()[key], palette)


def _rank(was: int, now: int, palette: Palette) -> Text:
    return Text(str(now)) if was == now else Text(f"{was}→{now}", f"bold {palette.weak}")


def task_effect_lines(effects: Sequence[TaskEffect], palette: Palette) -> Iterator[Text]:
    """A line for each attempt at one task whose diagnosis or scores move, and one for all the others."""
    moved = [(one, words) for one in effects if (words := _movement(one, palette))]
    for one, words in moved[:_MOST_ATTEMPTS]:
        name = one.run if one.key.trial is None else f"{one.run} #{one.key.trial}"
        yield Text.assemble((f"{one_line(name, 50)}  ", palette.model), words)
    if len(moved) > _MOST_ATTEMPTS:
        yield Text(f"… and {len(moved) - _MOST_ATTEMPTS:,} more attempts", palette.muted)
    if same := len(effects) - len(moved):
        yield Text(f"No effect on {counted(same, 'other attempt' if moved else 'attempt')}.", palette.muted)


def _movement(effect: TaskEffect, palette: Palette) -> Text:
    was, now = effect.diagnoses
    parts = []
    if (was.status, was.label, _first_mistakes(was)) != (now.status, now.label, _first_mistakes(now)):
        counts = was.label == now.label
        parts.append(Text(" → ").join(_status(one, counts, palette) for one in (was, now)))
    if effect.scores and (shifts := list(_score_shifts(*effect.scores, palette))):
        parts += shifts if parts else [Text.assemble("still ", _status(now, False, palette)), *shifts]
    return Text(" · ", palette.faint).join(parts)


def _first_mistakes(diagnosis: Diagnosis) -> int:
    """How many mistakes do not just follow from another."""
    return sum(mistake.follows is None for mistake in diagnosis.mistakes)


def _status(diagnosis: Diagnosis, counts: bool, palette: Palette) -> Text:
    assert diagnosis.status
    detail = (
        counted(_first_mistakes(diagnosis), "mistake") if counts and diagnosis.mistakes else diagnosis.label
    )
    return Text(
        f"{SIGNS[diagnosis.status]} {detail or diagnosis.status}", status_colour(diagnosis.status, palette)
    )


def _score_shifts(before: Score, after: Score, palette: Palette) -> Iterator[Text]:
    old, new = before.metrics(), after.metrics()
    moved = [key for key in old if abs(new[key] - old[key]) > _UNNOTICED]
    for key in [key for key in moved if key in _SHOWN_METRICS] or moved:
        yield Text.assemble((f"{SHORT_NAMES[key]} ", palette.muted), _shift(old[key], new[key], palette))


def _shift(was: float, now: float, palette: Palette) -> Text:
    text, by = Text(fraction(now, 3)), f"{now - was:+.4f}".replace("0.", ".")
    if abs(now - was) > _UNNOTICED:
        text.append(f" {by}", palette.strong if now > was else palette.bad)
    return text
