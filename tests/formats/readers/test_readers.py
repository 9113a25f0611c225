import gzip
import json

import pytest

import inspector
from inspector.facts.failures import has_failed
from inspector.formats.logs import items
from inspector.formats.opening import open_run
from tests.formats import logs
from tests.formats.logs import LOGS, QUESTION, REPLY, RESULTS, STEPS, THOUGHT, event, save, span
from tests.formats.test_run import SAVES
from tests.support import call, record, write

EPISODE = [[(name, arguments, RESULTS[id], id == "b") for id, name, arguments in step] for step in STEPS]


def one(tmp_path, value, **options):
    [trajectory] = inspector.read(save(tmp_path / "log.json", value), strict=True, **options)
    return trajectory


def episode(trajectory):
    return [[(c.name, c.arguments, c.result, has_failed(c)) for c in step.calls] for step in trajectory.steps]


def names(trajectory):
    return [[call.name for call in step.calls] for step in trajectory.steps]


@pytest.mark.parametrize("name", LOGS)
def test_every_format_is_recognised_and_tells_the_same_episode(tmp_path, name):
    format, value = LOGS[name]
    read, run = one(tmp_path, value), open_run(tmp_path / "log.json")
    assert (run.format, run.is_native) == (format, False)
    assert (read.question, episode(read), read.final_reply) == (QUESTION, EPISODE, REPLY)
    assert [step.reasoning for step in read.steps] == [THOUGHT, THOUGHT]
    assert read.images == ("images/a.png" if format == "atif" else logs.URI,)
    untold = name in ("chat", "responses", "anthropic", "tau")
    assert (read.input_tokens, read.output_tokens) == ((None, None) if untold else (30, 3))


@pytest.mark.parametrize("how", SAVES)
@pytest.mark.parametrize("name", LOGS)
def test_a_log_reads_the_same_however_it_is_laid_out_and_saved(tmp_path, name, how):
    value = LOGS[name][1]
    lines = "\n\n".join(
        json.dumps(v, ensure_ascii=False) for v in (value if isinstance(value, list) else [value])
    )
    for text in (lines, json.dumps(value, indent=2, ensure_ascii=False, sort_keys=True)):
        assert one(tmp_path, SAVES[how](text)) == one(tmp_path, value)


@pytest.mark.parametrize("method", [logs.zipfile.ZIP_DEFLATED, logs.zipfile.ZIP_ZSTANDARD])
def test_an_eval_archive_reads_as_its_json(tmp_path, method):
    read = one(tmp_path, logs.zipped(logs.inspect_log(), method))
    assert read == one(tmp_path, logs.inspect_log())
    assert (read.id, read.trial, read.type, read.passed) == ("7", 2, "cafes", True)


@pytest.mark.parametrize(
    ("grade", "passed"), [("I", False), (1.0, True), (0.5, False), (True, True), (8, None)]
)
def test_an_inspect_score_becomes_an_outcome(tmp_path, grade, passed):
    assert one(tmp_path, logs.inspect_log(grade)).passed is passed


@pytest.mark.parametrize("name", ["inspect", "genai"])
def test_a_large_log_is_read_piece_by_piece(tmp_path, monkeypatch, name):
    log = {k: v * 2 if isinstance(v, list) else v for k, v in LOGS[name][1].items()}
    if name == "inspect":
        log["samples"][1] = log["samples"][1] | {"id": 8}
    whole = inspector.read(save(tmp_path / "log.json", log))
    monkeypatch.setattr(items, "_READ_WHOLE", 0)
    monkeypatch.setattr(items, "MAX_RECORD_BYTES", 200)
    assert inspector.read(tmp_path / "log.json") == whole


def test_mcpmark_gives_trial_outcome_and_the_innermost_result(tmp_path):
    messages = logs.mcpmark(tmp_path, 10)
    logs.mcpmark(tmp_path, 2, False, "Max turns exceeded")
    logs.mcpmark(tmp_path, 3, False, "State Duplication Error").unlink()
    save(logs.mcpmark(tmp_path, 4, False, "RateLimitError"), [])
    read = inspector.read(tmp_path, strict=True)
    assert [(t.trial, t.passed, t.harness_error, len(t.calls)) for t in read] == [
        (2, False, "", 3),
        (3, False, "State Duplication Error", 0),
        (4, False, "RateLimitError", 0),
        (10, True, "", 3),
    ]
    assert (episode(read[3]), read[3].calls[0].is_error, read[3].type) == (EPISODE, False, "maps")
    assert inspector.read(messages) == inspector.read(messages.with_name("meta.json")) == read[3:]


def test_an_id_that_is_used_twice_is_answered_at_its_latest_call(tmp_path):
    asks = [{"role": "assistant", "tool_calls": logs.chat_calls([("x", name, {})])} for name in "ab"]
    read = one(tmp_path, [*asks, {"role": "tool", "tool_call_id": "x", "content": ""}])
    assert [call.result for call in read.calls] == [None, ""]


def test_old_function_calls_are_answered_by_name(tmp_path):
    ask = {"role": "assistant", "content": None, "function_call": {"name": "f", "arguments": ""}}
    assert episode(one(tmp_path, [ask, {"role": "function", "name": "f", "content": "1"}])) == [
        [("f", {}, "1", False)]
    ]


def test_tools_that_openai_runs_itself_are_calls(tmp_path):
    output = [
        {"type": "mcp_list_tools", "id": "0"},
        {
            "type": "mcp_call",
            "id": "1",
            "server_label": "fs",
            "name": "read",
            "arguments": "{}",
            "error": "no",
        },
        {"type": "web_search_call", "id": "2", "action": {"query": "x"}},
    ]
    read = one(tmp_path, {"type": "files", "input": "Hi", "output": output})
    assert episode(read) == [[("fs/read", {}, "no", True), ("web_search", {"query": "x"}, None, False)]]


def test_a_subagent_s_calls_count_but_it_neither_asks_nor_replies(tmp_path):
    def use(name):
        return [{"type": "tool_use", "id": name, "name": name, "input": {}}]

    lines = [
        event("user", "Caveat", isMeta=True),
        event("user", "<command-name>/clear</command-name>"),
        event("user", QUESTION),
        event("assistant", use("Task"), "m1"),
        event("user", "Look around.", isSidechain=True),
        event("assistant", use("Read"), "m2", isSidechain=True),
        event("assistant", "Found it.", "m3", isSidechain=True),
        event("assistant", use("Bash"), "m1", type="Assistant"),
    ]
    read = one(tmp_path, lines)
    assert (read.question, names(read), read.final_reply) == (QUESTION, [["Task", "Bash"], ["Read"]], "")


def test_joined_sessions_are_apart_but_a_resumed_one_goes_on(tmp_path):
    lines = [
        event("user", "a", uuid="1"),
        event("assistant", "b", "m", uuid="2", parentUuid="1", sessionId="resumed"),
        event("user", "c", uuid="3", sessionId="other"),
    ]
    read = inspector.read(write(tmp_path / "log.jsonl", *lines))
    assert [(t.id, t.question, t.final_reply) for t in read] == [("s", "a", "b"), ("other", "c", "")]


def test_tau_bench_agents_that_call_in_text(tmp_path):
    traj = [
        {"role": "assistant", "content": 'Thought: so.\nAction:\n{"name": "f", "arguments": {"a": 1}}'},
        {"role": "user", "content": "API output: 2"},
        {"role": "assistant", "content": 'Action:\n{"name": "respond", "arguments": {"content": "Two."}}'},
    ]
    read = one(tmp_path, [logs.tau() | {"traj": traj}])
    assert (episode(read), read.final_reply) == ([[("f", {"a": 1}, "2", False)]], "Two.")


def test_without_model_spans_calls_of_one_agent_that_overlap_are_a_step(tmp_path):
    def tool(n, name, **place):
        return span(n, {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}, **place)

    spans = [tool(0, "a", end=45), tool(1, "b"), tool(2, "inner", parent="s0"), tool(5, "c", parent="s5")]
    read = one(tmp_path, [*spans[:3], spans[3] | {"status": {"code": "ERROR", "message": "no"}}])
    assert (names(read), read.calls[-1].is_error) == ([["a", "b"], ["inner"], ["c"]], True)


@pytest.mark.parametrize(("end", "steps"), [(5, 2), (15, 1)])
def test_one_call_in_two_model_spans_counts_once_only_when_they_overlap(tmp_path, end, steps):
    asked = logs.openinference()[0]["attributes"] | {
        "llm.input_messages.1.message.tool_calls.0.tool_call.id": "x"
    }
    assert names(one(tmp_path, [span(0, asked, end=end), span(1, asked)])) == [["search", "search"]] * steps


def test_a_native_object_of_records_may_be_larger_than_one_record(tmp_path, monkeypatch):
    monkeypatch.setattr(items, "MAX_RECORD_BYTES", 400_000)
    by_id = {id: {"image": "x" * 300_000} | record(call(), id=id) for id in "ab"}
    assert [task.id for task in inspector.read(save(tmp_path / "a.json", by_id))] == ["a", "b"]


def test_an_embedded_atif_subagent_s_calls_follow_the_step_that_started_it(tmp_path):
    log = logs.atif()
    log["steps"][1]["observation"]["results"][0]["subagent_trajectory_ref"] = [{"trajectory_id": "sub"}]
    steps = [
        {"source": "agent", "message": "Mine.", "tool_calls": [{"function_name": "ls", "arguments": {}}]}
    ]
    log["subagent_trajectories"] = [{"trajectory_id": name, "steps": steps} for name in ("other", "sub")]
    read = one(tmp_path, log)
    assert (names(read), read.final_reply) == ([["search", "search"], ["ls"], ["map"], ["ls"]], REPLY)


def test_a_message_of_an_unknown_role_is_kept_and_named(tmp_path):
    run = open_run(
        save(tmp_path / "a.json", [{"role": " User ", "content": "a"}, {"role": "judge", "content": "b"}])
    )
    read = run.record(run.ids["a"])
    assert read["question"] == "a"
    assert read["turns"][1:] == [{"after_step": 0, "role": "judge", "text": "b", "message": 2}]
    assert "unknown role ('judge')" in run.warnings[0]


def test_jaeger_s_export_reads_like_any_other(tmp_path):
    spans = [
        {
            "traceID": "t",
            "spanID": one["span_id"],
            "startTime": one["start_time"],
            "tags": [{"key": key, "value": value} for key, value in one["attributes"].items()],
        }
        for one in logs.openinference()
    ]
    assert episode(one(tmp_path, {"data": [{"traceID": "t", "spans": spans}]})) == EPISODE


def test_many_conversations_keep_their_ids_or_are_numbered(tmp_path):
    plain = [{"role": "user", "content": "Hi"}]
    named = {"id": 7, "question": "?", "messages": logs.anthropic(), "trial": 2, "passed": True}
    read = inspector.read(write(tmp_path / "log.jsonl", plain, named, {"messages": logs.chat()}))
    assert [(t.id, t.trial, t.passed, len(t.calls)) for t in read] == [
        ("log-1", None, None, 0),
        ("7", 2, True, 3),
        ("log-2", None, None, 3),
    ]
    by_id = save(tmp_path / "by-id.json", {"a": logs.chat(), "b": {"messages": plain}})
    assert [t.id for t in inspector.read(by_id)] == ["a", "b"]


def test_neither_a_foreign_word_nor_a_native_one_misleads(tmp_path):
    native = write(tmp_path / "a.jsonl", record(messages=logs.chat()))
    assert (open_run(native).format, open_run(native).is_native) == ("m3bench", True)
    assert len(one(tmp_path, record(messages=logs.chat()), format="openai-chat").calls) == 3
    assert len(one(tmp_path, {"id": "a", "question": "?", "calls": 3, "messages": logs.chat()}).calls) == 3


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ({"name": "x"}, {}, "log.json: no trajectory in any known format. It looks like an object"),
        (logs.chat(), {"format": "atif"}, "log.json:1: .*so it is not ATIF"),
        (logs.chat(), {"format": "yaml"}, "`yaml` is no format"),
        ([{"role": "assistant", "tool_calls": 5}], {}, "log.json:1: `tool_calls` should be a list"),
        ({"eval": {}, "status": "started"}, {}, "read as inspect, the file holds no trajectory"),
        (logs.zipped(logs.inspect_log())[:200], {}, "the zip is damaged"),
        (
            json.dumps(logs.chat(), indent=1)[:-40].encode(),
            {},
            r"log.json:\d\d+: the file ends in mid-record",
        ),
        ([{"role": "assistant", "tool_calls": logs.chat_calls(logs.CALLS) * 1667}], {}, "limit of 5,000"),
        (b'[{"role": "user", "content": ' + b"[" * 300 + b"]" * 300 + b"}]", {}, "limit of 200 levels"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_named(tmp_path, content, options, message):
    with pytest.raises(inspector.InputError, match=message):
        inspector.read(save(tmp_path / "log.json", content), **options)


def test_packed_data_is_refused_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("inspector.formats.limits._ALWAYS_EXPANDED", 1000)
    log = logs.inspect_log()
    log["samples"][0]["target"] = "x" * 3_000_000
    for packed in (
        logs.zipped(log),
        gzip.compress(json.dumps(record(call(result="x" * 3_000_000))).encode()),
    ):
        with pytest.raises(inspector.InputError, match="expands past the limit"):
            one(tmp_path, packed)
