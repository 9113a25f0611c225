"""Finds the differences that played no part in a similarity, because the encoder never saw them."""

from typing import Any, NamedTuple

from inspector.core.jsontext import Path, compact
from inspector.values.differences import Difference
from inspector.values.string_differences import changed_ranges


class EncodedArguments(NamedTuple):
    """A call's arguments, and how many characters of their text the encoder read if it cut them."""

    arguments: Any
    horizon: int | None


def mark_unseen(
    found: list[Difference], similarity: float, gold: EncodedArguments, model: EncodedArguments
) -> list[Difference]:
    """Says so in the note of each unseen difference, unless it is cosmetic."""
    if gold.horizon is None and model.horizon is None and similarity < 1:
        return found
    starts = [_starts(side.arguments) if side.horizon is not None else {} for side in (gold, model)]

    def is_past_horizon(one: Difference) -> bool:
        reached = [0, 0]
        if one.kind == "text" and isinstance(one.gold, str):
            for n, (text, ranges) in enumerate(
                zip((one.gold, one.model), changed_ranges(one.gold, one.model), strict=True)
            ):
                reached[n] = len(compact(text[: ranges[-1][0]])) - 1 if ranges else -1
        return any(
            side.horizon is not None
            and path in start
            and within >= 0
            and start[path] + within >= side.horizon
            for side, start, path, within in zip(
                (gold, model), starts, (one.gold_path, one.model_path), reached, strict=True
            )
        )

    def marked(one: Difference) -> Difference:
        if one.is_cosmetic:
            return one
        if is_past_horizon(one):
            return one.replace(detail=f"{one.note}; past the encoder's token limit")
        if similarity >= 1:
            return one.replace(detail=f"{one.note}; the encoder cannot see it")
        return one

    return [marked(one) for one in found]


def _starts(arguments: Any) -> dict[Path | None, int]:
    """Where each value starts in the arguments' `compact` text."""
    starts: dict[Path | None, int] = {}

    def walk(value: Any, path: Path, at: int) -> int:
        starts[path] = at
        if not value or not isinstance(value, dict | list):
            return at + len(compact(value))
        # Each part follows one character, the opening bracket or a comma.
        if isinstance(value, dict):
            for key in sorted(value):
                at = walk(value[key], (*path, key), at + 1 + len(compact(key)) + 1)
        else:
            for n, item in enumerate(value):
                at = walk(item, (*path, n), at + 1)
        return at + 1

    walk(arguments, (), 0)
    return starts
