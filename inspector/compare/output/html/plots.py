"""The report's plots, as coordinates that the template draws in SVG."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.compare.comparison import RunComparison
from inspector.compare.measures import EFFORT, PASS_ONCE, title
from inspector.compare.output.summary import value_words
from inspector.compare.report import ComparisonReport

WIDTH, HEIGHT, LEFT, TOP = 340, 190, 44, 10
_COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #7f5fc7 #8c6d31 #666f7a #a3b518".split()


class Whisker(NamedTuple):
    """A run's value and interval, from 0 to 100 along the axis."""

    run: int
    low: float
    value: float
    high: float
    words: str


class PlotLine(NamedTuple):
    """One run's line in a plot."""

    run: int
    points: list[tuple[float, float]]
    dashed: bool = False


class LinePlot(NamedTuple):
    """A plot in the coordinates of its SVG. A tick is a position and its text."""

    title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: list[PlotLine]


def colour(run: int) -> str:
    return _COLOURS[run % len(_COLOURS)]


def whiskers(comparison: RunComparison, key: str) -> list[Whisker]:
    """Each run's value of the measure with its interval, best first."""
    estimates = {run: comparison.estimates[run][key] for run in comparison.order_by(key)}
    top = max(one.high or one.value for one in estimates.values()) if key in EFFORT else 1
    found = []
    for run, one in estimates.items():
        low, value, high = (
            100 * (one.value if x is None else x) / (top or 1) for x in (one.low, one.value, one.high)
        )
        found.append(Whisker(run, low, value, high, value_words(comparison, run, key)))
    return found


def pass_plots(comparison: RunComparison) -> list[LinePlot]:
    """None without repeated trials."""
    if len(ks := range(1, comparison.common_k + 1)) < 2:
        return []
    lines = [
        PlotLine(run, [(k, comparison.estimates[run][f"pass{sign}{k}"].value) for k in ks], sign == "^")
        for run in comparison.measures[PASS_ONCE].samples
        for sign in "@^"
    ]
    return [_plot("pass@k (solid) and pass^k (dashed) by k", ks, lines)]


def sweep_plots(report: ComparisonReport) -> list[LinePlot]:
    return [
        _plot(
            f"{title(sweep.measure)} by {sweep.threshold.replace('_', '-')}",
            [point.tau for point in sweep.points],
            [
                PlotLine(run, [(p.tau, p.values[run]) for p in sweep.points])
                for run in report.comparison.order
            ],
        )
        for sweep in report.sweeps
        if sweep.points[1:]
    ]


def _plot(name: str, xs: Sequence[float], lines: list[PlotLine]) -> LinePlot:
    def across(x: float) -> float:
        return round(LEFT + (x - xs[0]) / (xs[-1] - xs[0]) * (WIDTH - LEFT - 16), 1)

    def up(y: float) -> float:
        return round(TOP + (1 - y) * (HEIGHT - TOP - 26), 1)

    return LinePlot(
        name,
        [(across(x), f"{x:g}") for x in xs[:: -(-len(xs) // 10)]],
        [(up(y), f"{y:g}") for y in (0, 0.25, 0.5, 0.75, 1)],
        [line._replace(points=[(across(x), up(y)) for x, y in line.points]) for line in lines],
    )
