"""Recognises one value in two spellings: a number, a date or time, or an arithmetic expression."""

import ast
import math
import re
import zlib
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal, InvalidOperation
from typing import Any

from inspector.core.text.patterns import lazy_pattern
from inspector.values.arithmetic import evaluate

MONTHS = "january february march april may june july august september october november december".split()

_NUMBER = lazy_pattern(r"[-+]?(?:(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)")
_CLOCK = lazy_pattern(r"(?:at )?(\d{1,2})(?::(\d\d))?(?::(\d\d))? ?(?:([ap])\.?m\.?)?")
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})",
    rf"(?:[a-z]+day,? )?{_MONTH} {_DAY},? (?P<year>\d{{4}})",
    rf"(?:[a-z]+day,? )?{_DAY}[- ](?:of )?{_MONTH},?[- ](?P<year>\d{{4}})",
    r"(?P<month>\d{1,2})[-/](?P<day>\d{1,2})[-/](?P<year>\d{4})",
    r"(?P<day>\d{1,2})[-/.](?P<month>\d{1,2})[-/.](?P<year>\d{4})",
)
_MAY_BE_MOMENT = lazy_pattern(r"(?<!\d)\d{4}(?!\d)|\d:\d|\d ?[ap]\.?m", re.IGNORECASE)
_FORMULA_KEY = lazy_pattern(r"expr|formula|equation|calculation")
# A date, a phone number and a range have minus signs and slashes too, but none of these.
_PLAINLY_ARITHMETIC = lazy_pattern(r"[\d)] ?\* ?[\d(]|[\d)] [+/] [\d(]")
_LONGEST_FORMULA = 1000


def exact_number(value: Any) -> Decimal | None:
    """The number that a value spells. Long identifiers stay exact, and `007` is a code and no number."""
    if not (_NUMBER.fullmatch(value.strip()) if isinstance(value, str) else type(value) in (int, float)):
        return None
    try:
        number = Decimal(value) if isinstance(value, int) else Decimal(str(value).strip().replace(",", ""))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def same_arithmetic(gold: str, model: str, key: str) -> bool | None:
    """Whether two formulas have one value, or None if they are none. Variables get several numbers."""
    if not (_FORMULA_KEY.search(key) or _PLAINLY_ARITHMETIC.search(gold)):
        return None
    if max(len(gold), len(model)) > _LONGEST_FORMULA:
        return None
    try:
        ours, theirs = (
            ast.parse(text.strip().removeprefix("=").replace("^", "**"), mode="eval").body
            for text in (gold, model)
        )
        return all(
            math.isclose(_evaluate(ours, trial), _evaluate(theirs, trial), rel_tol=1e-13, abs_tol=1e-12)
            for trial in range(8)
        )
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError):
        return None


def _evaluate(node: ast.expr, trial: int) -> float:
    """Each variable has a value that depends on its name and on the trial."""
    return evaluate(
        node, lambda name: pow(zlib.adler32(name.encode()), trial + 2, 1009) / 37 - 5 * (trial % 2)
    )


def moments(text: str) -> list[datetime | time]:
    """Each date or time that the text can mean. 05/06/2024 can mean two."""
    text = " ".join(text.split())
    if not 3 <= len(text) <= 50 or not _MAY_BE_MOMENT.search(text):
        return []
    if re.match(r"\d{4}-\d\d-\d\d", text):
        with suppress(ValueError):
            return [datetime.fromisoformat(text.replace(" UTC", "Z"))]
    text = text.lower()
    if (clock := _clock(text)) is not None:
        return [clock]
    found: list[datetime | time] = []
    for pattern in _DATES:
        if match := re.fullmatch(rf"{pattern}(?:,?[ t](?P<clock>.+))?", text):
            clock = _clock(match["clock"]) if match["clock"] else time()
            named = (n for n, name in enumerate(MONTHS, 1) if name.startswith(match["month"]))
            month = int(match["month"]) if match["month"].isdecimal() else next(named, 0)
            if clock is not None:
                with suppress(ValueError):
                    found.append(
                        datetime.combine(datetime(int(match["year"]), month, int(match["day"])), clock)
                    )
    return found


def _clock(text: str) -> time | None:
    match = _CLOCK.fullmatch(text)
    if not match or not (match[2] or match[4]):
        return None
    hour = int(match[1]) % 12 + 12 * (match[4] == "p") if match[4] else int(match[1])
    try:
        return time(hour, int(match[2] or 0), int(match[3] or 0))
    except ValueError:
        return None
