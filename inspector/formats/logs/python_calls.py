"""Reads calls that a model or a benchmark wrote as Python, such as `[area(radius=5), log("done")]`."""

import ast
import warnings
from typing import Any

from inspector.formats.logs.messages import LoggedCall

_LONGEST = 200_000


def python_calls(text: str) -> list[LoggedCall]:
    """The calls, or none if the text is anything else. Nothing is run. Unnamed arguments are `0`, `1`…"""
    source = text.strip("`\n ")
    if "(" not in source or len(source) > _LONGEST:
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            root = ast.parse(source, mode="eval").body
        nodes = root.elts if isinstance(root, ast.List | ast.Tuple) else [root]
        calls = [_call(node) for node in nodes if isinstance(node, ast.Call)]
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return []
    return calls if len(calls) == len(nodes) else []


def _call(node: ast.Call) -> LoggedCall:
    unnamed = {str(n): _value(one) for n, one in enumerate(node.args)}
    return LoggedCall(
        "", ast.unparse(node.func), unnamed | {k.arg or "**": _value(k.value) for k in node.keywords}
    )


def _value(node: ast.expr) -> Any:
    """A JSON value; an expression that is none stays as its text."""
    match node:
        case ast.Constant(value=str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_value(item) for item in items]
        case ast.Dict(keys=keys, values=values):
            return {str(_value(key)): _value(one) for key, one in zip(keys, values, strict=True) if key}
    return ast.unparse(node)
