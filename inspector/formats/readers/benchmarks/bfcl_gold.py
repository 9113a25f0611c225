"""The possible answers of the Berkeley Function Calling Leaderboard, as gold records."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice, product, zip_longest
from typing import Any

from inspector.core import demands
from inspector.core.demands import CallDemands, TaskDemands
from inspector.core.jsontext import pointer
from inspector.formats.fields import Record, ShapeError, as_text, filled, require
from inspector.formats.logs.python_calls import python_calls

EXACT_CALLS = TaskDemands(calls="all", further_calls="none", any_order=True).spelled()

ParameterNames = Callable[[str], list[str]]

_MOST_COMBINATIONS = 256
_LEFT_OUT = ""


def tool_name(name: str) -> str:
    """Most APIs allow no dot in a tool's name, so BFCL hands `math.sum` to the model as `math_sum`."""
    return name.replace(".", "_")


def gold_fields(truth: Any, language: str, requests: list[str], parameters: ParameterNames) -> Record:
    """The `steps` and `demands` for a `ground_truth` of any release. `requests` are the user's turns.

    Where the `language` is `java` or `javascript`, the model passes each argument as source text: `"[1, 2]"`.
    """
    if isinstance(truth, dict):
        truth = [{name: truth[key]} for key, name in _without_numbers(list(truth)).items()]
    require(truth, list, "`ground_truth`")
    if all(isinstance(one, dict) for one in truth):
        calls = [_call(name, arguments, language) for one in truth for name, arguments in one.items()]
        return {"steps": [{"step": 1, "calls": calls}] if calls else [], demands.KEY: EXACT_CALLS}
    if all(isinstance(one, list) for one in truth):
        return _dialogue(truth, requests, parameters)
    if all(python_calls(as_text(one)) for one in truth):
        return {
            "steps": [{"step": 1, "calls": [c for one in truth for c in _python(one, parameters)]}],
            demands.KEY: EXACT_CALLS,
        }
    # The web search and memory tasks accept any of these answers, however the model found it.
    first, *others = map(as_text, truth)
    marks = TaskDemands(calls="example", further_calls="any", accepted_replies=tuple(others)).spelled()
    return {"steps": [], "final_reply": first, demands.KEY: marks}


def _without_numbers(keys: list[str]) -> dict[str, str]:
    """Older releases number a repeated function: `play_1`, `play_2`. Their checker drops one such digit."""
    return {key: re.sub(r"[_ ]\d$" if len(keys) > 1 else "$^", "", key) for key in keys}


def _dialogue(truth: list[list[Any]], requests: list[str], parameters: ParameterNames) -> Record:
    """After each turn, BFCL compares the state, and looks for each gold call's result among the model's."""
    steps: list[Record] = []
    turns = []
    for request, written in zip_longest(requests[: len(truth)], truth):
        if request:
            turns.append({"after_step": len(steps), "role": "user", "text": request})
        calls = (call for text in written for call in _python(text, parameters))
        steps += [{"step": n, "calls": [call]} for n, call in enumerate(calls, len(steps) + 1)]
    return {"steps": steps, demands.KEY: TaskDemands(calls="all").spelled()} | filled(turns=turns or None)


def _python(text: Any, parameters: ParameterNames) -> list[Record]:
    """The gold may pass an argument by position, and only the function's description tells its name."""
    if not (calls := python_calls(as_text(text))):
        raise ShapeError(f"`ground_truth` holds {as_text(text)[:80]!r}, which is no call.")
    records: list[Record] = []
    for call in calls:
        names = (
            {str(n): name for n, name in enumerate(parameters(call.name))} if "0" in call.arguments else {}
        )
        arguments = {names.get(key, key): value for key, value in call.arguments.items()}
        marks = {demands.KEY: CallDemands(unchecked=("/*",)).spelled()} if "0" in arguments else {}
        records.append({"name": tool_name(call.name), "arguments": arguments} | marks)
    return records


def _call(name: str, choices: Any, language: str) -> Record:
    """An argument that strayed among the functions counts as a call, as it does for the checker."""
    marks: Record = {"accepted": {}, "optional_arguments": []}
    arguments = _first_choices(choices, "", marks) if isinstance(choices, dict) else {}
    for key, value in arguments.items() if language else ():
        accepted = marks["accepted"].setdefault(pointer((key,)), [])
        accepted += dict.fromkeys(text for one in [value, *accepted] for text in _source_texts(one, language))
    spelled = CallDemands(loose_text=True, no_other_arguments=True, **marks).spelled()
    return {"name": tool_name(name), "arguments": arguments, demands.KEY: spelled}


def _first_choices(choices: Record, path: str, marks: Record) -> Record:
    """The first accepted value of each key. The others go into the `marks`."""
    chosen = {}
    for key, listed in choices.items():
        where, values = path + pointer((key,)), listed if isinstance(listed, list) else [listed]
        if _LEFT_OUT in values:
            marks["optional_arguments"].append(where)
        best, *others = [value for value in values if value != _LEFT_OUT] or values[:1] or [[]]
        if _has_choices(best):
            best = _first_choices(best, where, marks)
        elif isinstance(best, list):
            best = [
                _first_choices(one, f"{where}/{n}", marks) if _has_choices(one) else one
                for n, one in enumerate(best)
            ]
        chosen[key] = best
        others = list(islice((one for value in others for one in _spelled_out(value)), _MOST_COMBINATIONS))
        # The checker also takes an empty text or list for an argument that may be left out.
        if _LEFT_OUT in values and isinstance(best, str | list):
            others.append(type(best)() if best else [])
        if others:
            marks["accepted"][where] = others
    return chosen


def _source_texts(value: Any, language: str) -> list[str]:
    """The usual ways to write the value in that language."""
    written = json.dumps(value, ensure_ascii=False)
    if language == "javascript":
        quoted = [written, written.replace('"', "'")]
        return [*quoted, *(re.sub(r"""["'](\w+)["']:""", r"\1:", text) for text in quoted)]
    if isinstance(value, list):
        kind, items = "int" if value and type(value[0]) is int else "String", written[1:-1]
        return [f"new {kind}[]{{{items}}}", f"new ArrayList<>(Arrays.asList({items}))"]
    return [written, f"{value}L", f"{value}f"] if type(value) in (int, float) else [written]


def _has_choices(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(inner, list) for inner in value.values())


def _spelled_out(value: Any) -> Iterator[Any]:
    """Each plain value that an object of choices, or a list of such objects, stands for."""
    if _has_choices(value):
        for picked in product(*value.values()):
            yield {key: one for key, one in zip(value, picked, strict=True) if one != _LEFT_OUT}
    elif isinstance(value, list) and any(map(_has_choices, value)):
        yield from map(list, product(*(islice(_spelled_out(one), _MOST_COMBINATIONS) for one in value)))
    else:
        yield value
