"""A comparison's tables, and two trials side by side."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from inspector.attempt.text.argument_summary import argument_summary
from inspector.attempt.text.check_result import check_view
from inspector.compare.output.lists import cause_tables, change_tables, setup_tables, trouble_tables
from inspector.compare.output.summary import notes, status_counts, what_changed, who_is_ahead
from inspector.compare.output.tables import (
    ReportTable,
    heat_table,
    measure_tables,
    ranking_tables,
    sweep_tables,
    type_tables,
)
from inspector.compare.report import ComparisonReport
from inspector.compare.task_trials import AlignedCalls, TrialContrast, contrast, trial_name
from inspector.compare.trials import Trial
from inspector.core.jsontext import pointer
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import fitted, value_text
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Trajectory, label, short_name
from inspector.diagnosis.text import headline
from inspector.facts.failures import has_failed
from inspector.formats.check_result import verdict_of

SIGNS = {"same": "=", "result": "≈", "arguments": "Δ", "tool": "Δ", "only-passing": "‹", "only-failing": "›"}
_LEGEND = "= same  ≈ other result  Δ other arguments or tool  ‹ › one side only"
_WIDEST_LABEL = 48
_MOST_DIFFERENCES = 20


def report_view(
    report: ComparisonReport, width: int, palette: Palette, most: int, heat_map: bool
) -> RenderableType:
    """What `compare` prints. `most` bounds the rows of a list; the runs share it for changes and causes."""
    if not report.can_rank:
        return tables_view(change_tables(report, most), width, palette)
    comparison = report.comparison
    tables = [
        *([] if report.gate else ranking_tables(comparison, most)),
        *setup_tables(report, most),
        *change_tables(report, max(1, most // max(1, len(report.changes)))),
        *cause_tables(report, max(1, most // (len(report.runs) + 1))),
        *(ranking_tables(comparison, most) if report.gate else []),
        *measure_tables(comparison, report.shows_paper),
        *type_tables(comparison),
        *trouble_tables(report, most),
        *sweep_tables(report, only_reversals=True),
        *([heat_table(comparison)] if heat_map else []),
    ]
    return Group(summary_view(report, palette), tables_view(tables, width, palette))


def summary_view(report: ComparisonReport, palette: Palette) -> Text:
    """Who is ahead, what changed, and the notes."""
    ahead, words = who_is_ahead(report.comparison)
    lines = [
        *(Text(one_line(line, 1000), "bold") for line in status_counts(report)),
        Text.assemble((f"{one_line(ahead, 1000)}.", "bold"), f" {one_line(words, 1000)}".rstrip()),
        *(Text(one_line(sentence, 1000)) for sentence in what_changed(report)),
        *(Text(one_line(note, 1000), palette.muted) for note in notes(report)),
    ]
    return Text("\n").join([*lines, Text()])


def tables_view(tables: Iterable[ReportTable], width: int, palette: Palette) -> RenderableType:
    parts: list[RenderableType] = []
    for table in tables:
        parts += [Text("\n" * bool(parts) + one_line(table.title), f"bold {palette.model}")]
        parts += _grids(table, width, palette)
        parts += [Text(f"and {table.more:,} more; --top shows them", palette.muted)] if table.more else []
        parts += [Text(table.note, palette.muted)] if table.note else []
    return Group(*parts)


def trial_view(
    report: ComparisonReport, run: int, trial: Trial, width: int, palette: Palette
) -> RenderableType:
    """A trial's diagnosis, where it parts from one that succeeded, and its check."""
    file, name = report.files[run], (one_line(trial_name(report, run, trial)), f"bold {palette.model}")
    diagnosis = trial.diagnosis and report.workspace.diagnose(file, trial.key)
    parts: list[RenderableType] = [
        Text.assemble(name, "  ", headline(diagnosis, palette) if diagnosis else "")
    ]
    if found := contrast(report, run, trial):
        is_said = diagnosis and diagnosis.first == found.divergence.mistake
        parts.append(Text(one_line(f"{found.where}." if is_said else found.words, 1000), "bold"))
        parts += _contrast_lines(found, width, palette)
    elif trial.succeeded is False:
        parts.append(
            Text("No trial of this task succeeds, so there is none to set beside it.", palette.muted)
        )
    if trial.passed is not None or trial.harness_error:
        parts.append(check_view(verdict_of(file, trial.key), palette))
    return Group(*parts)


def _grids(table: ReportTable, width: int, palette: Palette) -> Iterator[RenderableType]:
    """Columns of numbers that do not fit go into a further grid, under the labels again."""
    header, *rows = ([one_line(cell, 600) for cell in row] for row in (table.header, *table.rows))
    widest = [max(cell_len(row[n]) for row in rows) for n in range(len(header))]
    sizes = [max(size, cell_len(name)) for size, name in zip(widest, header, strict=True)]
    sizes[0] = min(sizes[0], _WIDEST_LABEL, max(8, width // 2))
    if sum(sizes) + 2 * len(sizes) > width:
        sizes[1:] = [
            max(widest[n], min(20, max(map(cell_len, header[n].split(" "))))) for n in range(1, len(sizes))
        ]
    # Labels of several words wrap before the table is cut in two.
    room = width - sum(size + 2 for size in sizes[1:])
    if max(cell_len(word) for row in rows for word in row[0].split(" ")) + 2 <= room:
        sizes[0] = min(sizes[0], room)
    styles = {
        "real": "bold",
        "beyond noise": "bold",
        "within noise": palette.muted,
        "one trial": palette.muted,
    }
    groups: list[list[int]] = [[]]
    for n in range(table.labels, len(header)):
        if groups[-1] and sum(sizes[m] + 2 for m in (*range(table.labels), *groups[-1], n)) - 2 > width:
            groups.append([])
        groups[-1].append(n)
    for group in groups:
        if group is not groups[0]:
            yield Text()
        columns = [*range(table.labels), *group]
        grid = Grid(box=None, pad_edge=False, header_style=palette.muted)
        for n in columns:
            is_label = n < table.labels
            fixed = sizes[n] if group else None
            grid.add_column(
                Text(header[n]), justify="left" if is_label else "right", width=fixed, overflow="fold"
            )
        for row in rows:
            grid.add_row(*(Text(row[n], styles.get(row[n], "") if n else "") for n in columns))
        yield grid


def _contrast_lines(found: TrialContrast, width: int, palette: Palette) -> Iterator[Text]:
    """Only the row where the trials part is red: other differences did no harm, or came later."""
    both, half = found.divergence, max(10, (width - 5) // 2)
    good, bad = (one_line(title) for title in found.titles)
    yield Text.assemble("  ", fitted(good, half, palette.strong), "   ", fitted(bad, half, palette.bad))
    for n, row in enumerate(both.rows):
        yield Text.assemble(
            ("▶ " if n == both.at else "  ", f"bold {palette.bad}"),
            fitted(_call(both.passing, row.passing, row, True, palette), half),
            (f" {SIGNS[row.kind]} ", f"bold {palette.bad if n == both.at else palette.muted}"),
            fitted(_call(both.failing, row.failing, row, False, palette), half),
        )
        for one in row.differences[:_MOST_DIFFERENCES] if n == both.at else ():
            yield Text.assemble(
                (f"    {one_line(pointer(one.path))} ", "bold"),
                ("nothing" if one.gold_path is None else one_line(value_text(one.gold)), palette.strong),
                " → ",
                ("nothing" if one.model_path is None else one_line(value_text(one.model)), palette.bad),
                (f"  {one_line(one.note)}", palette.muted),
            )
    yield Text(_LEGEND, palette.muted)


def _call(
    trajectory: Trajectory, index: int | None, row: AlignedCalls, passing: bool, palette: Palette
) -> Text:
    if index is None:
        return Text()
    call = trajectory.calls[index]
    changed = {one.gold_path if passing else one.model_path: one for one in row.differences}
    return Text.assemble(
        (f"{label(trajectory, index):<3}", palette.muted),
        (f"{one_line(short_name(call.name))} ", "bold"),
        ("failed " if has_failed(call) else "", palette.bad),
        argument_summary(call.arguments, changed, False, palette),
    )
