"""`record` and `playback`, between real MCP clients and real servers."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

import inspector
from tests.endpoints import Answer, model_table
from tests.mcp_servers import npm_program, settings_with
from tests.support import call, command, m3inspect, record, write
from tests.tui.driver import driven

pytestmark = pytest.mark.mcp

# Answers each request with its own line, and prints what no client would.
ECHO = r"""
import json, sys
for line in sys.stdin.buffer:
    request = json.loads(line)
    if request["params"].get("name") != "hang":
        text = json.dumps(line.decode())
        result = '{"content": [{"type": "text", "text": %s}]}' % text
        sys.stdout.write('noise\n{ "id" : %d, "result": %s,"n":1.50}\n' % (request["id"], result))
        sys.stdout.flush()
"""


def client(*arguments, mode="legacy", **env):
    from mcp import Client, StdioServerParameters  # At the top, it would slow the start of the quick tests.

    program, *rest = command(*arguments)
    return Client(StdioServerParameters(command=program, args=rest, env=os.environ | env), mode=mode)


@contextmanager
def echoing(out, *options, **env):
    """A recorder in front of ECHO, and a function that makes a call and gives the lines that answer it."""
    line = command("record", "--out", out, "--name", "s", *options, "--", sys.executable, "-c", ECHO)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(line, env=os.environ | env, **pipes) as process:

        def ask(name, number=1, **arguments):
            request = {"id": number, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            return name != "hang" and process.stdout.readline() + process.stdout.readline()

        yield process, ask


def steps_of(attempt):
    return [[one.name for one in step.calls] for step in attempt.steps]


async def test_a_session_is_recorded_and_played_back_exactly(tmp_path):
    out, server = tmp_path / "run.jsonl", [npm_program("mcp-server-everything"), "stdio"]

    async def work(session):
        slow = {"duration": 0.3, "steps": 1}
        together = (
            session.call_tool("trigger-long-running-operation", slow),
            session.call_tool("get-sum", {"a": 1, "b": 2}),
        )
        results = [await session.list_tools(), *await asyncio.gather(*together)]
        return [
            *results,
            await session.call_tool("get-tiny-image", {}),
            await session.call_tool("get-sum", {"a": "x"}),
        ]

    async with client("record", "--out", out, "--", *server, M3INSPECT_TASK="t") as session:
        live, instructions = await work(session), session.instructions
    [attempt] = inspector.read(out)
    assert (attempt.id, [len(step.calls) for step in attempt.steps]) == ("t", [2, 1, 1])
    slow, added, image, failed = attempt.calls
    assert (added.name, added.arguments, added.is_error) == ("everything/get-sum", {"a": 1, "b": 2}, False)
    assert "3" in added.result and slow.seconds >= 0.3 and failed.is_error
    assert len(json.loads(image.result)["images"]) == 1
    saved = json.loads((tmp_path / "m3inspect.tools.json").read_text())["tools"]
    assert {one["name"]: one["read_only"] for one in saved}["everything/get-sum"] is True
    async with client("playback", out, mode="auto") as session:
        assert (await work(session), session.instructions) == (live, instructions)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_an_http_server_is_fronted(tmp_path, everything_url, mode):
    async with client("record", "--out", tmp_path / "run.jsonl", "--", everything_url, mode=mode) as session:
        assert (await session.call_tool("echo", {"message": "héllo"})).content[0].text == "Echo: héllo"
    [attempt] = inspector.read(tmp_path / "run.jsonl")
    assert [(one.name, one.result) for one in attempt.calls] == [("everything/echo", "Echo: héllo")]


async def test_a_client_without_a_handshake_is_recorded(tmp_path):
    out = tmp_path / "run.jsonl"
    async with client("record", "--out", out, "--", *command("toolbox", "math"), mode="auto") as session:
        await session.call_tool("calculate", {"expression": "6*7"})
    [made] = inspector.read(out)[0].calls
    assert made.name == "math/calculate" and "42" in made.result


def test_messages_pass_byte_for_byte_and_a_kill_loses_no_finished_call(tmp_path):
    with echoing(out := tmp_path / "run.jsonl") as (process, ask):
        answers = [ask("say", n, text=f"é {n}") for n in range(20)]
        process.kill()
    assert all(one.startswith(b'noise\n{ "id" : ') and one.endswith(b',"n":1.50}\n') for one in answers)
    [attempt] = inspector.read(out)
    assert [one.arguments for one in attempt.calls] == [{"text": f"é {n}"} for n in range(20)]
    assert len(attempt.steps) == 20


def test_servers_that_are_open_together_share_an_attempt_and_a_later_one_is_the_next_trial(tmp_path):
    out = write(tmp_path / "run.jsonl", record(call(), id="older"))
    older = out.read_bytes()
    with (
        echoing(out, "--task", "t") as (_, one),
        echoing(out, M3INSPECT_TASK="t") as (_, two),
        echoing(out, "--task", "other") as (_, other),
    ):
        one("a"), two("b"), other("x"), one("c"), two("d"), one("hang")
    with echoing(out, "--task", "t") as (_, one):
        one("e")
    with echoing(out, "--task", "t", M3INSPECT_TRIAL="2") as (_, one):
        one("f")
    attempts = {str(one.key): one for one in inspector.read(out)}
    assert {name: [c.name[2:] for c in one.calls] for name, one in attempts.items()} == {
        "older": ["tool"],
        "t#1": ["a", "b", "c", "d", "hang"],
        "other#1": ["x"],
        "t#2": ["e", "f"],
    }
    assert attempts["t#1"].calls[-1].result is None and out.read_bytes().startswith(older)


def test_a_failure_to_write_leaves_the_session_and_the_file_alone_and_is_made_up_for(tmp_path):
    out = tmp_path / "run.jsonl"
    out.write_text("my notes\n")
    with echoing(out) as (process, ask):
        assert ask("a") and ask("b") and out.read_text() == "my notes\n"
        out.unlink()
        ask("c")
        assert process.communicate()[1].count(b"not recorded") == 1
    assert steps_of(inspector.read(out)[0]) == [["s/a"], ["s/b"], ["s/c"]]


def test_the_servers_key_stays_out_of_the_record_and_other_values_stay_in(tmp_path):
    key = "ghp_" + "a1B2" * 9
    with echoing(tmp_path / "run.jsonl", GITHUB_TOKEN=key, JIRA_ISSUE_KEY="SHOP-1234") as (_, ask):
        assert key.encode() in ask("a", token=key, issue="SHOP-1234")
    text = (tmp_path / "run.jsonl").read_text()
    assert key not in text and "SHOP-1234" in text


async def test_the_app_follows_a_recording(tmp_path):
    with echoing(out := tmp_path / "run.jsonl", "--task", "t") as (_, ask):
        ask("first_tool")
        async with driven(out) as app:
            ask("second_tool")
            await app.see("second_tool")
            await app.settled()
            assert "replaced" not in app.text and app.state.warnings == []


def played(run, *calls, options=()):
    requests = [
        {"id": n, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        for n, (name, arguments) in enumerate(calls)
    ]
    printed = m3inspect("playback", run, *options, input="".join(f"{json.dumps(one)}\n" for one in requests))
    results = [json.loads(line)["result"] for line in printed.stdout.splitlines()]
    return [(one["content"][0]["text"], one.get("isError", False)) for one in results]


def test_playback_gives_results_in_order_and_never_guesses(tmp_path):
    stock = [call("s/stock", result=left, item="tea", shelf=2) for left in ("5", "4")]
    run = write(tmp_path / "run.jsonl", record(*stock, call("s/stock", result="9", item="oats", shelf=7)))
    asked = ("stock", {"shelf": 2.0, "item": "tea"})
    first, second, third, other = played(run, asked, asked, asked, ("stock", {"item": "Oats", "shelf": 7}))
    assert (first, second) == (("5", False), ("4", False))
    assert third[1] and "recorded 2 times" in third[0]
    assert other[1] and 'nearest is call 3: s/stock {"item":"oats","shelf":7}' in other[0]


def test_playback_asks_which_task_and_server_it_is(tmp_path):
    run = write(
        tmp_path / "run.jsonl",
        record(call("a/x", result="1"), call("b/x", result="2"), id="t10"),
        record(id="u"),
    )
    assert "--task" in m3inspect("playback", run, input="", code=2).stderr
    assert "no task t1" in m3inspect("playback", run, "--task", "t1", input="", code=2).stderr
    assert "--name" in m3inspect("playback", run, "--task", "t10", input="", code=2).stderr
    assert played(run, ("x", {}), options=["--task", "t10", "--name", "b"]) == [("2", False)]


def test_the_executor_runs_on_a_playback(tmp_path, scripted):
    tasks = write(tmp_path / "tasks.jsonl", record(call("shop/stock", result="5 left", item="tea")))

    def model(request):
        if request.messages[-1]["role"] == "tool":
            return request.messages[-1]["content"]
        return Answer(calls=[(request.body["tools"][0]["function"]["name"], {"item": "tea"})])

    settings = settings_with(tmp_path, None, model_table("m", scripted(model).url), toolbox=False)
    out = tmp_path / "out.jsonl"
    m3inspect("run", tasks, "--model", "m", "--out", out, "--playback", tasks, "--config", settings)
    [attempt] = inspector.read(out)
    assert (attempt.calls[0].name, attempt.final_reply) == ("shop/stock", "5 left")
