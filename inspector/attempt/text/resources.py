"""A trajectory's resources on a time line: a row for each, and a column for each step."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rich.text import Text

from inspector.attempt.open_task import OpenTask
from inspector.core.text import signs
from inspector.core.text.palette import Palette
from inspector.core.text.pieces import fitted
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Side, label
from inspector.facts.resource_graph import Resource, ResourceGraph
from inspector.images.resource_location import ResourceLocation, locate
from inspector.images.roots import Roots

_SIGNS = {"image": "▣", "file": "▤", "handle": "◈", "value": "◇"}


def rows_of(graph: ResourceGraph) -> list[Resource]:
    """Values that take the same way, such as the corners of a box, share a row."""
    rows: dict[object, Resource] = {}
    for one in graph.resources:
        way = (one.producer, *one.consumers) if one.kind == "value" else one
        rows[way] = replace(one, name=f"{rows[way].name}, {one.name}") if way in rows else one
    return list(rows.values())


class TimeLine:
    """Draws one side's resources by step. In `1a──▸2b`, call 1a makes the resource and call 2b uses it."""

    def __init__(self, graph: ResourceGraph, side: Side, width: int, palette: Palette) -> None:
        self._graph, self._side, self._palette = graph, side, palette
        steps = max(1, len(graph.trajectory.steps))
        self._names = max(14, min(28, width // 3))
        self._column = max(4, min(12, (width - self._names) // steps))

    def heading(self, name: str) -> Text:
        graph, palette = self._graph, self._palette
        line = fitted(one_line(name), self._names, f"bold {palette.side(self._side)}")
        for step in range(len(graph.trajectory.steps)):
            line.append(
                f"{'step' if self._column > 7 else ''} {step + 1}".strip().ljust(self._column), palette.muted
            )
        return line

    def summary(self) -> Text:
        hops, threads = self._graph.shape()
        return Text(
            f"  {counted(hops, 'hop')}, {counted(threads, 'call')} in parallel at most", self._palette.muted
        )

    def line(self, resource: Resource, missing: bool = False, selected: int | None = None) -> Text:
        graph, palette = self._graph, self._palette
        sign = (signs.WARNING, palette.weak) if missing else (_SIGNS[resource.kind], palette.muted)
        line = Text.assemble(sign, " ", fitted(one_line(resource.name), self._names - 3), " ")
        calls = [*([] if resource.producer is None else [resource.producer]), *resource.consumers]
        steps = [graph.step_of(call) for call in calls]
        first = 0 if resource.producer is None else min(steps)
        for step in range(max(steps, default=-1) + 1):
            cell = Text()
            for call in (call for call, its in zip(calls, steps, strict=True) if its == step):
                name = label(graph.trajectory, call)
                words = name if call == resource.producer else f"{'▸' if not cell else ','}{name}"
                cell.append(words, f"{'bold reverse ' if call == selected else ''}{palette.side(self._side)}")
            cell.truncate(self._column - 1, overflow="ellipsis")
            stroke = "─" if first <= step < max(steps) else " "
            line.append_text(cell).append(stroke * (self._column - cell.cell_len), palette.muted)
        return line if calls else line.append("no call names it", f"italic {palette.muted}")


def location_text(resource: Resource, location: ResourceLocation, palette: Palette) -> Text:
    text = Text.assemble(
        (one_line(resource.reference or resource.name), "bold"),
        (f"\n{location.how}", f"bold {palette.bad}" if location.missing else palette.muted),
    )
    for path in [location.path] if location.path else location.tried:
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        text.append(f"\n{'tried ' if location.missing else ''}{one_line(str(shown))}", palette.muted)
    return text


def resources_sheet(task: OpenTask, roots: Roots, width: int, palette: Palette) -> Iterator[Text]:
    for side, trajectory in task.sides.items():
        time_line = TimeLine(graph := ResourceGraph(trajectory), side, width * 2 // 3, palette)
        yield Text.assemble("\n", time_line.heading(task.name(side)), time_line.summary())
        for resource in rows_of(graph):
            location = locate(graph, resource, roots)
            yield fitted(time_line.line(resource, location.missing), width * 2 // 3).append(
                location.how, palette.muted
            )
