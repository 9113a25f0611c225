"""What spoils the listed attempts: their first mistakes, grouped into causes, with the attempts of each."""

from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from inspector.core.text.pieces import bar, fitted
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import short_name
from inspector.diagnosis.causes import Cause, find_causes
from inspector.diagnosis.results import DiagnosedAttempt
from inspector.formats.run import Run
from inspector.tui.background import checkpoint, in_thread, start_job
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.full_screen import FullScreen
from inspector.tui.widgets.key_binding import key_binding
from inspector.tui.widgets.line_list import ItemList
from inspector.workspace.workspace import Workspace

_GROUPED_AT_ONCE = 500
_BAR_WIDTH = 10


def _group_of(cause: Cause | None) -> object:
    return cause and (cause.kind, cause.tool, cause.path)


def _diagnose_others(workspace: Workspace, own: Run | None, tasks: set[str]) -> list[list[DiagnosedAttempt]]:
    runs = []
    for run in (run for run in workspace.runs if run is not own):
        attempts = []
        for key in (key for key in workspace.shared_keys(run) if key.id in tasks):
            checkpoint()
            attempts += workspace.diagnose_all(run, [key])
        runs.append(attempts)
    return runs


class CauseList(ItemList[Cause]):
    """The causes, the costliest first. It follows the diagnoses as they come in, and keeps its place."""

    FOLLOWS = Changed.LIST

    def __init__(self) -> None:
        super().__init__()
        self.shows_doubts = False
        self._grouped = 0
        self._other_runs: dict[Run | None, list[list[DiagnosedAttempt]]] = {}
        """For the run in view, what the other runs did at its spoilt tasks."""

    def redraw(self, changed: Changed, is_recount: bool = False) -> None:
        state, before = self.state, _group_of(self.selected) if self._at else None
        # Grouping a very large run takes a moment, so while it is being read that is done rarely.
        read = len(state.scores.overviews)
        if (
            changed == Changed.LIST
            and state.scores.reading.remaining
            and _GROUPED_AT_ONCE < read < 2 * self._grouped
        ):
            return
        self._grouped, self._at, attempts = read, 0, self._attempts()
        causes = find_causes(attempts, self._other_runs.get(state.run, []))
        self.fill(causes, lambda cause: _group_of(cause) == before)
        if len(state.workspace.runs) > 1 and not state.scores.reading.remaining and not is_recount:
            spoilt_tasks = {one.key.id for one in attempts if one.diagnosis.mistakes}
            start_job(self, "other runs", self._ask_other_runs, spoilt_tasks)
        spoilt = counted(sum(len(cause.attempts) for cause in self.items), "attempt")
        title = f"Why {spoilt} may be wrong" if self.shows_doubts else f"Why {spoilt} went wrong"
        self.border_title = Text(title)
        self.border_subtitle = Text(one_line(f"filter: {state.filter.query}") if state.filter.query else "")

    async def _ask_other_runs(self, tasks: set[str]) -> None:
        run = self.state.run
        self._other_runs = {run: await in_thread(_diagnose_others, self.state.workspace, run, tasks)}
        self.redraw(Changed.ALL, is_recount=True)

    def when_empty(self) -> str:
        if self.state.scores.reading.remaining:
            return "None so far; the diagnoses go on."
        return f"No listed attempt is {'unsure' if self.shows_doubts else 'wrong'}."

    def line(self, n: int, width: int) -> Text:
        cause, palette = self.items[n], self.palette
        count, colour = len(cause.attempts), palette.weak if self.shows_doubts else palette.bad
        head = Text.assemble(
            (f"{count:>5,} ", f"bold {colour}"),
            bar(count / len(self.items[0].attempts), _BAR_WIDTH, palette, colour),
            f" {cause.kind.replace('-', ' '):<13}",
        )
        outcomes = Text.assemble(
            (f" {cause.failed:,} failed" if cause.failed else "", palette.muted),
            (f" {cause.passed:,} passed" if cause.passed else "", palette.suspect),
            (" gold in doubt" if cause.contested else "", palette.suspect),
            " ",
        )
        place = Text.assemble(
            (one_line(short_name(cause.tool or "")), "bold"), " ", one_line(cause.path or "")
        )
        room = min(70, width - 1 - head.cell_len - outcomes.cell_len)
        return self.marked(Text.assemble(head, fitted(place, room), outcomes), n, width)

    def _attempts(self) -> list[DiagnosedAttempt]:
        """With doubts shown, an unsure attempt's first doubt is grouped as a first mistake would be."""
        attempts = []
        for key in self.state.keys:
            if (overview := self.state.scores.overviews.get(key)) and (diagnosis := overview.diagnosis):
                if self.shows_doubts:
                    diagnosis = replace(diagnosis, mistakes=() if diagnosis.mistakes else diagnosis.doubts)
                attempts.append(DiagnosedAttempt(key, diagnosis, overview.passed))
        return attempts


class AttemptList(ItemList[DiagnosedAttempt]):
    """The attempts that the selected cause spoils."""

    _group: object = None

    def show(self, cause: Cause | None) -> None:
        self._at, self._group = self._at if _group_of(cause) == self._group else 0, _group_of(cause)
        self.fill(cause.attempts if cause else ())
        self._id_width = min(30, max((len(str(one.key)) for one in self.items), default=0))
        self.border_title = Text(counted(self.count(), "attempt"))

    def line(self, n: int, width: int) -> Text:
        attempt = self.items[n]
        name = fitted(one_line(str(attempt.key)), self._id_width, "bold")
        passed = (" (it passed)" if attempt.passed else "", self.palette.suspect)
        return self.marked(
            Text.assemble(name, passed, "  ", one_line(attempt.diagnosis.mistakes[0].summary)), n, width
        )


class CausesScreen(FullScreen):
    """The causes, the attempts of the selected one, and the selected attempt's first mistake in full."""

    AUTO_FOCUS = "CauseList"
    DEFAULT_CSS = """
    CausesScreen CauseList { height: 3fr; }
    CausesScreen AttemptList { height: 2fr; }
    CausesScreen > Static { height: 6; padding: 0 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("enter", "enter", "mistakes.open", "Go to the attempts, then open one", "open"),
        Binding("tab", "app.focus_next", "other list"),
        key_binding(
            "b",
            "doubts",
            "mistakes.cosmetic",
            "Switch between the wrong and the unsure attempts",
            "wrong or unsure",
        ),
        Binding("escape,q", "dismiss", "back", key_display="esc", id="mistakes.close"),
    ]

    def body(self) -> ComposeResult:
        return CauseList(), AttemptList(), Static()

    def on_screen_resume(self) -> None:
        self.query_one(CauseList).follow(Changed.LIST)

    def on_item_list_moved(self, message: ItemList.Moved) -> None:
        cause, attempts = self.query_one(CauseList).selected, self.query_one(AttemptList)
        if message.source is not attempts:
            attempts.show(cause)
            return
        lines = [Text(remark, self.palette.suspect) for remark in (cause.remarks if cause else ())]
        if attempt := attempts.selected:
            lines.append(Text(one_line(attempt.diagnosis.mistakes[0].message, 2000)))
        self.query_one(Static).update(Text("\n").join(lines), layout=False)

    def action_doubts(self) -> None:
        causes = self.query_one(CauseList)
        causes.shows_doubts = not causes.shows_doubts
        causes.redraw(Changed.ALL)

    def action_enter(self) -> None:
        attempts = self.query_one(AttemptList)
        if not attempts.has_focus:
            self.set_focus(attempts)
        elif (attempt := attempts.selected) and attempt.key in self.state.summaries:
            self.state.open(attempt.key)
            self.dismiss()
