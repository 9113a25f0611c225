"""Compares two SQL statements, shell commands, formulas or programs."""

import re
from collections import Counter
from typing import Literal

Likeness = Literal["same", "reordered", "changed", "rewritten"]

_CODE_KEY = re.compile(r"sql\w*|statement|commands?|cmd|code|script|expression|expr|formula|pattern|regex")
_SQL = re.compile(
    r"\s*(select\s.*\bfrom\s|select\s+[\d(*]|with\s+\w+.*\bas\s*\(|insert\s+into\s|update\s+\S+\s+set\s"
    r"|delete\s+from\s|(create|drop|alter|truncate)\s+(\w+\s+){0,3}(table|index|view|function|schema)\b)",
    re.IGNORECASE | re.DOTALL,
)
_TOKEN = re.compile(r"'[^'\n]*'|\"[^\"\n]*\"|\d+\.\d+|\w+|[<>!=]=|<>|[^\w\s]")
_SHELL_WORD = re.compile(r"'[^']*'|\"[^\"]*\"|[^\s'\"]+")
_SHELL_KEYS = ("command", "commands", "cmd")
_FORMULA_KEYS = ("expression", "expr", "formula")


def is_sql(text: str) -> bool:
    return _SQL.match(text, 0, 2000) is not None


def is_code(text: str, key: str) -> bool:
    """A single word under `code` is a product code or the like, and no program."""
    return is_sql(text) or (_CODE_KEY.fullmatch(key) is not None and (key != "code" or not text.isalnum()))


def compare_code(gold: str, model: str, key: str) -> Likeness:
    """`changed` code does something else. `rewritten` code may do the same in another way."""
    ours, theirs = (_tokens(text, is_sql(gold), key) for text in (gold, model))
    if ours == theirs:
        return "same"
    lost, gained = Counter(ours) - Counter(theirs), Counter(theirs) - Counter(ours)
    if key in _FORMULA_KEYS:
        return "changed" if lost or gained else "reordered"
    if not lost and not gained:
        return "reordered" if key in _SHELL_KEYS else "rewritten"
    if (
        len(ours) == len(theirs)
        and max(lost.total(), gained.total()) == 1
        and not _are_options(lost + gained)
    ):
        # Two programs can do one job, as `cat` and `less` do.
        return "rewritten" if key in _SHELL_KEYS and ours[0] != theirs[0] else "changed"
    if is_sql(gold):
        drops_condition = "where" in lost and ours[0] in ("update", "delete")
        other_literal = any(map(_is_literal, lost)) and any(map(_is_literal, gained))
        return "changed" if drops_condition or other_literal or _verb(ours) != _verb(theirs) else "rewritten"
    if key in _SHELL_KEYS and ours[:1] == theirs[:1] and not _are_options(lost) and not _are_options(gained):
        return "changed"
    return "rewritten"


def _tokens(text: str, as_sql: bool, key: str) -> list[str]:
    if as_sql:
        tokens = [word if word[0] == "'" else word.strip('"').lower() for word in _TOKEN.findall(text)]
        return ["!=" if word == "<>" else word for word in tokens if word not in (";", "`")]
    if key not in _SHELL_KEYS:
        return [word.replace('"', "'") for word in _TOKEN.findall(text)]
    words = [word.strip("'\"").removeprefix("./") for word in _SHELL_WORD.findall(text)]
    # `-la` and `-al` are the same options.
    return ["".join(sorted(word)) if re.fullmatch("-[a-zA-Z]{2,3}", word) else word for word in words]


def _are_options(words: Counter[str]) -> bool:
    return all(re.match("--?[a-zA-Z]", word) for word in words)


def _is_literal(token: str) -> bool:
    return token[:1] == "'" or token[:1].isdigit()


def _verb(tokens: list[str]) -> str:
    return next((word for word in tokens if word in ("insert", "update", "delete", "drop", "create")), "")
