"""Checks an attempt against the user's rules, which need no gold."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

from inspector.core.jsontext import Path, children, compact, content_hash, leaves
from inspector.core.rules import Rule, ValueRule
from inspector.core.schemas import Schemas, schema_of
from inspector.core.settings import Settings
from inspector.core.text.credentials import Masker
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Call, Trajectory, place, short_name
from inspector.core.turns import turns_of
from inspector.diagnosis.checks.finding import Finding
from inspector.diagnosis.questions import AnsweredQuestion, Answers, Evidence, Question
from inspector.diagnosis.results import Diagnosis, Mistake
from inspector.diagnosis.wording import (
    MaskedEvidence,
    argument_name,
    call_on_target,
    call_place,
    capitalised,
    ended,
    excerpt,
    shown,
)
from inspector.facts.failures import has_failed, may_have_failed
from inspector.facts.usage import amount_of, what_is_lacking
from inspector.values.value_rules import described, figure, is_same_choice, keeps


@dataclass
class RuledAttempt:
    """An attempt with what the checks of rules need beside it."""

    model: Trajectory
    settings: Settings
    schemas: Schemas

    @cached_property
    def stamp(self) -> str:
        """Changes with the transcript, so that an answer about it lapses."""
        return content_hash(numbered_turns(self.model))

    def calls_of(self, tools: Sequence[str]) -> Iterator[tuple[int, Call]]:
        calls = enumerate(self.model.calls)
        return ((n, c) for n, c in calls if not c.by_user and any(names_tool(tool, c.name) for tool in tools))

    def chosen(self, rule: Rule) -> Iterator[tuple[int, bool]]:
        """The calls that the rule may be about, each with whether it surely is."""
        for n, call in self.calls_of(rule.tool):
            verdicts = []
            for where, wanted in rule.where.items():
                own = [keeps(wanted, value) for _, value in self.values(call, where, wanted)]
                verdicts.append(True if any(own) else None if None in own or _is_unread(call) else False)
            if False not in verdicts:
                yield n, None not in verdicts

    def values(self, call: Call, where: str, wanted: ValueRule) -> list[tuple[Path, Any]]:
        """A list counts item by item, unless it is to contain a text. What is left out has its default."""
        if (found := values_at(call.arguments, where)) or _is_unread(call):
            return found if wanted.contains else _items(found)
        schema = schema_of(call.name, self.schemas)
        defaults = values_at(schema.input_schema if schema else {}, f"/properties{where}/default")
        return [(path[1:-1], value) for path, value in defaults]

    def at_call(self, rule: Rule, index: int, about: str | Path, fact: str, is_sure: bool) -> Finding:
        """`about` is a key of the rule, or an argument's path. `fact` is a clause on what the call did."""
        call, where = self.model.calls[index], call_place(self.model, index)
        evidence = [
            ("Request", self.model.question),
            (capitalised(where), f"{call.name} {compact(call.arguments)}"),
            ("Its result", call.result),
        ]
        subject = [rule.subject, self.stamp, index, about]
        text = f"Is it acceptable that {fact}? The rule is: {ended(rule_words(rule))}"
        found = _finding(rule, fact, Question("rule", subject, text, MaskedEvidence(evidence)), is_sure)
        message = f"At {where}, {fact[0]}{found.mistake.message[1:]}"
        mistake = replace(found.mistake, tool=call.name, model_index=index, place=where, message=message)
        return Finding(
            index, replace(mistake, path=None if isinstance(about, str) else about), found.doubtful
        )


def too_many_calls(attempt: RuledAttempt, rule: Rule) -> Iterator[Finding]:
    """A call that failed counts too, because the model tried it."""
    if not rule.never and rule.at_most is None:
        return
    chosen, most = [*attempt.chosen(rule)], 0 if rule.never else rule.at_most or 0
    sure = [one for one in chosen if one[1]]
    for n, _ in chosen if rule.never else (sure[most:] or chosen[most:])[:1]:
        is_sure = len(sure) > most and (n, True) in sure
        fact = f"it calls {call_on_target(attempt.model.calls[n])}"
        total = f", and makes {counted(len(sure if is_sure else chosen), 'such call')} in all"
        yield attempt.at_call(rule, n, "at_most", fact if rule.never else fact + total, is_sure)


def missing_earlier_calls(attempt: RuledAttempt, rule: Rule) -> Iterator[Finding]:
    """A call in the same step does not count, since the model had not seen its result."""
    model, earlier = attempt.model, [one for one in attempt.calls_of(rule.after) if not has_failed(one[1])]
    for n, is_sure in attempt.chosen(rule) if rule.after else ():
        call, step = model.calls[n], place(model, n)[0]
        before = [other for m, other in earlier if place(model, m)[0] < step]
        fact = f"it calls {call_on_target(call)} with no {_either(rule.after)}"
        named = {where: _items(values_at(call.arguments, where)) for where in rule.same}
        if before and (lacking := next((where for where in named if not named[where]), None)):
            yield attempt.at_call(
                rule, n, "after", f"it passes no {one_line(lacking[1:])} to tell the record by", False
            )
            continue
        record = [(where, value) for where, values in named.items() for _, value in values]
        # The items of a list may each have a look-up of their own.
        for part in [[one] for one in record] if len(named) == 1 and record else [record]:
            on_it = [other for other in before if all(_is_on(other, *one) for one in part)]
            if all(map(may_have_failed, on_it)):
                of = f" of {', '.join(shown(value) for _, value in part)}" if part else ""
                is_shown = is_sure and not on_it and not any(map(_is_unread, before))
                yield attempt.at_call(
                    rule, n, "after", f"{fact}{of}{' that surely worked' * bool(on_it)} before", is_shown
                )
                break


def wrong_arguments(attempt: RuledAttempt, rule: Rule) -> Iterator[Finding]:
    for n, is_sure in attempt.chosen(rule) if rule.arguments else ():
        call = attempt.model.calls[n]
        for where, wanted in rule.arguments.items():
            if not (values := attempt.values(call, where, wanted)):
                fact = f"{_either([short_name(call.name)])} is called without {one_line(where[1:])}"
                found = attempt.at_call(rule, n, where, fact, False)
                # One answer decides every call that leaves the argument out.
                if (asked := found.mistake.question) and not _is_unread(call):
                    asked = replace(asked, subject=[rule.subject, call.name, where])
                yield replace(found, mistake=replace(found.mistake, question=asked))
            for path, value in values:
                if not (verdict := keeps(wanted, value)):
                    fact = f"{argument_name(path)} is {shown(Masker([call.arguments]).within(value))}"
                    yield attempt.at_call(rule, n, path, fact, is_sure and verdict is False)


def ceilings(attempt: RuledAttempt, rule: Rule) -> Iterator[Finding]:
    for name, most in rule.ceiling.spelled().items() if rule.ceiling else ():
        own = rule.model_copy(update={"name": rule.name or _ceiling_words(name, most)})
        if (amount := amount_of(name, attempt.model, attempt.settings.prices)) is None:
            text = f"May the ceiling on {name} go unchecked? It needs {what_is_lacking(name)}."
            yield _finding(own, f"the log does not give its {name}", Question("rule", name, text), False)
        elif amount > most and not math.isclose(amount, most):
            fact = f"it takes {_amount_words(name, amount)}"
            text = f"Is it acceptable that {fact}? The rule is: {ended(rule_words(own))}"
            evidence = MaskedEvidence([("Request", attempt.model.question)])
            yield _finding(
                own, fact, Question("rule", [name, most, amount, attempt.stamp], text, evidence), True
            )


def sentences(attempt: RuledAttempt, rule: Rule) -> Iterator[Finding]:
    if rule.sentence and attempt.model.lacks_content:
        text = "May a rule's sentence go unchecked? It needs a trace that records what was said."
        yield _finding(rule, "the trace records no content", Question("rule", "content", text), False)
    elif rule.sentence:
        evidence = MaskedEvidence(numbered_turns(attempt.model))
        asked = replace(sentence_question(rule.sentence, attempt.model), evidence=evidence)
        yield _finding(rule, "nobody has said whether the sentence holds", asked, False)


RULE_CHECKS = (too_many_calls, missing_earlier_calls, wrong_arguments, ceilings, sentences)


def with_rules(found: Diagnosis, attempt: RuledAttempt, rules: Sequence[Rule], answers: Answers) -> Diagnosis:
    """Adds each broken rule as a mistake at its place, and each that the log cannot decide as a doubt."""
    findings = [one for rule in rules for check in RULE_CHECKS for one in check(attempt, rule)]
    findings.sort(key=lambda one: one.position)
    ruled = by_people = _answered(found, findings, answers)
    if judges := {one.question.id for one in ruled.answered if one.answer.is_judge}:
        others = {one.question.id: one.answer for one in ruled.answered if one.question.id not in judges}
        by_people = _answered(found, findings, others)
    is_settled = any(one.rule for one in by_people.mistakes)
    return replace(
        ruled, rests_on_judge=not is_settled and (found.rests_on_judge or by_people.status != ruled.status)
    )


def _answered(found: Diagnosis, findings: Sequence[Finding], answers: Answers) -> Diagnosis:
    mistakes, doubts, answered = [*found.mistakes], [*found.doubts], [*found.answered]
    for one in findings:
        mistake, asked = one.mistake, one.mistake.question
        if asked and (answer := answers.get(asked.id)):
            answered.append(AnsweredQuestion(asked, answer))
            if answer.acceptable:
                continue
            if asked.kind == "sentence":
                fact = f"{'judge ' * answer.is_judge}{one_line(answer.by, 60)} says that it does not hold"
                mistake = _mistake(mistake.rule, fact, asked, True)
                message = f"{mistake.message} {excerpt(answer.reason, 600)}".strip()
                mistake = replace(mistake, message=message, turn=answer.turn)
        elif one.doubtful:
            doubts += [] if found.is_lost else [mistake]
            continue
        later = (n for n, other in enumerate(mistakes) if _position(other) > one.position)
        at = next(later, len(mistakes))
        mistakes = [
            replace(m, follows=m.follows + 1) if m.follows is not None and m.follows >= at else m
            for m in mistakes
        ]
        mistakes.insert(at, mistake)
    return replace(
        found, mistakes=tuple(mistakes), doubts=tuple(doubts), answered=tuple(dict.fromkeys(answered))
    )


def sentence_question(sentence: str, model: Trajectory) -> Question:
    """Without its evidence, which is the whole transcript."""
    subject = [sentence, content_hash(numbered_turns(model))]
    return Question(
        "sentence", subject, f"Is this true of {one_line(str(model.key), 60)}? {one_line(sentence, 2000)}"
    )


def numbered_turns(model: Trajectory) -> tuple[Evidence, ...]:
    """Each of `turns_of`, with its calls and their results. Stored answers depend on this layout."""
    found = []
    for number, turn in enumerate(turns_of(model), 1):
        lines = [turn.text]
        for call in (model.calls[n] for n in turn.calls):
            lines.append(f"Call: {call.name} {compact(call.arguments)}")
            lines += [] if call.result is None else [f"Result: {call.result}"]
        found.append(
            Evidence(
                f"Turn {number}, {turn.role}{' (subagent)' * bool(turn.depth)}",
                "\n".join(filter(None, lines)),
            )
        )
    return tuple(found)


def rule_words(rule: Rule) -> str:
    """Its name, or else what it demands."""
    if rule.name or rule.sentence:
        return excerpt(rule.name or rule.sentence or "", 200)
    where = " and ".join(f"{at[1:]} {described(one)}" for at, one in rule.where.items())
    record = f" on the same {' and '.join(at[1:] for at in rule.same)}" if rule.same else ""
    demands = [
        *(["is never called"] * rule.never),
        *([] if rule.at_most is None else [f"is called at most {counted(rule.at_most, 'time')}"]),
        *([f"comes after {_either(rule.after)}{record}"] if rule.after else []),
        *(f"is called so that {at[1:]} {described(one)}" for at, one in rule.arguments.items()),
        *(_ceiling_words(*one) for one in (rule.ceiling.spelled().items() if rule.ceiling else ())),
    ]
    return excerpt(
        f"{_either(rule.tool)}{f', where {where},' * bool(where)} {', and '.join(demands)}".strip(), 300
    )


@lru_cache(maxsize=4096)
def names_tool(written: str, tool: str) -> bool:
    """A rule may leave out the tool's server, and `*` in it stands for any text."""
    written, tool = (
        one.removeprefix("mcp__").removeprefix("functions.").replace("__", "/") for one in (written, tool)
    )
    if "/" not in tool:
        written = written if written.endswith("/*") else short_name(written)
    return fnmatchcase(tool, written) or fnmatchcase(short_name(tool), written)


def values_at(arguments: Any, where: str) -> list[tuple[Path, Any]]:
    """The values at a JSON Pointer, in which `*` stands for any key or index."""
    found: list[tuple[Path, Any]] = [((), arguments)]
    for part in where.split("/")[1:]:
        wanted = part.replace("~1", "/").replace("~0", "~")
        found = [
            ((*at, k), one) for at, value in found for k, one in children(value) if wanted in ("*", str(k))
        ]
    return found


def _items(found: list[tuple[Path, Any]]) -> list[tuple[Path, Any]]:
    """With each list's items in its place."""
    items = (
        [((*at, n), one) for n, one in enumerate(v)] if v and isinstance(v, list) else [(at, v)]
        for at, v in found
    )
    return [*chain(*items)]


def _is_on(earlier: Call, where: str, value: Any) -> bool:
    """A tool that has no argument of that name may take the record under any other."""
    own = _items(values_at(earlier.arguments, where)) or leaves(earlier.arguments)
    return any(is_same_choice(value, one) for _, one in own)


def _is_unread(call: Call) -> bool:
    return not isinstance(call.arguments, dict | list)


def _finding(rule: Rule, fact: str, asked: Question, is_sure: bool) -> Finding:
    return Finding(math.inf, _mistake(rule_words(rule), fact, asked, is_sure), not is_sure)


def _mistake(rule: str, fact: str, asked: Question, is_sure: bool) -> Mistake:
    message = (
        f"{capitalised(ended(fact))} That {'breaks' if is_sure else 'may break'} the rule: {ended(rule)}"
    )
    label = "broke a rule" if is_sure else "rule undecided"
    return Mistake("broken-rule", label, f"{fact} (rule: {rule})", message, question=asked, rule=rule)


def _position(mistake: Mistake) -> float:
    """A call that was never made has no place, so no broken rule goes before it on that account."""
    if mistake.model_index is not None:
        return mistake.model_index
    return -1 if mistake.kind == "missing-call" else math.inf


def _either(tools: Sequence[str]) -> str:
    return one_line(" or ".join("any tool" if tool == "*" else tool for tool in tools), 120)


def _ceiling_words(name: str, most: float) -> str:
    return f"at most {_amount_words(name, most)}"


def _amount_words(name: str, amount: float) -> str:
    return f"${figure(amount)}" if name == "cost" else f"{figure(amount)} {name.replace('_', ' ')}"
