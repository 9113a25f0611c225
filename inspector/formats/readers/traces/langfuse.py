"""Langfuse's traces: a download, an answer of its API, or an export of observations."""

from collections.abc import Iterable, Iterator
from typing import Any

from inspector.formats.fields import Record, amount_at, count_at, decoded, filled, first, list_at, text_at
from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.readers.traces.otel import read_traces
from inspector.formats.readers.traces.stored_spans import StoredSpan

_KINDS = {"GENERATION": "model", "TOOL": "tool", "AGENT": "agent"}
_TYPES = (*_KINDS, "SPAN", "EVENT", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL")
_WITHOUT_CONTENT = (
    "without inputs or outputs, so the diagnosis asks about those. Export the observations with `input` and "
    "`output`, which a download of a very large trace leaves out, and do not turn off their capture"
)


def recognises(value: Any, origin: SourceFile) -> bool:
    return any(_observations(value))


def read(items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
    def spans(value: Any) -> Iterator[StoredSpan]:
        found = [_span(raw, origin) for raw in _observations(value)]
        trace = first(value, "trace") or value
        if found and first(trace, "id") == found[0].trace and not _is_observation(trace):
            root = {"trace_id": trace["id"], "span_id": "trace"}
            yield StoredSpan.of(root, "agent", trace.get("input"), trace.get("output"), {}, origin)
        elif not found and isinstance(value, dict):
            origin.unread.add("trace", "without observations not read; calls may be missing", value)
        yield from found

    return read_traces(items, origin, spans, _WITHOUT_CONTENT)


def _is_observation(value: Any) -> bool:
    has_place = first(value, "traceId", "trace_id") and first(value, "startTime", "start_time")
    return bool(has_place and first(value, "id")) and value.get("type") in _TYPES


def _observations(value: Any) -> Iterator[Record]:
    own = list_at(value, "observations") or list_at(first(value, "trace"), "observations")
    return filter(_is_observation, own or [value])


def _span(raw: Record, origin: SourceFile) -> StoredSpan:
    status = {"code": raw.get("level"), "message": first(raw, "statusMessage", "status_message")}
    span = {
        "trace_id": first(raw, "traceId", "trace_id"),
        "span_id": raw["id"],
        "parent_id": first(raw, "parentObservationId", "parent_observation_id"),
        "name": raw.get("name"),
        "start_time": first(raw, "startTime", "start_time"),
        "end_time": first(raw, "endTime", "end_time"),
        "status": status,
        "attributes": first(decoded(raw.get("metadata")), "attributes"),
    }
    kind = _KINDS.get(text_at(raw, "type"), "")
    return StoredSpan.of(span, kind, raw.get("input"), raw.get("output"), _usage(raw), origin)


def _usage(raw: Record) -> Record:
    """Each token is under one key, such as `input` or `input_cache_read`."""
    details = decoded(first(raw, "usageDetails", "usage_details")) or decoded(raw.get("usage"))
    counts = {key: count_at(details, key) or 0 for key in details} if isinstance(details, dict) else {}
    tokens = {
        f"{side}_tokens": sum(n for key, n in counts.items() if side in key and "Cost" not in key) or None
        for side in ("input", "output")
    }
    cost = amount_at(decoded(first(raw, "costDetails", "cost_details")), "total")
    return filled(**tokens, cost=cost or amount_at(raw, "totalCost", "calculatedTotalCost") or None)
