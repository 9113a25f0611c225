"""Draws two values that differ as Rich text, with the difference highlighted."""

from typing import Any

from rich.text import Text

from inspector.core.text.palette import Palette
from inspector.core.text.pieces import value_text
from inspector.core.text.safe_text import visible
from inspector.core.trajectory import SIDES, Side
from inspector.values.differences import Difference
from inspector.values.string_differences import changed_ranges

_CONTEXT = 60


_LONGEST_VALUE = 600


def value_pair(one: Difference, palette: Palette, context: int = _CONTEXT) -> tuple[Text, Text]:
    """Both values, with the changed words of strings highlighted and long agreeing stretches cut."""
    texts = value_text(one.gold), value_text(one.model)
    absent = Text("absent", f"italic {palette.muted}")
    if one.gold_path is None or one.model_path is None:
        value = short_value(one.model if one.gold_path is None else one.gold, palette.text)
        return (absent, value) if one.gold_path is None else (value, absent)
    ranges = changed_ranges(*texts)
    if not (isinstance(one.gold, str) and isinstance(one.model, str)):
        ranges = [(0, len(texts[0]))], [(0, len(texts[1]))]
    gold, model = (
        _highlighted(text, changed, side, palette, context)
        for text, changed, side in zip(texts, ranges, SIDES, strict=True)
    )
    return gold, model


def _highlighted(
    text: str, changed: list[tuple[int, int]], side: Side, palette: Palette, context: int
) -> Text:
    result, at = Text(), 0
    for start, end in [*changed, (len(text), len(text))]:
        between = text[at:start]
        if len(between) > 2 * context + 10:
            between = f"{between[:context]} … {between[-context:]}"
        result.append(visible(between))
        mark = len(result)
        result.append(visible(text[start : min(end, start + _LONGEST_VALUE)]), f"bold {palette.side(side)}")
        result.stylize(palette.wash(palette.side(side), 0.16), mark)
        if len(result) > _LONGEST_VALUE:
            return result[:_LONGEST_VALUE].append("…")
        at = end
    return result


def short_value(value: Any, style: str) -> Text:
    text = value_text(value)
    return Text(visible(text[:_LONGEST_VALUE]) + ("…" if len(text) > _LONGEST_VALUE else ""), style)
