"""Changes to the gold as diffs."""

import difflib
from collections.abc import Iterator
from itertools import islice

from rich.text import Text

from inspector.core.jsontext import pretty
from inspector.core.text.credentials import substituted
from inspector.core.text.embedded_images import fold_images
from inspector.core.text.palette import Palette
from inspector.core.text.safe_text import one_line, visible
from inspector.gold.edits.change import RecordChange
from inspector.gold.history_secrets import true_secrets
from inspector.gold.json_style import parsed
from inspector.values.string_differences import changed_ranges

_CONTEXT = 2
_MOST_LINES = 400
_LONGEST_LINE = 300


def change_lines(change: RecordChange, palette: Palette) -> Iterator[Text]:
    yield Text(one_line(str(change.key)), f"bold {palette.gold}")
    if len(change.before) != len(change.after):
        yield Text(f"  {len(change.before)} records with this id become {len(change.after)}", palette.weak)
    for before, after in zip(change.before[::-1], change.after[::-1], strict=False):
        yield from diff_lines(before, after, palette)


def diff_lines(before: bytes, after: bytes, palette: Palette) -> Iterator[Text]:
    """The diff of two records, however the file lays them out. True secrets are not shown."""
    hidden = {secret: f"‹secret {n}›" for n, secret in enumerate(true_secrets((before,), (after,)), 1)}
    old, new = (pretty(substituted(parsed(text), hidden)).split("\n") for text in (before, after))
    lines = _diff(old, new, palette)
    yield from islice(lines, _MOST_LINES)
    if rest := sum(1 for _ in lines):
        yield Text(f"  … and {rest:,} more lines", palette.muted)


def _diff(old: list[str], new: list[str], palette: Palette) -> Iterator[Text]:
    # A comma that only follows from a new neighbour is no change.
    a, b = ([line.removesuffix(",") for line in lines] for lines in (old, new))
    for number, group in enumerate(difflib.SequenceMatcher(None, a, b).get_grouped_opcodes(_CONTEXT)):
        if number:
            yield Text("  …", palette.faint)
        shown = [line for _, i, j, k, m in group for line in old[i:j] + new[k:m]]
        indent = min(len(line) - len(line.lstrip()) for line in shown)
        for tag, i, j, k, m in group:
            lost, gained = ([fold_images(line[indent:]) for line in part] for part in (old[i:j], new[k:m]))
            if tag == "equal":
                yield from (Text(f"  {one_line(line, 100)}", palette.muted) for line in gained)
                continue
            ranges = (
                [changed_ranges(*both) for both in zip(lost, gained, strict=True)] if j - i == m - k else []
            )
            for side, (sign, lines, colour) in enumerate(
                (("-", lost, palette.bad), ("+", gained, palette.strong))
            ):
                for n, line in enumerate(lines):
                    yield _changed(sign, line, ranges[n][side] if ranges else [], colour)


def _changed(sign: str, line: str, ranges: list[tuple[int, int]], colour: str) -> Text:
    """A long line is shown from just before its first change."""
    at = max(0, ranges[0][0] - 40) if ranges and len(line) > _LONGEST_LINE else 0
    text, end = Text(f"{sign} {'…' if at else ''}", colour), at + _LONGEST_LINE
    for start, stop in [*ranges, (end, end)]:
        start, stop = min(start, end), min(stop, end)
        text.append(visible(line[at:start])).append(visible(line[start:stop]), "bold underline")
        at = stop
    return text.append("…" if end < len(line) else "")
