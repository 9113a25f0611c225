"""A reply may have the gold's words and relate them otherwise, by their order or the small words between."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from inspector.core.text.patterns import lazy_pattern
from inspector.diagnosis.replies.comparison import Objection, ReplyComparison
from inspector.diagnosis.replies.reading import Reply
from inspector.values.choices import sense_of
from inspector.values.terms import Term

_LONGEST_EXCHANGE = 20
_DIRECTIONS = ("by", "from", "to")
_PREPOSITIONS = frozenset([*_DIRECTIONS, *"in on at of for with as".split()])
_WIDEN = frozenset("each including".split())
_IN_SEQUENCE = lazy_pattern(r"\b(then|followed by)\b", re.IGNORECASE)
_TURNS_ORDER = lazy_pattern(r"(?<=\w) (once|after)\b")
_PERSONS = {"i": "i", "me": "i", "we": "i", "us": "i", "you": "you"}


def joined_otherwise(both: ReplyComparison) -> Iterator[Objection]:
    """`fell by 5` is not `fell to 5`, `A cites B` is not `A is cited by B`, and `A to B` is not `B to A`."""
    ours = {one: _links(both.gold, one) for one in both.held}
    theirs = {one: [_links(both.model, other) for other in said] for one, said in both.held.items()}
    for term, said in both.held.items():
        twins = [ours[one] for one in both.gold.like(term) if one in ours]
        if all(_is_other_link(both, term, one, links) for one in twins for links in theirs[term]):
            yield Objection(both.side_by_side(term, said[0]))
    for word in _DIRECTIONS:
        lost = [one for one in ours if word in ours[one] - set().union(*theirs[one])]
        gained = [one for one in ours if word in set().union(*theirs[one]) - ours[one]]
        if lost and gained and (not both.gold.confirms or both.gold.is_given(gained[0])):
            yield Objection(both.side_by_side(lost[0], both.held[gained[0]][0]))


def reordered(both: ReplyComparison) -> Iterator[Objection]:
    """Steps come in another order, or the two sides of a verb are exchanged, as in `you owe Ann`."""
    gold, model = both.gold, both.model
    starts = [said[0].start for said in both.held.values() if len(said) == 1]
    is_turned = starts != sorted(starts) or (
        _TURNS_ORDER.search(model.text) and not _TURNS_ORDER.search(gold.text)
    )
    if not gold.confirms and _IN_SEQUENCE.search(gold.text) and is_turned:
        yield Objection("it has the gold's words in another order")
    for term, said in both.held.items():
        before, after = _sides(gold, term)
        is_between = term.kind == "word" and None not in (before, after) and before != after
        if is_between and all(_sides(model, one) == (after, before) for one in said):
            yield Objection(both.side_by_side(term, said[0]))


def exchanged(both: ReplyComparison) -> Iterator[Objection]:
    """Two words have changed places, in the gold's own sentence or as the labels of two figures."""
    gold, model = both.gold, both.model
    said = {one: theirs[0] for one, theirs in both.held.items() if len(theirs) == len(gold.like(one)) == 1}
    if (first := _exchanged_part(gold, model)) and first in said:
        yield Objection(both.side_by_side(first, said[first]))
    counted = [(one, gold.word_after(one)) for one in said if one.kind == "figure"]
    for (a, of_a), (b, of_b) in pairwise((one, word) for one, word in counted if word in said):
        if of_a and of_b and (said[a].start < said[b].start) != (said[of_a].start < said[of_b].start):
            yield Objection(both.side_by_side(a, said[b]))


def _links(reply: Reply, term: Term) -> set[str]:
    """The small words that lead to the term."""
    words = re.findall(r"\w+", reply.gap_before(term).lower())
    return {"to" if word == "into" else word for word in words} & (_PREPOSITIONS | _WIDEN)


def _is_other_link(both: ReplyComparison, term: Term, ours: set[str], theirs: set[str]) -> bool:
    unlike = ours ^ theirs
    # What is at 3 pm may last from 3 pm.
    if ours and theirs and ("by" in unlike or ("from" in unlike and term.kind not in ("date", "time"))):
        return True
    is_duration = any(measure == "time" for measure, _ in term.qualifier)
    if is_duration and {"for", "in"} <= unlike:
        return True
    return ("by" in unlike and _follows_same_verb(both, term)) or bool(theirs & unlike & _WIDEN)


def _follows_same_verb(both: ReplyComparison, term: Term) -> bool:
    """Whether its subject and its verb stand before it in the model's reply too."""
    before = [one for one in both.gold.clauses[term.clause] if one.start < term.start][-2:]
    is_verb = bool(before) and before[-1].kind == "word" and term.kind != "figure"
    return is_verb and all(
        one in both.held and both.held[one][0].start < both.held[term][0].start for one in before
    )


def _sides(reply: Reply, term: Term) -> tuple[object, object]:
    """The person or the term right before the word, and right after it."""
    before, after = reply.neighbours(term)
    left = re.search(r"(\w*) $", reply.gap_before(term).lower())
    right = re.match(r" (\w+)", reply.text[term.start + len(term.text) :][:10].lower())
    return _PERSONS.get(left[1] if left else "", before), _PERSONS.get(right[1] if right else "", after)


def _exchanged_part(gold: Reply, model: Reply) -> Term | None:
    """The first term of A, where the gold's has A, then other terms, then B, and the model's has B first."""
    ours, theirs = ([*map(sense_of, reply.terms)] for reply in (gold, model))
    unlike = [n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b]
    if len(ours) != len(theirs) or not unlike or unlike[-1] - unlike[0] > _LONGEST_EXCHANGE:
        return None
    start, end = unlike[0], unlike[-1] + 1
    for a, b in combinations(range(start + 1, end), 2):
        if theirs[start:end] == ours[b:end] + ours[a:b] + ours[start:a]:
            # The items of a list may come in any order, and the passive voice turns a sentence round.
            is_list = gold.terms[a - 1].clause != gold.terms[a].clause
            is_passive = (" by " in gold.text) != (" by " in model.text)
            return None if is_list or is_passive else gold.terms[start]
    return None
