"""Where in a task's image the model should have looked, as far as the gold's calls show it."""

from inspector.images.pictures import find_pictures
from inspector.images.roots import Roots
from inspector.lessons.attribution import LessonCase
from inspector.lessons.lesson import Region
from inspector.values.geometry import overlap

_SAME_PLACE = 0.7
_MOST_REGIONS = 10


def error_regions(case: LessonCase, size: tuple[int, int], roots: Roots) -> tuple[Region, ...]:
    """The gold's shapes on the first image that the model missed; if it missed none, all of them."""
    if not case.gold or not (pictures := find_pictures({"gold": case.gold, "model": case.model}, roots)):
        return ()
    gold, model = ([m.shape for m in pictures[0].marks if m.side == side][:200] for side in ("gold", "model"))
    missed = [shape for shape in gold if all(overlap(shape, other) < _SAME_PLACE for other in model)]
    regions = []
    for shape in (missed or gold)[:_MOST_REGIONS]:
        # Coordinates that all lie within 0 to 1 are shares already.
        full = (1, 1) if all(0 <= value <= 1 for value in shape.bounds) else size
        left, top, right, bottom = (min(1.0, max(0.0, v / full[n % 2])) for n, v in enumerate(shape.bounds))
        regions.append((left, top, right, bottom))
    return tuple(regions)
