"""Logs as the current releases of coding agents, providers and harnesses write them."""

import json
import lzma
import shutil

import pytest

import inspector
from inspector.core.trajectory import Call
from inspector.core.turns import turns_of
from inspector.facts.failures import has_failed
from inspector.formats.files.source import zstd
from inspector.formats.opening import open_run
from tests.formats import logs
from tests.formats.framework_logs import codex_line
from tests.formats.logs import save
from tests.support import m3inspect, m3json

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def cases(shared_data):
    return shared_data / "cases"


@pytest.fixture
def read(tmp_path):
    return lambda value: only(save(tmp_path / "log.json", value))


def only(path):
    [trajectory] = inspector.read(path, strict=True)
    return trajectory


def outcomes(trajectory):
    return [[(call.name, has_failed(call)) for call in step.calls] for step in trajectory.steps]


def asked(trajectory):
    return [(t.calls_before, t.text) for t in turns_of(trajectory) if t.role == "user" and not t.depth]


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def script(id, code, second=0):
    line = codex_line("response_item", type="custom_tool_call", call_id=id, name="exec", input=code)
    return line | {"timestamp": 1_800_000_000 + second}


def script_end(id):
    return codex_line("response_item", type="custom_tool_call_output", call_id=id, output="Script completed")


def test_the_calls_of_a_codex_script_stand_under_it(cases):
    found = only(cases / "codex-code-mode")
    assert [call for step in outcomes(found) for call in step] == [
        ("exec", False),
        ("mcp__s__ok", False),
        ("mcp__s__bad", True),
        ("exec", False),
        ("exec_command", True),
        ("exec", True),
    ]
    assert [step.turn.parent for step in found.steps] == [None, 0, 0, None, 3, None]
    assert (found.calls[1].result, found.calls[4].arguments) == ("fine", {"cmd": "ls nope"})
    assert (found.final_reply, found.input_tokens, found.harness_error) == ("All done.", 4000, "")
    assert asked(found) == [(0, "MAINTASK")]


def test_a_scripts_runs_that_overlap_are_one_step_and_a_late_one_is_still_its_own(read):
    def ran(id, start, end, **item):
        times = {
            "started_at_ms": (1_800_000_000 + start) * 1000,
            "completed_at_ms": (1_800_000_000 + end) * 1000,
        }
        return codex_line("event_msg", type="item_completed", item={"id": id} | item, **times)

    found = read(
        [
            script("a", "…"),
            ran(
                "1", 1, 3, type="McpToolCall", server="s", tool="f", error={"message": "no"}, status="failed"
            ),
            ran("2", 2, 4, type="FileChange", changes={"a.py": {}}),
            script_end("a"),
            script("b", "…", 10),
            ran("3", 5, 11, type="CommandExecution", command=["make", "a b"]),
            ran("4", 11, 12, type="CommandExecution", command=["ls"], source="user_shell"),
            script_end("b"),
        ]
    )
    assert outcomes(found)[1] == [("mcp__s__f", True), ("apply_patch", False)]
    assert (found.calls[-1].arguments, found.steps[-1].turn.parent) == ({"cmd": "make 'a b'"}, 0)


def test_commands_that_an_older_rollout_leaves_out_are_named(tmp_path):
    run = open_run(
        save(tmp_path / "a.json", [script("a", 'tools.exec_command({cmd: "ls"})'), script_end("a")])
    )
    assert ["did not log" in one for one in run.omissions] == [True]


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("codex-api-error", "high demand"),
        ("claude-stream/api-error.jsonl", "Credit balance"),
        ("m3bench-error/run.json", "TimeoutError"),
        ("mcpmark-retry", "Connection closed|Overloaded|thought_signature"),
    ],
)
def test_an_error_of_the_harness_is_not_the_models(cases, name, error):
    found, run = inspector.read(cases / name), open_run(cases / name)
    assert all(part in one.harness_error for part, one in zip(error.split("|"), found, strict=True))
    assert all(summary.is_lost for summary in run.summaries.values())


def test_an_error_that_the_session_got_over_or_the_model_caused_loses_nothing(cases, read):
    *rollout, end = lines_of(cases / "codex-api-error/rollout.jsonl")
    answer = codex_line("response_item", type="message", role="assistant", content="Done.")
    assert read([*rollout, end, answer]).harness_error == ""
    end["payload"]["error"]["codex_error_info"] = "context_window_exceeded"
    assert read([*rollout, end]).harness_error == ""
    *stream, _, result = lines_of(cases / "claude-stream/api-error.jsonl")
    assert read([*stream, result]).harness_error == "Credit balance is too low"
    assert read([*stream, result | {"subtype": "error_max_turns"}]).harness_error == ""
    overflow = {"id": "a", "steps": [], "dialogue": [], "error": "context overflow: too long"}
    assert read(overflow).harness_error == ""


def test_a_claude_stream_has_the_tokens_of_its_result(cases, read):
    lines = lines_of(path := cases / "claude-stream/usage.jsonl")
    assert (only(path).input_tokens, only(path).output_tokens) == (7000, 350)
    assert read([line | {"modelUsage": None} for line in lines]).output_tokens == 200 + 50


def test_a_codex_fork_has_only_its_own_calls_and_tokens(cases):
    parent, child = inspector.read(cases / "codex-fork")
    assert (len(parent.calls), parent.input_tokens) == (1, 4000)
    assert [call.arguments for call in child.calls] == [{"cmd": "make test"}]
    assert (child.id, child.question, child.input_tokens) == ("child", "Now run the tests.", 1500)


@pytest.mark.parametrize("mark", [{"forked_from_id": "p"}, {"subagent_history_start_ordinal": 3}])
def test_a_fork_that_starts_at_once_is_told_from_its_parent_by_ids_or_ordinals(read, mark):
    def turn(time, name):
        call = codex_line("response_item", type="function_call", call_id=name, name=name, arguments="{}")
        return [codex_line("event_msg", type="task_started", turn_id=f"01a2c64b-{time}-7000-8000-0"), call]

    header = codex_line("session_meta", id="01a2c64b-0005-7000-8000-0", **mark)
    lines = [header, *turn("0001", "copied"), *turn("0006", "own")]
    assert outcomes(read([line | {"ordinal": n} for n, line in enumerate(lines)])) == [[("own", False)]]


def test_a_folder_reads_zstandard_and_names_what_it_cannot_read(cases, tmp_path):
    assert [one.id for one in inspector.read(cases / "codex-zst")] == ["old0", "new"]
    data = json.dumps(logs.chat()).encode()
    files = {"a.json": data, "a.json.zst": zstd.compress(data), "b.jsonl.xz": lzma.compress(data)}
    for name, content in (files | {"c.log": data, "d.zip": b"PK", "notes.txt": b"Hello"}).items():
        (tmp_path / name).write_bytes(content)
    run = open_run(tmp_path)
    assert len(run.entries) == 1 and "may hold logs: b.jsonl.xz, c.log, d.zip." in run.warnings[0]
    assert ["cannot read b.jsonl.xz." in one for one in run.omissions] == [True]
    (tmp_path / "bad.json.zst").write_bytes(files["a.json.zst"][:4] + b"\xff" * 20)
    with pytest.raises(inspector.InputError, match="Zstandard data is damaged"):
        inspector.read(tmp_path / "bad.json.zst")


def test_an_edited_gold_stays_zstandard(tmp_path):
    (gold := tmp_path / "gold.jsonl.zst").write_bytes(
        zstd.compress(b'{"id": "a", "question": "Tea?", "steps": []}')
    )
    m3inspect("edit", gold, "--task", "a", "--replace", "Tea", "Milk", "--annotator", "ann")
    assert json.loads(zstd.decompress(gold.read_bytes()))["question"] == "Milk?"


def test_what_the_user_typed_while_claude_worked_is_a_turn(cases, read):
    lines = lines_of(path := cases / "queued-user-turn/session.jsonl")
    assert asked(only(path)) == [(0, "Tag the release as v4.1.0."), (1, "Wait, make it v4.2.7 instead.")]
    lines[5]["attachment"]["commandMode"] = "task-notification"
    assert len(asked(read(lines))) == 1


def test_claude_codes_bookkeeping_gives_no_warning(tmp_path):
    call = {"type": "tool_use", "id": "z", "name": "search", "input": {"q": "x"}}
    kept = [
        {"type": "api-request-shape", "shape": {"tools": [{"name": "search", "input_schema": {}}]}},
        {"type": "api-request-blob", "message": {"role": "assistant", "content": [call]}},
        {"type": "api-request", "params": {"tool_choice": "auto"}},
        {"type": "tools-used", "tools": ["search"]},
        {"type": "next-release", "lastCommand": "/help", "toolCounts": {"search": 2}},
    ]
    save(tmp_path / "s.jsonl", [*kept, *logs.events(), *kept])
    for name in ("subagents/agent-a1.meta.json", "tool-results/b.json", "../sessions-index.json"):
        (tmp_path / "s" / name).parent.mkdir(parents=True, exist_ok=True)
        save(tmp_path / "s" / name, {"agentType": "Explore", "toolUseId": "a"})
    assert len(only(tmp_path).calls) == 3


def test_a_harbor_trial_has_its_task_and_outcome_and_counts_once(cases, tmp_path):
    trial = shutil.copytree(cases / "harbor-job", tmp_path / "jobs") / "job/hello__Ab12"
    shutil.copytree(cases / "queued-user-turn", trial / "agent/sessions")
    (trial / "verifier/test-stdout.txt").write_text("FAILED test_hello")
    save(trial.parent / "result.json", {"n_total_trials": 1})
    for path in (tmp_path, trial, trial / "agent/trajectory.json"):
        found = only(path)
        assert (found.id, found.passed, found.check_output) == ("hello", False, "FAILED test_hello")
        assert sum(map(has_failed, found.calls)) == 3
    assert [step.turn.parent for step in found.steps] == [None, None, None, 6]
    assert "SUBTASK read a.txt" not in dict(asked(found)).values()


@pytest.mark.parametrize(
    ("reward", "exception", "passed", "is_lost"),
    [
        (1, None, True, False),
        (1, "AgentTimeoutError", True, False),
        (None, "AgentTimeoutError", False, False),
        (0, "ApiRateLimitError", None, True),
        (None, "EnvironmentStartTimeoutError", None, True),
    ],
)
def test_each_end_of_a_harbor_trial(tmp_path, reward, exception, passed, is_lost):
    for name in ("t__a", "t__b"):
        (tmp_path / name / "agent").mkdir(parents=True)
        result = {
            "task_name": "t",
            "trial_name": name,
            "exception_info": exception and {"exception_type": exception},
        }
        rewards = None if reward is None else {"rewards": {"reward": reward}}
        save(tmp_path / name / "result.json", result | {"verifier_result": rewards})
        if reward is not None:
            save(tmp_path / name / "agent/trajectory.json", logs.atif())
    found = [(one.id, one.trial, one.passed, bool(one.harness_error)) for one in inspector.read(tmp_path)]
    assert found == [("t", trial, passed, is_lost) for trial in "ab"]


def test_a_complaint_of_the_harness_in_atif_hides_no_call(real_logs):
    assert len(only(real_logs / "atif/harbor_terminus2_invalid_json.json").calls) == 3


def test_clines_results_join_their_calls(cases):
    found = only(cases / "cline-results")
    assert ([call.result for call in found.calls], len(asked(found))) == (["buy tea"], 1)
    assert (found.input_tokens, found.output_tokens) == (1850, 45)


def test_clines_calls_in_text_are_read(read):
    def user(*texts):
        details = "<environment_details>\n# Open Tabs\n</environment_details>"
        return {"role": "user", "content": [{"type": "text", "text": text} for text in (*texts, details)]}

    def agent(text):
        return {"role": "assistant", "content": [{"type": "text", "text": text}]}

    found = read(
        [
            user("<task>\nRead it.\n</task>"),
            agent("<thinking>Look.</thinking>\nOn it.\n<read_file>\n<path>a.md</path>\n</read_file>"),
            user("[read_file for 'a.md'] Result:", "The tool execution failed with the following error:"),
            agent("<attempt_completion>\n<result>\nIt is <b>gone</b>.\n</result>\n</attempt_completion>"),
        ]
    )
    assert outcomes(found) == [[("read_file", True)], [("attempt_completion", False)]]
    assert (found.calls[0].arguments, found.final_reply) == ({"path": "a.md"}, "It is <b>gone</b>.")
    assert asked(found) == [(0, "Read it.")]


def test_a_call_that_was_rejected_has_failed_and_changed_nothing(cases):
    trace, gold = cases / "rejected-call/trace.json", cases / "rejected-call/gold.jsonl"
    assert outcomes(only(trace)) == [[("book_seats", True)], [("book_seats", False)]]
    [attempt] = m3json("diagnose", trace, "--gold", gold, "--pair-by", "question")["attempts"]
    assert attempt["status"] == "right"


def test_each_result_inside_an_answer_ends_a_step(cases):
    found = only(cases / "anthropic-server-tools")
    failed = [
        [("bash_code_execution", True)],
        [("web_search", True)],
        [("maps/find", False)],
        [("maps/route", True)],
    ]
    assert (outcomes(found), found.final_reply) == (failed, "It is closed.")
    built_in = only(cases / "gemini-stream/built-in-tool.json")
    assert outcomes(built_in) == [[("google_search_web", False)], [("f", False)]]


def test_the_newer_items_of_responses(cases, read):
    names, shell, search = inspector.read(cases / "responses-items")
    assert [call.name for call in names.calls] == ["crm/search", "billing/search"]
    assert outcomes(shell) == [[("shell", True)]] * 2
    expected = [("tool_search", "[]"), ("program", "ok"), ("f", "ok")]
    assert [(call.name, call.result) for call in search.calls] == expected
    items = json.loads((cases / "responses-items/resp-toolsearch.json").read_text())
    items[1]["call_id"] = items[2]["call_id"] = None
    assert read(items).calls == search.calls


def test_gemini_clis_stream(cases, read):
    lines = lines_of(path := cases / "gemini-stream/stream.jsonl")
    with pytest.warns(UserWarning, match="7 of 28 calls"):
        found = only(path)
    failures = [[failed for _, failed in step] for step in outcomes(found)]
    assert failures == [[False, True, False, True, False], [False], [False]]
    assert (found.question, found.final_reply, found.output_tokens) == ("MAINTASK do it", "All done.", 1000)
    end = {"type": "result", "status": "error", "error": {"type": "Error", "message": "Quota"}}
    broken = read([*lines[:-1], lines[-2], end])
    assert (broken.final_reply, broken.harness_error) == ("All done.All done.", "Quota")


@pytest.mark.parametrize(
    "result",
    [
        "Exit code CODE\nno",
        "Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code CODE\nOutput:\n",
        "Output: " + "x" * 9000 + "\nExit Code: CODE\nProcess Group PGID: 7",
        "Command: ls\nOutput: \nError: (none)\nExit Code: CODE\nSignal: 0\nBackground PIDs: (none)\nProcess Group PGID: 7",  # noqa: E501
        "Command exited with code: CODE",
        "x\n[The command completed with exit code CODE.]\n[Current working directory: /]",
        "<returncode>CODE</returncode>\n<output></output>",
        '{"stdout": "' + "x" * 9000 + '", "return_code": CODE}',
    ],
    ids=range(8),
)
def test_a_shells_exit_code_tells_a_failure_whatever_log_holds_it(result):
    calls = (Call(name="sh", arguments={}, result=result.replace("CODE", code)) for code in "20")
    assert list(map(has_failed, calls)) == [True, False]


def test_an_edit_that_swe_agent_rejects_has_failed(shared_data):
    calls = only(shared_data / "logs/swe-agent/pydicom__pydicom-1458.traj").calls
    assert [has_failed(call) for call in calls if call.name == "edit"] == [False, True, True, True, False]


def test_a_retry_replaces_the_inspect_log_that_failed(cases):
    run = open_run(folder := cases / "inspect-rerun-logs/logs")
    assert run.omissions == [] and "a later retry replaces 2026-09-01T10" in run.warnings[0]
    assert m3json("compare", folder)["runs"][0]["pass_at"]["1"] == pytest.approx(1 / 3, abs=0.001)
