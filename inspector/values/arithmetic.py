"""Evaluates a parsed arithmetic expression without running any code."""

import ast
import math
import operator
from collections.abc import Callable

_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "round": lambda number, digits=0: round(number, int(digits)),
    **{name: getattr(math, name) for name in "sqrt floor ceil log exp sin cos tan".split()},
}


def evaluate(node: ast.expr, variable: Callable[[str], float | None]) -> float:
    """Works in floats, so that no number can grow without bound. `variable` gives a name's value."""
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.Name(name) if (value := variable(name)) is not None:
            return value
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](evaluate(left, variable), evaluate(right, variable))
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](evaluate(operand, variable))
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            return float(_FUNCTIONS[name](*(evaluate(one, variable) for one in arguments)))
    raise ValueError(f"invalid expression: {ast.unparse(node)} is not arithmetic")
