"""Finds the values of a tool's result again in later texts, however a number is written there."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from inspector.core.jsontext import Path, as_number, leaves
from inspector.core.text.embedded_images import fold_images
from inspector.core.text.patterns import lazy_pattern

Value = float | int | str
"""A number, or a text that is not one."""

_PLAIN_NUMBER = lazy_pattern(r"(?<![\w.])(?:\d+\.\d+(?!\.?\d)|(?<!\d[-:/])\d+(?![-:/.]\d|\w))")
_GROUPED_NUMBER = lazy_pattern(r"(?<![\w.,])\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!,?\d)")
_TOKEN = lazy_pattern(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!,?\d)|-?\w(?:[\w.@:/-]*\w)?")
_WORD = lazy_pattern(r"\w+")
_LONGEST_TEXT = 200
_SEARCHED = 40_000
_MOST_DECIMALS = 6
_MOST_TOKENS_COMPARED = 2_000
_MOST_TOKENS_IN_A_TEMPLATE = 30


class Mention(NamedTuple):
    """Where a text holds a value."""

    start: int
    end: int
    value: Value


def values_in(result: str) -> set[Value]:
    """The numbers, ids and short texts of a result, less those that a later text could hold by chance."""
    found: set[Value] = set()
    for path, leaf in _leaves(result).items():
        if isinstance(leaf, str):
            found.update(_value(token) for token in _TOKEN.findall(leaf) if re.search(r"\d", token))
        if path or not isinstance(leaf, str) or " " not in leaf.strip():
            found.add(_value(leaf))
    return {value for value in found if _is_telling(value, result)}


def changed_values(old: str, new: str) -> dict[Value, Value | None]:
    """The old result's values that the new one lacks, each with the one in its place if that is clear."""
    before, after = _leaves(old), _leaves(new)
    successors: dict[Value, set[Value]] = {}
    for path, was in before.items():
        if (now := after.get(path, was)) != was:
            successors.setdefault(_value(was), set()).add(_value(now))
            for token, successor in _changed_tokens(was, now):
                successors.setdefault(_value(token), set()).add(_value(successor))
    candidates = values_in(old) | {value for value in successors if _is_telling(value, old)}
    return {
        value: successors[value].pop() if len(successors.get(value, ())) == 1 else None
        for value in candidates - ValueFinder(candidates).held_by(new)
    }


class ValueFinder:
    """A set of values to look for. A number is also found rounded, with more zeros, or with separators."""

    def __init__(self, values: Iterable[Value] = ()) -> None:
        self._numbers: dict[tuple[int | None, float], Value] = {}
        self._texts: dict[str, set[str]] = {}
        self.add(values)

    def add(self, values: Iterable[Value]) -> None:
        for value in values:
            if not isinstance(value, str):
                self._numbers[None, value] = value
                for decimals in range(_MOST_DECIMALS + 1) if isinstance(value, float) else ():
                    # Fewer than three digits would be found by chance.
                    if abs(rounded := round(value, decimals)) * 10**decimals >= 100:
                        self._numbers.setdefault((decimals, rounded), value)
            elif word := _WORD.search(value):
                self._texts.setdefault(word[0], set()).add(value)

    def mentions(self, text: str) -> list[Mention]:
        """In order, and without overlaps: the longer of two wins."""
        kept: list[Mention] = []
        for one in sorted(self._all_mentions(text), key=lambda one: (one.start, -one.end)):
            if not kept or one.start >= kept[-1].end:
                kept.append(one)
        return kept

    def held_by(self, result: str) -> set[Value]:
        """Those of the values that a result or another text holds."""
        texts = map(as_text, _leaves(result).values())
        return {one.value for text in texts for one in self._all_mentions(text)}

    def _all_mentions(self, text: str) -> Iterator[Mention]:
        for word in _WORD.finditer(text) if self._texts else ():
            for value in self._texts.get(word[0], ()):
                start = word.start() - value.index(word[0])
                end = start + len(value)
                if start >= 0 and text.startswith(value, start) and not _WORD.match(text, end, end + 1):
                    yield Mention(start, end, value)
        for pattern in (_GROUPED_NUMBER, _PLAIN_NUMBER) if self._numbers else ():
            for match in pattern.finditer(text):
                if isinstance(number := _value(match[0]), str):
                    continue
                start, decimals = match.start(), len(match[0].partition(".")[2])
                signed = [(start - 1, -number)] if text[start - 1 : start] == "-" else []
                for at, wanted in [*signed, (start, number)]:
                    found = self._numbers.get((None, wanted), self._numbers.get((decimals, wanted)))
                    if found is not None:
                        yield Mention(at, match.end(), found)
                        break


def as_text(leaf: Any) -> str:
    """A string or number of a JSON value as a text to search. Anything else holds no value."""
    if isinstance(leaf, bool) or not isinstance(leaf, str | int | float):
        return ""
    return leaf if isinstance(leaf, str) else repr(leaf)


def respelled(written: str, old: Value, new: Value) -> str:
    """The new value, written as the old one was: with as many decimals, and with separators if it had any."""
    if isinstance(old, str) or isinstance(new, str):
        return str(new)
    decimals, separator = len(written.partition(".")[2]), "," if "," in written else ""
    needs_more_decimals = _value(written) == old and round(new, decimals) != new
    if needs_more_decimals or (isinstance(new, int) and not decimals):
        return format(new, separator)
    return format(new, f"{separator}.{decimals}f")


def with_values(leaf: Any, replacements: Mapping[Value, Value]) -> Any:
    """A string or number of a JSON value with each of the old values replaced."""
    text = as_text(leaf)
    for one in reversed(ValueFinder(replacements).mentions(text)):
        new = replacements[one.value]
        if not isinstance(leaf, str):
            return new if leaf == one.value else _value(respelled(text, one.value, new))
        text = text[: one.start] + respelled(text[one.start : one.end], one.value, new) + text[one.end :]
    return text if isinstance(leaf, str) else leaf


def _leaves(result: str) -> dict[Path, Any]:
    """The strings and numbers of a result that is JSON, else the whole text."""
    text = fold_images(result)
    try:
        found = [(path, leaf) for path, leaf in leaves(json.loads(text)) if as_text(leaf)]
        return {path: leaf[:_SEARCHED] if isinstance(leaf, str) else leaf for path, leaf in found}
    except (ValueError, RecursionError):
        return {(): text[:_SEARCHED]}


def _value(leaf: Any) -> Value:
    if not isinstance(leaf, str):
        return leaf  # type: ignore[no-any-return]
    # Leading zeros make an id, not a number.
    if re.fullmatch(r"-?(?:0|[1-9]\d{0,29}|[1-9]\d{0,2}(?:,\d{3}){1,9})(?:\.\d+)?", text := leaf.strip()):
        return float(text.replace(",", "")) if "." in text else int(text.replace(",", ""))
    return text


def _changed_tokens(old: Any, new: Any) -> Iterator[tuple[str, str]]:
    """The words and numbers that another text has one for one in their place."""
    ours, theirs = (_TOKEN.findall(as_text(leaf))[:_MOST_TOKENS_COMPARED] for leaf in (old, new))
    # In prose, a word in the place of another is no value. In "sky: sunny" it is.
    is_template = len(ours) == len(theirs) <= _MOST_TOKENS_IN_A_TEMPLATE
    for kind, a, b, c, d in SequenceMatcher(None, ours, theirs).get_opcodes():
        if kind == "replace" and b - a == d - c:
            for was, now in zip(ours[a:b], theirs[c:d], strict=True):
                if re.search(r"\d", was) or (is_template and b - a <= 2):
                    yield was, now


def _is_telling(value: Value, result: str) -> bool:
    """A small whole number counts only where it is the whole result."""
    if isinstance(value, str):
        return 3 <= len(value) <= _LONGEST_TEXT
    if as_number(value) is None:
        return False
    return abs(value) > 10 or value != int(value) or (abs(value) > 1 and as_number(result[:40]) == value)
