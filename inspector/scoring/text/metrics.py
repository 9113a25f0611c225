"""The metrics of a run."""

from collections import Counter
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from inspector.align.metrics import METRICS, SHORT_NAMES, total_of_tasks
from inspector.align.vision_metrics import VISION_METRICS
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import bar
from inspector.core.text.safe_text import counted, fraction, one_line
from inspector.scoring.hygiene import COUNTS
from inspector.scoring.judged_summary import JUDGED, JudgedSummary
from inspector.scoring.run_scores import RunScores
from inspector.scoring.score_report import ScoreReport

_NOTHING_TO_MATCH = "Nothing to match: the gold has no call. `m3inspect diagnose RUN` says what was right."


def run_metrics(report: ScoreReport, palette: Palette) -> RenderableType:
    """A run's metrics, overall and for each task type."""
    scores = report.scores
    total, workspace = scores.total, scores.workspace
    heading = Text.assemble(
        (one_line(scores.run.name), f"bold {palette.model}"),
        " ⇄ ",
        (one_line(workspace.require_gold().path.name), f"bold {palette.gold}"),
        f" · {counted(len(scores.tasks), 'task')} · ",
        f"{_count(total.matched)} of {_count(total.gold_calls)} gold calls matched",
    )
    weak, strong = scores.thresholds.weak, scores.thresholds.strong
    method = f"encoder {one_line(workspace.encoder_name)} · weak ≥ {weak:g} · strong ≥ {strong:g}"
    overall = Table.grid(padding=(0, 2))
    if not total.gold_calls:
        overall.add_row(Text(_NOTHING_TO_MATCH, palette.muted))
    for key, value in total.metrics().items() if total.gold_calls else ():
        reviewed = f"reviewed {fraction(getattr(scores.reviewed.total, key), 3)}" if scores.reviewed else ""
        overall.add_row(METRICS[key], Text(fraction(value, 3), "bold"), bar(value, 30, palette), reviewed)
    for name, value, remark in (*judged_lines(report.judged), *_vision_lines(scores)):
        overall.add_row(name, Text(fraction(value, 3), "bold"), bar(value, 30, palette), remark)
    parts: list[RenderableType] = [heading, Text(method, palette.muted), "", overall, ""]
    parts.append(hygiene_line("Hygiene", report.hygiene, palette))
    if len(scores.by_type) > 1 and total.gold_calls:
        parts += ["", _by_type(scores, palette)]
    if report.lost:
        parts += ["", Text(_lost_trials(report), palette.weak)]
    left_out = scores.left_out
    if any(left_out.values()):
        absent, unknown = len(left_out["gold"]), len(left_out["run"])
        sentence = f"Left out: {counted(absent, 'task')} only in the gold, {unknown:,} only in the run."
        parts += [
            "",
            Text(sentence + (" --missing zero counts the first." if left_out["gold"] else ""), palette.weak),
        ]
    if unordered := sum(task.unordered for task in scores.tasks):
        sentence = (
            f"Order consistency is 0 for any model in {counted(unordered, 'task')} whose gold is one step."
        )
        parts += ["", Text(sentence, palette.muted)]
    return Group(*parts)


def judged_lines(summary: JudgedSummary) -> list[tuple[str, float, str]]:
    """The judged metrics that exist, then the paper's average: each as its name, its value and a remark."""
    lines = [
        (JUDGED[key], mean, f"on {tasks:,} of {summary.tasks:,} tasks" if tasks < summary.tasks else "")
        for key, (mean, tasks) in summary.means.items()
        if mean is not None
    ]
    partial = "partly judged" if any(remark for _, _, remark in lines) else ""
    return lines if summary.average is None else [*lines, ("Average of eight", summary.average, partial)]


def _vision_lines(scores: RunScores) -> Iterator[tuple[str, float, str]]:
    for key, value in scores.vision.metrics().items():
        tasks = sum(key in task.vision.metrics() for task in scores.tasks)
        yield VISION_METRICS[key], value, f"on {counted(tasks, 'task')}"


def hygiene_line(title: str, counts: Counter[str], palette: Palette) -> Text:
    parts = [
        Text(
            f"{counts[name]:,} {name.replace('_', ' ')}", palette.muted if name == "success" else palette.weak
        )
        for name in COUNTS
        if counts[name]
    ]
    listing = Text(", ", palette.muted).join(parts) if parts else Text("no calls", palette.muted)
    return Text.assemble((f"{title}: ", palette.muted), listing)


def _lost_trials(report: ScoreReport) -> str:
    scores, first = report.scores, report.lost[0]
    trials = counted(len(scores.workspace.official_keys(scores.run)), "trial")
    error = one_line(scores.run.trajectory(first).harness_error, 120)
    others = report.total_without_lost()
    return (
        f"Lost to the harness: {len(report.lost):,} of {trials}, such as {one_line(str(first))}: {error}\n"
        "They are scored as recorded, while `compare` leaves them out."
        + (f" Without them, recall is {fraction(others.recall, 3)}." if others else "")
    )


def _count(number: float) -> str:
    return f"{number:,.1f}".removesuffix(".0")


def _by_type(scores: RunScores, palette: Palette) -> Table:
    table = Table(box=None, padding=(0, 1, 0, 0), pad_edge=False, header_style="bold")
    table.add_column("type", overflow="ellipsis", no_wrap=True, max_width=26)
    for header in ("tasks", *(name if len(name) <= 6 else f"{name[:4]}." for name in SHORT_NAMES.values())):
        table.add_column(header, justify="right", no_wrap=True)
    for name, group in scores.by_type.items():
        total = total_of_tasks([task.score for task in group])
        cells = (
            Text(fraction(value, 3), palette.score(value)) if total.gold_calls else Text("–", palette.muted)
            for value in total.metrics().values()
        )
        table.add_row(Text(one_line(name, 60)), f"{len(group):,}", *cells)
    return table
