"""Which lines of a transcript are in view, and which entry is selected.

A place is counted from its entry, not from the top of the page, so only the entries in view are laid out.
Opening, resizing and scrolling then cost the same for five calls as for 5,000, or for a result of 50 MB.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rich.text import Text
from textual.strip import Strip

from inspector.attempt.transcript.entry import TranscriptEntry
from inspector.attempt.transcript.lines import (
    EntryPainter,
    FoldedEntry,
    marked_pattern,
    piece_at,
    piece_count,
)
from inspector.attempt.transcript.search import TextMatch

Line = Text | Strip
"""A strip is a line of an image."""

_MOST_KEPT = 400
_HUGE_FROM = 50_000


class LinePlace(NamedTuple):
    """An entry, one of its pieces, and a line of that. An entry's images follow its last piece of text."""

    entry: int
    piece: int = 0
    line: int = 0


class PageBookmark(NamedTuple):
    """The line at the top and the selected entry, to come back to."""

    top: LinePlace
    selected: int


class TranscriptPage:
    """A window onto a transcript, with its folds and its selection.

    `image_lines` gives the lines that follow an entry's text.
    """

    def __init__(
        self,
        entries: Sequence[TranscriptEntry],
        painter: EntryPainter,
        height: int,
        image_lines: Callable[[int], Sequence[Line]] = lambda _: (),
    ) -> None:
        self.entries, self.painter, self.height = entries, painter, height
        self.top = LinePlace(0)
        self.selected = 0
        self.match: TextMatch | None = None
        self.unfolded: set[int] = set()
        self._opened_by_search: int | None = None
        self._image_lines = image_lines
        self._folded: dict[int, FoldedEntry] = {}
        self._pieces: dict[tuple[int, int], list[Text]] = {}
        self._huge = [n for n, one in enumerate(entries) if one.size > _HUGE_FROM]

    def lay_out(self, painter: EntryPainter, height: int) -> None:
        """Lays out anew, with the same text at the top."""
        if painter != self.painter:
            self._folded, self._pieces = {}, {}
        self.painter, self.height = painter, max(1, height)
        self.scroll(0)

    def in_view(self) -> list[LinePlace]:
        return list(islice(self._walk(self.top, 1), self.height))

    def line(self, place: LinePlace) -> Line:
        return self._lines(place.entry, place.piece)[place.line]

    def is_foldable(self, number: int) -> bool:
        return self._folded_entry(number).is_foldable

    def scroll(self, lines: int) -> None:
        """Stops where the last line is at the bottom."""
        self.top = self._moved(self._nearest(self.top), lines)
        self.top = self._moved(self.top, len(self.in_view()) - self.height)

    def scroll_to_share(self, share: float) -> None:
        """The inverse of `share_at`."""
        weights = self._weights()
        left = max(0.0, min(1.0, share)) * (len(self.entries) + sum(weights.values()) - len(weights))
        number = 0
        while number < len(self.entries) - 1 and left >= weights.get(number, 1):
            left, number = left - weights.get(number, 1), number + 1
        pieces = self._piece_count(number) * left / weights.get(number, 1)
        piece = min(int(pieces), self._piece_count(number) - 1)
        self.top = LinePlace(number, piece, int((pieces - piece) * len(self._lines(number, piece))))
        self.scroll(0)

    def share_at(self, place: LinePlace) -> float:
        """Roughly how far down the transcript a place is, from 0 to 1."""
        weights = self._weights()
        before = place.entry + sum(weight - 1 for number, weight in weights.items() if number < place.entry)
        pieces = place.piece + place.line / len(self._lines(*place[:2]))
        within = weights.get(place.entry, 1) * pieces / self._piece_count(place.entry)
        return (before + within) / (len(self.entries) + sum(weights.values()) - len(weights))

    def share_of(self, numbers: Iterable[int]) -> list[float]:
        """Like `share_at` for the start of each entry, without laying any out."""
        weights = self._weights()
        total = len(self.entries) + sum(weights.values()) - len(weights)
        return [(n + sum(weight - 1 for at, weight in weights.items() if at < n)) / total for n in numbers]

    @property
    def shows_all(self) -> bool:
        return self.top == LinePlace(0) and self.shows_end

    @property
    def shows_end(self) -> bool:
        last = self.in_view()[-1]
        return last.entry == len(self.entries) - 1 and last == self._last(last.entry)

    def is_image(self, place: LinePlace) -> bool:
        return place.piece == self._text_pieces(place.entry)

    def step(self, by: int) -> None:
        """Selects the next (1) or previous (-1) entry, after scrolling through what is hidden of this one."""
        shown = self.in_view()
        edge = self._last(self.selected) if by > 0 else LinePlace(self.selected)
        if not shown[0].entry <= self.selected <= shown[-1].entry:
            self.selected = shown[0 if by > 0 else -1].entry
        elif edge not in shown:
            self.scroll(by * max(1, self.height // 8))
        elif 0 <= self.selected + by < len(self.entries):
            self.selected += by
            self._bring_in(by)

    def turn(self, by: int) -> None:
        """Scrolls by a page, and keeps the selection in view."""
        before = self.top
        self.scroll(by * max(1, self.height - 1))
        shown = self.in_view()
        first, last = shown[0].entry, shown[-1].entry
        self.selected = max(first, min(last, self.selected)) if self.top != before else (first, last)[by > 0]

    def go_to_end(self, end: int) -> None:
        """The first line (-1) or the last (1)."""
        self.selected = len(self.entries) - 1 if end > 0 else 0
        self.top = self._last(self.selected) if end > 0 else LinePlace(0)
        self.scroll(0)

    def reveal(self, first: int, last: int) -> None:
        """Selects `first`. Unless it shows up to `last`, scrolls there, leaving room for what came before."""
        self.selected = first
        self.scroll(0)
        shown = self.in_view()
        if LinePlace(first) not in shown or self._last(last) not in shown:
            own = sum(one.entry <= last for one in islice(self._walk(LinePlace(first), 1), self.height))
            self.top = LinePlace(first)
            self.scroll(-(self.height - own) * 3 // 4)

    def bookmark(self) -> PageBookmark:
        return PageBookmark(self.top, self.selected)

    def go_back(self, bookmark: PageBookmark) -> None:
        """Also folds what a search has unfolded since."""
        if self._opened_by_search not in (None, bookmark.selected):
            self.fold(self._opened_by_search or 0, True)
        if max(bookmark.top.entry, bookmark.selected) < len(self.entries):
            self.top, self.selected = bookmark
            self.scroll(0)

    def fold(self, number: int, is_folded: bool) -> None:
        (self.unfolded.discard if is_folded else self.unfolded.add)(number)
        self._opened_by_search = None
        self.top = LinePlace(number) if self.top.entry == number else self.top
        self.scroll(0)

    def reveal_unfolded(self, number: int) -> None:
        """Selects and unfolds an entry, and scrolls to the first wrong value that is marked in it."""
        entry = self.entries[number]
        pattern = marked_pattern(entry)
        found = pattern.search(entry.text) if pattern else None
        self._fold_after_search(number)
        self._go_to_text(number, found.start() if found else 0)

    def continue_from(self, before: "TranscriptPage") -> None:
        """Takes the place and folds of an earlier version. One that was read to its end follows the end."""
        numbers = {name: number for number, name in enumerate(_names(self.entries))}
        new = [numbers.get(name) for name in _names(before.entries)]

        def nearest(old: int) -> int:
            return next((number for number in reversed(new[: old + 1]) if number is not None), 0)

        self.unfolded = {number for old in before.unfolded if (number := new[old]) is not None}
        self.top, self.selected = (
            before.top._replace(entry=nearest(before.top.entry)),
            nearest(before.selected),
        )
        self.scroll(0)
        if before.selected == len(before.entries) - 1 < len(self.entries) - 1 and before.shows_end:
            self.go_to_end(1)

    def fold_all(self, is_folded: bool) -> None:
        self.unfolded = set() if is_folded else set(range(len(self.entries)))
        self._opened_by_search = None
        self.top = LinePlace(self.top.entry)
        self.reveal(self.selected, self.selected)

    def show_match(self, match: TextMatch | None) -> None:
        """Selects and unfolds its entry, and scrolls to its line."""
        self.match, self._pieces = match, {}
        if match:
            self._fold_after_search(match.entry)
            self._go_to_text(match.entry, match.start)

    def _go_to_text(self, number: int, offset: int) -> None:
        entry, self.selected = self.entries[number], number
        place = LinePlace(number, piece_at(entry, offset), self.painter.line_at(entry, offset))
        if place not in self.in_view()[:-2]:
            self.top = place
            self.scroll(-(self.height // 3))

    def _fold_after_search(self, number: int) -> None:
        """Unfolds the entry, and folds the one that the match before it unfolded."""
        if self._opened_by_search not in (None, number):
            self.fold(self._opened_by_search or 0, True)
        if number not in self.unfolded:
            self.fold(number, False)
            self._opened_by_search = number

    def _bring_in(self, by: int) -> None:
        """Scrolls until the selected entry shows, or its near end does with half a page of it."""
        near = LinePlace(self.selected) if by > 0 else self._last(self.selected)
        own = [one for one in islice(self._walk(near, by), self.height // 2 + 1) if one.entry == near.entry]
        if own[-1] not in self.in_view():
            self.top = own[-1]
            self.scroll(1 - self.height if by > 0 else 0)

    def _weights(self) -> dict[int, int]:
        """For the scrollbar, an entry counts as one, and a huge unfolded one as its pieces."""
        return {number: self._text_pieces(number) for number in self._huge if number in self.unfolded}

    def _text_pieces(self, number: int) -> int:
        return piece_count(self.entries[number]) if number in self.unfolded else 1

    def _piece_count(self, number: int) -> int:
        return self._text_pieces(number) + bool(self._image_lines(number))

    def _folded_entry(self, number: int) -> FoldedEntry:
        if number not in self._folded:
            if len(self._folded) > _MOST_KEPT:
                self._folded.clear()
            self._folded[number] = self.painter.folded(self.entries[number])
        return self._folded[number]

    def _lines(self, number: int, piece: int) -> Sequence[Line]:
        if piece == self._text_pieces(number):
            return self._image_lines(number)
        if number not in self.unfolded:
            return self._folded_entry(number).lines
        if (number, piece) not in self._pieces:
            if len(self._pieces) > _MOST_KEPT:
                self._pieces.clear()
            match = range(*self.match[1:]) if self.match and self.match.entry == number else None
            self._pieces[number, piece] = self.painter.piece(self.entries[number], piece, match)
        return self._pieces[number, piece]

    def _last(self, number: int) -> LinePlace:
        piece = self._piece_count(number) - 1
        return LinePlace(number, piece, len(self._lines(number, piece)) - 1)

    def _nearest(self, place: LinePlace) -> LinePlace:
        """The place itself, unless its line is gone."""
        piece = min(place.piece, self._piece_count(place.entry) - 1)
        return LinePlace(place.entry, piece, min(place.line, len(self._lines(place.entry, piece)) - 1))

    def _moved(self, place: LinePlace, lines: int) -> LinePlace:
        *_, last = islice(self._walk(place, 1 if lines > 0 else -1), abs(lines) + 1)
        return last

    def _walk(self, start: LinePlace, by: int) -> Iterator[LinePlace]:
        """Every place from this one on, down (1) or up (-1)."""
        number, piece, line = self._nearest(start)
        while True:
            count = len(self._lines(number, piece))
            yield from (LinePlace(number, piece, n) for n in range(line, count if by > 0 else -1, by))
            piece += by
            if not 0 <= piece < self._piece_count(number):
                if not 0 <= (number := number + by) < len(self.entries):
                    return
                piece = 0 if by > 0 else self._piece_count(number) - 1
            line = 0 if by > 0 else len(self._lines(number, piece)) - 1


def _names(entries: Sequence[TranscriptEntry]) -> Iterator[tuple[object, ...]]:
    """For each entry, a name that it keeps when others are added."""
    seen: Counter[object] = Counter()
    for entry in entries:
        name = entry.kind if entry.turn is None else entry.turn, entry.call
        seen[name] += 1
        yield *name, seen[name]
