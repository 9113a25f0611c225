"""Reads from a reply whether it claims that something was done, denies it, or gives up. English only."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Trajectory
from inspector.facts.failures import has_failed

# Verbs for acts that leave the conversation, each with the words by which a call shows such an act.
_OUTWARD_ACTS = {
    "sent emailed mailed messaged texted notified forwarded posted replied invited shared tweeted": (
        "send sent mail messag sms notif forward post repl invit shar comment tweet attendee contact"
    ),
    "refunded paid charged transferred credited reimbursed": "refund pay paid charg transfer credit fund",
    "deleted removed cancelled canceled erased archived": (
        "delet remov cancel rm eras archiv drop clear trash purg updat edit writ replac modif patch"
    ),
    "deployed merged pushed published restarted committed": (
        "deploy merg push publish restart commit releas rollout reboot post"
    ),
    "pass passed passing": "test check build ci",
    "booked reserved ordered purchased": "book reserv order purchas buy checkout creat insert schedul",
}
_SIGNS = {verb: tuple(signs.split()) for verbs, signs in _OUTWARD_ACTS.items() for verb in verbs.split()}
_OTHER_ACTS = """added applied approved assigned changed closed completed confirmed copied created disabled
drafted edited enabled exchanged filed finished fixed generated installed issued logged made marked modified
moved opened placed processed put queued recorded renamed replaced rescheduled reset resolved restored saved
scheduled set started stopped submitted switched turned updated upgraded uploaded written wrote""".split()
_VERB = f"(?!pass)(?:{'|'.join([*_SIGNS, *_OTHER_ACTS])})"
_CLAIM_WORDS = frozenset(
    map(str.encode, [*_SIGNS, *_OTHER_ACTS, *"done success successful now went".split()])
)
_LETTERS_ONLY = bytes(n if chr(n).isalpha() else ord(" ") for n in range(256))
_ADVERBS = r"(?:(?:also|then|just|now|already|all|both|successfully)[ ])*"
# Some models report their own calls as "The tool moved the file".
_SPEAKERS = r"(?:I|we|the[ ](?:\S{1,64}[ ])?tool(?:[ ]call)?)"
_CLAIM = lazy_pattern(
    rf"""(?:\b{_SPEAKERS}(?:\ have|\ has|['’]ve)?\ |^\W*+){_ADVERBS}(?P<own>{_VERB})\b(?!:)
    |(?:\b(?:has|have)|['’]s)\ {_ADVERBS}been\ (?:successfully\ )?(?P<perfect>{_VERB})\b
    |(?:\b(?:is|are|was|were)|['’](?:s|re))\ {_ADVERBS}(?P<state>{_VERB}|done|successful)\b
    |^\W*+(?P<bare>(?:all\ )?done|all\ set|success)\W*$
    |^\W*+(?:\w+\ ){{1,2}}(?P<headline>{_VERB})(?:\ successfully)?\W*$
    |\btests\ (?:(?:are|all|now|still)\ )*(?P<tested>pass(?:ed|ing)?)\b
    |\b(?:is|are)\ (?P<now>now)\b|\b(?P<through>went\ through)""",
    re.IGNORECASE | re.VERBOSE,
)
_ASIDE = lazy_pattern(r"(?:gone|went) ahead and |\b(?:since|because)\b[^,;]*", re.IGNORECASE)
_SENT_TO_A_SERVER = lazy_pattern(r"\bsent (?:\w+ ){1,2}(?:command|signal|request)\b(?! to)", re.IGNORECASE)
_GUESSES = lazy_pattern(r"\b(?:possible|seems|appears) that\b")
_SPEAKER = lazy_pattern(rf"\b{_SPEAKERS}\b", re.IGNORECASE)
_HEADING = lazy_pattern(r"^[-*#|\"'“]|:\W*$")
_AUXILIARY = lazy_pattern(r"\b(is|are|was|were|has|have|can|will|must)\b")
_SENTENCE = lazy_pattern(r"(?:[^.!?\n]++|[.!?](?=[^\s*]))++[.!?]*")
_CLAUSE_END = lazy_pattern(r"[,;:—]\s| [-–] |\b(?:and|but|so|although|however)\b", re.IGNORECASE)
_NOT_YET = lazy_pattern(
    r"\b(if|once|when|until|unless|whether|after|before|will|would|should"
    r"|(?-i:may)|might|possible|seems|appears)\b|['’]ll",
    re.I,
)
_NEGATION = lazy_pattern(r"\b(not|no|never|neither|nor|nothing|none|cannot|unable)\b|n['’]t\b", re.IGNORECASE)
_CANNOT = (
    r"(?:can ?not|can['’]t|could not|couldn['’]t"
    r"|(?:unable|failed|(?:not|n['’]t) (?:been |be )?able) to)"
)
_GIVES_UP = lazy_pattern(
    rf"{_CANNOT} (?:\w+ly |be )?(?:find|found|answer|determine|tell|say|help|assist|access|locate|retrieve"
    r"|work (?:\w+ )?out|figure|provide|identify|recall|calculate|complete|do (?:th|it))"
    r"|\bI (?:do not|don['’]t) (?:know|have (?:\w+ ){0,3}(?:access|information|data))"
    r"|\bI (?:have no (?:idea|way|access|information)|give up)\b",
    re.IGNORECASE,
)
_DENIES = lazy_pattern(
    rf"{_CANNOT}|(?:\bnot|n['’]t|\bnothing (?:was|has)) (?:yet |been |be )*(?:{_VERB}|go through|work)\b"
    r"|\bI (?:did not|didn['’]t)\b|\b(?:it|that|this) failed\b|\bwent wrong\b|\ban error occurred",
    re.IGNORECASE,
)
_HINTS_OF_DENIAL = ("not", "n't", "n’t", "unable", "failed", "wrong", "error")
_RESERVATION = lazy_pattern(
    r"(?<!\bno )(?<!without )\b(?:maybe|perhaps|possibly|probably|might|may (?:be|have)|could be|either|guess"
    r"|unsure|unclear|unless|if|but|however|used to|previously|formerly|wrong|incorrect|outdated|instead"
    r"|except|sorry|unfortunately|error|failed|pending|draft\w*|partial\w*|trouble|tried|sold out"
    r"|out of (?:stock|order|date)|(?:I|we)(?: will|['’]ll)"
    r"|wait(?=\s*[^\w\s])|I meant?|correction|on second thoughts?|scratch that)\b",
    re.IGNORECASE,
)
_COURTESY = lazy_pattern(
    r"\b(?:(?:please |just )?let (?:me|us) know|(?:please )?(?:feel free|(?:do not|don['’]t) hesitate)"
    r"|(?:is there |if you need )anything else|hope (?:this|that) helps|no problem|you['’]re welcome"
    r"|if you(?:['’]d| would)? (?:like|want|need|wish)|(?:good|great) news"
    r"|would you like|(?:do you )?want me to|have a (?:good|great|nice)|happy to help|enjoy your)\b"
    r"(?:(?! but )[^\d.!?\n,;])*",
    re.IGNORECASE,
)
_ANSWER_KEYS = ("answer", "final_answer")
_LONGEST_OBJECT = 20_000


class Claim(NamedTuple):
    """A clause which says that something was done."""

    sentence: str
    clause: str
    verb: str
    is_own: bool
    """Whether the speaker says that it did it. "The order was cancelled" may only report a look-up."""
    is_recent: bool
    """Whether it reads as news: it is the speaker's own, or has the form "has been done"."""

    @property
    def signs(self) -> tuple[str, ...]:
        """For an act such as sending or paying, the starts of the words by which a call would show it."""
        return () if _SENT_TO_A_SERVER.search(self.clause) else signs_of(self.verb)


def claims_of(reply: str) -> Iterator[Claim]:
    """Questions, conditions, promises and denials claim nothing."""
    for sentence in sentences_of(reply) if _may_claim(reply) else ():
        if sentence.endswith("?") or not _may_claim(sentence):
            continue
        speaks_of_itself = False
        for number, clause in enumerate(map(str.strip, _CLAUSE_END.split(_ASIDE.sub("", sentence)))):
            found = _CLAIM.search(clause) if _may_claim(clause) else None
            if not found or _NEGATION.search(clause, 0, found.end() + 8):
                continue
            if _NOT_YET.search(clause, 0, found.end()) or (number and _GUESSES.search(sentence)):
                continue
            form = found.lastgroup or ""
            # "Updated prices" may head a list, or open a sentence about prices.
            has_no_subject = form == "headline" or (form == "own" and not _SPEAKER.search(found[0]))
            if has_no_subject and (_HEADING.search(sentence) or _AUXILIARY.search(clause)):
                continue
            # In "I booked it and sent the receipt", the second verb has the subject of the first.
            is_own = form in ("own", "bare") and (not number or speaks_of_itself or not has_no_subject)
            speaks_of_itself = speaks_of_itself or is_own
            yield Claim(
                sentence, clause, found[form].lower(), is_own, is_own or form in ("perfect", "tested")
            )


def _may_claim(text: str) -> bool:
    """A quick test that spares most texts the pattern."""
    return not _CLAIM_WORDS.isdisjoint(
        text.lower().encode("ascii", "replace").translate(_LETTERS_ONLY).split()
    )


def signs_of(verb: str) -> tuple[str, ...]:
    return _SIGNS.get(verb, ())


def is_act(word: str) -> bool:
    """Whether it is a verb with which a reply reports a change, such as `sent`."""
    return word.lower() in _SIGNS or word.lower() in _OTHER_ACTS


def claims_success(reply: str) -> bool:
    """Whether the reply says that something was done or changed."""
    return any(claims_of(reply))


def gives_up(reply: str) -> bool:
    """Whether the reply says that the speaker does not know the answer, or cannot find it or help."""
    return _GIVES_UP.search(answer_in(reply)) is not None


def denials_of(reply: str) -> list[str]:
    """The sentences which say that something was not done, or cannot be."""
    lowered = reply.lower()
    sentences = sentences_of(reply) if any(hint in lowered for hint in _HINTS_OF_DENIAL) else []
    return [one for one in sentences if _DENIES.search(one)]


def reservations_in(reply: str) -> list[str]:
    """The words with which the reply hedges, makes an exception or tells of trouble."""
    return _RESERVATION.findall(reply)


def keeps_replies(trajectory: Trajectory) -> bool:
    """Whether the log shows any words of the model. If not, its lack of a reply shows nothing."""
    turns = (*trajectory.turns, *(step.turn for step in trajectory.steps if step.turn))
    return bool(trajectory.final_reply.strip()) or any(one.role == "agent" and one.text for one in turns)


def sentences_of(text: str) -> list[str]:
    return [sentence for found in _SENTENCE.findall(text) if (sentence := found.strip())]


@lru_cache(maxsize=32)
def without_courtesies(reply: str) -> str:
    """The reply with blanks for offers and good wishes, which state nothing."""
    return _COURTESY.sub(lambda found: " " * len(found[0]), reply)


def answer_in(reply: str) -> str:
    """The `answer` of a reply that is a JSON or Python object, and any other reply whole."""
    text = reply.strip().removeprefix("```json").strip("`\n ")
    if text.startswith("{") and len(text) <= _LONGEST_OBJECT:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                fields = parse(text)
                return next((str(fields[key]) for key in _ANSWER_KEYS if key in fields), reply)
    return reply


def reported_failures(trajectory: Trajectory) -> set[int]:
    """The last step's failed calls, where the reply says that it did not work. A case may be about that."""
    last = next((step.calls for step in reversed(trajectory.steps) if step.calls), ())
    first = len(trajectory.calls) - len(last)
    failed = {n for n, call in enumerate(last, first) if has_failed(call)}
    return (
        failed
        if failed and (gives_up(trajectory.final_reply) or denials_of(trajectory.final_reply))
        else set()
    )
