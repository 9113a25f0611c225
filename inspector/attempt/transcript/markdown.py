"""Turns a turn's Markdown into styles. Nothing in it becomes a link or an action, and no word is dropped.

A Markdown parser would not say where each character went, which the search's highlights need.
"""

import re
from bisect import bisect_left
from typing import NamedTuple

from rich.text import Span

from inspector.core.text.palette import Palette

_MARKUP = re.compile(
    r"^ *```[\w+-]* *\n(?P<block>(?s:.*?))\n *``` *$"
    r"|`(?P<code>[^`\n]+)`"
    r"|^(?P<heading>#{1,6} +)(?=\S)"
    r"|(?<![\w*/])\*\*(?=[^\s/])(?P<bold>[^\n]{1,300}?)(?<=\S)\*\*(?![\w*])"
    r"|(?<![\w*/])\*(?=[^\W\d])(?P<italic>[^*\n]{1,300})(?<![\s/])\*(?![\w*])"
    r"|!?\[(?P<link>[^\[\]\n]{1,300})\](?P<address>\((?:https?:|mailto:|\.{0,2}/)[^()\s]*\))"
    r"|^ *(?P<bullet>[-*]) (?=\S)",
    re.MULTILINE,
)


class FormattedText(NamedTuple):
    """A text without its markup, its styles, and the places in the original that were left out."""

    text: str
    spans: list[Span]
    dropped: list[int]

    def place(self, offset: int) -> int:
        """Where a place of the original is in the text."""
        return offset - bisect_left(self.dropped, offset)

    def moved(self, span: Span) -> Span:
        return Span(self.place(span.start), self.place(span.end), span.style)


def formatted(source: str, palette: Palette) -> FormattedText:
    styles = {
        "block": palette.step,
        "code": palette.step,
        "bold": "bold",
        "italic": "italic",
        "link": "underline",
    }
    characters, spans = list(source), list[Span]()

    def read(start: int, end: int) -> None:
        for found in _MARKUP.finditer(source, start, end):
            if found["bullet"]:
                characters[found.start("bullet")] = "•"
                continue
            kind = next(name for name, text in found.groupdict().items() if text is not None)
            first, last = found.span(kind)
            if kind == "heading":
                first = last
                spans.append(Span(last, source.find("\n", last) % (len(source) + 1), "bold underline"))
            else:
                spans.append(Span(first, last, styles[kind]))
            characters[found.start() : first] = [""] * (first - found.start())
            if kind == "link":
                characters[last] = " "
                spans.append(Span(*found.span("address"), palette.muted))
            else:
                characters[last : found.end()] = [""] * (found.end() - last)
            if kind == "bold":
                read(first, last)

    read(0, len(source))
    plain = FormattedText("".join(characters), [], [n for n, one in enumerate(characters) if not one])
    return plain._replace(spans=[*map(plain.moved, spans)])
