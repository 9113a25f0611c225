"""Finds the final answer in a reply that reasons first, and compares it with a choice, a number or a word."""

import re
from collections.abc import Mapping
from string import ascii_uppercase

from inspector.core.text.patterns import lazy_pattern
from inspector.diagnosis.replies.comparison import Objection
from inspector.diagnosis.wording import shown
from inspector.values.written_math import plain, same_math

_LONGEST_ANSWER = 300
_SEARCHED = 20_000
_LAST_WORDS = 4
_BOX = lazy_pattern(r"(?:\\|\x08|\b)b?oxed\s*\{")
_ANNOUNCED = lazy_pattern(r"(?i)(?:\banswer(?:\W{0,3} is\b:?|[*_ ]*:)|答案[是为:：]+)[*_\s]*+(.+)")
_HEDGE = lazy_pattern(
    r"(?i)\b(not|no|never|cannot|neither|nor|n?either|or|except|wrong|incorrect|false|maybe|perhaps|but)\b|n['’]t"
)
_ALONE = lazy_pattern(r"^(\(?[A-Z]\)?|Yes|No)$")
_ENDING = lazy_pattern(r"(^|\b(?i:option|choice|one) is:? )\(?[A-Z]\)?$")
_LABELLED = lazy_pattern(r"(?:(?i:option|choice) )?[(\[]?([A-Z])(?:[)\].:]+ ?(.*)|$)")
_BEFORE_TEXT = lazy_pattern(r"(?:\b(?:is|are|was|were|be|shows)|['’]s|:) (?:(?:an?|the) )?")
# Before a word in lower case, `A` and `I` are words themselves.
_LETTER = lazy_pattern(r"(?<![^\s(\[*:,])(?![AI] (?!is\b|and\b|or\b)[a-z\d])([A-Z])(?![^\s)\].,:;!*])")


def final_answer(reply: str) -> str | None:
    """What is in the last `\\boxed{}`, else what follows the last `answer is`, else a bare answer."""
    reply = reply.strip()[-_SEARCHED:]
    if starts := [found.end() for found in _BOX.finditer(reply)][-10:]:
        line = reply.rfind("\n", 0, starts[-1])
        boxed = {_inside(reply, start) for start in starts if start > line}
        answer = boxed.pop() if len(boxed) == 1 else ""
    elif announced := _ANNOUNCED.findall(reply):
        answer = plain(announced[-1].rstrip("*_. "))
    else:
        first, *rest = map(plain, reply.splitlines() or [""])
        # Of several lines, only the first or the last can be told from the reasoning.
        ends = (
            [line for line, form in ((first, _ALONE), (rest[-1], _ENDING)) if form.search(line)]
            if rest
            else [first]
        )
        answer = ends[0] if len(set(ends)) == 1 else ""
    return answer if 0 < len(answer) <= _LONGEST_ANSWER else None


def objection_to_choice(answer: str, gold: str, choices: Mapping[str, str]) -> Objection | None:
    """`gold` is the right option's letter. `choices` is empty where the options' texts are unknown."""
    options = {letter: plain(text) for letter, text in choices.items()}
    right = _named(gold, options)
    if (letter := _chosen(answer, options)) is None:
        is_no_option = bool(options) and all(same_math(one, answer) is False for one in options.values())
        summary = f"the answer {shown(answer)} names no single option, and {right} is right"
        return Objection(summary, is_no_option, label="no option")
    if letter == gold or (options.get(gold) and options.get(letter) == options[gold]):
        return None
    return Objection(f"chose {_named(letter, options)}, not {right}", True, label=f"chose {letter}")


def is_same_answer(gold: str, answer: str) -> bool | None:
    """For plain texts. None where neither the spelling nor arithmetic decides."""
    if _spelling(gold) == _spelling(answer):
        return True
    return same_math(gold, answer)


def is_prose(text: str) -> bool:
    """Whether it has none of the signs that change a formula's meaning, and that no word shows."""
    return not re.search(r"[\\^{}\[\]=<>+*/√π]|\w-\d|\d:\d|\d!|\d,\d\d?\b|\(.*,|^\(?[A-Z]\)?$", text)


def _spelling(text: str) -> str:
    return re.sub(r"(?<!\w) | (?!\w)", "", text.casefold().strip("\"'“”"))


def _inside(text: str, start: int) -> str:
    """Up to the brace that closes the box. Nothing if the reply ends first."""
    depth = 1
    for brace in re.compile(r"(?<!\\)[{}]").finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return plain(text[start : brace.start()])
    return ""


def _chosen(answer: str, options: Mapping[str, str]) -> str | None:
    """The option that the answer names by its letter or by its text, if it names exactly one."""
    known = options.keys() or set(ascii_uppercase)
    letters = {found[1] for found in _LETTER.finditer(answer) if found[1] in known}
    if labelled := _LABELLED.fullmatch(answer):
        letter, rest = labelled[1], labelled[2] or ""
        if not rest or letter in (spelt := _spelt(rest, options)):
            return letter
        if letter in known:
            return letter if not spelt and letters <= {letter} and not _HEDGE.search(rest) else None
    if spelt := _spelt(answer, options):
        return spelt[0]
    if len(lower := answer.strip("()")) == 1 and lower.upper() in known:
        return lower.upper()
    if _HEDGE.search(answer) or not options:
        return None
    ending = (answer[found.end() :] for found in _BEFORE_TEXT.finditer(answer))
    held = {letter for text in ending for letter in _spelt(text, options)}
    if len(named := letters | held) != 1:
        return None
    if letters:
        is_last = _LETTER.search(" ".join(answer.split()[-_LAST_WORDS:]))
        return named.pop() if is_last or re.match(r"[A-Z] (is (the )?correct|because)\b", answer) else None
    return named.pop()


def _spelt(text: str, options: Mapping[str, str]) -> list[str]:
    """The options that have this text or this value. Options may differ in letter case alone."""
    exact = [letter for letter, one in options.items() if one == text]
    return exact or [letter for letter, one in options.items() if is_same_answer(one, text)]


def _named(letter: str, options: Mapping[str, str]) -> str:
    return (
        f"{letter} ({shown(options[letter])})" if options.get(letter, letter) not in ("", letter) else letter
    )
