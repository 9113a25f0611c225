"""Small pieces of text that many views share."""

from collections.abc import Iterable
from typing import Any

from rich.style import Style
from rich.text import Text

from inspector.core.jsontext import compact
from inspector.core.text import signs
from inspector.core.text.embedded_images import fold_images
from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import one_line

_SCANNED = 4_000_000


def severity_sign(severities: Iterable[str], palette: Palette) -> Text:
    """The sign of the gravest of some lint findings; a space for none."""
    if "error" in (found := set(severities)):
        return Text(signs.LINT_ERROR, palette.bad)
    return Text(signs.WARNING, palette.weak) if found else Text(" ")


def fitted(text: Text | str, width: int, style: str | Style = "") -> Text:
    """Exactly `width` cells wide: padded, or cut with an ellipsis."""
    result = Text(text, style) if isinstance(text, str) else text.copy()
    if width <= 0:
        return Text()
    result.truncate(width, overflow="ellipsis", pad=True)
    return result


def bar(value: float, width: int, palette: Palette, colour: str = "") -> Text:
    halves = round(max(0.0, min(1.0, value)) * width * 2)
    filled = "━" * (halves // 2) + "╸" * (halves % 2)
    return Text.assemble(
        (filled, colour or palette.score(value)), ("─" * (width - len(filled)), palette.faint)
    )


def bracket(groups: list[Any], n: int) -> str:
    """The piece of a bracket that joins neighbouring rows of one group. None is no group."""
    above = groups[n] is not None and n > 0 and groups[n - 1] == groups[n]
    below = groups[n] is not None and n + 1 < len(groups) and groups[n + 1] == groups[n]
    return "│" if above and below else "└" if above else "┌" if below else " "


def value_text(value: Any) -> str:
    """A value as JSON spells it, but with a string's characters unescaped and its images folded."""
    return f'"{fold_images(value[:_SCANNED])}"' if isinstance(value, str) else fold_images(compact(value))


def is_file_path(value: Any) -> bool:
    """Whether it looks like the path of a file, whose name alone would do in a summary."""
    return isinstance(value, str) and "/" in value and " " not in value and "." in value[-5:]


def encoder_mark(encoder: str, palette: Palette) -> Text:
    """A label for scores from any encoder other than the paper's. Empty for the paper's."""
    if encoder in ("", "all-MiniLM-L6-v2"):
        return Text()
    return Text.assemble((f" {one_line(encoder, 30)} ", f"bold reverse {palette.weak}"))
