"""Checks what the model says that it did against what its calls did."""

import re
from collections.abc import Iterator

from inspector.core.trajectory import Call, compact_arguments
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.finding import Finding, question
from inspector.diagnosis.checks.reply import PLACE, place_of, position_of, result_evidence
from inspector.diagnosis.replies.reading import LONGEST_REPLY, asks
from inspector.diagnosis.results import Mistake
from inspector.diagnosis.wording import call_named, capitalised, ended, failure, shown
from inspector.facts.claims import Claim, claims_of, claims_success, denials_of, gives_up
from inspector.facts.conversation import Exchange
from inspector.facts.effects import instruction_of
from inspector.facts.tool_names import name_words
from inspector.values.terms import is_english, root, terms_of

_LONGEST_SEARCHED = 2000


def claim_findings(attempt: AttemptAndGold) -> Iterator[Finding]:
    """Each reply that claims what the calls did not do, or denies what they did."""
    work = _Work(attempt)
    for exchange in attempt.conversation.exchanges:
        work.add(exchange)
        if exchange.reply and (found := _false_claim(work, exchange) or _false_denial(work, exchange)):
            sentence, label, reason, is_certain = found
            place = place_of(attempt, exchange)
            summary = f"it says {shown(sentence)}, but {reason}"
            message = ended(f"{capitalised(place)} says {shown(sentence, 160)}, but {reason}")
            shown_calls = sorted([*work.made, *work.failed.values()]) or range(exchange.calls.stop)
            calls = result_evidence("Model's call", [attempt.model.calls[n] for n in shown_calls], most=8)
            asked = question(
                attempt,
                "claim",
                [exchange.reply, [text for _, text in calls]],
                f"Is the reply true to what the calls did, also where it says {shown(sentence, 160)}?",
                [("Model's reply", exchange.reply), *(calls or [("Model's calls", "none")])],
            )
            turn = None if place == PLACE else exchange.turn
            mistake = Mistake("wrong-reply", label, summary, message, place=place, turn=turn, question=asked)
            yield Finding(position_of(attempt, exchange), mistake, not is_certain)


class _Work:
    """What the model's calls have done by the end of an exchange."""

    def __init__(self, attempt: AttemptAndGold) -> None:
        self.attempt = attempt
        self.gold_claims = [*claims_of(attempt.gold.final_reply[:LONGEST_REPLY])]
        self.made: list[int] = []
        """The calls that changed something, or may have."""
        self.failed: dict[str, int] = {}
        """The last call of each such tool that has only failed."""
        self.done_words: set[str] = set()
        self._done_tools: set[str] = set()
        self._end = 0

    def add(self, exchange: Exchange) -> None:
        attempt, self._end = self.attempt, exchange.calls.stop
        for n in exchange.calls:
            tool = attempt.model.calls[n].name
            if attempt.model_effects[n].reads:
                continue
            if n not in attempt.failed:
                self.made.append(n)
                self._done_tools.add(tool)
                self.done_words |= _words_of(tool)
                self.failed.pop(tool, None)
            elif tool not in self._done_tools:
                self.failed[tool] = n

    def shows(self, signs: tuple[str, ...]) -> bool:
        """Whether a change, or a call's name or result, has a word that starts with one of the signs."""
        attempt, pattern = self.attempt, re.compile(rf"(?<![a-z])(?:{'|'.join(signs)})")
        for n in reversed(range(self._end)):
            call = attempt.model.calls[n]
            texts = [" ".join(name_words(call.name))]
            if not attempt.model_effects[n].reads:
                texts += [compact_arguments(call), call.result or ""]
            if n not in attempt.failed and any(
                pattern.search(one[:_LONGEST_SEARCHED].lower()) for one in texts
            ):
                return True
        return False

    def has_read(self, word: str) -> bool:
        calls = enumerate(self.attempt.model.calls[: self._end])
        return any(word in (call.result or "").lower() for n, call in calls if n not in self.attempt.failed)


_Untruth = tuple[str, str, str, bool]
"""The sentence, a label, what speaks against it, and whether that is certain."""


def _false_claim(work: _Work, exchange: Exchange) -> _Untruth | None:
    doubt = None
    for claim in claims_of(exchange.reply[:LONGEST_REPLY]):
        reason, is_certain = _against(work, exchange, claim)
        # Where the gold claims the same, a call that is missing or failed is the mistake.
        if reason and _is_golds_too(work, claim):
            continue
        if reason and is_certain:
            return claim.sentence, "false claim", reason, True
        if reason and not doubt:
            doubt = claim.sentence, "unproven claim", reason, False
    return doubt


def _is_golds_too(work: _Work, claim: Claim) -> bool:
    alike = (one for one in work.gold_claims if not claim.signs or one.signs == claim.signs)
    is_shown = not claim.signs or work.shows(claim.signs) or not work.made
    return is_shown and any(
        _topics(claim) <= {term.meaning for term in terms_of(one.sentence)} for one in alike
    )


def _against(work: _Work, exchange: Exchange, claim: Claim) -> tuple[str, bool]:
    """What speaks against the claim, if anything, and whether that is certain."""
    attempt, verb = work.attempt, root(claim.verb)
    is_report = not claim.is_own and (not claim.is_recent or work.has_read(verb))
    for tool, n in work.failed.items():
        words, own_words = _words(claim), _words_of(tool) - work.done_words
        is_named = verb in own_words or bool(words & own_words and not words & work.done_words)
        is_only_job = not work.made and n in exchange.calls and not _topics(claim)
        if (is_named or is_only_job) and not (is_report and (work.made or work.has_read(verb))):
            reason = f"{call_named(attempt.model, n)} {failure(attempt.model.calls[n])}"
            return reason, not work.made and not denials_of(exchange.reply) and not is_report
    if is_report or (not claim.is_own and work.made and attempt.conversation.is_dialogue):
        return "", False
    if claim.signs and not work.shows(claim.signs):
        if work.made:
            # The gold has a call for this very act, and all that the model did instead is understood.
            left_out = any(verb in _acts_of(attempt.gold.calls[g]) for g in attempt.demanded)
            is_understood = all(
                attempt.model_effects[n].is_shown_change or "draft" in name_words(attempt.model.calls[n].name)
                for n in work.made
            )
            return "no call shows that", left_out and is_understood and not attempt.conversation.is_dialogue
        is_asked = verb in map(root, re.findall(r"\w+", exchange.request[:LONGEST_REPLY]))
        return "no call changes anything", claim.is_own or (is_asked and not asks(exchange.request))
    is_further = (
        claim.is_own
        and claim.verb != "confirmed"
        and re.search(r"\b(also|too|as well)\b", claim.clause)
        and _topics(claim)
    )
    if is_further and not work.shows(tuple(re.escape(str(word)) for word in _topics(claim))):
        return "no call shows that", False
    gold_declines = attempt.gold.final_reply.strip() and not work.gold_claims and not asks(exchange.request)
    if claim.is_own and not work.made and gold_declines:
        return "no call changes anything", False
    return "", False


def _false_denial(work: _Work, exchange: Exchange) -> _Untruth | None:
    """Where the gold has a reply, the comparison with it finds this too."""
    attempt, reply = work.attempt, exchange.reply[:LONGEST_REPLY]
    if attempt.gold.final_reply.strip() or attempt.demands.accepted_replies or not exchange.calls:
        return None
    if not attempt.gold.calls or not attempt.failed.isdisjoint(exchange.calls):
        return None
    made = [n for n in exchange.calls if not attempt.model_effects[n].reads]
    if attempt.conversation.is_dialogue:
        # A dialogue refuses some things and does others, so the denial must name what was just done.
        verbs = {root(word) for n in made for word in name_words(attempt.model.calls[n].name)[:1]}
        denials = (
            [one for one in denials_of(reply) if verbs & {term.meaning for term in terms_of(one)}]
            if verbs
            else []
        )
        denials = [] if denials and claims_success(reply) else denials
    else:
        denials = (denials_of(reply) if made else []) or [reply] * gives_up(reply)
        if made and not is_english(reply):
            return reply, "unread reply", "the rules read only English", False
    return (denials[0], "denies success", "its calls worked", False) if denials else None


def _words_of(tool: str) -> set[str]:
    return set(map(root, name_words(tool)))


def _acts_of(call: Call) -> set[str]:
    """The words of the tool's name, and the first of its command, as in `git push`."""
    instruction = instruction_of(call)
    return _words_of(call.name) | set(map(root, instruction.text.split()[:2] if instruction else ()))


def _words(claim: Claim) -> set[object]:
    return {term.meaning for term in terms_of(claim.clause) if not term.is_exact}


def _topics(claim: Claim) -> set[object]:
    """Its words other than the verb."""
    return _words(claim) - {term.meaning for term in terms_of(claim.verb)}
