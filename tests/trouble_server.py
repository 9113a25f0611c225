"""An MCP server on stdio that lists its tools in pages, and waits, dies or leaks on request."""

# ruff: noqa: E402
import asyncio
import gc
import json
import os
import sys
from pathlib import Path

gc.set_threshold(200_000, 10, 100)  # The imports below take half as long.

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

NAMES = ["pid", "sleep", "meet", "die", "env", "structured", "touch"]
waiting = []


async def list_tools(context, params):
    start = int(params.cursor) if params and params.cursor else 0
    tools = [
        types.Tool(
            name=name,
            input_schema={"type": "object"},
            annotations=types.ToolAnnotations(read_only_hint=name != "touch"),
        )
        for name in NAMES[start : start + 3]
    ]
    return types.ListToolsResult(tools=tools, next_cursor=str(start + 3) if start + 3 < len(NAMES) else None)


async def call_tool(context, params):
    arguments, text = params.arguments or {}, str(os.getpid())
    if "path" in arguments:
        Path(arguments["path"]).write_text(text)
    match params.name:
        case "sleep":
            await asyncio.sleep(arguments["seconds"])
        case "meet":
            # Answers only once that many calls have arrived.
            waiting.append(None)
            while len(waiting) < arguments["calls"]:
                await asyncio.sleep(0.01)
        case "die":
            print("out of cheese", file=sys.stderr, flush=True)
            os._exit(1)
        case "env":
            text = json.dumps(os.environ.get(arguments["name"]))
        case "structured":
            return types.CallToolResult(content=[], structured_content={"degrees": 21})
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)])


async def main():
    server = Server("trouble", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())
    if "STUBBORN" in os.environ:
        await asyncio.sleep(120)


if __name__ == "__main__":
    asyncio.run(main())
