"""A log's whole conversation is kept, in order, and survives `convert`."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import inspector
from inspector.core.jsontext import portable_json
from inspector.core.turns import turns_of
from inspector.formats.converted import whole_record
from inspector.formats.opening import open_run
from tests.formats import logs
from tests.formats.benchmark_logs import tau2
from tests.formats.logs import LOGS, QUESTION, REPLY, THOUGHT, save
from tests.formats.subagent_logs import SUBAGENT_LOGS
from tests.real_parts import tries

EVERY_LOG = {name: value for name, (_, value) in LOGS.items()} | SUBAGENT_LOGS | {"tau2": tau2()}


def read_and_converted(path):
    run = open_run(path, strict=True)
    lines = "".join(portable_json(whole_record(run, key)) + "\n" for key in run.summaries)
    again = open_run(save(path.with_name("native.jsonl"), lines.encode()), strict=True)
    return [[one.trajectory(key) for key in one.summaries] for one in (run, again)]


@pytest.mark.parametrize("name", EVERY_LOG)
def test_turns_survive_conversion(tmp_path, name):
    read, converted = read_and_converted(save(tmp_path / "log.json", EVERY_LOG[name]))
    assert read == converted and len(turns_of(read[0])) > 3


@pytest.mark.parametrize("name", LOGS)
def test_every_format_tells_each_turn_once(tmp_path, name):
    [read] = inspector.read(save(tmp_path / "log.json", LOGS[name][1]))
    turns = [turn for turn in turns_of(read) if turn.role != "system"]
    assert [(turn.role, turn.text + turn.reasoning, turn.calls) for turn in turns[:4]] == [
        ("user", QUESTION, ()),
        ("agent", THOUGHT, (0, 1)),
        ("agent", THOUGHT, (2,)),
        ("agent", REPLY, ()),
    ]
    assert turns[0].images == read.images and len(turns) == 4 + (name == "tau")


@pytest.mark.parametrize("name", ["chat", "anthropic", "tau"])
def test_the_system_prompt_comes_first(tmp_path, name):
    [read] = inspector.read(save(tmp_path / "log.json", LOGS[name][1]))
    first = turns_of(read)[0]
    assert (first.role, first.text) == ("system", "Be brief.")


def test_a_turn_has_its_own_time_tokens_and_cost_and_a_call_its_duration(tmp_path):
    lines = [
        line | {"timestamp": f"2026-01-01T00:00:{n:02}Z", "costUSD": 0.5}
        for n, line in enumerate(logs.events())
    ]
    [read] = inspector.read(save(tmp_path / "log.json", lines))
    asked, first, *_ = turns_of(read)
    assert (asked.time, first.input_tokens, first.output_tokens, first.cost) == (1_767_225_601, 10, 1, 0.5)
    assert (read.cost, read.calls[2].seconds) == (1.5, 1)


def test_a_log_s_own_turns_field_is_kept(tmp_path):
    run = open_run(save(tmp_path / "log.json", {"messages": logs.chat(), "turns": 4}))
    assert run.record(run.ids["log"])["logged_turns"] == 4


TEXT = st.text(min_size=1, max_size=6).map(lambda text: f"<{text}>")
MESSAGE = st.tuples(st.sampled_from(["system", "user", "assistant"]), TEXT, st.integers(0, 2))


def _chat(role, text, ids):
    calls = [{"id": id, "function": {"name": "f", "arguments": json.dumps({"id": id})}} for id in ids]
    results = [{"role": "tool", "tool_call_id": id, "content": id} for id in reversed(ids)]
    return [{"role": role, "content": text, "tool_calls": calls}, *results]


def _responses(role, text, ids):
    calls = [{"type": "function_call", "call_id": id, "name": "f", "arguments": {"id": id}} for id in ids]
    results = [{"type": "function_call_output", "call_id": id, "output": id} for id in reversed(ids)]
    return [{"role": role, "content": text}, *calls, *results]


def _events(role, text, ids):
    uses = [[{"type": "tool_use", "id": id, "name": "f", "input": {"id": id}}] for id in ids]
    lines = [logs.event(role, content, ids[0] if ids else None) for content in [text, *uses]]
    lines[0]["type"] = "user" if role == "system" else role
    results = [[{"type": "tool_result", "tool_use_id": id, "content": id}] for id in reversed(ids)]
    return [*lines, *(logs.event("user", content) for content in results)]


@pytest.mark.parametrize("spelled", [_chat, _responses, _events])
@settings(derandomize=True, max_examples=tries(60), deadline=None, database=None)
@given(st.lists(MESSAGE, min_size=1, max_size=8))
def test_any_conversation_is_told_in_order_with_each_result_at_its_call(tmp_path_factory, spelled, drawn):
    messages = [
        (role, text, [f"{n}.{k}" for k in range(count if role == "assistant" else 0)])
        for n, (role, text, count) in enumerate(drawn)
    ]
    log = [line for message in messages for line in spelled(*message)]
    [read], [converted] = read_and_converted(save(tmp_path_factory.getbasetemp() / "log.json", log))
    told = [(t.role, t.text, [read.calls[call].result for call in t.calls]) for t in turns_of(read)]
    assert told == [(role.replace("assistant", "agent"), text, ids) for role, text, ids in messages]
    assert all(call.arguments == {"id": call.result} for call in read.calls) and read == converted
