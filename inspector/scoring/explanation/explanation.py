"""One aligned task: its pairs with their differences, its unmatched calls, and its changed steps."""

from dataclasses import dataclass
from functools import cached_property

from inspector.align.alignment import Alignment, Strength, Thresholds
from inspector.align.metrics import score_alignment
from inspector.core.trajectory import Key, Side, Trajectory
from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.engine import diagnose, paired_attempt
from inspector.diagnosis.results import Diagnosis
from inspector.formats.run import Run
from inspector.scoring.explanation.encoder_blind_spots import EncodedArguments, mark_unseen
from inspector.scoring.explanation.grid import SimilarityGrid
from inspector.scoring.explanation.step_changes import StepChange, step_changes
from inspector.scoring.explanation.unmatched import UnmatchedCall, find_misses
from inspector.values.differences import Difference, is_identical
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
        """A strong pair with a value that is `different`."""
        return self.paired and self.strength == "strong" and any(one.is_mistake for one in self.differences)


class Explanation:
    """A task's two trajectories with their alignment; each part is worked out when first asked for."""

    def __init__(
        self,
        gold: Trajectory,
        model: Trajectory,
        alignment: Alignment,
        thresholds: Thresholds,
        workspace: Workspace,
        diagnosis: Diagnosis | None = None,
    ) -> None:
        """The differences are those of the `diagnosis`, which is made if it is not given."""
        self._inputs = gold, model, workspace.knowledge
        self._diagnosis = diagnosis
        self.gold, self.model = gold, model
        self.sides: dict[Side, Trajectory] = {"gold": gold, "model": model}
        self.alignment = alignment.at(thresholds.weak)
        self.thresholds = thresholds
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

    @cached_property
    def _attempt(self) -> AttemptAndGold:
        return paired_attempt(*self._inputs)

    def _differences(self, gold: int, model: int) -> list[Difference]:
        """An answer about two calls also holds for equal calls, which the paper may pair instead."""
        self._diagnosis = diagnosis = self._diagnosis or diagnose(*self._inputs)
        for pair in filter(None, (diagnosis.pair_of("gold", gold), diagnosis.pair_of("model", model))):
            ours, theirs = self.gold.calls, self.model.calls
            both = (ours[gold], ours[pair.gold]), (theirs[model], theirs[pair.model])
            if all(a is b or (a.name == b.name and is_identical(a.arguments, b.arguments)) for a, b in both):
                return list(pair.differences)
        return self._attempt.differences(gold, model)

    def _compare(self, gold: int, model: int) -> CallComparison:
        ours = EncodedArguments(self.gold.calls[gold].arguments, self.alignment.gold.horizons.get(gold))
        theirs = EncodedArguments(self.model.calls[model].arguments, self.alignment.model.horizons.get(model))
        found = self._differences(gold, model)
        similarity = self.grid.similarity(gold, model)
        if similarity is None:
            return CallComparison(gold, model, None, None, False, tuple(found))
        paired = self.grid.partner("gold", gold) == model
        found = mark_unseen(found, similarity, ours, theirs)
        return CallComparison(
            gold, model, similarity, self.thresholds.strength(similarity), paired, tuple(found)
        )


def explain(
    workspace: Workspace,
    run: Run,
    key: Key,
    alignment: Alignment,
    thresholds: Thresholds,
    diagnosis: Diagnosis | None = None,
) -> Explanation:
    return Explanation(*workspace.both_sides(run, key), alignment, thresholds, workspace, diagnosis)
