"""Breaks text into lines of a given width, without losing a character."""

from collections.abc import Iterator

from rich.cells import cell_len, chop_cells

from inspector.core.text.patterns import lazy_pattern

_INDENT = lazy_pattern(r" *(?:[-*•] |\d{1,2}\. )?")


def wrapped(text: str, width: int) -> Iterator[tuple[int, int, int]]:
    """For each line, its start and end in the text and how far to indent it.

    A line breaks after a space where it can, but not between a key and its value. What is left of a
    paragraph is indented like its first word.
    """
    start = 0
    for paragraph in text.split("\n"):
        end, indent = start + len(paragraph), 0
        is_narrow = paragraph.isascii() or cell_len(paragraph) == len(paragraph)
        while True:
            stop = min(end, start + width - indent)
            if not is_narrow:
                stop = start + len(next(filter(None, chop_cells(text[start:stop], width - indent)), ""))
            if stop >= end:
                break
            middle = start + (stop - start) // 2
            space = text.rfind(" ", middle, stop)
            if space > middle and text[space - 1] == ":" and (earlier := text.rfind(" ", middle, space)) >= 0:
                space = earlier
            stop = space + 1 if space >= 0 else max(stop, start + 1)
            yield start, stop, indent
            start, indent = stop, min(width // 2, len(_INDENT.findall(paragraph[:width])[0]))
        yield start, end, indent
        start = end + 1
