"""Real MCP servers for tests: two from npm, and a troublesome one of our own."""

import json
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from inspector.execute.servers.entry import Server
from tests.endpoints import free_port, serving
from tests.support import program

TROUBLE = {"command": sys.executable, "args": [str(Path(__file__).with_name("trouble_server.py"))]}

# server-everything has no option for its host.
_LOOPBACK_ONLY = """
const { Server } = require("net"), listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, Number(port), "127.0.0.1", ...rest);
};
"""


def npm_program(name):
    """One that scripts/test.sh has installed into the virtual environment."""
    program("node")
    path = Path(sys.prefix, "node_modules", ".bin", name)
    return (
        str(path)
        if path.exists()
        else shutil.which(name) or pytest.skip(f"{name} is not installed; scripts/test.sh uses npm for it")
    )


def trouble(**fields):
    return Server("trouble", TROUBLE["command"], tuple(TROUBLE["args"]), **fields)


def settings_with(folder, servers=None, *tables, toolbox=True):
    """Writes m3inspect.toml, and a servers file if there are servers."""
    text = f"toolbox = {json.dumps(toolbox)}\n"
    if servers:
        (folder / "mcp_servers.json").write_text(json.dumps({"mcpServers": servers}))
        text += 'servers = "mcp_servers.json"\n'
    (folder / "m3inspect.toml").write_text(text + "\n".join(tables))
    return folder / "m3inspect.toml"


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def everything_on(transport, folder):
    """The origin of server-everything, on `streamableHttp` or `sse`."""
    server, port = npm_program("mcp-server-everything"), free_port()
    (folder / "loopback.cjs").write_text(_LOOPBACK_ONLY)
    command = ["node", "--require", folder / "loopback.cjs", server, transport]
    with serving(command, port, folder / "log", {"PORT": str(port)}):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def everything_url(tmp_path_factory):
    with everything_on("streamableHttp", tmp_path_factory.mktemp("everything")) as origin:
        yield f"{origin}/mcp"
