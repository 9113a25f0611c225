"""What is peculiar to each agent framework's logs."""

import json

import pytest

import inspector
from inspector.core.turns import turns_of
from inspector.facts.failures import has_failed
from inspector.formats.opening import open_run
from tests.formats import framework_logs as logs
from tests.formats.framework_logs import CAFE, codex_line
from tests.formats.logs import PNG, save
from tests.support import m3inspect

pytestmark = pytest.mark.filterwarnings("ignore:.*invalid arguments")


@pytest.fixture
def read(tmp_path):
    def read(value, name="log.json"):
        [trajectory] = inspector.read(save(tmp_path / name, value), strict=True)
        return trajectory

    return read


def calls(trajectory):
    return [[(c.name, c.arguments, c.result, has_failed(c)) for c in step.calls] for step in trajectory.steps]


def said(trajectory):
    return [(turn.role, turn.text) for turn in turns_of(trajectory)]


def chat(*texts):
    return [{"role": "assistant" if n % 2 else "user", "content": text} for n, text in enumerate(texts)]


OLD_TURNS = [
    {"query": "Hi", "expected_tool_use": [], "reference": "Hello"},
    {
        "query": "Roll twice",
        "expected_tool_use": [
            {"tool_name": "roll", "tool_input": {"sides": 6}, "mock_tool_output": 4},
            {"tool_name": "roll"},
        ],
        "expected_intermediate_agent_responses": [{"author": "host", "text": "Rolling."}],
        "reference": "4 and 2",
    },
]


@pytest.mark.parametrize(
    ("value", "id"), [(OLD_TURNS, "log"), ([{"name": "dice", "data": OLD_TURNS}], "dice")]
)
def test_an_old_adk_test_file_or_eval_set_is_one_task_with_all_its_turns(read, value, id):
    gold = read(value)
    assert (gold.id, gold.question, gold.final_reply) == (id, "Hi", "4 and 2")
    assert calls(gold) == [[("roll", {"sides": 6}, "4", False)], [("roll", {}, None, False)]]
    assert said(gold)[:4] == [
        ("user", "Hi"),
        ("agent", "Hello"),
        ("user", "Roll twice"),
        ("agent", "Rolling."),
    ]


def test_an_adk_eval_set_is_the_gold_of_the_session_beside_it(tmp_path):
    save(tmp_path / "cafe.evalset.json", logs.adk_eval_set(CAFE))
    save(tmp_path / "session.json", logs.adk_session(CAFE._replace(steps=CAFE.steps[:1])))
    done = m3inspect(
        "session.json", "cafe.evalset.json", "--pair-by=question", "--encoder=lexical", cwd=tmp_path
    )
    assert "gold: cafe.evalset.json (by its format)" in done.stderr and ".667" in done.stdout


def test_a_folder_of_adk_tests_leaves_out_their_criteria(tmp_path):
    save(tmp_path / "dice.test.json", OLD_TURNS)
    save(tmp_path / "test_config.json", {"criteria": {"tool_trajectory_avg_score": 1.0}})
    run = open_run(tmp_path)
    assert (list(run.ids), run.warnings) == (["dice.test"], [])


@pytest.mark.parametrize("encode", [lambda value: value, json.dumps], ids=["object", "string"])
def test_an_adk_eval_result_has_trials_outcomes_and_gold(tmp_path, encode):
    def case(status, episode):
        pair = {
            "actual_invocation": logs.adk_invocation(episode),
            "expected_invocation": logs.adk_invocation(CAFE),
        }
        return {"eval_id": "cafe", "final_eval_status": status, "eval_metric_result_per_invocation": [pair]}

    cases = [case(1, CAFE), case(2, CAFE._replace(steps=CAFE.steps[1:])), case(3, CAFE)]
    path = save(tmp_path / "result.json", encode({"eval_set_id": "s", "eval_case_results": cases}))
    assert [(one.trial, one.passed, len(one.calls)) for one in inspector.read(path)] == [
        (1, True, 3),
        (2, False, 1),
        (3, None, 3),
    ]
    scores = json.loads(m3inspect("score", path, "--encoder", "lexical", "--json").stdout)
    assert scores["aggregate"]["recall"] == pytest.approx(7 / 9)


def test_adk_counts_neither_partial_events_nor_its_own_requests_to_the_user(read):
    asked, first, *rest = logs.adk_events(CAFE)
    confirmation = {"id": "k", "name": "adk_request_confirmation"}
    extra = [
        first | {"partial": True},
        first
        | {"content": {"role": "model", "parts": [{"function_call": confirmation}]}, "usage_metadata": None},
        asked | {"content": {"role": "user", "parts": [{"function_response": confirmation}]}},
    ]
    assert read([asked, *extra, first, *rest]).calls == read([asked, first, *rest]).calls


def test_gemini_joins_results_without_ids_by_name_and_reads_executed_code(read):
    def answered(name, **response):
        return {"functionResponse": {"name": name, "response": response}}

    asked = [{"functionCall": {"name": "time"}}, {"functionCall": {"name": "rain", "args": {"in": "Oslo"}}}]
    code = [
        {"executableCode": {"code": "1/0"}},
        {"codeExecutionResult": {"outcome": "OUTCOME_FAILED", "output": "No"}},
    ]
    contents = [
        {"parts": [{"text": "Weather?"}]},
        {"role": "model", "parts": asked},
        {"role": "function", "parts": [answered("rain", status="error", mm=0), answered("time", hour=9)]},
        {"role": "model", "parts": code},
    ]
    assert calls(read({"contents": contents})) == [
        [("time", {}, '{"hour": 9}', False), ("rain", {"in": "Oslo"}, '{"status": "error", "mm": 0}', True)],
        [("code_execution", {"code": "1/0"}, "No", True)],
    ]


def test_gemini_cli_counts_a_call_once_when_its_history_is_written_again(read):
    lines = logs.gemini_cli_lines(CAFE)
    again = [
        {
            "id": f"new{n}",
            "type": "gemini" if one["role"] == "model" else "user",
            "content": one["parts"][n % 2 - 1 :],
        }
        for n, one in enumerate(logs.camel(logs.contents(CAFE))[1:3], 2)
    ]
    assert calls(read([*lines, {"$set": {"messages": again}}, {"$rewindTo": "m1"}])) == calls(read(lines))


def test_a_gemini_cli_subagent_is_nested_under_its_call_also_in_a_folder(tmp_path):
    session = logs.gemini_cli(CAFE) | {"sessionId": "12345678-90"}
    session["messages"][2]["toolCalls"][0]["agentId"] = "helper"
    path = save(tmp_path / "chats" / "session-2026-12345678.jsonl", session)
    assert "1 subagent without its session file" in open_run(path).warnings[0]
    helper = CAFE._replace(steps=[[logs.Use("h", "zoom", {}, "ok")]], reply="Zoomed.")
    save(tmp_path / "chats" / "12345678-90" / "helper.jsonl", logs.gemini_cli(helper))
    [whole] = inspector.read(tmp_path)
    assert ([call.name for call in whole.calls], whole.final_reply) == (
        ["search", "search", "map", "zoom"],
        CAFE.reply,
    )
    assert [turn.parent for turn in turns_of(whole) if turn.depth] == [2, 2, 2]


def test_langchain_keeps_an_invalid_call_and_the_providers_own_tools(read):
    blocks = [
        {"type": "server_tool_call", "id": "w", "name": "web_search", "args": {"q": "a"}},
        {"type": "server_tool_result", "tool_call_id": "w", "status": "error", "output": "Busy"},
    ]
    invalid = [{"id": "x", "name": "f", "args": '{"a": ', "error": "no JSON"}]
    found = read(
        [{"type": "human", "content": "Hi"}, {"type": "ai", "content": blocks, "invalid_tool_calls": invalid}]
    )
    assert calls(found) == [[("web_search", {"q": "a"}, "Busy", True), ("f", '{"a": ', None, False)]]


def test_langchain_conversations_stay_apart_by_id_and_by_trial(tmp_path):
    messages = logs.langchain_dumps(CAFE)
    by_id = {"a": {"messages": messages}, "b": {"messages": messages}}
    assert [one.id for one in inspector.read(save(tmp_path / "a.json", by_id))] == ["a", "b"]
    trials = [{"id": "t", "trial": n, "messages": messages} for n in (1, 2)]
    assert [one.trial for one in inspector.read(save(tmp_path / "b.json", trials))] == [1, 2]


def test_calls_under_additional_kwargs_are_read_beside_a_role_too(read):
    call = {"function_call": {"name": "f", "arguments": '{"a": 1}'}}
    messages = [
        *chat("Hi"),
        {"role": "assistant", "content": "", "additional_kwargs": call},
        {"role": "function", "name": "f", "content": "2"},
    ]
    assert calls(read(messages)) == [[("f", {"a": 1}, "2", False)]]


def test_pydantic_ai_gives_its_instructions_once_and_a_typed_output_as_the_reply(read):
    episode = CAFE._replace(
        steps=[*CAFE.steps, [logs.Use("o", "final_result", {"city": "Zürich"}, "Processed.")]]
    )
    found = read(logs.pydantic_ai(episode)[:-1])
    assert (found.final_reply, said(found).count(("system", "Be brief."))) == ('{"city": "Zürich"}', 1)


def test_images_in_results_are_kept(read):
    def first_images(log):
        return json.loads(read(log).calls[0].result)["images"]

    history, model, state = logs.pydantic_ai(CAFE), logs.vercel_model(CAFE), logs.langchain_dumps(CAFE)
    session, events = logs.gemini_cli(CAFE), logs.adk_events(CAFE)
    image = {"inlineData": {"mimeType": "image/png", "data": logs.URL_SAFE_PNG}}
    history[2]["parts"][1]["content"] = [
        "Here",
        {"kind": "binary", "media_type": "image/png", "data": logs.URL_SAFE_PNG},
    ]
    model["messages"][2]["content"][1]["output"] = {
        "type": "content",
        "value": [{"type": "image-data", "mediaType": "image/png", "data": PNG}],
    }
    state[3]["content"] = [{"type": "image", "base64": PNG, "mime_type": "image/png"}]
    session["messages"][1]["toolCalls"][0]["result"][1:] = [image]
    events[2]["content"]["parts"][1]["function_response"]["parts"] = [image]
    assert list(map(first_images, [history, model, state, session, events])) == [[PNG]] * 5


@pytest.mark.parametrize("place", ["parts", "toolInvocations"])
def test_vercels_version_4_keeps_its_steps(read, place):
    invoked = [
        {
            "state": "result",
            "step": n // 2,
            "toolCallId": f"c{n}",
            "toolName": "f",
            "args": {"n": n},
            "result": n,
        }
        for n in range(3)
    ]
    parts = [
        *({"type": "tool-invocation", "toolInvocation": one} for one in invoked),
        {"type": "text", "text": "Done"},
    ]
    found = read(
        [*chat("Hi"), {"role": "assistant", "content": "Done", place: parts if place == "parts" else invoked}]
    )
    assert ([[call.result for call in step.calls] for step in found.steps], found.final_reply) == (
        [["0", "1"], ["2"]],
        "Done",
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<tool_call>{'name': 'f', 'arguments': {'on': True}}</tool_call>", [("f", {"on": True})]),
        ('<tool_call>\\n{"name": "f", "arguments": "{\\"a\\": 1}"}\\n</tool_call>', [("f", {"a": 1})]),
        (
            '<tool_call>{"name": "f", "arguments": {"a": "</tool_call>"}}</tool_call>',
            [("f", {"a": "</tool_call>"})],
        ),
        (
            '<tool_call>{"name": "f"}<tool_call>{"name": "g", "parameters": {"a": 1}}',
            [("f", {}), ("g", {"a": 1})],
        ),
        ('<tool_call>{"name": "f", "arguments": {"a": ', [("f", '{"name": "f", "arguments": {"a":')]),
        (
            "<tool_call>\n<function=f>\n<parameter=a>\nx y\n</parameter>\n</function>\n</tool_call>",
            [("f", {"a": "x y"})],
        ),
        ('<think>Maybe <tool_call>{"name": "f"}</tool_call></think>No.', []),
        ('Write `<tool_call>{"name": "f"}</tool_call>` to call it.', []),
    ],
)
def test_calls_in_tags(read, text, expected):
    assert [(call.name, call.arguments) for call in read(chat("Hi", text)).calls] == expected


def test_a_function_element_gets_the_observation_that_follows_it(read):
    found = read(
        chat("Hi", "<function=bash>\n<parameter=command>ls</parameter>\n</function>", "OBSERVATION:\na.py")
    )
    assert calls(found) == [[("bash", {"command": "ls"}, "OBSERVATION:\na.py", False)]]


@pytest.mark.parametrize("role", ["tool", "human"])
@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ({"status": "error", "output": "Traceback"}, True),
        ({"error": "No such file"}, True),
        ('{"error": "No such file"}', True),
        ({"output": "error", "error": None}, False),
    ],
)
def test_a_hermes_result_that_reports_an_error_has_failed(read, role, output, failed):
    result = json.dumps({"tool_call_id": "a", "name": "run", "content": output})
    turns = [
        {"from": "human", "value": "Run it."},
        {"from": "gpt", "value": '<tool_call>{"name": "run", "arguments": {}}</tool_call>'},
        {"from": role, "value": f"<tool_response>{result}</tool_response>"},
    ]
    assert [has_failed(call) for call in read({"conversations": turns}).calls] == [failed]


def test_llama_factory_lists_parallel_calls_and_their_results(read):
    turns = [
        ("human", "Hi"),
        ("function_call", '[{"name": "f", "arguments": {}}, {"name": "g", "arguments": {}}]'),
        ("observation", '["x", {"y": 1}]'),
    ]
    found = read(
        {"system": "Be brief.", "conversations": [{"from": role, "value": text} for role, text in turns]}
    )
    assert calls(found) == [[("f", {}, "x", False), ("g", {}, '{"y": 1}', False)]]
    assert said(found)[0] == ("system", "Be brief.")


def test_codex_marks_failures_from_outputs_and_events(read):
    def exchange(id, output, kind="function_call", **fields):
        return [
            codex_line(
                "response_item", type=kind, call_id=id, **{"name": "shell", "arguments": "{}"} | fields
            ),
            codex_line("response_item", type=f"{kind}_output", call_id=id, output=output),
        ]

    lines = [
        *exchange("a", "Exit code: 2\nWall time: 1 seconds\nOutput:\nno"),
        *exchange("b", "Process exited with code 0\nOutput:\nExit code: 1"),
        *exchange("c", "no", name="find", namespace="mcp__docs__"),
        codex_line("event_msg", type="mcp_tool_call_end", call_id="c", result={"Ok": {"isError": True}}),
        *exchange("d", "ok", "custom_tool_call", name="apply_patch", arguments=None, input="*** Begin Patch"),
        codex_line("compacted", message="So far.", replacement_history=[exchange("a", "")[0]["payload"]]),
    ]
    assert [(call.name, call.arguments, has_failed(call)) for call in read(lines).calls] == [
        ("shell", {}, True),
        ("shell", {}, False),
        ("mcp__docs__find", {}, True),
        ("apply_patch", {"input": "*** Begin Patch"}, False),
    ]


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ("apply_patch verification failed: no such line in menu.py", True),
        ("exec_command failed for `ls`: denied", True),
        ("patch rejected by user", True),
        ("failed to parse function arguments: missing field `cmd`", True),
        ("unsupported call: brew", True),
        ("Wall time: 2.0 seconds\naborted by user", True),
        ("Exit code: 0\nOutput:\npatch rejected by user", False),
        ("The notes say: patch rejected by user", False),
    ],
)
def test_a_call_that_codex_did_not_finish_has_failed(read, output, failed):
    lines = [
        codex_line("response_item", type="function_call", call_id="a", name="tool", arguments="{}"),
        codex_line("response_item", type="function_call_output", call_id="a", output=output),
    ]
    assert calls(read(lines)) == [[("tool", {}, output, failed)]]


def test_an_early_codex_rollout_has_bare_items(read):
    items = [line["payload"] for line in logs.codex(CAFE) if line["type"] == "response_item"]
    found = read(
        [
            {"id": "s", "timestamp": "2025-08-01T00:00:00Z", "instructions": None},
            {"record_type": "state"},
            *items,
        ]
    )
    assert (found.id, found.question, calls(found)) == ("s", CAFE.question, calls(read(logs.codex(CAFE))))


def test_swe_agent_skips_the_demonstration_and_the_harnesses_own_stop(read):
    found = read(logs.swe_agent([("open a.py", "1: x"), ("python a.py", ""), ("exit_cost", "")]), "a.traj")
    assert calls(found) == [
        [("open", {"command": "open a.py"}, "1: x", False)],
        [("bash", {"command": "python a.py"}, "", False)],
    ]
    assert (found.id, found.question, found.input_tokens, found.output_tokens) == ("a", "Fix it.", 30, 9)


def test_swe_agent_prefers_the_function_calls_in_its_history(read):
    log = logs.swe_agent([("open a.py", "1: x")])
    log["history"][-1]["tool_calls"] = [
        {"id": "c", "function": {"name": "open", "arguments": '{"path": "a.py"}'}}
    ]
    assert calls(read({"attempts": [log]})) == [[("open", {"path": "a.py"}, "1: x", False)]]


def test_mini_swe_agent_runs_no_command_of_an_answer_with_two(read):
    messages = logs.mini_swe_agent([("ls", 0, "a.py"), ("submit", 0, "")], fence="bash")
    messages[2:2] = chat("", "```bash\nls\n```\n```bash\npwd\n```", "Give exactly one action.")[1:]
    messages[-1]["content"] = "diff"
    assert [(call.arguments["command"], call.result[-9:]) for call in read(messages).calls] == [
        ("ls", "</output>"),
        ("submit", "diff"),
    ]


@pytest.mark.parametrize(
    "notice",
    [
        "The last command <command>cd app\nserve</command> timed out and has been killed.",
        "Command not executed. The user rejected your command with the following message: no",
        "Interrupted by user: stop",
    ],
)
def test_a_command_that_mini_swe_agent_did_not_finish_has_failed(read, notice):
    messages = logs.mini_swe_agent([("cat notes", 0, notice), ("serve", 0, "")], fence="bash")
    messages[-1]["content"] = notice
    assert [has_failed(call) for call in read(messages).calls] == [False, True]


def test_mini_swe_agent_2_has_actions_tokens_and_return_codes_beside_its_messages(read):
    paid = {"cost": 0.25, "response": {"usage": {"prompt_tokens": 10, "completion_tokens": 2}}}
    call = {"type": "function_call", "call_id": "c", "name": "bash", "arguments": '{"command": "pwd"}'}
    messages = [
        *chat("Fix it."),
        {"role": "user", "content": "One action, please.", "extra": paid | {"interrupt_type": "FormatError"}},
        {"role": "assistant", "content": "<run>ls</run>", "extra": paid | {"actions": [{"command": "ls"}]}},
        {"role": "user", "content": "no", "extra": {"returncode": 2}},
        {
            "object": "response",
            "output": [call],
            "usage": {"input_tokens": 10, "output_tokens": 2},
            "extra": {},
        },
        {"type": "function_call_output", "call_id": "c", "output": "/", "extra": {"returncode": 0}},
        {"role": "exit", "content": "LimitsExceeded"},
    ]
    found = read({"trajectory_format": "mini-swe-agent-1.1", "messages": messages})
    assert calls(found) == [
        [("bash", {"command": "ls"}, "no", True)],
        [("bash", {"command": "pwd"}, "/", False)],
    ]
    assert (found.input_tokens, found.output_tokens, said(found)[-1]) == (30, 6, ("system", "LimitsExceeded"))


@pytest.mark.parametrize(
    ("pattern", "example"),
    [("{0}.traj", "swe_agent"), ("{0}/{0}.traj", "swe_agent"), ("{0}/{0}.traj.json", "mini_swe_agent")],
)
def test_a_folder_of_the_swe_agents_is_one_run_with_the_outcomes_of_its_report(tmp_path, pattern, example):
    tasks = ["lib__lib-1", "lib__lib-2", "lib__lib-3"]
    for task in tasks:
        save(tmp_path / pattern.format(task), logs.EXAMPLES[example])
    save(tmp_path / "preds.json", {task: {"instance_id": task, "model_patch": "diff"} for task in tasks})
    save(
        tmp_path / "results.json",
        {"resolved_ids": tasks[:1], "unresolved_ids": tasks[1:2], "error_ids": tasks[2:]},
    )
    assert open_run(tmp_path).warnings == []
    assert [(one.id, one.passed) for one in inspector.read(tmp_path)] == list(
        zip(tasks, [True, False, None], strict=True)
    )


@pytest.mark.parametrize(
    ("name", "path", "stranger"),
    [
        ("contents", (1, "parts"), {"remoteCall": {"name": "f"}}),
        ("adk_events", (1, "content", "parts"), {"remoteCall": {"name": "f"}}),
        ("gemini_cli_lines", (), {"$patch": {"toolCalls": [{"name": "f"}]}}),
        ("langchain_dumps", (1, "content"), {"type": "computer_call", "action": "click"}),
        ("pydantic_ai", (1, "parts"), {"part_kind": "remote-call", "tool_name": "f"}),
        ("vercel_ui", (1, "parts"), {"type": "agent-call", "name": "f"}),
        ("qwen_chat", (), {"role": "assistant", "content": "<tool_call>f(1</tool_call>"}),
        ("codex", (), codex_line("response_item", type="remote_action", name="f")),
    ],
)
def test_something_unknown_that_could_be_a_call_gives_a_warning(tmp_path, name, path, stranger):
    holder = log = logs.FRAMEWORKS[name][1](CAFE)
    for key in path:
        holder = holder[key]
    holder.append(stranger)
    [warning] = open_run(save(tmp_path / "log.json", log)).warnings
    assert "calls may be missing" in warning


def test_gemini_reads_the_calls_that_the_sdk_made_by_itself(read):
    *history, answer = logs.contents(CAFE)
    response = {"candidates": [{"content": answer}], "automatic_function_calling_history": history}
    assert (
        read(response) == read({"contents": history[:1], "response": response}) == read(logs.contents(CAFE))
    )


def test_codex_takes_the_users_word_for_what_the_question_is(read):
    question = "<task_description>Count the files.</task_description>"
    assert read(logs.codex(CAFE._replace(question=question))).question == question


def test_codex_warns_of_a_tool_that_ran_inside_a_script_and_marks_a_failed_one(tmp_path):
    def ran(id):
        return codex_line(
            "event_msg", type="item_completed", item={"type": "CommandExecution", "id": id, "exit_code": 1}
        )

    run = open_run(save(tmp_path / "log.json", [*logs.codex(CAFE), ran("c"), ran("inner")]))
    assert [has_failed(call) for key in run.summaries for call in run.trajectory(key).calls] == [
        False,
        True,
        True,
    ]
    assert ["1 tool run not counted" in warning for warning in run.warnings] == [True]


def test_a_history_of_swe_agent_is_read_alone_too(read):
    history = logs.EXAMPLES["swe_agent"]["history"]
    for value in (history, {"messages": history}):
        assert [(call.name, call.result) for call in read(value).calls] == [
            ("open", "1: x\nbash-$"),
            ("bash", "ok\nbash-$"),
            ("submit", None),
        ]


def test_mini_swe_agent_warns_of_a_result_whose_command_it_cannot_find(tmp_path):
    [warning] = open_run(
        save(tmp_path / "log.json", logs.mini_swe_agent([("ls", 0, "")], fence="run"))
    ).warnings
    assert "1 result without a call" in warning


@pytest.mark.parametrize("value", [logs.vercel_result(), logs.vercel_result()["steps"]])
def test_vercels_result_and_its_steps_have_the_tools_own_outputs_and_the_tokens(read, value):
    found = read(value)
    assert calls(found) == [[("f", {}, '{"type": "text"}', False), ("f", {}, "No", True)]]
    assert (found.final_reply, found.input_tokens, found.output_tokens) == ("Done", 20, 6)
