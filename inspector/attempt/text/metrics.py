"""The metrics of one task, beside the run's."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from inspector.align.metrics import METRICS, Score, cannot_be_ordered
from inspector.attempt.open_task import OpenTask
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import bar, encoder_mark
from inspector.core.text.safe_text import counted, fraction
from inspector.scoring.explanation.wording import describe_step_change

_ONE_STEP = "Order consistency is 0 for any model: all gold calls are in one step."


_MOST_CHANGES = 30


def task_metrics(
    task: OpenTask,
    run: Score | None,
    palette: Palette,
    bar_width: int = 20,
    reviewed: Score | None = None,
    more: Sequence[tuple[str, float | None, float | None]] = (),
) -> RenderableType:
    """A task's metrics beside the run's, and what happened to its steps. `more` adds rows of both."""
    explanation = task.explanation
    if explanation is None:
        return Text()
    if not explanation.gold.calls:
        made = counted(len(explanation.model.calls), "call")
        return Text(f"Nothing to match: the gold has no call, and the model made {made}.", palette.muted)
    score, unordered = explanation.score, cannot_be_ordered(explanation.alignment)
    table = Table(box=None, padding=(0, 1, 0, 0), header_style=f"not bold {palette.muted}")
    for header in (
        encoder_mark(task.encoder, palette),
        "task",
        "",
        "run" if run else "",
        *(["reviewed"] if reviewed else []),
    ):
        table.add_column(header, no_wrap=True)
    for key, value in score.metrics().items():
        # A wrong attempt never looks green, however alike it is.
        colour = palette.text if task.diagnosis and task.diagnosis.mistakes else palette.score(value)
        excused = unordered and key == "order_consistency_cov"
        table.add_row(
            METRICS[key],
            Text(fraction(value, 3), palette.muted if excused else f"bold {colour}"),
            Text("one step", palette.muted) if excused else bar(value, bar_width, palette, colour),
            Text(fraction(getattr(run, key), 3) if run else "", palette.muted),
            *([Text(fraction(getattr(reviewed, key), 3), palette.step)] if reviewed else []),
        )
    for name, own, overall in more:
        drawn = (
            [Text(), Text()]
            if own is None
            else [Text(fraction(own, 3), f"bold {palette.score(own)}"), bar(own, bar_width, palette)]
        )
        table.add_row(name, *drawn, Text("" if overall is None else fraction(overall, 3), palette.muted))
    suspects = sum(pair.suspect for pair in explanation.pairs.values())
    counts = Text(
        f"{score.matched} matched, of {score.gold_calls} in the gold and {score.model_calls} by the model",
        palette.muted,
    )
    notes = [counts.append(f", {suspects} suspect" if suspects else "", palette.suspect)]
    if unordered:
        notes.append(Text(_ONE_STEP, palette.muted))
    notes += [
        Text.assemble((f"{change.kind}  ", f"bold {palette.step}"), describe_step_change(change))
        for change in explanation.step_changes[:_MOST_CHANGES]
    ]
    return Group(table, *notes)
