"""Where the gold's reply confirms the changes, the model's must confirm them too, and report no more."""

import re
from collections.abc import Iterator

from inspector.diagnosis.replies.comparison import Objection, ReplyComparison
from inspector.diagnosis.wording import shown
from inspector.facts.claims import Claim, claims_of
from inspector.values.choices import choice_of, is_outcome
from inspector.values.prose import competes
from inspector.values.terms import Term, root, terms_of

_ABOUT_THE_JOB = frozenset("task job request change changes everything asked set done successful".split())
_ENDS_ANY_JOB = re.compile(r"(all )?done|all set|success(ful)?|completed|finished|processed|went through|now")
# Verbs that can stand for any act that makes or alters something.
_MAKES = frozenset(
    """added applied changed confirmed created edited filed fixed generated issued logged made marked
    modified moved placed put recorded replaced rescheduled saved scheduled set submitted switched turned
    updated written wrote""".split()
)
_CHECKS = frozenset(map(root, "checked confirmed verified".split()))
_STILL_TO_DO = re.compile(r"\?|\b(about to|going to|please|need to|must|can|will|still)\b", re.IGNORECASE)
_ON_ITS_WAY = re.compile(r"\b(is|are) on (its|their) way\b")
_EVERYTHING = re.compile(r"\b(all|every)\b(?! (set|done)\b)", re.IGNORECASE)


def unconfirmed(both: ReplyComparison) -> Iterator[Objection]:
    """It must claim the gold's act, or else describe the result in words that the task has."""
    gold, model = both.gold, both.model
    if not gold.confirms or any(_is_the_job(both, claim) for claim in claims_of(model.text)):
        return
    if _ON_ITS_WAY.search(model.text) and any("send" in one.signs for one in gold.claims):
        return
    # "I dropped the table" reports the job that "drop the table" asked for, whatever the verb.
    done = (one for one in model.terms if one.text.endswith("ed") and gold.is_given(one) and gold.like(one))
    if (
        model.text.startswith("I ")
        and not model.negations
        and any(_follows_speaker(model.text, one) for one in done)
    ):
        return
    repeats_gold = bool(gold.terms) and not gold.claims and not both.lost
    if _STILL_TO_DO.search(model.text) or not (repeats_gold or all(map(both.has_source, both.new))):
        yield Objection("it does not plainly say that the job is done")


def reports_more(both: ReplyComparison) -> Iterator[Objection]:
    gold, model = both.gold, both.model
    if not gold.confirms:
        return
    claims = list(claims_of(model.text))
    for term in (term for clause in model.clauses.values() for term in _unshown(both, clause, claims)):
        yield Objection(
            f"it reports {shown(term.text)}, which neither the request nor a call has", model=term
        )
    for term in (one for one in both.new if choice_of(one) is not None and not gold.is_given(one)):
        if any(competes(one, term) for one in gold.request.terms):
            yield Objection(f"it says {shown(term.text)}, unlike the request", model=term)
    if not _EVERYTHING.search(f"{gold.text} {gold.request.text}"):
        for claim in (one for one in claims if one.is_own and _EVERYTHING.search(one.clause)):
            yield Objection(f"it says {shown(claim.clause)}, which may be more than was asked")


def _follows_speaker(text: str, verb: Term) -> bool:
    return text.endswith(("I ", "I have ", " and ", " then "), 0, verb.start)


def _is_the_job(both: ReplyComparison, claim: Claim) -> bool:
    golds = both.gold.claims
    if _ENDS_ANY_JOB.fullmatch(claim.verb) or (
        claim.signs and any(one.signs == claim.signs for one in golds)
    ):
        return True
    if claim.verb in _MAKES and not any("delet" in one.signs for one in golds):
        return True
    # Another check holds acts such as sending and deleting against the calls.
    is_checked = bool(claim.signs) and not any(one.signs for one in golds)
    return is_checked or any(both.gold.like(one) or both.has_source(one) for one in terms_of(claim.verb))


def _unshown(both: ReplyComparison, clause: list[Term], claims: list[Claim]) -> list[Term]:
    """The terms of a clause that report something of which the task shows no sign."""
    model, verbs = both.model, _ABOUT_THE_JOB | {one.verb for one in claims}
    said = [one for one in clause if one.text.lower() not in verbs]
    unknown = [one for one in said if one in both.new and not both.has_source(one)]
    if not unknown or model.denies(unknown[0]):
        return []
    # An outcome, as in "they all passed", is a claim wherever it stands.
    outcomes = [one for one in unknown if is_outcome(one)]
    if not any(0 <= unknown[0].start - model.text.find(one.sentence) < len(one.sentence) for one in claims):
        return outcomes
    exact = [one for one in unknown if one.is_exact and (one.kind != "figure" or one.qualifier)]
    is_checked = bool(both.sources.looked_up) and any(one.meaning in _CHECKS for one in clause)
    is_checked = is_checked or any(one.signs and one.verb == t.text.lower() for one in claims for t in clause)
    foreign = unknown if unknown == said and not is_checked else []
    return outcomes + [one for one in exact if choice_of(one) is None] + foreign
