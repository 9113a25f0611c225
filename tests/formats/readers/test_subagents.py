"""A subagent's calls count once, and stand under the call that started it."""

import pytest

import inspector
from inspector.core.turns import turns_of
from inspector.facts.failures import has_failed
from inspector.formats.opening import open_run
from tests.formats import subagent_logs as logs
from tests.formats.benchmark_logs import save_lines
from tests.formats.logs import event, save, span
from tests.formats.subagent_logs import (
    SUBAGENT_LOGS,
    inspect_answer,
    inspect_request,
    inspect_tool,
    model_span,
)

pytestmark = pytest.mark.filterwarnings("error")


def assert_nested(path):
    [read] = inspector.read(path, strict=True)
    turns = turns_of(read)
    assert [(t.depth, t.role, t.text or read.calls[t.calls[0]].name) for t in turns] == [
        (0, "user", "Check the pantry."),
        (0, "agent", "ask"),
        (1, "user", "Look."),
        (1, "agent", "shelf"),
        (1, "agent", "shelf"),
        (1, "agent", "Both full."),
        (0, "agent", "Full."),
    ]
    assert {(turn.parent, turn.name) for turn in turns[3:6]} == {(0, "helper")}
    assert (read.final_reply, read.input_tokens) == ("Full.", 50)
    assert all(call.result for call in read.calls)


@pytest.mark.parametrize("name", SUBAGENT_LOGS)
def test_a_subagent_is_nested_under_its_call(tmp_path, name):
    assert_nested(save(tmp_path / "log.json", SUBAGENT_LOGS[name]))


@pytest.mark.parametrize("place", ["s/subagents/agent-a1.jsonl", "agent-a1.jsonl"])
@pytest.mark.parametrize("inner", [[], logs.claude_progress()[:3]])
def test_a_claude_code_session_takes_in_its_subagents_files(tmp_path, place, inner):
    own = save_lines(tmp_path / place, logs.claude_subagent(agentId="a1"))
    assert_nested(save_lines(tmp_path / "s.jsonl", logs.claude_session(inner)))
    assert_nested(tmp_path)
    [alone] = inspector.read(own)
    assert (alone.id, alone.question, len(alone.calls)) == ("s/a1", "Look.", 2)


def test_a_growing_subagent_file_outdates_its_session(tmp_path):
    own = save_lines(tmp_path / "s/subagents/agent-a1.jsonl", logs.claude_subagent(agentId="a1")[:2])
    run = open_run(save_lines(tmp_path / "s.jsonl", logs.claude_session()))
    save_lines(own, logs.claude_subagent(agentId="a1"))
    assert run.is_outdated() and run.reopened().entries[0].summary.calls == 3


def test_what_claude_code_writes_in_the_user_s_name_is_context(tmp_path):
    lines = [
        event("user", "<command-name>/fix</command-name>"),
        event("user", "Fix the tests.", isMeta=True),
        event("assistant", "Done.", "m"),
        {"type": "result", "sessionId": "s", "total_cost_usd": 0.5, "duration_ms": 1500},
    ]
    [read] = inspector.read(save_lines(tmp_path / "s.jsonl", lines))
    assert [turn.role for turn in turns_of(read)] == ["user", "system", "agent"]
    assert (read.question, read.cost, read.seconds) == ("<command-name>/fix</command-name>", 0.5, 1.5)


def test_atif_follows_a_subagent_s_file_and_a_continuation(tmp_path):
    main = logs.atif(
        {"trajectory_path": "trajectory.h.json"}, continued_trajectory_ref="trajectory.cont-1.json"
    )
    copied = [step | {"is_copied_context": True} for step in main["steps"][:2]]
    rest = {"steps": [*copied, main["steps"].pop()], "continued_trajectory_ref": "trajectory.cont-1.json"}
    save(tmp_path / "trajectory.cont-1.json", main | rest)
    save(tmp_path / "trajectory.h.json", logs.atif_helper())
    assert_nested(save(tmp_path / "trajectory.json", main))
    assert_nested(tmp_path)


@pytest.mark.parametrize("name", ["../h.json", "link.json", ".h.json", "absent.json"])
def test_atif_reads_no_file_outside_its_folder_and_says_what_is_missing(tmp_path, name):
    save(tmp_path / "run/.h.json", logs.atif_helper())
    (tmp_path / "run/link.json").symlink_to(save(tmp_path / "h.json", logs.atif_helper()))
    run = open_run(save(tmp_path / "run/a.json", logs.atif({"trajectory_path": name})))
    assert run.entries[0].summary.calls == 1 and "1 linked file not found" in run.warnings[0]


def test_inspect_calls_that_compaction_dropped_count_but_submit_is_the_reply(tmp_path):
    dropped, kept = inspect_answer("a", "first"), inspect_answer("b", "second")
    events = [
        inspect_request(dropped),
        inspect_tool("a", "first", error={"message": "no"}),
        inspect_request(kept),
    ]
    events.append(inspect_request(inspect_answer("c", "submit", {"answer": "Full."})))
    messages = [{"role": "user", "content": "Q"}, kept, inspect_answer("d", text="Full.")]
    [read] = inspector.read(save(tmp_path / "a.json", logs.inspect_sample(messages, events)))
    assert [(call.name, has_failed(call)) for call in read.calls] == [("first", True), ("second", False)]


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"total_tokens": 480}, 450),
        ({"total_tokens": 330}, 300),
        ({"total_tokens": 530, "reasoning_tokens": 200}, 300),
        ({"total_tokens": 330, "input_tokens_cache_write": 200}, 650),
        ({}, 450),
    ],
)
def test_inspect_s_cached_tokens_count_once(tmp_path, usage, tokens):
    log = logs.inspect_sample([], [])
    counts = {"input_tokens": 300, "output_tokens": 30, "input_tokens_cache_read": 150}
    log["samples"][0]["model_usage"] = {"m": counts | usage}
    assert inspector.read(save(tmp_path / "a.json", log))[0].input_tokens == tokens


@pytest.mark.parametrize(("scores", "outcome"), [({"grade": {"value": "I"}}, False), (None, None)])
def test_an_inspect_sample_with_an_error_counts_if_it_was_scored(tmp_path, scores, outcome):
    log = logs.inspect_sample([], [])
    log["samples"][0] |= {"scores": scores, "error": {"message": "crashed"}}
    [read] = inspector.read(save(tmp_path / "a.json", log))
    assert read.outcome is outcome and "crashed" in read.check_output + read.harness_error


@pytest.mark.parametrize(
    ("second", "tokens"),
    [
        (model_span(2, "Q", text="A"), 10),
        (span(2, {"openinference.span.kind": "LLM", "llm.token_count.prompt": 10}), 10),
        (model_span(2, "Q", text="A", **{"gen_ai.response.id": "other"}), 20),
        (model_span(2, "Q", text="A", **{"gen_ai.usage.input_tokens": 11}), 21),
        (model_span(4, "Q", text="A"), 20),
    ],
)
def test_a_request_that_two_instrumentations_report_counts_once(tmp_path, second, tokens):
    first = model_span(1, "Q", text="A", end=30, **{"gen_ai.response.id": "r"})
    assert inspector.read(save(tmp_path / "a.json", [first, second]))[0].input_tokens == tokens


PRINTED = "ResponseFunctionToolCall(arguments='{}', call_id='c', name='transfer_to_math_agent')"


@pytest.mark.parametrize(
    "asked",
    [
        model_span(1, "Q"),
        model_span(1, "Q", ("c", "transfer_to_math_agent", {})),
        model_span(1, "Q", text=PRINTED),
    ],
)
@pytest.mark.parametrize(
    "handoff",
    [
        span(2, {"gen_ai.operation.name": "agent_handoff", "gen_ai.handoff.to_agent": "Math Agent"}),
        span(2, {"openinference.span.kind": "TOOL"}) | {"name": "handoff to Math Agent"},
    ],
)
def test_a_handoff_is_one_call(tmp_path, asked, handoff):
    [read] = inspector.read(save(tmp_path / "a.json", [asked, handoff]))
    assert [call.name for call in read.calls] == ["transfer_to_math_agent"]


@pytest.mark.parametrize(
    ("name", "parents", "tokens", "outcomes"),
    [
        ("subagent-calls/as_tool.eval", [None, 0, 0], 750, [True]),
        ("cached-tokens/plain.eval", [None, None], 450, [True]),
        ("copied-context/subagent.json", [None], 300, [None]),
        ("scored-error/log.json", [], None, [True, False]),
    ],
)
def test_logs_that_the_libraries_wrote(real_logs, name, parents, tokens, outcomes):
    read = inspector.read(real_logs.with_name("cases") / name)
    assert [turn.parent for turn in turns_of(read[0]) if turn.calls] == parents
    assert (read[0].input_tokens, [one.outcome for one in read]) == (tokens, outcomes)
