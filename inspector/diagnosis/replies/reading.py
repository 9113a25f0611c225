"""A reply as terms, and the facts that a reply of the gold found out."""

import re
from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property
from operator import attrgetter
from string import ascii_lowercase
from typing import NamedTuple, TypeVar

from inspector.core.text.patterns import lazy_pattern
from inspector.diagnosis.wording import excerpt
from inspector.facts.claims import Claim, answer_in, claims_of, without_courtesies
from inspector.facts.value_sources import holds
from inspector.values.choices import choice_of, sense_of
from inspector.values.prose import is_code
from inspector.values.terms import Term, is_english, is_same, root, terms_of

LONGEST_REPLY = 20_000

_ASKS = lazy_pattern(
    r"(?:^|[.!?,;:\n]\s?|\b(?:and|then|also|please|you) )(?:what|which|who|whose|when (?:is|was|do|did|will)"
    r"|where|why|how|list|count|compare|summari[sz]e|explain|calculate)\b"
    r"|\b(?:(?:tell|show|give|read|get|find) (?:me|us)|let (?:me|us) know|find out|report back"
    r"|(?:check|see) (?:if|whether))\b"
    r"|(?:^|[.!?\n]\s?)(?:is|are|was|were|do|does|did|has|have|am|should|will(?! you))\b[^.!?\n]{0,300}\?",
    re.IGNORECASE,
)
_FORBIDS = lazy_pattern(
    r"(?:^|[.!?,;:\n]\s?|\b(?:and|but|so|please) )(?:do not|don['’]t|never|leave (?:it|them)"
    r"|keep [^.\n]{1,40} (?:out of|off|inside|private|secret))\b|\bmust (?:not|stay)\b",
    re.IGNORECASE,
)
_YES_OR_NO = lazy_pattern(
    r"\W*+(?:(yes\b|yep\b|yeah\b|(?:oui|ja|sí|sì|sim)(?=[,.!]|$))"
    r"|(?:no|nope)(?=\s*[^\w\s]|\s*$)|(?:non|nein|não|nee)(?=[,.!]|$))",
    re.IGNORECASE,
)
_ACKNOWLEDGES = lazy_pattern(r"\W*+(ok|okay|sure|all done|done|here you (go|are))?\W*", re.IGNORECASE)
_CLAUSE_END = lazy_pattern(r"[.!?,;:\n()—]")
_KEYS = lazy_pattern(r"\b\w++\\?[\"']?\s?:(?!\s?(?:true|false))")
# "Nothing else was changed" and "no errors" deny nothing that was asked for.
_HARMLESS_TO_DENY = frozenset(map(root, "else other further issue problem error worry".split()))
_MOST_WORDS_OF_A_PHRASE = 3
_LETTERS = frozenset(ascii_lowercase)
_Key = TypeVar("_Key")


class Sources(NamedTuple):
    """What a reply can draw on. All but the request are `searchable`."""

    request: str
    changes: str
    """The arguments of the calls that change something, or may."""
    acknowledgements: str
    """The results of the calls that change something."""
    looked_up: str
    """The results of the other calls."""


class Reply:
    """A text with its terms, which can be looked up by meaning and by clause."""

    def __init__(self, text: str) -> None:
        self.text = without_courtesies(text[:LONGEST_REPLY])
        opening = _YES_OR_NO.match(self.text)
        self.says_yes = bool(opening[1]) if opening else None
        """None unless it opens with yes or no."""
        self._start = opening.end() if opening else 0
        self.is_phrase = self.says_yes is None and len(self.text.split()) <= _MOST_WORDS_OF_A_PHRASE

    @cached_property
    def terms(self) -> list[Term]:
        return [one for one in terms_of(self.text) if one.start >= self._start]

    @cached_property
    def clauses(self) -> dict[int, list[Term]]:
        return _grouped(self.terms, attrgetter("clause"))

    @cached_property
    def _by_sense(self) -> dict[object, list[Term]]:
        return _grouped(self.terms, sense_of)

    def like(self, term: Term) -> list[Term]:
        """Its terms that say the same as one of another text."""
        found = self._by_sense.get(sense_of(term), [])
        if not found or choice_of(term) is not None:
            return found
        return [one for one in found if is_same(term, one)]

    def labels(self, term: Term) -> set[object]:
        """What the rest of the term's clause says."""
        return {sense_of(one) for one in self.clauses[term.clause] if one is not term}

    def denies(self, term: Term) -> bool:
        """Whether the term's clause has a negation."""
        return any(one.kind == "negation" for one in self.clauses[term.clause])

    def neighbours(self, term: Term) -> tuple[object, ...]:
        """What comes right before and after the term in its clause."""
        clause = self.clauses[term.clause]
        at = clause.index(term)
        return tuple(sense_of(clause[n]) if 0 <= n < len(clause) else None for n in (at - 1, at + 1))

    def term_after(self, term: Term) -> Term | None:
        """The next term of its clause."""
        return next((one for one in self.clauses[term.clause] if one.start > term.start), None)

    def gap_before(self, term: Term) -> str:
        """The text between the term and the one before it, within their clause."""
        at = self.terms.index(term)
        start = self.terms[at - 1].start + len(self.terms[at - 1].text) if at else 0
        return _CLAUSE_END.split(self.text[start : term.start])[-1]

    def rules_out(self, term: Term) -> bool:
        """Whether its clause opens by denying it, as in `Canberra, not Sydney`."""
        clause = self.clauses[term.clause]
        return clause[1:2] == [term] and bool(
            re.search(r"(,|\(|—| and) ?not (in |on |at |the )?$", self.text[: term.start][-20:])
        )

    def is_id(self, term: Term) -> bool:
        """Whether it names a thing, as `O-17` and `#91` do."""
        return is_code(term) or (term.kind == "figure" and self.text.endswith("#", 0, term.start))

    def word_after(self, term: Term) -> Term | None:
        """The word that follows at once, as what a figure counts does."""
        start = term.start + len(term.text) + 1
        return next(
            (one for one in self.clauses[term.clause] if (one.start, one.kind) == (start, "word")), None
        )

    @cached_property
    def negations(self) -> list[Term]:
        found = (one for one in self.terms if one.kind == "negation")
        return [one for one in found if _HARMLESS_TO_DENY.isdisjoint(self.labels(one))]


class GoldReply(Reply):
    """A reply of the gold, with the facts that another reply must hold."""

    def __init__(self, text: str, sources: Sources, makes_changes: bool) -> None:
        super().__init__(answer_in(text))
        self.whole, self.sources, self.request = text, sources, Reply(sources.request)
        self._makes_changes = makes_changes

    @cached_property
    def claims(self) -> list[Claim]:
        return list(claims_of(self.text))

    @cached_property
    def confirms(self) -> bool:
        """Whether it reports that the job is done, as opposed to stating an answer."""
        if _ACKNOWLEDGES.fullmatch(self.text):
            return True
        is_report = self._makes_changes or bool(self.claims) or self._repeats_request()
        return is_report and not asks(self.sources.request)

    def _repeats_request(self) -> bool:
        return bool(self.sources.changes) and self.says_yes is None and all(map(self.is_given, self.terms))

    def is_given(self, term: Term) -> bool:
        """Whether the user's request has the term."""
        return bool(self.request.like(term))

    def is_in_results(self, term: Term) -> bool:
        """Whether a result has the term as a value, and not only as the name of a field."""
        return occurs(term, self._values)

    def is_act(self, term: Term) -> bool:
        """Whether it is the verb with which the gold says what it did."""
        if term.kind != "word":
            return False
        if acts := [one for one in self.claims if root(one.verb) == term.meaning]:
            may_be_passive = self._makes_changes and not occurs(term, self.sources.looked_up)
            if may_be_passive or any(one.is_own for one in acts):
                return True
        return self.confirms and self.text.endswith("I ", 0, term.start)

    @cached_property
    def facts(self) -> list[Term]:
        """What it found out. Of an answer that has no such figure, name or word, all is needed."""
        said = [one for one in self.terms if one.kind != "negation" and not self.is_act(one)]
        if self.confirms:
            return [one for one in said if self._is_news(one)]
        found = [one for one in said if not self.is_given(one) and self._is_found(one)]
        return said if self.is_phrase or (not found and self.says_yes is None) else found

    def _is_found(self, term: Term) -> bool:
        if term.kind == "word":
            return choice_of(term) is not None or self.is_in_results(term)
        return term.kind != "name" or not occurs(term, self.sources.changes)

    def _is_news(self, term: Term) -> bool:
        """Whether a confirmation says it beside the changes, and not only to describe them."""
        if self.is_given(term) or any(term.start in span for span in self._descriptions):
            return False
        if not (term.is_exact or self.is_in_results(term)):
            return False
        return not (occurs(term, self.sources.changes) or occurs(term, self.sources.acknowledgements))

    @cached_property
    def _descriptions(self) -> list[range]:
        """The places of the clauses that describe the changes. Without a claim, the first one does."""
        clauses = [one.clause for one in self.claims]
        if not clauses and self.sources.changes:
            clauses = re.split(r"[.!,;:]\s| but ", self.text)[:1]
        return [range(at, at + len(one)) for one in clauses if (at := self.text.find(one)) >= 0]

    @cached_property
    def _values(self) -> str:
        return _KEYS.sub("", f"{self.sources.looked_up} {self.sources.acknowledgements}")


def asks(request: str) -> bool:
    """Whether the request wants to be told something. In a language that the rules do not read, it may."""
    return _ASKS.search(request[:LONGEST_REPLY]) is not None or not is_english(request[:LONGEST_REPLY])


def forbids(request: str) -> bool:
    """Whether the request tells the model not to do something."""
    return _FORBIDS.search(request[:LONGEST_REPLY]) is not None


def occurs(term: Term, text: str) -> bool:
    """Whether arguments or results have the term, also as cents or seconds, or in the 24-hour clock."""
    if not text:
        return False
    if isinstance(value := term.meaning, Decimal):
        return any(holds(text, f"{one:f}") for one in (value, -value, value * 100, value * 60))
    if term.kind == "time":
        hour, minute, _ = map(int, value.split(":"))
        return any(f"{one}:{minute:02}" in text for one in (hour or 12, hour + 12, f"{hour:02}"))
    if term.kind == "date":
        return "-{:02}-{:02}".format(*map(int, value.split("/"))) in text or term.text.lower() in text
    return _starts_a_word(value, text) or _starts_a_word(term.text.lower(), text)


def _starts_a_word(stem: str, text: str) -> bool:
    """A stem so short that many words start with it must be the whole word."""
    at = text.find(stem)
    while at >= 0:
        beside = text[max(0, at - 1) : at] + (
            text[at + len(stem) : at + len(stem) + 1] if len(stem) < 3 else ""
        )
        if _LETTERS.isdisjoint(beside):
            return True
        at = text.find(stem, at + 1)
    return False


def _grouped(terms: list[Term], key: Callable[[Term], _Key]) -> dict[_Key, list[Term]]:
    groups = defaultdict(list)
    for term in terms:
        groups[key(term)].append(term)
    return groups


def around(text: str, term: Term) -> str:
    """A term of the text in quotation marks, with a few words on both sides."""
    before = text[: term.start].rsplit(" ", 5)
    after = text[term.start + len(term.text) :].rstrip().split(" ", 4)
    quote = excerpt(f"{' '.join(before[-5:])}{term.text}{' '.join(after[:4])}", 160)
    goes_on = len(after) > 4 and not quote.endswith((".", "…"))
    return f"“{'…' * (len(before) > 5)}{quote}{'…' * goes_on}”"
