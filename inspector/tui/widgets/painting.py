"""Turns lines of text into what Textual paints, in a fraction of the time that Rich and Textual take."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from rich.segment import Segment
from rich.style import Style, StyleType
from rich.text import Text
from textual._styles_cache import StylesCache
from textual.color import Color
from textual.filter import LineFilter
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget


class LineStrip(Strip):
    """A strip that is freed as soon as it is unused. Textual's own puts itself into its cache of parts."""

    __slots__ = ()

    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        within = [cut for cut in cuts if cut <= self.cell_length]
        return [self] if within == [self.cell_length] else super().divide(within)

    def apply_filter(self, filter: LineFilter, background: Color) -> Strip:
        if (filtered := self._filter_cache.get((filter, background))) is None:
            filtered = LineStrip(filter.apply(self._segments, background), self.cell_length)
            self._filter_cache[filter, background] = filtered
        return filtered


class QuickEdges(StylesCache):
    """Puts a widget's border and padding around its lines. Textual works them out anew for each line.

    `bar` gives the segment, if any, that replaces the right edge of a line.
    """

    def __init__(self, bar: Callable[[int], Segment | None]) -> None:
        super().__init__()
        self._bar, self._rows = bar, range(0)
        self._edges: tuple[list[Segment], list[Segment]] | None = None

    def render_widget(self, widget: Widget, crop: Region) -> list[Strip]:
        self._widget, self._gutter, self._edges = widget, widget.styles.gutter, None
        self._rows = range(self._gutter.top, widget.outer_size.height - self._gutter.bottom)
        return super().render_widget(widget, crop)

    def render_line(self, styles: Any, y: int, size: Any, content_size: Any, *rest: Any) -> Strip:
        if y not in self._rows:
            return super().render_line(styles, y, size, content_size, *rest)
        top, right, _, left = self._gutter
        line = self._widget.render_line(y - top)
        if line.cell_length != content_size.width:
            line = line.adjust_cell_length(content_size.width, self._widget.rich_style)
        if not (left or right):
            return line
        if self._edges is None:
            without_text: tuple[Any, ...] = (*rest[:3], _no_line, *rest[4:])
            blank = super().render_line(styles, y, size, content_size, *without_text)
            self._edges = list(blank.crop(0, left)), list(blank.crop(size.width - right))
        start, end = self._edges
        if right and (bar := self._bar(y - top)):
            end = [*Segment.adjust_line_length(end, right - 1), bar]
        return LineStrip([*start, *line, *end], size.width)


class Unpainted(Widget):
    """A container that its children cover. Textual would compose its blank lines anew for each frame."""

    def render_lines(self, crop: Region) -> list[Strip]:
        return []


def _no_line(_y: int) -> Strip:
    return Strip([], 0)


def segments_of(text: Text, base: Style) -> list[Segment]:
    """Rich's own way to turn a line into segments takes a third of a repaint, in adding styles."""
    plain, spans = text.plain, text.spans
    edges = sorted({0, len(plain), *(min(at, len(plain)) for span in spans for at in span[:2])})
    place = {at: n for n, at in enumerate(edges)}
    layers: list[tuple[StyleType, ...]] = [(text.style,)] * len(edges)
    for start, end, style in spans:
        for n in range(place.get(start, len(edges)), place.get(end, len(edges))):
            layers[n] += (style,)
    pieces = zip(pairwise(edges), layers, strict=False)
    return [Segment(plain[start:end], combined(base, styles)) for (start, end), styles in pieces]


@lru_cache(maxsize=8192)
def combined(base: Style, styles: tuple[StyleType, ...]) -> Style:
    return Style.combine([base, *(Style.parse(one) if isinstance(one, str) else one for one in styles)])
