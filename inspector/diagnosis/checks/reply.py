"""Checks what the model said against the texts that the gold demands and the answer that it states."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import filterfalse, islice, takewhile

from inspector.core.jsontext import compact
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.finding import Finding
from inspector.diagnosis.order import wrong_orders
from inspector.diagnosis.results import Mistake
from inspector.diagnosis.wording import call_named, capitalised, ended, excerpt, shown
from inspector.facts.value_sources import holds, searchable
from inspector.values.prose import (
    FILLERS,
    NEGATIONS,
    Word,
    absent_facts,
    changed_fact,
    changed_negation,
    fold,
    is_identifier,
    stem,
    words_of,
)

_PLACE = "the reply"
_PLAIN_WORD = re.compile(r"[^\W_]+")
_JOINED_WORD = re.compile(r"-?\w+(?:[-.@]\w+)*")
_WORD_START = re.compile(r"(?<![\w.])(?<![a-zA-Z]-)")
_FIGURE_END = re.compile(r"(?!\d|[.,]\d)")
_LONGEST_REPLY = 20_000
_BARE_ANSWER_WORDS = 2
_SHORT_REPLY_WORDS = 25
# Words with which a reply says that the job is done, without stating an answer.
_ACKNOWLEDGEMENTS = frozenset(
    map(stem, "completed finished task success successfully ready set now help happy glad saved sent".split())
)


def reply_findings(attempt: AttemptAndGold) -> Iterator[Finding]:
    position = len(attempt.model.calls) + 1
    yield from (Finding(position, mistake) for mistake in unsaid_texts(attempt))
    if attempt.model.final_reply.strip() and (found := wrong_answer(attempt)):
        yield Finding(position, *found)


def unsaid_texts(attempt: AttemptAndGold) -> Iterator[Mistake]:
    """One mistake for each text of `reply_holds` that no turn of the model holds."""
    if not attempt.demands.reply_holds:
        return
    model = attempt.model
    said = searchable(f" {attempt.conversation.model_text}")
    for text in attempt.demands.reply_holds:
        wanted = searchable(f" {text}").strip()
        if (
            holds(said, wanted)
            or holds(said, f"-{wanted}")
            or (not wanted[-1:].isdigit() and fold(wanted) in fold(said))
        ):
            continue
        summary = f"the model never says {shown(text)}"
        message = f"{capitalised(summary)}, which the gold demands that it tell the user."
        seen = attempt.model_things.sources.holding(text, len(model.calls))
        if len(wanted) > 3 and (sources := [one.index for one in seen if one.source == "call"]):
            message += f" It is in the result of {call_named(model, sources[0])}."
        yield Mistake("wrong-reply", "not said", summary, message, place=_PLACE, gold=text)


def states_answer(attempt: AttemptAndGold) -> bool:
    """Whether the gold's reply has a figure or a name that it did not take from the question."""
    return bool(_new_facts(attempt, words_of(_gold_answer(attempt), attempt.question), []))


def _gold_answer(attempt: AttemptAndGold) -> str:
    """The gold's reply. In a dialogue the last words are a goodbye, and no answer."""
    reply = attempt.gold.final_reply[:_LONGEST_REPLY]
    return "" if reply and attempt.gold_things.sources.conversation.is_dialogue else reply


def wrong_answer(attempt: AttemptAndGold) -> tuple[Mistake, bool] | None:
    """How the model's reply departs from the gold's, and whether that is in doubt."""
    expected = attempt.names.translate(_gold_answer(attempt), len(attempt.gold.calls))
    reply = attempt.model.final_reply[:_LONGEST_REPLY]
    if not expected.strip() or fold(expected) == fold(reply):
        return None
    gold = _reply_words(expected, attempt.question)
    model = _rounded_like(gold, _reply_words(reply, attempt.question))
    if _was_said_earlier(attempt, gold):
        return None
    if changed := changed_fact(gold, model):
        was, now = changed
        summary = f"it says {shown(now.text)}, where the gold's says {shown(was.text)}"
        said, meant = _around(reply, model, now), _around(expected, gold, was)
        message = ended(f"The reply says {said}, where the gold's says {meant}")
        mistake = Mistake(
            "wrong-reply", "wrong reply", summary, message, place=_PLACE, gold=was.text, model=now.text
        )
        return mistake, _may_both_hold(attempt, gold, model, was, now)
    is_short = max(len(gold), len(model)) <= _SHORT_REPLY_WORDS
    if is_short and (negation := changed_negation(gold, model)):
        return _departure(f"only one of it and the gold's reply says “{negation}”", expected, reply), False
    lost = [
        word for word in _new_facts(attempt, gold, model) if word.kind == "number" or "." not in word.text
    ]
    if lost and not _has_final_figure(attempt, gold, model):
        return _lacking(lost, expected, gold), True
    if not any(word.kind for word in gold) and all(effect.reads for effect in attempt.gold_effects):
        answer = _content(gold) - _content(words_of(_given(attempt)))
        if len(answer - _content(model)) * 2 >= len(answer) > 0:
            return _departure("it is worded too unlike the gold's to compare", expected, reply), True
    return None


def _was_said_earlier(attempt: AttemptAndGold, gold: list[Word]) -> bool:
    """Whether a dialogue has all of the gold's names and figures, though perhaps not in its last turn."""
    if not attempt.conversation.is_dialogue or not _new_facts(attempt, gold, []):
        return False
    return not _new_facts(attempt, gold, words_of(attempt.conversation.model_text[-_LONGEST_REPLY:]))


def _reply_words(text: str, question: str) -> list[Word]:
    """In a reply of one or two words, such as "Paris", the capital letter marks a name."""
    words = words_of(text, question)
    if len(words) > _BARE_ANSWER_WORDS or not all(word.text[0].isupper() for word in words):
        return words
    return [word._replace(kind=word.kind or "name") if _content([word]) else word for word in words]


def _lacking(lost: list[Word], expected: str, gold: list[Word]) -> Mistake:
    """Of the facts that the reply lacks, a figure or an identifier says more than a word of a name."""
    fact = max(lost, key=lambda word: is_identifier(word.text) * min(len(word.text), 3))
    summary = f"it lacks {shown(fact.text)}, which the gold's reply states"
    quote = _around(expected, gold, fact)
    in_gold = "which the gold's states" if quote == shown(fact.text) else f"where the gold's says {quote}"
    message = ended(f"The reply lacks {shown(fact.text)}, {in_gold}")
    if others := len({word.meaning for word in lost}) - 1:
        message += f" It lacks {others:,} more of that reply's names and figures."
    return Mistake("wrong-reply", "other reply", summary, message, place=_PLACE, gold=fact.text)


def _departure(summary: str, expected: str, reply: str) -> Mistake:
    message = ended(f"The reply is {shown(reply, 120)}: {summary}. The gold's is {shown(expected, 120)}")
    return Mistake("wrong-reply", "other reply", summary, message, place=_PLACE)


def _new_facts(attempt: AttemptAndGold, gold: list[Word], model: list[Word]) -> list[Word]:
    """The gold's names and figures that the model's words lack, other than those that were given."""
    absent = [gold[n] for n in absent_facts(gold, model)]
    if len(gold) > _SHORT_REPLY_WORDS:
        # In a long text, a word such as "more" or "first" is seldom the answer.
        absent = [word for word in absent if not (word.text.isalpha() and word.text.islower())]
    if not absent:
        return []
    text = searchable(f" {fold(_given(attempt))}")
    given = set(_JOINED_WORD.findall(text))
    given.update(_PLAIN_WORD.findall(" ".join(filterfalse(str.isalnum, given))))
    return [word for word in absent if given.isdisjoint(_spellings(word))]


def _spellings(word: Word) -> tuple[str, ...]:
    if isinstance(word.meaning, str):
        return (word.meaning,)
    return word.text.lower(), f"{word.meaning:f}", f"{word.meaning.normalize():f}"


def _given(attempt: AttemptAndGold) -> str:
    """The question and the arguments of the gold's changes. A reply need not repeat them."""
    calls = zip(attempt.gold.calls, attempt.gold_effects, strict=True)
    changes = (compact(call.arguments) for call, effect in calls if not effect.reads)
    return " ".join([attempt.question, *changes])[:_LONGEST_REPLY]


def _content(words: list[Word]) -> set[str]:
    return {stem(str(word.meaning)) for word in words if word.meaning not in FILLERS} - _ACKNOWLEDGEMENTS


def _rounded_like(gold: list[Word], model: list[Word]) -> list[Word]:
    """The model's words, where a figure that differs only by rounding counts as the gold's."""
    figures = {word.meaning for word in gold if isinstance(word.meaning, Decimal)}
    return [
        word._replace(meaning=next((one for one in figures if _rounds_to(one, word.meaning)), word.meaning))
        if isinstance(word.meaning, Decimal) and word.meaning not in figures
        else word
        for word in model
    ]


def _rounds_to(a: Decimal, b: Decimal) -> bool:
    coarse, fine = sorted((a, b), key=lambda number: -int(number.as_tuple().exponent))
    step = Decimal(1).scaleb(int(coarse.as_tuple().exponent))
    is_finer = fine.as_tuple().exponent != coarse.as_tuple().exponent
    return is_finer and abs(fine - coarse) <= min(step / 2, abs(fine) / 100)


def _may_both_hold(
    attempt: AttemptAndGold, gold: list[Word], model: list[Word], was: Word, now: Word
) -> bool:
    """Whether the model's fact need not contradict the gold's."""
    same_words = sum(a.meaning == b.meaning for a, b in zip(gold, model, strict=False))
    is_reworded = len(gold) != len(model) or 2 * same_words < len(gold) - 1
    if is_reworded and was.kind == "number" and _has_final_figure(attempt, gold, model):
        return True
    # In another sentence, a figure of the question or one beside a denial may be no answer at all.
    is_given = any(word.meaning == now.meaning for word in words_of(attempt.question[:_LONGEST_REPLY]))
    denies = _has_negation(model) and not _has_negation(gold)
    if is_reworded and was.kind == "number" and (is_given or denies):
        return True
    # The right calls can return live data, such as a price, that differs from day to day.
    sources, end = attempt.model_things.sources, len(attempt.model.calls)
    return (
        any(text.source == "call" for text in sources.holding(now.text, end))
        and not sources.holding(was.text, end, rounded=True)
        and attempt.demanded <= attempt.partner.keys()
        and not any(one.is_mistake for pair in attempt.partner.items() for one in attempt.differences(*pair))
        and all(doubtful for _, doubtful in wrong_orders(attempt))
    )


def _has_negation(words: list[Word]) -> bool:
    return any(word.meaning in NEGATIONS for word in words)


def _has_final_figure(attempt: AttemptAndGold, gold: list[Word], model: list[Word]) -> bool:
    """Whether the gold's reply has figures from its last step's results, and the model's has them all."""
    last = attempt.gold.steps[-1].calls if attempt.gold.steps else ()
    results = [word.meaning for call in last for word in words_of((call.result or "")[:2000])]
    figures = [one for one in results if isinstance(one, Decimal)]
    final = {
        word.meaning
        for word in gold
        if isinstance(word.meaning, Decimal)
        and any(one == word.meaning or _rounds_to(one, word.meaning) for one in figures)
    }
    return bool(final) and final <= {word.meaning for word in model}


def _around(text: str, words: list[Word], word: Word) -> str:
    """The word in quotation marks, with what the text has on both sides of it."""
    earlier = sum(one.text == word.text for one in takewhile(lambda one: one is not word, words))
    matches = _places_of(word.text, text)
    if (start := next(islice(matches, earlier, None), None)) is None:
        return shown(word.text)
    before, after = text[:start].rsplit(" ", 5), text[start + len(word.text) :].split(" ", 4)
    quoted = " ".join(f"{' '.join(before[-5:])}{word.text}{' '.join(after[:4])}".split())
    is_cut = len(after) > 4 and not quoted.endswith(".") and len(quoted) <= 160
    return f"“{'…' if len(before) > 5 else ''}{excerpt(quoted, 160)}{'…' if is_cut else ''}”"


def _places_of(word: str, text: str) -> Iterator[int]:
    """Where the word starts in the text, other than inside a longer number or name."""
    start = -1
    while (start := text.find(word, start + 1)) >= 0:
        if _WORD_START.match(text, start) and _FIGURE_END.match(text, start + len(word)):
            yield start
