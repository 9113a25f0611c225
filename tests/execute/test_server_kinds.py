"""Servers of other transports and ages, those that want a key, and those that lack a variable."""

import json
import os
import sys
from pathlib import Path

import pexpect
import pytest

from inspector.core.errors import InputError, ServiceError
from inspector.core.settings import load_settings
from inspector.core.trajectory import Call, Step, Trajectory
from inspector.execute.host import Host
from inspector.execute.replay import rerun_call
from inspector.execute.servers.entry import Server
from inspector.images.roots import Roots
from tests.endpoints import Answer
from tests.mcp_servers import TROUBLE, everything_on, settings_with, trouble
from tests.support import command, m3inspect

SUM = Call(name="s/get-sum", arguments={"a": 2, "b": 3})
OLD_SERVER = """
import os
from mcp.server.fastmcp import FastMCP
server = FastMCP("old")

@server.tool()
def film(title: str) -> str:
    return f"{title} with {os.environ['FILM_API_KEY']}"

server.run()
"""


async def called(server, call, folder, warn=None):
    async with Host([server], warn=warn) as host, host.task_tools(folder) as tools:
        return await tools.call(call)


def json_rpc(answers):
    """An MCP server on HTTP. `answers` has each method's result or error, or an HTTP status."""

    def handler(request):
        answer = answers.get(request.body.get("method"), 202 if request.body else 405)
        if isinstance(answer, int):
            return Answer(raw="", status=answer)
        return Answer(raw=json.dumps({"jsonrpc": "2.0", "id": request.body["id"], **answer}))

    return handler


@pytest.fixture
def old_sdk():
    folder = Path(sys.prefix, "mcp-1.6")
    return str(folder) if folder.is_dir() else pytest.skip("scripts/test.sh installs the 1.6 Python SDK")


async def test_server_everything_works_over_sse_whether_or_not_the_entry_says_so(tmp_path):
    with everything_on("sse", tmp_path) as origin:
        for declared in (True, False):
            result = await called(Server("s", url=f"{origin}/sse", sse=declared), SUM, tmp_path)
            assert result.text == "The sum of 2 and 3 is 5."
        assert "HTTP 404" in (await called(Server("s", url=f"{origin}/typo"), SUM, tmp_path)).fault


async def test_a_server_on_the_1_6_sdk_works_and_the_key_it_lacks_is_named_once(
    tmp_path, old_sdk, monkeypatch
):
    monkeypatch.setenv("FILM_API_KEY", "abc123456")
    (tmp_path / "old.py").write_text(OLD_SERVER)
    server = Server("s", sys.executable, ("old.py",), {"PYTHONPATH": old_sdk}, str(tmp_path))
    result = await called(
        server, Call(name="s/film", arguments={"title": "Up"}), tmp_path, (said := []).append
    )
    assert result.is_error and not result.fault and "FILM_API_KEY" in result.text
    assert said == ["server s is not given FILM_API_KEY. Name it in the setting `pass_env`."]


@pytest.mark.mcp
async def test_a_server_that_has_only_the_newer_handshake_works(scripted):
    cached = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    refusal = {"code": -32022, "message": "Unsupported", "data": {"supported": ["2026-07-28"]}}
    answers = {
        "initialize": {"error": refusal},
        "server/discover": {
            "result": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}, **cached}
        },
        "tools/list": {"result": {"tools": [{"name": "t", "inputSchema": {"type": "object"}}], **cached}},
    }
    async with Host([Server("s", url=scripted(json_rpc(answers)).url)]) as host:
        assert [tool.name for tool in await host.tools()] == ["s/t"]


@pytest.mark.parametrize("sse", [False, True])
@pytest.mark.mcp
async def test_a_401_is_named(scripted, sse):
    endpoint = scripted(lambda request: Answer("no", status=401))
    async with Host([Server("s", url=endpoint.url, sse=sse, headers={"X-Id": "7"})]) as host:
        with pytest.raises(ServiceError, match="HTTP 401: it needs a valid key in `headers`"):
            await host.tools()
    assert [request.headers["x-id"] for request in endpoint.requests] == ["7"]


@pytest.mark.parametrize("status", [401, 429, 503])
@pytest.mark.mcp
async def test_a_call_that_the_http_server_refuses_is_not_the_models_mistake(scripted, tmp_path, status):
    about = {"protocolVersion": "2025-06-18", "serverInfo": {"name": "s", "version": "1"}}
    answers = {
        "initialize": {"result": {**about, "capabilities": {"tools": {}}}},
        "tools/list": {"result": {"tools": [{"name": "get-sum", "inputSchema": {"type": "object"}}]}},
        "tools/call": status,
    }
    assert (
        f"HTTP {status}"
        in (await called(Server("s", url=scripted(json_rpc(answers)).url), SUM, tmp_path)).fault
    )


async def test_a_server_that_dies_for_lack_of_a_variable_is_explained():
    async with Host([Server("s", sys.executable, ("-c", "import os; os.environ['PARK_API_KEY']"))]) as host:
        with pytest.raises(ServiceError, match="Set PARK_API_KEY, and name it in the setting `pass_env`"):
            await host.tools()


async def test_an_env_file_is_read_and_its_keys_are_masked(tmp_path):
    (tmp_path / ".env").write_text("# Keys\r\nexport MY_TOKEN='tok-012345'\r\nMODE=slow\r\n", "utf-8-sig")
    server = trouble(env={"MODE": "fast"}, env_file=str(tmp_path / ".env"))
    async with Host([server]) as host, host.task_tools(tmp_path) as tools:
        results = await tools.step(
            [Call(name="trouble/env", arguments={"name": n}) for n in ("MY_TOKEN", "MODE")]
        )
    assert [json.loads(result.text) for result in results] == ["‹key›", "fast"]
    with pytest.raises(InputError, match="`envFile`: no such file"):
        await called(trouble(env_file=str(tmp_path / "none")), Call(name="trouble/pid"), tmp_path)


def test_pass_env_gives_only_the_variables_it_names_and_a_bad_entry_costs_a_warning(tmp_path):
    config = settings_with(tmp_path, {"t": TROUBLE, "bad": {}}, 'pass_env = ["ONE", "UNSET"]', toolbox=False)
    calls = [
        {"name": "t/env", "arguments": {"name": name}, "result": json.dumps(value)}
        for name, value in (("ONE", "1"), ("TWO", None))
    ]
    (tmp_path / "gold.jsonl").write_text(json.dumps({"id": "a", "steps": [{"calls": calls}]}))
    done = m3inspect("replay", tmp_path / "gold.jsonl", "--config", config, env={"ONE": "1", "TWO": "2"})
    assert "2 calls of 1 task replayed; 0 drifted" in done.stdout
    assert "server bad is left out" in done.stderr and "`pass_env` names UNSET" in done.stderr


def test_an_input_is_asked_for_on_a_terminal_and_a_password_is_not_shown(tmp_path):
    config = settings_with(tmp_path, {"t": TROUBLE}, toolbox=False)
    inputs = [{"id": "pat", "description": "your token", "password": True}]
    servers = {"t": TROUBLE | {"env": {"ID": "${input:pat}"}}}
    (tmp_path / "mcp_servers.json").write_text(json.dumps({"inputs": inputs, "servers": servers}))
    program, *arguments = command("tools", "--config", config)
    child = pexpect.spawn(program, arguments, env=os.environ, encoding="utf-8", timeout=120)
    child.expect("your token")
    child.waitnoecho()
    child.sendline("hunter22")
    shown = child.read()
    assert "t/env" in shown and "hunter22" not in shown


async def test_a_call_on_a_server_that_is_left_out_is_not_run_again(tmp_path):
    settings = load_settings(settings_with(tmp_path, {"s": {"url": "${input:address}"}}))
    trajectory = Trajectory(id="t", steps=(Step(calls=(SUM,)),))
    with pytest.raises(InputError, match=r"server s cannot be used.*INPUT_ADDRESS"):
        await rerun_call(settings, Roots([]), trajectory, 0, SUM, confirm=None)
