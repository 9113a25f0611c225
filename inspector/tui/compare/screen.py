"""The open runs, compared."""

import asyncio
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from inspector.align.alignment import Thresholds
from inspector.attempt.rows import LaneRow
from inspector.compare.load_runs import stored_scores
from inspector.compare.measures import title
from inspector.compare.output.lists import cause_tables
from inspector.compare.output.tables import measure_tables, ranking_tables, sweep_tables, type_tables
from inspector.compare.output.text import summary_view, tables_view
from inspector.compare.report import ComparisonReport, compare_runs
from inspector.compare.trials import Trial
from inspector.core.errors import InputError, InspectorError
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import encoder_mark
from inspector.core.text.safe_text import counted, sentence
from inspector.tui.background import checkpoint, in_thread, start_job
from inspector.tui.compare.panes import FindingList, HeatMap, TablesPane, TrialLink, TrialLinkList
from inspector.tui.compare.trials_screen import TrialsScreen
from inspector.tui.dialogs.choice import ChoiceScreen
from inspector.tui.widgets.key_bar import KeyBar
from inspector.tui.widgets.key_binding import key_binding
from inspector.tui.widgets.state_screen import StateScreen
from inspector.tui.widgets.tabs import TabBar, TabbedPanes
from inspector.workspace.workspace import Workspace


class CompareScreen(StateScreen):
    """The screen that compares the open runs, in tabs."""

    AUTO_FOCUS = "TablesPane"
    DEFAULT_CSS = "CompareScreen > Static { height: 1; background: $panel; padding: 0 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("enter", "open", "compare.open", "Open the weakest trial's trajectory", "open"),
        key_binding("s", "trials", "compare.part", "Set the trial beside one that passed", "where they part"),
        Binding("tab", "step_tab(1)", "next tab", priority=True, id="compare.next_tab"),
        Binding(
            "shift+tab", "step_tab(-1)", "previous tab", show=False, priority=True, id="compare.previous_tab"
        ),
        key_binding("b", "by", "compare.by", "Choose the measure that ranks the runs", "rank by"),
        Binding("escape,q", "dismiss", "back", key_display="esc", id="compare.close"),
        *(Binding(str(number), f"tab({number - 1})", show=False) for number in range(1, 5)),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._report: ComparisonReport | None = None
        self._by: str | None = None
        self._wanted: object = None
        self._tabs: dict[str, TablesPane | HeatMap | FindingList] = {
            "Ranking": TablesPane(_ranking_view),
            "Heat map": HeatMap(),
            "Findings": FindingList(),
            "Measures": TablesPane(_measures_view),
        }

    @property
    def _link(self) -> TrialLink | None:
        pane = self.query_one(TabbedPanes).pane
        return pane.link if isinstance(pane, TrialLinkList) else None

    def compose(self) -> ComposeResult:
        yield Static()
        yield TabbedPanes(dict(self._tabs))
        yield KeyBar(("open", "where they part"))

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._recolour())

    def on_screen_resume(self) -> None:
        self._compare()

    def on_unmount(self) -> None:
        self._wanted = None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("open", "trials"):
            return self._link is not None
        return action != "by" or self._report is not None

    def action_tab(self, number: int) -> None:
        details = self.query_one(TabbedPanes)
        details.activate(list(self._tabs)[number % len(self._tabs)])
        self.set_focus(details.pane)
        self.refresh_bindings()

    def action_step_tab(self, by: int) -> None:
        self.action_tab(list(self._tabs).index(self.query_one(TabbedPanes).active) + by)

    def action_by(self) -> None:
        def chosen(key: str | None) -> None:
            self._by = key or self._by
            self._compare()

        assert self._report is not None
        comparison = self._report.comparison
        choices = {key: title(key) for key in comparison.common_keys}
        self.app.push_screen(ChoiceScreen("Rank the runs by", choices, comparison.by), chosen)

    def action_open(self) -> None:
        if self._report and (link := self._link):
            self._open(link.run, link.trial, None)

    def action_trials(self) -> None:
        if self._report and (link := self._link):
            self.app.push_screen(TrialsScreen(self._report, link.run, link.trial, self._open))

    @on(TabBar.TabClicked)
    def _tab_chosen(self, message: TabBar.TabClicked) -> None:
        self.action_tab(list(self._tabs).index(message.name))

    def _open(self, run: int, trial: Trial, call: int | None) -> None:
        state, runs = self.state, self.state.workspace.runs
        if trial.key not in runs[run].summaries:
            self.say("That trial is no longer in the file.")
            return
        if state.run is not runs[run]:
            state.step_run(run - next(n for n, one in enumerate(runs) if one is state.run))
        state.open(trial.key)
        if call is not None and state.task.rows:
            state.select(state.task.nearest(LaneRow(None, call)))
        self.app.pop_screen()

    def _recolour(self) -> None:
        if self._report:
            self._show(self._report, "")

    def _compare(self) -> None:
        """Again only if the files, the judges' scores, the thresholds or the measure have changed."""
        workspace, thresholds = self.state.workspace, self.state.thresholds
        panels = filter(None, (self.state.judges.scores(workspace, run) for run in workspace.runs))
        judged = [(panel.answers.count, dict(panel.reviews.overrides)) for panel in panels]
        if self._wanted != (wanted := (workspace, thresholds, self._by, judged)):
            self._wanted = wanted
            self._show(None, "Comparing…")
            start_job(self, "compare", self._work, workspace, thresholds, self._by)

    async def _work(self, workspace: Workspace, thresholds: Thresholds, by: str | None) -> None:
        wanted, loop, blind = self._wanted, asyncio.get_running_loop(), self.state.reviews.blind

        def progress(stage: str, done: float, total: float) -> None:
            checkpoint()
            loop.call_soon_threadsafe(waiting, f"Comparing: {stage} {done / max(total, 1):.0%}")

        def waiting(words: str) -> None:
            if self._wanted is wanted and self._report is None:
                self._show(None, words)

        def compare() -> ComparisonReport:
            report = compare_runs(
                workspace, thresholds, () if blind else stored_scores(workspace), by, progress
            )
            # Worked out here, so that drawing only formats.
            ranking_tables(report.comparison), sweep_tables(report), report.findings
            type_tables(report.comparison), report.comparison.causes
            return report

        try:
            self._show(await in_thread(compare), "")
        except InspectorError as error:
            self._wanted = None
            self._by = None if isinstance(error, InputError) else by
            self._show(None, sentence(str(error)))

    def _show(self, report: ComparisonReport | None, waiting: str) -> None:
        self._report = report
        heading = Text.assemble(("Compare", "bold"))
        if report:
            comparison = report.comparison
            runs, tasks = counted(len(report.runs), "run"), counted(len(comparison.tasks), "shared task")
            heading.append(f" · {runs} · {tasks} · by {title(comparison.by)} ")
            if report.workspace.gold:
                heading.append_text(encoder_mark(report.workspace.encoder_name, self.palette))
        self.query_children(Static).first().update(heading)
        for pane in self._tabs.values():
            pane.show(report, waiting)
        self.refresh_bindings()


def _ranking_view(report: ComparisonReport, width: int, palette: Palette) -> RenderableType:
    tables = [*ranking_tables(report.comparison), *cause_tables(report)]
    return Group(summary_view(report, palette), tables_view(tables, width, palette))


def _measures_view(report: ComparisonReport, width: int, palette: Palette) -> RenderableType:
    tables = [*measure_tables(report.comparison), *type_tables(report.comparison), *sweep_tables(report)]
    return tables_view(tables, width, palette)
