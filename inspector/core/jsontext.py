"""JSON values as text, and paths into them."""

import hashlib
import json
import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

Path = tuple[str | int, ...]

_CONTAINERS = (dict, list)
_COMPACT = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def compact(value: Any) -> str:
    """The text that M³-Bench embeds: keys sorted, no spaces, non-ASCII kept."""
    return _COMPACT.encode(value)


def pretty(value: Any) -> str:
    """Indented, for people to read."""
    return json.dumps(value, ensure_ascii=False, indent=2)


def portable_json(value: Any) -> str:
    """Valid JSON in ASCII, for programs. `NaN` and `Infinity`, which JSON lacks, become strings."""
    try:
        return json.dumps(value, allow_nan=False)
    except ValueError:
        return json.dumps(json.loads(json.dumps(value), parse_constant=str))


def content_hash(value: Any) -> str:
    """A hash of the values that ignores layout and key order. Stored files depend on it."""
    return hashlib.sha256(compact(value).encode("utf-8", "surrogatepass")).hexdigest()[:24]


def encodable(text: str) -> str:
    """The text with each lone surrogate as the escape that JSON has for it."""
    return text.encode("utf-8", "backslashreplace").decode()


def parse_typed_json(text: str) -> Any:
    """Parses JSON that a person typed. The message of its ValueError can be shown to them."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
        line = f"line {error.lineno}, " if "\n" in text.strip() else ""
        raise ValueError(f"not valid JSON: {cause} at {line}column {error.colno}.") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply.") from None


def pointer(path: Path) -> str:
    """The path as a JSON Pointer (RFC 6901)."""
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in path)


def children(value: Any) -> Iterator[tuple[str | int, Any]]:
    """The members of an object or the items of a list; nothing for other values."""
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list):
        yield from enumerate(value)


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every scalar and every empty container, with its path."""
    if not value or not isinstance(value, _CONTAINERS):
        yield path, value
        return
    for part, item in value.items() if isinstance(value, dict) else enumerate(value):
        # Most items are scalars, and a generator for each would take most of the time.
        if isinstance(item, _CONTAINERS):
            yield from leaves(item, (*path, part))
        else:
            yield (*path, part), item


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """The value with every string changed. Keys stay."""
    if isinstance(value, dict):
        return {key: map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


@lru_cache(maxsize=4096)
def key_of(path: Path) -> str:
    """The nearest key, in one spelling for `maxResults`, `max_results` and `max-results`."""
    return plain_key(next((part for part in reversed(path) if isinstance(part, str)), ""))


@lru_cache(maxsize=4096)
def plain_key(key: str) -> str:
    """A key without case or separators."""
    return key.lower().replace("_", "").replace("-", "")


@lru_cache(maxsize=16)
def plain_keys(keys: tuple[str, ...]) -> frozenset[str]:
    """A list of keys from the settings, in `plain_key` spelling."""
    return frozenset(map(plain_key, keys))


def as_number(value: Any) -> float | None:
    """A finite number, or a string that spells one, as a float."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None
