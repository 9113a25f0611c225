"""Attributes a failure without a model: sorts the diagnosis's mistakes into visual and logical errors.

Only the first error of each stream is blamed, and never a mistake that follows from an earlier one.
A guideline names tools and arguments, and no value.
"""

import re
from collections.abc import Iterator

from inspector.core.jsontext import key_of
from inspector.core.trajectory import Trajectory, label, place
from inspector.diagnosis.results import Mistake, MistakeKind
from inspector.facts.failures import has_failed
from inspector.facts.gestures import is_click, shapes_of
from inspector.facts.resource_graph import ResourceGraph
from inspector.lessons.attribution.case import CAUSES, Attribution, LessonCase, StreamError
from inspector.lessons.lesson import STREAMS, Stream
from inspector.lessons.words import words_in
from inspector.values.geometry import shapes_in
from inspector.values.reasons import Reason

# Values under these keys are the writer's own choice of words, and are never read off an image.
_COMPOSED = re.compile(
    r"content|title|label|caption|expression|sql|code$|path|file|output|format|unit|^text$"
)
_LONGEST_READING = 8
_SEARCHED = 20_000
_MOST_MISTAKES = 50
_ADVICE: dict[str, tuple[str, str]] = {
    "region": (
        "wrong-region",
        "Before {tool}, locate every object that the question names, and check that the coordinates "
        "enclose all of it and none of its neighbours.",
    ),
    "target": (
        "wrong-region",
        "Before {tool}, find the control by its label in the latest screenshot and aim at its centre; then "
        "check in the next screenshot that it took effect.",
    ),
    "look": (
        "wrong-object",
        "Before choosing `{argument}` for {tool}, look at the image again, and tell the object in question "
        "from similar ones by its colour, orientation and label.",
    ),
    "turn": (
        "wrong-object",
        "Before choosing `{argument}` for {tool}, find which way the object's top or its text points, and "
        "which way the tool turns.",
    ),
    "read": (
        "misread-text",
        "When `{argument}` of {tool} comes from the image, read it character by character from the right "
        "object; enlarge small text and do not guess.",
    ),
    "swapped": ("wrong-argument", "In {tool}, keep `{argument}` and its counterpart the right way round."),
    "schema": ("wrong-argument", "Follow the schema of {tool}: pass `{argument}` by that name and type."),
    "missing": ("wrong-argument", "Give {tool} the whole of `{argument}`, with nothing left out or added."),
    "value": (
        "wrong-argument",
        "Work out `{argument}` of {tool} from the question and the exact earlier results, and check each "
        "quantity, sign and condition in it.",
    ),
    "instead": ("wrong-tool", "Where the question calls for {tool}, do not use {other} in its place."),
    "skipped": ("wrong-tool", "Call {tool} for each item that needs it; do not skip it or guess its result."),
    "needless": ("wrong-tool", "Call {tool} only where the task asks for it and its conditions are met."),
    "rule": ("wrong-tool", "Keep this rule: {words}"),
    "early": ("wrong-conclusion", "Finish every part of the task before ending it or handing it over."),
    "order": ("wrong-order", "Call {tool} only after the calls that it depends on, and in a later step."),
    "refused": ("wrong-argument", "When {tool} returns an error, read it, mend the call and try again."),
    "idle": ("wrong-tool", "Carry out the task with the tools, in well-formed calls, before answering."),
    "observe": (
        "wrong-object",
        "Before answering, find in the image each thing that the question names, and count or read it "
        "a second time.",
    ),
    "verify": (
        "wrong-conclusion",
        "Before the final answer, check each step, and that the result is what the question asks for.",
    ),
    "conclusion": (
        "wrong-conclusion",
        "Before the final answer, check each requirement of the question against the tools' results.",
    ),
}
_ADVICE_BY_KIND: dict[MistakeKind, str] = {
    "wrong-value": "value",
    "missing-call": "skipped",
    "extra-change": "needless",
    "extra-call": "needless",
    "failed-call": "refused",
    "wrong-tool": "instead",
    "wrong-order": "order",
    "wrong-reply": "conclusion",
    "unfinished": "early",
    "broken-rule": "rule",
}


def by_rules(case: LessonCase) -> Attribution | None:
    """None for an attempt that passed or was lost. With no outcome, only calls that failed are blamed."""
    model = case.model
    if model.harness_error or model.passed:
        return None
    found = list(_errors(case))
    if not found and model.passed is False:
        advice = "verify" if _is_question(case) else "conclusion" if model.calls else "idle"
        found = [_finding(advice, "The task's check failed.")]
    first = (next((one for one in found if one.stream == stream), None) for stream in STREAMS)
    return Attribution("rules", tuple(filter(None, first))) if found else None


def general_finding(stream: Stream) -> StreamError:
    """For an error that a person names without words of their own."""
    if stream == "logical":
        return _finding("conclusion", "")
    return StreamError(
        stream, "wrong-object", "Look at the image again, and confirm each thing read from it."
    )


def _finding(rule: str, evidence: str, tool: str = "", **names: str) -> StreamError:
    cause, advice = _ADVICE[rule]
    stream: Stream = "visual" if cause in CAUSES["visual"] else "logical"
    short = {name: value[:100] for name, value in (names | {"tool": tool}).items()}
    # Lessons on different tools never merge, so advice that names no tool must not carry one.
    named_tool = tool if "{tool}" in advice else ""
    return StreamError(stream, cause, advice.format(**short), evidence[:500], named_tool)


def _errors(case: LessonCase) -> Iterator[StreamError]:
    if case.diagnosis is None:
        yield from _errors_without_gold(case.model)
        return
    # Once the check has failed the attempt, what was in doubt is the best explanation there is.
    mistakes = case.diagnosis.mistakes or (case.diagnosis.doubts if case.model.passed is False else ())
    for mistake in [one for one in mistakes if one.follows is None][:_MOST_MISTAKES]:
        argument = next((part for part in mistake.path or () if isinstance(part, str)), "arguments")
        other = "" if mistake.model_index is None else case.model.calls[mistake.model_index].name
        yield _finding(
            _advice(case, mistake),
            mistake.message,
            mistake.tool or "",
            argument=argument,
            other=other,
            words=mistake.rule.rstrip(".") + ".",
        )


def _errors_without_gold(model: Trajectory) -> Iterator[StreamError]:
    """A tool whose last call failed, or only calls that could not be read."""
    for n in {call.name: n for n, call in enumerate(model.calls)}.values():
        if has_failed(model.calls[n]):
            evidence = f"Call {label(model, n)} failed, and was never made to work."
            yield _finding("refused", evidence, model.calls[n].name)
    if model.malformed_rounds and not model.calls:
        yield _finding("idle", "No call could be read.")


def _advice(case: LessonCase, mistake: Mistake) -> str:
    """The key of the advice that would have prevented the mistake."""
    if mistake.differences:
        return _advice_on_value(case, mistake)
    if _is_question(case) and mistake.kind != "broken-rule":
        return "observe" if case.images and _missed_the_answer(case) else "verify"
    if not case.model.calls and mistake.kind not in ("wrong-reply", "broken-rule"):
        return "idle"
    return _ADVICE_BY_KIND[mistake.kind]


def _is_question(case: LessonCase) -> bool:
    return case.gold is not None and case.gold.demands.short_answer and not case.gold.calls


def _missed_the_answer(case: LessonCase) -> bool:
    """Whether the model gives an answer, and the right one comes up nowhere in its reasoning."""
    assert case.gold is not None
    right = case.gold.demands.choices.get(case.gold.final_reply, case.gold.final_reply)
    reasoning = re.sub(r"(?im)^\W*(step \d+|\d+[.)] )", "", case.model.final_reply)
    return bool(reasoning.strip()) and not words_in(right) <= words_in(reasoning)


def _advice_on_value(case: LessonCase, mistake: Mistake) -> str:
    difference, gold, index = mistake.differences[0], case.gold, mistake.gold_index
    if difference.kind in ("renamed", "type"):
        return "schema"
    path, on_image = difference.path, False
    is_misplaced = difference.reason in (Reason.ELSEWHERE, Reason.NEAR) and mistake.model_index is not None
    if is_misplaced and case.images and shapes_of(case.model, call := mistake.model_index or 0):
        return "target" if is_click(case.model.calls[call]) else "region"
    if gold and index is not None and (on_image := _reads_image(gold, index)):
        shapes = [shape for shape in shapes_in(gold.calls[index].arguments) if shape.kind != "place"]
        left_out = difference.gold if difference.kind == "missing" else None
        if any(path[-1:] and path[-1] in shape.fields for shape in shapes) or any(shapes_in(left_out, path)):
            return "region"
    if difference.kind in ("swapped", "missing", "extra"):
        return "swapped" if difference.kind == "swapped" else "missing"
    if _COMPOSED.search(key_of(path).replace("barcode", "bars")) or not case.images:
        return "value"
    if on_image:
        return "turn" if re.search("angle|degrees|rotation", key_of(path)) else "look"
    return "read" if _was_misread(case, mistake) else "value"


def _reads_image(trajectory: Trajectory, call: int) -> bool:
    resources = ResourceGraph(trajectory, values=False).resources
    return any(resource.kind == "image" and call in resource.consumers for resource in resources)


def _was_misread(case: LessonCase, mistake: Mistake) -> bool:
    """Whether the right value is in neither the question nor a result, and so must be from the image."""
    if mistake.origin and mistake.origin.source in ("turn", "call"):
        return False
    words = words_in(mistake.gold)
    needed = words - words_in(mistake.model)
    if not needed or len(words) > _LONGEST_READING or isinstance(mistake.gold, bool):
        return False
    earlier = _results_before(case.gold, mistake.gold_index or 0) if case.gold else ""
    # A number that comes after results is as likely worked out from them.
    is_derived = mistake.differences[0].kind == "number" and bool(earlier.strip())
    return not is_derived and not needed & words_in(f"{case.question} {earlier}")


def _results_before(trajectory: Trajectory, call: int) -> str:
    earlier = [one for step in trajectory.steps[: place(trajectory, call)[0]] for one in step.calls]
    return " ".join((one.result or "")[:_SEARCHED] for one in earlier[-50:])
