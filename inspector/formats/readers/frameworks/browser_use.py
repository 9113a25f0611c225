"""The history that browser-use saves: for each step, the page, the model's actions and their results."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import PureWindowsPath
from typing import Any

from inspector.formats.fields import Record, as_list, count_at, first, list_at, text_at, time_at
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import LoggedCall, LoggedMessage, LoggedResult, read_usage
from inspector.formats.logs.record_builder import RecordBuilder

_THOUGHTS = ("thinking", "evaluation_previous_goal", "memory", "next_goal")


def recognises(value: Any, origin: SourceFile) -> bool:
    steps = list_at(value, "history")[:1]
    return any(
        isinstance(step, dict) and step.keys() >= {"model_output", "result", "state"} for step in steps
    )


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    for value, line in items:
        with origin.at(line):
            yield JsonItem(_record(as_list(first(value, "history"), "`history`"), origin), line)


def _record(steps: list[Any], origin: SourceFile) -> Record:
    builder = RecordBuilder(origin, numbered=False)
    for step in steps:
        asked = text_at(step, "state_message").partition("<user_request>")[2].partition("</user_request>")[0]
        if asked.strip() and not builder.question:
            builder.add(LoggedMessage("user", [asked.strip()]))
    for step in steps:
        if screenshot := _screenshot(first(step, "state"), origin):
            builder.add_screen(screenshot)
        _add_step(builder, step)
    return builder.record()


def _screenshot(state: Any, origin: SourceFile) -> str:
    """Newer releases keep it in a temporary folder, so a copy beside the history comes first."""
    if data := text_at(state, "screenshot"):
        return f"data:image/png;base64,{data}"
    name = PureWindowsPath(path := text_at(state, "screenshot_path")).name
    return origin.beside(f"screenshots/{name}") or origin.beside(name) or path


def _add_step(builder: RecordBuilder, step: Any) -> None:
    """`done` is the reply. A step stops at an error or a new page, and its later actions are not run."""
    output, results, details = first(step, "model_output"), list_at(step, "result"), first(step, "metadata")
    thoughts = [text_at(first(output, "current_state") or output, name) for name in _THOUGHTS]
    usage = read_usage({"input_tokens": count_at(details, "input_tokens")})
    message = LoggedMessage("assistant", [], thoughts, time=time_at(details, "step_start_time"), usage=usage)
    actions = (
        one for action in list_at(output, "action") if isinstance(action, dict) for one in action.items()
    )
    for n, (action, result) in enumerate(
        zip_longest((one for one in actions if one[1] is not None), results)
    ):
        text, error = text_at(result, "extracted_content", "long_term_memory"), text_at(result, "error")
        if action is None:
            builder.add_context(error or text)
        elif action[0] == "done" and not error:
            message.texts.append(text)
        else:
            error = error if result else "Not run, because the step stopped before it."
            message.calls.append(LoggedCall(str(n), *action))
            message.results.append(LoggedResult(str(n), error or text, bool(error) or None))
    builder.add(message)
