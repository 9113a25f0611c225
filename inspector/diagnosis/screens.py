"""Compares the gold's and the model's points and boxes on the images that they saw."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, cached_property

from inspector.core.demands import CallDemands
from inspector.core.settings import Tolerance
from inspector.core.trajectory import Side, Trajectory
from inspector.facts.gestures import gesture_words, is_click, placed
from inspector.facts.images_seen import ImagesSeen
from inspector.images.identity import are_same, size_of
from inspector.images.roots import Roots
from inspector.values.geometry import Shape, distance
from inspector.values.reasons import Comparison, Reason
from inspector.values.scalar_differences import NEAR_POINT, compare_shapes

# Fields, rows and buttons are wide and low. These shares of the screen may still be one of them.
_ONE_CONTROL = (0.15, 0.05)
# It stands in for a screenshot that is missing.
_USUAL_SIZE = (1280, 720)
_ANYWHERE_WILL_DO = frozenset("scroll hscroll vscroll swipe move hover".split())


class Screens:
    """The images of both sides. Nothing is read until two shapes differ."""

    def __init__(self, sides: Mapping[Side, Trajectory], roots: Roots, tolerance: Tolerance) -> None:
        self._sides, self._roots, self._tolerance = sides, roots, tolerance

    @cached_property
    def _size(self) -> Callable[[Side, int], tuple[int, int] | None]:
        return cache(lambda side, call: size_of(self.seen[side].in_view[call], self._roots))

    @cached_property
    def seen(self) -> dict[Side, ImagesSeen]:
        images = self._sides["gold"].images or self._sides["model"].images
        return {side: ImagesSeen(trajectory, images) for side, trajectory in self._sides.items()}

    def compare(self, g: int, m: int, demands: CallDemands, gold: Shape, model: Shape) -> Comparison | None:
        """A shape of gold call `g` with its counterpart in the model's call `m`."""
        call = self._sides["gold"].calls[g]
        if gold.kind != model.kind or gold.kind == "place" or gold.code != model.code:
            return compare_shapes(gold, model, self._tolerance)
        gold, model = placed(gold, self._sides["gold"], g), placed(model, self._sides["model"], m)
        if gold.kind == "point" and not (demands.inside or is_click(call) or self.seen["gold"].in_view[g]):
            return compare_shapes(gold, model, self._tolerance)  # `x` and `y` may be any two numbers.
        known = self._size("gold", g) or self._size("model", m)
        if gold.space != model.space:
            is_guess = any(one.is_assumed and one.space == "0-1000" for one in (gold, model))
            if is_guess or (known is None and "pixels" in (gold.space, model.space)):
                detail = f"the gold counts in {gold.space} and the model in {model.space}"
                return Comparison("number", Reason.OTHER_COORDINATES, detail)
        size = known or _USUAL_SIZE
        ours, theirs = gold.in_pixels(size), model.in_pixels(size)
        if model.space == "pixels" != gold.space and (own := self._size("model", m)):
            # The model's screenshot may have another size than the gold's.
            a, b, c, d = (value * size[n % 2] / own[n % 2] for n, value in enumerate(model.bounds))
            theirs = replace(model, bounds=(a, b, c, d))
        if gold.kind not in ("point", "drag"):
            return compare_shapes(ours, theirs, self._tolerance)
        apart = (
            f"{distance(ours, theirs):,.0f} pixels apart" if known else f"{distance(gold, model):,.4g} apart"
        )
        if demands.inside:
            regions = [Shape("region", box, space=gold.space).in_pixels(size) for box in demands.inside]
            ends = theirs.bounds[:2], theirs.bounds[2:]
            if all(any(_holds(region, end) for region in regions) for end in ends):
                return Comparison("number", Reason.MARKED, "inside the gold's region")
            return Comparison("number", Reason.ELSEWHERE, f"{apart}, outside the gold's region")
        is_near = all(
            abs(a - b) <= max(_ONE_CONTROL[n % 2] * size[n % 2], NEAR_POINT)
            for n, (a, b) in enumerate(zip(ours.bounds, theirs.bounds, strict=True))
        )
        return self._by_next_screen(g, m, is_near, apart)

    def _by_next_screen(self, g: int, m: int, is_near: bool, apart: str) -> Comparison:
        """Screens that differ show nothing, since a clock is enough for that."""
        gold, model, roots = self.seen["gold"], self.seen["model"], self._roots
        is_loose = not _ANYWHERE_WILL_DO.isdisjoint(gesture_words(self._sides["gold"].calls[g]))
        is_loose &= not is_click(self._sides["gold"].calls[g])
        gold_had_effect = are_same(gold.in_view[g], gold.after(g), roots) is False
        if gold_had_effect and are_same(gold.after(g), model.after(m), roots):
            if is_near or is_loose:
                return Comparison("number", Reason.SAME_SCREEN)
            return Comparison("number", Reason.NEAR, f"{apart}, but the same screen follows")
        is_idle = gold_had_effect and are_same(model.in_view[m], model.after(m), roots)
        if is_idle and not is_loose and are_same(gold.in_view[g], model.in_view[m], roots):
            return Comparison("number", Reason.ELSEWHERE, f"{apart}, and only the gold's screen changes")
        return Comparison("number", Reason.NEAR if is_near or is_loose else Reason.ELSEWHERE, apart)


def _holds(region: Shape, point: tuple[float, float]) -> bool:
    return all(min(region.bounds[n::2]) <= point[n] <= max(region.bounds[n::2]) for n in (0, 1))
