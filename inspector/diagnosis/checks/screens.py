"""Checks what an attempt does on a screen."""

from collections.abc import Iterator

from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.finding import Finding, call_evidence, call_subject, question, weighed
from inspector.diagnosis.checks.flags import LoneAttempt
from inspector.diagnosis.results import Flag, Mistake
from inspector.diagnosis.wording import call_named, call_place
from inspector.facts.gestures import is_click, shapes_of
from inspector.facts.images_seen import ImagesSeen
from inspector.images.identity import are_same


def idle_clicks(attempt: LoneAttempt) -> Iterator[Flag]:
    """Each click after which the screen is the same, byte for byte."""
    model, roots = attempt.model, attempt.roots
    if clicks := [m for m, call in enumerate(model.calls) if is_click(call)]:
        seen = ImagesSeen(model)
        # A harness that writes every screenshot to one file has kept only the last.
        is_one_file = len({image.path or image for image in seen.all}) == 1
        for m in () if is_one_file else clicks:
            if are_same(seen.in_view[m], seen.after(m), roots):
                yield Flag("idle-click", m, f"The screen did not change after {call_named(model, m)}.")


def other_coordinates(attempt: AttemptAndGold) -> Iterator[Finding]:
    """The gold's very numbers are another point where the two records count in different coordinates."""
    gold, model = attempt.gold, attempt.model
    for g, m in sorted(attempt.partner.items()) if gold.coordinates != model.coordinates else ():
        ours, theirs = shapes_of(gold, g)[:1], shapes_of(model, m)[:1]
        if ours and theirs and ours[0].bounds == theirs[0].bounds and ours[0].space != theirs[0].space:
            summary = f"the gold counts in {ours[0].space} and the model in {theirs[0].space}"
            message = f"In {call_named(model, m)}, the numbers are the gold's, but {summary}."
            subject = [call_subject(attempt, "gold", [g]), ours[0].space, theirs[0].space]
            text = f"Is the model's call acceptable, though {summary}?"
            asked = question(attempt, "values", subject, text, call_evidence(attempt, "model", [m]))
            tool, where = gold.calls[g].name, call_place(model, m)
            found = Mistake("wrong-value", "coordinates", summary, message, tool, g, m, where, question=asked)
            yield weighed(attempt, g, Finding(m, found, doubtful=True))
