"""Checks the arguments of each call that stands for a gold call."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from inspector.core.jsontext import Path, pointer
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Call
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.finding import Finding, call_evidence, call_subject, question, weighed
from inspector.diagnosis.questions import Question
from inspector.diagnosis.results import Mistake
from inspector.diagnosis.wording import (
    MaskedEvidence,
    argument_name,
    call_named,
    call_place,
    capitalised,
    difference_clause,
    ended,
    last_key,
    listed,
    shown,
    tool_name,
)
from inspector.facts.gestures import is_click
from inspector.facts.targets import targets
from inspector.facts.tool_names import name_words
from inspector.values.differences import Difference
from inspector.values.geometry import Shape, shape_of
from inspector.values.leeway import accepted_at
from inspector.values.reasons import Reason

_ID = lazy_pattern(r"(?=.*[\d@])[\w@.#+-]{3,}")
_SHORT_TEXT_WORDS = 4
_SHORT_LIST = 6
_OF_SHAPES = (Reason.ELSEWHERE, Reason.OTHER_PLACE, Reason.NEAR, Reason.OTHER_COORDINATES)
_MOST_IN_EVIDENCE = 10
_DONE_TO_REGION = {"crop": "cropped", "blur": "blurred", "draw": "marked", "zoom": "zoomed in on"}


def wrong_values(attempt: AttemptAndGold) -> Iterator[Finding]:
    """Each value that is not shown to be the gold's. A box is one value, and so are two swapped ones."""
    for g, m in sorted(attempt.partner.items()):
        if m in attempt.failed or g in attempt.in_group["gold"]:
            continue
        if attempt.model_tools[m] != attempt.gold.calls[g].name:
            continue
        if not (found := [one for one in attempt.differences(g, m) if not one.is_harmless]):
            continue
        groups: dict[object, list[Difference]] = {}
        for one in found:
            groups.setdefault(_group_of(one, attempt.gold.calls[g].arguments), []).append(one)
        asked = _question(attempt, g, m, found)
        for group in groups.values():
            is_doubt = not any(one.is_mistake for one in group)
            own = asked if len(groups) == 1 else _question_on_part(asked, group)
            mistake = replace(_mistake(attempt, g, m, group, asked), own_question=own)
            finding = Finding(m, mistake, is_doubt)
            if not _is_wrong_either_way(attempt, g, m, group):
                finding = weighed(attempt, g, finding)
            # No answer about what the tool does can show that an unknown value is wrong.
            yield replace(finding, mistake=mistake) if group[0].reason is Reason.UNRECORDED else finding


def _is_wrong_either_way(attempt: AttemptAndGold, gold: int, model: int, group: Sequence[Difference]) -> bool:
    """Whether a call that may read or change goes to another id than the one that the user spelt out."""
    return attempt.duties[gold] == "unless-reads" and any(
        one.reason is Reason.OTHER_VALUE
        and all(isinstance(value, str) and _ID.fullmatch(value) for value in (one.gold, one.model))
        and one.gold in attempt.request
        and attempt.has_seen(one.model, model) is False
        for one in group
    )


def _question(attempt: AttemptAndGold, gold: int, model: int, found: Sequence[Difference]) -> Question:
    """One question for all of a call's values, since two of them may be right only together."""
    wanted, names = attempt.gold.calls[gold], listed([*dict.fromkeys(last_key(one.path) for one in found)])
    evidence = [
        *(("Difference", difference_clause(one)) for one in found[:_MOST_IN_EVIDENCE]),
        *call_evidence(attempt, "gold", [gold]),
        *call_evidence(attempt, "model", [model]),
    ]
    if all(one.reason is Reason.OTHER_TYPE for one in found):
        types = sorted(
            [pointer(one.path), type(one.gold).__name__, type(one.model).__name__] for one in found
        )
        text = f"Does {tool_name(wanted)} take {names} in the model's type as well as in the gold's?"
        return Question("types", [wanted.name, types], text, MaskedEvidence(evidence))
    theirs = {pointer(one.path): [one.model_path and pointer(one.model_path), one.model] for one in found}
    text = f"Is the model's call of {tool_name(wanted)} acceptable, though it differs in {names}?"
    if found[0].reason is Reason.UNRECORDED:
        text = f"Did the model pass the right {names} to {tool_name(wanted)}? The log does not record that."
        theirs = {"attempt": [str(attempt.model.key), model]}
    return question(attempt, "values", [call_subject(attempt, "gold", [gold]), theirs], text, evidence)


def _question_on_part(whole: Question, group: Sequence[Difference]) -> Question:
    names = listed([*dict.fromkeys(argument_name(one.path) for one in group)])
    text = f"Is the model's {names} acceptable, together with the call's other values?"
    return Question("value", [whole.id, [pointer(one.path) for one in group]], text, whole.evidence)


def _shape_around(one: Difference, arguments: Any) -> tuple[Shape, Path] | None:
    """The outermost shape that the value is or is part of, and where that is."""
    path = one.gold_path if one.gold_path and one.model_path else ()
    for depth in range(len(path) + 1) if path else ():
        shape = shape_of(_at(arguments, path[:depth]), path[:depth])
        if shape and (depth == len(path) or path[depth] in shape.fields):
            return shape, path[:depth]
    return None


def _group_of(one: Difference, arguments: Any) -> object:
    if around := _shape_around(one, arguments):
        return "shape", around[1]
    if one.other_path is not None:
        return frozenset({one.path, one.other_path})
    if one.path and isinstance(one.path[-1], int):
        return one.kind, one.path[:-1]
    return one.gold_path, one.model_path


def _mistake(
    attempt: AttemptAndGold, gold: int, model: int, group: Sequence[Difference], asked: Question
) -> Mistake:
    first, call, wanted = group[0], attempt.model.calls[model], attempt.gold.calls[gold]
    label, summary, remark, who = f"wrong {last_key(first.path)}", difference_clause(first), "", ""
    if first.model_path is None or first.gold_path is None:
        label = f"{'missing' if first.model_path is None else 'extra'} {last_key(first.path)}"
    around = _shape_around(first, wanted.arguments)
    if first.reason is Reason.UNRECORDED:
        label = f"unknown {last_key(first.path)}"
    elif around and first.reason in _OF_SHAPES:
        label, who = f"wrong {around[0].kind}", "the model "
        summary = _shape_clause(*around, first, call)
    elif first.other_path is not None and len(group) == 2:
        label = f"swapped {last_key(first.path)}"
        names = [argument_name(one.model_path or one.path) for one in group]
        summary = f"{names[0]} and {names[1]} are swapped: {difference_clause(first)}"
    elif first.reason is Reason.ORDER:
        label, summary = "other order", f"{argument_name(first.path)} has the gold's items in another order"
    elif whole := _whole_lists(attempt, gold, model, first):
        summary = whole
    elif len(group) > 1 and isinstance(first.path[-1], int):
        summary = _list_clause(group)
    elif len(group) > 1:
        summary = listed([*map(difference_clause, group)])
    elif _is_worth_saying(first):
        remark = f" ({first.note})"
    if others := [
        shown(one) for one in accepted_at(attempt.call_demands[gold], first.path) if one not in ("", [])
    ]:
        remark += f". The gold also accepts {listed(others)}" if len(group) == 1 else ""
    outputs = {made.name for made in attempt.model_things.made.get(model, ())}
    acted_on = [
        name
        for name in targets(call)[:1]
        if all(name not in str(one.model) for one in group) and name not in outputs
    ]
    where = f"{call_named(attempt.model, model)}{f' on {shown(acted_on[0])}' if acted_on else ''}"
    return Mistake(
        "wrong-value",
        label,
        summary,
        ended(capitalised(f"in {where}, {who}{summary}{remark}")),
        wanted.name,
        gold,
        model,
        call_place(attempt.model, model),
        first.path,
        first.gold,
        first.model,
        differences=tuple(group),
        question=asked,
    )


def _shape_clause(shape: Shape, path: Path, one: Difference, call: Call) -> str:
    """`cropped another region (no overlap)`, or `clicked 5, 80, where the gold has 5, 20 (60 apart)`."""
    at = (one.model_path or ())[: len(path)]
    if shape.kind in ("point", "drag") and (own := shape_of(_at(call.arguments, at), at)):
        spelt = "{:g}, {:g}" if shape.kind == "point" else "{:g}, {:g} to {:g}, {:g}"
        did = "dragged" if shape.kind == "drag" else "clicked" if is_click(call) else "chose the point"
        ours, theirs = spelt.format(*shape.bounds), spelt.format(*own.bounds)
        return f"{did} {theirs}, where the gold has {ours} ({one.note})"
    is_region = shape.kind in ("box", "circle")
    verb = next((_DONE_TO_REGION[word] for word in name_words(call.name) if word in _DONE_TO_REGION), "chose")
    which = "a slightly different" if one.reason is Reason.NEAR else "another"
    did = f"{verb} {which} region" if is_region else f"chose {which} {shape.kind}"
    return f"{did}{f' for {argument_name(at)}' if at else ''} ({one.note})"


def _is_worth_saying(one: Difference) -> bool:
    """Whether the note on two texts tells more than the texts do, which it does not for short ones."""
    if not (isinstance(one.gold, str) and isinstance(one.model, str)):
        return False
    if one.reason is Reason.OTHER_VALUE or one.kind == "renamed":
        return False
    return one.reason is not Reason.OTHER_FACT or len(one.gold.split()) > _SHORT_TEXT_WORDS


def _whole_lists(attempt: AttemptAndGold, gold: int, model: int, one: Difference) -> str:
    """Two short lists of numbers that differ in length, where `lacks 1 and 1` would say little."""
    path = one.path[:-1]
    lists = (
        _at(attempt.model.calls[model].arguments, path),
        _at(attempt.gold.calls[gold].arguments, path),
    )
    is_short = all(
        isinstance(items, list)
        and len(items) <= _SHORT_LIST
        and all(type(item) in (int, float) for item in items)
        for items in lists
    )
    if not is_short or None not in (one.gold_path, one.model_path):
        return ""
    return f"{argument_name(path)} is {shown(lists[0])}, where the gold has {shown(lists[1])}"


def _list_clause(group: Sequence[Difference]) -> str:
    """Words several differences of one kind between two lists."""
    first = group[0]
    name = argument_name((first.model_path or first.path)[:-1])
    if first.model_path is None:
        return f"{name} lacks {listed([shown(one.gold) for one in group])}"
    if first.gold_path is None:
        return f"{name} also holds {listed([shown(one.model) for one in group])}, which the gold does not"
    theirs, ours = (listed([shown(one.model) for one in group]), listed([shown(one.gold) for one in group]))
    return f"{name} holds {theirs}, where the gold has {ours}"


def _at(value: Any, path: Path) -> Any:
    """The value at a path, or None if there is none."""
    try:
        for part in path:
            value = value[part]
    except (LookupError, TypeError):
        return None
    return value
