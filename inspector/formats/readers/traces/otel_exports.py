"""Finds the spans in an export of OpenTelemetry traces: OTLP JSON, Tempo, Jaeger or a flat list."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from inspector.core.jsontext import as_number
from inspector.formats.fields import decoded, first, text_at, without
from inspector.formats.readers.traces.otel_spans import TraceSpan, listed_items, nested_at_dots

_NESTS = (
    *("resourceSpans", "resource_spans", "batches"),
    *("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "spans", "traces"),
)


def raw_spans(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from raw_spans(item)
    elif not isinstance(value, dict):
        return
    elif _identifier(value, "spanId", "span_id"):
        yield value
    elif first(value, "spanID"):
        yield _from_jaeger(value)
    else:
        for key in _NESTS:
            yield from raw_spans(value.get(key))


def read_span(raw: dict[str, Any]) -> TraceSpan:
    attributes = _pairs(raw.get("attributes"))
    attributes |= {
        key.removeprefix("attributes."): v for key, v in raw.items() if key.startswith("attributes.")
    }
    events = [
        (text_at(e, "name"), _pairs(first(e, "attributes")))
        for e in listed_items(first(raw, "events", "span_events"))
    ]
    for name, fields in events:
        if name == "gen_ai.client.inference.operation.details":
            attributes = fields | attributes
    # any-agent's key would clash with `gen_ai.output.type` once nested.
    if "gen_ai.output" in attributes:
        attributes["gen_ai.output.value"] = attributes.pop("gen_ai.output")
    adk = ("gcp.vertex.agent.tool_call_args", "gcp.vertex.agent.tool_response")
    if all(attributes.get(key) == "{}" for key in adk):
        # This is what ADK writes when it is told to record no content.
        attributes = without(attributes, *adk)
    status = raw.get("status") if isinstance(raw.get("status"), dict) else raw
    failed = text_at(status, "code", "status_code").upper() in ("2", "ERROR", "STATUS_CODE_ERROR")
    return TraceSpan(
        trace=_identifier(raw, "traceId", "trace_id"),
        id=_identifier(raw, "spanId", "span_id"),
        parent=text_at(raw, "parentSpanId", "parent_span_id", "parent_id", "parentId"),
        name=text_at(raw, "name"),
        start=_time_number(
            first(raw, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
        ),
        end=_time_number(first(raw, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")),
        error=text_at(status, "message", "description", "status_message") if failed else None,
        attributes=nested_at_dots(attributes),
        events=events,
    )


def _from_jaeger(raw: dict[str, Any]) -> dict[str, Any]:
    tags, start = _pairs(raw.get("tags")), _time_number(raw.get("startTime"))
    return {
        "trace_id": raw.get("traceID"),
        "span_id": raw["spanID"],
        "parent_id": next((first(one, "spanID") for one in listed_items(raw.get("references"))), None),
        "name": raw.get("operationName"),
        "start_time": start,
        "end_time": start + _time_number(raw.get("duration")),
        "status": {"code": tags.get("otel.status_code"), "message": tags.get("otel.status_description")},
        "attributes": tags,
    }


def _identifier(raw: Any, camel: str, snake: str) -> str:
    return text_at(raw, camel, snake, f"context.{snake}") or text_at(first(raw, "context"), snake, camel)


def _time_number(value: Any) -> float:
    """A time as a number, in whatever unit its exporter uses; 0 if there is none."""
    if (number := as_number(value)) is not None:
        return number
    if isinstance(value, list) and len(value) == 2:
        return (as_number(value[0]) or 0) + (as_number(value[1]) or 0) / 1e9
    with suppress(ValueError, TypeError, OverflowError):
        time = datetime.fromisoformat(value)
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return 0


def _pairs(attributes: Any) -> dict[str, Any]:
    if isinstance(attributes := decoded(attributes), list):
        return {text_at(pair, "key"): _untyped(first(pair, "value")) for pair in attributes}
    return dict(attributes) if isinstance(attributes, dict) else {}


def _untyped(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    kind, inner = next(iter(value.items()), ("", None))
    if kind.startswith("array"):
        return [_untyped(item) for item in listed_items(first(inner, "values"))]
    if kind.startswith("kvlist"):
        return _pairs(first(inner, "values"))
    with suppress(ValueError):
        return int(inner) if kind.startswith("int") and isinstance(inner, str) else inner
    return inner
