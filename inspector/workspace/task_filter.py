"""Filters and sorts the task list."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from inspector.align.metrics import METRICS, SHORT_NAMES, metric_key
from inspector.api.review_session import REVIEW_TAGS, ReviewStatus
from inspector.api.task_overview import OVERVIEW_TAGS, TaskOverview
from inspector.api.task_result import SCORE_TAGS, TaskResult
from inspector.core.errors import InputError
from inspector.core.trajectory import Key
from inspector.formats.native.m3bench import RecordSummary


class TaskFacts(NamedTuple):
    """What is known of the tasks so far."""

    overviews: Mapping[Key, TaskOverview]
    results: Mapping[Key, TaskResult]
    status: Callable[[Key], ReviewStatus]
    has_phrase: Callable[[Key, str], bool]


Test = Callable[[RecordSummary, TaskFacts], bool]

FILTER_HELP = {
    "crop label": "words in the id, the type or anywhere in the transcript",
    '"two words"': "a phrase",
    "type:travel  tool:crop": "part of the type, or of a tool's name",
    "is:wrong": f"{', '.join(OVERVIEW_TAGS)}; disagrees means with the recorded outcome",
    "is:suspect": f"by the scores: {', '.join(SCORE_TAGS)}, unscored",
    "is:unreviewed": ", ".join(REVIEW_TAGS),
    "rule:secret": "part of a lint rule's name",
    "recall<0.5": f"<, <=, =, >= or > on {', '.join(SHORT_NAMES.values())}",
    "-is:right": "a leading minus negates any of these",
}
SORTS = {
    "file": "File order",
    "id": "Id",
    "type": "Type",
    "calls": "Most calls",
    "worst": "Worst first",
    "spread": "Most disagreement among judges",
    "problems": "Most mistakes",
    "suspects": "Most suspect pairs",
} | {key: f"Lowest {name.lower()}" for key, name in METRICS.items()}

_TERM = re.compile(r'(?:[^\s"]|"[^"]*"?)+')
_COMPARISON = re.compile(r"([a-z_]+)(<=|>=|<|>|=)(.*)")
_OPERATORS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}


@dataclass(frozen=True)
class TaskFilter:
    """Which tasks are listed, and in what order."""

    query: str = ""
    sort: str = "file"
    reverse: bool = False

    def __post_init__(self) -> None:
        _tests(self.query)

    @cached_property
    def phrases(self) -> tuple[str, ...]:
        """The plain words and quoted phrases that a listed task must have."""
        return tuple(_phrases(term for term in _TERM.findall(self.query) if not _is_negated(term)))

    @property
    def sought(self) -> list[str]:
        """The phrases to look for in the transcripts, negated ones too."""
        return _phrases(term[_is_negated(term) :] for term in _TERM.findall(self.query))

    @property
    def needs_results(self) -> bool:
        return bool(self.query) or self.sort not in ("file", "id", "type", "calls")

    def keys(self, summaries: Mapping[Key, RecordSummary], facts: TaskFacts) -> list[Key]:
        """Tasks that lack the value to sort by come last, in either direction."""
        keys = list(summaries)
        for test in _tests(self.query):
            keys = [key for key in keys if test(summaries[key], facts)]
        if self.sort == "file":
            return keys[::-1] if self.reverse else keys
        values = {key: self._value(summaries[key], facts) for key in keys}
        known = sorted(
            (key for key in keys if values[key] is not None), key=values.__getitem__, reverse=self.reverse
        )
        return known + [key for key in keys if values[key] is None]

    def _value(self, summary: RecordSummary, facts: TaskFacts) -> Any:
        overview, result = facts.overviews.get(summary.key), facts.results.get(summary.key)
        match self.sort:
            case "id":
                return re.sub(r"\d+", lambda digits: digits.group().zfill(20), str(summary.key))
            case "type":
                return summary.type.casefold()
            case "calls":
                return -summary.calls
            case "spread":
                return None if (spread := facts.status(summary.key).spread()) is None else -spread
            case "worst":
                tags = overview.tags if overview else frozenset()
                ranks = (-count for count in facts.status(summary.key).urgency)
                score = result.score.avg_sim_all_cov if result else 1.0
                return *ranks, "wrong" not in tags, "unsure" not in tags, score
            case "problems":
                return overview and -overview.problems
            case "suspects":
                return result and -result.suspects
        return _metric(result, self.sort)


def _metric(result: TaskResult | None, name: str) -> float | None:
    """None where the gold has nothing to match."""
    return round(getattr(result.score, name), 6) if result and result.score.gold_calls else None


def _tests(query: str) -> list[Test]:
    def test_of(term: str) -> Test:
        return _field_test(term.casefold()) or _text_test(term.replace('"', ""))

    return [
        _negated(test_of(term[1:])) if _is_negated(term) else test_of(term) for term in _TERM.findall(query)
    ]


def _is_negated(term: str) -> bool:
    return term[0] == "-" and len(term) > 1


def _phrases(terms: Iterable[str]) -> list[str]:
    plain = (term for term in terms if not _field_test(term.casefold()))
    return [phrase for term in plain if (phrase := term.replace('"', "")).strip()]


def _negated(test: Test) -> Test:
    return lambda summary, facts: not test(summary, facts)


def _field_test(term: str) -> Test | None:
    field, colon, value = term.partition(":")
    value = value.replace('"', "")
    if colon and field == "type":
        return lambda summary, _: value in summary.type.casefold()
    if colon and field == "tool":
        return lambda summary, facts: (
            (overview := facts.overviews.get(summary.key)) is not None
            and any(value in tool.casefold() for tool in overview.tools)
        )
    if colon and field == "rule":
        return lambda summary, facts: any(value in one.rule for one in facts.status(summary.key).findings)
    if colon and field == "is":
        return _tag_test(value)
    if (match := _COMPARISON.fullmatch(term)) and (name := metric_key(match[1])):
        try:
            bound = float(match[3])
        except ValueError:
            raise InputError(f"{match[1]}{match[2]} takes a number, as in {match[1]}{match[2]}0.5") from None
        compare = _OPERATORS[match[2]]
        return lambda summary, facts: (
            (score := _metric(facts.results.get(summary.key), name)) is not None and compare(score, bound)
        )
    return None


def _tag_test(start: str) -> Test:
    """The start of a tag is enough, so that the list follows the typing."""
    known = (*OVERVIEW_TAGS, *SCORE_TAGS, "unscored", *REVIEW_TAGS)
    if not (tags := {tag for tag in known if tag.startswith(start)}):
        raise InputError(f"is: takes {', '.join(known)}")
    of_review = tags.intersection(REVIEW_TAGS)

    def test(summary: RecordSummary, facts: TaskFacts) -> bool:
        overview, result = facts.overviews.get(summary.key), facts.results.get(summary.key)
        return bool(
            (overview and tags & overview.tags)
            or (tags & result.tags if result else "unscored" in tags)
            or (of_review and of_review & facts.status(summary.key).tags)
        )

    return test


def _text_test(phrase: str) -> Test:
    words = phrase.casefold()
    return lambda summary, facts: (
        words in str(summary.key).casefold()
        or words in summary.type.casefold()
        or ((overview := facts.overviews.get(summary.key)) is not None and words in overview.text)
        or facts.has_phrase(summary.key, phrase)
    )


QUEUE = TaskFilter("is:unreviewed", "worst")
DISPUTES = TaskFilter("is:disputed")
