"""The tabs of the compare screen."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple, TypeVar

from rich.cells import cell_len
from rich.console import RenderableType
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from inspector.compare.measures import title
from inspector.compare.output.lists import NOISE
from inspector.compare.output.tables import cell_text, shade
from inspector.compare.report import ComparisonReport, NotableTask
from inspector.compare.trials import Trial
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import fitted
from inspector.core.text.safe_text import counted, one_line
from inspector.scoring.run_scores import NO_TYPE
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.key_binding import palette_action
from inspector.tui.widgets.line_list import ItemList
from inspector.tui.widgets.pane import Pane

_NARROWEST, _WIDEST = 8, 22

_T = TypeVar("_T")


class TrialLink(NamedTuple):
    """A run's number and one of its trials."""

    run: int
    trial: Trial


class TablesPane(Pane):
    """A pane of tables. It shows `waiting` until there is a comparison to draw."""

    def __init__(self, draw: Callable[[ComparisonReport, int, Palette], RenderableType]) -> None:
        super().__init__()
        self._draw = draw
        self._report: ComparisonReport | None = None
        self._waiting = ""

    def show(self, report: ComparisonReport | None, waiting: str) -> None:
        self._report, self._waiting = report, waiting
        self.redraw(Changed.TASK)

    def view(self, width: int) -> RenderableType:
        if self._report is None:
            return Text(self._waiting, self.palette.muted)
        return self._draw(self._report, max(20, width - 1), self.palette)


class TrialLinkList(ItemList[_T]):
    """A list whose cursor is on one run's trial of a task."""

    report: ComparisonReport | None = None
    _waiting = ""

    @property
    def link(self) -> TrialLink | None:
        raise NotImplementedError

    def show(self, report: ComparisonReport | None, waiting: str) -> None:
        self.report, self._waiting = report, waiting
        self.choose(min(self._at, max(0, self.count() - 1)) if report else self._at)

    def when_empty(self) -> str:
        return self._waiting


class HeatMap(TrialLinkList[str]):
    """A grid of tasks by runs, the best run first. The border holds the runs' names, so they stay in view."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("l,right", "across(1)", "Next run", show=False, id="heat.right"),
        Binding("h,left", "across(-1)", "Previous run", show=False, id="heat.left"),
        palette_action("sort", "heat.sort", "Sort by name, or the hardest first"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._column, self._hardest_first = 0, False
        self._label_width, self._cell_width, self._columns = 0, _NARROWEST, range(0)

    @property
    def link(self) -> TrialLink | None:
        if self.report is None:
            return None
        run = self.report.comparison.order[self._column]
        return TrialLink(run, self.report.comparison.trials(run, self.items[self._at]).weakest)

    def show(self, report: ComparisonReport | None, waiting: str) -> None:
        self.items = tasks = list(report.comparison.listed_tasks) if report else []
        if report and self._hardest_first:
            comparison = report.comparison
            tasks.sort(key=lambda task: sum(shade(comparison, n, task) or 0 for n in comparison.order))
        super().show(report, waiting)

    def choose(self, n: int) -> None:
        super().choose(n)
        self.on_resize()

    def on_resize(self) -> None:
        if self.report is None or (link := self.link) is None:
            return
        comparison, width = self.report.comparison, self.scrollable_content_region.width - 4
        names = [one_line(comparison.names[run]) for run in comparison.order]
        self._label_width = max(8, min(width // 2, max(len(task) for task in self.items) + 2))
        room = max(_NARROWEST, width - self._label_width)
        self._cell_width = max(_NARROWEST, min(_WIDEST, room // len(names), max(map(cell_len, names)) + 2))
        fit = min(len(names), room // self._cell_width)
        first = min(max(self._columns.start, self._column - fit + 1), self._column, len(names) - fit)
        self._columns = range(first, first + fit)
        # A title starts two cells further in than a line, whose first cell is the cursor's.
        heading = fitted(title(comparison.by), self._label_width - 2, self.palette.muted)
        heading.append("‹" if first else " ")
        for n in self._columns:
            style = f"bold underline {self.palette.model}" if n == self._column else self.palette.model
            heading.append(" ").append_text(fitted(Text.assemble((names[n], style)), self._cell_width - 1))
        self.border_title = heading.append("›" if first + fit < len(names) else "")
        trials = comparison.trials(link.run, link.trial.key.id)
        lost = len(trials.lost)
        words = [
            names[self._column],
            *(one_line(name) for name in [comparison.types[link.trial.key.id]] if name != NO_TYPE),
            counted(len(trials.counted), "trial"),
        ]
        self.border_subtitle = Text(" · ".join(words + [f"* {lost} lost"] * bool(lost)))

    def line(self, n: int, width: int) -> Text:
        assert self.report is not None
        comparison, task, palette = self.report.comparison, self.items[n], self.palette
        line = fitted(one_line(task), self._label_width - 1).append(" ")
        for column in self._columns:
            run, here = comparison.order[column], (n, column) == (self._at, self._column)
            value = shade(comparison, run, task)
            style = (
                Style()
                if value is None
                else palette.wash(palette.score(value), 0.12 + abs(value - 0.5) * 0.6)
            )
            text = ("▸" if here else " ") + cell_text(comparison, run, task)
            style += Style(bold=here, underline=here, meta={"column": column})
            line.append_text(Text.assemble((fitted(text, self._cell_width - 1).plain, style), " "))
        return self.marked(line, n, width)

    def action_across(self, by: int) -> None:
        if self.report:
            self._column = max(0, min(len(self.report.runs) - 1, self._column + by))
            self.choose(self._at)

    def action_sort(self) -> None:
        self._hardest_first, self._at = not self._hardest_first, 0
        self.show(self.report, self._waiting)

    def on_click(self, event: events.Click) -> None:
        self._column = event.style.meta.get("column", self._column)


class FindingList(TrialLinkList[NotableTask]):
    """The tasks that got worse or better since the first run, are flaky, or fail in every trial."""

    @property
    def link(self) -> TrialLink | None:
        return self.selected and TrialLink(self.selected.run, self.selected.trial)

    def show(self, report: ComparisonReport | None, waiting: str) -> None:
        self.items = report.findings if report else ()
        if report:
            changes = f"Changes since {one_line(report.runs[0].name)} · " * bool(report.changes)
            self.border_title = Text(f"{changes}flaky tasks · tasks that every trial fails")
            self._task_width = max((cell_len(one_line(one.task)) for one in report.findings), default=0)
            self._run_width = max(cell_len(one_line(run.name)) for run in report.runs)
        super().show(report, waiting or "No task changed, is flaky, or fails in every trial.")

    def line(self, n: int, width: int) -> Text:
        assert self.report is not None
        report, finding, palette = self.report, self.items[n], self.palette
        colours = {
            "worse": palette.bad,
            "better": palette.strong,
            "flaky": palette.weak,
            "all-fail": palette.bad,
        }
        run = "" if finding.kind == "all-fail" else one_line(report.runs[finding.run].name)
        diagnosis = finding.trial.diagnosis if finding.kind != "better" else None
        line = Text.assemble(
            (
                f"{finding.kind.replace('-', ' '):<9}",
                palette.muted if finding.within_noise else colours[finding.kind],
            ),
            fitted(one_line(finding.task), min(self._task_width, width // 3), "bold"),
            "  ",
            fitted(run, min(self._run_width, width // 5) if report.changes else 0, palette.model),
            f"  {finding.words}",
            (f"  {NOISE[True]}" if finding.within_noise else "", palette.muted),
            (
                f"  {one_line(diagnosis.first.summary)}" if diagnosis and diagnosis.first else "",
                palette.muted,
            ),
        )
        return self.marked(line, n, width)
