"""Recognises secrets by their shape, by the name that they stand under, and by their place in a command.

Every pattern starts at a fixed word and reads a bounded or consumed stretch, so the time is linear.
"""

import base64
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from inspector.core.jsontext import Path
from inspector.core.text.patterns import lazy_pattern

Evidence = Literal["shape", "name", "guess"]
"""`shape`: a provider's format. `name`: a generated value under a name like `api_key`. `guess`: the rest."""

_Kind = Literal["password", "api key", "token", "label", "cookie"]
"""What a name says of its value. A `label`, such as `key` or `secret`, more often names a thing."""


class Secret(NamedTuple):
    """A recognised secret, and why it was taken for one."""

    text: str
    evidence: Evidence = "guess"


SHORTEST = 4
_SHORT = 8_000

_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D)|(?<=%20))"
_OUTSIDE_BASE64 = r"(?:(?<![A-Za-z0-9+/])|(?<=\\[nrt]))({})(?![A-Za-z0-9+/])"
_AFTER_PREFIX = {
    ("sk-", "glpat-", "gldt-", "glrt-", "GOCSPX-", "tvly-", "dckr_pat_", "ya29."): r"[\w-]{20,}",
    ("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"): r"[A-Za-z0-9]{16,}",
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "lsv2_"): r"\w{30,}",
    ("xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-"): r"[\w-]{10,}",
    ("hf_", "npm_", "gsk_", "xai-", "pplx-", "r8_", "ntn_", "lin_api_", "dop_v1_"): r"[A-Za-z0-9]{30,}",
    ("shpat_", "shpss_", "AGE-SECRET-KEY-1"): r"[A-Za-z0-9]{30,}",
    ("pypi-AgE", "nvapi-", "hvs.", "ATATT3"): r"[\w=-]{40,}",
    ("SG.",): r"[\w-]{20,24}\.[\w-]{39,}",
}
# A pattern is tried only on a text that holds its hint, which is many times quicker.
_BY_SHAPE = {
    **{
        prefix: f"{_START}({re.escape(prefix)}{rest})"
        for prefixes, rest in _AFTER_PREFIX.items()
        for prefix in prefixes
    },
    ".eyJ": _START + r"(eyJ[\w-]{8,600}+\.eyJ[\w-]{8,}+\.[\w-]{8,})",
    "AIza": _OUTSIDE_BASE64.format(r"AIza[\w-]{30,60}+"),
    "AKIA": _OUTSIDE_BASE64.format("AKIA[A-Z0-9]{16}"),
    "ASIA": _OUTSIDE_BASE64.format(r"ASIA(?=[A-Z]{0,15}\d)[A-Z0-9]{16}"),
    ":AA": r"(?<!\d)(\d{8,10}:AA[\w-]{33})(?![\w-])",
    "hooks.slack.com/": r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{24,})",
    "/api/webhooks/": r"/api/webhooks/\d{15,22}/([\w-]{40,})",
    "PRIVATE KEY": (
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s|\\{1,4}[nr]){0,20}+"
        r"(?:[\w-]{1,12}: [^\n\\]{1,80}+(?:\s|\\{1,4}[nr]){1,20}+){0,3}"
        r"([A-Za-z0-9+/=\\\s]{30,}[A-Za-z0-9+/=])"
    ),
}
_SHAPE_HINT = lazy_pattern("|".join(map(re.escape, _BY_SHAPE)))

_NAME_ENDS = ("pass", "pwd", "secret", "token", "key", "auth", "credential", "sig", "appid", "cookie", "sess")
_NAME_END = (
    r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|auth(?:orization)?|credentials?"
    r"|sig(?:nature)?|appid|cookies?|sess(?:ion)?(?:_?id)?)"
)
_NAMED = lazy_pattern(
    _NAME_END + r"""(?P<link>(?:\\{0,7}["']\]?|\*\*)?[ \t]{0,20}(?:=>|:=|:(?:\*\*)?|=(?!=)|%3d)[ \t]{0,20}"""
    r"|>|(?: is| to| was)?:? {1,3})",
)
_NAME_START = lazy_pattern(r"(?:(?<!\\)|(?![nrt]))[\w-]*\Z", re.ASCII)
_VALUE = lazy_pattern(
    r"""(?P<quote>\\{0,7}["'`])(?P<quoted>[^\n]{0,4000}?)(?<!\\)(?P=quote)"""
    r"""|\\{0,7}["']?(?P<bare>(?:[^\s"'`\\<>;&,]|[;&,](?![\w .-]{1,40}=)(?=[^\s"']))++)"""
)
_SCHEME = lazy_pattern(r"(?i)(?:bearer|basic|token|api-?key|bot|negotiate|ntlm) +")
_COMMAND = r"\b[^\n|;]{0,300}?\s"
# What follows each of these is a password.
_BEFORE_PASSWORD = {
    "curl": rf"""curl{_COMMAND}(?:-u ?|-U ?|--(?:proxy-)?user[ =])\\{{0,7}}["']?[^\s:"']{{0,100}}:""",
    "mysql": rf"mysql(?:dump|admin)?{_COMMAND}-p",
    "sshpass": r"sshpass +-p ?",
    " login": rf"(?:docker|podman|az|oc) login{_COMMAND}-p ",
    "redis-cli": rf"redis-cli{_COMMAND}-a ",
    "identified ": r"""(?i)identified (?:with \w{1,40} )?by (?=\\{0,7}["'])""",
    "auth": r"""(?i)auth(?: ?= ?)?\(\\{0,7}["'][^"'\n]{1,100}["'], ?(?=\\{0,7}["'])""",
}
_IN_ADDRESS = lazy_pattern(r"""://([^\s/:@"'\\]{0,100})(?::(?!\d+[?#,])([^\s/"\\]{1,200}))?@[\w\[]""")
_BEARER = lazy_pattern(r"(?i)\b(bearer|basic)(?: |%20)([\w.~+/-]{8,}=*)", re.ASCII)
_COOKIE = lazy_pattern(r"""(?:^|;) *([\w.-]{1,100})=\\{0,7}"?([^\s;"'\\]{8,})""")
_COOKIE_LINE = lazy_pattern(r"""\\{0,7}["']?((?:[^\n"'\\]|(?<==)\\{0,7}"[^\s;"]{0,4000}")*+)""")
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite")
_ANY_HINT = lazy_pattern("|".join([*_NAME_ENDS, *_BEFORE_PASSWORD, "@", "bearer", "basic"]))

_KINDS: dict[_Kind | None, str] = {
    None: r".*(?:(?:page|next|continuation|cursor|sync|pagination|[be]os)token|(?:public|idempotency)key)",
    "password": r".*(?:password|passwd|passphrase)|.+pwd|(?:db|user|admin|root|smtp|mail|ftp|pg)pass",
    "api key": (
        r".*(?:(?:api|secret|access|account|private|subscription)key|(?:client|api|app)secret|secretkeybase"
        r"|(?:access|auth|api|bearer|refresh|github|private)token|authorization)"
    ),
    "token": r".*(?:token|credentials?|(?:auth|app|signing|encryption|master|license)key)|.+secret|pwd|pass",
    "label": r".*(?:key|auth|sess(?:ion)?id|signature)|secret|sig|appid",
    "cookie": r"(?:set)?cookies?",
}
_PLACEHOLDER = lazy_pattern(
    r"(?i)redacted|‹key›|\[secret |^your|[_-]here$|placeholder|x{6}|\*\*\*|\.\.\.|…|^<.*>$|^\$[{(]|^\{|^%[(s]"
    r"|(?-i:^\$[A-Z_]+$|^\$[a-z_]+$)"
)
_STOCK_WORDS = frozenset(
    """password passwd pass secret token string null none true false undefined required optional example test
    admin root user guest postgres mysql redis changeme hidden incorrect invalid missing expired""".split()
)
_CODE = lazy_pattern(
    r"[A-Za-z_][\w.]*[(\[]|(?:self|this|settings|config|os|args|process|request|req|env|var)\."
    r"|(?=.{1,80}$)(?i:[a-z_.]*(?:[._]\w*)?(?:pass|passw\w+|pwd|secret|token|key))$"
)
_PLACE = lazy_pattern(r"[~.]{0,2}/[\w./-]*$|\w+://|0x[0-9a-fA-F]{40}$|[\w./-]+\.(?:[a-z]{2,4}|mp[34])$")
_WORDS = lazy_pattern(r"(?:(?:[A-Za-z][a-z]{0,19}|[A-Z]{1,12})\d{0,4}|\d{1,8})(?:[-_./]|$)")


def secrets_in(value: Any, path: Path = (), name: str = "") -> Iterator[tuple[Path, Secret]]:
    """Each recognised secret in a JSON value, with the place of the string that holds it."""
    if isinstance(value, str):
        if len(value) >= SHORTEST:
            in_text = _in_short_text(value) if len(value) < _SHORT else [*_in_text(value)]
            for secret in (
                dict.fromkeys([*in_text, *named(name, value)]) if in_text or (name and _kind(name)) else ()
            ):
                yield path, secret
    elif isinstance(value, dict):
        # Lists of headers, cookies and variables are often written as {"name": …, "value": …}.
        label = "value" in value and (value.get("name") or value.get("key"))
        are_cookies = _kind(name) == "cookie"
        for key, item in value.items():
            own = label if key == "value" and isinstance(label, str) else str(key)
            if are_cookies and (key == "value" or not label):
                own = "token"
            yield from secrets_in(item, (*path, key), own)
    elif isinstance(value, list | tuple):
        option = ""
        for number, item in enumerate(value):
            yield from secrets_in(item, (*path, number), option or name)
            option = item if isinstance(item, str) and item.startswith("--") and "=" not in item else ""


def named(name: str, value: str) -> Iterator[Secret]:
    """The secrets in the value of an argument, header or variable that its name gives away."""
    kind = _kind(name)
    if kind == "cookie":
        yield from _cookies(value) if "=" in value else _judged("token", value)
    elif kind and not (kind == "label" and _is_ordinary(name)):
        yield from _judged(kind, value.strip())


def shaped(text: str) -> Iterator[Secret]:
    """The secrets in a text that have a provider's format."""
    if len(text) >= 16 and (len(text) > 200 or _SHAPE_HINT.search(text)):
        for hint, pattern in _BY_SHAPE.items():
            for found in re.findall(pattern, text, re.ASCII) if hint in text else ():
                # `sk-telecom-quarterly-results-2024` is part of an address.
                is_slug = found.count("-") > 2 and _is_words(found) and not found.startswith("xox")
                if not is_slug and not re.search(r"(?i)x{12}|[_-]your|redacted", found[:40]):
                    yield Secret(re.sub(r"(?:\s|\\{1,4}[nr]){1,20}\Z", "", found), "shape")


@lru_cache(maxsize=1024)
def _in_short_text(text: str) -> tuple[Secret, ...]:
    """Kept, since names, roles and system prompts recur in every record."""
    return tuple(_in_text(text))


def _in_text(text: str) -> Iterator[Secret]:
    yield from shaped(text)
    # This is the one letter whose small form is longer, which would shift the places.
    lowered = text.replace("İ", "I").lower()
    if len(text) < 200 and not _ANY_HINT.search(lowered):
        return
    if any(end in lowered for end in _NAME_ENDS):
        yield from _after_names(text, lowered)
    for hint, pattern in _BEFORE_PASSWORD.items():
        at, before = 0, re.compile(pattern) if hint in lowered else None
        while before and (found := before.search(text, at)):
            value, _, at = _value_at(text, found.end())
            if hint == "curl" and not value:  # A key as the user's name, with no password.
                yield from _judged("label", re.split(r"""[\s"'=]""", found[0])[-1][:-1])
            yield from _judged("password", value)
    for user, password in _IN_ADDRESS.findall(text) if "@" in text else ():
        if password != user:
            yield from _judged("password", password) if password else _judged("label", user)
    for scheme, value in _BEARER.findall(text) if "bearer" in lowered or "basic" in lowered else ():
        if scheme.lower() == "bearer" and not _is_word(value):
            yield from _judged("api key", value.rstrip("."))
        elif _is_login(value):
            yield Secret(value, "name")


def _after_names(text: str, lowered: str) -> Iterator[Secret]:
    at = 0
    while found := _NAMED.search(lowered, at):
        at, link = found.end(), found["link"]
        start = _NAME_START.search(text, max(0, found.start() - 30), found.start())
        begin = start.start() if start else found.start()
        name = text[begin : found.start("link")]
        kind, is_option = _kind(name), name.startswith("--")
        is_prose = link[0] == " " and not link.strip().startswith((":", "=")) and not is_option
        if (
            not kind
            or (name == "pass" and not re.search("[=\"']", link))
            or (link == ">" and text[begin - 1 : begin] != "<")
        ):
            continue
        if kind == "cookie":
            if not is_prose and (line := _COOKIE_LINE.match(text, at)):
                yield from _cookies(line[1])
                at = line.end()
            continue
        if kind == "label":
            in_query = text[begin - 1 : begin] in ("?", "&", ";") or name.startswith("u0026")
            if is_prose or (_is_ordinary(name) and not in_query):
                continue
        if scheme := _SCHEME.match(text, at):
            at = scheme.end()
        value, is_quoted, end = _value_at(text, at)
        if is_quoted:
            is_value = not value.startswith((")", ",", " ")) and not (
                is_prose and " " in value and name.islower()
            )
        elif is_prose:
            value = value.removeprefix("(")
            is_value = _is_generated(value) or (kind == "password" and not _is_word(value) and len(value) > 5)
            is_value = is_value and not _CODE.match(value) and not value.replace("-", "").isdigit()
        else:
            # A bare word is a value in a shell, and at the end of a line of settings. Elsewhere it is code.
            ends_line = len(value) >= 8 and text[end : end + 1] in ("", "\n", "\r", "\\")
            may_be_word = is_option or link == ">" or (link == "=" and name.isupper()) or ends_line
            is_dotted_name = " =" in link and re.fullmatch(r"[a-z_]\w*(?:\.[a-z_]\w*)+", value)
            is_value = (may_be_word or not _is_word(value)) and not (_CODE.match(value) or is_dotted_name)
            is_value = is_value and not (is_option and value.startswith("-"))
        secrets = [*_judged(kind, value)] if is_value else []
        yield from secrets
        if secrets or len(value) > 200:
            at = end


def _value_at(text: str, at: int) -> tuple[str, bool, int]:
    """The value that starts here, whether it is in quotation marks, and where it ends."""
    found = _VALUE.match(text, at)
    if not found:
        return "", False, at
    if found["quote"]:
        return found["quoted"], True, found.end()
    return found["bare"].rstrip(".:)]}"), False, found.end()


def _judged(kind: _Kind, value: str) -> Iterator[Secret]:
    """The value, if it can be a secret of this kind."""
    if kind != "password" and (scheme := _SCHEME.match(value)):
        value = value[scheme.end() :]
    if not SHORTEST <= len(value) <= 8000 or value.lower() in _STOCK_WORDS or _PLACEHOLDER.search(value):
        return
    if kind == "password":
        is_sentence = " " in value and re.search(r"(?i)password|\.$", value)
        if not is_sentence and re.search(r"\w", value) and not re.match(r"[~.]{0,2}/\w+/", value):
            yield Secret(value)
    elif len(value) >= 8 and not re.search(r"\s", value) and value.isascii() and not _PLACE.match(value):
        if _is_generated(value):
            is_random = len(value) >= 16 and not _is_word(value.rstrip("0123456789"))
            yield Secret(value, "name" if kind == "api key" and is_random else "guess")
        elif kind != "label" and (not _is_word(value) or (kind == "api key" and not value.isupper())):
            yield Secret(value)


def _cookies(line: str) -> Iterator[Secret]:
    for name, value in _COOKIE.findall(line):
        if name.lower() not in _COOKIE_ATTRIBUTES:
            yield from _judged("token", value)


def _kind(name: str) -> _Kind | None:
    return _kind_of_end(name[-40:])


@lru_cache(maxsize=4096)
def _kind_of_end(name: str) -> _Kind | None:
    plain = re.sub("[-_ ]", "", name.lower())
    if name.endswith("_PASS"):
        return "password"
    kind = next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, plain)), None)
    # In capitals it is an environment variable, where a token is no coin and a secret no name.
    return "api key" if kind and name.endswith(("_TOKEN", "_SECRET")) else kind


def _is_ordinary(name: str) -> bool:
    """Whether a label, outside an address and the environment, mostly means something else."""
    return not name.isupper() and name.lower().endswith(("key", "id", "sig", "signature"))


def _is_word(text: str) -> bool:
    """Letters as people write them, as in `sunshine`, `user_input`, `SecretStr` or `read-only`."""
    return (
        re.fullmatch(r"(?:[A-Z]?[a-z]{2,20}+|[A-Z]{2,20}+(?![a-z])|[-_./]|[^\x00-\x7f])*+[!?]?", text)
        is not None
    )


def _is_words(text: str) -> bool:
    """Words and short numbers, as in `postgres-prod-v2` or `SHOP-1234`."""
    at = 0
    while at < len(text) and (word := _WORDS.match(text, at)):
        at = word.end()
    return at == len(text)


def _is_generated(text: str) -> bool:
    return len(text) >= 12 and not _is_words(text) and not _is_word(text) and not text.isdigit()


def _is_login(text: str) -> bool:
    """Whether this is `user:password` in Base64."""
    try:
        return re.fullmatch(rb"[!-~]*:[ -~]*", base64.b64decode(text + "==")) is not None
    except ValueError:
        return False
