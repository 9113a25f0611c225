"""Says where the model got a wrong value."""

import re
from dataclasses import replace
from itertools import takewhile
from typing import Any

from inspector.core.jsontext import leaves
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.results import Mistake, ValueOrigin
from inspector.diagnosis.wording import call_named, ended, shown
from inspector.facts.conversation import Sentence, quoted
from inspector.facts.targets import targets
from inspector.facts.value_sources import ReadText, holds, is_telling, searchable
from inspector.values.equal_values import exact_number
from inspector.values.list_items import identity
from inspector.values.reasons import Reason
from inspector.values.string_differences import changed_ranges

_FIGURE_OR_ID = lazy_pattern(r"(?:(?<![\w)])-)?\w*\d(?:\.\d|\w)*")
_MOST_PIECES = 12
_SHORT_RESULT = 80
_MOST_WORDS_OF_A_VALUE = 3


def with_origin(attempt: AttemptAndGold, mistake: Mistake) -> Mistake:
    """The mistake with the origin of its wrong value, where the record can show one."""
    if attempt.demands.short_answer and not attempt.model.calls:
        return mistake
    if mistake.kind == "extra-change" or (origin := _origin(attempt, mistake)) is None:
        return mistake
    sentences = (mistake.message, origin.sentence, _on_right_value(attempt, mistake, origin))
    return replace(mistake, origin=origin, message=" ".join(filter(None, sentences)))


def differing_values(mistake: Mistake) -> tuple[list[Any], list[Any]]:
    """The gold's and the model's values that differ. Of a text or formula, these are its figures and ids."""
    if mistake.kind == "extra-change":
        return [], list(targets(Call(name=mistake.tool or "", arguments=mistake.model))[:1])
    if mistake.kind in ("wrong-tool", "extra-call"):
        return [], []
    ours: list[Any] = []
    theirs: list[Any] = []
    for gold, model in [(one.gold, one.model) for one in mistake.differences] or [
        (mistake.gold, mistake.model)
    ]:
        if (
            isinstance(gold, str)
            and isinstance(model, str)
            and len(gold.split()) > 1
            and not re.fullmatch(r"[\w:-]+", model)
        ):
            a, b = (_FIGURE_OR_ID.findall(text[:5000]) for text in (gold, model))
            if set(a) != set(b) and changed_ranges(gold, model) != ([], []):
                ours += [piece for piece in a if piece not in b]
                theirs += [piece for piece in b if piece not in a]
                continue
        ours += [value for _, value in leaves(gold) if value is not None]
        theirs += [value for _, value in leaves(model) if value is not None]
    if mistake.kind == "missing-call":
        ours += [
            piece
            for value in ours
            if isinstance(value, str) and " " in value
            for piece in _FIGURE_OR_ID.findall(value[:200])
        ]
    if len(ours) == len(theirs) == 1 and identity(ours) == identity(theirs):
        return [], []  # The value is right, and only its name or type is not.
    return ours[:_MOST_PIECES], theirs[:_MOST_PIECES]


def _origin(attempt: AttemptAndGold, mistake: Mistake) -> ValueOrigin | None:
    values = [value for value in differing_values(mistake)[1] if is_telling(value)]
    if not values or any(one.kind in ("swapped", "renamed", "type") for one in mistake.differences):
        return None
    value, sources, before = values[0], attempt.model_things.sources, _calls_before(attempt, mistake)
    seen = sources.holding(value, before) or sources.holding(value, before, rounded=True)
    has_image = attempt.has_image
    if own := _said_before(attempt, value, seen):
        said = f"{attempt.conversation.place(own.turn)}: {quoted(own.text, str(value))}"
        return ValueOrigin("nowhere", None, ended(f"The model brings {shown(value)} up itself, {said}"))
    if any(one.reason is Reason.ELSEWHERE for one in mistake.differences):
        # One coordinate turns up anywhere by chance.
        seen = [text for text in seen if all(holds(text.text, other) for other in values)]
        if not seen and has_image:
            sentence = "No result gives its coordinates, so the model took them from the image."
            return ValueOrigin("image", None, sentence)
    elif seen and re.fullmatch(r"\d\d|\d[05]0", str(value)):
        # A long result has most numbers of two digits by chance, and round ones of three.
        seen = [text for text in seen if text.source == "turn" or len(text.text) < _SHORT_RESULT]
        if not seen or _said_before(attempt, value, seen):
            return None
    if seen:
        return _found_in(attempt, mistake, value, seen)
    if attempt.has_seen(value, before) is not False or len(str(value).split()) > _MOST_WORDS_OF_A_VALUE:
        # The system prompt has it, the record lacks the results, or it is the model's own wording.
        return None
    made = "worked it out" if re.search(r"\d", str(value)) else "chose it"
    how = f"read it from the image, {made}" if has_image else made
    sentence = f"No turn of the user and no result has {shown(value)}, so the model {how} or made it up."
    return ValueOrigin("image" if has_image else "nowhere", None, sentence)


def _found_in(attempt: AttemptAndGold, mistake: Mistake, value: Any, seen: list[ReadText]) -> ValueOrigin:
    """Whoever brought the value up first is its source: the user, or a tool."""
    conversation, got = attempt.conversation, f"The model got {shown(value)} from"
    # A result that only repeats the call's own argument is no source.
    results = [text for text in seen if text.source == "call"]
    fresh = [text for text in results if not _was_given(attempt, text.index, value)]
    turn = next((text for text in reversed(seen) if text.source == "turn"), None)
    if turn and (seen[0].source == "turn" or not fresh):
        sentence = f"{got} {conversation.place(turn.index)}{_words_of(attempt, turn, value)}"
        return ValueOrigin("turn", turn.index, ended(sentence))
    looked_up = [text for text in fresh if attempt.model_effects[text.index].reads]
    # Where one result offers the right value too, that is where the model chose.
    is_right_telling = is_telling(mistake.gold)
    offering = [text for text in looked_up if is_right_telling and holds(text.text, mistake.gold)]
    source = (offering or looked_up or fresh or results)[0].index
    sentence = f"{got} the result of {call_named(attempt.model, source)}"
    if turn:
        sentence += f", and {conversation.place(turn.index)} has it too{_words_of(attempt, turn, value)}"
    return ValueOrigin("call", source, ended(sentence))


def _said_before(attempt: AttemptAndGold, value: Any, seen: list[ReadText]) -> Sentence | None:
    """The model's first sentence with a figure that no result has, if the user only repeats it."""
    if not seen or exact_number(value) is None or any(text.source == "call" for text in seen):
        return None
    earlier = takewhile(lambda one: one.turn < seen[0].index, attempt.conversation.model_sentences)
    return next((one for one in earlier if holds(searchable(f" {one.text}"), value)), None)


def _was_given(attempt: AttemptAndGold, call: int, value: Any) -> bool:
    given = (leaf for _, leaf in leaves(attempt.model.calls[call].arguments))
    return identity(value) in map(identity, given)


def _words_of(attempt: AttemptAndGold, turn: ReadText, value: Any) -> str:
    """The user's sentence that holds the value, after a colon."""
    sentences = attempt.conversation.sentences(turn.index)
    sentence = next((one for one in sentences if holds(searchable(f" {one.text}"), value)), None)
    return f": {quoted(sentence.text, str(value))}" if sentence else ""


def _on_right_value(attempt: AttemptAndGold, mistake: Mistake, origin: ValueOrigin) -> str:
    """Whether the model chose the wrong identifier of two that it had seen, or never saw the right one."""
    right, before = mistake.gold, _calls_before(attempt, mistake)
    is_identifier = isinstance(right, str) and len(right) > 4 and re.fullmatch(r"\S*\d\S*", right)
    if not is_identifier or len(mistake.differences) != 1 or origin.source not in ("call", "turn"):
        return ""
    calls = [one.index for one in attempt.model_things.sources.holding(right, before) if one.source == "call"]
    if origin.source == "call" and origin.index in calls:
        return f"The gold's {shown(right)} is in the same result."
    if calls:
        return f"The gold's {shown(right)} is in the result of {call_named(attempt.model, calls[-1])}."
    return f"The model had not seen {shown(right)}." if attempt.has_seen(right, before) is False else ""


def _calls_before(attempt: AttemptAndGold, mistake: Mistake) -> int:
    return len(attempt.model.calls) if mistake.model_index is None else mistake.model_index
