"""The sessions of Google's Agent Development Kit, their bare events, and the results of `adk eval`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import Record, as_text, count_at, first, list_at, require, text_at
from inspector.formats.logs.conversations import read_conversations
from inspector.formats.logs.gemini_content import field
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.record_builder import RecordBuilder
from inspector.formats.native.m3bench import EMBEDDED_GOLD
from inspector.formats.readers.google.adk_events import add_event, add_invocation

# EvalStatus. Its other values mean that nothing was evaluated.
_OUTCOMES = {"1": True, "2": False}


def recognises(value: Any, origin: SourceFile) -> bool:
    events = value if isinstance(value, list) else [value, *list_at(value, "events")[:1]]
    return any(map(_is_event, events[:2])) or bool(_case_results(value))


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    results: list[JsonItem] = []

    def sessions() -> Iterator[JsonItem]:
        for value, line in items:
            if cases := _case_results(value):
                results.extend(JsonItem(case, line) for case in cases)
            elif isinstance(first(value, "events"), list):
                rest = {name: one for name, one in value.items() if name != "events"}
                yield JsonItem(rest | {"messages": value["events"]}, line)
            else:
                yield JsonItem(value, line)

    yield from read_conversations(sessions(), origin, add_event, numbered=False)
    runs = Counter(as_text(field(case, "eval_id")) for case, _ in results)
    trials: Counter[str] = Counter()
    for case, line in results:
        with origin.at(line):
            trials[task := as_text(field(case, "eval_id"))] += 1
            yield JsonItem(_evaluated(case, task, trials[task] if runs[task] > 1 else None, origin), line)


def _is_event(value: Any) -> bool:
    is_own = first(value, "invocation_id", "invocationId") is not None or list_at(
        first(value, "content"), "parts"
    )
    return bool(is_own and text_at(value, "author"))


def _case_results(value: Any) -> list[Any]:
    return list_at(value, "eval_case_results", "evalCaseResults")


def _evaluated(case: Any, task: str, trial: int | None, origin: SourceFile) -> Record:
    require(case, dict, "a case's result")
    builder, gold = RecordBuilder(origin, numbered=False), RecordBuilder(origin, numbered=False)
    compared = list_at(case, "eval_metric_result_per_invocation", "evalMetricResultPerInvocation")
    # The session says which calls were made together, and what they returned.
    events = list_at(field(case, "session_details"), "events")
    for event in events:
        add_event(builder, event)
    for pair in compared:
        if not events:
            add_invocation(builder, field(pair, "actual_invocation"))
        if expected := field(pair, "expected_invocation"):
            add_invocation(gold, expected)
    status = as_text(count_at(case, "final_eval_status", "finalEvalStatus"))
    fields = {"id": task, "trial": trial, "passed": _OUTCOMES.get(status)}
    return builder.record({EMBEDDED_GOLD: gold.record()} if gold.question or gold.steps else None, **fields)
