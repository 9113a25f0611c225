"""Reads YAML into JSON values. `NO`, `007`, `10:30` and dates stay text, unlike in YAML 1.1."""

import json
import re
from typing import Any

import yaml

from inspector.formats.fields import ShapeError
from inspector.formats.limits import MAX_NESTING, TOO_DEEP, LimitError

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,99})(\.\d+([eE][-+]?\d\d?)?)?", re.ASCII)
_MOST_VALUES_A_CHARACTER = 10


class YamlMapping(dict[str, Any]):
    """A mapping that knows its line, and how its numbers were written."""

    line = 1
    written: dict[str, str]


def typed(text: str) -> Any:
    """A value that stands without quotes."""
    if _NUMBER.fullmatch(text):
        return json.loads(text)
    return None if text == "None" else _WORDS.get(text.lower(), text)


def documents(text: str) -> list[Any]:
    """Raises yaml.YAMLError, ShapeError or LimitError."""
    left = _MOST_VALUES_A_CHARACTER * (len(text) + 100)

    def value(node: yaml.Node, depth: int) -> Any:
        nonlocal left
        if depth > MAX_NESTING:
            raise LimitError(TOO_DEEP)
        if (left := left - 1) < 0:
            raise LimitError("its aliases repeat too much. Write the values out.")
        if isinstance(node, yaml.ScalarNode):
            is_plain = node.style is None and not text.startswith("!!str", node.start_mark.index)
            return typed(node.value) if is_plain else node.value
        if isinstance(node, yaml.SequenceNode):
            return [value(one, depth + 1) for one in node.value]
        found = YamlMapping()
        found.line = node.start_mark.line + 1
        found.written = {str(key.value): one.value for key, one in node.value if isinstance(one.value, str)}
        own: dict[str, Any] = {}
        for key, one in node.value:
            inner = value(one, depth + 1)
            if key.value == "<<":
                for merged in reversed(inner) if isinstance(inner, list) else [inner]:
                    found.update(merged if isinstance(merged, dict) else {})
            elif not isinstance(key.value, str) or key.value in own:
                raise ShapeError(f"the key on line {key.start_mark.line + 1} is repeated, or is no text.")
            else:
                own[key.value] = inner
        found.update(own)
        return found

    return [value(node, 0) for node in yaml.compose_all(text, yaml.SafeLoader)]
