"""The agent loop with models that reason: their own fields, their thinking, and replies that are cut off."""

import json
import time

import pytest

from inspector.core.text.credentials import add_key_variables
from inspector.core.turns import turns_of
from inspector.execute.batch import BatchPlan
from inspector.execute.tasks import Task
from inspector.formats.native.m3bench import to_trajectory
from tests.chat.providers import CALL, FIRST_MESSAGES, completion, openai_reasoning_model, wanting_back
from tests.endpoints import Answer, in_turn

TASKS = [Task("t", "What is 6 * 7?")]
WRITTEN_CALL = '{"tool_calls": [{"name": "math/calculate", "arguments": {"expression": "6*7"}}]}'


@pytest.mark.parametrize("provider", FIRST_MESSAGES)
async def test_the_assistants_message_goes_back_as_it_came(run, scripted, provider):
    [record] = await run(scripted(wanting_back(FIRST_MESSAGES[provider])), TASKS)
    assert record["final_reply"] == "It is 42." and "c2lnbmVk" not in json.dumps(record)


async def test_a_malformed_call_goes_back_mended_and_with_its_reasoning(run, scripted):
    broken = CALL | {"function": {"name": "math__calculate", "arguments": "{"}, "extra_content": 1}
    server = scripted(in_turn(completion(FIRST_MESSAGES["deepseek"] | {"tool_calls": [broken]}), "No."))
    await run(server, TASKS)
    sent, correction = server.requests[1].messages[2:]
    assert (sent["reasoning_content"], sent["tool_calls"][0]["extra_content"]) == ("Hm.", 1)
    assert (sent["tool_calls"][0]["function"]["arguments"], correction["tool_call_id"]) == ("{}", "a1")


async def test_tasks_move_to_the_responses_api_when_the_endpoint_says_so(run, scripted):
    server = scripted(openai_reasoning_model)
    records = await run(server, [Task(name, "?", images=("images/a.png",)) for name in "abcdef"])
    assert [record["final_reply"] for record in records] == ["It is 42."] * 6
    assert (records[0]["dialogue"][0]["prepare"], records[0]["usage"]["input_tokens"]) == ("Hm.", 18)
    last = server.requests[-1].body
    assert last["input"][1]["content"][0]["image_url"].startswith("data:image/png") and not last["store"]


@pytest.mark.parametrize("opening", ["<think>", ""])
async def test_a_call_drafted_while_thinking_runs_once_and_thoughts_stay_out_of_the_reply(
    run, scripted, opening
):
    def handler(request):
        if "Result of" in request.text:
            return f"{opening}No need for {WRITTEN_CALL} again.</think>\n42."
        return f"{opening}Perhaps {WRITTEN_CALL}</think>{WRITTEN_CALL}"

    [record] = await run(scripted(handler), TASKS, tools="prompted")
    assert ([len(step["calls"]) for step in record["steps"]], record["final_reply"]) == ([1], "42.")
    assert record["dialogue"][0]["prepare"] == f"Perhaps {WRITTEN_CALL}"


@pytest.mark.parametrize(
    "cut_off",
    [
        Answer(f"<think>Perhaps {WRITTEN_CALL}", finish_reason="length"),
        Answer(calls=[("math__calculate", '{"expr')], finish_reason="length"),
    ],
)
async def test_a_cut_off_attempt_is_made_again_only_with_a_higher_limit(run, scripted, cut_off):
    def handler(request):
        is_long = request.messages[1]["content"] == "long"
        return cut_off if is_long and request.body["max_tokens"] < 5000 else "Done."

    server, tasks = scripted(handler), [Task("long", "long"), Task("short", "short")]
    for limit in (4096, 4096, 100):
        records = {record["id"]: record for record in await run(server, tasks, max_tokens=limit)}
    assert len(server.requests) == 2
    assert records["long"].items() >= {"cut_off_at": 4096, "final_reply": "", "dialogue": []}.items()
    records = await run(server, tasks)
    assert [record["final_reply"] for record in records] == ["Done."] * 2 and len(server.requests) == 3


async def test_a_released_record_without_its_limit_is_judged_by_its_tokens(run, scripted, tmp_path):
    old = {"version": 1, "id": "t", "model": "m", "error": "the reply was cut off at `max_tokens`"}
    old |= {"usage": {"output_tokens": 4096}}
    (tmp_path / "run.jsonl").write_text(json.dumps(old) + "\n")
    server = scripted(lambda request: "Done.")
    assert await run(server, TASKS, max_tokens=4096) == [old]
    assert [record["final_reply"] for record in await run(server, TASKS)] == ["Done."]


async def test_only_the_users_own_key_is_kept_out_of_a_reply(run, scripted, monkeypatch):
    monkeypatch.setenv("MY_PASS", "correct-horse-battery")
    add_key_variables(["MY_PASS"])

    def handler(request):
        return f"<think>{request.headers['authorization']}</think>Use sk-proj-4f9Qx7Lm2Zp8Rt5Vw1Yb6Nc3."

    [record] = await run(scripted(handler), TASKS, api_key_env="MY_PASS")
    assert record["final_reply"] == "Use sk-proj-4f9Qx7Lm2Zp8Rt5Vw1Yb6Nc3." and "horse" not in json.dumps(
        record
    )


async def test_a_record_holds_the_whole_conversation_with_times_and_tokens(run, scripted):
    answers = (
        Answer("<think>First.</think><tool_call>{", tokens=(11, 1)),
        Answer(
            "<think>Again.</think>Adding.", calls=[("math__calculate", {"expression": "6*7"})], delay=0.05
        ),
        Answer("<think>Done.</think>42.", tokens=(33, 3)),
    )
    started = time.time()
    [record] = await run(scripted(in_turn(*answers)), plan=BatchPlan(max_steps=2))
    trajectory = to_trajectory(record)
    prompt, note, question, broken, correction, step, last_call, reply = turns_of(trajectory)
    assert {turn.role for turn in (prompt, note, correction, last_call)} == {"system"}
    assert "./media/a.png, 40x30" in note.text and "no steps left" in last_call.text
    assert (question.role, question.text, question.images) == ("user", "How wide?", ("images/a.png",))
    assert [(t.reasoning, t.text, t.calls, t.input_tokens) for t in (broken, step, reply)] == [
        ("First.", "<tool_call>{", (), 11),
        ("Again.", "Adding.", (0,), 100),
        ("Done.", "42.", (), 33),
    ]
    assert started < broken.time < step.time <= reply.time and 0.05 <= step.seconds < trajectory.seconds


@pytest.mark.parametrize(
    ("usage", "kept"),
    [
        ({"total_tokens": 530}, {"output_tokens": 430}),
        ({"total_tokens": 130, "completion_tokens_details": {"reasoning_tokens": 20}}, {}),
        ({"cost": 0.25, "cost_details": {"upstream_inference_cost": 0.25}}, {"cost": 0.25}),
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}, {"cost": 5.25}),
    ],
)
async def test_thinking_tokens_and_the_cost_count_once(run, scripted, usage, kept):
    answer = completion({"content": "42"}, usage={"prompt_tokens": 100, "completion_tokens": 30} | usage)
    [record] = await run(scripted(in_turn(answer)), TASKS)
    assert record["usage"] == {"input_tokens": 100, "output_tokens": 30} | kept
    assert turns_of(to_trajectory(record))[-1].cost == kept.get("cost")


async def test_commentary_is_no_part_of_the_reply(run, scripted):
    said = {"commentary": "Let me think of 41.", "final_answer": "42"}
    output = [{"type": "message", "phase": phase, "content": [{"text": said[phase]}]} for phase in said]
    [record] = await run(
        scripted(lambda _: Answer(raw=json.dumps({"output": output}))), TASKS, api="responses"
    )
    assert (record["final_reply"], turns_of(to_trajectory(record))[-1].reasoning) == (
        "42",
        said["commentary"],
    )
