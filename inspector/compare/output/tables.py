"""The ranking and the measures as tables of plain text, for the terminal, the app and the files."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from inspector.align.metrics import METRICS
from inspector.align.vision_metrics import VISION_METRICS
from inspector.compare.comparison import RunComparison
from inspector.compare.measures import ALIGNMENT, EFFORT, PAPER_KEYS, PASS_ONCE, RIGHT, SUCCESS, title
from inspector.compare.output.summary import (
    number,
    rests_on_thresholds,
    right_words,
    spelt_range,
    value_words,
)
from inspector.compare.report import ComparisonReport
from inspector.compare.statistics import Estimate
from inspector.compare.sweep import ThresholdSweep
from inspector.compare.trials import right_range
from inspector.core.text import signs
from inspector.core.text.safe_text import fraction
from inspector.core.trajectory import Key

_HYGIENE = {
    "success": "success",
    "unknown_tool": "unknown tool",
    "invalid_arguments": "invalid arguments",
    "resource_not_found": "not found",
    "other_error": "other error",
    "illegal_calling": "illegal calling",
}


class ReportTable(NamedTuple):
    """A table of texts. The first `labels` columns hold words; the others hold numbers."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1
    note: str = ""
    more: int = 0
    """How many rows were left out at the end."""
    links: Sequence[tuple[int, Key]] = ()
    """Where each row is about one trial, its run's number and its key."""


def cell_text(comparison: RunComparison, run: int, task: str) -> str:
    """For the heat map. `✗` marks a task with a failed or wrong trial, and `*` one with a lost trial."""
    trials, by = comparison.trials(run, task), comparison.by
    if by.startswith("pass") and trials.outcomes:
        text = f"{sum(trials.outcomes)}/{len(trials.outcomes)}"
    elif by == RIGHT and trials.statuses:
        right, unsure = trials.statuses.count("right"), trials.statuses.count("unsure")
        text = f"{spelt_range(right, right + unsure)}/{len(trials.statuses)}"
    else:
        has_nothing_to_match = by in (ALIGNMENT, *METRICS) and trials.score and not trials.score.gold_calls
        text = number(by, None if has_nothing_to_match else comparison.value(run, task))
        if (weakest := trials.weakest).succeeded is False:
            is_unsure = weakest.passed is None and weakest.status == "unsure"
            text += f" {signs.UNSURE if is_unsure else signs.WRONG}"
    return text + "*" * bool(trials.lost)


def shade(comparison: RunComparison, run: int, task: str) -> float | None:
    """From 0, bad, to 1, good: how the task's trials fared, whatever number the cell shows."""
    trials = comparison.trials(run, task)
    if trials.outcomes and comparison.by != RIGHT:
        return sum(trials.outcomes) / len(trials.outcomes)
    if statuses := trials.statuses:
        return (statuses.count("right") + statuses.count("unsure") / 2) / len(statuses)
    return None if comparison.by in EFFORT else comparison.value(run, task)


def ranking_tables(comparison: RunComparison, most: int | None = None) -> list[ReportTable]:
    """The leaderboard and the tests of its gaps, of which `most` pairs are listed."""
    gaps = [_gaps(comparison, key, most) for key in comparison.tested_keys]
    return [_leaderboard(comparison), *(table for table in gaps if table.rows)]


def measure_tables(comparison: RunComparison, with_paper: bool = True) -> list[ReportTable]:
    """Those that have something to say."""
    paper = PAPER_KEYS if with_paper and comparison.has_calls_to_match else ()
    tables = [
        _rates(comparison),
        _measures(comparison, "The paper's metrics", [key for key in paper if key not in VISION_METRICS]),
        _measures(comparison, "Its vision metrics", [key for key in paper if key in VISION_METRICS]),
        _measures(comparison, "Effort per trial", _effort_keys(comparison)),
        _hygiene(comparison),
    ]
    return [table for table in tables if table.rows]


def type_tables(comparison: RunComparison) -> list[ReportTable]:
    """None where all tasks have one type."""
    sizes, by = Counter(comparison.types[task] for task in comparison.tasks), comparison.by

    def cell(name: str, run: int) -> str:
        if by != RIGHT:
            return number(by, comparison.by_type[name][run].get(by))
        tasks = (task for task in comparison.tasks if comparison.types[task] == name)
        return right_words(right_range(comparison.trials(run, task) for task in tasks))

    rows = [
        [name, f"{sizes[name]:,}", *(cell(name, run) for run in comparison.order)]
        for name in comparison.by_type
    ]
    header = ["type", "tasks", *_ranked_names(comparison)]
    return [ReportTable(f"Task types, by {title(by)}", header, rows)] if rows[1:] else []


def heat_table(comparison: RunComparison) -> ReportTable:
    rows = [
        [task, *(cell_text(comparison, run, task) for run in comparison.order)]
        for task in comparison.listed_tasks
    ]
    return ReportTable(f"Tasks, by {title(comparison.by)}", ["task", *_ranked_names(comparison)], rows)


def sweep_tables(report: ComparisonReport, only_reversals: bool = False) -> list[ReportTable]:
    """None unless the thresholds bear on the ranking."""
    sweeps = report.sweeps if rests_on_thresholds(report.comparison) else []
    return [_sweep(report.comparison, sweep) for sweep in sweeps if sweep.reversals or not only_reversals]


def _sweep(comparison: RunComparison, sweep: ThresholdSweep) -> ReportTable:
    rows = [
        [comparison.names[run], *(f"{fraction(p.values[run], 3)} #{p.ranks[run]}" for p in sweep.points)]
        for run in comparison.order
    ]
    header = ["run", *(f"{point.tau:g}{' now' * (point.tau == sweep.current)}" for point in sweep.points)]
    reversals = ", ".join(f"{tau:g}" for tau in sweep.reversals)
    note = f"The order changes at {reversals}." if reversals else "The order holds throughout."
    name = f"Ranking by {title(sweep.measure)} as {sweep.threshold.replace('_', '-')} moves"
    return ReportTable(name, header, rows, note=note)


def _ranked_names(comparison: RunComparison) -> list[str]:
    return [comparison.names[run] for run in comparison.order]


def _interval(key: str, one: Estimate) -> str:
    return signs.NOT_COUNTED if one.low is None else f"{number(key, one.low)} to {number(key, one.high)}"


def _leaderboard(comparison: RunComparison) -> ReportTable:
    by, k = comparison.by, comparison.common_k
    wanted = [PASS_ONCE, *([f"pass@{k}", f"pass^{k}"] if k > 1 else []), RIGHT, SUCCESS]
    keys = [key for key in wanted if key != by and key in comparison.measures]
    rows = [
        [
            f"{comparison.ranks[run]} {comparison.names[run]}",
            value_words(comparison, run, by),
            _interval(by, comparison.estimates[run][by]),
            *(value_words(comparison, run, key) for key in keys),
            spelt_range(*comparison.trial_range(run)),
        ]
        for run in comparison.order
    ]
    return ReportTable(
        f"Ranking by {title(by)}", ["run", title(by), "95% interval", *map(title, keys), "trials"], rows
    )


def _gaps(comparison: RunComparison, key: str, most: int | None) -> ReportTable:
    def signed(value: float) -> str:
        return f"{'-' if value < 0 else '+'}{number(key, abs(value))}"

    tests = comparison.tests(key)
    rows = [
        [
            f"{comparison.names[test.first]} − {comparison.names[test.second]}",
            signed(test.gap.difference),
            signs.NOT_COUNTED
            if (low := test.gap.low) is None
            else f"{signed(low)} to {signed(test.gap.high or 0)}",
            "<.001" if test.adjusted < 0.001 else fraction(test.adjusted, 3),
            "open questions"
            if key == RIGHT and {test.first, test.second} in comparison.open_pairs
            else "real"
            if test.is_real
            else "may be luck",
        ]
        for test in tests[:most]
    ]
    adjusted = f" p is adjusted for {len(tests)} pairs (Holm); the intervals are not." * (len(tests) > 1)
    note = f"A paired permutation test over tasks. Real means p < .05.{adjusted}"
    if RIGHT in comparison.tested_keys and any(
        t.right and t.right.high > t.right.low for r in comparison.rows for t in r
    ):
        note += " Gaps and intervals take an unsure attempt as not right."
    return ReportTable(
        f"Is the gap in {'right attempts' if key == RIGHT else title(key)} real?",
        ["runs", "gap", "95% interval", "p", "verdict"],
        rows,
        note=note if key == comparison.tested_keys[-1] else "",
        more=len(tests) - len(rows),
    )


def _measures(comparison: RunComparison, name: str, wanted: Sequence[str]) -> ReportTable:
    keys = [key for key in wanted if key in comparison.measures]
    rows = [
        [comparison.names[run], *(value_words(comparison, run, key) for key in keys)]
        for run in comparison.order
    ]
    return ReportTable(name, ["run", *map(title, keys)], rows if keys else [])


def _effort_keys(comparison: RunComparison) -> list[str]:
    """Turns and calls say nothing where neither the gold nor any run makes a call."""
    has_calls = comparison.has_calls_to_match or any(one["calls"].value for one in comparison.estimates)
    return [key for key in EFFORT if has_calls or key.endswith("tokens")]


def _rates(comparison: RunComparison) -> ReportTable:
    ks = [key[5:] for key in comparison.measures if key.startswith("pass@")]
    rows = [
        [
            comparison.names[run],
            k,
            *(value_words(comparison, run, f"pass{sign}{k}") for sign in "@^"),
            f"{one.tasks:,}",
        ]
        for run in comparison.order
        for k in ks
        if (one := comparison.estimates[run].get(f"pass@{k}"))
    ]
    note = "pass@k: one of k tries passes. pass^k: all k do. Each is over the tasks with k trials or more."
    return ReportTable(
        "Repeated trials", ["run", "k", "pass@k", "pass^k", "tasks"], rows if ks[1:] else [], note=note
    )


def _hygiene(comparison: RunComparison) -> ReportTable:
    """It has no rows where every call succeeded."""
    counts = {run: comparison.hygiene(run) for run in comparison.order}
    faults = [name for name in _HYGIENE if name != "success" and any(own[name] for own in counts.values())]
    shown = ["success", *faults]
    rows = [[comparison.names[run], *(f"{own[name]:,}" for name in shown)] for run, own in counts.items()]
    note = "The last column counts trials; the others count calls." * ("illegal_calling" in faults)
    return ReportTable(
        "How the calls fared", ["run", *map(_HYGIENE.__getitem__, shown)], rows if faults else [], note=note
    )
