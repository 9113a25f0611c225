"""Reads an English text as terms: figures with sign and unit, dates, times, names, words and negations."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from inspector.core.text.patterns import lazy_pattern
from inspector.values.equal_values import MONTHS
from inspector.values.words import fold, is_identifier, stem

TermKind = Literal["figure", "date", "time", "name", "word", "negation"]

_FUNCTION_WORDS = frozenset(
    """a an the of in on at for to or with by as from into per is are was were be been being am has have had
    do does did will would can could it its this that these those there here i we you your yours our my me us
    they their them he she his her him which what who when where how s ve ll re m d""".split()
)
# Words that any reply may have or lack without saying another thing.
_EMPTY_WORDS = _FUNCTION_WORDS | frozenset(
    """about according actually additionally all already also altogether amount answer approximately around
    based believe both came come comes cost costs count current currently each equals exactly found get gets
    got hello hey hi including indeed just like look looks now number overall please price requested result
    roughly say says see show shows still successfully sum thank thanks together total totals using value very
    yes""".split()
)
_GO_WITH_UP = frozenset("set sign pick follow back clean add end".split())
_INTERJECTIONS = frozenset("done good great ok okay sure well".split())
_NEGATIONS = frozenset("no not non never cannot neither nor none nothing nobody without unable t".split())
_JOINS_CLAUSES = frozenset("and but while whereas so because since although though however then vs".split())
_IRREGULAR = dict(
    pair.split(":")
    for pair in """sent:send paid:pay went:go gone:go made:make rose:rise risen:rise fell:fall fallen:fall
    grew:grow grown:grow lost:lose sold:sell bought:buy wrote:write written:write ran:run took:take""".split()
)
# The spellings of each unit. A spelling of several units, such as `pounds`, can mean any of them.
_UNIT_SPELLINGS = {
    "money": "$ us$ usd dollar|$ c$ ca$ cad dollar|$ a$ au$ aud dollar|€ eur euro|£ gbp pound|¥ jpy yen"
    "|¥ cny yuan|₹ inr rupee|chf franc|cent",
    "length": "km kilometer kilometre|mi mile|m meter metre|cm centimeter centimetre|mm millimeter millimetre"
    "|ft foot feet|inch inches",
    "mass": "kg kilogram kilo|g gram|mg milligram|lb pound|oz ounce|ton tonne",
    "volume": "l liter litre|ml milliliter millilitre|gal gallon",
    "time": "ms millisecond|s sec second|m min minute|h hr hour|day|week|month|yr year",
    "heat": "°c celsius ° degree|°f fahrenheit ° degree",
    "share": "% percent",
    "data": "byte|kb kilobyte|mb megabyte|gb gigabyte|tb terabyte",
    "speed": "km/h kph|mph|m/s",
}
_UNITS: dict[str, frozenset[tuple[str, int]]] = {}
for _measure, _units in _UNIT_SPELLINGS.items():
    for _number, _unit in enumerate(_units.split("|")):
        for _spelling in _unit.split():
            _UNITS[_spelling] = _UNITS.get(_spelling, frozenset()) | {(_measure, _number)}

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "trillion": 12}

_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL)})\b"
_MONTH = rf"(?-i:{'|'.join(f'{name[:3].title()}(?:{name[3:]})?' for name in MONTHS)}|Sept)\b"
_ORDINAL = "(?:st|nd|rd|th)"
_HALF = r"[ap](?:m\b|\.m\b\.?)"
_UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_TOKEN = lazy_pattern(
    rf"""(?=\S|\n|\ [-–]\ )(?:(?P<date>\d{{4}}-\d\d-\d\d(?!\d)T?
        |{_MONTH}\.?\ \d\d?{_ORDINAL}?\b(?![:.]\d)(?:,?\ \d{{4}}\b)?
        |\d\d?{_ORDINAL}?\ (?:of\ )?{_MONTH}(?:,?\ \d{{4}}\b)?)
    |(?P<time>(?P<hour>\d\d?)(?=:\d\d(?!\d)|\ ?{_HALF}|\ ?(?:-|–|to)\ ?\d\d?(?::\d\d)?\ ?{_HALF})
        (?::(?P<minute>\d\d)(?::(?P<second>\d\d))?Z?)?(?:\ ?(?P<half>{_HALF}))?|noon\b|midnight\b)
    |(?P<figure>(?P<sign>(?<![\w%)-])[-−–]|minus\ |negative\ )?
        (?P<currency>(?:US|CA?|AU?)?[$€£¥₹]\ ?|(?:USD|EUR|GBP|CHF)\ )?(?P<inner_sign>(?<=[$€£¥₹])[-−])?
        (?>(?P<digits>(?!0\d\d)(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d{{1,30}})(?:\.\d{{1,30}})?|(?<![\w.])\.\d{{1,30}})
        |(?P<spelt>{_BELOW_100}(?:\ hundred\b(?:\ (?:and\ )?{_BELOW_100})?)?))
        (?P<scale>\ (?:thousand|million|billion|trillion)\b|(?-i:[kKMB]|bn)\b)?
        (?:[\ -]?(?:degrees?\ (?=celsius|fahrenheit))?(?P<unit>{_UNIT})s?(?![^\W_])|{_ORDINAL}\b)?
        (?!(?<=\w)(?:\w|[._@]\w)))
    |(?P<word>\w+(?:[._@/]\w+|-(?=[^\W_]*\d)\w+|(?<=\d)-\w+)*(?:[+\#]{{1,2}}(?!\w)|(?<=\b(?-i:[A-Z]))-(?!\w))?)
    |(?P<stop>[.!?]+(?!\S)|\n)|[,;()—]|\ [-–]\ )""",
    re.IGNORECASE | re.VERBOSE,
)
_MARKUP = lazy_pattern(r"[*`]|^[ \t]*\d{1,2}[.)](?= \S)", re.MULTILINE)
_LATER_HALF = lazy_pattern(rf" ?(?:-|–|to) ?(\d\d?)(?::\d\d)? ?({_HALF})", re.IGNORECASE)
_PART_OF_DAY = lazy_pattern(r" (?:in the|this|tomorrow) (morning|afternoon|evening)\b", re.IGNORECASE)
_NUMBER_SIGN = lazy_pattern(r"(?<=\w )no\. ?\d", re.IGNORECASE)
_STATE_ON = lazy_pattern(r"\W*$|[.,;!]| (now|and|again)\b")
_DOUBLED_END = lazy_pattern(r"(?<=([^\Ws]))\1$")
_OTHER_LANGUAGES = frozenset(
    """der die das dem den im auf mit von für jetzt und ist nicht ein eine ich sie wurde nein ja es zu
    el los las una que por para fue está sí
    le les est pas une je vous été oui et il è di che sono não foi uma het een niet""".split()
)
_OTHER_SCRIPTS = lazy_pattern(r"[^\W\d_a-zA-Z\u00aa-\u024f]{2}")


class Term(NamedTuple):
    """One thing that a text says, and its place there."""

    kind: TermKind
    text: str
    meaning: str | Decimal
    """Equal for two spellings, such as `three` and `3.0`, or `cancel` and `Cancelled`."""
    qualifier: frozenset[tuple[str, int]]
    """What a text may leave unsaid: the units that a figure may have, a date's year, a time's half of day."""
    start: int
    clause: int
    is_negated: bool

    @property
    def is_exact(self) -> bool:
        """Whether no other word can say the same: it is a figure, a date, a time or a name."""
        return self.kind not in ("word", "negation")


@lru_cache(maxsize=512)
def terms_of(text: str) -> tuple[Term, ...]:
    """A name is an identifier, or a word that is capitalised in the middle of a sentence."""
    text = _MARKUP.sub(lambda markup: " " * len(markup[0]), text)
    terms: list[Term] = []
    clause = 0
    opens_sentence, is_negated = True, False
    for token in _TOKEN.finditer(text):
        kind, said = token.lastgroup, token[0]
        if kind in (None, "stop") or said.lower() in _JOINS_CLAUSES:
            clause, is_negated = clause + 1, False
            opens_sentence = kind == "stop" or (opens_sentence and kind is None)
            continue
        if read := _word(token, opens_sentence, terms) if kind == "word" else _quantity(token):
            terms.append(Term(read[0], said.strip(), *read[1:], token.start(), clause, is_negated))
            is_negated = is_negated or read[0] == "negation"
        opens_sentence = text.startswith(":", token.end())
        if opens_sentence and is_negated:
            clause, is_negated = clause + 1, False
    return tuple(terms)


@lru_cache(maxsize=16_384)
def root(word: str) -> str:
    """One spelling for the forms of an English word."""
    plain = fold(word)
    return _DOUBLED_END.sub("", stem(stem(_IRREGULAR.get(plain, plain))))


def is_same(ours: Term, theirs: Term) -> bool:
    """Whether both say the same. One of them may leave the qualifier out."""
    if ours.meaning != theirs.meaning:
        return False
    are_capitals = ours.kind == "word" and (ours.text[0] + theirs.text[0]).isupper()
    is_verb = any(one.text.endswith(("ed", "ing")) for one in (ours, theirs))
    if "name" in (ours.kind, theirs.kind) or (are_capitals and not is_verb):
        a, b = (term.text if _has_telling_case(term.text) else fold(term.text) for term in (ours, theirs))
        return a.removesuffix("s") == b.removesuffix("s")
    return not ours.qualifier or not theirs.qualifier or not ours.qualifier.isdisjoint(theirs.qualifier)


def is_english(text: str) -> bool:
    """False where the text shows signs of another language. Names and figures alone show none."""
    words = re.findall(r"[^\W\d_]+", text)
    foreign = sum(
        word.lower() in _OTHER_LANGUAGES
        or bool(_OTHER_SCRIPTS.search(word))
        or (word.islower() and not word.isascii())
        for word in words
    )
    return not foreign or 2 * foreign < sum(word.lower() in _FUNCTION_WORDS for word in words)


_Reading = tuple[TermKind, str | Decimal, frozenset[tuple[str, int]]]


def _word(token: re.Match[str], opens_sentence: bool, earlier: list[Term]) -> _Reading | None:
    said, text, plain = token[0], token.string, token[0].lower()
    if text.startswith(("'t", "’t"), token.end()) or (earlier and _NUMBER_SIGN.match(text, token.start())):
        return None
    if plain in _NEGATIONS and (plain != "t" or text.endswith(("'", "’"), 0, token.start())):
        return "negation", "not", frozenset()
    is_letter = len(said) == 1 and not re.match(r"['’]| \w", text[token.end() : token.end() + 2])
    is_capital = said[0].isupper() and (is_letter or (not opens_sentence and said != "I"))
    if plain in _INTERJECTIONS and opens_sentence and not text.startswith(" ", token.end()):
        return None
    if plain == "on" and (
        _STATE_ON.match(text, token.end()) or any(one.meaning in ("turn", "switch") for one in earlier[-1:])
    ):
        return "word", plain, frozenset()
    if plain == "up" and any(one.meaning in _GO_WITH_UP for one in earlier[-1:]):
        return None
    if plain in _EMPTY_WORDS and not (is_capital and (len(said) == 1 or said == "US")):
        return None
    if is_identifier(said):
        return "name", root(said) if said.isalpha() else fold(said), frozenset()
    return "name" if is_capital else "word", root(said), frozenset()


def _quantity(token: re.Match[str]) -> _Reading:
    if said := token["date"]:
        numbers = [int(digits) for digits in re.findall(r"\d+", said)]
        if named := re.search(_MONTH, said):
            month = [name[:3] for name in MONTHS].index(named[0][:3].lower()) + 1
            numbers = [*numbers[1:], month, numbers[0]]
        return "date", f"{numbers[-2]}/{numbers[-1]}", frozenset(("year", year) for year in numbers[:-2])
    return _time(token) if token["time"] else _figure(token)


def _time(token: re.Match[str]) -> _Reading:
    hour = int(token["hour"] or (12 if token[0].lower() == "noon" else 0))
    half = token["half"]
    if not half and (end := _LATER_HALF.match(token.string, token.end())) and hour % 12 <= int(end[1]) % 12:
        half = end[2]
    if not half and (part := _PART_OF_DAY.match(token.string, token.end())):
        half = "am" if part[1].lower() == "morning" else "pm"
    is_open = not half and bool(token["hour"]) and 1 <= hour <= 12 and not token["hour"].startswith("0")
    is_late = half[0].lower() == "p" if half else hour >= 12
    meaning = f"{hour % 12 if hour <= 24 else hour}:{token['minute'] or '00'}:{token['second'] or '00'}"
    return "time", meaning, frozenset() if is_open else frozenset({("half", int(is_late))})


def _figure(token: re.Match[str]) -> _Reading:
    value = Decimal((token["digits"] or "0").replace(",", ""))
    for word in re.findall(r"\w+", fold(token["spelt"] or "")):
        value = value * 100 if word == "hundred" else value + _NUMBER_WORDS.get(word, 0)
    value = value.scaleb(_SCALES.get(fold(token["scale"] or ""), 0)) if token["scale"] else value
    unit, currency = (_UNITS.get(fold(token[part] or ""), frozenset()) for part in ("unit", "currency"))
    if currency and fold(token["unit"] or "") == "m":
        value, unit = value.scaleb(6), frozenset()
    value = value.copy_negate() if token["sign"] or token["inner_sign"] else value
    return "figure", value, (unit & currency) or currency or unit


def _has_telling_case(name: str) -> bool:
    """Whether it is a code such as `aB3x`, in which another case is another code."""
    return any(map(str.isdigit, name)) and name not in (name.lower(), name.upper(), name.title())
