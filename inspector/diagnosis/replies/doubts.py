"""The ways in which a reply that does not go against the gold's is still not shown to say the same."""

import re
from collections.abc import Iterator
from itertools import pairwise

from inspector.core.text.patterns import lazy_pattern
from inspector.diagnosis.replies.comparison import Objection, ReplyComparison
from inspector.diagnosis.replies.reading import Reply
from inspector.diagnosis.wording import shown
from inspector.facts.claims import reservations_in
from inspector.values.choices import choice_of, sense_of
from inspector.values.equal_values import MONTHS
from inspector.values.prose import competes, is_code, may_be_name
from inspector.values.terms import Term
from inspector.values.words import fold

_BOUND_BEFORE = lazy_pattern(
    r"(?:\b(than|least|most|over|under|up to|or|nearly|almost|half|twice)|(?<![-=])([<>≤≥≠])=?) ?$"
)
_BOUND_AFTER = lazy_pattern(
    r"(?P<plus>\+)|(?P<asked>\?)|(?P<or>,? or\b)|(?P<range> ?[-–] ?\d)|(?P<fraction>/\d)"
    r"|(?P<rate> (?:each|apiece|per|an? (?:hour|night|day|week|month|year|person))\b|/[a-z])"
)
_CONCLUDES = lazy_pattern(r"(\b(total|answer|altogether|together)\b[^\d,;.]{0,25}|= ?)$", re.IGNORECASE)
_MONTH_BEFORE = lazy_pattern(rf"({'|'.join(MONTHS)}) $", re.IGNORECASE)
_RANGE_JOINT = lazy_pattern(r" ?(-|–|to|until) ?")
_LIST_JOINT = lazy_pattern(r"(,|,? and|,? or| ?[&/]) ?")


def lacking(both: ReplyComparison) -> Iterator[Objection]:
    gold = both.gold
    lost = [one for one in both.lost if one in gold.facts and one not in both.echo]
    # A reply that lists the same ids need not count them too.
    ids = [one for one in gold.facts if gold.is_id(one)]
    if len(ids) > 1 and not any(map(both.model.is_id, both.new)):
        lost = [one for one in lost if one in ids or one.qualifier or one.meaning != len(ids)]
    if lost:
        fact = max(lost, key=lambda one: one.is_exact + (one.kind == "figure"))
        yield Objection(f"it lacks {shown(fact.text)}, which the gold's states", gold=fact)


def rival_answers(both: ReplyComparison) -> Iterator[Objection]:
    """A further figure or name may be the reply's real answer."""
    for ours in both.held_facts:
        said = both.held[ours][0]
        for rival in (one for one in both.new if competes(said, one) and not both.rules_out(one)):
            if _is_listed_with(both, ours, rival) or not _is_detail(both, ours, rival):
                summary = f"it says {shown(rival.text)} as well as {shown(ours.text)}"
                yield Objection(summary, gold=ours, model=rival)


def qualified(both: ReplyComparison) -> Iterator[Objection]:
    """It hedges, or makes a fact a limit, a rate or one of several."""
    known = f"{both.gold.text} {both.gold.request.text}".lower()
    for word in reservations_in(both.model.text):
        is_apology = word.lower() in ("sorry", "unfortunately", "but", "however") and both.gold.negations
        if word.lower().removesuffix("s") not in known and not is_apology:
            yield Objection(f"it says “{word}”, which the gold's does not")
    for ours in both.held_facts:
        theirs = both.held[ours]
        adds_pm = not ours.qualifier and ("half", 1) in theirs[0].qualifier
        is_debit = _is_bracketed(both, both.model, theirs[0]) != _is_bracketed(both, both.gold, ours)
        if (
            adds_pm
            or is_debit
            or _bounds(both.gold, ours) not in [_bounds(both.model, one) for one in theirs]
        ):
            yield Objection(f"it qualifies {shown(ours.text)} unlike the gold's", gold=ours)


def against_results(both: ReplyComparison) -> Iterator[Objection]:
    """A further detail that no result has, where a result has another in its place."""
    details = [one for one in both.new if one.is_exact and not one.is_negated and not both.has_source(one)]
    results = f"{both.sources.looked_up} {both.sources.acknowledgements}"
    for term in details:
        labels = [one for one in both.model.clauses[term.clause] if one.kind == "word"]
        keys = "|".join(re.escape(str(one.meaning)) for one in labels if len(one.text) > 2)
        value = r"\W{0,3}\d" if term.kind != "name" else r"\W{0,3}[a-z]"
        is_field = keys and re.search(rf"(?<![a-z])({keys})\w{{0,12}}\W?\W?:{value}", results)
        if is_field or (term.kind == "date" and re.search(r"\d{4}-\d\d-\d\d", results)):
            yield Objection(f"it says {shown(term.text)}, where the results have another value", model=term)


def reworded(both: ReplyComparison) -> Iterator[Objection]:
    """The gold's own words may be the answer too, so other words in their place show nothing."""
    gold = both.gold
    if gold.confirms and (gold.claims or both.sources.changes):
        return
    for clause in (one for one in gold.clauses.values() if one != both.echo):
        # In "order O-17", the word only says what the id is of.
        labels = [a for a, b in pairwise(clause) if is_code(b) and b.start == a.start + len(a.text) + 1]
        absent = (one for one in clause if one.kind == "word" and one not in both.held and one not in labels)
        lost = [one for one in absent if not gold.is_act(one)]
        said = [theirs for one in clause for theirs in both.held.get(one, ())]
        added = [new for one in said for new in both.new_beside(one) if not new.is_exact]
        if all(map(gold.is_given, lost)):
            # The request's words need no repeating, but "it was issued on" does not say "it expires on".
            leading = [one for one in added if one.start < max(theirs.start for theirs in said)]
            is_reworded = bool(lost) and any(choice_of(one) is None for one in leading)
        else:
            is_reworded = bool(added) or not said
        if is_reworded:
            yield Objection(f"it lacks {shown(lost[0].text)}, or has other words for it", gold=lost[0])
        for word in (one for one in added if choice_of(one) is not None and not both.has_source(one)):
            yield Objection(f"it says {shown(word.text)}, which the gold's does not", model=word)
    for ours in (one for one in both.held_facts if one.kind == "figure"):
        counted, instead = gold.word_after(ours), both.model.word_after(both.held[ours][0])
        if counted and instead and counted not in both.held and instead in both.new:
            yield Objection(f"it counts {shown(instead.text)}, where the gold's counts {shown(counted.text)}")
    if not gold.confirms and gold.says_yes is None and not _holds_as_it_stands(both):
        yield Objection("it is worded too unlike the gold's to compare")


def _holds_as_it_stands(both: ReplyComparison) -> bool:
    """A phrase must be held as a phrase. An answer made of the request's words must also come first."""
    gold, model, facts = both.gold, both.model, both.held_facts
    if not facts:
        return False
    if gold.is_phrase:
        spelt = [_spelling(one) for one in gold.terms]
        said = [_spelling(one) for one in model.terms]
        has_figure = any(one.kind == "figure" for one in gold.terms)
        if not has_figure and not any(said[n : n + len(spelt)] == spelt for n in range(len(said))):
            return False
    if not all(map(gold.is_given, facts)):
        return True
    theirs = [both.held[one][0] for one in facts]
    starts = [one.start for one in theirs]
    is_first = all(one.start > starts[-1] for one in both.new)
    return starts == sorted(starts) and is_first and not any(map(both.new_beside, theirs))


def _spelling(term: Term) -> object:
    return fold(term.text).removesuffix("s") if term.kind in ("name", "word") else term.meaning


def _is_detail(both: ReplyComparison, ours: Term, rival: Term) -> bool:
    """Whether the reply shows that the gold's fact is its answer, and the rival is about something else."""
    gold, model, said = both.gold, both.model, both.held[ours]
    units = said[0].qualifier, rival.qualifier
    if ours.kind == "figure" and all(units) and units[0].isdisjoint(units[1]):
        return True
    if gold.is_given(rival) and not gold.is_given(ours):
        return True
    ends_range = _RANGE_JOINT.fullmatch(model.text, said[0].start + len(said[0].text), rival.start)
    is_year = _MONTH_BEFORE.search(model.text[max(0, rival.start - 10) : rival.start])
    if (ours.kind == "time" and ends_range) or (ours.kind == "figure" and is_year):
        return True
    if rival.kind == "word" and choice_of(rival) is not None:
        return False
    topic = gold.labels(ours) | {sense_of(one) for one in gold.request.terms}

    def closeness(term: Term) -> int:
        concludes = _CONCLUDES.search(model.text[max(0, term.start - 40) : term.start])
        return len(model.labels(term) & topic - {sense_of(ours)}) + bool(concludes)

    if max(map(closeness, said)) != closeness(rival):
        return max(map(closeness, said)) > closeness(rival)
    has_own_label = may_be_name(rival) or bool(rival.qualifier) != bool(said[0].qualifier)
    has_own_label = has_own_label or any(not one.is_exact for one in both.new_beside(rival))
    # In "West (590)", the figure is that of the name before it.
    names = (one for one in both.new if may_be_name(one))
    has_own_label = has_own_label or any(
        model.text.endswith(f"{one.text} (", 0, rival.start) for one in names
    )
    return said[0].start < rival.start and has_own_label and both.has_source(rival)


def _is_listed_with(both: ReplyComparison, ours: Term, rival: Term) -> bool:
    """Whether the rival is one more item of a list that holds the gold's fact."""
    model, given, clauses = both.model, both.gold.is_given, {one.clause for one in both.held[ours]}
    return any(
        _LIST_JOINT.fullmatch(model.text, a.start + len(a.text), b.start)
        for a, b in pairwise(one for one in model.terms if competes(one, rival))
        if ((a is rival and b.clause in clauses) or (b is rival and a.clause in clauses))
        # "The mean of 1, 2, and 6 is 3" repeats the request's list, and the answer is not chosen from it.
        and not (given(a) and given(b) and not given(ours))
    )


def _is_bracketed(both: ReplyComparison, reply: Reply, term: Term) -> bool:
    """Whether brackets may make a figure negative, as in accounts, and are no aside to another fact."""
    before, after = reply.text[: term.start].rstrip("$€£"), reply.text[term.start + len(term.text) :]
    is_aside = len(both.gold.facts) > 1 and not re.search(r"(^|:|\b(is|was|of|at)) ?\($", before[-10:])
    return term.kind == "figure" and before.endswith("(") and after.startswith(")") and not is_aside


def _bounds(reply: Reply, term: Term) -> tuple[str | None, str | None]:
    """The words around a term that change what it says, as in `over 40`, `$40 a night` or `Rome or Paris`."""
    found = _BOUND_BEFORE.search(reply.text[max(0, term.start - 12) : term.start].lower())
    before = found and (found[1] or found[2])
    after = (found := _BOUND_AFTER.match(reply.text, term.start + len(term.text))) and found.lastgroup
    if term.kind == "figure":
        return before, after
    return before if before in ("or", "nearly", "almost") else None, after if after in (
        "or",
        "asked",
    ) else None
