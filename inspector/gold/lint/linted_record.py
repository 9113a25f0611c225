"""What the rules for one record look at."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from inspector.core.jsontext import Path
from inspector.core.schemas import Schemas
from inspector.core.settings import Settings
from inspector.core.trajectory import Trajectory, label
from inspector.facts.resource_graph import Resource, ResourceGraph, ResourceUse, stem
from inspector.formats.native.m3bench import as_text
from inspector.gold.carrying.earlier_versions import RecordPast
from inspector.gold.edits.change import Record
from inspector.gold.edits.edit_operations import set_argument
from inspector.gold.lint.finding import Fix, LintFinding
from inspector.images.roots import Roots


@dataclass(frozen=True)
class LintedRecord:
    """A gold record, with all that a rule may need to know about it."""

    record: Record
    trajectory: Trajectory
    roots: Roots
    schemas: Schemas
    settings: Settings
    past: RecordPast = field(default_factory=RecordPast)
    attempts: tuple[tuple[Trajectory, ...], ...] = ()
    """Each run's trials of the task."""

    @cached_property
    def graph(self) -> ResourceGraph:
        return ResourceGraph(self.trajectory, values=False)

    @cached_property
    def own_stems(self) -> set[str]:
        """The task's id and its images' names, without endings."""
        return {self.trajectory.id, *map(stem, self.trajectory.images)}

    @cached_property
    def instructions(self) -> str:
        """The question, and the prompt that the gold was recorded with."""
        return "\n".join(dict.fromkeys([self.trajectory.question, as_text(self.record.get("prompt"))]))

    @cached_property
    def foreign_inputs(self) -> list[Resource]:
        """The files that calls read, and that are not the task's own, written or in the question."""
        return [
            resource
            for resource in self.graph.resources
            if resource.is_file and resource.producer is None and resource.uses
            if stem(resource.name) not in self.own_stems and resource.name not in self.trajectory.question
        ]

    def finding(
        self, message: str, call: int | None = None, fix: Fix | None = None, path: Path = ()
    ) -> LintFinding:
        name = "" if call is None else label(self.trajectory, call)
        return LintFinding(self.trajectory.key, message, call, name, path, (fix,) if fix else ())


def use_instead(uses: Iterable[ResourceUse], value: Any) -> Fix:
    """Puts the value in each of these places."""
    places = [(use.call, use.path) for use in uses]

    def revision(record: Record) -> Record:
        for call, path in places:
            record = set_argument(call, path, value, record)
        return record

    return Fix(f"use {value}", revision)
