"""Keeps secrets out of what is written. What is kept out depends on what is written:

- A working file (gold, a run, an export) holds exact values, and goes through `without_own_keys` alone.
- What is shared or sent away (a page, a report, a prompt, a log) goes through `masked` or a `Masker`.
- Nothing that is compared or computed goes through either.
"""

import json
import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar, cast

from inspector.core.jsontext import compact, leaves, map_strings
from inspector.core.text.safe_text import counted
from inspector.core.text.secret_rules import SHORTEST, named, secrets_in, shaped

REDACTED = "REDACTED"

_Json = TypeVar("_Json")

_LONG = 12
"""A secret this long is masked inside a longer word too."""
_TELLING_START = 20
_SHORTEST_BEFORE_ELLIPSIS = 6
_LONGEST_PIECE = 8000
"""A longer secret is masked piece by piece, as each comparison copies this much text."""
_key_variables: set[str] = set()


def add_key_variables(names: Iterable[str]) -> None:
    """Counts the values of these environment variables among the user's own keys."""
    _key_variables.update(names)


def own_keys() -> list[str]:
    """The keys that the settings name, and those in the environment that have a provider's format."""
    keys = []
    for name, value in os.environ.items():
        text = value.strip()
        if name in _key_variables:
            # A short word in a key's variable, such as `ollama`, only stands in for a key.
            keys += [text] if len(text) >= _LONG or (len(text) >= 8 and re.search(r"\d", text)) else []
        elif name.upper().endswith(("KEY", "TOKEN", "SECRET")):
            keys += [secret.text for secret in shaped(text)]
    return keys


def without_own_keys(value: _Json) -> _Json:
    """The JSON value or text as a working file holds it."""
    return substituted(value, dict.fromkeys(own_keys(), REDACTED))


def substituted(value: _Json, replacements: Mapping[str, str]) -> _Json:
    """The value with each of these texts replaced in every string."""
    if not replacements:
        return value
    pattern = pattern_for(replacements)
    return cast(_Json, map_strings(value, lambda text: pattern.sub(lambda old: replacements[old[0]], text)))


def pattern_for(texts: Iterable[str]) -> re.Pattern[str]:
    """Finds each of the texts exactly; a short one only as a whole word."""
    parts = (
        re.escape(text) if len(text) >= _LONG else rf"(?<![A-Za-z0-9]){re.escape(text)}(?![A-Za-z0-9])"
        for text in sorted(texts, key=len, reverse=True)
    )
    return re.compile("|".join(parts) or "(?!)")


def masked(value: _Json) -> _Json:
    """The JSON value or text as it may be shared: without any recognised secret, or any key of this user."""
    return Masker([value]).within(value)


def redacted(value: _Json) -> _Json:
    """`masked`, but for the user's environment. It is equal on every machine, so it can be cached."""
    if next(secrets_in(value), None) is None:
        return value
    return Masker([value], environment=False).within(value)


def is_same_but_for_masks(one: Any, other: Any) -> bool:
    """Whether two JSON values are equal, if each `REDACTED` in one of them may stand for any text."""
    if one == other:
        return True
    a, b = compact(one), compact(other)
    return _fits(a, b) or _fits(b, a)


def _fits(template: str, text: str) -> bool:
    first, *rest = template.split(REDACTED)
    if not rest or not text.startswith(first):
        return False
    at = len(first)
    for part in rest[:-1]:
        if (at := text.find(part, at + 1)) < 0:
            return False
        at += len(part)
    return text.endswith(rest[-1]) and len(text) - len(rest[-1]) > at


class Masker:
    """Hides the secrets of some JSON values in any text made from them, also where escaped or cut short.

    With `numbered`, the second secret becomes `REDACTED-2` and so on, so that a reader can tell them apart.
    """

    def __init__(self, values: Iterable[Any], environment: bool = True, numbered: bool = False) -> None:
        own = [*_environment_secrets()] if environment else []
        found: dict[str, None] = {}
        for value in values:
            found |= dict.fromkeys(secret.text for _, secret in secrets_in(value))
            for _, text in leaves(value) if own else ():
                if isinstance(text, str):
                    found |= dict.fromkeys(key for key in own if key in text)
        numbers: dict[str, int] = {}
        for secret in found:
            numbers.setdefault(_unescaped(secret), len(numbers) + 1)
        self.count = len(numbers)
        """How many different secrets the values hold."""
        self._masks: dict[str, str] = {}
        for secret in [*found, *own]:
            number = numbers.get(_unescaped(secret), 1) if numbered else 1
            mask = REDACTED if number == 1 else f"{REDACTED}-{number}"
            self._masks |= dict.fromkeys(_spellings(secret), mask)
        self._sorted = sorted(self._masks)
        self._longest = max(map(len, self._sorted), default=0)
        self._starts = {spelling[:SHORTEST] for spelling in self._sorted}
        # One class of characters for each place costs the same for ten secrets as for ten thousand.
        classes = (re.escape("".join(sorted({*place}))) for place in zip(*self._starts, strict=True))
        self._may_start = re.compile("".join(f"[{one}]" for one in classes) or "(?!)")

    @property
    def note(self) -> str:
        """The sentence with which a page or report says how many secrets it hides."""
        if not self.count:
            return "No secret was recognised."
        return f"{counted(self.count, 'secret')} masked."

    def within(self, value: _Json) -> _Json:
        """The JSON value with every string masked."""
        return cast(_Json, map_strings(value, self)) if self._masks else value

    def __call__(self, text: str) -> str:
        kept, done, at = [], 0, 0
        while self._masks and (found := self._may_start.search(text, at)):
            start, at = found.start(), found.start() + 1
            if found[0] in self._starts and (hit := self._secret_at(text, start)):
                kept += [text[done:start], hit[1]]
                done = at = start + hit[0]
        return "".join([*kept, text[done:]])

    def _secret_at(self, text: str, start: int) -> tuple[int, str] | None:
        """The length and the mask of the secret, or of the start of one, that stands here."""
        ahead = text[start : start + self._longest]
        place = bisect_left(self._sorted, ahead)
        shared, nearest = max(
            (len(os.path.commonprefix([ahead[: len(one)], one])), one)  # noqa: RUF071
            for one in self._sorted[max(0, place - 1) : place + 1]
        )
        after = text[start + shared : start + shared + 1]
        is_cut = (after == "…" and shared >= _SHORTEST_BEFORE_ELLIPSIS) or (not after and shared >= _LONG)
        if is_cut or shared >= _TELLING_START:
            return shared, self._masks.get(ahead[:shared]) or self._masks[nearest]
        starts_word = not _is_in_word(text, start - 1) or text[max(0, start - 2) : start - 1] in ("\\", "-")
        for length in range(shared, SHORTEST - 1, -1):
            is_whole = length >= _LONG or (starts_word and not _is_in_word(text, start + length))
            if is_whole and (mask := self._masks.get(ahead[:length])):
                return length, mask
        return None


def _is_in_word(text: str, at: int) -> bool:
    return 0 <= at < len(text) and text[at].isascii() and text[at].isalnum()


def _spellings(secret: str) -> Iterator[str]:
    """As it is, in JSON, in HTML and in Markdown. A private key may also be shown line by line."""
    import html

    forms = {secret, _unescaped(secret), compact(secret)[1:-1], json.dumps(secret)[1:-1], html.escape(secret)}
    forms.add(re.sub(r"[_~*&#$!]", r"\\\g<0>", secret))
    forms.update(line for line in re.split(r"\s|\\+[nr]", secret) if len(line) >= _TELLING_START)
    pieces = (form[at : at + _LONGEST_PIECE] for form in forms for at in range(0, len(form), _LONGEST_PIECE))
    yield from (piece for piece in pieces if len(piece) >= SHORTEST)


def _unescaped(secret: str) -> str:
    """A secret that was found in JSON text, as it is outside that text."""
    with suppress(ValueError):
        return str(json.loads(f'"{secret}"')) if "\\" in secret else secret
    return secret


def _environment_secrets() -> Iterator[str]:
    """The user's own keys, and the values of other variables with a name such as `DB_PASSWORD`."""
    yield from own_keys()
    for name in os.environ:
        if name.upper().endswith(("KEY", "TOKEN", "SECRET", "PASSWORD", "_PASS")):
            found = (secret.text for secret in named(name.upper(), os.environ[name]))
            yield from (text for text in found if len(text) >= 8)
