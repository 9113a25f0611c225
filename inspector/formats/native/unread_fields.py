"""Finds the fields of a native record that someone meant to be read, but that are not."""

from collections.abc import Iterator, Mapping
from typing import Any

from inspector.core import demands
from inspector.core.frozen_model import FieldError
from inspector.core.trajectory import COORDINATES, Coordinates
from inspector.formats.fields import Record, as_bool

# For each native field, what other tools call it.
RECORD_SYNONYMS = {
    "question": ("query", "instruction"),
    "final_reply": ("final_answer", "final_response", "reply", "response"),
    "passed": ("success", "pass", "resolved", "is_correct"),
    "trial": ("epoch",),
}
CALL_SYNONYMS = {"result": ("output", "observation", "response", "tool_result")}
_ARGUMENTS = ("args", "kwargs", "parameters", "params", "input", "inputs", "tool_input", "argument")
_OWN_OBJECTS = ("result", demands.KEY, *CALL_SYNONYMS["result"])


def unread_fields(record: Record) -> tuple[str, ...]:
    """A sentence about each, for a record that is known to have the native shape."""
    found = [*_misnamed(record, RECORD_SYNONYMS), *_unusable(record, "passed", demands.TaskDemands)]
    if record.get("coordinates") is not None and not coordinates_of(record):
        found.append(f"`coordinates` is none of {', '.join(COORDINATES)}, so it is not read")
    for step in record.get("steps") or ():
        if "calls" not in step:
            found += [_rename(name, "calls") for name, value in step.items() if _holds_objects(value)]
        for call in step.get("calls") or ():
            found += [*_misnamed(call, CALL_SYNONYMS), *_unusable(call, "is_error", demands.CallDemands)]
            if call.get("arguments") is None:
                objects = [
                    n for n, value in call.items() if isinstance(value, dict) and n not in _OWN_OBJECTS
                ]
                names = [name for name in _ARGUMENTS if call.get(name)] or objects
                found += [_rename(name, "arguments") for name in names[:1] if call[name]]
    return tuple(dict.fromkeys(found))


def coordinates_of(record: Record) -> Coordinates | None:
    written = str(record.get("coordinates")).strip().lower().replace("–", "-")
    return next((space for space in COORDINATES if space == written), None)


def hides_evidence(sentence: str) -> bool:
    """Whether a sentence of `unread_fields` is about something that could make an attempt wrong."""
    renamed = (_rename("", native).partition(". ")[2] for native in ("calls", "arguments", "final_reply"))
    return sentence.endswith(tuple(renamed)) or sentence.startswith(f"`{demands.KEY}` is not read")


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _rename(written: str, native: str) -> str:
    return f"`{written[:60]}` is not read. If it stands for `{native}`, rename it"


def _misnamed(holder: Record, synonyms: Mapping[str, tuple[str, ...]]) -> Iterator[str]:
    for native, others in synonyms.items():
        if native not in holder:
            yield from (_rename(other, native) for other in others if holder.get(other) is not None)


def _unusable(
    holder: Record, flag: str, marks: type[demands.TaskDemands | demands.CallDemands]
) -> Iterator[str]:
    if holder.get(flag) is not None and as_bool(holder[flag]) is None:
        yield f"`{flag}` is neither true nor false, so it is not read"
    if holder.get(demands.KEY) is not None:
        try:
            marks.read(holder[demands.KEY])
        except FieldError as error:
            place = ".".join(map(str, (demands.KEY, *error.path)))
            yield f"`{demands.KEY}` is not read, because of `{place[:80]}`: {error.message.lower()}"
