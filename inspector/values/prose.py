"""Finds the figure or name of one text that another text replaces."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.values.choices import choice_of, sense_of
from inspector.values.terms import Term, is_same, terms_of
from inspector.values.words import is_identifier

_LONGEST_SHORT_TEXT = 20


class ChangedFact(NamedTuple):
    """A figure or name of the gold's text, and what the model's text has in its place."""

    gold: str
    model: str
    is_all: bool
    """Whether the texts differ in nothing but such facts."""


def changed_fact(gold: str, model: str) -> ChangedFact | None:
    """A guess, which can point at a difference and never shows that two texts say the same."""
    ours, theirs = terms_of(gold), terms_of(model)
    if len(ours) == len(theirs):
        unlike = [(a, b) for a, b in zip(ours, theirs, strict=True) if not _say_the_same(a, b)]
        # "A and B" against "B and A" changes nothing, unlike two figures in each other's place.
        is_reordered = {a.meaning for a, _ in unlike} == {b.meaning for _, b in unlike}
        if unlike and all(competes(a, b) and (a.kind == "figure" or not is_reordered) for a, b in unlike):
            was, now = unlike[0]
            return ChangedFact(was.text, now.text, all(_is_fact(a) for a, _ in unlike))
    lost, new = _facts_beyond(ours, theirs), _facts_beyond(theirs, ours)
    places = {place: n for n in reversed(new) for place in _places(theirs, n)}
    for n in lost:
        rivals = [places[place] for place in _places(ours, n) if place in places]
        for m in rivals + (new if max(len(ours), len(theirs)) <= _LONGEST_SHORT_TEXT else []):
            if competes(ours[n], theirs[m]):
                return ChangedFact(ours[n].text, theirs[m].text, False)
    return None


def competes(ours: Term, theirs: Term) -> bool:
    """Whether they are of one sort, so that one could stand in the other's place."""
    if choice_of(ours) is not None or choice_of(theirs) is not None:
        return choice_of(ours) == choice_of(theirs)
    if ours.kind == theirs.kind == "figure":
        measures = [{measure for measure, _ in one.qualifier} for one in (ours, theirs)]
        is_pronoun = "one" in (ours.text.lower(), theirs.text.lower())
        return not is_pronoun and (not all(measures) or not measures[0].isdisjoint(measures[1]))
    if is_code(ours) and is_code(theirs):
        return all((sign in ours.text) == (sign in theirs.text) for sign in "@.")
    return ours.kind == theirs.kind in ("date", "time") or (may_be_name(ours) and may_be_name(theirs))


def may_be_name(term: Term) -> bool:
    """Whether it is a capitalised word. At the start of a sentence, that may be chance."""
    if term.kind == "word":
        return term.text[0].isupper() and not term.text.endswith(("ed", "ing", "ly"))
    return term.kind == "name" and not is_code(term)


def is_code(term: Term) -> bool:
    """Whether it is an id, an address or a path."""
    return term.kind == "name" and is_identifier(term.text) and not term.text.isalpha()


def _say_the_same(ours: Term, theirs: Term) -> bool:
    return is_same(ours, theirs) or (choice_of(ours) is not None and sense_of(ours) == sense_of(theirs))


def _facts_beyond(terms: Sequence[Term], others: Sequence[Term]) -> list[int]:
    """The places of the figures, names and choices among the terms that the others lack."""
    known = set(map(sense_of, others))
    return [n for n, one in enumerate(terms) if _is_fact(one) and sense_of(one) not in known]


def _is_fact(term: Term) -> bool:
    return term.is_exact or choice_of(term) is not None


def _places(terms: Sequence[Term], n: int) -> list[tuple[int, object]]:
    """The term's neighbours, each with its side."""
    return [(side, terms[n + side].meaning) for side in (-1, 1) if 0 <= n + side < len(terms)]
