"""Tells how two single values of an argument differ: numbers, truth values, strings, or a shape's parts."""

import math
import re
from decimal import Decimal
from typing import Any, NamedTuple

from inspector.core.jsontext import Path, key_of
from inspector.core.settings import Tolerance
from inspector.values.equal_values import exact_number
from inspector.values.geometry import Shape, distance, overlap
from inspector.values.leeway import Leeway
from inspector.values.string_differences import StringDifference, compare_strings, is_prose

_TYPE_NAMES = {dict: "object", list: "list", str: "string", bool: "boolean", type(None): "null"}
_LOOSE = re.compile(r"[ ,./\-_*^]")


class Nearness(NamedTuple):
    """Whether two shapes are within the settings' tolerance, and how far apart they are in words."""

    near: bool
    note: str


def nearness(gold: Shape | None, model: Shape | None, tolerance: Tolerance) -> Nearness | None:
    if gold is None or model is None or gold.kind != model.kind:
        return None
    if gold.kind == "point":
        return Nearness(False, f"points {distance(gold, model):,.4g} apart")
    if gold.kind == "place":
        km = distance(gold, model)
        apart = f"{km * 1000:.0f} m" if km < 1 else f"{km:,.1f} km" if km < 100 else f"{km:,.0f} km"
        return Nearness(km <= tolerance.place_km, f"places {apart} apart")
    shared = overlap(gold, model)
    noun = "boxes" if gold.kind == "box" else "circles"
    return Nearness(shared >= tolerance.box_overlap, f"{noun} overlap {int(shared * 100 + 1e-9)}%")


def compare_scalars(
    gold: Any, model: Any, path: Path, shape: Nearness | None, minor: bool, leeway: Leeway
) -> StringDifference:
    """`shape` tells of the shapes that the values are part of. `minor` values only page or style."""
    ours, theirs = exact_number(gold), exact_number(model)
    both_strings = isinstance(gold, str) and isinstance(model, str)
    # As two strings, 1.10 and 1.1 can be different versions.
    if ours is not None and theirs is not None and not (both_strings and "version" in key_of(path)):
        return _numbers(ours, theirs, shape, minor)
    if both_strings and shape:
        if gold.replace(" ", "") == model.replace(" ", ""):
            return StringDifference("cosmetic", False, "spacing")
        return StringDifference("number", not shape.near, shape.note)
    if both_strings:
        return _strings(gold, model, path, leeway)
    if isinstance(gold, bool) and isinstance(model, bool):
        return StringDifference("text", not minor, "styling" if minor else "the opposite")
    is_spelt = {type(gold), type(model)} == {bool, str} and str(gold).lower() == str(model).lower()
    if is_spelt and not leeway.demands.no_other_arguments:
        return StringDifference("cosmetic", False, "the same truth value")
    if shape:
        return StringDifference("type", not shape.near, shape.note)
    was, now = (_TYPE_NAMES.get(type(value), "number") for value in (gold, model))
    return StringDifference("number" if was == now else "type", True, f"{was} became {now}")


def _numbers(gold: Decimal, model: Decimal, shape: Nearness | None, minor: bool) -> StringDifference:
    is_fraction = gold != gold.to_integral_value() or model != model.to_integral_value()
    if gold == model or (is_fraction and math.isclose(gold, model, rel_tol=1e-14)):
        return StringDifference("cosmetic", False, "the same number")
    other_sign = gold != 0 != model and (gold < 0) != (model < 0)
    if shape and not (shape.near and gold == -model):
        return StringDifference("number", not shape.near, shape.note)
    if minor and not other_sign:
        return StringDifference("number", False, "paging or styling")
    note = "the opposite sign" if gold == -model else f"off by {float(model - gold):+,.6g}"
    return StringDifference("number", True, note)


def _strings(gold: str, model: str, path: Path, leeway: Leeway) -> StringDifference:
    key = key_of(path)
    if leeway.demands.loose_text and _loose(gold) == _loose(model):
        return StringDifference("cosmetic", False, "letter case, spacing or punctuation")
    found = compare_strings(gold, model, key, leeway.question)
    if leeway.demands.loose_text:
        return StringDifference(
            "text" if found.kind == "cosmetic" else found.kind, True, "not an accepted text"
        )
    # A change stores a short value as it is spelt, so "economy" and "basic economy" are two values.
    is_stored = leeway.effect == "changes" and found.note == "reworded" and not is_prose(gold, key)
    if found.doubtful and (is_stored or "enum" in leeway.schema_at(path)):
        return StringDifference("text", True, "another value")
    return found


def _loose(text: str) -> str:
    return _LOOSE.sub("", text).lower().replace("'", '"')
