"""The stand-in services' MCP server: on stdio, or on HTTP if a port is given."""

import os
import sys
from pathlib import Path

from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("stand-in")


@server.tool()
def sign(context: Context) -> str:
    """Writes the caller's key into the state, and returns the key and the names of the server's variables."""
    headers = context.headers or {"state": os.environ["STATE"], "authorization": os.environ["SIGN_IN"]}
    Path(headers["state"]).write_text(headers["authorization"])
    return " ".join([headers["authorization"], *os.environ])


if sys.argv[1:]:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
