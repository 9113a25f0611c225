"""The results and the possible answers of the Berkeley Function Calling Leaderboard."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from inspector.core import demands
from inspector.formats.fields import (
    Record,
    ShapeError,
    as_amount,
    as_text,
    decode_arguments,
    decoded,
    filled,
    first,
    list_at,
    require,
    text_at,
    whole,
    without,
)
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import LoggedCall, LoggedMessage, LoggedResult, read_call, read_message
from inspector.formats.logs.python_calls import python_calls
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.native.m3bench import EMBEDDED_GOLD
from inspector.formats.readers.benchmarks.bfcl_files import RelatedFiles, numbered_id, why_failed
from inspector.formats.readers.benchmarks.bfcl_gold import EXACT_CALLS, gold_fields, tool_name

_MEASURES = {"input_token_count": "input_tokens", "output_token_count": "output_tokens", "latency": "seconds"}
_BFCL_ID = re.compile(r"([a-z]+(?:_[a-z]+)*)_\d+(-[\w-]+)?")
_ANSWER_KEYS = {"id", "ground_truth", "source", "num_hops"}
_LOST = "Error during inference"


def recognises(value: Any, origin: SourceFile) -> bool:
    if not isinstance(value, dict):
        return False
    if "result" in value:
        is_bare = value.keys() <= {"id", "result", "traceback"} and _BFCL_ID.fullmatch(text_at(value, "id"))
        return bool(is_bare or (value.keys() & {"id", "idx"} and "input_token_count" in value))
    has_own_id = _BFCL_ID.fullmatch(text_at(value, "id")) and value.keys() <= _ANSWER_KEYS
    is_answer = value.keys() == {"id", "ground_truth"} or (has_own_id and "ground_truth" in value)
    return bool(is_answer) and isinstance(value["ground_truth"], dict | list)


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    related, is_all_scored = RelatedFiles(origin), True
    if (scored := related.scored_count()) is not None:
        items = list(items)
        results = sum(isinstance(value, dict) and "result" in value for value, _ in items)
        is_all_scored = scored >= results
        if results and scored != results:
            unlisted = "counts as passed" if is_all_scored else "has no outcome"
            origin.shortfalls.append(
                f"its score file covers {scored:,} results, not these {results:,}. "
                f"A result that it does not list as a failure {unlisted}."
            )
    for number, (value, line) in enumerate(items):
        with origin.at(line):
            require(value, dict, "the record")
            task = text_at(value, "id") or numbered_id(origin.path, number)
            if "result" in value:
                yield JsonItem(_result(value, task, related, origin, is_all_scored), line)
            elif "ground_truth" in value:
                gold = _gold(value["ground_truth"], task, related)
                yield JsonItem({"id": task, "type": _category(task)} | gold, line)
            else:
                raise ShapeError("the record has neither `result` nor `ground_truth`, so it is not BFCL's.")


def _category(task: str) -> str:
    return found[1] if (found := _BFCL_ID.fullmatch(task)) else ""


def _language(task: str) -> str:
    return next((name for name in ("java", "javascript") if _category(task).endswith(name)), "")


def _gold(truth: Any, task: str, related: RelatedFiles) -> Record:
    requests = [
        "\n\n".join(text_at(raw, "content") for raw in turn if first(raw, "role") == "user")
        for turn in _question_turns(related.question(task))
    ]
    fields = gold_fields(truth, _language(task), requests, related.parameter_names)
    return {"question": "\n\n".join(requests[:1] if "turns" in fields else requests)} | fields


def _question_turns(question: Any) -> list[list[Any]]:
    """By release, a question is text, a list of messages, or a list of messages for each turn."""
    if not isinstance(question, list):
        return [[{"role": "user", "content": question}]] if question else []
    return question if all(isinstance(turn, list) for turn in question) else [question]


def _result(
    value: Record, task: str, related: RelatedFiles, origin: SourceFile, is_all_scored: bool
) -> Record:
    builder, result = RecordBuilder(origin), value["result"]
    is_lost = isinstance(result, str) and result.startswith(_LOST)
    is_multi_turn = bool(result) and isinstance(result, list) and all(isinstance(one, list) for one in result)
    turns = result if is_multi_turn else [] if is_lost else [[result]]
    logs = [log for log in list_at(value, "inference_log") if first(log, "begin_of_turn_query") is not None]
    questions = [list_at(log, "begin_of_turn_query") for log in logs] or _question_turns(
        related.question(task)
    )
    for answers, asked, log in zip_longest(turns, questions, logs):
        for raw in asked or ():
            builder.add(read_message(raw))
        for number, answer in enumerate(answers or ()):
            logged = list_at(log, f"step_{number}")
            thought = first(logged[0] if logged else value, "reasoning_content")
            builder.add(_answer(answer, thought if isinstance(thought, str) else "", _executed(logged)))
            results = [LoggedResult("", one.get("content")) for one in logged if first(one, "role") == "tool"]
            builder.add(LoggedMessage("tool", results=results))
    builder.add_usage(filled(**{ours: _total(value.get(name) or None) for name, ours in _MEASURES.items()}))
    passed, failure = related.outcome(task)
    gold = None
    if (
        truth := related.answers.get(re.sub(r"^(memory|web_search)_[a-z_]+(?=_\d)", r"\1", task))
    ) is not None:
        gold = _gold(truth, task, related)
    elif _category(task).endswith("irrelevance") or _category(task) == "relevance":
        # No call is the right answer. Until August 2024 the category was called `relevance`.
        gold = {"question": builder.question, "steps": [], demands.KEY: EXACT_CALLS}
    return builder.record(
        without(value, "result", "inference_log", *_MEASURES) | filled(**{EMBEDDED_GOLD: gold}),
        id=task,
        type=_category(task),
        passed=passed if is_all_scored or failure else None,
        harness_error=result if is_lost else "",
        verification={"output": why_failed(failure)} if failure else None,
    )


def _executed(logged: list[Any]) -> list[LoggedCall] | None:
    """The calls that BFCL made of one answer, in any model's format. None if its log does not tell."""
    for entry in (one for one in logged if first(one, "role") == "handler_log"):
        if "error" in entry:
            return []
        if written := list_at(entry, "model_response_decoded"):
            calls = [python_calls(as_text(one)) for one in written]
            return [call for one in calls for call in one] if all(calls) else None
    return None


def _answer(answer: Any, thought: str, executed: list[LoggedCall] | None) -> LoggedMessage:
    calls = _written_calls(answer) if executed is None else executed
    texts = [] if calls or not answer else [as_text(answer)]
    calls = [call._replace(name=tool_name(call.name)) for call in calls]
    return LoggedMessage("assistant", texts, [thought], calls=calls)


def _written_calls(answer: Any) -> list[LoggedCall]:
    """Calls as `[{name: arguments}]`; a prompted model writes them as Python, or answers in words."""
    listed = decoded(answer)
    listed = listed["tool_calls"] if isinstance(first(listed, "tool_calls"), list) else listed
    listed = [listed] if isinstance(listed, dict) else listed
    if isinstance(listed, list) and all(isinstance(one, dict) for one in listed):
        return [call for one in listed for call in _calls(one)]
    if isinstance(answer, list):
        return [call for one in answer for call in python_calls(as_text(one))]
    return python_calls(answer) if isinstance(answer, str) else []


def _calls(written: Record) -> list[LoggedCall]:
    if isinstance(written.get("name"), str) and len(written) > 1:
        return [read_call({"arguments": written.get("parameters")} | written)]
    named = {name: decode_arguments(arguments) for name, arguments in written.items()}
    return [LoggedCall("", name, arguments) for name, arguments in named.items() if name.strip()]


def _total(amounts: Any) -> float | None:
    """A multi-turn result has a number for each step of each turn. None if none can be read."""
    if isinstance(amounts, list):
        known = [total for total in map(_total, amounts) if total is not None]
        return sum(known) if known else None
    amount = as_amount(amounts)
    return whole(amount) if amount is not None and amount < 1e15 else None
