"""Lists the images of a task, each with the geometry that calls draw on it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from inspector.core.jsontext import key_of, leaves
from inspector.core.text.embedded_images import embedded_images
from inspector.core.trajectory import Call, Side, Trajectory, file_name, label, short_name
from inspector.facts.failures import has_failed
from inspector.images.roots import Roots
from inspector.values.geometry import Shape, shapes_in

_ENDING = r"\.(?:png|jpe?g|gif|webp|bmp|tiff?)"
_IMAGE_NAME = re.compile(rf"[^\n]{{1,1000}}{_ENDING}", re.IGNORECASE)
_MENTION = re.compile(rf"(?<![\w./\\:~-])[\w./\\:~-]{{1,300}}{_ENDING}\b", re.IGNORECASE)
_OUTPUT_KEY = re.compile(r"out|save|dest|target")
# Results can be huge, and a tool names its file at the start or the end.
_SEARCHED = 10_000
_MOST_A_TEXT = 50


class ShapeMark(NamedTuple):
    """A shape in one call's arguments."""

    side: Side
    call: int
    shape: Shape


@dataclass(eq=False)
class Picture:
    """An image by its path or by its base64, with the calls that read or made it."""

    title: str
    reference: str | None = None
    base64: str | None = None
    marks: list[ShapeMark] = field(default_factory=list)
    calls: set[tuple[Side, int]] = field(default_factory=set)
    made_by: tuple[Side, int] | None = None
    source: str = field(default="", repr=False)
    """The path, data URI or text in the record that it was taken from."""


def find_pictures(trajectories: Mapping[Side, Trajectory], roots: Roots) -> list[Picture]:
    """The task's images first, then those of each side's calls and reply."""
    references = next((t.images for t in trajectories.values() if t.images), ())
    inputs = [task_picture(reference) for reference in references]
    pictures = list(inputs)
    pictures += _embedded(next((t.question for t in trajectories.values() if t.question), ""), "question")
    for side, trajectory in trajectories.items():
        by_name = {file_name(p.reference): p for p in inputs if p.reference}
        for index, call in enumerate(trajectory.calls):
            source = f"{side} {label(trajectory, index)} {short_name(call.name)}"
            read, written = _named_images(call)
            used = []
            for reference in read:
                if (name := file_name(reference)) not in by_name:
                    by_name[name] = _read_picture(reference, inputs, pictures, roots)
                used.append(by_name[name])
            _mark(used[:1] or ([] if written else inputs[:1]), side, index, call)
            made = _results(call, written, source, by_name)
            for picture in made:
                picture.reference = picture.reference and in_work_folder(trajectory, picture.reference)
                picture.made_by = side, index
            pictures += made
            for picture in used + made:
                picture.calls.add((side, index))
        pictures += _embedded(trajectory.final_reply, f"{side} reply")
        pictures += _turn_pictures(trajectory, side, {picture.source for picture in pictures})
    return pictures


def task_picture(reference: str, title: str = "task image") -> Picture:
    """The picture at a path or in a data URI."""
    inline = _embedded(reference, title)
    return inline[0] if inline else Picture(f"{title} · {file_name(reference)}", reference, source=reference)


def _turn_pictures(trajectory: Trajectory, side: Side, known: set[str]) -> Iterator[Picture]:
    """The images in the conversation's messages, except those whose source is `known`."""
    for turn in [*trajectory.turns, *(step.turn for step in trajectory.steps if step.turn)]:
        title = f"{side}: the {turn.role}'s image"
        yield from (task_picture(image, title) for image in turn.images if image not in known)
        yield from () if turn.text in known else _embedded(turn.text, title)
        known.update(turn.images, [turn.text])


def _read_picture(reference: str, inputs: list[Picture], pictures: list[Picture], roots: Roots) -> Picture:
    """The picture for a file that a call reads and no earlier call of its side wrote."""
    name = file_name(reference)
    known = next((p for p in pictures if p.reference and file_name(p.reference) == name), None)
    if known:
        return known
    # Recordings often saw the task's image under another name.
    if inputs and "://" not in reference and roots.resolve(reference).path is None:
        return inputs[0]
    pictures.append(Picture(f"input · {name}", reference))
    return pictures[-1]


def _mark(pictures: list[Picture], side: Side, index: int, call: Call) -> None:
    for picture in pictures:
        # `left` and `top` with a size place things on slides and pages, not on the image.
        drawn = (
            s for s in shapes_in(call.arguments) if s.kind != "place" and not {"left", "width"} <= {*s.fields}
        )
        for shape in drawn:
            picture.marks.append(ShapeMark(side, index, shape))
            picture.calls.add((side, index))


def _results(call: Call, written: list[str], source: str, by_name: dict[str, Picture]) -> list[Picture]:
    result = call.result or ""
    made = _embedded(result, source)
    if has_failed(call):
        return made
    named = {file_name(reference): reference for reference in _mentions(result)}
    named = {name: reference for name, reference in named.items() if name not in by_name}
    named |= {file_name(reference): reference for reference in written}
    if len(made) == 1 == len(named):
        by_name[next(iter(named))] = made[0]
        return made
    for name, reference in named.items():
        by_name[name] = Picture(f"{source} · {name}", reference)
        made.append(by_name[name])
    return made


def _embedded(text: str, title: str) -> list[Picture]:
    images = islice(embedded_images(text), _MOST_A_TEXT)
    return [Picture(title, base64=image.base64(text), source=text) for image in images]


def _mentions(text: str) -> Iterator[str]:
    ends = text if len(text) <= 2 * _SEARCHED else f"{text[:_SEARCHED]} {text[-_SEARCHED:]}"
    return islice((m.group() for m in _MENTION.finditer(ends) if "//" not in m.group()), _MOST_A_TEXT)


def _named_images(call: Call) -> tuple[list[str], list[str]]:
    """The image files that the arguments name: those to read, and those to write."""
    read: list[str] = []
    written: list[str] = []
    for path, value in leaves(call.arguments):
        if isinstance(value, str) and _IMAGE_NAME.fullmatch(value):
            (written if _OUTPUT_KEY.match(key_of(path)) else read).append(value)
    return read, written


def in_work_folder(trajectory: Trajectory, reference: str) -> str:
    """The reference as seen from the run file, where the record names a work folder."""
    is_relative = not re.match(r"[/\\~]|\w+:", reference)
    return f"{trajectory.work_dir}/{reference}" if trajectory.work_dir and is_relative else reference
