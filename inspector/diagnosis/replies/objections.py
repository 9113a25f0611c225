"""The table of what can be objected to a reply. One that meets no objection is shown to be right."""

from collections.abc import Callable, Iterable

from inspector.diagnosis.replies import contradictions, doubts
from inspector.diagnosis.replies.comparison import Objection, ReplyComparison
from inspector.diagnosis.replies.reading import LONGEST_REPLY, GoldReply, Sources
from inspector.values.terms import is_english
from inspector.values.words import fold

_MOST_TERMS = 300
_RULES: tuple[Callable[[ReplyComparison], Iterable[Objection]], ...] = (
    contradictions.gave_up,
    contradictions.yes_for_no,
    contradictions.replaced,
    contradictions.negated,
    doubts.lacking,
    contradictions.swapped,
    doubts.rival_answers,
    doubts.qualified,
    doubts.unconfirmed,
    doubts.reworded,
)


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
        return contradictions.other_digits(both) or unread
    found = [objection for rule in _RULES for objection in rule(both)]
    return next((one for one in found if one.is_certain), next(iter(found), None))
