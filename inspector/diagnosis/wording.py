"""Puts calls and values into the words of a diagnosis's messages."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any

from inspector.core.jsontext import Path, compact
from inspector.core.text.credentials import Masker, redacted
from inspector.core.text.embedded_images import fold_images
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Call, Trajectory, label, short_name
from inspector.diagnosis.questions import Evidence
from inspector.facts.targets import target_of
from inspector.values.differences import Difference
from inspector.values.reasons import Reason

_LONGEST_VALUE = 80
_LONGEST_ARGUMENT = 60
_LONGEST_ERROR = 160
_LONGEST_SECRET = 400
_LONGEST_EVIDENCE = 2000
_CONTEXT = 25
_MOST_ARGUMENTS = 4
_MOST_LISTED = 3


def shown(value: Any, limit: int = _LONGEST_VALUE) -> str:
    """A value on one line. A string has quotation marks unless it is one word."""
    if not isinstance(value, str):
        return excerpt(json.dumps(value, ensure_ascii=False), limit)
    is_one_word = len(value.split(maxsplit=1)) == 1 and value == value.strip()
    return excerpt(value, limit) if is_one_word else f"“{excerpt(value, limit)}”"


def excerpt(text: str, limit: int) -> str:
    """The start of a text on one line. Secrets go first, because half of one would not be recognised."""
    return one_line(redacted(text[: limit + _LONGEST_SECRET]), limit)


def both_shown(gold: Any, model: Any) -> tuple[str, str]:
    """Two long texts are shown around their first difference, and two types with their JSON spelling."""
    # Two different secrets get two different masks.
    gold, model = Masker([gold, model], environment=False, numbered=True).within([gold, model])
    if isinstance(gold, str) and isinstance(model, str) and max(len(gold), len(model)) > _LONGEST_VALUE:
        start = sum(takewhile(bool, map(str.__eq__, gold, model)))
        earliest = max(0, start - 2 * _CONTEXT)
        cut = gold.rfind(" ", earliest, max(0, start - _CONTEXT)) + 1 or earliest
        if cut:
            return shown(f"…{gold[cut:]}"), shown(f"…{model[cut:]}")
    return shown(gold), shown(model)


def argument_name(path: Path) -> str:
    """`flights[1].date`, or `the arguments` for the whole."""
    name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")
    return one_line(name, _LONGEST_VALUE) or "the arguments"


def last_key(path: Path) -> str:
    return one_line(next((part for part in reversed(path) if isinstance(part, str)), "arguments"), 40)


def tool_name(call: Call) -> str:
    return one_line(short_name(call.name), _LONGEST_VALUE)


def call_place(trajectory: Trajectory, index: int) -> str:
    return f"call {label(trajectory, index)}"


def call_named(trajectory: Trajectory, index: int) -> str:
    """`call 5 (cancel_order)`."""
    call = trajectory.calls[index]
    return f"{call_place(trajectory, index)} ({'the user’s ' if call.by_user else ''}{tool_name(call)})"


def call_with_arguments(call: Call) -> str:
    """`cancel_order with order_id W17, reason “too late”`."""
    if not call.arguments or not isinstance(call.arguments, dict):
        return f"{tool_name(call)} with {shown(call.arguments)}" if call.arguments else tool_name(call)
    items = list(call.arguments.items())
    told = [f"{one_line(key, 40)} {_briefly(value)}" for key, value in items[:_MOST_ARGUMENTS]]
    return f"{tool_name(call)} with {', '.join(told)}{', …' if len(items) > _MOST_ARGUMENTS else ''}"


def _briefly(value: Any) -> str:
    """A list of records is shown without their keys: `[(HAT056, 2024-05-25), (HAT138, 2024-05-25)]`."""
    if not (value and isinstance(value, list) and all(isinstance(item, dict) for item in value)):
        return shown(value, _LONGEST_ARGUMENT)
    records = (
        ", ".join(shown(part, _LONGEST_ARGUMENT) for part in item.values())
        for item in value[:_MOST_ARGUMENTS]
    )
    return excerpt(
        f"[({'), ('.join(records)}){', …' if len(value) > _MOST_ARGUMENTS else ''}]", 2 * _LONGEST_ARGUMENT
    )


def call_on_target(call: Call) -> str:
    """`cancel_order on W17`, or with its arguments if it names no target."""
    target = target_of(call)
    return f"{tool_name(call)} on {shown(target)}" if target else call_with_arguments(call)


def failure(call: Call) -> str:
    """`failed with “no such order”`."""
    error = " ".join((call.result or "")[:1000].split())
    return f"failed with “{excerpt(error, _LONGEST_ERROR)}”" if error else "failed"


def difference_clause(one: Difference) -> str:
    """`cabin is economy, where the gold has business`."""
    gold, model = both_shown(one.gold, one.model)
    name = argument_name(one.model_path if one.model_path is not None else one.path)
    is_item = bool(one.path) and isinstance(one.path[-1], int)
    if one.reason is Reason.UNRECORDED:
        return f"the log does not record {name}, where the gold has {gold}"
    if one.model_path is None:
        return (
            f"{argument_name(one.path[:-1])} lacks {gold}"
            if is_item
            else f"{name} is left out, where the gold has {gold}"
        )
    if one.gold_path is None:
        if is_item:
            return f"{argument_name(one.path[:-1])} also holds {model}, which the gold does not"
        return f"{name} is {model}, where the gold passes no such argument"
    if one.kind == "renamed":
        return f"{model} is passed as {name}, where the gold passes it as {argument_name(one.path)}"
    if one.gold == "":
        return f"{name} is {model}, where the gold leaves it empty"
    if isinstance(one.model, str) and not isinstance(one.gold, str | None):
        return f"{name} is the text “{excerpt(one.model, _LONGEST_VALUE)}”, where the gold has {gold}"
    if one.expected is not None:
        expected = shown(one.expected)
        return f"{name} is {model}, where the gold has {expected} once it uses the model's names and ids"
    return f"{name} is {model}, where the gold has {gold}"


def listed(texts: Sequence[str]) -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    if len(texts) > _MOST_LISTED + 1:
        texts = [*texts[:_MOST_LISTED], f"{len(texts) - _MOST_LISTED:,} more"]
    return " and ".join(filter(None, (", ".join(texts[:-1]), *texts[-1:])))


def capitalised(clause: str) -> str:
    return clause[:1].upper() + clause[1:]


def ended(text: str) -> str:
    """The text with a full stop, unless it ends a sentence already."""
    return text if text.rstrip("”\"'").endswith((".", "!", "?", "。")) or text.endswith("…”") else f"{text}."


class MaskedEvidence:
    """Labelled texts or JSON values, without secrets. Those that are None or empty are left out.

    Most questions are never shown, so the secrets are looked for only when the evidence is read.
    """

    def __init__(self, items: Iterable[tuple[str, Any]]) -> None:
        texts = (
            (label, fold_images(one if isinstance(one, str) else compact(one)))
            for label, one in items
            if one is not None
        )
        self._starts = [(label, text[: 2 * _LONGEST_EVIDENCE], len(text)) for label, text in texts if text]

    def __iter__(self) -> Iterator[Evidence]:
        # Different secrets get different masks, so that whoever answers can see that they differ.
        mask = Masker((start for _, start, _ in self._starts), environment=False, numbered=True)
        for name, start, length in self._starts:
            cut = f"… (cut from {length:,} characters)" if length > _LONGEST_EVIDENCE else ""
            yield Evidence(name, mask(start)[:_LONGEST_EVIDENCE] + cut)
