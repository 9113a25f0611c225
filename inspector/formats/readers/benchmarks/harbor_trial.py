"""Reads the task and the outcome of a Harbor trial from its `result.json`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from inspector.core.trajectory import Key
from inspector.formats.fields import Record, amount_at, filled, first, text_at
from inspector.formats.logs.items import SourceFile

RESULT, TRAJECTORY = "result.json", "agent/trajectory.json"

_OWN_ENDS = ("AgentTimeoutError", "ContextLengthExceededError", "OutputLengthExceededError")
# Harbor runs the verifier even after the provider failed.
_PROVIDER = re.compile(r"Api|API|RateLimit|Authentication|ModelNotFound|Cancelled")


def is_result(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() >= {"task_name", "trial_name"}


def result_in(folder: Path, origin: SourceFile) -> Record | None:
    value = next(origin.values_of(folder / RESULT, folder), None)
    return value if is_result(value) else None


def with_trial(record: Record, folder: Path, origin: SourceFile) -> Record:
    """The record under its task's name and with its outcome, if the folder is a trial's."""
    if not (result := result_in(folder, origin)):
        return record
    key = Key(text_at(result, "task_name"), text_at(result, "trial_name").rpartition("__")[2] or None)
    origin.former_keys |= {Key(old): key for old in (text_at(record, "id"), origin.within.as_posix())}
    rewards, error = first(result.get("verifier_result"), "rewards"), result.get("exception_info")
    names = [*rewards] if isinstance(rewards, dict) and len(rewards) == 1 else ["reward"]
    reward, kind = amount_at(rewards, *names), text_at(error, "exception_type")
    passed = (False if kind in _OWN_ENDS else None) if reward is None else reward >= 1
    ending = f"{kind}: {text_at(error, 'exception_message')}" if kind else ""
    is_lost = (not rewards and passed is None) or (not passed and _PROVIDER.search(kind))
    output = replace(origin, path=folder / RESULT).text_beside("verifier/test-stdout.txt")
    said = "\n".join(filter(None, [ending, output])) if not passed and not is_lost else ""
    return record | filled(
        id=key.id,
        trial=key.trial,
        passed=None if is_lost else passed,
        harness_error=ending if is_lost else "",
        verification=filled(output=said),
        rewards=rewards,
    )
