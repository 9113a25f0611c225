"""Tells how two strings differ, and whether that would change what a tool does."""

import difflib
import re
from collections import Counter
from itertools import product
from typing import Literal, NamedTuple

from inspector.core.text.safe_text import one_line
from inspector.values.code_differences import compare_code, is_code
from inspector.values.equal_values import same_arithmetic, same_moment
from inspector.values.prose import (
    FILLERS,
    changed_fact,
    changed_negation,
    fold,
    is_identifier,
    stem,
    words_of,
)

Kind = Literal["missing", "extra", "renamed", "type", "number", "text", "swapped", "cosmetic"]
Ranges = list[tuple[int, int]]

_DIRECTIONS = frozenset(
    "to from into onto towards than per before after over under above below minus by without not "
    "nach à vers - / ^ ** < > <= >= -> => → ← 到 至".split()
)
_QUERY_KEY = re.compile(r"^q$|(query|queries|keywords?|search|searchterms?|topic)$")
_PROSE_KEY = re.compile(
    r"(text|texts|content|body|message|summary|description|notes?|comment|thought|title|subject|caption"
    r"|prompt|question|answer|explanation|instructions?|element)$"
)
_PATH_KEY = re.compile(r"(path|paths|file|files|filename|dir|directory|folder|source|destination)$")
_IDENTIFIER_KEY = re.compile(
    r"(^id|[^aiou]id|ids|code|ticker|symbol|isbn|sku|url|uri|path|paths|email|date)$"
)
_FILE_NAME = re.compile(r"[^/]+\.(?!(com|org|net|io)$)[a-z][a-z0-9]{0,6}")
_IMAGE_NAME = re.compile(r".*\.(png|jpe?g|gif|webp|bmp|tiff?)")
_ROOTED = re.compile(r"\.{0,2}/|~/|[a-z]:/")
_ABSOLUTE = re.compile(r"/|~/|[a-z]:/")
# Scripts from Armenian on, and emoji: an English vocabulary holds few of their words.
_BEYOND_VOCABULARY = (("\u0530", "\u1cff"), ("\u2600", "\u27bf"), ("\u2e80", "\U0010ffff"))
_TOKEN = re.compile(r"\w+|[^\w\s]")
_SENTENCE_WORDS = 5
_LONG_TEXT_WORDS = 12
_MOST_TOKEN_PAIRS = 250_000


class StringDifference(NamedTuple):
    """The kind of a difference and a few words on it. `Difference` explains `matters` and `doubtful`."""

    kind: Kind
    matters: bool
    note: str
    doubtful: bool = False


def compare_strings(gold: str, model: str, key: str, question: str = "") -> StringDifference:
    """How two unequal strings differ. `key` is the argument's name, in `plain_key` spelling."""
    if fold(gold) == fold(model):
        same = gold.casefold() == model.casefold()
        return StringDifference("cosmetic", False, "letter case" if same else "spacing or accents")
    if same_moment(gold, model):
        return StringDifference("cosmetic", False, "the same date or time")
    if same_arithmetic(gold, model, key):
        return StringDifference("cosmetic", False, "equal arithmetic")
    if folders := _other_folder(gold, model, key):
        return folders
    if is_code(gold, key):
        return _CODE_DIFFERENCES[compare_code(gold, model, key)]
    gold_words, model_words = _words(gold), _words(model)
    if gold_words == model_words and gold_words:
        return StringDifference("cosmetic", False, "punctuation")
    if sorted(gold_words) == sorted(model_words) and gold_words:
        return _reordering(gold_words, model_words) or _other_word_order(gold, model, key)
    if len(gold_words) == 1 == len(model_words) and _pieces(gold) == _pieces(model):
        return StringDifference("swapped", True, "parts in another order")
    if _IDENTIFIER_KEY.search(key) or (len(gold_words) == 1 and is_identifier(gold.strip())):
        return StringDifference("text", True, "another identifier")
    if not model_words:
        return StringDifference("text", True, "empty")
    if not _QUERY_KEY.search(key) and _is_quoted(gold, question):
        return StringDifference("text", True, "the question dictates this text")
    return _changed_meaning(gold, model, question) or _rewording(gold, model, key, question)


def is_prose(text: str, key: str) -> bool:
    """Whether the model may put the text in its own words."""
    return bool(_PROSE_KEY.search(key) or _QUERY_KEY.search(key)) or len(text.split()) >= _SENTENCE_WORDS


def essence(text: str) -> str:
    """Equal for strings that differ in case, spacing or a folder prefix."""
    name = _as_path(text).rpartition("/")[2]
    return name if _FILE_NAME.fullmatch(name) and "://" not in text else fold(text)


def changed_ranges(gold: str, model: str) -> tuple[Ranges, Ranges]:
    """Where each string has words that the other lacks at that place."""
    ours, theirs = list(_TOKEN.finditer(gold)), list(_TOKEN.finditer(model))
    a, b = [token.group() for token in ours], [token.group() for token in theirs]
    shortest = min(len(a), len(b))
    head = next((n for n in range(shortest) if a[n] != b[n]), shortest)
    tail = next((n for n in range(shortest - head) if a[-1 - n] != b[-1 - n]), shortest - head)
    a, b = a[head : len(a) - tail], b[head : len(b) - tail]
    blocks = [(0, len(a), 0, len(b))]
    if len(a) * len(b) <= _MOST_TOKEN_PAIRS:
        opcodes = difflib.SequenceMatcher(None, a, b, autojunk=False).get_opcodes()
        blocks = [(i, j, k, m) for tag, i, j, k, m in opcodes if tag != "equal"]
    return (
        [(ours[head + i].start(), ours[head + j - 1].end()) for i, j, _, _ in blocks if j > i],
        [(theirs[head + k].start(), theirs[head + m - 1].end()) for _, _, k, m in blocks if m > k],
    )


_CODE_DIFFERENCES = {
    "same": StringDifference("cosmetic", False, "the same code in another layout"),
    "reordered": StringDifference("swapped", True, "parts in another order"),
    "changed": StringDifference("text", True, "other code"),
    "rewritten": StringDifference("text", True, "other code, which may do the same", doubtful=True),
}


def _words(text: str) -> list[str]:
    bare = (word.lstrip("(\"'“‘").rstrip(".,;:!?)\"'”’") for word in fold(text).split())
    return [word for word in bare if word]


def _pieces(text: str) -> list[str]:
    return sorted(_TOKEN.findall(fold(text)))


def _as_path(text: str) -> str:
    return fold(text).removeprefix("file://").replace("\\", "/").rstrip("/")


def _other_folder(gold: str, model: str, key: str) -> StringDifference | None:
    """How two paths with the same last part differ, or None if the strings are no such paths."""
    a, b = sorted((_as_path(gold).removeprefix("./"), _as_path(model).removeprefix("./")), key=len)
    name = a.rpartition("/")[2]
    if "://" in a + b or not name or name != b.rpartition("/")[2] or "\n" in gold + model:
        return None
    is_file, named_path = _FILE_NAME.fullmatch(name), _PATH_KEY.search(key)
    # Without a file's ending, BTC/USDT and ETH/USDT would pass for one file in two folders.
    if not (named_path or _ROOTED.match(b) or (is_file and " " not in a + b)):
        return None
    is_tail = f"/{b}".endswith(f"/{a.lstrip('/')}")
    both_absolute = _ABSOLUTE.match(a) and _ABSOLUTE.match(b)
    if a == b or (is_tail and (_ABSOLUTE.match(b) or _IMAGE_NAME.fullmatch(name))):
        return StringDifference("cosmetic", False, "folder prefix")
    if is_file and both_absolute and a.split("/")[-2] == b.split("/")[-2]:
        return StringDifference("cosmetic", False, "folder prefix")
    if is_tail:
        return StringDifference("cosmetic", False, "folder prefix", doubtful=True)
    return StringDifference("text", True, "another folder") if is_file else None


def _is_quoted(text: str, question: str) -> bool:
    """Whether the question gives this very text in quotation marks."""
    text, question = fold(text).rstrip("."), fold(question)
    marks = product("\"'“‘`", ("", "."), "\"'”’`")
    return text in question and any(f"{start}{text}{stop}{end}" in question for start, stop, end in marks)


def _reordering(gold: list[str], model: list[str]) -> StringDifference | None:
    """The change of meaning, if any, when the same words come in another order."""
    if not any(character.isalpha() for word in gold for character in word):
        return StringDifference("swapped", True, "numbers in another order")
    for direction in sorted(_DIRECTIONS.intersection(gold).intersection(model)):
        at, to = gold.index(direction), model.index(direction)
        moved_left = Counter(model[:to]) - Counter(gold[:at])
        moved_right = Counter(gold[:at]) - Counter(model[:to])
        if moved_left.keys() - _DIRECTIONS and moved_right.keys() - _DIRECTIONS:
            return StringDifference("swapped", True, f"the two sides of “{direction}” are exchanged")
    return None


def _other_word_order(gold: str, model: str, key: str) -> StringDifference:
    if changed_fact(words_of(gold), words_of(model)):
        return StringDifference("swapped", True, "numbers in another order")
    return StringDifference("cosmetic", False, "word order", doubtful=not _QUERY_KEY.search(key))


def _changed_meaning(gold: str, model: str, question: str) -> StringDifference | None:
    ours, theirs = words_of(gold, question), words_of(model, question)
    if changed := changed_fact(ours, theirs):
        was, now = (one_line(word.text, 24) for word in changed)
        return StringDifference("text", True, f"“{was}” became “{now}”")
    if negation := changed_negation(ours, theirs):
        return StringDifference("text", True, f"only one side says “{negation}”")
    # A query that gained or lost a word can have its ends exchanged too.
    names = {word.meaning for word in ours if word.kind} | _DIRECTIONS
    gold_words, model_words = _words(gold), _words(model)
    shared = set(gold_words) & set(model_words)
    if len(gold_words) > _SENTENCE_WORDS:
        shared &= names
    a, b = ([word for word in words if word in shared] for words in (gold_words, model_words))
    if a != b and len(a) == len(b) and len(gold_words) <= _LONG_TEXT_WORDS and _DIRECTIONS.intersection(a):
        return _reordering(a, b)
    return None


def _rewording(gold: str, model: str, key: str, question: str) -> StringDifference:
    ours, theirs = _content_words(gold), _content_words(model)
    lost = [word for root, word in ours.items() if root not in theirs]
    gained = [word for root, word in theirs.items() if root not in ours]
    is_short = max(len(ours), len(theirs)) <= 2
    is_unrelated = is_short and not ours.keys() & theirs.keys()
    # A query of one word names a thing. In other words, it may describe the same thing.
    is_description = bool(_QUERY_KEY.search(key)) and len(ours) + len(theirs) > 2
    may_be_synonym = is_description and gold.isascii() and fold(gold) not in fold(question)
    doubtful = (is_prose(gold, key) and (may_be_synonym or not is_unrelated)) or not (lost and gained)
    if _is_beyond_vocabulary("".join(lost + gained)):
        is_sentence = is_prose(gold, key) and len(gold) > _SENTENCE_WORDS
        return StringDifference("text", True, "words that the encoder may not know", doubtful or is_sentence)
    if lost and gained and len(gold.split()) <= _LONG_TEXT_WORDS:
        note = f"“{one_line(lost[0], 24)}” became “{one_line(gained[0], 24)}”"
        return StringDifference("text", True, "reworded" if doubtful and not is_short else note, doubtful)
    if figure := next((word for word in lost if word[0].isdigit()), None):
        return StringDifference("text", True, f"the number {one_line(figure, 24)} is left out", doubtful)
    if is_unrelated and (lost or gained or not is_prose(gold, key)):
        return StringDifference("text", True, "another value")
    return StringDifference("text", False, "reworded", doubtful=True)


def _is_beyond_vocabulary(text: str) -> bool:
    return any(first <= letter <= last for letter in set(text) for first, last in _BEYOND_VOCABULARY)


def _content_words(text: str) -> dict[str, str]:
    """The words that carry meaning, by their stems."""
    words = _words(text)
    return {stem(word): word for word in [word for word in words if word not in FILLERS] or words}
