"""A reply that has the gold's facts may still claim more, or join them otherwise. Each gives a question."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import groupby, pairwise

from inspector.core.text.patterns import lazy_pattern
from inspector.diagnosis.replies.comparison import Objection, ReplyComparison
from inspector.diagnosis.replies.confirmations import NEUTRAL
from inspector.diagnosis.replies.reading import Reply, around, forbids
from inspector.facts.claims import is_act
from inspector.values.choices import sense_of
from inspector.values.prose import may_be_name
from inspector.values.terms import Term

# So many words from nowhere are wording. More of them state something of their own.
_MOST_FURTHER_IN_A_CLAUSE, _MOST_FURTHER = 2, 3
_TURN_THE_SENSE = frozenset("ago among former latter respectively toward towards thousands millions".split())
_DIRECTIONS = ("by", "from", "to")
_PREPOSITIONS = frozenset([*_DIRECTIONS, *"in on at of for with as".split()])
_WIDEN = frozenset("each including".split())
_IN_SEQUENCE = lazy_pattern(r"\b(then|followed by)\b", re.IGNORECASE)
_PERSONS = {"i": "i", "me": "i", "we": "i", "us": "i", "you": "you"}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()


def further_claims(both: ReplyComparison) -> Iterator[Objection]:
    """Words that neither the gold, the request nor a call has, where they are too many to be mere wording."""
    gold, model = both.gold, both.model
    if "~~" in model.text and "~~" not in gold.text:
        yield Objection("it strikes something out")
    if forbids(both.sources.request):
        for term in (one for one in both.new if not gold.is_given(one) and gold.is_in_results(one)):
            yield Objection(f"it also tells {around(model.text, term)}, which the user may have forbidden")
    words = [one for one in both.new if _is_from_nowhere(both, one)]
    for word in words:
        text, beside = word.text.lower(), sum(one.clause == word.clause for one in words)
        turns = text in _TURN_THE_SENSE or (text == "against" and " for " in gold.text)
        if turns or beside > _MOST_FURTHER_IN_A_CLAUSE or len(words) > _MOST_FURTHER:
            yield Objection(f"it says {around(model.text, word)}, which no call shows", model=word)


def wrong_weekday(both: ReplyComparison) -> Iterator[Objection]:
    """Models work the day of the week out themselves, and often get it wrong."""
    known = " ".join(both.sources)
    for word, day in pairwise(both.model.terms):
        if word.text.lower() not in _WEEKDAYS or day.kind != "date" or word not in both.new:
            continue
        month, number = map(int, str(day.meaning).split("/"))
        years = [year for _, year in day.qualifier] or re.findall(rf"(\d{{4}})-{month:02}-{number:02}", known)
        with suppress(ValueError):
            true = [_WEEKDAYS[date(int(year), month, number).weekday()] for year in years]
            if true and word.text.lower() not in true:
                yield Objection(f"it says {word.text}, but {day.text} is a {true[0].title()}", model=word)


def other_words_in_place(both: ReplyComparison) -> Iterator[Objection]:
    """After the same word it goes on otherwise: `as an owner` for `as a viewer`, or without `every other`."""
    gold, model = both.gold, both.model
    for clause in gold.clauses.values():
        runs = [[], *([*run] for _, run in groupby(clause, both.held.__contains__)), []]
        for before, run, after in zip(runs, runs[1:], runs[2:], strict=False):
            lost = [
                one for one in run if one.kind == "word" and one not in both.held and not gold.is_act(one)
            ]
            if not lost or lost[0] in both.echo:
                continue
            own, ahead = [one for one in lost if not gold.is_given(one)], both.held[after[0]] if after else []
            if before:
                instead = [*filter(None, map(model.term_after, both.held[before[-1]]))]
            else:
                # Without its verb, "you have used 19" says the opposite.
                is_verb = run[-1].text.endswith("ed") and not model.is_phrase
                instead = [
                    one for one in ahead if is_verb and one.kind == "figure" and not model.neighbours(one)[0]
                ]
            for one in instead:
                if _is_from_nowhere(both, one) or (own and one in ahead):
                    yield Objection(_beside_gold(both, lost[0], one), gold=lost[0])


def joined_otherwise(both: ReplyComparison) -> Iterator[Objection]:
    """`fell by 5` is not `fell to 5`, `A cites B` is not `A is cited by B`, and `A to B` is not `B to A`."""
    ours = {one: _links(both.gold, one) for one in both.held}
    theirs = {one: [_links(both.model, other) for other in said] for one, said in both.held.items()}
    for term, said in both.held.items():
        twins = [ours[one] for one in both.gold.like(term) if one in ours]
        if all(_is_other_link(both, term, one, links) for one in twins for links in theirs[term]):
            yield Objection(_beside_gold(both, term, said[0]))
    for word in _DIRECTIONS:
        lost = [one for one in ours if word in ours[one] - set().union(*theirs[one])]
        gained = [one for one in ours if word in set().union(*theirs[one]) - ours[one]]
        if lost and gained and (not both.gold.confirms or both.gold.is_given(gained[0])):
            yield Objection(_beside_gold(both, lost[0], both.held[gained[0]][0]))


def reordered(both: ReplyComparison) -> Iterator[Objection]:
    """Steps come in another order, or the two sides of a verb are exchanged, as in `you owe Ann`."""
    gold, model = both.gold, both.model
    starts = [said[0].start for said in both.held.values() if len(said) == 1]
    if not gold.confirms and _IN_SEQUENCE.search(gold.text) and starts != sorted(starts):
        yield Objection("it has the gold's words in another order")
    for term, said in both.held.items():
        before, after = _sides(gold, term)
        is_between = term.kind == "word" and None not in (before, after) and before != after
        if is_between and all(_sides(model, one) == (after, before) for one in said):
            yield Objection(_beside_gold(both, term, said[0]))


def exchanged(both: ReplyComparison) -> Iterator[Objection]:
    """Two words have changed places, in the gold's own sentence or as the labels of two figures."""
    gold, model = both.gold, both.model
    said = {one: theirs[0] for one, theirs in both.held.items() if len(theirs) == len(gold.like(one)) == 1}
    if len(gold.terms) == len(model.terms):
        moved = [a for a, b in zip(gold.terms, model.terms, strict=True) if sense_of(a) != sense_of(b)]
        if len(moved) == 2 and all(one in said for one in moved) and not _are_listed(gold, *moved):
            yield Objection(_beside_gold(both, moved[0], said[moved[1]]))
    counted = [(one, gold.word_after(one)) for one in said if one.kind == "figure"]
    for (a, of_a), (b, of_b) in pairwise((one, word) for one, word in counted if word in said):
        if of_a and of_b and (said[a].start < said[b].start) != (said[of_a].start < said[of_b].start):
            yield Objection(_beside_gold(both, a, said[b]))


def _are_listed(reply: Reply, first: Term, second: Term) -> bool:
    """Whether they are items of one list, which may come in any order."""
    between = reply.text[first.start + len(first.text) : second.start]
    return re.search(r"^(,| and | or )|\n", between) is not None


def _beside_gold(both: ReplyComparison, ours: Term, theirs: Term) -> str:
    return f"it says {around(both.model.text, theirs)}, where the gold's says {around(both.gold.text, ours)}"


def _is_from_nowhere(both: ReplyComparison, term: Term) -> bool:
    is_plain = term.kind == "word" and term.meaning not in NEUTRAL and not is_act(term.text)
    return is_plain and term in both.new and not both.has_source(term)


def _links(reply: Reply, term: Term) -> set[str]:
    """The small words that lead to the term."""
    words = re.findall(r"\w+", reply.gap_before(term).lower())
    return {"to" if word == "into" else word for word in words} & (_PREPOSITIONS | _WIDEN)


def _is_other_link(both: ReplyComparison, term: Term, ours: set[str], theirs: set[str]) -> bool:
    unlike = ours ^ theirs
    # What is at 3 pm may last from 3 pm.
    if ours and theirs and ("by" in unlike or ("from" in unlike and term.kind not in ("date", "time"))):
        return True
    names = (one for one in both.gold.clauses[term.clause] if may_be_name(one) and one in both.held)
    is_passive = "by" in unlike and may_be_name(term) and any(one.start < term.start for one in names)
    return is_passive or bool(theirs & unlike & _WIDEN)


def _sides(reply: Reply, term: Term) -> tuple[object, object]:
    """The person or the term right before the word, and right after it."""
    before, after = reply.neighbours(term)
    left = re.search(r"(\w*) $", reply.gap_before(term).lower())
    right = re.match(r" (\w+)", reply.text[term.start + len(term.text) :][:10].lower())
    return _PERSONS.get(left[1] if left else "", before), _PERSONS.get(right[1] if right else "", after)
