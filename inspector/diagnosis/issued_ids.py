"""Follows the ids that a server issues, which differ from one attempt to the next."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from inspector.core.jsontext import Path, compact, key_of, leaves
from inspector.core.text.patterns import lazy_pattern
from inspector.core.trajectory import Trajectory
from inspector.facts.effects import CallEffect
from inspector.facts.failures import has_failed
from inspector.facts.value_sources import ValueSources, is_telling

_ID_KEY = lazy_pattern(
    r"(^id|[^aiou]id|ids|uuid|number|sha|token|handle|ref|reference|key|cursor|url|uri|^ts|threadts)$"
)
_TOKEN = lazy_pattern(r"https?://[^\s\"'<>)]*[\w/]|\w+(?:[-.]\w+)*")
_LOOKS_ISSUED = lazy_pattern(r"(?=.*\d)(?=.*[a-zA-Z])(?!\d{4}-\d\d-\d\d|[\d.]+[a-zA-Z]{1,3}$)\S{4,}")
_NUMBERED = lazy_pattern(r"(#|\b(id|number|no\.?):? )$", re.IGNORECASE)
_LONGEST_RESULT = 100_000


class _Issue(NamedTuple):
    """The gold call whose result first has an id, and the id's place in that result."""

    call: int
    place: Path


class IssuedIds:
    """The model's id for each that the gold was issued: the one in the same place of the paired result."""

    def __init__(
        self,
        gold: Trajectory,
        effects: Sequence[CallEffect],
        sources: ValueSources,
        model: Trajectory,
        partners: Mapping[int, int],
    ) -> None:
        self._gold, self._effects, self._sources = gold, effects, sources
        self._model, self._partners = model, partners
        self._found: dict[tuple[str, int], Any] = {}

    def own(self, value: str | int, key: str, before: int) -> Any:
        """The model's id for an argument of a gold call, or else the value itself."""
        if not _ID_KEY.search(key) and not _LOOKS_ISSUED.fullmatch(str(value)):
            return value
        own = self._counterpart(str(value), before)
        if own is None:
            return value
        return int(own) if type(value) is int and str(own).isdecimal() and len(str(own)) < 100 else str(own)

    def translate(self, text: str, before: int) -> str:
        """The text with the model's ids. A small number counts as an id only after `#` or the like."""

        def own(token: re.Match[str]) -> str:
            if (found := self._counterpart(token[0], before)) is None:
                return token[0]
            is_plain = len(token[0]) > 2 or _NUMBERED.search(text, max(0, token.start() - 9), token.start())
            return str(found) if is_plain else token[0]

        return _TOKEN.sub(own, text) if self._issues else text

    @cached_property
    def _issues(self) -> dict[str, _Issue]:
        issues: dict[str, _Issue] = {}
        for n, call in enumerate(self._gold.calls):
            if call.result and not has_failed(call):
                for place, value in _ids_in(_parts(call.result)).items():
                    issues.setdefault(str(value), _Issue(n, place))
        return issues

    def _counterpart(self, name: str, before: int) -> Any:
        issue = self._issues.get(name)
        if issue is None or issue.call >= before or (model := self._partners.get(issue.call)) is None:
            return None
        if (name, model) not in self._found:
            self._found[name, model] = self._in_its_place(name, issue, model)
        return self._found[name, model]

    def _in_its_place(self, name: str, issue: _Issue, model: int) -> Any:
        wanted, made = self._gold.calls[issue.call], self._model.calls[model]
        if not made.result or made.result == wanted.result or has_failed(made):
            return None
        was_known = is_telling(name) and self._sources.holding(name, issue.call)
        if was_known or any(str(value) == name for _, value in leaves(wanted.arguments)):
            return None
        ours, theirs = _parts(wanted.result or ""), _parts(made.result)
        if issue.place not in (ids := _ids_in(theirs)) or name in map(str, ids.values()):
            return None
        if not self._effects[issue.call].reads:
            return ids[issue.place]
        # A look-up must have found the same thing, with nothing but its ids changed.
        record = issue.place[:-1]
        rest = [place for place in ours if place[: len(record)] == record and place not in ids]
        is_same = rest and all(ours[place] == theirs.get(place) for place in rest)
        return ids[issue.place] if is_same and compact(wanted.arguments) == compact(made.arguments) else None


def _parts(result: str) -> dict[Path, Any]:
    """The leaves of a JSON result, or the words of any other, each under what stands before it."""
    try:
        value = json.loads(result[:_LONGEST_RESULT])
    except (ValueError, RecursionError):
        value = None
    if isinstance(value, dict | list):
        return dict(leaves(value))
    return {
        (f"{n} number" if _NUMBERED.search(result, max(0, one.start() - 9), one.start()) else n,): one[0]
        for n, one in enumerate(_TOKEN.finditer(result, 0, 2000))
    }


def _ids_in(parts: Mapping[Path, Any]) -> dict[Path, Any]:
    return {
        place: value
        for place, value in parts.items()
        if type(value) in (str, int) and value != ""
        if _ID_KEY.search(key := key_of(place)) or (not key and _LOOKS_ISSUED.fullmatch(str(value)))
    }
