"""Words that the gold's reply lacks are mostly only wording. These are the cases that raise a question."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import groupby, pairwise

from inspector.diagnosis.replies.comparison import Objection, ReplyComparison
from inspector.diagnosis.replies.confirmations import NEUTRAL
from inspector.diagnosis.replies.reading import around, forbids
from inspector.diagnosis.wording import shown
from inspector.facts.claims import is_act
from inspector.values.choices import sense_of
from inspector.values.terms import Term

# So many words from nowhere are wording. More of them state something of their own.
_MOST_FURTHER_IN_A_CLAUSE, _MOST_FURTHER = 2, 3
_TURN_THE_SENSE = frozenset("ago among former latter respectively toward towards thousands millions".split())
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()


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
                    yield Objection(both.side_by_side(lost[0], one), gold=lost[0])


def inserted_words(both: ReplyComparison) -> Iterator[Objection]:
    """A word from nowhere stands between two neighbours of the gold's, as in `it is free of nuts`."""
    follow = {
        (sense_of(a), sense_of(b)) for clause in both.gold.clauses.values() for a, b in pairwise(clause)
    }
    for word in (one for one in both.new if both.model.neighbours(one) in follow):
        if _is_from_nowhere(both, word) and word.text not in ("date", "time"):
            yield Objection(f"it adds {shown(word.text)} in {around(both.model.text, word)}", model=word)


def wrong_weekday(both: ReplyComparison) -> Iterator[Objection]:
    """Models work the day of the week out themselves, and often get it wrong."""
    for word, day in pairwise(both.model.terms):
        if word.text.lower() not in _WEEKDAYS or day.kind != "date" or word not in both.new:
            continue
        month, number = map(int, str(day.meaning).split("/"))
        known = " ".join(both.sources)
        years = [year for _, year in day.qualifier] or re.findall(rf"(\d{{4}})-{month:02}-{number:02}", known)
        with suppress(ValueError):
            true = [_WEEKDAYS[date(int(year), month, number).weekday()] for year in years]
            if true and word.text.lower() not in true:
                yield Objection(f"it says {word.text}, but {day.text} is a {true[0].title()}", model=word)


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


def _is_from_nowhere(both: ReplyComparison, term: Term) -> bool:
    is_plain = term.kind == "word" and term.meaning not in NEUTRAL and not is_act(term.text)
    return is_plain and term in both.new and not both.has_source(term)
