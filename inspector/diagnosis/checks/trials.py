"""Compares the changes that the trials of one task make. It goes by no outcome."""

from collections import Counter
from collections.abc import Callable, Iterable

from inspector.core.jsontext import Path, leaves, plain_key
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Call, Key, Trajectory
from inspector.diagnosis.results import Flag
from inspector.diagnosis.wording import argument_name, call_place, call_with_arguments, shown, tool_name
from inspector.facts.effects import Effects
from inspector.facts.failures import has_failed
from inspector.facts.gestures import acts_on_screen
from inspector.facts.targets import job_of, names_target
from inspector.facts.tool_names import ends_conversation
from inspector.facts.value_sources import ValueSources

_FEWEST_VOTERS = 3
"""Of two trials that differ, nothing tells which to doubt."""
_MOST_WORDS = 3
"""A longer text is prose or code, which no two trials word alike."""


class ChangesOfTrials:
    """The changes of each trial of one task. It keeps no trajectory, and reads one again to quote it."""

    def __init__(self, keys: Iterable[Key], read: Callable[[Key], Trajectory], effects: Effects) -> None:
        self._read = read
        trials = ((key, read(key)) for key in keys)
        self._changes = {key: _changes(one, effects) for key, one in trials if not one.harness_error}
        self._votes = Counter(map(frozenset, self._changes.values()))
        self._first = {frozenset(made): key for key, made in reversed(self._changes.items())}

    def compare(self, model: Trajectory) -> Flag | str | None:
        """A flag if the others outvote the trial or none agrees with it; else a note, if some differ."""
        if model.key not in self._changes or len(self._votes) < 2:
            return None
        own, count = frozenset(self._changes[model.key]), len(self._changes)
        rival = max(
            (one for one in self._votes if one != own), key=lambda one: (self._votes[one], -len(one ^ own))
        )
        index, tool, parting = self._parting(model, self._first[rival])
        if count >= _FEWEST_VOTERS and self._votes[rival] > self._votes[own]:
            message = f"{self._votes[rival]:,} of the {count:,} trials agree on other changes. {parting}"
            return Flag("outvoted", index, message, tool)
        if count >= _FEWEST_VOTERS and self._votes[own] == 1:
            return Flag(
                "unshared", index, f"No two of the {count:,} trials make the same changes. {parting}", tool
            )
        return f"The task's trials differ in their changes. {parting}"

    def _parting(self, model: Trajectory, key: Key) -> tuple[int | None, str, str]:
        """The first change that only this trial makes, else the first that only the other makes."""
        ours, theirs, other = self._changes[model.key], self._changes[key], self._read(key)
        name = f"trial {one_line(str(key.trial), 40)}"
        lacking = [other.calls[m] for change, m in theirs.items() if change not in ours]
        m = next((m for change, m in ours.items() if change not in theirs), None)
        if m is None:
            return None, lacking[0].name, f"Unlike {name}, it never calls {call_with_arguments(lacking[0])}."
        call = model.calls[m]
        start = f"It parts from {name} at {call_place(model, m)}"
        alike = sorted(
            (one for one in lacking if one.name == call.name),
            key=lambda one: job_of("", one) != job_of("", call),
        )
        if alike:
            given, other_given = _values(call), _values(alike[0])
            for path in (path for path in given | other_given if given.get(path) != other_given.get(path)):
                mine, yours = (shown(one[path]) if path in one else "none" for one in (given, other_given))
                clause = f"{argument_name(path)} is {mine}, where that trial has {yours}"
                return m, call.name, f"{start} ({tool_name(call)}): {clause}."
        return m, call.name, f"{start}: that trial never calls {call_with_arguments(call)}."


def _changes(trial: Trajectory, effects: Effects) -> dict[int, int]:
    """The index of each change that worked, by a hash that is equal in any trial that makes it too."""
    found: dict[int, int] = {}
    made, sources = set[int](), ValueSources(trial)

    def is_issued(path: Path, value: object, m: int) -> bool:
        """An id that an earlier change gave out may be another in each trial."""
        is_id = made and path and names_target(plain_key(str(path[-1])))
        return any(
            one.source == "call" and one.index in made
            for one in (sources.holding(value, m)[:1] if is_id else ())
        )

    for m, call in enumerate(trial.calls):
        if call.by_user or not effects.of(call).is_shown_change or has_failed(call):
            continue
        if not (ends_conversation(call.name) or acts_on_screen(call)):
            values = frozenset(one for one in _values(call).items() if not is_issued(*one, m))
            found.setdefault(hash((call.name, values)), m)
            made.add(m)
    return found


def _values(call: Call) -> dict[Path, object]:
    return {
        path: value
        for path, value in leaves(call.arguments)
        if isinstance(value, int | float)
        or (isinstance(value, str) and len(value.split(None, _MOST_WORDS)) <= _MOST_WORDS)
    }
