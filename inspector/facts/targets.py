"""Finds what a call acts on: a record, a file or a table."""

import re
from functools import lru_cache

from inspector.core.jsontext import plain_key
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call, compact_arguments, file_name, once_per_call
from inspector.facts.tool_names import name_words

_TARGET_KEY = lazy_pattern(r"^id(?![el])|([^aiou]id|ids|number|path|file|filename|name|key|table|url)$")
_SQL_KEYS = ("sql", "query", "statement")
_SQL_VERB = lazy_pattern(r"\s*(select|insert|update|delete|create|drop|alter|with)\b", re.IGNORECASE)
_SQL_TABLE = lazy_pattern(
    r"\b(?:from|into|update|join|table)\s+(?:if\s+(?:not\s+)?exists\s+)?[\"`]?([\w.]+)", re.IGNORECASE
)


@once_per_call
def targets(call: Call) -> tuple[str, ...]:
    """The ids and files among the arguments, and the tables in its SQL.

    The one that the tool is named after comes first, as `order_id` does for `cancel_order`.
    """
    found: dict[str, None] = {}
    for name in _target_keys(call.name, *call.arguments) if isinstance(call.arguments, dict) else ():
        if type(value := call.arguments[name]) not in (str, int) or not (text := str(value)):
            continue
        if plain_key(name) in _SQL_KEYS:
            found |= dict.fromkeys(_SQL_TABLE.findall(text) if _SQL_VERB.match(text) else ())
        else:
            found[file_name(text) or text] = None
    return tuple(found)


@lru_cache(maxsize=1024)
def _target_keys(tool: str, *names: str) -> list[str]:
    """Those of the arguments that may hold a target, in the order of `targets`."""
    own = {*_SQL_KEYS, *(f"{noun}id" for noun in name_words(tool)[1:])}
    keys = {name: key for name in names if (key := plain_key(name)) in _SQL_KEYS or names_target(key)}
    return sorted(keys, key=lambda name: keys[name] not in own)


def target_of(call: Call) -> str:
    """The first of the call's targets, or nothing."""
    return next(iter(targets(call)), "")


def job_of(tool: str, call: Call) -> tuple[str, str]:
    """Equal for calls of one tool on one target, or with the same arguments where they name none."""
    return tool, target_of(call) or compact_arguments(call)


@lru_cache(maxsize=4096)
def names_target(key: str) -> bool:
    """Whether an argument of this name, in `plain_key` spelling, says which record or file is meant."""
    return _TARGET_KEY.search(key) is not None
