"""The `.traj` files of SWE-agent, whose actions are lines of text or function calls."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile
from typing import Any

from inspector.formats.fields import (
    Record,
    ShapeError,
    amount_at,
    as_list,
    count_at,
    filled,
    first,
    list_at,
    require,
    text_at,
)
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import (
    LoggedCall,
    LoggedMessage,
    LoggedResult,
    read_call,
    read_content,
    read_usage,
)
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.readers.benchmarks.swe_bench_folder import is_companion as is_companion
from inspector.formats.readers.benchmarks.swe_bench_folder import outcome_of

# SWE-agent's own commands. Any other action is a line for the shell.
_COMMANDS = frozenset(
    {
        "open",
        "goto",
        "scroll_up",
        "scroll_down",
        "set_cursors",
        "create",
        "edit",
        "insert",
        "str_replace_editor",
    }
    | {"find_file", "search_dir", "search_file", "filemap", "submit", "exit_forfeit"}
)
_HISTORY = ("history", "messages")
# The harness writes these in the model's place when it gives up.
_STOPS = ("exit_cost", "exit_context", "exit_format", "exit_api", "exit_error")
_LOST = ("exit_api", "exit_environment_error")


def recognises(value: Any, origin: SourceFile) -> bool:
    log = _chosen_attempt(value)
    steps = (step for step in list_at(log, "trajectory")[:1] if isinstance(step, dict))
    return any({"action", "observation", "response"} <= step.keys() for step in steps) or any(
        first(message, "agent") and first(message, "action") for message in list_at(log, *_HISTORY) or [log]
    )


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    """Messages that stand alone in the file are one history."""
    loose = []
    for value, line in items:
        if text_at(value, "role"):
            loose.append(value)
            continue
        with origin.at(line):
            yield JsonItem(_record(_chosen_attempt(value), origin), line)
    if loose:
        with origin.at(1):
            yield JsonItem(_record({"history": loose}, origin))


def _chosen_attempt(value: Any) -> Any:
    """An agent that retries puts its best attempt at the top. Until it has chosen, the last one counts."""
    attempts = list_at(value, "attempts")
    return attempts[-1] if attempts and "trajectory" not in value else value


def _record(log: Any, origin: SourceFile) -> Record:
    if first(log, "trajectory", *_HISTORY) is None:
        raise ShapeError("the record has neither `trajectory` nor `history`.")
    builder, info = RecordBuilder(origin, numbered=False), first(log, "info")
    history = as_list(first(log, *_HISTORY), "`history`")
    shown = [message for message in history if not first(message, "is_demo")]
    for message in takewhile(
        lambda one: first(one, "is_demo") or text_at(one, "role") != "assistant", history
    ):
        is_question = text_at(message, "role") == "user" and not message.get("is_demo")
        builder.add(
            read_content(first(message, "content"), LoggedMessage("user" if is_question else "system"))
        )
    function_calls = defaultdict(list)
    for message in shown:
        if calls := list_at(message, "tool_calls"):
            function_calls[text_at(message, "action").strip()].append(calls)
    for step in as_list(first(log, "trajectory"), "`trajectory`") or _steps_in(shown):
        _add_step(builder, step, function_calls)
    stats, status = first(info, "model_stats"), text_at(info, "exit_status")
    tokens = {
        "input_tokens": count_at(stats, "tokens_sent"),
        "output_tokens": count_at(stats, "tokens_received"),
    }
    # A replay asks no model, and counts nothing.
    if any(tokens.values()):
        builder.add_usage(read_usage(tokens, amount_at(stats, "instance_cost")))
    task = text_at(log, "instance_id")
    return builder.record(
        filled(exit_status=status, submission=text_at(info, "submission")),
        id=task,
        passed=outcome_of(task, origin),
        harness_error=status if status in _LOST else None,
    )


def _steps_in(history: list[Any]) -> list[Record]:
    """A demonstration file has only a history."""
    return [
        {name: first(message, name) for name in ("action", "thought")}
        | {"observation": first(following, "content")}
        for message, following in pairwise([*history, None])
        if text_at(message, "role") == "assistant"
    ]


def _add_step(builder: RecordBuilder, step: Any, function_calls: dict[str, list[list[Any]]]) -> None:
    require(step, dict, "a step")
    action, thought = text_at(step, "action").strip(), text_at(step, "thought")
    if action in _STOPS or (not action and thought.startswith("Exit")):
        builder.add_context(thought)
        return
    message = LoggedMessage("assistant", [thought])
    if function_calls.get(action):
        message.calls = [read_call(call)._replace(id="") for call in function_calls[action].pop(0)]
    elif action:
        name = action.split(maxsplit=1)[0]
        message.calls = [LoggedCall("", name if name in _COMMANDS else "bash", {"command": action})]
    if message.calls and step.get("observation") is not None:
        message.results = [LoggedResult("", step["observation"], seconds=amount_at(step, "execution_time"))]
    builder.add(message)
