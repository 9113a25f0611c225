"""A gold candidate: a raw trajectory, and changes that can each be taken or refused."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any, Literal

from inspector.core.errors import InputError
from inspector.core.frozen_model import FieldError, FrozenModel
from inspector.core.jsontext import compact
from inspector.core.trajectory import Step, Trajectory, label
from inspector.facts.resource_graph import Resource, ResourceGraph
from inspector.formats.native import m3bench
from inspector.gold.edits.change import Record

FIELD = "curation"


class CurationChange(FrozenModel, frozen=True, kw_only=True):
    """A proposal to drop the raw `call` or merge the raw `steps`. `objection` says why it was not taken."""

    kind: Literal["drop", "merge"]
    call: str = ""
    steps: list[int] = []
    reason: str
    taken: bool = True
    objection: str = ""

    @property
    def title(self) -> str:
        return (
            f"drop {self.call}" if self.kind == "drop" else f"merge steps {', '.join(map(str, self.steps))}"
        )


class Curation(FrozenModel, frozen=True, kw_only=True):
    """A candidate's `curation` field: the judge's verdict, the proposed changes and the raw steps."""

    version: Literal[1] = 1
    label: str
    """Who made the labels: `model-labelled` or `rules-labelled`. A person's verdict is kept elsewhere."""
    judge: str
    source: str
    solved: bool
    reason: str
    changes: list[CurationChange]
    raw_steps: list[dict[str, Any]]

    @property
    def raw(self) -> Trajectory:
        return m3bench.to_trajectory({"id": "raw", "steps": self.raw_steps})


def curation_of(record: Record) -> Curation | None:
    try:
        curation = Curation.read(record[FIELD]) if FIELD in record else None
        return curation if curation and curation.raw else None
    except (FieldError, m3bench.ShapeError):
        return None


def curated_layout(raw: Trajectory, changes: Iterable[CurationChange]) -> list[list[int]]:
    """The curated steps, as indices of raw calls."""
    taken = [change for change in changes if change.taken]
    dropped = {change.call for change in taken if change.kind == "drop"}
    home = list(range(len(raw.steps)))
    for change in taken:
        joined = {home[step - 1] for step in change.steps if 0 < step <= len(home)}
        home = [min(joined) if own in joined else own for own in home]
    steps: list[list[int]] = [[] for _ in raw.steps]
    for index, step in enumerate(n for n, one in enumerate(raw.steps) for _ in one.calls):
        steps[home[step]] += [] if label(raw, index) in dropped else [index]
    return [calls for calls in steps if calls]


def curated_steps(curation: Curation) -> list[Record]:
    calls = [call for step in curation.raw_steps for call in step.get("calls") or ()]
    steps = curated_layout(curation.raw, curation.changes)
    return [{"step": n, "calls": [deepcopy(calls[i]) for i in step]} for n, step in enumerate(steps, 1)]


def take_sound_changes(raw: Trajectory, proposed: Sequence[CurationChange]) -> list[CurationChange]:
    """Takes each change that leaves the kept calls with what they need. One drop can free another."""
    changes = [change.replace(taken=False) for change in proposed]
    while True:
        before = sum(change.taken for change in changes)
        for n in (n for n, change in enumerate(changes) if not change.taken):
            tried = changes[n].replace(taken=True, objection="")
            fault = objection(raw, [*changes[:n], tried, *changes[n + 1 :]])
            changes[n] = changes[n].replace(objection=fault) if fault else tried
        if sum(change.taken for change in changes) == before:
            return changes


def objection(raw: Trajectory, changes: Sequence[CurationChange]) -> str:
    """What the resource graph has against the changes that are taken."""
    labels = [label(raw, n) for n in range(len(raw.calls))]
    for change in (change for change in changes if change.taken):
        if change.kind == "drop" and change.call not in labels:
            return f"there is no call {change.call}"
        if change.kind == "merge" and not 1 < len({*change.steps}) == len(
            {*change.steps} & {*range(1, len(raw.steps) + 1)}
        ):
            return "these are not several of its steps"
    steps = curated_layout(raw, changes)
    kept = [index for step in steps for index in step]
    if kept != sorted(kept):
        return "another step lies between them"
    if raw.calls and not kept:
        return "no call would be left"
    old = ResourceGraph(raw)
    curated = tuple(Step(calls=tuple(raw.calls[index] for index in step)) for step in steps)
    new = ResourceGraph(Trajectory(id=raw.id, images=raw.images, question=raw.question, steps=curated))
    supplied = {
        (kept[use.call], use.path, str(use.value)): kept[resource.producer]
        for resource in new.resources
        for use in resource.uses
        if resource.producer is not None and new.step_of(resource.producer) < new.step_of(use.call)
    }
    for resource in old.resources:
        for use in resource.uses if resource.producer is not None else ():
            maker = resource.producer or 0
            if use.call in kept and old.step_of(maker) < old.step_of(use.call):
                now = supplied.get((use.call, use.path, str(use.value)))
                if now is None or (resource.is_file and _request(raw, now) != _request(raw, maker)):
                    return f"call {labels[use.call]} needs {resource.name} from call {labels[maker]}"
    return _file_conflict(old, steps, labels)


def set_taken(number: int, taken: bool, record: Record) -> Record:
    """Takes or refuses a candidate's change, which counts from 1."""
    if (curation := curation_of(record)) is None or not 0 < number <= len(curation.changes):
        raise InputError(f"this task has no proposed change {number}.")
    if compact(record.get("steps")) != compact(curated_steps(curation)):
        raise InputError(
            "its steps were edited after curation, and this would lose that. Edit the steps themselves."
        )
    changes = list(curation.changes)
    changes[number - 1] = changes[number - 1].replace(taken=taken, objection="")
    context = m3bench.to_trajectory(record | {"steps": curation.raw_steps}, "any")
    if fault := objection(context, changes):
        raise InputError(f"that cannot be: {fault}.")
    record[FIELD]["changes"][number - 1] |= {"taken": taken, "objection": ""}
    return record | {"steps": curated_steps(curation.replace(changes=changes))}


def _request(raw: Trajectory, index: int) -> tuple[str, str]:
    return raw.calls[index].name, compact(raw.calls[index].arguments)


def _file_conflict(graph: ResourceGraph, steps: list[list[int]], labels: list[str]) -> str:
    """A call may not come to run beside an earlier one that reads or writes the file that it writes."""
    step_of = {index: n for n, step in enumerate(steps) for index in step}
    files: dict[str, list[Resource]] = {}
    for resource in graph.resources:
        if resource.is_file:
            files.setdefault(resource.name, []).append(resource)
    for name, versions in files.items():
        users = {
            call
            for one in versions
            for call in (one.producer, *one.consumers)
            if call is not None and call in step_of
        }
        for writer in (
            one.producer for one in versions if one.producer is not None and one.producer in step_of
        ):
            for other in users:
                if step_of[other] == step_of[writer] and graph.step_of(other) != graph.step_of(writer):
                    return f"call {labels[writer]} writes {name}, which call {labels[other]} uses"
    return ""
