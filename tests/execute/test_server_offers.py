"""What a model gets to see of a server: its instructions, its descriptions and its current tools."""

import asyncio
import json
import sys
from functools import partial

import pytest

from inspector.core.trajectory import Call
from inspector.execute.host import Host
from inspector.execute.servers.entry import Server
from inspector.execute.tasks import Task
from tests.endpoints import Answer, in_turn
from tests.support import ROOT

pytestmark = pytest.mark.mcp
TASKS = [Task("a", "Take it."), Task("b", "Take it too.")]
# The variable gives each task a process of its own.
SAFE = Server("safe", sys.executable, (str(ROOT / "tests" / "changing_server.py"), "${WORK_DIR}"))


async def test_a_tool_that_a_call_unlocks_is_offered_to_that_task_and_runs(run, scripted):
    server = scripted(
        in_turn(Answer(calls=[("safe__unlock", {})]), Answer(calls=[("safe__take", {})]), "Ok.")
    )
    records = await run(server, TASKS, servers=[SAFE])
    assert [record["steps"][1]["calls"][0]["result"] for record in records] == ["take worked"] * 2
    assert len(server.requests) == 6
    for request in server.requests:
        offered = {one["function"]["name"]: one["function"]["description"] for one in request.body["tools"]}
        own = [name for name in offered if name.startswith("safe")]
        assert own == ["safe__unlock", "safe__take"][: request.turn + 1]
        assert offered["safe__unlock"] == "Unlocks the safe.\n\nSteps:\n  1. " + "Turn the dial. " * 100
        assert request.messages[0]["content"].endswith("The server safe says of its tools:\nUnlock first.")
    assert "Unlock first." in records[0]["turns"][0]["text"]


async def test_the_prompted_form_lists_the_new_tool_too(run, scripted):
    def handler(request):
        is_listed = "safe/take" in request.messages[0]["content"]
        return "Ok." if is_listed else json.dumps({"tool_calls": [{"name": "safe/unlock", "arguments": {}}]})

    server = scripted(handler)
    [record] = await run(server, TASKS[:1], servers=[SAFE], tools="prompted")
    assert (len(record["steps"]), record["final_reply"]) == (1, "Ok.")
    assert "Unlock first." in server.requests[0].text and "redraw" not in server.requests[0].text


SUBSCRIBED = """
from mcp.server.mcpserver import Context, MCPServer
server = MCPServer("s")

@server.tool()
async def unlock(context: Context) -> str:
    server.add_tool(lambda: "taken", name="take")
    await context.notify_tools_changed()
    return "open"

server.run()
"""


async def test_without_the_handshake_the_host_subscribes_to_changes(tmp_path, monkeypatch):
    from inspector.execute.servers import session  # At the top, it would slow the quick tests' start.

    monkeypatch.setattr(session, "_Dialect", partial(session._Dialect, discover=True))
    async with (
        Host([Server("s", sys.executable, ("-c", SUBSCRIBED))]) as host,
        host.task_tools(tmp_path) as tools,
    ):
        await tools.call(Call(name="s/unlock"))
        # The news comes on a stream of its own, so it may follow the result.
        async with asyncio.timeout(20):
            while len(await tools.schemas()) < 2:
                await asyncio.sleep(0.01)
        assert (await tools.call(Call(name="s/take"))).text == "taken"
