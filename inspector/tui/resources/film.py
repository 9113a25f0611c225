"""Steps through an attempt on the images that it saw."""

from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical

from inspector.attempt.film import Scene, Shot, film_rows, own_side, scene_at
from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import LaneRow
from inspector.attempt.text.argument_summary import argument_summary
from inspector.core.text.safe_text import one_line
from inspector.core.trajectory import short_name
from inspector.images.gallery import Gallery
from inspector.images.outlines import Selection
from inspector.images.pictures import Picture
from inspector.images.shown_picture import ShownPicture
from inspector.tui.background import checkpoint, in_thread, start_job
from inspector.tui.graphics import Graphics
from inspector.tui.resources.picture import PictureView
from inspector.tui.resources.zoom_view import ZoomView
from inspector.tui.widgets.key_binding import key_binding

_LONGEST_THOUGHT = 1_000


class FilmView(PictureView):
    """The whole image before and after the call, and beside them each side's action from close up."""

    DEFAULT_CSS = """
    FilmView > .caption { height: 4; }
    FilmView > Horizontal { height: 1fr; }
    FilmView .whole { width: 1fr; margin-right: 1; }
    FilmView .close { width: 2fr; }
    FilmView ZoomView { height: 1fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        key_binding("w", "call(1)", "film.next", "In the film, go to the next call"),
        key_binding("s", "gold", "film.gold", "In the film, hide or show the gold's frame", "gold"),
    ]

    def __init__(self, graphics: Graphics | None) -> None:
        super().__init__(graphics)
        self._before, self._after, self._view, self._gold = (ZoomView(graphics, True) for _ in range(4))
        self._hides_gold = False

    def compose(self) -> ComposeResult:
        yield self._note.set_classes("caption")
        whole, close = Vertical(self._before, self._after), Vertical(self._view, self._gold)
        yield Horizontal(whole.add_class("whole", update=False), close.add_class("close", update=False))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_compared = len(self.state.task.sides) > 1
        return is_compared if action == "gold" else super().check_action(action, parameters)

    def action_gold(self) -> None:
        self._hides_gold = not self._hides_gold
        self._load_soon()

    def action_across(self, by: int) -> None:
        self._view.pan(by, 0)

    def action_outlines(self) -> None:
        for view in (self._before, self._view, self._gold):
            view.toggle_outlines()

    def action_call(self, by: int) -> None:
        task = self.state.task
        rows, here = film_rows(task), task.row_of(self.state.cursor)
        if task.rows[here] in rows:
            ahead = rows[rows.index(task.rows[here]) :: by][1:]
        else:
            ahead = [row for row in task.rows[here::by] if row in rows]
        if ahead:
            self.state.select(ahead[0])

    async def _load_once(self, gallery: Gallery, selected: Selection) -> None:
        task = self.state.task
        if not task.rows or not (row := task.rows[task.row_of(self.state.cursor)]).calls():
            if rows := film_rows(task):
                self.state.select(rows[-1])
            return
        scene, shown = await in_thread(_loaded, task, row, gallery)
        if self._is_outdated:
            return
        self._note.update(self._caption(task, scene), layout=False)
        own, *gold = scene.shots
        before, after = (shown.get(picture) for picture in own.frame)
        change = "after: no change" if own.is_unchanged else "after"
        for view, title, one, marks in (
            (self._before, "before", before, own.marks),
            (self._after, change, after, []),
        ):
            view.show(
                [replace(one, title=title, own_marks=marks)] if one else [],
                (),
                "" if one else f"{title}: no image",
            )
        self._gold.display = len(task.sides) > 1 and not self._hides_gold
        self._close_up(self._view, own, shown, task.name(own.side))
        if gold:
            self._close_up(self._gold, gold[0], shown, "gold")
        else:
            self._gold.show([], (), f"the {'model' if own.side == 'gold' else 'gold'} has no such call")
        self._show_keys()
        if row in (rows := film_rows(task)):
            start_job(self, "ahead", in_thread, _load_ahead, task, rows[rows.index(row) + 1 :][:1], gallery)

    def _close_up(
        self, view: ZoomView, shot: Shot, shown: dict[Picture | None, ShownPicture], name: str
    ) -> None:
        is_after = shot.closest is not shot.frame.before
        if one := shown.get(shot.closest):
            title = f"{name}, {'after' if is_after else 'at'} call {shot.label}"
            one = replace(one, title=title, own_marks=[] if is_after else shot.marks)
        view.show([one] if one else [], [(shot.side, shot.call)], "" if one else f"{name} had no image")
        view.zoom_out_fully()
        view.zoom_to_box()

    def _caption(self, task: OpenTask, scene: Scene) -> Text:
        palette, own, verdict = self.palette, scene.shots[0], scene.verdict
        call, count = task.call(own.side, own.call), len(task.sides[own.side].calls)
        action = Text.assemble(
            (f"{own.call + 1}/{count}  " if own.side == own_side(task) else "gold  ", palette.muted),
            (f"{one_line(short_name(call.name), 60)} ", f"bold {palette.side(own.side)}"),
            argument_summary(call.arguments, {}, True, palette),
        )
        action.truncate(max(1, self.content_size.width), overflow="ellipsis")
        lines = [action]
        if verdict and verdict.finding:
            colour = palette.bad if verdict.kind == "wrong" else palette.weak
            lines.append(Text(f"{verdict.sign} {one_line(verdict.finding.summary, 300)}", colour))
        lines.append(Text(one_line(scene.thought, _LONGEST_THOUGHT), f"italic {palette.muted}"))
        return Text("\n").join(lines)


def _loaded(
    task: OpenTask, row: LaneRow, gallery: Gallery
) -> tuple[Scene, dict[Picture | None, ShownPicture]]:
    scene = scene_at(task, row, gallery.found)
    wanted = [*scene.shots[0].frame, *(shot.closest for shot in scene.shots[1:])]
    return scene, {picture: gallery.whole(picture) for picture in wanted if picture}


def _load_ahead(task: OpenTask, rows: list[LaneRow], gallery: Gallery) -> None:
    for row in rows:
        checkpoint()
        _loaded(task, row, gallery)
