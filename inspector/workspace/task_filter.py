"""The language in which tasks are chosen, in the app and with `--filter`."""

import operator
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from inspector.align.metrics import SHORT_NAMES, metric_key
from inspector.core.errors import InputError
from inspector.core.trajectory import Key
from inspector.diagnosis.results import STATUSES
from inspector.formats.native.m3bench import RecordSummary
from inspector.workspace.annotations.entries import DECISIONS

OVERVIEW_TAGS = (*STATUSES, "trouble", "disagrees", "passed", "failed", "call-failed", "problem")
SCORE_TAGS = ("suspect", "weak", "unmatched", "split", "merged", "reordered", "unscored")
REVIEW_TAGS = ("unreviewed", *DECISIONS, *"disputed settled stale second-look edited lint error".split())


class TaskFacts(Protocol):
    """What is known of the attempts. A fact is asked for only by a term that needs it, as some are slow."""

    def has_tag(self, key: Key, tags: Set[str]) -> bool: ...

    def has_text(self, key: Key, phrase: str) -> bool: ...

    def tools(self, key: Key) -> Collection[str]: ...

    def broken_rules(self, key: Key) -> Collection[str]: ...

    def metric(self, key: Key, name: str) -> float | None: ...


Test = Callable[[RecordSummary, TaskFacts], bool]

FILTER_HELP = {
    "crop label": "words in the id, the type or anywhere in the transcript",
    '"two words"': "a phrase",
    "type:travel  tool:crop": "part of the type, or of a tool's name",
    "is:wrong": f"{', '.join(OVERVIEW_TAGS)}; trouble means a flag; disagrees, with the recorded outcome",
    "is:suspect": f"by the scores: {', '.join(SCORE_TAGS)}",
    "is:unreviewed": ", ".join(REVIEW_TAGS),
    "rule:secret": "part of a lint rule's name",
    "recall<0.5": f"<, <=, =, >= or > on {', '.join(SHORT_NAMES.values())}",
    "-is:right": "a leading minus negates any of these",
}

_TERM = re.compile(r'(?:[^\s"]|"[^"]*"?)+')
_COMPARISON = re.compile(r"([a-z_]+)(<=|>=|<|>|=)(.*)")
_OPERATORS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}


@dataclass(frozen=True)
class TaskFilter:
    """Terms that must all hold. A term that cannot be understood raises InputError."""

    query: str = ""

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

    def matching(self, summaries: Mapping[Key, RecordSummary], facts: TaskFacts) -> list[Key]:
        keys = list(summaries)
        for test in _tests(self.query):
            keys = [key for key in keys if test(summaries[key], facts)]
        return keys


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
        return lambda summary, facts: any(value in tool.casefold() for tool in facts.tools(summary.key))
    if colon and field == "rule":
        return lambda summary, facts: any(value in rule for rule in facts.broken_rules(summary.key))
    if colon and field == "is":
        return _tag_test(value)
    if (match := _COMPARISON.fullmatch(term)) and (name := metric_key(match[1])):
        try:
            bound = float(match[3])
        except ValueError:
            raise InputError(f"{match[1]}{match[2]} takes a number, as in {match[1]}{match[2]}0.5") from None
        compare = _OPERATORS[match[2]]
        return lambda summary, facts: (
            (score := facts.metric(summary.key, name)) is not None and compare(score, bound)
        )
    return None


def _tag_test(start: str) -> Test:
    """The start of a tag is enough, so that the list follows the typing."""
    known = (*OVERVIEW_TAGS, *SCORE_TAGS, *REVIEW_TAGS)
    if not (tags := {tag for tag in known if tag.startswith(start)}):
        raise InputError(f"is: takes {', '.join(known)}")
    return lambda summary, facts: facts.has_tag(summary.key, tags)


def _text_test(phrase: str) -> Test:
    words = phrase.casefold()
    return lambda summary, facts: (
        words in str(summary.key).casefold()
        or words in summary.type.casefold()
        or facts.has_text(summary.key, phrase)
    )
