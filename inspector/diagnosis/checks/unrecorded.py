"""Limits the findings on a log that was written without content to what the names of its tools show."""

from collections.abc import Iterable, Iterator

from inspector.diagnosis.attempt import AttemptAndGold
from inspector.diagnosis.checks.finding import Finding, question
from inspector.diagnosis.checks.reply import PLACE, states_answer
from inspector.diagnosis.results import Mistake


def within_record(attempt: AttemptAndGold, found: Iterable[Finding]) -> Iterator[Finding]:
    model = attempt.model
    lacks_arguments = any(call.arguments is None for call in model.calls)
    for one in found:
        if one.mistake.kind in ("wrong-reply", "unfinished") and not model.final_reply:
            continue
        # Which call stands for which gold call is a guess, and a call may do the job of several.
        is_never_called = one.mistake.kind == "missing-call" and one.mistake.tool not in attempt.model_tools
        is_shown = is_never_called or one.mistake.kind in ("extra-change", "extra-call", "failed-call")
        one.doubtful |= lacks_arguments and not is_shown
        yield one
    if not model.final_reply and states_answer(attempt):
        text, evidence = "Was the model's reply right?", [("The gold's reply", attempt.gold.final_reply)]
        asked = question(attempt, "unrecorded-reply", str(model.key), text, evidence)
        summary = "the log does not record the reply"
        mistake = Mistake(
            "wrong-reply", "unknown reply", summary, f"T{summary[1:]}.", place=PLACE, question=asked
        )
        yield Finding(len(model.calls) + 1, mistake, doubtful=True)
