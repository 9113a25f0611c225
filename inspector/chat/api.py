"""What the Chat Completions and Responses formats have in common.

Each format's class writes requests, reads replies, and remembers what its endpoint turned out not to accept.
"""

import json
import math
from dataclasses import replace
from typing import Any

from inspector.chat.messages import ChatReply, ToolRequest
from inspector.core.trajectory import ToolSchema

_COMBINATIONS = ("anyOf", "oneOf", "allOf")
_HOLD_SCHEMAS = (*_COMBINATIONS, "items", "prefixItems", "additionalProperties", "not", "if", "then", "else")
_HOLD_NAMED_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions")
# OpenAI refuses all of these at the top of a schema, and Anthropic the combinations.
_REFUSED_AT_THE_TOP = ("$schema", *_COMBINATIONS, "enum", "not")


def read_tool_request(position: int, call_id: Any, function: dict[str, Any]) -> ToolRequest:
    """Some endpoints leave out the id, or give the arguments as an object."""
    arguments = function.get("arguments")
    return ToolRequest(
        str(call_id or f"call{position:05}"),
        str(function.get("name") or ""),
        arguments if isinstance(arguments, str) else json.dumps({} if arguments is None else arguments),
    )


def read_text(content: Any) -> str:
    """The text of a string, or of a list of parts."""
    if isinstance(content, list):
        parts = (part for part in content if isinstance(part, dict))
        return "".join(str(part.get("text") or part.get("refusal") or "") for part in parts)
    return content if isinstance(content, str) else ""


def with_usage(reply: ChatReply, usage: dict[str, Any], inputs: str, outputs: str) -> ChatReply:
    """`inputs` and `outputs` are the API's names for the two counts of tokens."""
    read, written, total = (
        n if type(n := usage.get(k)) is int else None for k in (inputs, outputs, "total_tokens")
    )
    # Gemini and xAI count thinking in the total alone.
    if read is not None and total is not None:
        written = max(written or 0, total - read)
    # With the user's own key, OpenRouter's `cost` is only its fee, and the provider bills the rest.
    upstream = (
        (usage.get("cost_details") or {}).get("upstream_inference_cost") if usage.get("is_byok") else None
    )
    costs = [n for n in (usage.get("cost"), upstream) if isinstance(n, int | float) and 0 <= n < math.inf]
    return replace(reply, input_tokens=read, output_tokens=written, cost=sum(costs) if costs else None)


def function_definition(tool: ToolSchema) -> dict[str, Any]:
    """An MCP tool as model APIs accept it. Its schema is only loosened, and its server still checks calls."""
    schema = _with_array_items(tool.input_schema)
    branches = [one for key in _COMBINATIONS if isinstance(schema.get(key), list) for one in schema[key]]
    properties: dict[str, Any] = {}
    for part in (*branches, schema):
        if isinstance(part, dict) and isinstance(part.get("properties"), dict):
            properties |= part["properties"]
    kept = {key: value for key, value in schema.items() if key not in _REFUSED_AT_THE_TOP}
    return {
        "name": tool.name,
        "description": tool.description,
        "parameters": kept | {"type": "object", "properties": properties},
    }


def _with_array_items(schema: Any) -> Any:
    """The schema with `"items": {}` in each array that has none, for which a request would be refused."""
    if isinstance(schema, list):
        return list(map(_with_array_items, schema))
    if not isinstance(schema, dict):
        return schema
    repaired = dict(schema)
    for key, value in schema.items():
        if key in _HOLD_SCHEMAS:
            repaired[key] = _with_array_items(value)
        elif key in _HOLD_NAMED_SCHEMAS and isinstance(value, dict):
            repaired[key] = {name: _with_array_items(one) for name, one in value.items()}
    kind = schema.get("type")
    if kind == "array" or (isinstance(kind, list) and "array" in kind):
        repaired.setdefault("items", {})
    return repaired
