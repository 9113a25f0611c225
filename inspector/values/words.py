"""One spelling for a word, whatever its letter case, accents or ending."""

import unicodedata
from functools import lru_cache

from inspector.core.text.patterns import lazy_pattern

_LATIN_ACCENTS = lazy_pattern("[\u0300-\u036f](?<=[a-z].)[\u0300-\u036f]*")
_ENDING = lazy_pattern(r"(?<=\w{3})('s|ies|es|s|ing|ed|e|y)$")
_SIGN_OF_IDENTIFIER = lazy_pattern(r"\d|\w[_./:@]\w|\w[A-Z]")
_CACHED_WORDS = 16_384


def fold(text: str) -> str:
    """The text without letter case, accents or extra spaces."""
    if text.isascii():
        return " ".join(text.lower().split())
    plain = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold()))
    return " ".join(unicodedata.normalize("NFC", plain).split())


@lru_cache(maxsize=_CACHED_WORDS)
def stem(word: str) -> str:
    """One spelling for the forms of an English word."""
    return _ENDING.sub("", word.replace(".", ""))


@lru_cache(maxsize=_CACHED_WORDS)
def is_identifier(word: str) -> bool:
    """Whether it has a digit, inner punctuation or an inner capital, as no ordinary word does."""
    return _SIGN_OF_IDENTIFIER.search(word) is not None
