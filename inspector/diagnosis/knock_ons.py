"""Finds the earlier mistake that a mistake follows from."""

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from inspector.core.jsontext import key_of
from inspector.core.text.patterns import lazy_pattern
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.origins import differing_values
from inspector.diagnosis.results import Mistake
from inspector.facts.targets import names_target
from inspector.facts.value_sources import holds, is_telling, searchable
from inspector.values.differences import Difference
from inspector.values.equal_values import exact_number
from inspector.values.list_items import identity

_NUMBER = lazy_pattern(r"(?<![\w.])\d{1,15}(?:\.\d{1,15})?(?!\w)")
_SHORT_RESULT = 300
_MOST_RECENT_RESULTS = 3


def with_knock_ons(attempt: AttemptAndGold, mistakes: Sequence[Mistake]) -> list[Mistake]:
    """The mistakes, in the order of the attempt, each pointing at the earlier one that caused it."""
    tracer = _KnockOnTracer(attempt)
    return [tracer.add(n, mistake) for n, mistake in enumerate(mistakes)]


def _adds_or_drops_item(one: Difference) -> bool:
    return bool(one.path) and isinstance(one.path[-1], int) and None in (one.gold_path, one.model_path)


class _KnockOnTracer:
    """Remembers, as mistakes are added in order, which calls and values they have spoilt."""

    def __init__(self, attempt: AttemptAndGold) -> None:
        self._attempt = attempt
        self._gold_calls: dict[int, int] = {}
        self._model_calls: dict[int, int] = {}
        self._values: dict[Hashable, int] = {}
        self._records: dict[Hashable, int] = {}
        self._resized: dict[int | None, int] = {}
        self._gold_needs = attempt.gold_things.graph.needs()
        self._model_needs = attempt.model_things.graph.needs()
        self._traced_calls = 0
        self._stop: int | None = None
        self._too_early: dict[int | None, int] = {}

    def add(self, index: int, mistake: Mistake) -> Mistake:
        attempt = self._attempt
        at = len(attempt.model.calls) if mistake.model_index is None else mistake.model_index
        if mistake.kind != "missing-call":
            self._spread_through_files(at)
        ours, theirs = differing_values(mistake)
        causes = (
            mistake.follows,
            self._stop if mistake.kind == "wrong-reply" else None,
            self._too_early.get(mistake.model_index) if mistake.kind == "failed-call" else None,
            self._in_same_record(index, mistake),
            self._cause(mistake, ours, theirs, at),
            self._in_own_error(mistake, theirs, at),
        )
        follows = next((cause for cause in causes if cause is not None), None)
        if mistake.gold_index is not None:
            self._gold_calls.setdefault(mistake.gold_index, index)
        if mistake.model_index is not None:
            self._model_calls.setdefault(mistake.model_index, index)
        if mistake.kind == "unfinished" and self._stop is None:
            self._stop = index
        if mistake.awaited is not None:
            self._too_early.setdefault(mistake.awaited, index)
            self._model_calls.setdefault(mistake.awaited, index)
            self._gold_calls.setdefault(attempt.stands_for[mistake.awaited], index)
        if mistake.kind == "wrong-value" and ours and theirs:
            self._values.setdefault((identity(ours[0]), identity(theirs[0])), index)
        if mistake.kind == "wrong-value" and any(map(_adds_or_drops_item, mistake.differences)):
            self._resized.setdefault(mistake.model_index, index)
        return mistake if follows is None else replace(mistake, follows=follows)

    def _in_own_error(self, mistake: Mistake, theirs: list[Any], at: int) -> int | None:
        """The item too many or too few in this call, if the error of an earlier try gave the wrong figure."""
        attempt = self._attempt
        if (cause := self._resized.get(mistake.model_index)) is None:
            return None
        figures = (value for value in theirs if is_telling(value) and exact_number(value) is not None)
        sources = (text for value in figures for text in attempt.model_things.sources.holding(value, at)[:1])
        tries = (text.index for text in sources if text.source == "call" and text.index in attempt.failed)
        return cause if any(attempt.model_tools[m] == attempt.model_tools[at] for m in tries) else None

    def _spread_through_files(self, end: int) -> None:
        """A call that is right in itself gives a wrong result when it reads a spoilt file."""
        for m in range(self._traced_calls, end):
            causes = [
                self._model_calls[maker] for maker in self._model_needs[m] if maker in self._model_calls
            ]
            if causes:
                self._model_calls.setdefault(m, causes[0])
                if m in self._attempt.stands_for:
                    self._gold_calls.setdefault(self._attempt.stands_for[m], causes[0])
        self._traced_calls = max(self._traced_calls, end)

    def _cause(self, mistake: Mistake, ours: list[Any], theirs: list[Any], at: int) -> int | None:
        attempt = self._attempt
        if not self._gold_calls and not self._model_calls:
            return None
        if (
            ours
            and theirs
            and (is_telling(theirs[0]) or mistake.kind == "wrong-reply")
            and (cause := self._values.get((identity(ours[0]), identity(theirs[0])))) is not None
        ):
            return cause
        # The model took the value from the result of a spoilt call, and had not seen it before.
        for value in filter(is_telling, theirs):
            seen = attempt.model_things.sources.holding(value, at, rounded=True)
            if seen and seen[0].source == "call" and seen[0].index in self._model_calls:
                return self._model_calls[seen[0].index]
            if not seen and (cause := self._summed_up(value, at)) is not None:
                return cause
        # The gold took its value from a call that the model left out or spoilt, so the model never saw it.
        gold_at = len(attempt.gold.calls) if mistake.gold_index is None else mistake.gold_index
        for value in ours:
            for text in reversed(attempt.gold_things.sources.holding(value, gold_at)):
                if (
                    text.source == "call"
                    and text.index in self._gold_calls
                    and self._never_saw(value, text.index, at)
                ):
                    return self._gold_calls[text.index]
        # The gold call needs a file or handle from a call that the model never made.
        for maker in self._gold_needs.get(gold_at, ()):
            if maker in self._gold_calls and attempt.partner.get(maker, -1) in (-1, *attempt.failed):
                return self._gold_calls[maker]
        # An answer that no result gives directly is worked out from the results, spoilt ones included.
        is_answer = mistake.kind == "wrong-reply" and ours and theirs
        known = (
            attempt.model_things.sources.holding(one, at, rounded=True) for one in ours if is_telling(one)
        )
        return max(self._model_calls.values(), default=None) if is_answer and not any(known) else None

    def _never_saw(self, value: Any, gold: int, at: int) -> bool:
        attempt = self._attempt
        if is_telling(value):
            return not attempt.model_things.sources.holding(value, at)
        if gold not in attempt.partner:
            return not holds(searchable(attempt.question), value)
        return not holds(searchable(attempt.model.calls[attempt.partner[gold]].result or ""), value)

    def _summed_up(self, value: Any, at: int) -> int | None:
        """The mistake that spoilt two recent figures of which the value is the sum or the difference."""
        if not is_telling(value) or (number := exact_number(value)) is None:
            return None
        calls = self._attempt.model.calls
        figures = {
            Decimal(figure): self._model_calls[m]
            for m in range(max(0, at - _MOST_RECENT_RESULTS), at)
            if m in self._model_calls and len(result := calls[m].result or "") <= _SHORT_RESULT
            for figure in _NUMBER.findall(result)
        }
        pairs = itertools.combinations(figures, 2)
        return next((figures[a] for a, b in pairs if number in (a + b, abs(a - b))), None)

    def _in_same_record(self, index: int, mistake: Mistake) -> int | None:
        """The earlier mistake that chose the wrong item of a list, of which this one is a detail.

        The item is a record with its own id, or a row across lists that belong together.
        """
        if mistake.kind != "wrong-value" or not (path := mistake.path):
            return None
        if isinstance(path[-1], int) and key_of(path).endswith("ids"):
            rows = tuple((one.kind, one.path[-1]) for one in mistake.differences)
            record, identifies = (mistake.model_index, path[:-2], rows), True
        elif len(path) > 1 and isinstance(path[-2], int):
            record, identifies = (mistake.model_index, path[:-1], ()), names_target(key_of(path))
        else:
            return None
        cause = self._records.get(record)
        if identifies:
            self._records.setdefault(record, index)
        return cause
