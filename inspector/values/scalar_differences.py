"""Tells how two single values of an argument differ: numbers, truth values, strings, or a shape's parts."""

import json
import math
import re
from decimal import Decimal
from typing import Any

from inspector.core.jsontext import Path, key_of, plain_keys
from inspector.core.settings import RESULT_COUNT_KEYS, Tolerance
from inspector.core.text.patterns import lazy_pattern
from inspector.values.equal_values import exact_number
from inspector.values.geometry import Shape, distance, overlap
from inspector.values.leeway import Leeway
from inspector.values.reasons import Comparison, Reason, other_value
from inspector.values.string_differences import compare_strings, is_often_picked
from inspector.values.terms import is_english, terms_of

_TYPE_NAMES = {dict: "object", list: "list", str: "string", bool: "boolean", type(None): "null"}
_LOOSE = lazy_pattern(r"[ ,./\-_*^]")
_IDENTIFIER_KEY = lazy_pattern(
    r"(^id|[^aiou]id|ids|number|code|isbn|^ean|^upc|gtin|sku|zip|phone|account|^ts)$"
)
# Such a number is worked out from others, so it is fixed although no text holds it.
_WORKED_OUT_KEY = lazy_pattern(r"amount|price|total|cost|quantity|qty|balance|cents|value|numbers|^[abxy]$")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
NEAR_POINT = 25
_NEAR_OVERLAP = 0.7
_NEAR_KM = 1.0
_STYLING = ("thickness", "line_width", "font_size", "font_scale", "color", "opacity", "blur_strength")
_MINOR_KEYS = (*RESULT_COUNT_KEYS, *_STYLING, "bold", "italic", "filled")
_NEAR_EDGE = 5
_LONGEST_REQUEST = 2000


def compare_shapes(gold: Shape | None, model: Shape | None, tolerance: Tolerance) -> Comparison | None:
    """Near shapes are the same only by a tolerance that the user has set."""
    if gold is None or model is None or gold.kind != model.kind or gold.code != model.code:
        return None
    apart = distance(gold, model)
    if gold.kind in ("point", "drag"):
        is_near, setting, detail = apart <= NEAR_POINT, None, f"{apart:,.4g} apart"
    elif gold.kind == "place":
        far = f"{apart * 1000:.0f} m" if apart < 1 else f"{apart:,.{int(apart < 100)}f} km"
        setting, detail = tolerance.place_km, f"{far} apart"
        is_near = apart <= (_NEAR_KM if setting is None else setting)
    else:
        shared = overlap(gold, model)
        detail = f"{int(shared * 100 + 1e-9)}% overlap" if shared else "no overlap"
        setting = tolerance.box_overlap
        is_near = shared >= (_NEAR_OVERLAP if setting is None else setting)
        # A few pixels take most of a small box's overlap.
        edges = (abs(a - b) for a, b in zip(gold.bounds, model.bounds, strict=True))
        if not is_near and setting is None and gold.space == "pixels":
            is_near = max(edges) <= _NEAR_EDGE
    near = Reason.NEAR if setting is None else Reason.MARKED
    elsewhere = Reason.OTHER_PLACE if gold.kind == "place" else Reason.ELSEWHERE
    return Comparison("number", near if is_near else elsewhere, detail)


def compare_scalars(
    gold: Any, model: Any, path: Path, shape: Comparison | None, tolerance: Tolerance, leeway: Leeway
) -> Comparison:
    """`shape` compares the shapes that the values are part of."""
    key, ours, theirs = key_of(path), exact_number(gold), exact_number(model)
    has_text = isinstance(gold, str) or isinstance(model, str)
    both_texts = isinstance(gold, str) and isinstance(model, str)
    if both_texts and leeway.demands.loose_text:
        if _loose(gold) == _loose(model):
            return Comparison("cosmetic", Reason.MARKED, "letter case, spacing or punctuation")
        return Comparison("text", Reason.NOT_ACCEPTED)
    if ours is not None and theirs is not None:
        if ours == theirs and has_text:
            return Comparison("cosmetic", Reason.SPELLING if both_texts else Reason.OTHER_TYPE)
        is_float = isinstance(gold, float) and isinstance(model, float)
        if ours == theirs or (is_float and math.isclose(gold, model, rel_tol=5e-16)):
            return Comparison("cosmetic", Reason.EQUAL, "the same number")
        is_identifier = both_texts or _IDENTIFIER_KEY.search(key) is not None
        return shape or _numbers(ours, theirs, key, is_identifier, tolerance, leeway)
    if shape:
        return shape
    if both_texts:
        return compare_strings(gold, model, key, leeway)
    if isinstance(gold, bool) and isinstance(model, bool):
        words = re.findall(
            r"[A-Z]?[a-z]{3,}", next((part for part in path[::-1] if isinstance(part, str)), "")
        )
        is_given = any(leeway.user_gave(word) or leeway.user_gave(word.removesuffix("d")) for word in words)
        if minor := _minor(key, is_given, tolerance, leeway):
            return Comparison("text", minor, "styling")
        # A request in another language has no word of the key.
        is_hidden = not leeway.shows_sources or not is_english(leeway.request)
        return other_value(is_given or (is_hidden and not is_often_picked(key)), "the opposite")
    if _is_other_type(gold, model):
        return Comparison("type" if [gold] == model or [model] == gold else "cosmetic", Reason.OTHER_TYPE)
    was, now = (_TYPE_NAMES.get(type(value), "number") for value in (gold, model))
    # A name may stand for a number, and one structure for another.
    is_plain = not has_text and not any(one is None or isinstance(one, dict | list) for one in (gold, model))
    reason = (
        Reason.OTHER_VALUE
        if is_plain or not (leeway.has_worked or None in (gold, model))
        else Reason.REWORDED
    )
    return Comparison("number" if was == now else "type", reason, f"{was} became {now}")


def _numbers(
    gold: Decimal, model: Decimal, key: str, is_identifier: bool, tolerance: Tolerance, leeway: Leeway
) -> Comparison:
    detail = "the opposite sign" if gold == -model else f"off by {float(model - gold):+,.6g}"
    if is_identifier or abs(gold) >= 10**9:
        detail = "another identifier"
    elif _is_rounded(gold, model):
        return Comparison("number", Reason.NEAR, "rounded")
    spelt = _NUMBER_WORDS[int(gold)] if gold in range(len(_NUMBER_WORDS)) else ""
    is_given = leeway.user_gave(f"{gold:f}") or leeway.user_gave(spelt)
    if gold != -model and (minor := _minor(key, is_given, tolerance, leeway)):
        return Comparison("number", minor, "paging or styling")
    is_fixed = is_given or gold == -model or not leeway.request or bool(_WORKED_OUT_KEY.search(key))
    if not is_fixed and not is_often_picked(key):
        is_fixed = is_identifier or leeway.is_fixed(f"{gold:f}")
        is_fixed = is_fixed or (
            _is_converted(gold, leeway.request) and not _is_converted(model, leeway.request)
        )
    return other_value(is_fixed, detail, "number")


def _is_converted(number: Decimal, request: str) -> bool:
    """Whether the request has the number with a scale or in another unit: `$1.2k`, `10 minutes` for 600."""
    figures = (one for one in terms_of(request[:_LONGEST_REQUEST]) if one.qualifier)
    return any(
        number in (value, value * 60, value * 100, value * 1000, value * 3600, value / 100)
        for value in (one.meaning for one in figures)
        if isinstance(value, Decimal)
    )


def _minor(key: str, is_given: bool, tolerance: Tolerance, leeway: Leeway) -> Reason | None:
    """For a value that only pages or styles: by the user's own settings, or by a guess at its key."""
    minor = _MINOR_KEYS if tolerance.minor_numbers is None else tolerance.minor_numbers
    if key not in plain_keys(minor) or leeway.demands.no_other_arguments:
        return None
    if tolerance.minor_numbers is not None:
        return Reason.MARKED
    return None if is_given else Reason.FREE_CHOICE


def _is_rounded(gold: Decimal, model: Decimal) -> bool:
    """Whether one is the other rounded to two decimals or more."""
    coarse, fine = sorted((gold, model), key=lambda number: -int(number.as_tuple().exponent))
    exponent = int(coarse.as_tuple().exponent)
    return exponent <= -2 and abs(fine - coarse) <= Decimal(1).scaleb(exponent) / 2


def _is_other_type(gold: Any, model: Any) -> bool:
    """Whether one is the other as JSON text, or as the only item of a list."""
    if [gold] == model or [model] == gold:
        return True
    text, value = (gold, model) if isinstance(gold, str) else (model, gold)
    try:
        return isinstance(text, str) and json.loads(text.lower() if type(value) is bool else text) == value
    except (ValueError, RecursionError):
        return False


def _loose(text: str) -> str:
    return _LOOSE.sub("", text).lower().replace("'", '"')
