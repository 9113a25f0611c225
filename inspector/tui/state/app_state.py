"""The one owner of the app's state: the open files, the list, the open task and the cursor."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from enum import Flag, auto
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from textual.dom import DOMNode

from inspector.align.alignment import Alignment, Thresholds
from inspector.api.filtering import KnownTasks
from inspector.api.review_session import ReviewSession
from inspector.api.task_overview import ReadingRequest
from inspector.api.task_result import ScoringRequest
from inspector.attempt.rows import LaneRow
from inspector.core.errors import InputError, InspectorError, ServiceError
from inspector.core.settings import with_current_judges
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Key
from inspector.diagnosis.questions import Question
from inspector.formats.run import Run
from inspector.tui.graphics import Graphics
from inspector.tui.notices import BugCaught
from inspector.tui.state.live_lint import LiveLint
from inspector.tui.state.live_scores import LiveScores
from inspector.tui.state.open_files import OpenFiles
from inspector.tui.state.run_search import RunSearch
from inspector.tui.state.task_listing import QUEUE, SortedFilter, TaskListing
from inspector.tui.state.task_loader import LintedTask, TaskInputs, TaskLoader
from inspector.tui.state.undo import UndoableAction
from inspector.workspace.annotations.answers import StoredAnswer
from inspector.workspace.annotations.entries import Annotation
from inspector.workspace.workspace import Workspace

if TYPE_CHECKING:
    from inspector.gold.edits.change import Edit, Revision
    from inspector.judge.requests import RequestCounts

_TROUBLE = {"wrong", "unsure", "failed"}

_TASKS_SEARCHED_FOR_CALLS = 200


class Changed(Flag):
    """What needs drawing again."""

    CURSOR = auto()
    TASK = auto()
    LIST = auto()
    STATUS = auto()
    ALL = CURSOR | TASK | LIST | STATUS


class AppState(OpenFiles):
    """The app's state. Every change goes through a method here, on the screen's thread, and is announced.

    `owner` runs the background jobs.
    """

    def __init__(
        self,
        owner: DOMNode,
        announce: Callable[[Changed], object],
        workspace: Workspace,
        thresholds: Thresholds,
        first: Key | None,
        reviews: ReviewSession,
        graphics: Graphics | None,
        lexical_fallback: bool,
        use_processes: bool,
    ) -> None:
        super().__init__(workspace, reviews, LiveLint(owner, self._linted))
        self._run_number = next((n for n, run in enumerate(workspace.runs) if first in run.summaries), 0)
        self.thresholds, self.graphics = thresholds, graphics
        self.scores = LiveScores(
            owner,
            self._diagnosed,
            self._scored,
            self._reading_failed,
            self._scoring_failed,
            partial(self.warn, "worker"),
            use_processes,
        )
        self.filter = SortedFilter()
        self.search = RunSearch(owner, self._search_progressed)
        self.by_step = False
        """Whether matrices are in step order."""
        self._owner, self._announce, self._lexical_fallback = owner, announce, lexical_fallback
        self._stale = Changed(0)
        """What `update_list` has to announce."""
        self._answers = self.workspace.answers
        """Those that the listed diagnoses have used."""
        self.loader = TaskLoader(owner)
        self.listing = TaskListing(self.summaries)
        self._places: dict[Key, int] | None = None
        """The list's order, once it holds: after the first change, or when all that it rests on is known."""
        if first is None:
            self._start_on_queue()
        self._chosen_key = first or self._first_unreviewed()
        """The trial to show in whichever run has it."""
        self._unchosen = None if first else (self._chosen_key, self.filter)
        """What the app opened on by itself, before the lint could tell the worst task."""
        self.task = self.loader.first_look(self._inputs(self._chosen_key))
        self.cursor = self.task.first_row
        self.cursor_was_chosen = False

    @property
    def keys(self) -> list[Key]:
        """The listed trials, filtered and in order."""
        return self.listing.keys

    @property
    def gold_key(self) -> Key:
        """The open task's key in the gold."""
        if (key := self.workspace.require_gold().key_for(self.task.key)) is None:
            raise InputError("the gold lacks this task.")
        return key

    def position(self) -> int | None:
        """The open task's place in the list, unless the filter hides it."""
        return None if self.listing.row_of(self.task.key) is None else self.keys.index(self.task.key)

    def leading_trial(self, trials: Sequence[Key]) -> Key:
        """The first of a task's trials that is not right, else the most flagged, else the first."""
        overviews = self.scores.overviews
        troubled = (key for key in trials if key in overviews and overviews[key].tags & _TROUBLE)
        return next(troubled, None) or max(
            trials, key=lambda key: overviews[key].trouble if key in overviews else 0
        )

    # Moving about

    @property
    def has_calls(self) -> bool:
        """Whether the open task or one of the files' first has a call. A question set has none."""
        firsts = (islice(file.summaries.values(), _TASKS_SEARCHED_FOR_CALLS) for file in self.workspace.files)
        return any(side.calls for side in self.task.sides.values()) or any(
            summary.calls for first in firsts for summary in first
        )

    def open(self, key: Key, cursor: LaneRow | None = None) -> None:
        self.task = self._load(key)
        self.cursor, self.cursor_was_chosen = cursor or self.task.first_row, cursor is not None
        self._chosen_key = key
        self.scores.hurry(self.task)
        # While keys come, the run's counts move on in their frames.
        self._announce(Changed.TASK | Changed.CURSOR | (self._stale & Changed.STATUS))
        self.loader.load_ahead(self._neighbours())

    def select(self, cursor: LaneRow) -> None:
        if cursor != self.cursor:
            self.cursor, self.cursor_was_chosen = cursor, True
            self._announce(Changed.CURSOR)

    def step_run(self, by: int = 1) -> None:
        self._run_number = (self._run_number + by) % len(self.workspace.runs)
        self.scores.keep_only(())
        self._places = None
        self.cursor_was_chosen = self.cursor_was_chosen and self.cursor.gold is not None
        self.cursor = LaneRow(self.cursor.gold, None)
        self._restart()

    def set_filter(self, task_filter: SortedFilter, sort_anew: bool = False) -> None:
        resorted = sort_anew or (task_filter.sort, task_filter.reverse) != (
            self.filter.sort,
            self.filter.reverse,
        )
        self.filter, self._places = task_filter, None if resorted else self._places
        self._list_tasks()
        self._announce(Changed.LIST | Changed.STATUS)
        if self.keys and (resorted or self.position() is None):
            self.open(self.keys[0])

    def set_thresholds(self, thresholds: Thresholds) -> None:
        self.thresholds = thresholds
        self._restart()

    def toggle_matrix_order(self) -> None:
        self.by_step = not self.by_step
        self._announce(Changed.TASK)

    # Changes that can be undone

    def revise(self, summary: str, revision: Revision, cursor: LaneRow | None = None) -> None:
        """Edits the open task's gold record."""
        from inspector.gold.edits.change import revise

        self.apply(revise(self.workspace.require_gold(), [self.gold_key], summary, revision), cursor)

    def apply(self, edit: Edit, cursor: LaneRow | None = None) -> None:
        """Edits the gold. `cursor` is where the selected call is afterwards."""
        if edit.changes:
            self.do(self._edit_action(edit), cursor)

    def annotate(self, summary: str, key: Key, file: Run, entry: Annotation, earlier: Annotation) -> None:
        """Stores a verdict, a waiver, a pin or an override. Undoing it stores the `earlier` one."""
        add, name = self.reviews.store(file).add, self.reviews.annotator
        self.do(UndoableAction(summary, key, partial(add, entry, name), partial(add, earlier, name)))

    def answer(self, questions: Sequence[Question], acceptable: bool | None) -> None:
        """Stores this annotator's answer to some of the diagnosis's questions. None takes an answer back."""
        log, name = self.workspace.answer_log, self.reviews.annotator
        lines = [
            StoredAnswer(id=one.id, answer="yes" if acceptable else "no", by=name, question=one.text)
            for one in questions
        ]
        if acceptable is None:
            counted = (log.answers[one.id] for one in questions)
            lines = [
                line.replace(answer=None, judge=one.is_judge)
                for line, one in zip(lines, counted, strict=True)
            ]
        earlier = [log.replaced_by(line) for line in lines]
        self.do(UndoableAction("an answer", None, partial(self._store, lines), partial(self._store, earlier)))

    def _store(self, lines: Sequence[StoredAnswer]) -> None:
        self.workspace.answer_log.add(lines)

    def do(self, action: UndoableAction, cursor: LaneRow | None = None) -> None:
        self._hold_order()
        action.do()
        self._undo.add(action)
        self.cursor, self.cursor_was_chosen = cursor or self.cursor, True
        self.refresh()

    def undo(self, redo: bool = False) -> UndoableAction:
        action = self._undo.step(redo)
        self.cursor_was_chosen = True
        self.refresh()
        key = action.key and self.listed_file.key_for(action.key)
        if key and key.id != self.task.key.id:
            self.open(key)
        return action

    # Keeping up with files and background work

    def start(self) -> None:
        """Starts what the first screen can do without: warnings, editing, scoring and linting."""
        before, self._file_warnings = self.workspace, self.workspace.warnings()
        self.open_editor()
        self._lint()
        is_undiagnosed = self.run is not None and self.task.diagnosis is None
        self._restart() if is_undiagnosed or self.workspace is not before else self._score()
        self._announce(Changed.STATUS)
        self.loader.load_ahead(self._neighbours())

    def refresh(self) -> None:
        """Shows the gold, the findings and the verdicts as they are now."""
        from inspector.gold.draft import changed_keys

        workspace, before, request = self.workspace, self.workspace.gold, self.scores.request
        self._take_edits()
        stale = self._take_answers()
        self._lint()
        after = self.workspace.gold
        if before and after and before is not after and len(before.entries) == len(after.entries):
            # Only the changed tasks are scored again, which keeps a large run quick.
            changed = {key.id for key in changed_keys(before, after)}
            trials = self.listed_file.positions
            stale = [*(key for task in sorted(changed) for key in trials.get(task, ())), *(stale or ())]
        elif request and before is after and request.rulings != (rulings := self._rulings):
            ruled = request.rulings.keys() | rulings.keys()
            stale = [*(key for key in ruled if key in self.summaries), *(stale or ())]
        elif before is not after:
            self._file_warnings = self.workspace.warnings()
            self._restart()
            return
        self._reload()
        if stale is not None:
            self._score(stale)
        if self.workspace is not workspace:
            self.scores.read_now(self.workspace, self.run, replace(self.task, findings=()))
        if self.filter.needs_results:
            self._list_tasks()
        self._announce(Changed.ALL)

    def use(self, workspace: Workspace) -> None:
        """Moves to a workspace whose files, settings or encoder changed. Unsaved edits come along."""
        if workspace.aligner is not self.workspace.aligner or not self.scores.can_align:
            self.scores.scoring.forget(list(self.scores.results))
        self._move_to(workspace)
        self._take_answers()
        self.scores.can_align = True
        self._warnings.pop("scoring", None)
        self._warnings.pop("reading", None)
        self._restart()

    def use_gold_copy(self, copy: Run) -> None:
        """Goes on with a native copy of a gold that cannot be edited."""
        self.use(replace(self.workspace, gold=copy, gold_origin="copied here"))

    def use_current_judges(self) -> None:
        """Takes in a judge that was added to the settings since they were read."""
        settings = with_current_judges(self.workspace.settings, self.listed_file.anchors[0])
        self.judges.problem = ""
        if settings != self.workspace.settings:
            self.use(replace(self.workspace, settings=settings))

    def use_whole(self, workspace: Workspace, unchosen: Key | None) -> None:
        """Moves on from a partly indexed workspace. If `unchosen` is still open, a review resumes."""
        self.use(workspace)
        if unchosen == self.task.key and (resumed := self._first_unreviewed()) != unchosen:
            self._unchosen = resumed, self.filter
            self.open(resumed)

    def warn(self, subject: str, message: str | None) -> None:
        """Sets or withdraws the one warning on a subject."""
        self._warnings.pop(subject, None)
        self._warnings |= {subject: message} if message else {}
        self._announce(Changed.STATUS)

    def show_judging(self, counts: RequestCounts | None) -> None:
        """A batch of judge requests has got this far, or has ended. The screen follows at its own pace."""
        self.judges.counts, self._stale = counts, Changed.LIST | Changed.STATUS
        if counts is None or not counts.answered:
            self.update_list()

    def update_list(self) -> None:
        """Brings the list and the totals up to date. That is slow, so results are gathered first."""
        stale, self._stale = self._stale, Changed(0)
        if stale and self.filter.needs_results:
            self._list_tasks()
            stale |= Changed.LIST
        if stale:
            self._announce(stale)

    def close(self) -> None:
        self.scores.close()
        if self.editor:
            self.editor.close()

    @property
    def _facts(self) -> KnownTasks:
        return KnownTasks(
            self.scores.overviews.get, self.scores.results.get, self.review_status, self.search.has
        )

    def _score(self, keys: list[Key] | None = None) -> None:
        """Has these tasks read and scored where they are not up to date; else all, the listed ones first."""
        workspace, run = self.workspace, self.run
        if not workspace.is_partial:
            scoring = (
                ScoringRequest(workspace, run, self.thresholds, self._rulings)
                if run and workspace.gold
                else None
            )
            self.scores.hurry(self.task)
            keys = list(dict.fromkeys([*self.keys, *self.summaries])) if keys is None else keys
            self.scores.start(ReadingRequest(workspace, run), scoring, keys)

    def _take_answers(self) -> list[Key] | None:
        """The attempts on which a new answer bears, whoever gave it. None if there is no new answer."""
        if self.workspace.answer_log.is_outdated() or self.workspace.answers != self._answers:
            # A copy reads the stored answers anew, and tells the open task that its diagnosis is old.
            self.workspace = replace(self.workspace)
        changed = {name for name, _ in self.workspace.answers.items() ^ self._answers.items()}
        if not changed:
            return None
        self._answers, overviews = self.workspace.answers, self.scores.reading.values
        keys = [key for key, one in overviews.items() if not changed.isdisjoint(one.asked)]
        results = self.scores.scoring.values
        results |= {key: replace(results[key], is_outdated=True) for key in keys if key in results}
        # Whether a tool only reads also bears on attempts that never asked.
        if any(name.startswith("reads-") for name in changed):
            keys = [*dict.fromkeys([*keys, *overviews])]
        overviews |= {key: overviews[key]._replace(content=b"") for key in keys}
        return keys

    def _diagnosed(self, keys: Collection[Key]) -> None:
        self._stale |= Changed.LIST
        self._scored(keys)

    def _scored(self, keys: Collection[Key]) -> None:
        self._stale |= Changed.STATUS
        key = self.task.key
        if key in keys and self.task.explanation is None and self._alignment(key):
            self._reload()
            self._announce(Changed.TASK | Changed.CURSOR | Changed.STATUS)
        if not self.scores.remaining:
            self.update_list()
        if not self.scores.remaining or any(one in keys for one in self._neighbour_keys()):
            self.loader.load_ahead(self._neighbours())

    def _reading_failed(self, error: Exception) -> None:
        """A bug in one task's diagnosis leaves the other tasks to go on."""
        if isinstance(error, InspectorError):
            self.scores.reading.give_up()
            self.warn("reading", str(error))
        else:
            self._owner.post_message(BugCaught(error))

    def _scoring_failed(self, error: Exception) -> None:
        """Goes on with the lexical encoder, or else without scores."""
        self.scores.scoring.give_up()
        notify = partial(self._owner.app.notify, timeout=10, markup=False)
        if isinstance(error, ServiceError) and self._lexical_fallback:
            self._lexical_fallback = False
            self.warn("encoder", str(error))
            self.use(self.workspace.with_encoder("lexical"))
            words = "No encoder, so scores are lexical and not the paper's. ctrl+p “warnings” says why."
            notify(words, severity="warning")
            return
        if isinstance(error, InspectorError):
            self.warn("scoring", str(error))
            notify(one_line(str(error), 600), severity="error")
        else:
            self._owner.post_message(BugCaught(error))
        self.scores.can_align = False
        self._announce(Changed.ALL)

    def _list_tasks(self) -> None:
        self.search.update(self.listed_file, self.filter.sought, self.task.key)
        if not (self.scores.remaining or self.workspace.is_partial):
            self._hold_order()
        self.listing = TaskListing(self.filter.keys(self.summaries, self._facts, self._places))

    def _hold_order(self) -> None:
        """A list that was sorted again after each fix would have "next" skip tasks."""
        if self._places is None and self.filter.sorts_by_results and self.is_linted:
            keys = replace(self.filter, query="").keys(self.summaries, self._facts)
            self._places = {key: n for n, key in enumerate(keys)}

    def _linted(self) -> None:
        """An annotator who has done nothing yet is taken to their worst task."""
        unchosen, self._unchosen = self._unchosen, None
        self.refresh()
        is_idle = not self.cursor_was_chosen and len(self._owner.app.screen_stack) == 1
        if is_idle and unchosen == (self.task.key, self.filter) and self.filter.sort == "worst":
            self.open(self._first_unreviewed())

    def _search_progressed(self) -> None:
        was_shown = self.position() is not None or not self.keys
        self._list_tasks()
        self._announce(Changed.LIST | Changed.STATUS)
        if self.keys and was_shown and self.position() is None:
            self.open(self.keys[0])

    def _restart(self) -> None:
        self.scores.keep_only(self.summaries)
        self._list_tasks()
        self._reload()
        self._score()
        self._announce(Changed.ALL)
        self.loader.load_ahead(self._neighbours())

    def _reload(self) -> None:
        """Opens the same task again, and keeps the cursor on its call where that still exists."""
        key = self.listed_file.key_for(self._chosen_key) or next(iter(self.keys or self.summaries))
        self._chosen_key = self._chosen_key if key.id == self._chosen_key.id else key
        same = key.id == self.task.key.id and self.cursor_was_chosen
        self.task = self._load(key)
        self.cursor = self.task.nearest(self.cursor) if same and self.task.rows else self.task.first_row

    def _load(self, key: Key) -> LintedTask:
        return self.loader.load(self._inputs(key))

    def _alignment(self, key: Key) -> Alignment | None:
        result = self.scores.results.get(key)
        return (
            result.alignment if result and result.content == self.workspace.content(self.run, key) else None
        )

    def _inputs(self, key: Key) -> TaskInputs:
        alignment, findings = self._alignment(key), self.review_status(key).findings
        rulings = tuple(self._rulings.get(key, ()))
        return TaskInputs(self.workspace, self.run, key, self.thresholds, alignment, findings, rulings)

    def _neighbours(self) -> Iterator[TaskInputs]:
        return map(self._inputs, self._neighbour_keys())

    def _neighbour_keys(self) -> Iterator[Key]:
        rows, at = self.listing.rows, self.listing.row_of(self.task.key)
        for n in () if at is None else (at + 1, at - 1):
            if 0 <= n < len(rows):
                yield self.leading_trial(rows[n])

    def _start_on_queue(self) -> None:
        """A member of a team starts with the tasks that are left for them, and a gold alone worst first."""
        file = self.reviewed_file
        is_in_team = self.reviews.has_review(file) and self.review_of(file).is_in_team
        if is_in_team and (left := QUEUE.keys(self.summaries, self._facts)):
            self.filter, self.listing = QUEUE, TaskListing(left)
        elif self.run is None:
            self.filter = SortedFilter(sort="worst")

    def _first_unreviewed(self) -> Key:
        """Where a review of one file was left off; else the first task."""
        left = (key for key in self.keys if self.review_status(key).is_left)
        return self.keys[0] if self.compares else next(left, self.keys[0])
