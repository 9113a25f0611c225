"""Reads a text of any size: page, search, copy and save."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.screen import Screen
from textual.strip import Strip
from textual.widgets import Input

from inspector.attempt.text.long_texts import LongText
from inspector.core.errors import InputError
from inspector.core.jsontext import encodable
from inspector.core.text.safe_text import counted, one_line, visible
from inspector.core.text.wrapping import wrapped
from inspector.core.trajectory import Key
from inspector.tui.desktop import save_text
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.key_bar import KeyBar
from inspector.tui.widgets.scrolling import Scrolling

PAGE = 40_000
# Terminals drop or cut much longer clipboard sequences.
_LONGEST_COPY = 700_000


def copy_passages(app: App[Any], passages: Sequence[LongText]) -> None:
    """Copies through the terminal (OSC 52), which also works over SSH."""
    texts = [passage.original() for passage in passages]
    if len(texts) > 1:
        texts = [f"# {passage.title}\n{text}" for passage, text in zip(passages, texts, strict=True)]
    if len(text := "\n\n".join(texts)) > _LONGEST_COPY:
        app.notify(
            "That is too long for a terminal's clipboard. Open it with o, and save it with ctrl+s.",
            severity="warning",
        )
    else:
        app.copy_to_clipboard(encodable(text))
        app.notify(f"Copied {counted(len(text), 'character')}.")


class Page(Scrolling, can_focus=True):
    """One page of the text, wrapped to the width."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", show=False),
        Binding("k", "scroll_up", show=False),
        Binding("g", "scroll_home", show=False),
        Binding("G", "scroll_end", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._text, self._found = "", range(0)
        self._lines: list[Text] = []

    def redraw(self, changed: Changed) -> None:
        self.refresh()

    def show(self, text: str, found: range = range(0)) -> None:
        """`found` is a part of the text to highlight and scroll to."""
        self._text, self._found = text, found
        self.on_resize()

    def on_resize(self) -> None:
        text, found, width = self._text, self._found, max(8, self.content_region.width - 1)
        before, hit = visible(text[: found.start]), visible(text[found.start : found.stop])
        shown = before + hit + visible(text[found.stop :])
        self._lines, target = [], 0
        for start, end, indent in wrapped(shown, width):
            line, first = Text(shown[start:end]), len(before) - start
            if hit and first < end - start and first + len(hit) > 0:
                line.stylize(f"bold reverse {self.palette.gold}", max(0, first), first + len(hit))
                target = len(self._lines)
            line.pad_left(indent)
            self._lines.append(line)
        self.virtual_size = Size(0, len(self._lines))
        self.refresh()
        self.call_after_refresh(self.scroll_to, y=max(0, target - 3), animate=False)

    def render_line(self, y: int) -> Strip:
        n = y + self.scroll_offset.y
        return self.strip(
            self._lines[n] if n < len(self._lines) else Text(), self.scrollable_content_region.width
        )


class ReaderScreen(Screen[None]):
    """Shows images folded and JSON indented; copies and saves the text as it is stored."""

    AUTO_FOCUS = "Page"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "passage(1)", "next text", priority=True, id="reader.next_text"),
        Binding(
            "shift+tab", "passage(-1)", "previous text", show=False, priority=True, id="reader.previous_text"
        ),
        Binding("l,right", "turn(1)", "next page", id="reader.next_page"),
        Binding("h,left", "turn(-1)", "previous page", show=False, id="reader.previous_page"),
        Binding("slash", "ask('search')", "search", id="reader.search"),
        Binding("n", "find", "next match", id="reader.find_next"),
        Binding("y", "copy", "copy", id="reader.copy"),
        Binding("ctrl+s", "ask('save')", "save", id="reader.save"),
        Binding("escape,q", "back", "back", key_display="esc", id="reader.close"),
    ]

    def __init__(self, passages: Sequence[LongText], key: Key) -> None:
        super().__init__()
        self._passages, self._key = passages, key
        self._number, self._page, self._after = 0, 0, 0
        self._text, self._sought, self._asking = "", "", ""

    @property
    def _pages(self) -> int:
        return max(1, -(-len(self._text) // PAGE))

    def compose(self) -> ComposeResult:
        yield Page()
        yield Input(compact=True)
        yield KeyBar()

    def on_mount(self) -> None:
        self.action_passage(0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        applies = {"passage": len(self._passages) > 1, "turn": self._pages > 1, "find": bool(self._sought)}
        return applies.get(action, True)

    def action_passage(self, by: int) -> None:
        self._number = (self._number + by) % len(self._passages)
        self._text, self._page = self._passages[self._number].readable(), 0
        self.action_turn(0)

    def action_turn(self, by: int) -> None:
        self._page = (self._page + by) % self._pages
        self._after = self._page * PAGE
        self._show(range(0))

    def action_ask(self, what: str) -> None:
        passage, field = self._passages[self._number], self.query_one(Input)
        name = re.sub(r"[^\w.-]+", "-", f"{self._key}-{passage.title}").strip(".-")[:120]
        self._asking, field.display, field.placeholder = what, True, what
        field.value = f"{name}.{'json' if passage.is_json else 'txt'}" if what == "save" else ""
        field.focus()

    def action_find(self) -> None:
        pattern = re.compile(re.escape(self._sought), re.IGNORECASE)
        if match := pattern.search(self._text, self._after) or pattern.search(self._text):
            self._page, self._after = match.start() // PAGE, match.end()
            self._show(range(match.start() - self._page * PAGE, match.end() - self._page * PAGE))
        else:
            self.notify(f"“{one_line(self._sought)}” is not in this text.", severity="warning", markup=False)

    def action_copy(self) -> None:
        copy_passages(self.app, [self._passages[self._number]])

    def action_back(self) -> None:
        if self._asking:
            self._asking, self.query_one(Input).display = "", False
            self.query_one(Page).focus()
        else:
            self.dismiss()

    def on_input_submitted(self, message: Input.Submitted) -> None:
        if self._asking == "save":
            try:
                path = save_text(self._passages[self._number].original(), message.value)
            except InputError as error:
                self.notify(one_line(str(error)), severity="error", markup=False)
                return
            self.notify(f"Saved as {one_line(str(path))}", markup=False)
        elif message.value:
            self._sought = message.value
            self.action_find()
        self.action_back()

    def _show(self, found: range) -> None:
        page, start = self.query_one(Page), self._page * PAGE
        others = f" ({self._number + 1} of {len(self._passages)})" if len(self._passages) > 1 else ""
        page.border_title = Text(one_line(f"{self._key} · {self._passages[self._number].title}{others}"))
        page.border_subtitle = f"page {self._page + 1:,} of {self._pages:,}" if self._pages > 1 else ""
        page.show(self._text[start : start + max(PAGE, found.stop)], found)
        self.refresh_bindings()
