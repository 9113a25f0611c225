"""Arithmetic, statistics, units and distances."""

import ast
import math
import statistics
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, Field

from inspector.toolbox.folder import Folder
from inspector.values.arithmetic import evaluate

_UNITS: tuple[dict[str, float], ...] = (
    {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1000, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"g": 1, "kg": 1000, "oz": 28.349523125, "lb": 453.59237},
    {"m2": 1, "ha": 10_000, "km2": 1e6, "ft2": 0.09290304, "acre": 4046.8564224},
    {"kj": 1, "kcal": 4.184},
)
_EARTH_RADIUS_KM = 6371.0088


class Place(BaseModel):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)


def calculate(_: Folder, expression: Annotated[str, Field(max_length=1000)]) -> str:
    """Evaluate arithmetic to 12 digits: + - * / // % ** and abs, min, max, round, sqrt, floor, ceil, log,
    exp, sin, cos, tan, pi."""
    try:
        return str(_tidy(evaluate(ast.parse(expression.strip(), mode="eval").body, {"pi": math.pi}.get)))
    except (SyntaxError, TypeError, RecursionError, MemoryError):
        raise ValueError(f"invalid expression: {expression}") from None


def summarize(_: Folder, numbers: Annotated[list[float], Field(min_length=1)]) -> dict[str, Any]:
    """Give the sum, mean, median, least and greatest of some numbers."""
    ways: dict[str, Callable[[list[float]], float]] = {"sum": math.fsum, "mean": statistics.fmean}
    ways |= {"median": statistics.median, "min": min, "max": max}
    return {name: _tidy(way(numbers)) for name, way in ways.items()}


def convert(_: Folder, value: float, from_unit: str, to_unit: str) -> str:
    """Convert to 6 digits among mm cm m km in ft mi; g kg oz lb; m2 ha km2 ft2 acre; kj kcal."""
    source, target = from_unit.strip().lower(), to_unit.strip().lower()
    for units in _UNITS:
        if source in units and target in units:
            return str(_tidy(value * units[source] / units[target], 6))
    raise ValueError(f"cannot convert {from_unit} to {to_unit}")


def distance(_: Folder, origin: Place, destination: Place) -> dict[str, Any]:
    """Give the great-circle distance between two places."""
    a, b = math.radians(origin.latitude), math.radians(destination.latitude)
    across = math.radians(destination.longitude - origin.longitude)
    haversine = math.sin((b - a) / 2) ** 2 + math.cos(a) * math.cos(b) * math.sin(across / 2) ** 2
    return {"km": round(2 * _EARTH_RADIUS_KM * math.asin(min(1, math.sqrt(haversine))), 1)}


def _tidy(number: float, digits: int = 12) -> float:
    if not math.isfinite(number):
        raise ValueError("the result is not a finite number")
    rounded = float(f"{number:.{digits}g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded


READING = (calculate, summarize, convert, distance)
WRITING = ()
