"""Where the gold's reply confirms the changes, the model's must not put them off or report more."""

import re
from collections.abc import Iterator

from inspector.core.text.patterns import lazy_pattern
from inspector.diagnosis.replies.comparison import Objection, ReplyComparison
from inspector.diagnosis.wording import shown
from inspector.facts.claims import Claim, claims_of, signs_of
from inspector.values.choices import choice_of, is_outcome
from inspector.values.prose import competes
from inspector.values.terms import Term, root, terms_of

_ABOUT_THE_JOB = frozenset("task job request change changes everything asked set done successful".split())
_ENDS_ANY_JOB = lazy_pattern(
    r"(all )?done|all set|success(ful)?|completed|finished|processed|went through|now"
)
# Verbs that can stand for any act that makes or alters something.
_MAKES = frozenset(
    """added applied changed confirmed created edited filed fixed generated issued logged made marked
    modified moved placed put recorded replaced rescheduled saved scheduled set submitted switched turned
    updated written wrote gave let told""".split()
)
_CHECKS = frozenset(map(root, "checked confirmed verified".split()))
_STILL_TO_DO = lazy_pattern(
    r"\?|\b(about to|going to|please|need to|must|can(?! now)|could|will|still|let me|ready (to|for)"
    r"|up to you)\b|^\w+ing\b",
    re.IGNORECASE,
)
# Words that any confirmation may have: for what was made, for its being there, and for all that stays.
NEUTRAL = frozenset(
    map(
        root,
        """message email note news text file folder record entry item card event confirmation reference ref id
        link new ready live place effect know sure thing okay sorted called named other rest else""".split(),
    )
)
# Words that tell the outcome of one sort of act, by a sign of that act.
_OUTCOMES = {"gone": ("delet",), "way": ("send", "refund"), "back": ("refund",)}
_BECOMES = lazy_pattern(r"(?<!\S)(\S+) (?:is now|to|→) (\S*\w)")
_EVERYTHING = lazy_pattern(r"\b(all|every)\b(?! (set|done)\b)", re.IGNORECASE)


def unconfirmed(both: ReplyComparison) -> Iterator[Objection]:
    """Unless it claims the gold's act, it must describe the result in words that the task has."""
    gold, model = both.gold, both.model
    if not gold.confirms or any(_is_the_job(both, one.verb, one.signs) for one in claims_of(model.text)):
        return
    # "I dropped the table" reports the job that "drop the table" asked for, whatever the verb.
    done = (one for one in model.terms if one.text.endswith("ed") and gold.is_given(one) and gold.like(one))
    if not model.negations and any(_follows_speaker(model.text, one) for one in done):
        return
    if found := _STILL_TO_DO.search(model.text):
        yield Objection(f"it says {shown(found[0])}, so it may mean that the job is not done")
    elif _EVERYTHING.search(model.text) and not _EVERYTHING.search(f"{gold.text} {gold.request.text}"):
        yield Objection("it may report more than was asked")
    elif gold.claims or both.lost or not gold.terms:
        for term in (one for one in both.new if not both.has_source(one) and not _is_neutral(both, one)):
            yield Objection(f"it says {shown(term.text)}, which no call shows", model=term)


def _is_neutral(both: ReplyComparison, term: Term) -> bool:
    """Whether a word that the task lacks can only be another way to say that the job is done."""
    word, golds = term.text.lower(), {sign for one in both.gold.claims for sign in one.signs}
    if not both.sources.changes or term.is_exact:
        return False
    if word in ("remain", "stay", "unchanged", "untouched"):
        return not {"other", "rest"}.isdisjoint(both.model.labels(term))
    is_of_its_sort = not golds.isdisjoint(_OUTCOMES.get(word, signs_of(word)[:1]))
    return term.meaning in NEUTRAL or is_of_its_sort or _is_the_job(both, word, ())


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
    for old, new in _BECOMES.findall(model.text):
        if (new, old) in _BECOMES.findall(gold.request.text):
            yield Objection(f"it has {shown(old)} and {shown(new)} the other way round than the request")
    if not _EVERYTHING.search(f"{gold.text} {gold.request.text}"):
        for claim in (one for one in claims if one.is_own and _EVERYTHING.search(one.clause)):
            yield Objection(f"it says {shown(claim.clause)}, which may be more than was asked")


def _follows_speaker(text: str, verb: Term) -> bool:
    joins = (" and ", " then ") if text.startswith("I ") else ()
    return text.endswith(("I ", "I have ", "I've ", "I’ve ", *joins), 0, verb.start)


def _is_the_job(both: ReplyComparison, verb: str, signs: tuple[str, ...]) -> bool:
    golds = both.gold.claims
    if _ENDS_ANY_JOB.fullmatch(verb) or (signs and any(one.signs == signs for one in golds)):
        return True
    if verb in _MAKES and not any("delet" in one.signs for one in golds):
        return True
    # Another check holds acts such as sending and deleting against the calls.
    is_checked = bool(signs) and not any(one.signs for one in golds)
    return is_checked or any(both.gold.like(one) or both.has_source(one) for one in terms_of(verb))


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
