"""Which terms of the gold's reply the model's holds, which it lacks, and which it adds."""

import re
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from inspector.core.text.patterns import lazy_pattern
from inspector.diagnosis.replies.reading import LONGEST_REPLY, GoldReply, Reply, Sources, around, occurs
from inspector.facts.claims import answer_in
from inspector.values.prose import competes, may_be_name
from inspector.values.terms import Term, is_same

_ASIDE = lazy_pattern(r"(?<=\d) \([\"“]([^\"”]{3,120})[\"”]\)|(?<=:\d\d) (UTC)\b")


class Objection(NamedTuple):
    """Why a reply is not shown to be right."""

    summary: str
    is_certain: bool = False
    gold: Term | None = None
    model: Term | None = None
    label: str = ""
    """Two or three words for a list, where they say more than `wrong reply`."""


class ReplyComparison:
    """The model's reply beside one of the gold's."""

    def __init__(self, gold: GoldReply, reply: str, sources: Sources) -> None:
        self.gold, self.whole, self.sources = gold, reply, sources
        self.model = Reply(_without_asides(answer_in(reply), gold, sources))
        self.agrees = gold.says_yes is not None and gold.says_yes == self.model.says_yes
        """Whether both open with yes, or both with no."""

    @cached_property
    def echo(self) -> list[Term]:
        """The gold's words right after a yes or no that both say, if they can only be repeating it."""
        first = next(iter(self.gold.clauses.values()), [])
        is_plain = not any(one.is_exact or may_be_name(one) for one in first if not self.gold.is_given(one))
        return first if self.agrees and is_plain else []

    @cached_property
    def held(self) -> dict[Term, list[Term]]:
        """The terms of the model's reply that say each of the gold's."""
        ours = (one for one in self.gold.terms if one.kind != "negation")
        return {one: theirs for one in ours if (theirs := self.model.like(one) or self._rounded(one))}

    @cached_property
    def held_facts(self) -> list[Term]:
        return [one for one in self.gold.facts if one in self.held]

    @cached_property
    def lost(self) -> list[Term]:
        return [one for one in self.gold.terms if one not in self.held and one.kind != "negation"]

    @cached_property
    def new(self) -> list[Term]:
        known = {one for theirs in self.held.values() for one in theirs}
        return [one for one in self.model.terms if one not in known and one.kind != "negation"]

    def new_beside(self, term: Term) -> list[Term]:
        """The other terms in the clause of one of the model's that neither the gold nor the request has."""
        others = (one for one in self.new if one.clause == term.clause and one is not term)
        return [one for one in others if not self.gold.is_given(one)]

    def has_source(self, term: Term) -> bool:
        """Whether the request, or one of the model's changes or results, has a term of its reply."""
        return self.gold.is_given(term) or any(occurs(term, text) for text in self.sources[1:])

    def rules_out(self, term: Term) -> bool:
        """Whether the reply names the term only to deny it, as a rival of one of the gold's facts."""
        is_rival = term in self.new and any(competes(one, term) for one in self.held_facts)
        is_only_one = not any(competes(one, term) for one in self.new_beside(term))
        return is_rival and is_only_one and self.model.rules_out(term) and not self.gold.confirms

    def side_by_side(self, ours: Term, theirs: Term) -> str:
        """Quotes both replies, each around one of its terms."""
        said, wanted = around(self.model.text, theirs), around(self.gold.text, ours)
        return f"it says {said}, where the gold's says {wanted}"

    def _rounded(self, ours: Term) -> list[Term]:
        """The same figure with more decimals, as a result gives it; or either rounded to two or more."""
        if not isinstance(value := ours.meaning, Decimal):
            return []
        found = []
        for one in self.model.terms:
            if isinstance(other := one.meaning, Decimal) and is_same(ours, one._replace(meaning=value)):
                is_finer = rounds_to(other, value) and (_decimals(value) > 1 or self.gold.is_in_results(one))
                if is_finer or (rounds_to(value, other) and _decimals(other) > 1 and abs(other) >= 1):
                    found.append(one)
        return found


def _without_asides(reply: str, gold: GoldReply, sources: Sources) -> str:
    """Blanks a title from a result, as in `#61 ("Cannot log in")`, and the zone of a time in UTC."""

    def blanked(found: re.Match[str]) -> str:
        said, results = (found[1] or found[2]).lower(), f"{sources.looked_up} {sources.acknowledgements}"
        is_sourced = f'"{said}"' in results if found[1] else re.search(r":\d\dz", results)
        return " " * len(found[0]) if is_sourced and said not in gold.whole.lower() else found[0]

    return _ASIDE.sub(blanked, reply[:LONGEST_REPLY])


def rounds_to(fine: Decimal, coarse: Decimal) -> bool:
    step = Decimal(1).scaleb(-_decimals(coarse))
    return _decimals(fine) > _decimals(coarse) and abs(fine - coarse) <= step / 2


def _decimals(number: Decimal) -> int:
    return -int(number.as_tuple().exponent)
