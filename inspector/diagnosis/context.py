"""Adds to a mistake in a dialogue what was said and done around it, which helps to see why it was made."""

import math
import re
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from inspector.core.text.patterns import lazy_pattern
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.reply import unsaid_texts
from inspector.diagnosis.results import Mistake
from inspector.diagnosis.wording import call_named, capitalised, ended, shown
from inspector.facts.conversation import Sentence, quoted
from inspector.facts.targets import target_of
from inspector.facts.tool_names import name_words
from inspector.facts.value_sources import holds, is_telling, searchable
from inspector.values.equal_values import MONTHS, exact_number
from inspector.values.words import stem

_DIGIT = lazy_pattern(r"\d")
_FIGURE = lazy_pattern(r"(?<![\w.:/#-])(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?![\w:/-]|[.,]\d)")
_DATE = lazy_pattern(rf"\b(?:{'|'.join(MONTHS)}) \d+\w*(?:,? \d{{4}})?", re.IGNORECASE)
_GO_AHEAD = lazy_pattern(r"^\W*yes\b|\b(go ahead|proceed|I confirm)\b", re.IGNORECASE)
_DIGITS_OF_AN_ID = 8
_LARGEST_COUNT = 100
_SHORT_RESULT = 40
_MOST_CALLS_LEFT = 4
_MOST_OTHER_FIGURES = 5


class _Remark(NamedTuple):
    """A sentence for a message, and the turn that it quotes."""

    text: str
    turn: int | None = None


def with_context(attempt: AttemptAndGold, mistake: Mistake, is_first_of_kind: bool) -> Mistake:
    """What explains one missing call mostly explains the others, so only the first quotes a turn."""
    if mistake.follows is not None or not attempt.conversation.is_dialogue:
        return mistake
    remark = None
    if mistake.kind == "extra-change" and mistake.model_index is not None:
        remark = _before_change(attempt, mistake.model_index)
    elif mistake.kind == "missing-call" and mistake.gold_index is not None:
        remark = _on_missing_call(attempt, mistake.gold_index, is_first_of_kind)
    elif mistake.kind == "unfinished" and mistake.model_index is not None and attempt.conversation.refusals:
        remark = _before_handover(attempt)
    elif mistake.kind == "wrong-reply" and mistake.model is None and mistake.gold:
        remark = _nearest_figure(attempt, mistake)
    if remark is None:
        return mistake
    return replace(mistake, message=f"{mistake.message} {ended(remark.text)}", turn=remark.turn)


def _before_change(attempt: AttemptAndGold, model: int) -> _Remark | None:
    conversation, target = attempt.conversation, target_of(attempt.model.calls[model])
    if (turn := conversation.user_turn_before(model)) is None:
        return None
    text = ended(
        f"It comes after {conversation.place(turn)}: {quoted(conversation.turns[turn].text, target)}"
    )
    is_unchecked = is_telling(target) and attempt.calls_on.get(target, [model])[0] == model
    if is_unchecked and all(
        one.source == "turn" for one in attempt.model_things.sources.holding(target, model)
    ):
        text += f" No earlier call looks {shown(target)} up"
    return _Remark(text.removesuffix("."), turn)


def _before_handover(attempt: AttemptAndGold) -> _Remark:
    """The refusal that concerns a call left undone, or else the last one."""
    undone = sorted(attempt.demanded - attempt.partner.keys())
    left = [gold for gold in undone if not attempt.gold.calls[gold].by_user][:_MOST_CALLS_LEFT]
    concerning = next(filter(None, (_refusal(attempt, gold) for gold in left)), None)
    return concerning or _model_says(attempt, attempt.conversation.refusals[-1])


def _on_missing_call(attempt: AttemptAndGold, gold: int, may_quote: bool) -> _Remark | None:
    target, end = target_of(attempt.gold.calls[gold]), len(attempt.model.calls)
    if is_telling(target) and attempt.has_seen(target, end) is False:
        why = "no result has it" if end else "the model makes no call at all"
        return _Remark(f"The user never gives {shown(target)}, and {why}") if may_quote else None
    if may_quote and (remark := _why_left_out(attempt, gold)):
        return remark
    if calls := attempt.calls_on.get(target):
        return _Remark(f"Its last call on {shown(target)} is {call_named(attempt.model, calls[-1])}")
    seen = attempt.model_things.sources.holding(target, end) if is_telling(target) else []
    if source := next((one for one in seen if one.source == "call"), None):
        where = call_named(attempt.model, source.index)
        return _Remark(f"The result of {where} has {shown(target)}, but the model makes no call on it")
    return None


def _why_left_out(attempt: AttemptAndGold, gold: int) -> _Remark | None:
    """A last go-ahead that names the call's verb overrules any earlier refusal."""
    request, verb = _unanswered_request(attempt), name_words(attempt.gold.calls[gold].name)[:1]
    if request and any(word in attempt.conversation.turns[-1].text.lower() for word in verb):
        return request
    return _refusal(attempt, gold) or request


def _refusal(attempt: AttemptAndGold, gold: int) -> _Remark | None:
    """The model's last refusal that is about the gold call.

    Once the model has named the call's target, a refusal in a turn without it is about something else.
    So is one that comes under the name of another record.
    """
    conversation, call = attempt.conversation, attempt.gold.calls[gold]
    target, words = target_of(call), [stem(word)[:6] for word in name_words(call.name)]
    is_named = is_telling(target) and any(
        target in turn.text for turn in conversation.turns if turn.role == "agent"
    )
    records = _of_its_kind(attempt, target) if is_named else set()
    closeness = {
        one: len(words) * (is_named and target in one.text) + sum(word in one.text.lower() for word in words)
        for one in reversed(conversation.refusals)
        if not is_named or _is_about(attempt, one, target, records)
    }
    best = max(closeness, key=closeness.__getitem__, default=None)
    return _model_says(attempt, best) if best and closeness[best] else None


def _of_its_kind(attempt: AttemptAndGold, target: str) -> set[str]:
    """The targets of the tools that the model has called on this one."""
    tools = {attempt.model_tools[m] for m in attempt.calls_on.get(target, ())}
    calls = (call for m, call in enumerate(attempt.model.calls) if attempt.model_tools[m] in tools)
    return set(filter(is_telling, map(target_of, calls)))


def _is_about(attempt: AttemptAndGold, sentence: Sentence, target: str, records: set[str]) -> bool:
    """Whether the turn names the target, and the sentence does not stand under another of the records."""
    if target not in attempt.conversation.turns[sentence.turn].text:
        return False
    sentences = [*attempt.conversation.sentences(sentence.turn)]
    for one in reversed(sentences[: sentences.index(sentence) + 1]):
        if target in one.text:
            return True
        if any(record in one.text for record in records):
            return False
    return True


def _unanswered_request(attempt: AttemptAndGold) -> _Remark | None:
    conversation = attempt.conversation
    last = conversation.user_turns[-1]
    if last != len(conversation.turns) - 1 or not (words := _GO_AHEAD.search(conversation.turns[last].text)):
        return None
    said = quoted(conversation.turns[last].text, words[0])
    return _Remark(
        f"The conversation ends with {conversation.place(last)}, before the model can act: {said}", last
    )


def _model_says(attempt: AttemptAndGold, sentence: Sentence) -> _Remark:
    place = capitalised(attempt.conversation.place(sentence.turn))
    return _Remark(f"{place}, the model says {quoted(sentence.text)}", sentence.turn)


def _nearest_figure(attempt: AttemptAndGold, mistake: Mistake) -> _Remark | None:
    """The figure that the model may have said in the place of a demanded one, and of no other."""
    if (nearest := _said_instead(attempt, mistake.gold)) is None:
        return None
    others = (text for text, _ in unsaid_texts(attempt) if text != mistake.gold)
    if any(_said_instead(attempt, other) == nearest for other in islice(others, _MOST_OTHER_FIGURES)):
        return None
    figure, sentence = nearest
    place = attempt.conversation.place(sentence.turn)
    return _Remark(f"It does say {figure}, {place}: {quoted(sentence.text, figure)}", sentence.turn)


def _said_instead(attempt: AttemptAndGold, demanded: str) -> tuple[str, Sentence] | None:
    if not (wanted := exact_number(demanded)):
        return None
    said = [
        (distance, figure, sentence)
        for sentence in reversed(attempt.conversation.model_sentences)
        if _DIGIT.search(sentence.text)
        for figure in _FIGURE.findall(_DATE.sub("", sentence.text))
        if (distance := _distance(attempt, abs(wanted), figure, sentence)) is not None
    ]
    # Ids are all equally near, so of several there is none to choose.
    if not said or len({figure for distance, figure, _ in said if distance == 0}) > 1:
        return None
    return min(said, key=lambda one: one[0])[1:]


def _distance(attempt: AttemptAndGold, wanted: Decimal, figure: str, sentence: Sentence) -> float | None:
    """How far a figure is from the wanted one, or None if it cannot stand for it."""
    number, digits = exact_number(figure), len(wanted.as_tuple().digits)
    if not number or any(holds(searchable(f" {text}"), figure) for text in attempt.demands.reply_holds):
        return None
    if digits >= _DIGITS_OF_AN_ID and wanted == wanted.to_integral_value():
        return 0 if len(figure) == digits else None
    distance = abs(float((number / wanted).log10()))
    if wanted <= _LARGEST_COUNT:
        return distance if distance <= math.log10(2) else None
    # A figure that the model only copied from a long result, such as one item's price, is not its own sum.
    before = attempt.conversation.turns[sentence.turn].calls_before
    seen = attempt.model_things.sources.holding(figure, before)
    is_copied = bool(seen) and len(seen[0].text) > _SHORT_RESULT
    return None if is_copied or distance > 1 else distance
