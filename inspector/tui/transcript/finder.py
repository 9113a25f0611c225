"""A search in the open transcript, which goes on through the other listed tasks."""

import re
from bisect import bisect_left
from collections.abc import Callable

from rich.text import Text
from textual.dom import DOMNode

from inspector.attempt.transcript.entry import TranscriptEntry
from inspector.attempt.transcript.search import TextMatch, find_in_record, matches_in, pattern_of
from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Key, Side
from inspector.tui.background import cancel_job, checkpoint, in_thread, start_job
from inspector.tui.state.app_state import AppState
from inspector.tui.transcript.page import TranscriptPage

_JOB = "find"


class TranscriptFinder:
    """The phrase that is sought, its matches in the open transcript, and which of them is current.

    Without a typed phrase, it looks for the words of the task list's filter. `changed` asks for a repaint,
    and `found` to show a match.
    """

    def __init__(
        self,
        owner: DOMNode,
        state: AppState,
        changed: Callable[[], object],
        found: Callable[[TextMatch], object],
    ) -> None:
        self._owner, self._state, self._changed, self._found = owner, state, changed, found
        self.typed = ""
        self.matches: list[TextMatch] = []
        self._at: int | None = None
        self._remark = ""
        self._arrives_at_end = False
        self._left: Key | None = None
        """The attempt that the search has just moved on from."""
        self._led_to: Key | None = None
        self._prompts: dict[tuple[tuple[str, ...], str], Key] = {}
        """For the phrases and a system prompt that has them, the attempt in which it was first found."""

    @property
    def phrases(self) -> tuple[str, ...]:
        return (self.typed,) if self.typed.strip() else self._state.filter.phrases

    @property
    def pattern(self) -> re.Pattern[str] | None:
        return pattern_of(*self.phrases)

    def search(self, page: TranscriptPage, from_entry: int | None) -> None:
        """Finds the matches anew, and shows the first from that entry on. With None, the page stays."""
        at_end, self._arrives_at_end = self._arrives_at_end, False
        self.matches, self._at, self._remark = [], None, "searching…"
        if pattern := self.pattern:
            start_job(self._owner, _JOB, self._search, page, pattern, from_entry, at_end)
        else:
            cancel_job(self._owner, _JOB)

    def step(self, page: TranscriptPage, by: int) -> None:
        """Goes to the next (1) or previous (-1) match from the selection on, in this task or another."""
        if self._remark == "searching…":
            return
        self._left = None
        if self._at is not None and self.matches[self._at].entry == page.selected:
            to = self._at + by
        else:
            to = bisect_left(self.matches, (page.selected + (by < 0),)) - (by < 0)
        if 0 <= to < len(self.matches):
            self._show(to)
        else:
            self._remark = "searching…"
            start_job(self._owner, _JOB, self._search_other_tasks, page.painter.side, by)
            self._changed()

    def status(self, palette: Palette) -> Text:
        """`“refund” 2 of 5`. Empty while nothing is sought."""
        if not self.phrases:
            return Text()
        count = f"{len(self.matches):,} here" if self.matches else "not in this task"
        count = count if self._at is None else f"{self._at + 1:,} of {len(self.matches):,}"
        words = (
            self._remark if self._remark == "searching…" else " · ".join(filter(None, (count, self._remark)))
        )
        if self._left and (key := self._state.task.key) == self._led_to:
            words += (
                f" · moved to {'trial ' + str(key.trial) if key.id == self._left.id else 'task ' + str(key)}"
            )
        sought = " ".join(f"“{one_line(phrase, 40)}”" for phrase in self.phrases)
        return Text.assemble((sought, f"bold {palette.gold}"), f" {one_line(words, 200)}")

    async def _search(
        self, page: TranscriptPage, pattern: re.Pattern[str], from_entry: int | None, at_end: bool
    ) -> None:
        key, found = (
            self._state.task.key,
            await in_thread(lambda: [*matches_in(page.entries, pattern, checkpoint)]),
        )
        self.matches = [
            one for one in found if self._is_new(key, page.entries[one.entry]) or key != self._led_to
        ]
        self._remark = ""
        if self.matches and from_entry is not None:
            self._show((-1 if at_end else bisect_left(self.matches, (from_entry,))) % len(self.matches))
        self._changed()

    async def _search_other_tasks(self, side: Side, by: int) -> None:
        state, phrases = self._state, self.phrases
        file = state.workspace.gold if side == "gold" and state.workspace.gold else state.listed_file
        at = state.position()
        others = state.keys if at is None else state.keys[at + 1 :] + state.keys[:at]

        def has_match(key: Key) -> bool:
            own = file.key_for(key)
            found = (match for one in phrases if own for match in find_in_record(file, own, one, checkpoint))
            return any(self._is_new(key, entry) for entry, _ in found)

        key = await in_thread(lambda: next(filter(has_match, others[::by]), None))
        if key:
            self._arrives_at_end, self._left, self._led_to = by < 0, state.task.key, key
            state.open(key)
        elif self.matches:
            self._show(0 if by > 0 else len(self.matches) - 1)
        if not key:
            self._remark = "in no other listed task" if others else ""
            self._changed()

    def _is_new(self, key: Key, entry: TranscriptEntry) -> bool:
        """A system prompt that attempts share counts in one of them only."""
        return entry.kind != "system" or self._prompts.setdefault((self.phrases, entry.content), key) == key

    def _show(self, number: int) -> None:
        self._at, self._remark = number, ""
        self._found(self.matches[number])
