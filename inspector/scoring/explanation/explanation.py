"""One aligned task: its pairs with their differences, its unmatched calls, and its changed steps."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from inspector.align.alignment import Alignment, Strength, Thresholds
from inspector.align.metrics import score_alignment
from inspector.core.settings import Settings
from inspector.core.trajectory import Key, Side, Trajectory
from inspector.diagnosis.engine import paired_attempt
from inspector.formats.run import Run
from inspector.scoring.explanation.encoder_blind_spots import EncodedArguments, mark_unseen
from inspector.scoring.explanation.grid import SimilarityGrid
from inspector.scoring.explanation.step_changes import StepChange, step_changes
from inspector.scoring.explanation.unmatched import UnmatchedCall, find_misses
from inspector.values.differences import Difference, differences
from inspector.values.leeway import Leeway
from inspector.workspace.workspace import Workspace


@dataclass(frozen=True)
class CallComparison:
    """Any gold call against any model call. Calls of different tools have no similarity or strength."""

    gold: int
    model: int
    similarity: float | None
    strength: Strength | None
    paired: bool
    differences: tuple[Difference, ...]

    @property
    def suspect(self) -> bool:
        """A strong pair in which a value that matters differs."""
        return self.paired and self.strength == "strong" and any(one.matters for one in self.differences)


class Explanation:
    """A task's two trajectories with their alignment; each part is worked out when first asked for."""

    def __init__(
        self,
        gold: Trajectory,
        model: Trajectory,
        alignment: Alignment,
        thresholds: Thresholds,
        settings: Settings,
        leeway: Callable[[int, int], Leeway] = lambda gold, model: Leeway(),
    ) -> None:
        """`leeway` tells what the diagnosis knows of a gold call and a model call, so that the two agree."""
        self._leeway = leeway
        self.gold, self.model = gold, model
        self.sides: dict[Side, Trajectory] = {"gold": gold, "model": model}
        self.alignment = alignment.at(thresholds.weak)
        self.thresholds = thresholds
        self.settings = settings
        self.grid = SimilarityGrid(self.alignment)
        self.score = score_alignment(self.alignment, thresholds.strong)

    @cached_property
    def pairs(self) -> dict[int, CallComparison]:
        """By gold call, in gold order."""
        ordered = sorted(self.alignment.pairs, key=lambda pair: pair.gold)
        return {pair.gold: self._compare(pair.gold, pair.model) for pair in ordered}

    @cached_property
    def misses(self) -> dict[tuple[Side, int], UnmatchedCall]:
        found = find_misses(self.sides, self.grid, self.thresholds.weak)
        return {(miss.side, miss.index): miss for miss in found}

    @cached_property
    def step_changes(self) -> list[StepChange]:
        return step_changes(self.alignment)

    def changes_of(self, gold: int, model: int) -> list[StepChange]:
        """What happened to the steps of a pair."""
        edge = self.alignment.gold.step_of[gold], self.alignment.model.step_of[model]
        return [change for change in self._changes_by_gold_step.get(edge[0], ()) if change.involves(edge)]

    def compare(self, gold: int, model: int) -> CallComparison:
        return self.pairs[gold] if self.grid.partner("gold", gold) == model else self._compare(gold, model)

    @cached_property
    def _changes_by_gold_step(self) -> dict[int, list[StepChange]]:
        changes: dict[int, list[StepChange]] = {}
        for change in self.step_changes:
            for step in change.gold_steps:
                changes.setdefault(step, []).append(change)
        return changes

    def _compare(self, gold: int, model: int) -> CallComparison:
        ours = EncodedArguments(self.gold.calls[gold].arguments, self.alignment.gold.horizons.get(gold))
        theirs = EncodedArguments(self.model.calls[model].arguments, self.alignment.model.horizons.get(model))
        found = differences(ours.arguments, theirs.arguments, self.settings, self._leeway(gold, model))
        similarity = self.grid.similarity(gold, model)
        if similarity is None:
            return CallComparison(gold, model, None, None, False, tuple(found))
        paired = self.grid.partner("gold", gold) == model
        found = mark_unseen(found, similarity, ours, theirs)
        return CallComparison(
            gold, model, similarity, self.thresholds.strength(similarity), paired, tuple(found)
        )


def explain(
    workspace: Workspace, run: Run, key: Key, alignment: Alignment, thresholds: Thresholds
) -> Explanation:
    gold, model = workspace.both_sides(run, key)
    leeway = paired_attempt(gold, model, workspace.settings, workspace.tool_schemas, workspace.answers).leeway
    return Explanation(gold, model, alignment, thresholds, workspace.settings, leeway)
