"""Lists the images of a task, each with the geometry that calls draw on it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from inspector.core.trajectory import Side, Trajectory, file_name, label, short_name
from inspector.facts.gestures import regions_of, shapes_of
from inspector.facts.images_seen import ImagesSeen, SeenImage, image_at
from inspector.images.roots import Roots
from inspector.values.geometry import Shape


class ShapeMark(NamedTuple):
    """A shape in one call's arguments, or a region that the call demands."""

    side: Side
    call: int
    shape: Shape


@dataclass(eq=False)
class Picture:
    """An image by its path or by its base64, with the calls that saw or made it."""

    title: str
    reference: str | None = None
    base64: str | None = None
    marks: list[ShapeMark] = field(default_factory=list)
    calls: set[tuple[Side, int]] = field(default_factory=set)
    """The calls that name it, draw on it or made it."""
    made_by: tuple[Side, int] | None = None
    source: str = field(default="", repr=False)
    """The path, data URI or text in the record that it was taken from."""
    seen: SeenImage | None = None
    """Its place in the record. A copy of every screenshot would double the memory."""

    @classmethod
    def of(cls, image: SeenImage, title: str = "image") -> "Picture":
        named = f"{title} · {file_name(image.path)}" if image.path else title
        return cls(named, image.path and image.reference, source=image.source, seen=image)

    @property
    def encoded(self) -> str | None:
        """The base64 of an image that is no file."""
        return self.seen.span.base64(self.source) if self.seen and self.seen.span else self.base64

    def is_at_hand(self, roots: Roots) -> bool:
        return self.reference is None or roots.find(self.reference) is not None


class Frame(NamedTuple):
    """The image in view when a call was made, and the one that came of it."""

    before: Picture | None = None
    after: Picture | None = None


class TaskPictures:
    """The task's images first, then those of each side in the order in which it saw them."""

    def __init__(self, sides: Mapping[Side, Trajectory], roots: Roots) -> None:
        self.roots = roots
        references = next((t.images for t in sides.values() if t.images), ())
        self.inputs = [task_picture(reference) for reference in references]
        self._shared = {self._key(image_at(one.source)): one for one in self.inputs}
        self.all = list(self.inputs)
        self.frames: dict[tuple[Side, int], Frame] = {}
        for side, trajectory in sides.items():
            self._add(side, trajectory, ImagesSeen(trajectory, references))

    def _add(self, side: Side, trajectory: Trajectory, seen: ImagesSeen) -> None:
        own = {image: self._picture(image, side, trajectory) for image in seen.all}
        for index, in_view in enumerate(seen.in_view):
            after = seen.after(index)
            frame = self.frames[side, index] = Frame(*(own[one] if one else None for one in (in_view, after)))
            for image in seen.named[index]:
                own[image].calls.add((side, index))
            if frame.before:
                regions = regions_of(trajectory, index) if side == "gold" else []
                for shape in (*shapes_of(trajectory, index), *regions):
                    frame.before.marks.append(ShapeMark(side, index, shape))
                    frame.before.calls.add((side, index))

    def _picture(self, image: SeenImage, side: Side, trajectory: Trajectory) -> Picture:
        """Both sides share an image that no call made."""
        if image.made_by is not None:
            tool = short_name(trajectory.calls[image.made_by].name)
            picture = Picture.of(image, f"{side} {label(trajectory, image.made_by)} {tool}")
            picture.made_by = side, image.made_by
            picture.calls.add(picture.made_by)
        elif known := self._shared.get(key := self._key(image)) or next(self._read_before(image), None):
            return known
        else:
            title = f"the {image.role}'s image" if image.role else "input"
            picture = self._shared[key] = Picture.of(image, title)
        self.all.append(picture)
        return picture

    def _key(self, image: SeenImage) -> object:
        return (image.path and self.roots.find(image.reference)) or (image.source, image.span)

    def _read_before(self, image: SeenImage) -> Iterator[Picture]:
        """The pictures that may be a file which a call names, and which its side has not met."""
        if image.path and not image.role:
            yield from (p for p in self.all if file_name(p.reference or "") == file_name(image.path))
            # Recordings often saw the task's image under another name.
            if "://" not in image.path and self.roots.find(image.path) is None:
                yield from self.inputs


def task_picture(reference: str) -> Picture:
    """The picture at a path or in a data URI."""
    return Picture.of(image_at(reference), "task image")
