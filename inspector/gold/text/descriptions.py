"""Says in words what an edit changed in a task, and what a call's marks allow."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from inspector.core.demands import KEY, CallDemands, TaskDemands
from inspector.core.jsontext import Path, compact, pointer
from inspector.core.text.credentials import REDACTED, substituted
from inspector.core.text.embedded_images import fold_images
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Call, Trajectory, label, place, short_name
from inspector.formats.native import m3bench
from inspector.gold.carrying.call_matching import match_calls
from inspector.gold.edits.change import Record, RecordChange
from inspector.gold.edits.edit_operations import ABSENT
from inspector.gold.history_secrets import true_secrets
from inspector.gold.json_style import json_text, parsed
from inspector.values.string_differences import changed_ranges
from inspector.values.value_rules import described

_LONGEST_VALUE = 60
_CONTEXT = 20
_SHORT_TEXT = 40
_LONGEST_COMPARED = 5_000
_MOST_WORD_CHANGES = 6
_WORDS = re.compile(r"\w+(?:\.\d+)?|\W")
_FIELD_NAMES = {"final_reply": "the reply", "question": "the question", "type": "the type"}
_COUNTERS = ("num_step", "max_num_concurrent")


def describe_change(change: RecordChange) -> list[str]:
    """A short sentence for each thing that changed, such as `call 2b: city "Oslo" → "Bergen"`."""
    if not change.before or not change.after:
        return ["the task is added" if change.after else "the task is deleted"]
    found = []
    if len(change.before) != len(change.after):
        found.append(f"{counted(len(change.before), 'record')} with this id → {len(change.after)}")
    elif change.before[:-1] != change.after[:-1]:
        found.append("an earlier record with this id changes")
    before, after = parsed(change.before[-1]), parsed(change.after[-1])
    secrets = true_secrets(change.before[-1:], change.after[-1:])
    hidden = {secret: f"‹secret {n}›" for n, secret in enumerate(secrets, 1)}
    if compact(after).count(REDACTED) > compact(before).count(REDACTED):
        removed = [secret for secret in secrets if compact(secret)[1:-1] not in compact(after)]
        found += [f"{counted(len(removed), 'secret')} redacted"] if removed else []
        hidden |= dict.fromkeys(removed, REDACTED)
    found += _record_changes(substituted(before, hidden), substituted(after, hidden), change.key.id)
    return found or ["the record changes in its layout, or in a field that only the diff shows"]


def describe_marks(marks: CallDemands) -> list[str]:
    """What a call's marks allow, a phrase each."""
    return [
        *(["the call is optional"] if marks.optional else []),
        *(["the call fails on purpose"] if marks.may_fail else []),
        *(
            f"{where[1:]} may also be {_shown(value)}"
            for where, values in marks.accepted.items()
            for value in values
        ),
        *(f"the arguments may also be {_shown(arguments)}" for arguments in marks.accepted_arguments),
        *(f"{where[1:]} is right if it {described(rule)}" for where, rule in marks.arguments.items()),
        *(f"{where[1:]} is optional" for where in marks.optional_arguments),
        *(f"{where[1:]} may be anything" for where in marks.unchecked),
        *(f"{where[1:]} may be in any order" for where in marks.unordered),
        *("a point from {:g}, {:g} to {:g}, {:g} is right".format(*box) for box in marks.inside),
        *(["case, spaces and punctuation do not count"] if marks.loose_text else []),
        *(["no other argument is allowed"] if marks.no_other_arguments else []),
    ]


def value_change(old: Any, new: Any) -> str:
    """`old → new`. Of two long texts that differ in a few words, only those words."""
    if isinstance(old, str) and isinstance(new, str) and _SHORT_TEXT < len(old) < _LONGEST_COMPARED:
        ours, theirs = _WORDS.findall(old), _WORDS.findall(new[:_LONGEST_COMPARED])
        blocks = [block for block in SequenceMatcher(None, ours, theirs).get_opcodes() if block[0] != "equal"]
        if 0 < len(blocks) <= _MOST_WORD_CHANGES and all(b - a == d - c == 1 for _, a, b, c, d in blocks):
            pairs = [(ours[a], theirs[c]) for _, a, _, c, _ in blocks]
            if all(word[-1].isalnum() and len(word) < _SHORT_TEXT for pair in pairs for word in pair):
                return "has " + ", ".join(f"{one_line(was)} → {one_line(now)}" for was, now in pairs)
    return " → ".join(both_values(old, new))


def both_values(old: Any, new: Any) -> tuple[str, str]:
    """Two values on one line each. Long texts are shown from just before their first difference."""
    if isinstance(old, str) and isinstance(new, str):
        old, new = fold_images(old), fold_images(new)
        if max(len(old), len(new)) > _LONGEST_VALUE:
            start = min((own[0][0] for own in changed_ranges(old, new) if own), default=0)
            if (start := start - _CONTEXT) > 0:
                old, new = f"…{old[start:]}", f"…{new[start:]}"
    return _shown(old), _shown(new)


def _shown(value: Any) -> str:
    if value is ABSENT:
        return "none"
    if isinstance(value, str):
        return f'"{one_line(value, _LONGEST_VALUE)}"'
    return one_line(json_text(value), _LONGEST_VALUE)


def _record_changes(before: Record, after: Record, task: str) -> Iterator[str]:
    old, new = m3bench.to_trajectory(before, task), m3bench.to_trajectory(after, task)
    matches = match_calls(old, new)
    sources = {now: was for was, now in matches.items()}
    layout = [
        *(f"call {_named(old, n)} is deleted" for n in range(len(old.calls)) if n not in matches),
        *(f"call {_named(new, n)} is added" for n in range(len(new.calls)) if n not in sources),
        *_moves(old, new, matches),
    ]
    yield from layout
    for now, was in sorted(sources.items()):
        yield from (
            f"call {label(new, now)}: {words}" for words in _call_changes(old.calls[was], new.calls[now])
        )
    if not layout and len(old.steps) != len(new.steps):
        yield f"{counted(len(old.steps), 'step')} → {len(new.steps)}"
    elif not layout and _step_numbers(before) != _step_numbers(after):
        yield "the steps are renumbered"
    for name in {**before, **after}:
        was, now = before.get(name, ABSENT), after.get(name, ABSENT)
        if name == KEY:
            yield from _gained_and_lost(_task_marks(old.demands), _task_marks(new.demands))
        elif name != "steps" and was != now and not (layout and name in _COUNTERS):
            is_large = isinstance(was, dict) or isinstance(now, dict)
            words = " changes" if is_large else f" {value_change(was, now)}"
            yield _FIELD_NAMES.get(name, one_line(name, 40)) + words


def _named(task: Trajectory, index: int) -> str:
    return f"{label(task, index)} ({one_line(short_name(task.calls[index].name), 40)})"


def _step_numbers(record: Record) -> list[Any]:
    return [step.get("step") for step in record.get("steps") or ()]


def _moves(old: Trajectory, new: Trajectory, matches: dict[int, int]) -> Iterator[str]:
    """Only steps whose members or order changed count, not those that merely got another number."""
    ours, theirs = _steps(old, matches), _steps(new, {n: n for n in matches.values()})
    for kind, _, _, start, end in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        for calls in theirs[start:end] if kind != "equal" else ():
            names = ", ".join(short_name(new.calls[n].name) for n in calls)
            yield f"step {place(new, calls[0])[0] + 1} is now {one_line(names, 120)}"


def _steps(task: Trajectory, names: dict[int, int]) -> list[tuple[int, ...]]:
    """The steps as tuples of the `names` of their calls. Calls without a name are left out."""
    steps: dict[int, list[int]] = {}
    for index in sorted(names):
        steps.setdefault(place(task, index)[0], []).append(names[index])
    return [tuple(calls) for calls in steps.values()]


def _call_changes(old: Call, new: Call) -> Iterator[str]:
    if old.name != new.name:
        yield f"the tool {one_line(old.name, 80)} → {one_line(new.name, 80)}"
    for path, was, now in _changed_values(old.arguments, new.arguments):
        name = one_line(pointer(path)[1:], 80) or "the arguments"
        if was is ABSENT or now is ABSENT:
            yield f"{name} {_shown(now)} is added" if was is ABSENT else f"{name} {_shown(was)} is deleted"
        else:
            yield f"{name} {value_change(was, now)}"
    if old.result != new.result:
        was, now = (ABSENT if call.result is None else call.result for call in (old, new))
        yield f"the result {value_change(was, now)}"
    yield from _gained_and_lost(describe_marks(old.demands), describe_marks(new.demands))


def _changed_values(old: Any, new: Any, path: Path = ()) -> Iterator[tuple[Path, Any, Any]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _changed_values(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for n, (was, now) in enumerate(zip(old, new, strict=True)):
            yield from _changed_values(was, now, (*path, n))
    elif old is ABSENT or new is ABSENT or compact(old) != compact(new):
        yield path, old, new


def _task_marks(marks: TaskDemands) -> list[str]:
    effects = {"reads": "only reads", "changes": "changes something"}
    others = {name: value for name, value in marks.spelled().items() if name != "effects"}
    return [
        *(f"{one_line(tool, 80)} {effects[effect]}" for tool, effect in marks.effects.items()),
        *(f"the demand `{name}` is {_shown(value)}" for name, value in others.items()),
    ]


def _gained_and_lost(old: list[str], new: list[str]) -> Iterator[str]:
    yield from (f"taken back: {words}" for words in old if words not in new)
    yield from (words for words in new if words not in old)
