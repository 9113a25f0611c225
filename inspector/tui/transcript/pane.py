"""The open task's transcript: it shares the cursor with the lanes, folds, and searches."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.message import Message

from inspector.attempt.rows import LaneRow
from inspector.attempt.text.long_texts import LongText
from inspector.attempt.transcript.entry import TranscriptEntry
from inspector.attempt.transcript.lines import EntryPainter
from inspector.attempt.transcript.search import TextMatch
from inspector.attempt.transcript.transcript import Transcript
from inspector.core.text import signs
from inspector.core.trajectory import Side
from inspector.images.gallery import gallery_of
from inspector.tui.background import in_thread, start_job
from inspector.tui.state.app_state import Changed
from inspector.tui.state.task_loader import LintedTask
from inspector.tui.transcript.finder import TranscriptFinder
from inspector.tui.transcript.images import InlineImages
from inspector.tui.transcript.page import LinePlace, PageBookmark, TranscriptPage
from inspector.tui.transcript.page_view import PageView
from inspector.tui.transcript.source import TranscriptSource, source_of
from inspector.tui.widgets.key_binding import key_binding, palette_action

_IMAGE_COLUMNS, _IMAGE_LINES = 64, 12
_MOST_BAR_MARKS = 200
_QUICK_ENTRIES, _QUICK_CHARACTERS = 300, 500_000
_Prepared = tuple[Transcript, InlineImages, TranscriptPage]


class TranscriptPane(PageView):
    """The whole attempt on one page."""

    FOLLOWS = Changed.TASK | Changed.CURSOR | Changed.LIST
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding(
            "n",
            "match(1)",
            "transcript.next_match",
            "Go to the next match, in this task or a later one",
            "next match",
        ),
        key_binding("N", "match(-1)", "transcript.previous_match", "Go to the previous match"),
        key_binding(
            "enter,space",
            "open",
            "transcript.fold",
            "Unfold or fold; on a mistake, go to its source",
            "unfold",
        ),
        palette_action("fold_all", "transcript.fold_all", "Unfold or fold everything"),
        key_binding("full_stop", "call(1)", "transcript.next_call", "Go to the next call"),
        key_binding("comma", "call(-1)", "transcript.previous_call", "Go to the previous call"),
        key_binding(
            "s",
            "side",
            "transcript.side",
            "Switch between the model's transcript and the gold's",
            "other side",
        ),
        key_binding(
            "i", "image", "transcript.image", "Fill the screen with the selected entry's image", "image"
        ),
        palette_action("copy", "transcript.copy", "Copy the selected entry as it is stored"),
        key_binding(
            "o", "read", "transcript.read", "Read or save the selected entry, or the whole transcript"
        ),
        Binding("escape", "end_search", show=False),
    ]

    class StatusChanged(Message):
        """The line under the transcript has something else to say."""

        def __init__(self, status: Text) -> None:
            super().__init__()
            self.status = status

    def __init__(self) -> None:
        super().__init__()
        self.transcript: Transcript | None = None
        self._source: TranscriptSource | None = None
        self._side: Side = "model"
        self._images: InlineImages | None = None
        self._cursor = LaneRow()
        self._is_untouched = True
        """Whether the page is still where the task opened."""
        self._marked: dict[int, bool] = {}
        self._status = Text()

    @cached_property
    def finder(self) -> TranscriptFinder:
        return TranscriptFinder(self, self.state, self.repaint, self._show_match)

    def redraw(self, changed: Changed) -> None:
        sought = self.page.painter.sought if self.page else None
        if Changed.TASK in changed and (source := self._source_of(self.state.task)) != self._source:
            self._load(source)
        elif self.page and sought != self.finder.pattern:
            self.finder.search(self.page, 0)
        self._lay_out()
        if self.state.cursor_was_chosen and self.state.cursor != self._cursor:
            self._reveal_cursor()
        self._cursor = self.state.cursor
        self.repaint()

    def draw_ahead(self, task: LintedTask) -> None:
        if not (ahead := self._pages_ahead(task)):
            ahead.append(prepared := self._prepare(self._source_of(task)))
            transcript, images, page = prepared
            if _is_quick(transcript):
                self._fit(page, images, transcript.side)
                page.reveal(*transcript.first_mistake() or (0, 0))
                for line in map(page.line, page.in_view()):
                    if isinstance(line, Text):
                        self.text_strip(line)

    def on_resize(self) -> None:
        self._lay_out()
        self._go_to_start()
        self.repaint(wholly=True)

    def seek(self, phrase: str, start: PageBookmark | None = None) -> None:
        """Looks for a phrase from the bookmark on. An empty one ends the search."""
        if self.page:
            self.finder.typed = phrase
            self.page.show_match(None)
            if start:
                self.page.go_back(start)
            self.finder.search(self.page, self.page.selected if phrase else None)
            self._lay_out()
            self.moved()
            self.refresh_bindings()

    def passages(self) -> list[LongText]:
        """The selected entry if the pane has the focus, and the whole transcript."""
        if self.page is None or self.transcript is None:
            return []
        entry = self.page.entries[self.page.selected]
        name = " ".join(filter(None, (entry.kind, entry.label if entry.kind == "call" else "")))
        own = LongText(name, self.transcript.side, lambda: entry.original, is_json=entry.kind == "call")
        whole = LongText("transcript", self.transcript.side, self.transcript.as_text)
        return [own, whole] if self.has_focus else [whole]

    def moved(self) -> None:
        self._is_untouched = False
        if self.page and self.transcript:
            task, half = self.state.task, self.transcript.row_of(self.page.entries[self.page.selected])
            row = task.rows[task.row_of(half)] if half and task.rows else None
            if half and row and _holds(row, half) and not _holds(self.state.cursor, half):
                self._cursor = row
                self.state.select(row)
        self.repaint()

    def clicked(self, place: LinePlace, was_selected: bool) -> None:
        if self.page and self.page.is_image(place):
            self.action_image()
        elif was_selected:
            self.action_open()

    def bar_marks(self) -> dict[int, str]:
        palette, matches = self.palette, self.finder.matches
        found = {match.entry: palette.gold for match in matches[:: 1 + len(matches) // _MOST_BAR_MARKS]}
        return found | {n: palette.bad if is_bad else palette.weak for n, is_bad in self._marked.items()}

    def repaint(self, wholly: bool = False) -> None:
        super().repaint(wholly)
        if self.page and self._images:
            self._images.load(sorted({place.entry for place in self.page.in_view()}))
        status = self.finder.status(self.palette)
        if self._side == "gold" and len(self.state.task.sides) > 1:
            status = Text.assemble(("The gold's transcript  ", self.palette.gold), status)
        if status != self._status:
            self._status = status
            self.post_message(self.StatusChanged(status))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """A key that has nothing to do here keeps the meaning that it has on the screen."""
        return {
            "match": bool(self.finder.phrases if self.state.run else self.finder.typed),
            "end_search": bool(self.finder.typed),
            "side": len(self.state.task.sides) > 1,
            "image": bool(self.page and self._images and self.page.selected in self._images.pictures),
        }.get(action, True)

    def action_end_search(self) -> None:
        self.seek("")

    def action_match(self, by: int) -> None:
        if self.page:
            self.finder.step(self.page, by)

    def action_open(self) -> None:
        if (page := self.page) is None:
            return
        number, entry = page.selected, page.entries[page.selected]
        is_unfolded = number in page.unfolded
        if entry.leads_to:
            target = page.entries.index(entry.leads_to)
            self._when_ready([entry.leads_to], partial(page.reveal_unfolded, target))
        elif is_unfolded or page.is_foldable(number):
            self._when_ready([entry], partial(page.fold, number, is_unfolded))
        elif self.check_action("image", ()):
            self.action_image()

    def action_fold_all(self) -> None:
        if page := self.page:
            self._when_ready(
                page.entries, partial(page.fold_all, len(page.unfolded) > len(page.entries) // 2)
            )

    def action_call(self, by: int) -> None:
        if (page := self.page) and self.transcript:
            ahead = range(page.selected + by, len(page.entries) if by > 0 else -1, by)
            calls = (self.transcript.row_of(page.entries[n]) for n in ahead if page.entries[n].kind == "call")
            if (row := next(calls, None)) and (numbers := self.transcript.entries_at(row)):
                page.reveal(*numbers)
                self.moved()

    def action_side(self) -> None:
        self._side = "model" if self._side == "gold" else "gold"
        self.follow(Changed.TASK)

    def action_image(self) -> None:
        if self.page and self._images:
            first = self._images.pictures[self.page.selected][0]
            from inspector.tui.resources.picture import PictureView
            from inspector.tui.widgets.full_screen import FullScreenPane

            self.app.push_screen(FullScreenPane(PictureView(self.state.graphics, first=first)))

    def action_copy(self) -> None:
        from inspector.tui.dialogs.reader import copy_passages

        copy_passages(self.app, self.passages()[:1])

    def action_read(self) -> None:
        from inspector.tui.dialogs.reader import ReaderScreen

        self.app.push_screen(ReaderScreen(self.passages(), self.state.task.key))

    def _load(self, source: TranscriptSource) -> None:
        """A new version of the same attempt, as after an edit or in a growing file, keeps its place."""
        state, before = self.state, self.page
        is_same = self._source is not None and self._source.is_same_attempt(source)
        ahead = self._pages_ahead(state.task)
        transcript, images, page = ahead.pop() if ahead else self._prepare(source)
        self._source, self.transcript, self._images, self.page = source, transcript, images, page
        entries = transcript.entries
        marked = [n for n, one in enumerate(entries) if one.kind == "mistake" and one.label != signs.FOLLOWS]
        self._marked = {n: entries[n].is_bad for n in marked[:_MOST_BAR_MARKS]}
        if not _is_quick(transcript):
            start_job(self, "find images", self._find_images, images, transcript)
        self._is_untouched = self._is_untouched or not is_same
        self._lay_out()
        if before and not self._is_untouched:
            page.continue_from(before)
        self._go_to_start()
        self.finder.search(page, 0 if self._is_untouched and not state.cursor_was_chosen else None)

    def _source_of(self, task: LintedTask) -> TranscriptSource:
        return task.kept((source_of, self._side), lambda: source_of(self.state, task, self._side))

    def _pages_ahead(self, task: LintedTask) -> list[_Prepared]:
        """One or none. A page is used once, because it keeps its folds."""
        return task.kept((TranscriptPage, self._side), list)

    def _prepare(self, source: TranscriptSource) -> _Prepared:
        transcript = source.transcript()
        images = InlineImages(self, gallery_of(source.sides, self.state.workspace.roots), self._images_came)
        if _is_quick(transcript):
            images.find(transcript)
        return (
            transcript,
            images,
            TranscriptPage(transcript.entries, self._painter(source.side), 1, images.lines),
        )

    async def _find_images(self, images: InlineImages, transcript: Transcript) -> None:
        await in_thread(images.find, transcript)
        self._images_came()

    def _images_came(self) -> None:
        self._lay_out()
        self._go_to_start()
        self.repaint()

    def _painter(self, side: Side) -> EntryPainter:
        return EntryPainter(self.text_width, self.palette, side, self.finder.pattern, formats_markdown=True)

    def _lay_out(self) -> None:
        if self.page and self._images and self.transcript:
            self._fit(self.page, self._images, self.transcript.side)

    def _fit(self, page: TranscriptPage, images: InlineImages, side: Side) -> None:
        height = self.content_size.height
        cells = min(_IMAGE_COLUMNS, self.text_width - 8), max(3, min(_IMAGE_LINES, height // 3))
        images.resize(cells, self.palette)
        page.lay_out(self._painter(side), height)

    def _go_to_start(self) -> None:
        """An attempt opens on the chosen call, else on its first mistake, else at its beginning."""
        if self.page and self.transcript and self._is_untouched:
            self.page.go_to_end(-1)
            if self.state.cursor_was_chosen and self._reveal_cursor():
                return
            if numbers := self.transcript.first_mistake():
                self.page.reveal(*numbers)

    def _reveal_cursor(self) -> bool:
        if self.page is None or self.transcript is None:
            return False
        if numbers := self.transcript.entries_at(self.state.cursor):
            self.page.reveal(*numbers)
        return numbers is not None

    def _show_match(self, match: TextMatch) -> None:
        if self.page:
            self.page.show_match(match)
            self.moved()

    def _when_ready(self, entries: Sequence[TranscriptEntry], change: Callable[[], None]) -> None:
        """Changes the page once the entries have their texts. A huge one is made in the background."""

        async def later() -> None:
            await in_thread(lambda: [entry.text for entry in slow])
            change()
            self.moved()

        if slow := [entry for entry in entries if entry.is_slow]:
            start_job(self, "unfold", later)
        else:
            change()
            self.moved()


def _is_quick(transcript: Transcript) -> bool:
    entries = transcript.entries
    return len(entries) < _QUICK_ENTRIES and sum(one.size for one in entries) < _QUICK_CHARACTERS


def _holds(row: LaneRow, half: LaneRow) -> bool:
    """Whether the row has that call, or both are the reply's."""
    return half.calls().items() <= row.calls().items() if half.calls() else row == half
