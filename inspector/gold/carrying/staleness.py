"""Finds what an edit has left out of date: values that came from an old result, and the old results."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from inspector.core.jsontext import Path, compact, content_hash, leaves, pointer
from inspector.core.text.credentials import REDACTED, is_same_but_for_masks, redacted
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Call, Trajectory, file_name, label, place
from inspector.facts.failures import has_failed
from inspector.facts.resource_graph import ResourceGraph, is_file_name
from inspector.facts.result_values import Value, ValueFinder, as_text, changed_values, values_in
from inspector.formats.run import listed
from inspector.gold.carrying.call_matching import match_calls
from inspector.gold.carrying.earlier_versions import RecordPast
from inspector.gold.edits.change import trajectory_of

OLD_RESULT = "the stored result was recorded before this call, or a file that it reads, was changed."

_BEFORE_ALL_STEPS = -1
_MOST_NAMED = 4


class StaleValue(NamedTuple):
    """A value in a call's arguments, or in the reply if `call` is None. `new` is None where it is unknown."""

    call: int | None
    path: Path
    old: Value
    new: Value | None
    origin: str
    """Where it came from, such as `the old result of call 3a`."""


@dataclass(frozen=True)
class Staleness:
    """What is out of date in one record."""

    values: list[StaleValue] = field(default_factory=list)
    results: frozenset[int] = frozenset()
    """The calls whose stored result was recorded with other arguments, or from another version of a file."""

    def __bool__(self) -> bool:
        return bool(self.values or self.results)


class _OldValue(NamedTuple):
    """A value that its source no longer gives. With a `version`, it is stale only where that had it."""

    new: Value | None
    origin: str
    version: "_Version | None" = None


class _Version:
    """An earlier version of the record, beside the present one."""

    def __init__(self, old: Trajectory, new: Trajectory) -> None:
        self.old, self.matches = old, match_calls(old, new)
        self.sources = {now: was for was, now in self.matches.items()}

    def had(self, call: int | None, value: Value) -> bool:
        if call is not None and call not in self.sources:
            return False
        held = self.old.final_reply if call is None else self.old.calls[self.sources[call]].arguments
        finder = ValueFinder([value])
        return any(finder.mentions(as_text(leaf)) for _, leaf in leaves(held))


def find_stale(task: Trajectory, past: RecordPast) -> Staleness:
    """A value is stale if its source changed, and neither the question nor a current result gives it."""
    if not past.versions:
        return Staleness()
    versions = [_Version(trajectory_of(text, task.key), task) for text in past.versions]
    graph = ResourceGraph(task, values=False)
    old_results = _old_results(graph, versions, past.reruns)
    lost: dict[int, list[tuple[Value, _OldValue]]] = defaultdict(list)
    for version in reversed(versions):
        for step, value, old in _lost_values(version, task):
            lost[step].append((value, old))
    if not lost and not old_results:
        return Staleness()

    search, needs = _StaleValueSearch(task), graph.needs()
    search.lose(lost[_BEFORE_ALL_STEPS])
    doubted, start = set(old_results), 0
    for number, size in enumerate(len(one.calls) for one in task.steps):
        indices = range(start, start := start + size)
        for n in indices:
            if search.look_in(n, task.calls[n].arguments) or not doubted.isdisjoint(needs[n]):
                doubted.add(n)
        search.lose(lost[number])
        for n in indices:
            result = task.calls[n].result or ""
            if n in doubted:
                old = _OldValue(None, f"the result of call {label(task, n)}, which is out of date")
                search.lose([(value, old) for value in _own_values(task.calls[n])])
            else:
                search.current_texts.append(result)
    search.look_in(None, task.final_reply)
    return Staleness(search.found, old_results)


def stale_places(stale: Staleness) -> Iterator[tuple[int | None, Path, str]]:
    """A sentence for each argument with stale values, and for the reply, each with its call and path."""
    for (call, path), group in groupby(stale.values, key=lambda one: (one.call, one.path)):
        origins: dict[str, list[str]] = defaultdict(list)
        for one in group:
            now = "" if one.new is None else f" (now {one_line(str(one.new), 60)})"
            origins[one.origin].append(one_line(str(one.old), 60) + now)
        held = "; ".join(f"{listed(values, _MOST_NAMED)} from {origin}" for origin, values in origins.items())
        where = "the reply" if call is None else pointer(path)[1:]
        yield call, path, redacted(f"{where} still holds {held}.")


def result_stamps(graph: ResourceGraph) -> list[str]:
    """For each call, a hash of its result and of all that went into it. A rerun vouches for one."""
    inputs: dict[int, str] = {}
    for n, needs in graph.needs().items():
        sources = sorted(inputs.get(producer, "") for producer in needs)
        inputs[n] = content_hash([_request(graph.trajectory.calls[n]), sources])
    return [content_hash([inputs[n], call.result]) for n, call in enumerate(graph.trajectory.calls)]


class _StaleValueSearch:
    """A walk through a record in order, which knows the values that are old by then."""

    def __init__(self, task: Trajectory) -> None:
        self.found: list[StaleValue] = []
        self.current_texts = [task.question]
        self._old: dict[Value, list[_OldValue]] = defaultdict(list)
        self._finder = ValueFinder()

    def lose(self, values: list[tuple[Value, _OldValue]]) -> None:
        for value, old in values:
            self._old[value].append(old)
        self._finder.add(value for value, _ in values)

    def look_in(self, call: int | None, held: Any) -> bool:
        """Notes the stale values in a call's arguments or in the reply. Whether there are any."""
        count = len(self.found)
        for path, leaf in leaves(held):
            for value in dict.fromkeys(one.value for one in self._finder.mentions(as_text(leaf))):
                fitting = (o for o in self._old[value] if o.version is None or o.version.had(call, value))
                if (old := next(fitting, None)) and not self._is_current(value):
                    self.found.append(StaleValue(call, path, value, old.new, old.origin))
        return len(self.found) > count

    def _is_current(self, value: Value) -> bool:
        finder = ValueFinder([value])
        return any(finder.held_by(text) for text in self.current_texts if text)


def _lost_values(version: _Version, task: Trajectory) -> Iterator[tuple[int, Value, _OldValue]]:
    """The values that a version's images and calls gave and no longer give, each with its source's step."""
    old = version.old
    if len(old.images) == len(task.images):
        for was, now in zip(map(file_name, old.images), map(file_name, task.images), strict=True):
            if is_file_name(was) and is_file_name(now) and was not in map(file_name, task.images):
                yield _BEFORE_ALL_STEPS, was, _OldValue(now, "the task's old image", version)
    yield from _lost_names(version, task)
    step = _BEFORE_ALL_STEPS
    for n, call in enumerate(old.calls):
        if n not in version.matches:
            # A file that nothing writes any more is `dangling-resource`'s to report.
            lost = _OldValue(None, "the result of a call that was deleted", version)
            yield from ((step, v, lost) for v in _own_values(call) if not is_file_name(str(v)))
            continue
        index = version.matches[n]
        step, result = place(task, index)[0], task.calls[index].result
        if (
            call.result
            and result is not None
            and not is_same_but_for_masks(call.result, result)
            and not has_failed(call)
        ):
            origin = f"the old result of call {label(task, index)}"
            for value, new in changed_values(call.result, result).items():
                if REDACTED in f"{value}{new}":
                    continue
                yield step, value, _OldValue(None if has_failed(task.calls[index]) else new, origin, version)


def _lost_names(version: _Version, task: Trajectory) -> Iterator[tuple[int, Value, _OldValue]]:
    """The names that calls gave to files and other things, and have changed since."""
    for resource in ResourceGraph(version.old, values=False).resources:
        if resource.named_at and (index := version.matches.get(resource.producer or 0)) is not None:
            written = dict(leaves(task.calls[index].arguments)).get(resource.named_at)
            if isinstance(written, str) and written and written != (resource.reference or resource.name):
                origin = f"the old name in call {label(task, index)}"
                names = {resource.reference or resource.name: written, resource.name: file_name(written)}
                for was, now in names.items():
                    if was != now:
                        yield place(task, index)[0], was, _OldValue(now, origin, version)


def _old_results(graph: ResourceGraph, versions: list[_Version], reruns: frozenset[str]) -> frozenset[int]:
    """A result belongs to the calls of the first version that has it."""
    task, needs = graph.trajectory, graph.needs()
    undated = {n for n, call in enumerate(task.calls) if call.result is not None}
    found = set()
    for version in versions if undated else ():
        changed: set[int] = set()
        for n, was in sorted(version.sources.items()):
            call, old = task.calls[n], version.old.calls[was]
            if not is_same_but_for_masks(_request(old), _request(call)) or not changed.isdisjoint(needs[n]):
                changed.add(n)
            if n in undated and is_same_but_for_masks(old.result, call.result):
                undated.remove(n)
                found |= {n} & changed
    stamps = result_stamps(graph) if found else []
    return frozenset(n for n in found if stamps[n] not in reruns)


def _own_values(call: Call) -> set[Value]:
    """The values of a call's result that do not just repeat its arguments."""
    values = values_in(call.result) if call.result and not has_failed(call) else set()
    return values - ValueFinder(values).held_by(compact(call.arguments))


def _request(call: Call) -> list[Any]:
    return [call.name, call.arguments or {}]
