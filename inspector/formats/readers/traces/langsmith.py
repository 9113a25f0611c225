"""LangSmith's runs: flat, nested under `child_runs`, or as the start and the end that a tracer sends."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import Record, amount_at, count_at, filled, first, list_at, text_at
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.logs.messages import read_usage
from inspector.formats.readers.traces.otel import read_traces
from inspector.formats.readers.traces.stored_spans import StoredSpan

_KINDS = {"llm": "model", "chat_model": "model", "tool": "tool"}
_WITHOUT_CONTENT = (
    "without inputs or outputs, so the diagnosis asks about those. Export the runs with `inputs` and "
    "`outputs`, and run the agent without LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS"
)


def recognises(value: Any, origin: SourceFile) -> bool:
    return any(first(run, "run_type") and first(run, "start_time", "dotted_order") for run in _runs(value))


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    runs: dict[str, Record] = {}
    lines: dict[str, int] = {}
    for value, line in items:
        with origin.at(line):
            for run in _runs(value):
                runs[run["id"]] = runs.get(run["id"], {}) | filled(**run)
                lines.setdefault(run["id"], line)
    for run in runs.values():
        above = [run]
        while not above[-1].get("trace_id") and len(above) <= len(runs):
            if (parent := text_at(above[-1], "parent_run_id")) not in runs:
                break
            above.append(runs[parent])
        run["trace_id"] = first(above[-1], "trace_id", "parent_run_id", "id")
    found = (JsonItem(run, lines[id]) for id, run in runs.items())
    return read_traces(found, origin, lambda run: [_span(run, origin)], _WITHOUT_CONTENT)


def _runs(value: Any, parent: str | None = None) -> Iterator[Record]:
    id = text_at(value, "id", "run_id")
    if id and value.keys() & {"run_type", "dotted_order", "end_time"}:
        yield value | {"id": id, "parent_run_id": value.get("parent_run_id") or parent}
        parent = id
    for inner in value if isinstance(value, list) else list_at(value, "child_runs", "runs", "traces"):
        yield from _runs(inner, parent)


def _span(run: Record, origin: SourceFile) -> StoredSpan:
    status = {"code": "ERROR", "message": run["error"]} if run.get("error") else {}
    span = {"span_id": run["id"], "parent_id": run.get("parent_run_id"), "status": status}
    span |= {key: run.get(key) for key in ("trace_id", "name", "start_time", "end_time")}
    outputs = run.get("outputs")
    reported = first(outputs, "usage_metadata", "usage") or first(first(outputs, "llm_output"), "token_usage")
    counted = run if count_at(run, "prompt_tokens") else run.get("token_usage") or reported
    tokens = read_usage(counted, amount_at(run, "total_cost"))
    # A tool without arguments has no inputs, but only hidden ones come without outputs too.
    inputs = run.get("inputs") or ({} if outputs else None)
    return StoredSpan.of(
        span, _KINDS.get(text_at(run, "run_type").lower(), ""), inputs, outputs, tokens, origin
    )
