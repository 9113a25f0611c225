"""LangGraph's streams, OpenTelemetry's dialects, and the exports of Langfuse and LangSmith."""

import json

import pytest

import inspector
from tests.formats.logs import save
from tests.support import call, m3inspect, record, write

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

ASKED = {"role": "user", "content": "Price of tea?"}
CALL = {"id": "c1", "type": "function", "function": {"name": "price", "arguments": '{"item": "tea"}'}}
# Each provider's first answer, and its last.
ANSWERS = {
    "openai": [
        {"choices": [{"message": {"role": "assistant"} | one}]}
        for one in ({"tool_calls": [CALL]}, {"content": "3."})
    ],
    "responses": [
        {"output": [{"type": "function_call", "call_id": "c1"} | CALL["function"]]},
        {
            "output": [
                {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "3."}]}
            ]
        },
    ],
    "anthropic": [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "c1", "name": "price", "input": {"item": "tea"}}],
        },
        {"role": "assistant", "content": [{"type": "text", "text": "3."}]},
    ],
    "gemini": [
        {"candidates": [{"content": {"role": "model", "parts": [part]}}]}
        for part in ({"function_call": {"name": "price", "args": {"item": "tea"}}}, {"text": "3."})
    ],
    "vercel": [[{"toolCallId": "c1", "toolName": "price", "input": '{"item": "tea"}'}], "3."],
}


def calls_of(trajectory):
    return [(one.name, one.arguments, one.result) for one in trajectory.calls]


@pytest.mark.parametrize(
    ("file", "calls", "reply"),
    [
        ("langgraph-history/stream.jsonl", [("price", {"item": "tea"}, "3")], "It costs 3."),
        (
            "langgraph-list-update/stream.jsonl",
            [("price", {"item": one}, f"{one}: 12") for one in ("tea", "pot")],
            "All are 12.",
        ),
        ("otel-two-instrumentors-one-id/trace.json", [("pay_invoice", {"invoice": "IN-7"}, "ok")], ""),
        ("otel-unread-arguments/trace.json", [("get_time", {"zone": "Europe/Oslo"}, "09:15")], "Done."),
    ],
)
def test_a_case_is_one_trajectory_with_each_call_once(shared_data, file, calls, reply):
    [read] = inspector.read(shared_data / "cases" / file, strict=True)
    assert (calls_of(read), read.final_reply) == (calls, reply)


def test_version_2_of_langgraphs_stream(shared_data):
    [read] = inspector.read(shared_data / "cases/langgraph-v2/lc-updates-v2.jsonl", strict=True)
    assert [(one.result[:5], one.is_error) for one in read.calls] == [("fine", None), ("Error", True)]
    assert (read.input_tokens, read.final_reply) == (2000, "done")


def test_a_stream_with_empty_updates_is_one_run_and_two_histories_are_two(tmp_path):
    def said(*texts):
        return {
            "messages": [
                {"type": kind, "content": t, "id": t} for kind, t in zip(("human", "ai"), texts, strict=True)
            ]
        }

    updates = [{"before": None}, {"agent": said("a?", "a.")}, {"after": None}, {"other": said("b?", "b.")}]
    read = inspector.read(write(tmp_path / "log.jsonl", *updates), strict=True)
    assert [(one.question, one.final_reply) for one in read] == [("a?", "a."), ("b?", "b.")]


def span(id, start, end, **attributes):
    return {"trace_id": "t", "span_id": id, "start_time": start, "end_time": end, "attributes": attributes}


def test_calls_without_ids_at_one_time_are_two_if_their_arguments_differ(tmp_path):
    def asking(item):
        asked = [
            {
                "role": "assistant",
                "parts": [{"type": "tool_call", "name": "price", "arguments": {"item": item}}],
            }
        ]
        return span(
            item, 1, 3, **{"gen_ai.operation.name": "chat", "gen_ai.output.messages": json.dumps(asked)}
        )

    [read] = inspector.read(save(tmp_path / "log.json", [asking("tea"), asking("pot")]))
    assert [one.arguments["item"] for one in read.calls] == ["tea", "pot"]


@pytest.mark.parametrize(
    "keys",
    [
        ("gen_ai.tool.name", "gen_ai.tool.args", "gen_ai.output", "gen_ai.output.type"),
        ("ai.toolCall.name", "ai.toolCall.args", "ai.toolCall.result", "ai.operationId"),
        ("traceloop.entity.name", "traceloop.entity.input", "traceloop.entity.output", "traceloop.span.kind"),
    ],
)
def test_each_instrumentations_names_for_a_tools_run(tmp_path, keys):
    attributes = dict(zip(keys, ("price", '{"item": "tea"}', "3", "tool"), strict=True))
    [read] = inspector.read(save(tmp_path / "log.json", [span("a", 1, 2, **attributes)]))
    assert calls_of(read) == [("price", {"item": "tea"}, "3")]


def diagnosed(tmp_path, trace, gold):
    done = m3inspect(
        "diagnose",
        trace,
        "--gold",
        write(tmp_path / "gold.jsonl", gold),
        "--pair-by",
        "order",
        "--json",
    )
    return done.stderr, json.loads(done.stdout)["attempts"][0]


def test_a_trace_without_content_says_how_to_record_it_and_is_asked_about(shared_data, tmp_path):
    gold = record([call("ok", x=1), call("bad", x=2)], question="What is x?", final_reply="It is 17.")
    warning, task = diagnosed(tmp_path, shared_data / "cases/adk-otel/adk-otel.jsonl", gold)
    assert "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=" in warning
    assert (task["status"], task["mistakes"]) == ("unsure", [])
    assert [one["message"].count("log does not record") for one in task["doubts"]] == [1, 1, 1]
    assert not any(question.startswith("reads") for question in task["questions"])


@pytest.mark.parametrize(
    "hidden",
    [
        {},
        {"input.value": "__REDACTED__"},
        {"gcp.vertex.agent.tool_call_args": "{}", "gcp.vertex.agent.tool_response": "{}"},
    ],
)
def test_hidden_arguments_are_unknown_but_a_tool_that_is_never_called_is_a_mistake(tmp_path, hidden):
    trace = save(tmp_path / "log.json", [span("a", 1, 2, **{"gen_ai.tool.name": "send_mail"}, **hidden)])
    send, delete = call("send_mail", to="ann@example.com"), call("delete_draft", id=7)
    assert diagnosed(tmp_path, trace, record([send]))[1]["status"] == "unsure"
    task = diagnosed(tmp_path, trace, record([send], [delete]))[1]
    assert [(one["kind"], one["tool"]) for one in task["mistakes"]] == [("missing-call", "delete_draft")]
    # The mark survives a conversion.
    (tmp_path / "native.jsonl").write_text(m3inspect("convert", trace).stdout)
    assert diagnosed(tmp_path, tmp_path / "native.jsonl", record([send]))[1]["status"] == "unsure"


def spans_of(provider):
    """Each with its id, kind, input, output and error."""
    first, last = ANSWERS[provider]
    return [
        ("root", "chain", {"question": "Price of tea?"}, None, None),
        ("m1", "llm", {"messages": [ASKED]}, first, None),
        ("price", "tool", {"input": "{'item': 'tea'}"}, None, "sold out"),
        ("m2", "llm", {"messages": [ASKED]}, last, None),
    ]


def at(second):
    return f"2026-01-01T00:00:{second:02}Z"


def observations(provider, spelt=lambda value: value):
    return [
        {
            "id": id,
            "traceId": "t",
            "name": id,
            "type": {"chain": "SPAN", "llm": "GENERATION", "tool": "TOOL"}[kind],
        }
        | {"startTime": at(2 * n), "endTime": at(2 * n + 1), "parentObservationId": "root" if n else None}
        | {"input": spelt(given), "output": made and spelt(made), "level": "ERROR" if error else "DEFAULT"}
        | {
            "statusMessage": error,
            "usageDetails": {"input": 10, "input_cache_read": 90, "output": 5, "total": 105},
        }
        for n, (id, kind, given, made, error) in enumerate(spans_of(provider))
    ]


def runs(provider):
    return [
        {"id": id, "name": id, "run_type": kind, "parent_run_id": "root" if n else None, "error": error}
        | {"start_time": at(2 * n), "end_time": at(2 * n + 1), "inputs": given, "outputs": made}
        | {"prompt_tokens": 100, "completion_tokens": 5}
        for n, (id, kind, given, made, error) in enumerate(spans_of(provider))
    ]


EXPORTS = {
    "a download": lambda p: {"trace": {"id": "t"}, "observations": observations(p, json.dumps)},
    "a trace of the API": lambda p: {"id": "t", "observations": observations(p)},
    "a page of observations": lambda p: {"data": observations(p)[::-1], "meta": {"page": 1}},
    "runs": lambda p: runs(p)[::-1],
    "nested runs": lambda p: runs(p)[0] | {"child_runs": runs(p)[1:]},
}


@pytest.mark.parametrize("provider", ANSWERS)
@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_gives_the_call_its_failure_and_the_tokens_once(tmp_path, export, provider):
    [read] = inspector.read(save(tmp_path / "log.json", EXPORTS[export](provider)), strict=True)
    assert calls_of(read) == [("price", {"item": "tea"}, "sold out")] and read.calls[0].is_error
    assert (read.question, read.final_reply, read.input_tokens, read.output_tokens) == (
        "Price of tea?",
        "3.",
        200,
        10,
    )


def test_a_root_run_alone_gives_the_calls_of_its_messages(tmp_path):
    messages = [
        ASKED,
        {"role": "assistant", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": "3"},
    ]
    [read] = inspector.read(
        save(tmp_path / "log.json", runs("openai")[0] | {"outputs": {"messages": messages}})
    )
    assert calls_of(read) == [("price", {"item": "tea"}, "3")]


@pytest.mark.parametrize(
    ("spans", "advice"), [(observations, "Export the observations"), (runs, "LANGSMITH_HIDE_INPUTS")]
)
def test_an_export_without_inputs_and_outputs_says_how_to_get_them(tmp_path, spans, advice):
    hidden = [one | {"input": None, "output": None, "inputs": {}, "outputs": {}} for one in spans("openai")]
    with pytest.warns(UserWarning, match=advice):
        [read] = inspector.read(save(tmp_path / "log.json", hidden))
    assert read.lacks_content and read.calls[0].arguments is None


def test_calls_with_unknown_arguments_are_no_loop(tmp_path):
    spans = [span(str(n), 2 * n + 1, 2 * n + 2, **{"gen_ai.tool.name": "send_mail"}) for n in range(6)]
    [attempt] = json.loads(m3inspect("diagnose", save(tmp_path / "a.json", spans), "--json").stdout)[
        "attempts"
    ]
    assert (len(attempt["calls"]), attempt["flags"]) == (6, [])
