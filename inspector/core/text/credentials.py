"""Recognises API keys and tokens, so that they can be reported and kept out of what is stored."""

import html
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar, cast

from inspector.core.jsontext import Path, compact, key_of, leaves, map_strings

REDACTED = "REDACTED"

_Json = TypeVar("_Json")

_NAMES = (
    r"api[_-]?key|(?:access|auth|api|bearer|refresh)[_-]?token|secret(?:[_-]?(?:access[_-]?)?key)?|password"
)
_VALUE = r"([\w.~%+/-]{12,}=*)"
_START = r"(?<![A-Za-z0-9])"
_OUTSIDE_BASE64 = r"(?<![A-Za-z0-9+/])({})(?![A-Za-z0-9+/])"
# A pattern is tried only on a text that holds one of its hints, which is many times quicker.
_BY_SHAPE = {
    ("sk-", "k_live_", "k_test_"): _START + r"(sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,})",
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"): _START + r"((?:gh[pousr]|github_pat)_\w{30,})",
    ("glpat-", "xox", "hf_"): _START + r"(glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}|hf_[A-Za-z0-9]{30,})",
    (".eyj",): _START + r"(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})",
    ("aiza", "akia"): _OUTSIDE_BASE64.format(r"AIza[\w-]{30,}+|AKIA[A-Z0-9]{16}"),
    ("private key-",): r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----([^-]{40,8000})",
}
_BY_PLACE = {
    ("key=", "token=", "appid=", "auth=", "sig=", "signature="): (
        r"(?i)(?:[?&;]|\\u0026)(?:key|token|appid|auth|sig|signature)=" + _VALUE
    ),
    ("apikey", "api_key", "api-key", "token", "secret", "password"): (
        rf"(?i)(?:{_NAMES})\\*[\"']?\s{{0,3}}[:=]\s{{0,3}}\\*[\"']?" + _VALUE
    ),
    ("bearer ",): r"(?i)\bBearer " + _VALUE,
    ("@",): r"://[\w.-]{1,64}:([^\s@/\"\\]{4,200})@",
}
_PATTERNS = [(hint, pattern) for hints, pattern in (_BY_SHAPE | _BY_PLACE).items() for hint in hints]
_ANY_HINT = re.compile("|".join(re.escape(hint) for hint, _ in _PATTERNS))
_KEY = re.compile(rf"\w*(?:{_NAMES})|token|authorization")
_PLACEHOLDER = re.compile(r"redacted|your[_-]|placeholder|xxxx|\*\*\*|^[<${\[]", re.IGNORECASE)
_SECRET_VARIABLE = re.compile(r"(?:^|_)(?:(?:API)?KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_SHORTEST_EXCERPT = 12
_key_variables: set[str] = set()


def secrets_in(value: Any) -> Iterator[tuple[Path, str]]:
    """Each recognised secret in a JSON value, with the place of the string that holds it."""
    for path, text in leaves(value):
        if isinstance(text, str) and len(text) >= 8:
            found = dict.fromkeys(_in_text(text))
            if not found and " " not in text and _KEY.fullmatch(key_of(path)) and _is_random(text):
                found[text] = None
            yield from ((path, secret) for secret in found)


def substituted(value: Any, replacements: Mapping[str, str]) -> Any:
    """The value with each of these texts replaced in every string."""
    longest_first = sorted(replacements, key=len, reverse=True)

    def replace(text: str) -> str:
        for old in longest_first:
            text = text.replace(old, replacements[old])
        return text

    return map_strings(value, replace)


def redacted(value: Any) -> Any:
    """The JSON value without the secrets that their shape or place gives away. Equal on every machine."""
    if isinstance(value, str) and not any(_in_text(value)):
        return value
    return substituted(value, {secret: REDACTED for _, secret in secrets_in(value)})


def masked(value: _Json) -> _Json:
    """The JSON value or text as it may be stored or shared: `redacted`, and without this user's own keys."""
    return cast(_Json, substituted(value, masks_for(value)))


def masks_for(value: Any) -> dict[str, str]:
    """The replacements that `masked` makes, for texts that are derived from the value."""
    return dict.fromkeys([*_environment_secrets(), *(secret for _, secret in secrets_in(value))], REDACTED)


def excerpt_masker(values: Iterable[Any]) -> Callable[[str], str]:
    """A function that hides the values' secrets in a report, even where they are escaped or cut short."""
    by_start = defaultdict(set)
    for secret in {secret for value in values for secret in masks_for(value)}:
        in_markdown = re.sub(r"[_~*&#$!]", r"\\\g<0>", secret)
        for spelling in (secret, compact(secret)[1:-1], html.escape(secret), in_markdown):
            by_start[spelling[:_SHORTEST_EXCERPT]].add(spelling)
    starts = re.compile("|".join(map(re.escape, sorted(by_start, key=len, reverse=True))) or "(?!)")

    def mask(text: str) -> str:
        kept, at = [], 0
        while found := starts.search(text, at):
            start = found.start()
            pairs = ([one, text[start : start + len(one)]] for one in by_start[found[0]])
            kept += [text[at:start], REDACTED]
            at = start + max(len(os.path.commonprefix(pair)) for pair in pairs)  # noqa: RUF071
        return "".join([*kept, text[at:]])

    return mask


def add_key_variables(names: Iterable[str]) -> None:
    """Makes `masked` hide these environment variables' values too, whatever the variables are called."""
    _key_variables.update(names)


def _environment_secrets() -> Iterator[str]:
    for name in os.environ:
        if name in _key_variables or _SECRET_VARIABLE.search(name):
            text = os.environ[name].strip()
            # A short word in a key's variable, such as `ollama`, only stands in for a key.
            is_named_key = name in _key_variables and len(text) >= _SHORTEST_EXCERPT
            if (is_named_key or (len(text) >= 8 and _is_random(text))) and not text.startswith(("/", "~")):
                yield text


def _in_text(text: str) -> Iterator[str]:
    lowered = text.lower()
    if len(text) < 200 and not _ANY_HINT.search(lowered):
        return
    for pattern in {pattern: None for hint, pattern in _PATTERNS if hint in lowered}:
        for secret in re.findall(pattern, text, re.ASCII):
            if not _is_slug(secret) if pattern in _BY_SHAPE.values() else _is_random(secret):
                yield secret


def _is_slug(text: str) -> bool:
    """`sk-telecom-quarterly-results-2024` is part of an address."""
    return re.fullmatch(r"sk(?:-(?:[a-z]{1,14}|\d{1,4})){3,}", text) is not None


def _is_random(text: str) -> bool:
    mixed = re.search(r"\d|[a-z][A-Z].*[a-z][A-Z]", text) is not None
    return mixed and not _PLACEHOLDER.search(text)
