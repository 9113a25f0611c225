"""Reads expected calls in the forms that people type: `search(q="tea"); pay`, JSON, or YAML's lists."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from inspector.core import demands
from inspector.formats.fields import Record, ShapeError, as_text, decoded
from inspector.formats.logs.python_calls import python_calls
from inspector.formats.readers.cases.columns import meanings, plain
from inspector.formats.readers.cases.yaml_values import documents, typed

NO_CALLS = re.compile(r"none|no( tools?| calls?| tool calls?)?|n/?a|[-–—]|\[\s*\]", re.IGNORECASE)
_QUOTED = r"""(?<!\w)"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'"""
_BETWEEN_CALLS = r"[,;|\n→>]|[-=]>|\sthen\s"
_CALL = re.compile(r"(?:\d+[.)]\s*|[-*•]\s+)?`?([\w./:-]*\w)\s*(?:\((.*)\)|:?\s*(\{.*\}))?`?", re.DOTALL)
_ARGUMENT = re.compile(r"""["']?([\w.-]+)["']?\s*[=:]\s*(.*)""", re.DOTALL)


def steps_in(written: Any) -> list[list[Record]]:
    """Each call is a step, but those in an inner list or under `calls` are one. Absent arguments are None."""
    if isinstance(written := decoded(written), str):
        text = _with_straight_quotes(written.strip())
        if NO_CALLS.fullmatch(text):
            return []
        text = text[1:-1] if text.startswith("[") and text.endswith("]") else text
        return [[_typed_call(piece)] for piece in pieces(text, _BETWEEN_CALLS)]
    if isinstance(written, dict):
        return [_together(written["calls"])] if "calls" in written else [[_listed_call(written)]]
    if not isinstance(written, list | None):
        raise ShapeError(f"`{as_text(written)}` is no call.")
    return [
        step
        for one in written or ()
        for step in ([_together(one)] if isinstance(one, list) else steps_in(one))
    ]


def arguments_in(written: Any) -> Any:
    """An object, or a list of them, from JSON or from `city=Paris, days=2`."""
    if not isinstance(written := decoded(written), str):
        return written
    text = _with_straight_quotes(written.strip())
    if text.startswith(("{", "[")):
        return _value(text)
    found = [_ARGUMENT.fullmatch(piece) for piece in pieces(text, r"[,;\n]")]
    if not all(found):
        raise ShapeError(
            f"write each argument in `{text[:80]}` as name=value, and quote a text with a comma."
        )
    return {one[1]: _value(one[2]) for one in found if one}


def pieces(text: str, separator: str) -> Iterator[str]:
    """Splits outside quotes and brackets."""
    depth = start = 0
    for token in re.finditer(rf"{_QUOTED}|([(\[{{])|([)\]}}])|({separator})", text):
        depth += bool(token[1]) - bool(token[2] and depth)
        if token[3] and not depth:
            yield from filter(None, [text[start : token.start()].strip()])
            start = token.end()
    yield from filter(None, [text[start:].strip()])


def _together(written: Any) -> list[Record]:
    return [call for step in steps_in(written) for call in step]


def _typed_call(text: str) -> Record:
    if text[0] in "{'\"":
        value = _value(text)
        return (
            _listed_call(value)
            if isinstance(value, dict)
            else _typed_call(as_text(value).strip("'\" ") or "?")
        )
    if not (found := _CALL.fullmatch(text)):
        raise ShapeError(f'`{text[:80]}` is no call. Write name, or name(argument="value").')
    written = found[2] if found[3] is None else found[3]
    return {"name": found[1], "arguments": arguments_in(written)}


def _listed_call(written: Record) -> Record:
    if isinstance(written.get("function"), dict):
        return _listed_call(written["function"])
    own = {plain(key): value for key, value in written.items()}
    name = next(
        (own[key] for key in ("name", "tool", "toolname", "function", "functionname") if key in own), None
    )
    if name is None and len(written) == 1:
        [(name, arguments)] = written.items()
        return {"name": name, "arguments": arguments_in(arguments)}
    if not name or not isinstance(name, str):
        raise ShapeError("a call has no `name`.")
    key = meanings(own).get("arguments") or next(
        (k for k in ("input", "inputparameters", "with") if k in own), ""
    )
    call = {"name": name.strip(), "arguments": arguments_in(own.get(key))}
    return call | {key: own[key] for key in ("result", demands.KEY) if key in own}


def _value(text: str) -> Any:
    if text.startswith(("'", '"')):
        literal = re.fullmatch(_QUOTED, text) and python_calls(f"f({text})")
        return literal[0].arguments["0"] if literal else text.strip(text[0])
    if not text.startswith(("{", "[")):
        return typed(text)
    try:
        return documents(text)[0]
    except yaml.YAMLError:
        raise ShapeError(f"`{text[:80]}` is no valid list or object.") from None


def _with_straight_quotes(text: str) -> str:
    """Word processors curl the quotes that one types. Inside straight ones, they are meant."""
    return re.sub(rf"{_QUOTED}|[“„]([^”“]*)[”“]|‘(.*?)’(?!\w)", _straightened, text)


def _straightened(quoted: re.Match[str]) -> str:
    return quoted[0] if quoted.lastindex is None else json.dumps(quoted[quoted.lastindex], ensure_ascii=False)
