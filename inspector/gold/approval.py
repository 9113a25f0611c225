"""Makes gold of attempts that a person approves: their changes and their answers, not their routes."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any, Literal, NamedTuple

from inspector.core.demands import KEY
from inspector.core.jsontext import key_of, leaves, pointer
from inspector.core.text.credentials import without_own_keys
from inspector.core.trajectory import Key, Trajectory
from inspector.diagnosis.checks.reply import states_answer
from inspector.diagnosis.engine import diagnose, paired_attempt
from inspector.diagnosis.wording import argument_name, call_with_arguments, excerpt, listed, tool_name
from inspector.facts.failures import has_failed
from inspector.facts.tool_names import hands_over
from inspector.facts.value_sources import ValueSources
from inspector.formats.in_memory import record_of
from inspector.formats.native.m3bench import to_trajectory
from inspector.formats.run import Run
from inspector.gold.edits.change import Edit, Record, RecordChange, records_of
from inspector.gold.json_style import json_text, parsed, restyled
from inspector.values.string_differences import is_prose
from inspector.workspace.workspace import Workspace

_KEPT = ("id", "type", "question", "images", "turns", "steps", "final_reply")
_LONGEST_ANSWER = 200
# What no person or model would choose twice: a random token, or the time to the second.
_FRESH = re.compile(
    r"(?=.*\d)(?=.*[a-z])(?:[\w-]*[0-9a-f]{8}[\w-]*|[\w-]*[a-z0-9]{16}[\w-]*)"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:(?!00(?!\.\d*[1-9])|59)\d\d\S*",
    re.IGNORECASE | re.ASCII,
)


class Approval(NamedTuple):
    """What approving one attempt did to its task, and what that means, in sentences."""

    key: Key
    effect: Literal["new", "alternative", "freed", "unchanged"]
    sentences: tuple[str, ...]


def approve(
    workspace: Workspace, run: Run, keys: Sequence[Key], replace: bool = False
) -> tuple[Edit, list[Approval]]:
    """The edit of the workspace's gold. With `replace`, a task's first attempt takes its record's place."""
    gold, approvals = workspace.gold, []
    records: dict[Key, Record] = {}
    for key in keys:
        attempt, own = run.trajectory(key), (gold and gold.key_for(key)) or Key(key.id)
        if own not in records and gold and own in gold.summaries and not replace:
            records[own] = parsed(records_of(gold, [own])[own][-1])
        new = _as_gold(workspace, attempt)
        if own in records:
            approvals.append(_extend(workspace, records[own], new, attempt))
        else:
            records[own] = new | ({} if own.trial is None else {"trial": own.trial})
            approvals.append(Approval(key, "new", tuple(_demanded(workspace, new))))
    changes = []
    for own, record in records.items():
        before = records_of(gold, [own])[own] if gold else ()
        text = restyled(before[-1], record) if before else json_text(record).encode()
        if (after := (*before[:-1], text)) != before:
            changes.append(RecordChange(own, before, after))
    return Edit(
        f"approve {listed([*map(str, keys[:5])])}{' and more' * (len(keys) > 5)} of {run.name}",
        tuple(changes),
    ), approvals


def _as_gold(workspace: Workspace, attempt: Trajectory) -> Record:
    whole = without_own_keys(record_of(attempt))
    record = {name: whole[name] for name in _KEPT if name in whole}
    # The system prompt is the agent's, and no part of the task.
    if turns := [turn for turn in record.pop("turns", ()) if turn["role"] not in ("system", "reasoning")]:
        record["turns"] = turns
    for written, call in zip(_calls(record), attempt.calls, strict=True):
        written["arguments"] = {} if call.arguments is None else written["arguments"]
        written.pop("seconds", None)
        written |= {KEY: {"may_fail": True}} if has_failed(call) else {}
    own = to_trajectory(record)
    itself = paired_attempt(own, own, workspace.knowledge)
    has_change = any(
        one.is_shown_change and n not in itself.failed for n, one in enumerate(itself.gold_effects)
    )
    # With one answer to check, look-ups are free already, and the one that led to a wrong answer is named.
    if not (itself.conversation.is_dialogue or (has_change and not states_answer(itself))):
        return record
    record[KEY] = {"calls": "changes"}
    for written, call in zip(_calls(record), attempt.calls, strict=True):
        if hands_over(call.name) and not has_failed(call):
            # That mark leaves hand-overs out, but an approved one must happen, in any words.
            record[KEY].setdefault("effects", {})[call.name] = "changes"
            texts = (
                pointer(at)
                for at, one in leaves(call.arguments)
                if isinstance(one, str) and is_prose(one, key_of(at))
            )
            written |= {KEY: {"unchecked": places}} if (places := [*texts]) else {}
    return record


def _extend(workspace: Workspace, record: Record, new: Record, attempt: Trajectory) -> Approval:
    accepted = record.get(KEY, {}).get("accepted_attempts", [])
    freed = sorted({name for one in (record, *accepted) for name in _free_fresh_values(one, new)})
    sentences = [f"{listed(freed)} may be anything, since each attempt had a fresh value."] if freed else []
    gold = to_trajectory(record, attempt.id)
    found = diagnose(gold, attempt, workspace.knowledge)
    if found.status == "right" and not found.rests_on_judge:
        return Approval(
            attempt.key, "freed" if freed else "unchanged", (*sentences,) or ("It is right already.",)
        )
    other = {name: new[name] for name in ("turns", "steps", "final_reply", KEY) if name in new}
    record.setdefault(KEY, {})["accepted_attempts"] = [*accepted, deepcopy(other)]
    return Approval(attempt.key, "alternative", (*_demanded(workspace, new), *sentences))


def _free_fresh_values(old: Record, new: Record) -> Iterator[str]:
    """Marks, in both, each argument for which each made up another value. Gives the newly freed names."""
    fresh = _fresh_values(new)
    for (tool, place), calls in _fresh_values(old).items():
        values = [value for _, value, _ in (*calls, *fresh.get((tool, place), ()))]
        if (tool, place) in fresh and len({*values}) == len(values):
            for n, (call, _, name) in enumerate((*calls, *fresh[tool, place])):
                if place not in (unchecked := call.setdefault(KEY, {}).setdefault("unchecked", [])):
                    unchecked.append(place)
                    yield from [name] if n < len(calls) else []


def _fresh_values(record: Record) -> dict[tuple[str, str], list[tuple[Record, str, str]]]:
    """By tool and place: the calls with a value that nothing gave the model, the value, and its name."""
    trajectory = to_trajectory(record, "any")
    sources, found = ValueSources(trajectory), dict[tuple[str, str], list[tuple[Record, str, str]]]()
    for n, (written, call) in enumerate(zip(_calls(record), trajectory.calls, strict=True)):
        for path, value in leaves(call.arguments):
            is_fresh = isinstance(value, str) and len(value) <= 100 and _FRESH.fullmatch(value)
            if is_fresh and not sources.holding(value, n):
                name = f"{argument_name(path)} of {tool_name(call)}"
                found.setdefault((call.name, pointer(path)), []).append((written, value, name))
    return found


def _demanded(workspace: Workspace, record: Record) -> Iterator[str]:
    gold = to_trajectory(record)
    itself = paired_attempt(gold, gold, workspace.knowledge)
    calls = sorted(itself.demanded)
    for n in calls:
        unless = "" if itself.gold_effects[n].effect != "unknown" else ", unless that tool only reads"
        call = gold.calls[n]
        is_hand_over = hands_over(call.name) and call.demands.unchecked
        words = f"{tool_name(call)}, in any words" if is_hand_over else call_with_arguments(call)
        yield f"Demands {words}{unless}."
    if not any(itself.gold_effects[n].is_shown_change for n in calls):
        yield "Demands that nothing be changed."
    if itself.conversation.is_dialogue:
        yield "Demands the facts of its replies wherever the user says the same as here."
    elif states_answer(itself):
        yield f"Demands the facts of the reply “{excerpt(gold.final_reply, _LONGEST_ANSWER)}”"


def _calls(record: Record) -> list[dict[str, Any]]:
    return [call for step in record.get("steps") or () for call in step.get("calls") or ()]
