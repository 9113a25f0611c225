"""Finds the names, numbers and negations in prose, which rewording must not change."""

import itertools
import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from inspector.values.equal_values import MONTHS

NEGATIONS = frozenset("no not non without never except excluding cannot neither nor".split())
FILLERS = frozenset(
    "a an the of in on at for to and or with about near nearby around by is are was were be been has have "
    "had do does did will would can it its this that these those there here i we you your our my me they "
    "he she as from so what which how best good top popular recommended great find search show get info "
    "information details overview please hi hello dear thanks thank ok okay sure done all".split()
)

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
# Words that exclude each other, so that one in the place of another is no rewording.
_RIVAL_WORDS = (
    "monday tuesday wednesday thursday friday saturday sunday",
    "yesterday today tomorrow",
    "red orange yellow green blue purple pink brown black white",
    "north south east west",
    "left right",
    "yes no",
    "true false",
    "before after",
    "above below",
    "more less",
    "higher lower",
    "highest lowest",
    "first last",
    "open closed",
    "buy sell",
    "increased decreased",
    "enabled disabled",
    "approved rejected",
    "passed failed",
)
_RIVALS = {word: words for words in _RIVAL_WORDS for word in words.split()}
_TOKEN = re.compile(
    r"(?=[\w.!?:\n-])(?:(?P<number>(?=[-\d])(?:(?<![\w)%-])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?!\d))(?=[a-z]{0,4}\b)"
    r"|(?P<word>\w+(?:[._@]\w+|-\d\w*)*)|[.!?:\n])"
)
# A pattern that opens with a character, and looks behind only then, is searched for several times faster.
_TWELVE_HOURS = re.compile(r"(\d(?<!\w\d)\d?)(:\d\d)? ?([apAP])\.?[mM]\b")
_FULL_HOUR = re.compile(r":(?<=\d:)00\b")
_SHORT_NOT = re.compile(r"n['’]t\b")
_POSSESSIVE = re.compile(r"['’]s\b")
_LIST_NUMBER = re.compile(r"^[ \t]*\d{1,2}[.)] ", re.MULTILINE)
_LATIN_ACCENTS = re.compile("[\u0300-\u036f](?<=[a-z].)[\u0300-\u036f]*")
_ENDING = re.compile(r"(?<=\w{3})('s|ies|es|s|ing|ed|e|y)$")
_SIGN_OF_IDENTIFIER = re.compile(r"\d|\w[_./:@]\w|\w[A-Z]")
_SHORT_TEXT_WORDS = 25
_CACHED_WORDS = 16_384


class Word(NamedTuple):
    """A word of a text. Those with a `kind` state a fact."""

    text: str
    meaning: str | Decimal
    """Equal for two spellings, such as `three` and `3.0`, or `Oslo` and `oslo`."""
    kind: Literal["number", "name", ""]


class ChangedFact(NamedTuple):
    """A word of the gold's text, and the word that the model's text has in its place."""

    gold: Word
    model: Word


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


def words_of(text: str, question: str = "") -> list[Word]:
    """The text's words. A name is an identifier, or is capitalised mid-sentence here or in the question."""
    text = _SHORT_NOT.sub(" not", _POSSESSIVE.sub("", _LIST_NUMBER.sub("", text)))
    text = _FULL_HOUR.sub("", _TWELVE_HOURS.sub(_in_24_hours, text.replace("−", "-")))
    is_headline = _is_headline(text)
    words: list[Word] = []
    opens_sentence = True
    for number, spelt in _TOKEN.findall(text):
        if number:
            words.append(Word(number, Decimal(number.replace(",", "")), "number"))
        elif spelt in _SCALES and words and words[-1].kind == "number":
            figure = words.pop()
            words.append(
                Word(f"{figure.text} {spelt}", Decimal(figure.meaning).scaleb(_SCALES[spelt]), "number")
            )
        elif spelt:
            words.append(_word(spelt, not (opens_sentence or is_headline)))
        opens_sentence = not (number or spelt)
    if known := _names_in(question) if question else frozenset():
        return [
            Word(one.text, one.meaning, "name") if not one.kind and one.meaning in known else one
            for one in words
        ]
    return words


def changed_fact(gold: list[Word], model: list[Word]) -> ChangedFact | None:
    """The first name or number of the gold's text for which the model's text has another."""
    if len(gold) == len(model):
        unlike = [ChangedFact(a, b) for a, b in zip(gold, model, strict=True) if a.meaning != b.meaning]
        if unlike and all(
            _compete(*pair) or (len(unlike) == 1 and _both_capitalised(*pair)) for pair in unlike
        ):
            # "A and B" against "B and A" changes nothing, unlike two figures in each other's place.
            is_reordering = {one.gold.meaning for one in unlike} == {one.model.meaning for one in unlike}
            if not is_reordering or {one.gold.kind for one in unlike} == {"number"}:
                return unlike[0]
    if not (new := absent_facts(model, gold)):
        return None
    is_short = max(len(gold), len(model)) <= _SHORT_TEXT_WORDS
    gained: dict[tuple[str, object], Word] = {}
    for n in new:
        for place in _surroundings(model, n, is_short):
            gained.setdefault((_rivalry(model[n]), place), model[n])
    lost = absent_facts(gold, model)
    for anywhere in (False, True) if is_short else (False,):
        for n in lost:
            for place in _surroundings(gold, n, anywhere):
                if rival := gained.get((_rivalry(gold[n]), place)):
                    return ChangedFact(gold[n], rival)
    return None


def absent_facts(words: list[Word], others: list[Word]) -> list[int]:
    """The places of the names and numbers among `words` that `others` lack."""
    present = {word.meaning for word in others}
    if not (
        absent := [(n, word) for n, word in enumerate(words) if word.kind and word.meaning not in present]
    ):
        return []
    present |= {stem(meaning) for meaning in present if isinstance(meaning, str)}
    return [
        n
        for n, word in absent
        if word.meaning not in present
        and (is_identifier(word.text) or stem(str(word.meaning)) not in present)
    ]


def changed_negation(gold: list[Word], model: list[Word]) -> str | None:
    """A negation, with the word after it, where the other text has that word without one."""
    sides = sorted(([_stem_or_negation(word) for word in words] for words in (gold, model)), key=_negations)
    if _negations(sides[0]) == _negations(sides[1]):
        return None
    plain, negated = ([word for word in side if word not in _FILLER_STEMS] for side in sides)
    if [word for word in negated if word not in NEGATIONS] == plain:
        return next(word.text for word in (*gold, *model) if word.meaning in NEGATIONS)
    affirmed = set(plain) - {after for word, after in itertools.pairwise(plain) if word in NEGATIONS}
    for word, after in itertools.pairwise(negated):
        if word in NEGATIONS and after in affirmed:
            return next(one.text for one in (*gold, *model) if one.meaning == word)
    return None


_FILLER_STEMS = frozenset(map(stem, FILLERS))


def _stem_or_negation(word: Word) -> str:
    """A word stays whole if it is a negation, or if its stem would look like one, as that of `note` does."""
    meaning = str(word.meaning)
    return meaning if meaning in NEGATIONS or stem(meaning) in NEGATIONS else stem(meaning)


def _is_headline(text: str) -> bool:
    """Whether all its words are capitalised, so that a capital marks no name."""
    initials = (word[0] for word in text.split() if word[0].isalpha() and word.lower() not in FILLERS)
    first = list(itertools.islice(initials, 3))
    return len(first) == 3 and all(map(str.isupper, itertools.chain(first, initials)))


def _negations(stems: list[str]) -> int:
    return sum(word in NEGATIONS for word in stems)


@lru_cache(maxsize=_CACHED_WORDS)
def _word(text: str, capital_counts: bool) -> Word:
    plain = fold(text)
    if plain in _NUMBER_WORDS:
        # "one" is a pronoun as often as a number.
        return Word(text, Decimal(_NUMBER_WORDS.index(plain)), "" if plain == "one" else "number")
    if plain in MONTHS and text[0].isupper():
        return Word(text, Decimal(MONTHS.index(plain) + 1), "number")
    is_name = is_identifier(text) or plain in _RIVALS or (capital_counts and text[0].isupper())
    return Word(text, plain, "name" if is_name and plain not in FILLERS else "")


@lru_cache(maxsize=256)
def _names_in(question: str) -> frozenset[str | Decimal]:
    return frozenset(word.meaning for word in words_of(question[:20_000]) if word.kind == "name")


def _in_24_hours(match: re.Match[str]) -> str:
    return f"{int(match[1]) % 12 + 12 * (match[3].lower() == 'p')}{match[2] or ''}"


def _rivalry(word: Word) -> str:
    """Facts can stand in each other's place only if this is equal."""
    return _RIVALS.get(str(word.meaning), word.kind)


def _compete(a: Word, b: Word) -> bool:
    return bool(a.kind) and _rivalry(a) == _rivalry(b)


def _both_capitalised(a: Word, b: Word) -> bool:
    """At the start of a sentence, only the likeness of all the rest shows that a word is a name."""
    return all(word.text[0].isupper() and word.meaning not in FILLERS for word in (a, b)) and (
        stem(str(a.meaning)) != stem(str(b.meaning))
    )


def _surroundings(words: list[Word], n: int, anywhere: bool) -> list[object]:
    """Marks that two words share when they stand in the same place of their texts."""
    before = words[n - 1].meaning if n else ""
    after = words[n + 1].meaning if n + 1 < len(words) else ""
    places: list[object] = [(before, after)]
    if words[n].kind == "number":
        labels = enumerate((before, after))
        places += [
            (side, word) for side, word in labels if word and isinstance(word, str) and word not in FILLERS
        ]
    return [*places, "anywhere"] if anywhere else places
