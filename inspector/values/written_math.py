"""Reads the numbers and formulas of a short answer, written in LaTeX or plainly, and compares two."""

import ast
import math
import re
import unicodedata
from typing import NamedTuple

from inspector.core.text.patterns import lazy_pattern
from inspector.values.arithmetic import evaluate
from inspector.values.equal_values import same_arithmetic

_TOLERANCE = 1e-6
_LONGEST = 200
_STYLED = lazy_pattern(r"\\(?:text(?:bf|it|rm)?|math(?:rm|bf|it)|mbox)\s*\{([^{}]*)\}")
_PLAIN_SIGNS = (
    (r"\^\s*(\\circ|\{\s*\\circ\s*\})|\\degree\b", "°"),
    (r"\\(?:left|right|displaystyle)\b|\\[!()\[\]]|\\?\$|(?<![\dxyz])\*\*|\*\*(?![\d(-])", ""),
    (r"\\[ ,;:]|~|\\q?quad\b", " "),
    (r"\\[dt]frac", r"\\frac"),
    (r"\\times|\\cdot|[×·]", "*"),
    (r"\\div|[÷⁄]", "/"),
    (r"\\pi(?![a-z])", "π"),
    (r"\\%", "%"),
    (r"\{,\}", ","),
    ("[−–]", "-"),
)
_GROUP = r"\s*(?:\{([^{}]*)\}|(\w))"
_COMMANDS = (
    (lazy_pattern(rf"\\frac{_GROUP}{_GROUP}"), r"((\1\2)/(\3\4))"),
    (lazy_pattern(r"\\sqrt\s*\[(\d+)\]\s*\{([^{}]*)\}"), r"((\2)^(1/\1))"),
    (lazy_pattern(rf"\\sqrt{_GROUP}"), r"(sqrt(\1\2))"),
    (lazy_pattern(r"√\s*(?:\{([^{}]*)\}|\(([^()]*)\)|([\d.]+))"), r"(sqrt(\1\2\3))"),
    (lazy_pattern(r"\^\s*\{([^{}]*)\}"), r"^(\1)"),
)
_MIXED = lazy_pattern(r"(?<![\w.^/])(\d+)(?:\s*\\frac\{(\d+)\}\{(\d+)\}| (\d+)/(\d+))")
_PRODUCT = lazy_pattern(r"(?<=[\d)π])\s*(?=[(π]|(?!e[-+]?\d)[a-z])|(?<=[)π])\s*(?=\d)")
# A lone letter after a number is a variable, unless it stands apart and is one of these units.
_UNIT = lazy_pattern(
    r"(?<=[\d)}π])(?:\s*(%|°[CF]?|(?:[^\W\d_π]{2,}|(?<= )[mgslLNVAJWK])(?: [^\W\d_]{2,})?"
    r"(?:\^?\{?[23]\}?)?(?:/[a-z]+(?:\^?2)?)?))$"
)
_NO_UNIT = lazy_pattern(
    r"\b(or|and|to|not|more|less|fewer|max|min|pi|sqrt|half|halves|(third|quarter|fourth|tenth|dozen|ten)s?"
    r"|(hundred|thousand|[mb]illion)(th)?s?|squared|cubed)\b|[万亿千百]|^[a-z]?[xyz]+$"
)


class Quantity(NamedTuple):
    """A number with its unit, and the count of its decimals if it is written with some."""

    value: float
    unit: str = ""
    decimals: int = 0


def plain(text: str) -> str:
    """The text without the marks that only style it, and without a closing full stop."""
    text = text.replace("²", "^2").replace("³", "^3").strip().rstrip(".。")
    text = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text))
    text = _STYLED.sub(r" \1", _STYLED.sub(r" \1", text))
    for marks, sign in _PLAIN_SIGNS:
        text = re.sub(marks, sign, text)
    return " ".join(text.split()).rstrip(". ")


def quantity_of(text: str) -> Quantity | None:
    """The value of a plain text such as `x = 2\\sqrt{3} cm`. None unless all of it is one number."""
    text = re.sub(r"^[A-Za-z]{1,3} ?[=≈] ?|^[€£¥]", "", text)
    unit = _UNIT.search(text) if len(text) <= _LONGEST else None
    if unit and not _NO_UNIT.search(unit[1]):
        text, name = text[: unit.start()], re.sub(r"[\^{} ]|s$", "", unit[1]).lower()
    else:
        name = ""
    # These are more often a range, a date or a code than a sum.
    if re.fullmatch(r"\d+(-\d+)+|\d+/\d+/\d+", text) or (formula := _formula(text)) is None:
        return None
    try:
        value = evaluate(ast.parse(formula.replace("^", "**"), mode="eval").body, lambda _: None)
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError):
        return None
    decimals = re.fullmatch(r"[-+]?[\d,]*\.(\d+)", text)
    return Quantity(value, name, len(decimals[1]) if decimals else 0) if math.isfinite(value) else None


def same_math(gold: str, model: str) -> bool | None:
    """Whether two plain texts have one value. None if that is open, as after rounding or in another unit."""
    if gold.isdecimal() and model.isdecimal():
        # A float cannot tell long whole numbers apart.
        return gold.lstrip("0") == model.lstrip("0")
    ours, theirs = quantity_of(gold), quantity_of(model)
    if ours and theirs:
        return _same_quantity(ours, theirs)
    first, second = _formula(gold), _formula(model)
    if ours or theirs or not (first and second) or not (names := _variables(first)):
        return None
    is_algebra = names == _variables(second) and all(len(name) == 1 for name in names)
    return same_arithmetic(first, second, "formula") if is_algebra else None


def _same_quantity(gold: Quantity, model: Quantity) -> bool | None:
    gap = abs(gold.value - model.value)
    if gold.unit and model.unit and gold.unit != model.unit:
        return None
    if gap < _TOLERANCE and math.isclose(gold.value, model.value, rel_tol=1e-3, abs_tol=1e-15):
        return True
    fewer, more = sorted((gold, model), key=lambda one: one.decimals or math.inf)
    is_exact = more.decimals == fewer.decimals or more.value.is_integer()
    if fewer.decimals and not is_exact and gap <= 0.5 * 10**-fewer.decimals + 1e-12:
        return None
    if gold.unit != model.unit and gold.value and 0 < (ratio := model.value / gold.value) < math.inf:
        # 25% for 0.25, or 50 cm for 0.5.
        return None if math.isclose(math.log10(ratio), round(math.log10(ratio)), abs_tol=1e-9) else False
    return False


def _formula(text: str) -> str | None:
    """The text in Python's notation, but for `^`."""
    if len(text) > _LONGEST or "#" in text:
        return None
    text = re.sub(r"(?<![\d.,])[1-9]\d{0,2}(,\d{3})+(?![\d,])", lambda found: found[0].replace(",", ""), text)
    text, before = _MIXED.sub(r"(\1+\2\4/\3\5)", text), ""
    while text != before:
        before = text
        for command, written in _COMMANDS:
            text = command.sub(written, text)
    return _PRODUCT.sub("*", text).replace("π", f"({math.pi})").strip()


def _variables(formula: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+", formula)) - {"sqrt"}
