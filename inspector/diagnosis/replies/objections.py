"""The table of what can be objected to a reply. One that meets no objection is shown to be right."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import chain, islice

from inspector.diagnosis.replies import confirmations, contradictions, doubts, further_words, relations
from inspector.diagnosis.replies.comparison import Objection, ReplyComparison
from inspector.diagnosis.replies.reading import LONGEST_REPLY, GoldReply, Sources
from inspector.diagnosis.replies.short_answers import (
    final_answer,
    is_prose,
    is_same_answer,
    objection_to_choice,
)
from inspector.diagnosis.wording import shown
from inspector.values.terms import is_english
from inspector.values.words import fold
from inspector.values.written_math import plain, quantity_of

_MOST_TERMS = 300
_MOST_OBJECTIONS = 30
_Rule = Callable[[ReplyComparison], Iterable[Objection]]
_CONTRADICTIONS: tuple[_Rule, ...] = (
    contradictions.gave_up,
    contradictions.yes_for_no,
    contradictions.replaced,
    contradictions.shorter_list,
    contradictions.negated,
    contradictions.swapped,
)
_DOUBTS: tuple[_Rule, ...] = (
    doubts.lacking,
    doubts.rival_answers,
    doubts.qualified,
    doubts.against_results,
    confirmations.unconfirmed,
    confirmations.reports_more,
    doubts.reworded,
    relations.joined_otherwise,
    relations.reordered,
    relations.exchanged,
    further_words.other_words_in_place,
    further_words.inserted_words,
    further_words.wrong_weekday,
    further_words.further_claims,
)


def objection_to_short(
    reply: str, gold: GoldReply, sources: Sources, choices: Mapping[str, str]
) -> Objection | None:
    """Only the reply's final answer counts. What neither options nor arithmetic decide is read as prose."""
    right, answer = plain(gold.whole), final_answer(reply)
    if answer is None:
        return Objection("it has no final answer that can be read", label="no answer")
    if right in choices or (not choices and re.fullmatch("[A-Z]", right)):
        return objection_to_choice(answer, right, choices)
    if is_same := is_same_answer(right, answer):
        return None
    are_numbers = quantity_of(right) and quantity_of(answer)
    if is_same is None and not are_numbers and is_prose(right) and is_prose(answer):
        return objection_to(answer, GoldReply(right, gold.sources, makes_changes=False), sources)
    if is_same is None:
        return Objection(f"the answer {shown(answer)} may or may not be {shown(right)}", label="other answer")
    return Objection(f"answered {shown(answer)}, not {shown(right)}", True, label="wrong answer")


def objection_to(reply: str, gold: GoldReply, sources: Sources) -> Objection | None:
    """The first objection that is certain, or else the first of all."""
    if reply.split() == gold.whole.split():
        return None
    both = ReplyComparison(gold, reply, sources)
    is_cut = max(len(reply), len(gold.whole)) > LONGEST_REPLY
    if is_cut or max(len(gold.terms), len(both.model.terms)) > _MOST_TERMS:
        return Objection("it is too long to compare with the gold's", label="long reply")
    if fold(both.model.text).rstrip(".!") == fold(gold.text).rstrip(".!") and not both.lost:
        return None
    if not is_english(gold.text) or not is_english(both.model.text):
        unread = Objection("it differs from the gold's, and the rules read only English")
        opposite = (one for one in contradictions.yes_for_no(both) if one.is_certain)
        return contradictions.other_digits(both) or next(opposite, unread)
    found = list(islice((one for rule in _CONTRADICTIONS for one in rule(both)), _MOST_OBJECTIONS))
    certain = (one for one in found if one.is_certain)
    return next(chain(certain, found, (one for rule in _DOUBTS for one in rule(both))), None)
