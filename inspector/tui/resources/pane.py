"""Both sides' resources, and a preview of the selected one."""

from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Static

from inspector.attempt.rows import LaneRow
from inspector.attempt.text.resources import TimeLine, location_text, rows_of
from inspector.core.text.safe_text import one_line, visible
from inspector.core.trajectory import Side
from inspector.facts.resource_graph import Resource, ResourceGraph
from inspector.images.loading import LoadedImage, load_picture
from inspector.images.pictures import Picture
from inspector.images.resource_location import ResourceLocation, locate, text_preview
from inspector.tui.background import in_thread, start_job
from inspector.tui.resources.block_image import BlockImage
from inspector.tui.state.app_state import Changed
from inspector.tui.widgets.follower import StateFollower
from inspector.tui.widgets.line_list import ItemList

_LEGEND = "\n\n1a──▸2b: call 1a makes it, and call 2b uses it"


class _ResourceLine(NamedTuple):
    """A line of the list: a resource, or without one a side's heading."""

    side: Side
    graph: ResourceGraph
    resource: Resource | None = None


class ResourceList(ItemList[_ResourceLine]):
    """A list of both sides' resources. It shares the cursor through the call that made each one."""

    FOLLOWS = Changed.TASK | Changed.CURSOR

    def __init__(self) -> None:
        super().__init__()
        self._locations: dict[Resource, ResourceLocation] = {}

    @property
    def chosen(self) -> tuple[Resource, ResourceLocation] | None:
        line = self.items[self._at]
        return (line.resource, self._location(line.graph, line.resource)) if line.resource else None

    def redraw(self, changed: Changed) -> None:
        if Changed.TASK in changed:
            graphs = {side: ResourceGraph(trajectory) for side, trajectory in self.state.task.sides.items()}
            self.items = [_ResourceLine(s, g, one) for s, g in graphs.items() for one in (None, *rows_of(g))]
            self._locations, self._at = {}, 0
        calls = self.state.cursor.calls()
        if self._call(self.items[self._at]) not in [*calls.items()]:
            own = [
                (n, one.resource, calls.get(one.side, -1)) for n, one in enumerate(self.items) if one.resource
            ]
            made = (n for n, resource, call in own if resource.producer == call)
            self._at = next(
                made, next((n for n, resource, call in own if call in resource.consumers), self._at)
            )
        super().choose(self._at)

    def choose(self, n: int) -> None:
        super().choose(n)
        if call := self._call(self.items[n]):
            task = self.state.task
            self.state.select(task.rows[task.row_of(LaneRow(**{call[0]: call[1]}))])

    def line(self, n: int, width: int) -> Text:
        side, graph, resource = self.items[n]
        time_line = TimeLine(graph, side, width - 1, self.palette)
        if resource is None:
            return self.marked(time_line.heading(self.state.task.name(side)), n, width)
        selected = self.state.cursor.calls().get(side)
        return self.marked(
            time_line.line(resource, self._location(graph, resource).missing, selected), n, width
        )

    def summary(self) -> Text:
        side, graph, _ = self.items[self._at]
        return TimeLine(graph, side, 0, self.palette).summary()

    def _location(self, graph: ResourceGraph, resource: Resource) -> ResourceLocation:
        if resource not in self._locations:
            self._locations[resource] = locate(graph, resource, self.state.workspace.roots)
        return self._locations[resource]

    def _call(self, line: _ResourceLine) -> tuple[Side, int] | None:
        calls = [line.resource.producer, *line.resource.consumers] if line.resource else []
        return next(((line.side, call) for call in calls if call is not None), None)


class ResourcesView(Horizontal, StateFollower):
    """The list of resources beside a preview of the selected one."""

    def __init__(self) -> None:
        super().__init__()
        self._list, self._canvas, self._words = ResourceList(), BlockImage(), Static()

    def compose(self) -> ComposeResult:
        yield self._list
        yield VerticalScroll(self._canvas, self._words, can_focus=False)

    def redraw(self, changed: Changed) -> None:
        self._list.follow(Changed(0))

    def on_resize(self) -> None:
        self.on_item_list_moved()

    def on_item_list_moved(self) -> None:
        if self._list.items:
            start_job(self, "preview", self._preview)

    async def _preview(self) -> None:
        loaded, text = LoadedImage(), None
        words = Text.assemble(self._list.summary()[2:], (_LEGEND, self.palette.muted))
        if chosen := self._list.chosen:
            resource, location = chosen
            words = location_text(resource, location, self.palette)
            if resource.kind == "image" and not location.missing:
                picture = Picture("", str(location.path), location.base64)
                loaded = await in_thread(load_picture, picture, self.state.workspace.roots)
            elif location.path:
                text = text_preview(location.path)
        room = self.query_one(VerticalScroll).content_size
        self._canvas.show_thumbnail(loaded.image, (max(4, room.width - 1), max(2, room.height - 3)))
        self._words.update(
            Text.assemble(
                words, f"\n{one_line(loaded.problem)}".rstrip(), f"\n\n{visible(text)}" if text else ""
            )
        )
