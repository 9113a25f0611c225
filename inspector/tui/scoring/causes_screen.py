"""The listed attempts, grouped by their first mistakes or by their flags."""

from dataclasses import replace
from typing import ClassVar, Literal, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from inspector.core.text.pieces import bar, fitted
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Key, short_name
from inspector.diagnosis.causes import Cause, FlagGroup, find_causes, group_flags
from inspector.diagnosis.results import DiagnosedAttempt
from inspector.formats.agent_setup import have_one_model, setup_of
from inspector.formats.run import Run
from inspector.tui.background import checkpoint, in_thread, start_job
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.full_screen import FullScreen
from inspector.tui.widgets.key_binding import key_binding
from inspector.tui.widgets.line_list import ItemList
from inspector.workspace.workspace import Workspace

_GROUPED_AT_ONCE = 500
_BAR_WIDTH = 10


_Listing = Literal["wrong", "unsure", "flagged"]


class _ListedAttempt(NamedTuple):
    key: Key
    passed: bool | None
    summary: str
    message: str


class _Group(NamedTuple):
    """A cause, or a kind of flag at one tool."""

    kind: str
    tool: str | None
    path: str | None
    attempts: list[_ListedAttempt]
    cause: Cause | None = None


def _of_cause(cause: Cause) -> _Group:
    members = [
        _ListedAttempt(key, passed, found.mistakes[0].summary, found.mistakes[0].message)
        for key, found, passed in cause.attempts
    ]
    return _Group(cause.kind, cause.tool, cause.path, members, cause)


def _of_flags(group: FlagGroup) -> _Group:
    members = [_ListedAttempt(key, None, flag.message, flag.message) for key, flag in group.flags.items()]
    return _Group(group.kind, group.tool, None, members)


def _group_of(group: _Group | None) -> object:
    return group and (group.kind, group.tool, group.path)


def _diagnose_others(workspace: Workspace, own: Run | None, tasks: set[str]) -> list[list[DiagnosedAttempt]]:
    if have_one_model([setup_of(run, ()) for run in workspace.runs]):
        return []
    runs = []
    for run in (run for run in workspace.runs if run is not own):
        attempts = []
        for key in (key for key in workspace.shared_keys(run) if key.id in tasks):
            checkpoint()
            attempts += workspace.diagnose_all(run, [key])
        runs.append(attempts)
    return runs


class CauseList(ItemList[_Group]):
    """The causes, the costliest first. It follows the diagnoses as they come in, and keeps its place."""

    FOLLOWS = Changed.LIST

    def __init__(self) -> None:
        super().__init__()
        self._chosen: _Listing | None = None
        self._grouped = 0
        self._other_runs: dict[Run | None, list[list[DiagnosedAttempt]]] = {}
        """For the run in view, what the other runs did at its spoilt tasks."""

    @property
    def listings(self) -> list[_Listing]:
        """What the run has to list. Without gold, rules or a passing trial, that is only its flags."""
        totals = self.state.scores.totals
        found: list[_Listing] = (
            ["wrong", "unsure"] if self.state.compares or any(totals.statuses.values()) else []
        )
        return [*found, "flagged"] if totals.troubled or not found else found

    @property
    def listing(self) -> _Listing:
        return self._chosen if self._chosen and self._chosen in self.listings else self.listings[0]

    def show_next_listing(self) -> None:
        listings = self.listings
        self._chosen = listings[(listings.index(self.listing) + 1) % len(listings)]
        self.redraw(Changed.ALL)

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
        if self.listing == "flagged":
            groups = [*map(_of_flags, group_flags(attempts))]
        else:
            groups = [*map(_of_cause, find_causes(attempts, self._other_runs.get(state.run, [])))]
        self._kind_width = max([12, *(len(group.kind) for group in groups)])
        self.fill(groups, lambda group: _group_of(group) == before)
        if len(state.workspace.runs) > 1 and not state.scores.reading.remaining and not is_recount:
            spoilt_tasks = {one.key.id for one in attempts if one.diagnosis.mistakes}
            start_job(self, "other runs", self._ask_other_runs, spoilt_tasks)
        count = len({one.key for group in groups for one in group.attempts})
        why = {"wrong": "went wrong", "unsure": "may be wrong", "flagged": "may be worth a look"}[
            self.listing
        ]
        self.border_title = Text(f"Why {counted(count, 'attempt')} {why}")
        self.border_subtitle = Text(one_line(f"filter: {state.filter.query}") if state.filter.query else "")

    async def _ask_other_runs(self, tasks: set[str]) -> None:
        run = self.state.run
        self._other_runs = {run: await in_thread(_diagnose_others, self.state.workspace, run, tasks)}
        self.redraw(Changed.ALL, is_recount=True)

    def when_empty(self) -> str:
        if self.state.scores.reading.remaining:
            return "None so far; the diagnoses go on."
        return f"No listed attempt is {self.listing}."

    def line(self, n: int, width: int) -> Text:
        group, palette = self.items[n], self.palette
        count, colour = len(group.attempts), palette.bad if self.listing == "wrong" else palette.weak
        head = Text.assemble(
            (f"{count:>5,} ", f"bold {colour}"),
            bar(count / len(self.items[0].attempts), _BAR_WIDTH, palette, colour),
            f" {group.kind.replace('-', ' '):<{self._kind_width}} ",
        )
        outcomes = Text()
        if cause := group.cause:
            outcomes.append(f" {cause.failed:,} failed" if cause.failed else "", palette.muted)
            outcomes.append(f" {cause.passed:,} passed" if cause.passed else "", palette.suspect)
            outcomes.append(" gold in doubt" if cause.contested else "", palette.suspect)
        outcomes.append(" ")
        place = Text.assemble(
            (one_line(short_name(group.tool or "")), "bold"), " ", one_line(group.path or "")
        )
        room = min(70, width - 1 - head.cell_len - outcomes.cell_len)
        return self.marked(Text.assemble(head, fitted(place, room), outcomes), n, width)

    def _attempts(self) -> list[DiagnosedAttempt]:
        """With doubts shown, an unsure attempt's first doubt is grouped as a first mistake would be."""
        attempts, shows_doubts = [], self.listing == "unsure"
        for key in self.state.keys:
            if (overview := self.state.scores.overviews.get(key)) and (diagnosis := overview.diagnosis):
                if shows_doubts:
                    diagnosis = replace(diagnosis, mistakes=() if diagnosis.mistakes else diagnosis.doubts)
                attempts.append(DiagnosedAttempt(key, diagnosis, overview.passed))
        return attempts


class AttemptList(ItemList[_ListedAttempt]):
    """The attempts of the selected group."""

    _group: object = None

    def show(self, group: _Group | None) -> None:
        self._at, self._group = self._at if _group_of(group) == self._group else 0, _group_of(group)
        self.fill(group.attempts if group else ())
        self._id_width = min(30, max((len(str(one.key)) for one in self.items), default=0))
        self.border_title = Text(counted(self.count(), "attempt"))

    def line(self, n: int, width: int) -> Text:
        attempt = self.items[n]
        name = fitted(one_line(str(attempt.key)), self._id_width, "bold")
        passed = (" (it passed)" if attempt.passed else "", self.palette.suspect)
        return self.marked(Text.assemble(name, passed, "  ", one_line(attempt.summary)), n, width)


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
            "Switch between the wrong, the unsure and the flagged attempts",
            "wrong or unsure",
        ),
        Binding("escape,q", "dismiss", "back", key_display="esc", id="mistakes.close"),
    ]

    def body(self) -> ComposeResult:
        return CauseList(), AttemptList(), Static()

    def on_screen_resume(self) -> None:
        self.query_one(CauseList).follow(Changed.LIST)

    def on_item_list_moved(self, message: ItemList.Moved) -> None:
        group, attempts = self.query_one(CauseList).selected, self.query_one(AttemptList)
        if message.source is not attempts:
            attempts.show(group)
            return
        cause = group.cause if group else None
        lines = [Text(remark, self.palette.suspect) for remark in (cause.remarks if cause else ())]
        if attempt := attempts.selected:
            lines.append(Text(one_line(attempt.message, 2000)))
        self.query_one(Static).update(Text("\n").join(lines), layout=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "doubts":
            return any(len(causes.listings) > 1 for causes in self.query(CauseList))
        return super().check_action(action, parameters)

    def action_doubts(self) -> None:
        self.query_one(CauseList).show_next_listing()

    def action_enter(self) -> None:
        attempts = self.query_one(AttemptList)
        if not attempts.has_focus:
            self.set_focus(attempts)
        elif (attempt := attempts.selected) and attempt.key in self.state.summaries:
            self.state.open(attempt.key)
            self.dismiss()
