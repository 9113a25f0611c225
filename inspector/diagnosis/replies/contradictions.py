"""The ways in which a reply goes against the gold's. Each is certain only where it has no other reading."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, pairwise

from inspector.core.text.patterns import lazy_pattern
from inspector.diagnosis.replies.comparison import Objection, ReplyComparison, rounds_to
from inspector.diagnosis.replies.reading import Reply, around, occurs
from inspector.diagnosis.wording import shown
from inspector.facts.claims import claims_success, denials_of, gives_up, is_act, reservations_in
from inspector.values.choices import choice_of, sense_of
from inspector.values.prose import competes, is_code, may_be_name
from inspector.values.terms import Term
from inspector.values.words import fold

_BELOW_ZERO = lazy_pattern(
    r"\b(below|down|los[ets]+|owe\w*|overdr\w+|deficit|debt|fell|drop\w*|decr\w+|less)\b"
    r"|\([$€£]?[\d,.]+\)"
)
_DIGITS = lazy_pattern(r"\d+(?:[.,]\d+)*")
_MOST_LOST = 20
_WANTS_NAME = lazy_pattern(r"\b(who|where|name|called|city|capital|country|company|brand)\b", re.IGNORECASE)
_WANTS_SOME = lazy_pattern(r"\b(any|some|few|one|an?|examples?)\b", re.IGNORECASE)
_TIME_ZONE = lazy_pattern(r"\b(?:UTC|[A-Z]{1,3}T)\b")


def gave_up(both: ReplyComparison) -> Iterator[Objection]:
    """It gives up or denies the changes, where the gold's has nothing of the kind."""
    gold, model = both.gold, both.model
    if gold.negations or gold.says_yes is False or reservations_in(gold.text):
        return
    if gold.confirms and (gives_up(model.text) or denials_of(model.text)):
        says_no_more = not claims_success(model.text) and (len(model.clauses) == 1 or not both.held)
        is_about_it = gives_up(model.text) or all(both.has_source(one) for one in both.new if one.is_negated)
        is_certain = says_no_more and is_about_it and bool(both.sources.changes and model.negations)
        yield Objection("it says that the job was not done", is_certain, label="denies success")
    elif gives_up(model.text):
        whole, facts = Reply(both.whole), [one for one in gold.facts if one.meaning != 0]
        # "I could not find any" may be how a reply says that there are none.
        may_mean_none = re.search(r"\bany", model.text) and not any(one.is_exact for one in facts)
        is_certain = bool(facts or gold.says_yes) and not may_mean_none and not any(map(whole.like, facts))
        yield Objection("it gives up, where the gold's has an answer", is_certain, label="gives up")


def yes_for_no(both: ReplyComparison) -> Iterator[Objection]:
    gold, ours, theirs, words = both.gold, both.gold.says_yes, both.model.says_yes, ("no", "yes")
    if ours is not None and theirs is not None and ours != theirs:
        # "Did it not arrive?" can be answered with either word.
        is_certain = not gold.request.negations and " or " not in gold.request.text
        yield Objection(f"it says {words[theirs]}, where the gold's says {words[ours]}", is_certain)
    elif ours is not None and theirs is None:
        first = next(iter(gold.clauses.values()), [])
        said = [both.held.get(one) for one in first if one.kind != "negation"]
        if not said or not all(one and not both.new_beside(one[0]) for one in said):
            yield Objection(f"it does not say {words[ours]}, as the gold's does")
    elif ours is False:
        if re.search(r"\byes\b", both.model.text, re.IGNORECASE):
            yield Objection("it says both no and yes")
        for clause in both.model.clauses.values():
            if all(one in both.new and gold.is_given(one) for one in clause) and clause[-1].kind == "word":
                yield Objection(f"it says no, and then {around(both.model.text, clause[-1])}")
    elif ours is None and theirs == bool(gold.negations):
        yield Objection(f"it opens with {words[bool(theirs)]}, unlike the gold's")


def replaced(both: ReplyComparison) -> Iterator[Objection]:
    """It lacks a figure, a name or a word of a choice, and has another of its sort."""
    gold, model = both.gold, both.model
    lost = [one for one in both.lost if one.kind != "word" or may_be_name(one) or choice_of(one) is not None]
    if len(lost) > _MOST_LOST:
        yield Objection(f"it lacks {len(lost)} of the figures and names in the gold's")
    for ours in lost[:_MOST_LOST]:
        rivals = [one for one in both.new if competes(ours, one) and _are_names(both, ours, one)]
        # A figure that is right in one place may be repeated in another's.
        rivals += [
            one
            for theirs in both.held.values()
            for one in theirs[1:]
            if one.is_exact and competes(ours, one) and gold.neighbours(ours) == model.neighbours(one)
        ]
        for theirs in sorted(rivals, key=lambda one: one.qualifier != ours.qualifier)[:_MOST_LOST]:
            is_choice, is_flipped = choice_of(ours) is not None, gold.denies(ours) != model.denies(theirs)
            if is_choice and is_flipped and both.agrees:
                continue
            is_fact, in_place = ours in gold.facts, _is_in_place(both, ours, theirs, rivals)
            is_made_up = not is_fact and not both.has_source(theirs)
            if in_place or is_made_up or is_choice:
                is_certain = in_place and not is_flipped and (is_fact or is_made_up or is_choice)
                summary = f"it says {shown(theirs.text)}, where the gold's says {shown(ours.text)}"
                yield Objection(summary, is_certain and _exclude(both, ours, theirs), ours, theirs)


def shorter_list(both: ReplyComparison) -> Iterator[Objection]:
    """The gold's reply lists the names or ids that were asked for, and the model's lists only some."""
    gold = both.gold
    if not both.held or gold.confirms or not all(map(gold.is_given, both.new)):
        return
    items = gold.facts
    lost = [one for one in items if one not in both.held]
    if not lost or lost == items:
        return
    joints = [gold.text[a.start + len(a.text) : b.start].strip(" #") for a, b in pairwise(items)]
    is_list = joints[-1] in ("and", ", and") and set(joints[:-1]) <= {","}
    are_things = all((may_be_name(one) or gold.is_id(one)) and gold.is_in_results(one) for one in items)
    if is_list and are_things and not _WANTS_SOME.search(gold.request.text):
        yield Objection(f"its list lacks {shown(lost[0].text)}", True, lost[0], label="short list")


def other_digits(both: ReplyComparison) -> Objection | None:
    """In any language, a text that is the gold's but for a figure gives another answer."""
    texts = both.gold.text.rstrip(), both.model.text.rstrip()
    if _DIGITS.sub("0", texts[0]) != _DIGITS.sub("0", texts[1]):
        return None
    for found in zip(*map(_DIGITS.finditer, texts), strict=True):
        # Which sign marks the decimals depends on the language, and either figure may be rounded.
        was, now = (re.sub(r"\D", "", one[0]).strip("0") for one in found)
        is_decimal = not (found[0][0] + found[1][0]).isdigit()
        if was != now and not (is_decimal and len(was) != len(now)):
            ours, theirs = (
                Term("figure", one[0], one[0], frozenset(), one.start(), 0, False) for one in found
            )
            return Objection(f"it says {theirs.text}, where the gold's says {ours.text}", True, ours, theirs)
    return None


def negated(both: ReplyComparison) -> Iterator[Objection]:
    """Each side's negations must have a counterpart in the other."""
    gold, model = both.gold, both.model
    for side, other in ((model, gold), (gold, model)):
        for negation in side.negations:
            clause = [one for one in side.clauses[negation.clause] if one.kind != "negation"]
            twins = [
                twin for one in [t for t in clause if t.is_negated] or clause for twin in other.like(one)
            ]
            if any(map(other.denies, twins)) or (both.agrees and not gold.says_yes and not twins):
                continue
            if side is model and not twins and _denies_nothing_at_stake(both, negation):
                continue
            is_opposite = any(
                {*map(sense_of, terms)} == {*map(sense_of, clause)} for terms in other.clauses.values()
            )
            if is_opposite and not gives_up(side.text) and not other.negations:
                who = "it denies what the gold's says" if side is model else "it says what the gold's denies"
                yield Objection(who, is_certain=True)
            else:
                yield Objection(f"only one of the two says {around(side.text, negation)}")
    for ours, theirs in both.held.items():
        if ours.is_negated and not any(map(model.denies, theirs)) and not gold.is_given(ours):
            yield Objection(f"only the gold's denies {shown(ours.text)}")
        elif ours in gold.facts and not gold.denies(ours) and all(one.is_negated for one in theirs):
            yield Objection(f"it denies {shown(ours.text)}")


def swapped(both: ReplyComparison) -> Iterator[Objection]:
    """Two figures or names are both there, but belong to other things."""
    gold, model = both.gold, both.model
    movable = [one for one in both.held if one.is_exact or may_be_name(one) or choice_of(one) is not None]
    for a, b in combinations(movable, 2):
        if sense_of(a) == sense_of(b) or not competes(a, b):
            continue
        first, second = both.held[a], both.held[b]
        if a.clause == b.clause:
            orders = {x.start < y.start for x in first for y in second if x.clause == y.clause}
            is_one_name = b.start == a.start + len(a.text) + 1
            is_swapped, is_certain = orders == {False} or (is_one_name and not orders), False
        else:
            ours = [gold.labels(a) - gold.labels(b), gold.labels(b) - gold.labels(a)]
            theirs = [set[object]().union(*map(model.labels, terms)) for terms in (first, second)]
            moved = [bool(ours[n] & (theirs[1 - n] - theirs[n])) for n in (0, 1)]
            stayed = any(ours[n] & (theirs[n] - theirs[1 - n]) for n in (0, 1))
            is_reversed = second[0].start < first[0].start and a.qualifier == b.qualifier and not stayed
            is_swapped = any(moved) or (is_reversed and not may_be_name(a) and not gold.is_id(a))
            is_certain = all(moved) and not stayed and a.kind == "figure" and not both.lost
        if is_swapped:
            yield Objection(
                f"it has {shown(b.text)} in the place of {shown(a.text)}", is_certain, a, second[0]
            )


def _denies_nothing_at_stake(both: ReplyComparison, negation: Term) -> bool:
    """It repeats the request's, rules out another answer, or is an aside such as "no groups are left"."""
    gold, model = both.gold, both.model
    denied = model.word_after(negation) or next(
        (t for t in model.clauses[negation.clause] if t.is_negated), None
    )
    if denied and any(one.is_negated for one in gold.request.like(denied)):
        return True
    if any(both.rules_out(one) for one in model.clauses[negation.clause][1:2]):
        return True
    is_aside = negation.text.lower() == "no" and gold.confirms and claims_success(model.text)
    return is_aside and not any(is_act(one.text) for one in model.clauses[negation.clause] if one.is_negated)


def _are_names(both: ReplyComparison, ours: Term, theirs: Term) -> bool:
    """A word that opens a sentence is a name only if a result has it, or it alone answers a `who`."""
    if choice_of(ours) is not None:
        return True
    gold = both.gold
    wants_name = "name" in (ours.kind, theirs.kind) or _WANTS_NAME.search(gold.request.text) is not None
    is_ours = ours.kind != "word" or (gold.is_phrase and wants_name) or gold.is_in_results(ours)
    is_theirs = theirs.kind != "word" or (both.model.is_phrase and wants_name)
    return is_ours and (is_theirs or occurs(theirs, both.sources.looked_up))


def _is_in_place(both: ReplyComparison, ours: Term, theirs: Term, rivals: list[Term]) -> bool:
    """Whether the model's term answers what the gold's does, and is no further detail."""
    gold, model, is_name = both.gold, both.model, may_be_name(theirs)
    is_plain = all(is_name and may_be_name(one) for one in both.new_beside(theirs))
    if is_plain and any(gold.neighbours(ours)) and gold.neighbours(ours) == model.neighbours(theirs):
        return True
    # Of several, any may be the answer, or all together. The words of one name share a clause.
    answers = {one.clause if is_name else one.meaning for one in rivals if one.qualifier == theirs.qualifier}
    if len(answers) > 1 or (gold.is_given(theirs) and not gold.is_given(ours)):
        return False
    is_only_answer = ours in gold.facts and not any(one.is_exact for one in both.held_facts)
    counted = {word and word.meaning for word in (gold.word_after(ours), model.word_after(theirs))}
    counts_the_same = ours.kind == "figure" and len(counted) == 1 and None not in counted
    if is_only_answer and (is_plain or counts_the_same or ours.qualifier & theirs.qualifier):
        return True
    return is_plain and theirs.kind != "name" and bool(gold.labels(ours) & model.labels(theirs))


def _exclude(both: ReplyComparison, ours: Term, theirs: Term) -> bool:
    """Whether both cannot be true, as they can be with another unit, rounding or spelling."""
    texts = both.gold.text, both.model.text
    if isinstance(a := ours.meaning, Decimal) and isinstance(b := theirs.meaning, Decimal):
        if a == b or a == -b:
            return a == b or not _BELOW_ZERO.search(" ".join(texts).lower())
        if ours.qualifier and theirs.qualifier and ours.qualifier.isdisjoint(theirs.qualifier):
            return False
        if _is_part(both.gold, ours) or _is_part(both.model, theirs):
            return False
        has_same_digits = a.normalize().as_tuple().digits == b.normalize().as_tuple().digits
        is_rescaled = has_same_digits and (ours.qualifier != theirs.qualifier or _bare(ours) == _bare(theirs))
        return not (is_rescaled or _is_loosely_rounded(a, b) or _is_loosely_rounded(b, a))
    if ours.kind == "time":
        return _TIME_ZONE.findall(texts[0]) == _TIME_ZONE.findall(texts[1])
    if ours.kind == "date" or choice_of(ours) is not None:
        return True
    was, now = _bare(ours), _bare(theirs)
    may_be_short_form = ours.text.isupper() != theirs.text.isupper() or was[:3] == now[:3]
    # Britain is the United Kingdom. Another name is another thing only if the task has that one too.
    is_other_thing = is_code(ours) or (both.has_source(theirs) and not may_be_short_form)
    return was not in now and now not in was and is_other_thing


def _is_part(reply: Reply, figure: Term) -> bool:
    """Whether it is one of several figures that make up an amount, as in `1 hour 35 minutes`."""
    others = (one for one in reply.clauses[figure.clause] if one.qualifier and competes(one, figure))
    return bool(figure.qualifier) and any(one.qualifier.isdisjoint(figure.qualifier) for one in others)


def _bare(term: Term) -> str:
    return re.sub(r"[\W_]", "", fold(term.text))


def _is_loosely_rounded(fine: Decimal, coarse: Decimal) -> bool:
    """As 1,400 is for 1,439."""
    return rounds_to(fine, coarse.normalize()) and abs(fine - coarse) <= abs(fine) / 20
