"""A text's words, without a model: what a problem is about, and which words would give its answer away."""

import re
from collections.abc import Sequence
from typing import Any

from inspector.lessons.lesson import ProblemAnalysis

GAP = "[…]"

_FIGURE = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)?"
_WORD = re.compile(rf"(?:{_FIGURE})(?![\w-]*\d)|\w+(?:-\w*\d\w*)*")
_NUMERALS = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty".split()
)
_SHORT_ANSWER = 3
_LONGEST = 100_000
_MOST_CONCEPTS = 8
_COMMON = frozenset(
    "a about all also an and any are as at be been before both but by can come could did do does each for "
    "from get give had has have here how i if image in into is it its make many me more much my no not of "
    "on one or our out photo picture please see shall should show so some sure than that the their them "
    "then there these they this those to up us use using want was we were what when where which who why "
    "will with would you your".split()
)


def content_words(text: str) -> list[str]:
    """The text's content words, in lower case and in order, once each."""
    words = re.findall(r"[^\W\d_]{2,}", text.casefold())
    return list(dict.fromkeys(word for word in words if word not in _COMMON))


def analyse(question: str, type: str, tools: Sequence[str]) -> ProblemAnalysis:
    """The subject is the task's type, and the concepts are the question's first content words."""
    return ProblemAnalysis(
        type, tuple(content_words(question[:2000])[:_MOST_CONCEPTS]), tuple(dict.fromkeys(tools))
    )


def words_in(value: Any) -> set[str]:
    """Words, codes and numbers, each in one spelling: `2,500.0` is `2500`, and `three` is `3`."""
    return {_plain(word) for word in _WORD.findall(str(value)[-_LONGEST * 10 :])}


def without_answer(guideline: str, answer: str, given: str) -> str:
    """With a gap for each figure, code and name that the answer has and `given`, the question, lacks.

    Of an answer that adds only a few words to the question, all of them go.
    """
    answer, known = answer[:_LONGEST], words_in(given)
    secret = {word for word in words_in(answer) if any(map(str.isdigit, word))}
    names = " ".join(re.findall(r"(?<=[\w,;:] )[A-Z]\w+", answer))
    new = set(content_words(answer)) - known
    secret |= new if len(new) <= _SHORT_ANSWER else set(content_words(names))
    secret -= known
    masked = _WORD.sub(lambda word: GAP if _plain(word.group()) in secret else word.group(), guideline)
    # An option's letter, or a script without spaces, has no words to go by.
    whole = answer.strip().strip(".。()")
    if len(whole) == 1 and whole.isupper():
        return re.sub(rf"(?<=[ (]){whole}\b", GAP, masked)
    return masked.replace(whole, GAP) if whole and not whole.isascii() and whole not in given else masked


def _plain(word: str) -> str:
    word = word.casefold()
    if word in _NUMERALS:
        return str(_NUMERALS.index(word) + 2)
    if re.fullmatch(_FIGURE, word):
        word = word.replace(",", "")
        return word.rstrip("0").rstrip(".") if "." in word else word
    return word
