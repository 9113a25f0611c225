"""Checks what the model said against the answer that the gold states, and the texts that it demands."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from inspector.core.jsontext import compact
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.finding import Finding, question
from inspector.diagnosis.replies.comparison import Objection
from inspector.diagnosis.replies.objections import objection_to, objection_to_short
from inspector.diagnosis.replies.reading import LONGEST_REPLY, GoldReply, Reply, Sources, around, asks
from inspector.diagnosis.replies.short_answers import final_answer
from inspector.diagnosis.results import Mistake, MistakeKind
from inspector.diagnosis.wording import call_named, capitalised, ended, shown, tool_name
from inspector.facts.claims import answer_in, keeps_replies
from inspector.facts.conversation import Conversation, Exchange
from inspector.facts.effects import CallEffect
from inspector.facts.value_sources import holds, searchable
from inspector.values.equal_values import exact_number
from inspector.values.terms import Term
from inspector.values.words import fold

PLACE = "the reply"
_MOST_RESULTS = 3
_LONGEST_SEARCHED = 200_000
_MOST_EARLIER_REPLIES = 50
_LETTER = lazy_pattern(r"[a-z\d]")
_NEGATED = lazy_pattern(r"(\bnot|n['’]t|\bnever)( been| be| yet)* $")


def reply_findings(attempt: AttemptAndGold) -> Iterator[Finding]:
    yield from _unsaid_findings(attempt)
    if attempt.demands.short_answer:
        yield from _short_answer(attempt)
        return
    if not attempt.demands.accepted_replies and not keeps_replies(attempt.gold):
        return
    ours, theirs = _gold_conversation(attempt).exchanges, attempt.conversation.exchanges
    if len(ours) == 1:
        yield from _one_answer(attempt)
    elif [one.request for one in ours] == [one.request for one in theirs]:
        for gold, model in zip(ours, theirs, strict=True):
            is_goodbye = gold is ours[-1] and not gold.calls and not asks(gold.request)
            if not is_goodbye or any(map(str.isdigit, gold.reply)):
                yield from _compared(attempt, _gold_replies(attempt, gold), model)
    elif attempt.demands.calls != "changes":
        yield from _free_dialogue(attempt)


def states_answer(attempt: AttemptAndGold) -> bool:
    """Whether the gold demands that the user be told something, beyond that the job is done."""
    if attempt.demands.reply_holds:
        return True
    if not attempt.demands.accepted_replies and not keeps_replies(attempt.gold):
        return False
    exchanges = _gold_conversation(attempt).exchanges
    if len(exchanges) > 1:
        return any(_told_in_dialogue(attempt))
    return any(not one.confirms for one in _gold_replies(attempt, exchanges[0], translated=False))


def unsaid_texts(attempt: AttemptAndGold) -> Iterator[tuple[str, str]]:
    """Each text of `reply_holds` that no turn of the model plainly holds, with what comes close to it."""
    if not attempt.demands.reply_holds:
        return
    said = searchable(f" {attempt.conversation.model_text}")
    said = fold(re.sub(r"(?<![\w%)])(?:[-−]|minus )[$€£]?(?=\d)", " -", said))
    for text in attempt.demands.reply_holds:
        wanted = fold(searchable(f" {text}"))
        if (number := exact_number(wanted)) is not None:
            if not holds(said, wanted):
                yield text, f"{-number:f}" if holds(said, f"{-number:f}") else ""
            continue
        # Scripts without spaces have no edges of words to look for.
        starts = r"(?<![a-z\d])" if _LETTER.match(wanted[:1]) else ""
        ends = r"(?![a-z\d]|\.\d)" if _LETTER.match(wanted[-1:]) else ""
        places = [found.start() for found in re.finditer(f"{starts}{re.escape(wanted)}{ends}", said)]
        if all(_NEGATED.search(said[max(0, at - 20) : at]) for at in places):
            at = said.find(wanted)
            yield text, "" if at < 0 else said[max(0, at - 20) : at + len(wanted) + 20]


def position_of(attempt: AttemptAndGold, exchange: Exchange) -> float:
    """A reply comes after the calls of its exchange, and before those of the next."""
    is_last = exchange is attempt.conversation.exchanges[-1]
    return exchange.calls.stop + (1 if is_last else -0.25)


def place_of(attempt: AttemptAndGold, exchange: Exchange) -> str:
    conversation = attempt.conversation
    if not conversation.is_dialogue or exchange.turn is None:
        return PLACE
    return f"{PLACE} {conversation.place(exchange.turn)}"


def result_evidence(label: str, calls: Sequence[Call], most: int = _MOST_RESULTS) -> list[tuple[str, Any]]:
    """The last of the calls, each with its arguments and its result."""
    return [
        (f"{label} {tool_name(call)}", f"{compact(call.arguments)} → {call.result or 'no result recorded'}")
        for call in calls[-most:]
    ]


def _gold_conversation(attempt: AttemptAndGold) -> Conversation:
    return attempt.gold_things.sources.conversation


def _gold_replies(attempt: AttemptAndGold, exchange: Exchange, translated: bool = True) -> list[GoldReply]:
    """The gold's reply to one turn of the user, and for the last turn the accepted ones too."""
    gold, is_last = attempt.gold, exchange is _gold_conversation(attempt).exchanges[-1]
    texts = [one for one in (exchange.reply, *attempt.demands.accepted_replies * is_last) if one.strip()]
    if not texts:
        return []
    done = [n for n in range(exchange.calls.stop) if n not in attempt.failed_in_gold]
    sources = _sources(exchange.request or attempt.question, gold.calls, attempt.gold_effects, done)
    changes = any(attempt.gold_effects[n].is_shown_change for n in done if n in exchange.calls)
    if translated:
        texts = [attempt.names.translate(text, len(gold.calls)) for text in texts]
        sources = sources._replace(
            changes=attempt.names.translate(sources.changes, len(gold.calls)).lower(),
            acknowledgements=f"{sources.acknowledgements} {_model_sources(attempt).acknowledgements}",
        )
    return [GoldReply(text, sources, changes) for text in texts]


def _model_sources(attempt: AttemptAndGold) -> Sources:
    done = [n for n in range(len(attempt.model.calls)) if n not in attempt.failed]
    return _sources(attempt.request, attempt.model.calls, attempt.model_effects, done)


def _sources(request: str, calls: Sequence[Call], effects: Sequence[CallEffect], done: list[int]) -> Sources:
    changes = [calls[n] for n in done if not effects[n].reads]
    looked_up = [calls[n] for n in done if not effects[n].is_shown_change]
    return Sources(
        request,
        " ".join(searchable(compact(call.arguments)) for call in changes),
        " ".join(searchable(calls[n].result or "") for n in done if effects[n].is_shown_change),
        " ".join(searchable(call.result or "") for call in looked_up),
    )


def _short_answer(attempt: AttemptAndGold) -> Iterator[Finding]:
    exchange, choices = attempt.conversation.exchanges[-1], attempt.demands.choices
    replies = _gold_replies(attempt, _gold_conversation(attempt).exchanges[-1], translated=False)
    if replies and not exchange.reply.strip():
        yield _silence(attempt, replies[0], exchange)
        return
    sources = _model_sources(attempt)
    objections = [objection_to_short(exchange.reply, one, sources, choices) for one in replies]
    if not all(objections):
        return
    unknown = Objection("the gold has no answer to compare with", label="no gold")
    objection = min(filter(None, objections), key=lambda one: one.is_certain, default=unknown)
    right = [f"{one.whole}. {choices[one.whole]}" if one.whole in choices else one.whole for one in replies]
    message, answer = ended(capitalised(objection.summary)), final_answer(exchange.reply)
    if right and answer is None:
        message = f"The reply has no final answer that can be read. The gold's is {shown(right[0], 120)}."
    elif right and objection.gold:
        message = f"The final answer is {shown(answer, 120)}, where the gold's is {shown(right[0], 120)}."
    evidence = [*(("Gold's reply", one) for one in right), ("Model's reply", exchange.reply)]
    text = "Is the model's final answer the gold's?" if right else "Is the model's final answer right?"
    asked = question(attempt, "reply", [right, exchange.reply], text, evidence)
    label = objection.label or ("wrong answer" if objection.is_certain else "other answer")
    was = replies[0].whole if replies else None
    mistake = Mistake(
        "wrong-reply", label, objection.summary, message, place=PLACE, gold=was, model=answer, question=asked
    )
    yield Finding(position_of(attempt, exchange), mistake, not objection.is_certain)


def _one_answer(attempt: AttemptAndGold) -> Iterator[Finding]:
    """In a dialogue the answer may come before the goodbye, if nothing later gives another."""
    *earlier, last = attempt.conversation.exchanges
    gold = _gold_conversation(attempt).exchanges[0]
    if last.reply.strip() and last.reply == gold.reply == attempt.names.translate(
        gold.reply, gold.calls.stop
    ):
        return
    replies = _gold_replies(attempt, gold)
    found = list(_compared(attempt, replies, last))
    for exchange in reversed(earlier[-_MOST_EARLIER_REPLIES:]):
        if not found or found[0].mistake.model is not None:
            break
        if exchange.reply:
            before = list(_compared(attempt, replies, exchange))
            found = before if not before or before[0].mistake.model is not None else found
    yield from found


def _compared(attempt: AttemptAndGold, replies: list[GoldReply], exchange: Exchange) -> Iterator[Finding]:
    """One of the gold's replies is enough. The model's is wrong only if it is wrong for each."""
    if not replies:
        return
    if not exchange.reply.strip():
        if all(one.facts or not one.confirms for one in replies):
            yield _silence(attempt, replies[0], exchange)
        return
    sources = _model_sources(attempt)
    objections = [objection_to(exchange.reply, one, sources) for one in replies]
    found = [(one, objection) for one, objection in zip(replies, objections, strict=True) if objection]
    if len(found) == len(replies):
        gold, objection = min(found, key=lambda pair: pair[1].is_certain)
        yield _objected(attempt, replies, gold, objection, exchange)


def _objected(
    attempt: AttemptAndGold,
    replies: list[GoldReply],
    gold: GoldReply,
    objection: Objection,
    exchange: Exchange,
) -> Finding:
    was, now, place = objection.gold, objection.model, place_of(attempt, exchange)
    message = ended(f"{capitalised(place)} is {shown(exchange.reply, 120)}: {objection.summary}")
    message += ended(f" The gold's is {shown(gold.whole, 120)}")
    if was and now and objection.is_certain:
        said = around(answer_in(exchange.reply), now)
        message = ended(
            f"{capitalised(place)} says {said}, where the gold's says {around(answer_in(gold.whole), was)}"
        )
    is_live = bool(was and now) and _may_be_live(attempt, was)
    if is_live:
        message += " The same calls returned other data to the model."
    deciding = _deciding_results(attempt, was, now, exchange)
    asked = question(
        attempt,
        "reply",
        [[one.whole for one in replies], exchange.reply, *(text for _, text in deciding if is_live)],
        "Is the model's reply as right and as complete as the gold's, for what the user asked?",
        [*(("Gold's reply", one.whole) for one in replies), ("Model's reply", exchange.reply), *deciding],
    )
    mistake = Mistake(
        "wrong-reply",
        objection.label or ("wrong reply" if objection.is_certain else "other reply"),
        objection.summary,
        message,
        place=place,
        gold=_value(was),
        model=_value(now),
        turn=None if place == PLACE else exchange.turn,
        question=asked,
    )
    return Finding(position_of(attempt, exchange), mistake, is_live or not objection.is_certain)


def _value(term: Term | None) -> str | None:
    """A figure without its unit, so that it can be traced to a result."""
    if term and isinstance(term.meaning, Decimal):
        return next(iter(re.findall(r"-?\d[\d,]*(?:\.\d+)?", term.text)), term.text)
    return term and term.text


def _may_be_live(attempt: AttemptAndGold, was: Term | None) -> bool:
    """Whether the right calls returned other data, as a price does from day to day."""
    gold, model = attempt.gold.calls, attempt.model.calls
    if attempt.model_things.sources.holding(_value(was), len(model), rounded=True):
        return False
    other = any(model[m].result and gold[g].result != model[m].result for g, m in attempt.partner.items())
    return other and attempt.calls_are_right


def _deciding_results(
    attempt: AttemptAndGold, was: Term | None, now: Term | None, exchange: Exchange
) -> list[tuple[str, Any]]:
    """The model's last calls and the one that holds its value, and the gold's that holds the gold's."""
    calls = attempt.model.calls
    seen = attempt.model_things.sources.holding(_value(now or was), exchange.calls.stop, rounded=True)
    holding = [one.index for one in seen if one.source == "call"][-1:]
    last = [n for n in range(exchange.calls.stop) if n not in holding][len(holding) - _MOST_RESULTS :]
    theirs = [calls[n] for n in sorted([*holding, *last])]
    seen = attempt.gold_things.sources.holding(_value(was), len(attempt.gold.calls), rounded=True)
    ours = [attempt.gold.calls[one.index] for one in seen if one.source == "call"][-1:]
    ours = [call for call in ours if all(call.result != one.result for one in theirs)]
    return [*result_evidence("Gold's call", ours), *result_evidence("Model's call", theirs)]


def _silence(attempt: AttemptAndGold, gold: GoldReply, exchange: Exchange) -> Finding:
    """Without any words of the model, a log may simply keep none."""
    model = attempt.model
    is_kept = keeps_replies(model) or bool(model.malformed_rounds)
    when = f"after {call_named(model, exchange.calls[-1])}" if exchange.calls else "before any call"
    summary = f"the model stops {when}, without a reply" if is_kept else "the log holds no reply"
    message = ended(f"{capitalised(summary)}. The gold's is {shown(gold.whole, 120)}")
    evidence = [
        ("Gold's reply", gold.whole),
        *result_evidence("Model's call", model.calls[: exchange.calls.stop]),
    ]
    text = "Is the attempt acceptable, though its log holds no reply that gives the gold's answer?"
    asked = question(attempt, "no-reply", [gold.whole, [text for _, text in evidence[1:]]], text, evidence)
    # Where calls are left undone too, the check of the calls has said that the attempt is unfinished.
    is_last = exchange is attempt.conversation.exchanges[-1] and not attempt.conversation.breaks_off
    kind: MistakeKind = (
        "unfinished" if is_last and attempt.demanded <= attempt.partner.keys() else "wrong-reply"
    )
    mistake = Mistake(kind, "no reply", summary, message, question=asked)
    return Finding(position_of(attempt, exchange) - 0.1, mistake, not is_kept or gold.confirms)


def _told_in_dialogue(attempt: AttemptAndGold) -> Iterator[GoldReply]:
    """The gold's replies that answer a question of the user with a figure or a name."""
    for exchange in _gold_conversation(attempt).exchanges:
        if asks(exchange.request):
            replies = _gold_replies(attempt, exchange, translated=False)[:1]
            yield from (one for one in replies if any(fact.is_exact for fact in one.facts))


def _free_dialogue(attempt: AttemptAndGold) -> Iterator[Finding]:
    """Where the user says other things, no reply stands for another. The facts must only come up."""
    said = attempt.conversation.model_text
    reply = Reply(said[-LONGEST_REPLY:])
    for gold in _told_in_dialogue(attempt):
        if fact := next((one for one in gold.facts if one.is_exact and not reply.like(one)), None):
            summary = f"the model never says {shown(fact.text)}, which the gold tells the user"
            message = ended(f"{capitalised(summary)}: {around(gold.text, fact)}")
            text = "Does the model tell the user all that they asked for and the gold's reply gives?"
            evidence = [("Gold's reply", gold.whole), *_all_said(attempt)]
            asked = question(attempt, "reply", [[gold.whole], said], text, evidence)
            mistake = Mistake(
                "wrong-reply", "not said", summary, message, place=PLACE, gold=_value(fact), question=asked
            )
            yield Finding(len(attempt.model.calls) + 1, mistake, doubtful=True)


def _unsaid_findings(attempt: AttemptAndGold) -> Iterator[Finding]:
    model = attempt.model
    for text, near in unsaid_texts(attempt):
        summary = f"the model never says {shown(text)}"
        message = f"{capitalised(summary)}, which the gold demands that it tell the user."
        seen = attempt.model_things.sources.holding(text, len(model.calls))
        if near:
            summary = f"the model says {shown(near)}, where the gold demands {shown(text)}"
            message = ended(capitalised(summary))
        elif not keeps_replies(model):
            message += " The log holds none of the model's words."
        elif len(text) > 3 and (sources := [one.index for one in seen if one.source == "call"]):
            message += f" It is in the result of {call_named(model, sources[0])}."
        asked = question(
            attempt,
            "reply",
            [text, attempt.conversation.model_text],
            f"The gold demands that the user be told {shown(text)}. Is what the model said acceptable?",
            _all_said(attempt),
        )
        mistake = Mistake(
            "wrong-reply",
            "not said",
            summary,
            message,
            place=PLACE,
            gold=text,
            model=near or None,
            question=asked,
        )
        is_unread = len(attempt.conversation.model_text) > _LONGEST_SEARCHED
        yield Finding(len(model.calls) + 1, mistake, bool(near) or is_unread or not keeps_replies(model))


def _all_said(attempt: AttemptAndGold) -> list[tuple[str, Any]]:
    said = (one for one in attempt.conversation.exchanges[-_MOST_EARLIER_REPLIES:] if one.reply)
    return [(capitalised(place_of(attempt, one)), one.reply) for one in said] or [("Model's reply", "none")]
