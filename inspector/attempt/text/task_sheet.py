"""One task on one sheet, for `show`."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import LaneRow
from inspector.attempt.text.arguments import arguments_view
from inspector.attempt.text.lanes import LINK_WIDTH, Lanes
from inspector.attempt.text.long_texts import passages_view, reply_passages, result_passages
from inspector.attempt.text.matrix import Matrix, legend
from inspector.attempt.text.metrics import task_metrics
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import encoder_mark, fitted
from inspector.core.text.safe_text import one_line, visible
from inspector.diagnosis.results import DiagnosedAttempt
from inspector.diagnosis.text import details, effect_lines, headline, outcome_remark

# A matrix grows with the square of the calls.
_LARGEST_MATRIX = 40


def task_sheet(
    task: OpenTask, attempt: DiagnosedAttempt, width: int, palette: Palette, results: bool = False
) -> Iterator[RenderableType]:
    """The diagnosis, lanes, matrix, calls that differ and metrics. `results` adds results and replies."""
    kind = f" · {one_line(task.first.type)} " if task.first.type else " "
    yield Text.assemble(
        (one_line(str(task.key)), "bold"), (kind, palette.muted), encoder_mark(task.encoder, palette)
    )
    yield Text(visible(task.question) + "\n")
    diagnosis = attempt.diagnosis
    yield headline(diagnosis, palette)
    lines = [
        outcome_remark(diagnosis, attempt.passed, palette),
        *details(diagnosis, palette),
        *effect_lines(diagnosis, palette),
    ]
    yield from (Padding(line, (0, 0, 0, 2), expand=False) for line in lines if line)
    if task.rows:
        yield from _lanes(task, width, palette)
    if task.explanation and task.explanation.gold.calls and task.explanation.model.calls:
        yield from _matrix(task, width, palette)
    for row in filter(LaneRow.calls, task.rows):
        if results or task.mistakes_at(row) or task.doubts_at(row) or task.differences(row):
            yield ""
            yield arguments_view(task, row, palette, in_full=False)
        if results:
            yield passages_view(result_passages(task, row), width, palette)
    if results:
        yield ""
        yield passages_view(reply_passages(task), width, palette)
    yield ""
    yield task_metrics(task, None, palette)


def _lanes(task: OpenTask, width: int, palette: Palette) -> Iterator[RenderableType]:
    lanes = Lanes(task, palette)
    yield ""
    yield Text.assemble(
        fitted(" gold", lanes.lane_width(width) + LINK_WIDTH, f"bold {palette.gold}"),
        (f" {one_line(task.run_name)}", f"bold {palette.model}"),
    )
    yield from (lanes.line(n, width) for n in range(len(task.rows)))


def _matrix(task: OpenTask, width: int, palette: Palette) -> Iterator[RenderableType]:
    yield ""
    if max(len(side.calls) for side in task.sides.values()) > _LARGEST_MATRIX:
        yield Text(f"The matrix is left out above {_LARGEST_MATRIX} calls. The app shows it.", palette.muted)
        return
    matrix = Matrix(task, palette, width)
    yield from map(matrix.line, range(matrix.height))
    yield legend(palette)
