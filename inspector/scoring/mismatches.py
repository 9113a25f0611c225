"""Groups the argument mistakes of a run by tool, path and kind, and says what each costs."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from inspector.core.jsontext import pointer
from inspector.core.trajectory import Key, label
from inspector.diagnosis.results import Diagnosis, Mistake
from inspector.scoring.explanation.explanation import CallComparison, Explanation
from inspector.values.differences import Difference
from inspector.values.reasons import Kind

Outcome = Literal["unmatched", "weak", "suspect", "strong"]


@dataclass(frozen=True, slots=True)
class MismatchExample:
    """One difference in one task, with its share of the cost of a badly matched gold call."""

    key: Key
    tool: str
    gold: int
    model: int
    call: str
    """The gold call's label."""
    difference: Difference
    outcome: Outcome
    cost: float


@dataclass(frozen=True)
class Mismatch:
    """The differences of one kind in one argument of one tool, with their examples, costliest first."""

    tool: str
    path: str
    kind: Kind
    cost: float
    examples: tuple[MismatchExample, ...]

    @property
    def tasks(self) -> list[str]:
        return sorted({example.key.id for example in self.examples})


def examples_in(key: Key, explanation: Explanation, diagnosis: Diagnosis) -> list[MismatchExample]:
    """The differences of each gold call from the model's call that stands for it, less the knock-ons."""
    examples = []
    for gold, model, _ in diagnosis.pairs:
        one = explanation.compare(gold, model)
        mistakes = diagnosis.mistakes_at("gold", gold)
        # The metrics compare no calls of different names, but the diagnosis knows a tool's other spellings.
        if one.similarity is None and not any(mistake.differences for mistake in mistakes):
            continue
        outcome = _outcome(explanation, one)
        counted = [difference for difference in one.differences if not difference.is_cosmetic]
        sharing = [] if outcome == "strong" else counted or one.differences
        knock_ons = [mistake for mistake in mistakes if mistake.follows is not None]
        tool, call = explanation.gold.calls[gold].name, label(explanation.gold, gold)
        for difference in one.differences:
            if not any(_explains(mistake, difference) for mistake in knock_ons):
                cost = 1 / len(sharing) if sharing and not (difference.is_cosmetic and counted) else 0.0
                examples.append(MismatchExample(key, tool, gold, model, call, difference, outcome, cost))
    return examples


def _outcome(explanation: Explanation, pair: CallComparison) -> Outcome:
    """The official metrics may match the gold call with another call, such as a rejected attempt at it."""
    if pair.gold not in explanation.pairs or pair.strength in ("below", None):
        return "unmatched"
    if pair.strength == "weak":
        return "weak"
    return "suspect" if any(one.is_mistake for one in pair.differences) else "strong"


def _explains(mistake: Mistake, difference: Difference) -> bool:
    """A failed call has no differences of its own, and explains all of its pair's."""
    paths = [one.path for one in mistake.differences]
    return difference.path in paths if paths else mistake.kind == "failed-call"


def group_mismatches(examples: Iterable[MismatchExample], cosmetic: bool = False) -> list[Mismatch]:
    """Costliest first. Cosmetic differences are left out unless asked for."""
    groups: dict[tuple[str, str, Kind], list[MismatchExample]] = defaultdict(list)
    for example in examples:
        if cosmetic or not example.difference.is_cosmetic:
            groups[example.tool, pointer(example.difference.path), example.difference.kind].append(example)
    mismatches = [
        Mismatch(
            *group,
            cost=math.fsum(example.cost for example in found),
            examples=tuple(
                sorted(found, key=lambda example: (-example.cost, str(example.key), example.gold))
            ),
        )
        for group, found in groups.items()
    ]
    return sorted(mismatches, key=lambda m: (-round(m.cost, 9), -len(m.examples), m.tool, m.path, m.kind))
