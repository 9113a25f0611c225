"""Finds what a call acts on: a record, a file or a table."""

import re
from functools import lru_cache
from operator import itemgetter

from inspector.core.jsontext import compact, plain_key
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call, file_name
from inspector.facts.tool_names import name_words

_TARGET_KEY = lazy_pattern(r"^id(?![el])|([^aiou]id|ids|number|path|file|filename|name|key|table|url)$")
_SQL_KEYS = ("sql", "query", "statement")
_SQL_VERB = lazy_pattern(r"\s*(select|insert|update|delete|create|drop|alter|with)\b", re.IGNORECASE)
_SQL_TABLE = lazy_pattern(
    r"\b(?:from|into|update|join|table)\s+(?:if\s+(?:not\s+)?exists\s+)?[\"`]?([\w.]+)", re.IGNORECASE
)


def targets(call: Call) -> list[str]:
    """The ids and files among the arguments, and the tables in its SQL.

    The one that the tool is named after comes first, as `order_id` does for `cancel_order`.
    """
    nouns = name_words(call.name)[1:]
    found: list[tuple[bool, str]] = []
    for name, value in call.arguments.items() if isinstance(call.arguments, dict) else ():
        if type(value) not in (str, int) or value == "":
            continue
        key, text = plain_key(name), str(value)
        if key in _SQL_KEYS:
            found += ((False, table) for table in (_SQL_TABLE.findall(text) if _SQL_VERB.match(text) else ()))
        elif names_target(key):
            found.append((not (key.endswith("id") and key[:-2] in nouns), file_name(text) or text))
    return [*{name: None for _, name in sorted(found, key=itemgetter(0))}]


def target_of(call: Call) -> str:
    """The first of the call's targets, or nothing."""
    return next(iter(targets(call)), "")


def job_of(tool: str, call: Call) -> tuple[str, str]:
    """Equal for calls of one tool on one target, or with the same arguments where they name none."""
    return tool, target_of(call) or compact(call.arguments)


@lru_cache(maxsize=4096)
def names_target(key: str) -> bool:
    """Whether an argument of this name, in `plain_key` spelling, says which record or file is meant."""
    return _TARGET_KEY.search(key) is not None
