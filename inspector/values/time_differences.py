"""Tells how two dates, times or durations differ."""

import re
from datetime import datetime, time, timedelta

from inspector.core.text.patterns import lazy_pattern
from inspector.values.equal_values import moments
from inspector.values.leeway import Leeway
from inspector.values.reasons import Comparison, Reason, other_value

_SECONDS = {"h": 3600, "m": 60, "s": 1}
_PART_OF_DURATION = r"(\d{1,6}) ?(h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)"
_DURATION = lazy_pattern(rf"(?:PT)?(?:{_PART_OF_DURATION} ?){{1,3}}", re.IGNORECASE)
_SPAN = r"(hours?|minutes?|days?|weeks?)"
_SHIFT = lazy_pattern(rf"\b{_SPAN} (later|earlier|sooner)\b|\bby \w+( an)? {_SPAN}\b", re.IGNORECASE)
# "After 2 pm" leaves the hour to the model.
_BOUND = lazy_pattern(r"(after|before|between|by|around|until|and|time|free) (\d+ ?[-–] ?)?$", re.IGNORECASE)
# How each month's name starts in English and in the larger languages of western Europe.
_MONTH_STARTS = """jan|ene|gen f[eé][bv] m[aä]r a[pbv]r ma[yig] jun|juin|giu jul|juil|lug aug|ago|aoû sep|set
o[ckut]t nov d[eéi][cz]""".split()


def compare_times(gold: str, model: str, key: str, leeway: Leeway) -> Comparison | None:
    """None if the strings are no dates, times or durations."""
    if re.search("time|duration", key) and _DURATION.fullmatch(gold) and _DURATION.fullmatch(model):
        if _seconds(gold) == _seconds(model):
            return Comparison("cosmetic", Reason.INSTANT, "the same duration")
        return other_value(leeway.is_fixed(gold) or re.search(_SPAN, leeway.request) is not None)
    if not ((ours := moments(gold)) and (theirs := moments(model))):
        return None
    if len(set(ours)) == len(set(theirs)) == 1 and ours[0] == theirs[0]:
        return Comparison("cosmetic", Reason.INSTANT)
    if ours == theirs or (len(ours) != len(theirs) and any(one in theirs for one in ours)):
        return Comparison("cosmetic", Reason.SPELLING, "a date that can be read in two ways")
    was, now = ours[0], theirs[0]
    is_given = not leeway.request or gold in leeway.request or _SHIFT.search(leeway.request) is not None
    if isinstance(was, datetime) and isinstance(now, datetime):
        if (was.tzinfo is None) != (now.tzinfo is None):
            apart = abs(was.replace(tzinfo=None) - now.replace(tzinfo=None))
            if apart <= timedelta(hours=14) and not apart % timedelta(minutes=30):
                return Comparison("text", Reason.ONE_SIDED, "only one side gives a time zone")
        if was.date() != now.date():
            is_swapped = (was.year, was.month, was.day) == (now.year, now.day, now.month)
            return other_value(is_given or is_swapped or _is_day_given(was, leeway), "another day")
        if time() in (was.time(), now.time()):
            return Comparison("text", Reason.ONE_SIDED, "only one side gives a time")
    return other_value(is_given or _is_hour_given(was, leeway.request), "another time")


def _seconds(duration: str) -> int:
    parts = re.findall(_PART_OF_DURATION, duration.lower())
    return sum(int(count) * _SECONDS[unit[0]] for count, unit in parts)


def _is_day_given(gold: datetime, leeway: Leeway) -> bool:
    # A result that lists times offers them to choose from.
    if gold.time() == time() and leeway.is_fixed(gold.date().isoformat()):
        return True
    month, day = rf"({_MONTH_STARTS[gold.month - 1]})\w*", rf"0?{gold.day}(st|nd|rd|th|er|\.)?"
    to = r" ?(-|–|to|al?|au|bis) ?"
    if re.search(rf"(?<!\d){gold.month} ?[月월] ?{gold.day}(?!\d)", leeway.request):
        return True
    spellings = (
        rf"{month}\.? (\d\d?{to})?{day}|{day}({to}\d\d?\w?\w?\.?)? (of |de )?{month}",
        rf"{day} (de )?\w+ (de )?{gold.year}|the {gold.day}(st|nd|rd|th)",
        rf"{gold.date().isoformat()}\w*|{gold:%A}|today|tomorrow|yesterday",
    )
    return re.search(rf"\b({'|'.join(spellings)})\b", leeway.request, re.IGNORECASE) is not None


def _is_hour_given(gold: datetime | time, request: str) -> bool:
    hour = rf"0?({gold.hour}|{gold.hour % 12 or 12})"
    spellings = [rf"{hour}[:.h]{gold.minute:02}"]
    if not gold.minute:
        spellings += [r"\bnoon\b"] * (gold.hour == 12)
        whole = rf"{hour}(?![\d%]|[:.,/]\d)"
        spellings += [
            rf"{whole} ?([ap]\.?m|o'clock|uhr|h\b|[点點時시]|[-–] ?\d\d?(?![\d-]))",
            rf"(?:(?<=\bat )|(?<=\bum )|(?<=\blas )|(?<=\s\d[-–])|(?<=\s\d\d[-–])){whole}",
        ]
    said = re.search(rf"(?<![\d:.])({'|'.join(spellings)})", request, re.IGNORECASE)
    return bool(said and not _BOUND.search(request, max(0, said.start() - 10), said.start()))
