"""Counts what a reader met in a log and could not place, so that no call is lost in silence."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from inspector.core.text.credentials import masked
from inspector.core.text.patterns import lazy_pattern
from inspector.core.text.safe_text import counted
from inspector.formats.fields import as_text, text_at

MAY_HIDE_CALLS = "calls may be missing"
"""How a remark ends if a gate that measures calls must not pass the file."""

_MOST_WARNINGS = 10
_EXAMPLE_LENGTH = 120
# Parts that hold a file, a source or a marker, and never a call.
_PASSIVE_PART = lazy_pattern(
    r"(input_|output_)?(audio|video|file|document|image|data|blob|uri|binary)([-_](url|file))?"
    r"|search_result|container_upload|cache_?point|step-start|source(-\w+)?|citations?|compaction",
    re.IGNORECASE,
)
_CALL_WORD = lazy_pattern(
    r"tool|function|call|action|invo[ck]|command|^args$|^arguments$|^input$", re.IGNORECASE
)


class UnreadInput:
    """A file's results without a call, and its parts, messages and events of unknown kinds."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], str] = {}

    def add(self, noun: str, remark: str, example: Any) -> None:
        """The warning reads "3 `noun`s `remark`, such as `example`"."""
        self._counts[noun, remark] += 1
        if (noun, remark) not in self._examples:
            text = " ".join(masked(as_text(example)[:2000]).split())
            self._examples[noun, remark] = (
                text[:_EXAMPLE_LENGTH] + "…" * (len(text) > _EXAMPLE_LENGTH) or "(empty)"
            )

    def part(self, part: Any) -> None:
        """A part of a message that the reader does not know."""
        kind = text_at(part, "type", "kind") or (next(iter(part), "") if isinstance(part, dict) else "")
        if part and not _PASSIVE_PART.fullmatch(kind):
            self.add("part", f"of the unknown kind `{kind[:40]}` not read; calls may be missing", part)

    def event(self, kind: str, event: Any) -> None:
        """A line or item that the reader does not know. It counts only if it could hold a call."""
        if _CALL_WORD.search(kind) or could_hold_call(event):
            self.add("event", f"of the unknown kind `{kind[:40]}` not read; calls may be missing", event)

    def omissions(self, path: Path) -> list[str]:
        """The warnings about input that may have held a call."""
        return [self._warning(path, *kind) for kind in self._counts if kind[1].endswith(MAY_HIDE_CALLS)]

    def warnings(self, path: Path) -> list[str]:
        found = [self._warning(path, *kind) for kind, _ in self._counts.most_common(_MOST_WARNINGS)]
        if (more := len(self._counts) - _MOST_WARNINGS) > 0:
            found.append(f"{path}: {counted(more, 'more kind')} of input not read.")
        return found

    def _warning(self, path: Path, noun: str, remark: str) -> str:
        count, example = self._counts[noun, remark], self._examples[noun, remark]
        return f"{path}: {counted(count, noun)} {remark}. For example: {example}"


def could_hold_call(value: Any) -> bool:
    """Whether, at any depth, a field that holds something or a `type` is named like a call."""
    pending = [value]
    while pending:
        if isinstance(value := pending.pop(), list):
            pending += value
        elif isinstance(value, dict):
            names = [name for name, inner in value.items() if inner and isinstance(inner, str | list | dict)]
            if any(map(_CALL_WORD.search, [*names, text_at(value, "type")[:100]])):
                return True
            pending += value.values()
    return False
