"""An attempt as a film: for each call, the images before and after it, its caption, and the gold's frame."""

from typing import NamedTuple

from inspector.attempt.open_task import OpenTask
from inspector.attempt.rows import LaneRow, RowVerdict
from inspector.core.text.embedded_images import fold_images
from inspector.core.trajectory import Side, label, place
from inspector.images.identity import are_same
from inspector.images.pictures import Frame, Picture, ShapeMark, TaskPictures


class Shot(NamedTuple):
    """One side's call on the image that it was made on."""

    side: Side
    call: int
    label: str
    frame: Frame
    marks: list[ShapeMark]
    """The call's own, and those of the other side's call if that saw the same image."""
    is_unchanged: bool

    @property
    def closest(self) -> Picture | None:
        """The image to enlarge. For a call that points at nothing, it is the one that came of it."""
        before, after = self.frame
        return before if any(mark.side == self.side for mark in self.marks) else after or before


class Scene(NamedTuple):
    """One call of the attempt. The first shot is its own, and a second is that of the gold's call."""

    shots: list[Shot]
    thought: str
    verdict: RowVerdict | None


def own_side(task: OpenTask) -> Side:
    return "model" if "model" in task.sides and task.sides["model"].calls else next(iter(task.sides))


def film_rows(task: OpenTask) -> list[LaneRow]:
    """In the order in which the attempt made its calls."""
    side = own_side(task)
    return sorted((row for row in task.rows if side in row.calls()), key=lambda row: row.calls()[side])


def scene_at(task: OpenTask, row: LaneRow, pictures: TaskPictures) -> Scene:
    frames = {call: pictures.frames[call] for call in reversed(row.calls().items())}

    def is_same(one: Picture | None, other: Picture | None) -> bool:
        return bool(one and other and (one is other or are_same(one.seen, other.seen, pictures.roots)))

    def shot(side: Side, call: int, frame: Frame) -> Shot:
        marks = [
            mark
            for own, (before, _) in reversed(frames.items())
            if before and is_same(before, frame.before)
            for mark in before.marks
            if mark[:2] == own
        ]
        return Shot(side, call, label(task.sides[side], call), frame, marks, is_same(*frame))

    shots = [shot(*call, frame) for call, frame in frames.items()]
    own = task.sides[shots[0].side]
    step = own.steps[place(own, shots[0].call)[0]]
    thought = fold_images(step.reasoning or (step.turn.text if step.turn else ""))
    return Scene(shots, thought, task.verdict(row) if task.diagnosis else None)
