"""The list of tasks."""

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual import events
from textual.strip import Strip

from inspector.align.metrics import METRICS, SHORT_NAMES
from inspector.core.text import signs
from inspector.core.text.pieces import encoder_mark, fitted, severity_sign
from inspector.core.text.safe_text import counted, fraction, one_line
from inspector.core.trajectory import Key
from inspector.diagnosis.text import SIGNS, status_colour
from inspector.review.text import decision_sign
from inspector.tui.state.app_state import Changed
from inspector.tui.state.navigation import open_row
from inspector.tui.state.task_listing import SORTS
from inspector.tui.widgets.line_list import LineList

_MOST_SIGNS = 8
_ROWS_KEPT = 500
_SHORTEST_LABEL = 9
_LONGEST_LABEL = 30


class TaskList(LineList):
    """A row for each task: its id, a sign for each trial, and the first mistake. With room, the question."""

    FOLLOWS = Changed.LIST | Changed.TASK
    _row: int | None = None
    _id_width, _measured = 8, 0

    def __init__(self) -> None:
        super().__init__()
        self._drawn: dict[tuple[int, int], Strip] = {}

    def line_strip(self, n: int, width: int) -> Strip:
        """Rows are kept, because at the end of the page each key moves all of them."""
        if n == self._row:
            return super().line_strip(n, width)
        if len(self._drawn) > _ROWS_KEPT:
            self._drawn = {}
        if (n, width) not in self._drawn:
            self._drawn[n, width] = super().line_strip(n, width)
        return self._drawn[n, width]

    def notify_style_update(self) -> None:
        self._drawn = {}
        super().notify_style_update()

    def redraw(self, changed: Changed) -> None:
        state = self.state
        was, self._row = self._row, state.listing.row_of(state.task.key)
        if Changed.LIST not in changed:
            self.move_mark(was)
            return
        self._drawn = {}
        if self._measured != len(state.summaries):
            self._measured = len(state.summaries)
            self._id_width = min(cell_len(one_line(max(state.listed_file.ids, key=len))), 40)
        self._entitle()
        self.measure(reveal=was != self._row)

    def count(self) -> int:
        return len(self.state.listing.rows)

    def current(self) -> int | None:
        return self._row

    def choose(self, n: int) -> None:
        if n != self._row:
            open_row(self.state, n)

    def when_empty(self) -> str:
        return "Searching…" if self.state.search.is_running else "No task matches; esc clears"

    def on_click(self, event: events.Click) -> None:
        if trial := event.style.meta.get("trial"):
            event.prevent_default()
            self.state.open(Key(*trial))

    def line(self, n: int, width: int) -> Text:
        state, palette = self.state, self.palette
        trials = state.listing.rows[n]
        key = state.task.key if n == self._row else state.leading_trial(trials)
        results, marks = Text.assemble(self._trial_signs(trials, key), self._score(key)), self._marks(key)
        room = min(self._id_width, max(6, width - results.cell_len - _SHORTEST_LABEL - 5))
        name = one_line(key.id)
        # Long ids tend to differ at their end.
        text = fitted(name if cell_len(name) <= room else "…" + name[-(room - 1) :], room) + results + " "
        rest = width - 1 - text.cell_len - marks.cell_len
        overview = state.scores.overviews.get(key)
        label = self._label(key)
        if rest > 2 * _LONGEST_LABEL and overview:
            label = fitted(label, _LONGEST_LABEL).append(f" {one_line(overview.question)}", palette.muted)
        return self.marked(Text.assemble(text, fitted(label, rest), marks), n, width)

    def _entitle(self) -> None:
        state, task_filter = self.state, self.state.filter
        shown, total = len(state.listing.rows), len(state.listed_file.ids)
        self.border_title = Text(f"Tasks {shown:,} of {total:,}" if task_filter.query else "Tasks")
        is_sorted = task_filter.sort != "file" or task_filter.reverse
        order = SORTS[task_filter.sort].lower() + " ↑" * task_filter.reverse if is_sorted else ""
        if task_filter.sort in METRICS:
            order = f"lowest {SHORT_NAMES[task_filter.sort]}" + " ↑" * task_filter.reverse
        mark = encoder_mark(state.workspace.encoder_name if task_filter.sort in METRICS else "", self.palette)
        self.border_subtitle = Text.assemble(mark, "searching…" if state.search.is_running else order)

    def _trial_signs(self, trials: list[Key], shown: Key) -> Text:
        """Of many trials, those around the shown one."""
        if self.state.run is None:
            return Text()
        room = min(_MOST_SIGNS, self.state.listing.most_trials)
        start = max(0, trials.index(shown) - room + 1)
        text = Text(" ")
        for key in trials[start : start + room]:
            sign, colour = self._sign(key)
            is_open = room > 1 and key == self.state.task.key
            text.append(sign, Style(color=colour, reverse=is_open, meta={"trial": tuple(key)}))
        more = "…" if len(trials) > start + room else " " * (self.state.listing.most_trials > room)
        return text.append(" " * (room + 1 - len(text)) + more, self.palette.muted)

    def _sign(self, key: Key) -> tuple[str, str]:
        """The diagnosis, else the recorded outcome. Another colour says that the two disagree."""
        overview, palette = self.state.scores.overviews.get(key), self.palette
        if overview is None:
            return "·", palette.faint
        if (status := overview.status) and not overview.is_lost:
            return SIGNS[status], palette.suspect if "disagrees" in overview.tags else status_colour(
                status, palette
            )
        if overview.passed is None:
            return (signs.TROUBLE, palette.weak) if overview.trouble else (signs.NOT_COUNTED, palette.muted)
        return (signs.RIGHT, palette.strong) if overview.passed else (signs.WRONG, palette.bad)

    def _score(self, key: Key) -> Text:
        """The metric that the list is sorted by."""
        sort, result = self.state.filter.sort, self.state.scores.results.get(key)
        if sort not in METRICS:
            return Text()
        is_scored = result and result.score.gold_calls
        return Text(f" {fraction(getattr(result.score, sort))}" if result and is_scored else "    ", "bold")

    def _label(self, key: Key) -> Text:
        state, palette = self.state, self.palette
        overview, summary = state.scores.overviews.get(key), state.summaries[key]
        if overview and "disagrees" in overview.tags:
            return Text(f"but it {'passed' if overview.passed else 'failed'}", palette.suspect)
        if overview and (overview.status or overview.trouble):
            return Text(one_line(overview.label), palette.muted)
        if state.compares:
            return Text("" if state.workspace.has_both(state.run, key) else "no gold", palette.muted)
        return Text(one_line(summary.type) or counted(summary.calls, "call"), palette.muted)

    def _marks(self, key: Key) -> Text:
        """The lint sign, the verdict and the unsaved edit, as far as there are any."""
        status, palette = self.state.review_status(key), self.palette
        is_stale = status.verdicts.stale and not status.verdicts.current
        marks = [
            severity_sign((one.severity for one in status.findings), palette),
            Text(signs.STALE, palette.muted) if is_stale else decision_sign(status.verdicts.outcome, palette),
            Text(signs.UNSAVED * status.edited, palette.gold),
        ]
        return Text.assemble(*(Text.assemble(" ", mark) for mark in marks if mark.plain.strip()))
