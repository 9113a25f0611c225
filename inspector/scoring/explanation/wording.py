"""Puts an explanation's parts into plain words."""

from collections.abc import Sequence
from functools import partial

from inspector.core.jsontext import pointer
from inspector.core.text.safe_text import fraction
from inspector.core.trajectory import label
from inspector.scoring.explanation.explanation import CallComparison, Explanation
from inspector.scoring.explanation.grid import other
from inspector.scoring.explanation.step_changes import StepChange
from inspector.scoring.explanation.unmatched import UnmatchedCall


def describe_miss(explanation: Explanation, miss: UnmatchedCall) -> str:
    """The cause, and the nearest candidate."""
    far = other(miss.side)
    ours, theirs = explanation.sides[miss.side], explanation.sides[far]
    tool = ours.calls[miss.index].name
    absent = f"The model never called {tool}" if miss.side == "gold" else f"The gold never calls {tool}"
    if miss.nearest is None:
        return f"{absent}, or anything like it." if theirs.calls else f"{absent}, or any tool."
    nearest, its_tool = f"{far} {label(theirs, miss.nearest)}", theirs.calls[miss.nearest].name
    if miss.cause == "wrong-tool":
        wanted, used = (tool, its_tool) if miss.side == "gold" else (its_tool, tool)
        return f"The model called {used} where the gold calls {wanted}; see {nearest}."
    if miss.cause in ("never-called", "not-in-gold"):
        return f"{absent}. The nearest is {nearest}, {its_tool}."
    to = partial(explanation.grid.between, miss.side, miss.index)
    similarity = fraction(to(miss.nearest) or 0, 3)
    holder = explanation.grid.partner(far, miss.nearest)
    taken = f"is paired with {miss.side} {label(ours, holder)}" if holder is not None else ""
    if miss.cause == "outbid":
        text = f"Its nearest, {nearest} at {similarity}, {taken}."
    else:
        needed = fraction(explanation.thresholds.weak)
        text = f"Its nearest, {nearest}, reaches only {similarity} of the {needed} needed"
        text += f", and {taken}." if taken else "."
    if miss.counterpart is not None and miss.counterpart != miss.nearest:
        left_over = f"{far} {label(theirs, miss.counterpart)}"
        text += f" The call left over, {left_over}, reaches {fraction(to(miss.counterpart) or 0, 3)}."
    return text


def describe_similarity(comparison: CallComparison) -> str:
    """`.962 strong`, `.713 weak, not paired`, `.412 below the threshold`."""
    number = fraction(comparison.similarity or 0.0, 3)
    if comparison.strength == "below":
        return f"{number} below the threshold"
    return f"{number} {comparison.strength}{'' if comparison.paired else ', not paired'}"


def describe_suspicion(comparison: CallComparison) -> str:
    """Why a strong pair is suspect."""
    reasons: dict[str, str] = {}
    for one in comparison.differences:
        if one.is_mistake:
            reasons.setdefault(one.note, pointer(one.path))
    if len(reasons) > 1 and all(note.startswith("exchanged") for note in reasons):
        reasons = dict([next(iter(reasons.items()))])
    told = [
        f"{path} {note}" if note.startswith("exchanged") else f"{path}: {note}"
        for note, path in reasons.items()
    ]
    return "; ".join(told[:2]) + (f"; and {len(told) - 2} more" if len(told) > 2 else "")


def describe_step_change(change: StepChange) -> str:
    gold, model = _numbers(change.gold_steps), _numbers(change.model_steps)
    if change.kind == "split":
        return f"Gold step {gold} runs in parallel; the model split it over steps {model}."
    if change.kind == "merged":
        return f"Gold steps {gold} follow each other; the model merged them into step {model}."
    passed = (change.passed or (0, 0))[0]
    order = "after" if passed > change.gold_steps[0] else "before"
    return f"The model did gold step {gold} (its step {model}) {order} gold step {passed + 1}."


def _numbers(steps: Sequence[int]) -> str:
    numbers = [str(step + 1) for step in steps]
    return f"{', '.join(numbers[:-1])} and {numbers[-1]}" if len(numbers) > 1 else numbers[0]
