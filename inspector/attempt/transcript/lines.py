"""Draws a transcript's entries as lines of Rich text, folded or in full."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from rich.text import Span, Text

from inspector.attempt.transcript.entry import EntryKind, TranscriptEntry
from inspector.attempt.transcript.markdown import FormattedText, formatted
from inspector.attempt.transcript.value_text import KEY
from inspector.core.text import signs
from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import visible
from inspector.core.text.wrapping import wrapped
from inspector.core.trajectory import Side

_MARGIN = 8
_DEEPEST_INDENT = 6
_WIDEST_PROSE = 120
_PROSE: set[EntryKind] = {"system", "user", "agent", "reasoning", "reply"}
_FOLDED_LINES: dict[EntryKind, int] = {
    "system": 1,
    "result": 2,
    "reasoning": 4,
    "call": 5,
    "check": 20,
    "change": 20,
}
_OTHER_FOLDED_LINES = 40
_CONDENSED: set[EntryKind] = {"system", "result", "reasoning"}
_BLANK_LINES = re.compile(r"\n\s*\n")
# A long text is wrapped a piece at a time, so that only what is on screen costs anything.
_PIECE = 8_000


class FoldedEntry(NamedTuple):
    """The lines of an entry while it is folded."""

    lines: list[Text]
    is_foldable: bool
    """Whether unfolding would show anything else."""


def marked_pattern(entry: TranscriptEntry) -> re.Pattern[str] | None:
    """Matches the wrong values that are marked in the entry, as whole words and numbers."""
    values = "|".join(re.escape(visible(value)) for value in entry.marked)
    return re.compile(rf"(?<!\w)(?<!\d\.)(?:{values})(?!\w|\.\d)", re.IGNORECASE) if values else None


def piece_count(entry: TranscriptEntry) -> int:
    return max(1, len(entry.text) // _PIECE)


def piece_at(entry: TranscriptEntry, offset: int) -> int:
    """The piece that holds this place of the entry's text."""
    piece = min(offset // _PIECE, piece_count(entry) - 1)
    return piece - (offset < _piece_start(entry, piece))


def _piece_start(entry: TranscriptEntry, piece: int) -> int:
    """Pieces start at a line, or failing that at a word."""
    text, near = entry.text, piece * _PIECE
    if not 0 < piece < piece_count(entry):
        return len(text) if piece else 0
    return text.find("\n", near, near + _PIECE // 2) + 1 or text.find(" ", near, near + 80) + 1 or near


@dataclass(frozen=True)
class EntryPainter:
    """Draws entries of one side's transcript at one width, with the matches of `sought` highlighted."""

    width: int
    palette: Palette
    side: Side = "model"
    sought: re.Pattern[str] | None = None
    formats_markdown: bool = False

    def folded(self, entry: TranscriptEntry) -> FoldedEntry:
        # The gold's calls are what a reviewer has come to read.
        is_gold_call = self.side == "gold" and entry.kind == "call"
        most = _OTHER_FOLDED_LINES if is_gold_call else _FOLDED_LINES.get(entry.kind, _OTHER_FOLDED_LINES)
        text = _BLANK_LINES.sub("\n", entry.preview) if entry.kind in _CONDENSED else entry.preview
        start = text[: (most + 2) * self.width]
        lines = list(islice(self._body(entry, start, True, is_dim=entry.kind == "result"), most + 2))
        # Hiding a single line would save nothing worth a key.
        if is_cut := len(lines) > most + 1 or len(start) < len(text):
            del lines[most:]
            size = Text(f"… {entry.extent}", f"italic {self.palette.step}")
            lines[-1].rstrip()
            lines[-1].truncate(max(0, self._room(entry) - size.cell_len - 1))
            lines[-1] = Text.assemble(lines[-1], " ", size)
        is_foldable = is_cut or entry.is_slow or entry.text != text
        return FoldedEntry(self._framed(entry, lines, True, True), is_foldable)

    def piece(self, entry: TranscriptEntry, piece: int, match: range | None = None) -> list[Text]:
        """One piece of the unfolded entry. `match` is the part of its text that the search is at."""
        start, end = _piece_start(entry, piece), _piece_start(entry, piece + 1)
        text, spans = entry.text[start:end].removesuffix("\n"), []
        if match and match.start < end and match.stop > start:
            ends = (len(visible(text[: max(0, at - start)])) for at in (match.start, match.stop))
            spans = [Span(next(ends), next(ends), f"bold not dim reverse {self.palette.gold}")]
        lines = list(self._body(entry, text, piece == 0, more=spans))
        return self._framed(entry, lines, piece == 0, piece == piece_count(entry) - 1)

    def line_at(self, entry: TranscriptEntry, offset: int) -> int:
        """The line, within its piece, that shows this place of the entry's text."""
        piece = piece_at(entry, offset)
        start, end = _piece_start(entry, piece), _piece_start(entry, piece + 1)
        place = len(visible(entry.text[start:offset]))
        shown = self._formatted(entry, visible(entry.text[start:end]))
        return sum(first <= shown.place(place) for first, _, _ in wrapped(shown.text, self._room(entry))) - 1

    def in_full(self, entry: TranscriptEntry) -> Iterator[Text]:
        for piece in range(piece_count(entry)):
            yield from self.piece(entry, piece)

    def margin(self, entry: TranscriptEntry, label: str = "") -> Text:
        """What stands left of the entry's text: a rule for each level of subagents, and the label."""
        margin = Text("   │" * min(entry.depth, _DEEPEST_INDENT, self.width // 16), self.palette.step)
        return Text.assemble(margin, (f"{label:>{_MARGIN - 1}} ", f"bold {self._colour(entry)}"))

    def _room(self, entry: TranscriptEntry) -> int:
        room = max(8, self.width - self.margin(entry, entry.label).cell_len)
        return min(room, _WIDEST_PROSE) if entry.kind in _PROSE else room

    def _colour(self, entry: TranscriptEntry) -> str:
        palette = self.palette
        if entry.is_bad:
            return palette.bad
        if entry.kind in ("call", "agent", "reply") and not entry.is_harmless:
            return palette.side(self.side)
        return {
            "user": palette.step,
            "mistake": palette.weak,
            "check": palette.text,
            "change": palette.step,
        }.get(entry.kind, palette.muted)

    def _body(
        self,
        entry: TranscriptEntry,
        text: str,
        is_first: bool,
        is_dim: bool = False,
        more: Iterable[Span] = (),
    ) -> Iterator[Text]:
        shown = self._formatted(entry, text := visible(text))
        text, spans = (
            shown.text,
            [*shown.spans, *map(shown.moved, (*self._spans(entry, text, is_first), *more))],
        )
        style = self._style(entry, is_dim)
        for start, end, indent in wrapped(text, self._room(entry)):
            shift = indent - start
            own = [
                Span(max(span.start, start) + shift, min(span.end, end) + shift, span.style)
                for span in spans
                if span.start < end and span.end > start
            ]
            yield Text(" " * indent + text[start:end], style, spans=own)

    def _formatted(self, entry: TranscriptEntry, text: str) -> FormattedText:
        is_prose = self.formats_markdown and entry.kind in _PROSE
        return formatted(text, self.palette) if is_prose else FormattedText(text, [], [])

    def _style(self, entry: TranscriptEntry, is_dim: bool) -> str:
        if entry.kind == "mistake":
            return self.palette.muted if entry.label == signs.FOLLOWS else self._colour(entry)
        if entry.kind in ("reasoning", "note"):
            return f"italic {self.palette.muted}"
        return self.palette.muted if is_dim or entry.kind == "summary" else ""

    def _spans(self, entry: TranscriptEntry, text: str, is_first: bool) -> Iterator[Span]:
        palette = self.palette
        if entry.is_structured:
            yield from (Span(*key.span(1), palette.muted) for key in KEY.finditer(text))
        if entry.kind == "change":
            for line in re.finditer(r"(?m)^([+-]).*", text):
                yield Span(*line.span(), palette.strong if line[1] == "+" else palette.bad)
        if is_first and entry.title:
            yield Span(0, len(visible(entry.title)), f"bold {self._colour(entry)}")
        if marked := marked_pattern(entry):
            yield from (
                Span(*found.span(), f"bold underline {palette.bad}") for found in marked.finditer(text)
            )
        if self.sought:
            for found in self.sought.finditer(text):
                yield Span(*found.span(), f"bold underline {palette.gold}")

    def _framed(self, entry: TranscriptEntry, lines: list[Text], is_first: bool, is_last: bool) -> list[Text]:
        """The lines with the margin on their left, and the entry's usage on the right where it has room."""
        first = self.margin(entry, entry.label)
        other = self.margin(entry, " " * len(entry.label))
        framed = [Text.assemble(other if n or not is_first else first, line) for n, line in enumerate(lines)]
        if is_last and (usage := str(entry.usage)):
            needed = len(usage) + 2
            line = next((one for one in (framed[0], framed[-1]) if one.cell_len + needed <= self.width), None)
            if line is None:
                framed.append(line := other.copy())
            line.append(usage.rjust(self.width - line.cell_len), self.palette.muted)
        return framed
