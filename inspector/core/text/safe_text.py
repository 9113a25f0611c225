"""Texts and numbers, ready to print. Nothing in outside text can drive the terminal or hide."""

import re

from inspector.core.text.patterns import lazy_pattern

_UNPRINTABLE = lazy_pattern(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff]"
)


def _symbol(match: re.Match[str]) -> str:
    code = ord(match.group())
    if code < 0x20:
        return chr(0x2400 + code)
    return "␡" if code == 0x7F else f"<U+{code:04X}>"


def visible(text: str) -> str:
    """The text with controls, bidirectional marks and lone surrogates as symbols. Line breaks stay."""
    return _UNPRINTABLE.sub(_symbol, text.replace("\r\n", "\n").replace("\t", "    "))


def one_line(text: str, limit: int = 300) -> str:
    """The start of the text, visible and on a single line."""
    if not (line := text[:limit]).isprintable():
        line = visible(line).replace("\n", "↵")
    return line + "…" if len(text) > limit else line


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 call`, `2 calls`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def fraction(value: float, digits: int = 2) -> str:
    """`.97`, and `1.0` only for what is really 1."""
    if value >= 1 - 1e-9:
        return "1." + "0" * (digits - 1)
    text = f"{min(value, 1 - 10**-digits):.{digits}f}"
    return text.replace("0.", ".", 1) if value >= 0 else "<" + "0".rjust(digits)


def sentence(message: str) -> str:
    """An error's message for the screen, where no `error:` stands before it. A path keeps its case."""
    first = message.partition(" ")[0]
    return one_line(message[:1].upper() + message[1:] if first.isalpha() else message, 600)
