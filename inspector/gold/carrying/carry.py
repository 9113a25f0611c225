"""Carries an edit forward: puts new values in place of stale ones, and runs the later calls again."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from inspector.core.jsontext import Path, leaves
from inspector.core.text.credentials import masked, without_own_keys
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import Call, Key, Trajectory, label, place
from inspector.facts.failures import has_failed
from inspector.facts.resource_graph import ResourceGraph
from inspector.facts.result_values import Value, with_values
from inspector.formats.native import m3bench
from inspector.formats.run import Run
from inspector.gold.carrying.earlier_versions import RecordPast, record_pasts
from inspector.gold.carrying.staleness import OLD_RESULT, Staleness, find_stale, result_stamps, stale_places
from inspector.gold.edits.change import Edit, records_of, revise, trajectory_of, written_record
from inspector.gold.edits.edit_operations import replace_call, set_argument, set_result

StepRunner = Callable[[Sequence[Call]], Awaitable[Sequence[Call]]]
"""Runs one step's calls in a work folder that lasts from step to step, and gives them with their results."""

_SUMMARY = "carry the change through"
_MOST_REMARKS = 12


class CarriedEdit(NamedTuple):
    """The whole change as one edit, and a sentence on each thing that it could not bring up to date."""

    key: Key
    edit: Edit
    remarks: list[str]
    reruns: frozenset[str]
    """For `note_reruns`: the stamps of the calls that were run again."""


class Carry:
    """One task's record, while a change is carried through it."""

    def __init__(self, gold: Run, key: Key) -> None:
        self._gold, self._key, self._record = gold, key, written_record(gold, key)
        past = record_pasts(gold).get(key, RecordPast())
        self._past = past._replace(versions=(*past.versions, records_of(gold, [key])[key][-1]))
        self._remarks: list[str] = []
        self._look_again()
        calls = [*self.stale.results, *(one.call for one in self.stale.values if one.call is not None)]
        self._first_step = place(self.task, min(calls))[0] if calls else len(self.task.steps)

    @property
    def needs_servers(self) -> bool:
        """Whether a call that stores a result comes at or after the first stale place."""
        return any(c.result is not None for step in self.task.steps[self._first_step :] for c in step.calls)

    def substitute(self, step: int | None = None) -> None:
        """Puts in each new value that is known, in one step or in the whole record."""
        places: dict[tuple[int | None, Path], dict[Value, Value]] = defaultdict(dict)
        for one in self.stale.values:
            is_wanted = step is None or (one.call is not None and place(self.task, one.call)[0] == step)
            if one.new is not None and is_wanted:
                places[one.call, one.path][one.old] = one.new
        for (call, path), replacements in places.items():
            if call is None:
                self._record["final_reply"] = with_values(self.task.final_reply, replacements)
            else:
                leaf = dict(leaves(self.task.calls[call].arguments))[path]
                set_argument(call, path, with_values(leaf, replacements), self._record)
        if places:
            self._look_again()

    async def rerun(self, run_step: StepRunner) -> None:
        """Runs every step, as later ones need the files of earlier ones. Stops at a call that now fails."""
        start = 0
        for number in range(len(self.task.steps)):
            self.substitute(number)
            calls = self.task.steps[number].calls
            indices = range(start, start := start + len(calls))
            done = list(zip(indices, calls, await run_step(calls), strict=True))
            for n, old, new in done:
                if has_failed(new) and not has_failed(old):
                    cause = one_line(masked(new.result or ""), 200)
                    self._remarks.append(
                        f"Call {label(self.task, n)} fails now, so no later one was run: {cause}"
                    )
                    return
            if number >= self._first_step:
                self._store([(n, new) for n, old, new in done if old.result is not None])

    def finish(self) -> CarriedEdit:
        self.substitute()
        edit = revise(self._gold, [self._key], _SUMMARY, lambda _: self._record)
        left = [(call, words) for call, _, words in stale_places(self.stale)]
        left += [(call, OLD_RESULT) for call in sorted(self.stale.results)]
        remarks = [
            f"Still stale: {'' if call is None else f'in call {label(self.task, call)}, '}{words}"
            for call, words in left[:_MOST_REMARKS]
        ]
        if len(left) > _MOST_REMARKS:
            remarks.append(f"Still stale: {len(left) - _MOST_REMARKS:,} more, which lint lists.")
        return CarriedEdit(self._key, edit, [*self._remarks, *remarks], self._past.reruns)

    def _store(self, results: list[tuple[int, Call]]) -> None:
        for n, call in results:
            if call.result != self.task.calls[n].result:
                set_result(n, without_own_keys(call.result or ""), call.is_error, self._record)
        if any(call.result != self.task.calls[n].result or n in self.stale.results for n, call in results):
            stamps = _stamps(m3bench.to_trajectory(self._record, self._key.id), [n for n, _ in results])
            self._past = self._past._replace(reruns=self._past.reruns | stamps)
            self._look_again()

    def _look_again(self) -> None:
        self.task: Trajectory = m3bench.to_trajectory(self._record, self._key.id)
        self.stale: Staleness = find_stale(self.task, self._past)


def take_rerun(gold: Run, key: Key, index: int, call: Call) -> CarriedEdit:
    """Puts a call that was just run, with its result, in the place of a gold call."""
    call = call.replace(result=without_own_keys(call.result))
    summary = f"take the rerun of call {label(gold.trajectory(key), index)}"
    edit = revise(gold, [key], summary, lambda record: replace_call(index, call, record))
    after = trajectory_of(edit.changes[0].after[-1], key) if edit.changes else gold.trajectory(key)
    return CarriedEdit(key, edit, [], _stamps(after, [index]))


def _stamps(task: Trajectory, calls: Sequence[int]) -> frozenset[str]:
    stamps = result_stamps(ResourceGraph(task, values=False))
    return frozenset(stamps[n] for n in calls)
