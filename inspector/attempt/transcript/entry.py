"""One item of a transcript: a turn, a call, a result, a mistake or a note."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from inspector.attempt.transcript.usage import NO_USAGE, Usage
from inspector.attempt.transcript.value_text import LARGEST_UNPACKED, inline, outline, unpacked
from inspector.core.jsontext import pretty
from inspector.core.text.embedded_images import fold_images
from inspector.core.text.safe_text import counted

EntryKind = Literal[
    "summary",
    "system",
    "user",
    "agent",
    "reasoning",
    "call",
    "result",
    "reply",
    "check",
    "change",
    "mistake",
    "note",
]

_PREVIEW = 8_000
_LONGEST_ON_ONE_LINE = 160
_SLOW_FROM = 100_000
_RESULT_PREVIEW = 1_000
_MOST_PREVIEWED_VALUES = 5_000


@dataclass(eq=False)
class TranscriptEntry:
    """One item of a transcript. Its texts are made on first use, so that a long transcript opens at once."""

    kind: EntryKind
    content: Any
    """A call's arguments; for any other kind, a text."""
    label: str = ""
    """What stands in the margin: a role, or a call's number."""
    title: str = ""
    """What stands before the content, such as a call's tool."""
    call: int | None = None
    """The index of the call that it belongs to, on the transcript's own side."""
    gold_call: int | None = None
    """For a call that the model never made, the index of the gold's."""
    turn: int | None = None
    """For a message, its index in `turns_of(trajectory)`."""
    depth: int = 0
    """How many subagents deep it is."""
    is_bad: bool = False
    """A failed call or check, or a mistake that makes the attempt wrong."""
    is_harmless: bool = False
    """A call beyond the gold's that only looks something up or writes a working file."""
    usage: Usage = NO_USAGE
    images: tuple[str, ...] = ()
    """Paths or data URIs of the images that came with a turn."""
    marked: tuple[str, ...] = ()
    """Wrong values, to be highlighted where they occur in the text."""
    leads_to: "TranscriptEntry | None" = None
    """The entry that a mistake or a note refers to."""
    # Not `cached_property`: in Python 3.11, a thread that fills one entry's would block all other entries.
    _text: str | None = field(default=None, init=False, repr=False)
    _unpacked: Any = field(default=None, init=False, repr=False)

    @property
    def original(self) -> str:
        """The content exactly, for copying."""
        return self.content if isinstance(self.content, str) else pretty(self.content)

    @property
    def is_slow(self) -> bool:
        """Whether `text` is yet to be made, and that would hold up a key."""
        return self._text is None and self.size > _SLOW_FROM

    @property
    def size(self) -> int:
        """The length of the content, or of the longest text among a call's arguments."""
        values = self.content.values() if isinstance(self.content, dict) else [self.content]
        return max((len(value) for value in values if isinstance(value, str)), default=0)

    @property
    def is_structured(self) -> bool:
        """Whether `text` or `preview` has been made from keys and values."""
        return not isinstance(self._unpacked, str | None)

    @property
    def text(self) -> str:
        """The title and all the content, laid out for reading. This is what a search looks through."""
        if self._text is None:
            self._text = self._laid_out()
        return self._text

    @cached_property
    def preview(self) -> str:
        """The start of the text, in as few lines as stay readable. It ends in `…` where it is cut."""
        length = _RESULT_PREVIEW if self.kind == "result" else _PREVIEW
        # Parsing takes time for each value, and next to none for the long string of an image.
        is_quick = (
            not self.is_slow
            or self.kind != "result"
            or self.content.count(",", 0, LARGEST_UNPACKED) < _MOST_PREVIEWED_VALUES
        )
        value = self._value if is_quick else self.content
        if isinstance(value, str):
            text = self._titled(fold_images(value[:LARGEST_UNPACKED])[: 2 * length], self._gap)
        elif "\n" in (short := inline(value, length)) and self.kind == "call" and not self.is_slow:
            text = self.text
        else:
            text = self._titled(short.replace("\n", "↵"), "  ")
        return text if len(text) <= length else f"{text[:length]}…"

    @cached_property
    def extent(self) -> str:
        """How long it is, in words: `18 lines` or `2.4 MB`."""
        if self.size >= 1_000_000:
            return f"{self.size / 1e6:,.1f} MB"
        if self.size > _SLOW_FROM or (self.kind == "result" and not isinstance(self._value, str)):
            return f"{self.size / 1e3:,.1f} kB"
        lines = self.text.count("\n") + 1
        has_short_lines = lines > max(2, len(self.text) / _LONGEST_ON_ONE_LINE)
        return counted(lines, "line") if has_short_lines else counted(len(self.text), "character")

    @property
    def _value(self) -> Any:
        if self._unpacked is None:
            is_empty = self.content is None or self.content == {}
            self._unpacked = (
                "" if is_empty else unpacked(self.content) if self.kind == "result" else self.content
            )
        return self._unpacked

    @property
    def _gap(self) -> str:
        return "\n" if self.kind in ("check", "change") else "  "

    def _laid_out(self) -> str:
        if isinstance(self._value, str):
            return self._titled(fold_images(self._value), self._gap)
        short = inline(self._value, _LONGEST_ON_ONE_LINE)
        if len(short) <= _LONGEST_ON_ONE_LINE and "\n" not in short:
            return self._titled(short, "  ")
        return self._titled(outline(self._value), "\n")

    def _titled(self, text: str, gap: str) -> str:
        text = text.lstrip("\r\n").rstrip()
        return f"{self.title}{gap}{text}" if self.title and text else self.title or text
