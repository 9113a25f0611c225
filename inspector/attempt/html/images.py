"""An attempt's images and its film, as a page holds them."""

import base64
import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from markupsafe import Markup

from inspector.attempt.film import Scene, Shot, film_rows, own_side, scene_at
from inspector.attempt.html.rendering import Mask
from inspector.attempt.open_task import OpenTask
from inspector.core.jsontext import compact
from inspector.core.trajectory import Side, Trajectory, label, short_name
from inspector.images.loading import load_picture
from inspector.images.outlines import assumption, pixel_bounds
from inspector.images.pictures import Picture, ShapeMark, TaskPictures
from inspector.images.roots import Roots

Box = tuple[float, float, float, float]

_BUDGET = 20_000_000
_MOST_SHAPES = 60
_CLOSE_UP = (340, 110)


class PageShape(NamedTuple):
    """A call's shape, in pixels of the whole image."""

    side: Side
    kind: str
    call: str
    bounds: Box


class PageImage(NamedTuple):
    """An image as a JPEG in base64, or the `problem` that keeps it out of the page."""

    title: str
    data: Markup = Markup()
    size: tuple[int, int] = (0, 0)
    """Of the whole image, which the shapes refer to."""
    shapes: tuple[PageShape, ...] = ()
    problem: str = ""
    remark: str = ""


class FilmImage(NamedTuple):
    """One of the film's images by its number, with a call's shapes and the part to enlarge."""

    number: int
    image: PageImage
    close_up: Box | None
    """Left, top, width and height."""


class PageScene(NamedTuple):
    """One call of the film."""

    scene: Scene
    tool: str
    arguments: str
    images: list[FilmImage]


class PageFilm(NamedTuple):
    """The scenes, and each of their images once."""

    scenes: list[PageScene]
    images: list[PageImage]
    left_out: int


class PageImages:
    """Reduces the images of one page to `longest_side`, and stops once the page holds 20 MB of them."""

    def __init__(self, roots: Roots, longest_side: int) -> None:
        self._roots, self._longest_side, self._spent = roots, longest_side, 0

    def encode(self, picture: Picture, sides: dict[Side, Trajectory], enlarged: float = 1) -> PageImage:
        if self._spent > _BUDGET:
            return PageImage(picture.title, problem="left out, to keep the page small")
        loaded = load_picture(picture, self._roots, round(self._longest_side * enlarged))
        if loaded.image is None:
            return PageImage(picture.title, problem=loaded.problem)
        loaded.image.save(held := io.BytesIO(), "JPEG", quality=82)
        data = Markup(base64.b64encode(held.getvalue()).decode())
        self._spent += len(data)
        return _marked(PageImage(picture.title, data, loaded.size), picture.marks, sides)

    def film(self, task: OpenTask, pictures: TaskPictures, most: int, mask: Mask) -> PageFilm | None:
        """At most so many calls, around the first mistake. An attempt on one image has no film."""
        side = own_side(task)
        frames = {row: pictures.frames[side, row.calls()[side]] for row in film_rows(task)}
        # Beside a task's own image, a call that neither takes nor makes an image has nothing to show.
        rows = [
            row
            for row, (before, after) in frames.items()
            if after or (before and (not pictures.inputs or (side, row.calls()[side]) in before.calls))
        ]
        seen = {picture for frame in frames.values() for picture in frame if picture}
        if not rows or sum(picture.is_at_hand(self._roots) for picture in seen) < 2:
            return None
        first = next((n for n, row in enumerate(rows) if task.mistakes_at(row) or task.doubts_at(row)), 0)
        start = max(0, min(first - most // 2, len(rows) - most))
        scenes = [scene_at(task, row, pictures) for row in rows[start : start + most]]
        used = dict.fromkeys(one for scene in scenes for _, _, one in _views(scene))
        encoded = {one: (n, self.encode(one, task.sides, enlarged=1.5)) for n, one in enumerate(used)}

        def on_page(scene: Scene) -> PageScene:
            call, images = task.call(*scene.shots[0][:2]), []
            for title, shot, picture in _views(scene):
                number, image = encoded[picture]
                image = _marked(image._replace(title=title), shot.marks if shot else [], task.sides)
                own = (one for one in image.shapes if shot and one.side == shot.side and one.kind != "region")
                images.append(FilmImage(number, image, _close_up(own, image.size)))
            return PageScene(
                scene, short_name(call.name), mask(compact(call.arguments or {})[:20_000])[:300], images
            )

        scenes = [scene._replace(thought=mask(scene.thought[:20_000])[:1_000]) for scene in scenes]
        return PageFilm(
            [*map(on_page, scenes)], [image for _, image in encoded.values()], len(rows) - len(scenes)
        )


def _views(scene: Scene) -> Iterator[tuple[str, Shot | None, Picture]]:
    """Each of a scene's images with its title, and the shot whose marks it carries."""
    own, *gold = scene.shots
    if own.frame.before:
        yield "before", own, own.frame.before
    if own.frame.after:
        yield "after: no change" if own.is_unchanged else "after", None, own.frame.after
    yield from ((f"the gold at {one.label}", one, one.frame.before) for one in gold if one.frame.before)


def _marked(image: PageImage, marks: list[ShapeMark], sides: dict[Side, Trajectory]) -> PageImage:
    shapes = tuple(
        PageShape(side, shape.kind, label(sides[side], call), pixel_bounds(shape, image.size))
        for side, call, shape in (marks[:_MOST_SHAPES] if image.data else ())
    )
    return image._replace(shapes=shapes, remark=assumption(marks))


def _close_up(shapes: Iterable[PageShape], size: tuple[int, int]) -> Box | None:
    for x1, y1, x2, y2 in (shape.bounds for shape in shapes):
        scale = 1.1 * max(0.7, abs(x2 - x1) / _CLOSE_UP[0], abs(y2 - y1) / _CLOSE_UP[1])
        width, height = _CLOSE_UP[0] * scale, _CLOSE_UP[1] * scale
        # A large box shows well enough on the whole image.
        return ((x1 + x2 - width) / 2, (y1 + y2 - height) / 2, width, height) if width < size[0] else None
    return None
