"""The selected call's arguments, alone and beneath the matrix, and the metrics."""

from collections import Counter

from rich.console import Group, RenderableType
from rich.text import Text
from textual import events
from textual.app import ComposeResult

from inspector.attempt.rows import LaneRow
from inspector.attempt.text.arguments import DifferenceRow, arguments_view, difference_rows
from inspector.attempt.text.long_texts import LongText, call_passages
from inspector.attempt.text.metrics import task_metrics
from inspector.core.jsontext import pretty
from inspector.core.trajectory import Key
from inspector.gold.lint.text import finding_line
from inspector.judge.scores import official_scores
from inspector.scoring.judged_summary import JUDGED, summarise_judged
from inspector.scoring.run_scores import score_json
from inspector.scoring.text.metrics import hygiene_line, judged_lines
from inspector.tui.scoring.matrix import MatrixView
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.full_screen import FullScreenPane
from inspector.tui.widgets.pane import Pane
from inspector.tui.widgets.tabs import Tab


class ArgumentsPane(Pane):
    """The selected calls: what the diagnosis says of them, and how their arguments differ.

    While it has the focus, one difference is selected, and can be accepted alone.
    """

    FOLLOWS = Changed.TASK | Changed.CURSOR
    _row = 0
    _shown: tuple[Key, LaneRow] | None = None

    @property
    def selected_difference(self) -> DifferenceRow | None:
        rows = difference_rows(self.state.task, self.state.cursor) if self.screen.focused is self else []
        return rows[min(self._row, len(rows) - 1)] if rows else None

    def redraw(self, changed: Changed) -> None:
        task, cursor = self.state.task, self.state.cursor
        self._row = self._row if self._shown == (task.key, cursor) else 0
        self._shown = task.key, cursor
        super().redraw(changed)
        if self.selected_difference and (
            lines := [y for y in range(len(self._lines)) if self._row_at(y) == self._row]
        ):
            top = max(self.scroll_offset.y, lines[-1] + 1 - self.scrollable_content_region.height)
            self.scroll_to(y=min(top, lines[0]), animate=False)

    def action_scroll_down(self) -> None:
        if not self._select(self._row + 1):
            super().action_scroll_down()

    def action_scroll_up(self) -> None:
        if not self._select(self._row - 1):
            super().action_scroll_up()

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self._select(self._row_at(offset.y + self.scroll_offset.y))

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        if not self.is_behind:
            self.redraw(Changed(0))

    def _select(self, row: int) -> bool:
        if is_row := 0 <= row < len(difference_rows(self.state.task, self.state.cursor)):
            self._row = row
            self.redraw(Changed(0))
            self.refresh_bindings()
        return is_row

    def _row_at(self, y: int) -> int:
        styles = (one.style for line in self._lines[y : y + 1] for one in line[:1])
        return next((int(style.meta.get("row", -1)) for style in styles if style), -1)

    def passages(self) -> list[LongText]:
        return call_passages(self.state.task, self.state.cursor)

    def view(self, width: int) -> RenderableType:
        task, cursor, palette = self.state.task, self.state.cursor, self.palette
        findings = [finding_line(finding, palette, key="F") for finding in task.findings_at(cursor.gold)]
        row = self._row if self.screen.focused is self else None
        return arguments_view(task, cursor, palette, True, findings, self.state.workspace.settings, row)


class MatrixScreen(FullScreenPane):
    """The matrix on the full screen, above the selected cell's arguments."""

    DEFAULT_CSS = """
    MatrixScreen > ArgumentsPane { height: 30%; min-height: 6; padding: 0 1; }
    MatrixScreen > MatrixView, MatrixScreen > ArgumentsPane {
        border: round $border-blurred;
        &:focus { border: round $border; }
    }
    """

    def __init__(self) -> None:
        super().__init__(MatrixView())

    def body(self) -> ComposeResult:
        return *super().body(), ArgumentsPane()


class MetricsPane(Pane):
    """The task's official metrics beside the run's."""

    FOLLOWS = Changed.TASK | Changed.STATUS

    def passages(self) -> list[LongText]:
        task = self.state.task
        if task.explanation is None:
            return []
        values = {"id": task.key.id, "encoder": task.encoder, **score_json(task.explanation.score)}
        return [LongText("metrics", None, lambda: pretty(values), is_json=True)]

    def view(self, width: int) -> RenderableType:
        state = self.state
        if state.task.explanation is None:
            return Text(
                "Scoring…" if len(state.task.sides) > 1 else "The gold lacks this task.", self.palette.muted
            )
        result = state.scores.results.get(state.task.key)
        reviewed = result.reviewed if result else None
        more, judges = [], state.judge_scores
        if judges and judges.answers.count and state.scores.totals.official:
            judged = official_scores(judges)
            summary = summarise_judged(judged, list(state.summaries), state.scores.totals.official)
            own = {JUDGED[key]: score for key, score in judged.get(state.task.key, {}).items()}
            more = [(name, own.get(name), value) for name, value, _ in judged_lines(summary)]
        room = width - 33 - 9 * bool(reviewed) - 2 * bool(more)
        return Group(
            task_metrics(
                state.task, state.scores.totals.official, self.palette, max(4, min(24, room)), reviewed, more
            ),
            hygiene_line("Task's calls", Counter(dict(result.hygiene if result else ())), self.palette),
            hygiene_line("Run's calls", state.scores.totals.hygiene, self.palette),
        )


ARGUMENTS_TAB = Tab("Arguments", ArgumentsPane)
