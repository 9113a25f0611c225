"""An MCP server on stdio with instructions, a tool for its app alone, and a tool that a call unlocks."""

# ruff: noqa: E402
import asyncio
import gc

gc.set_threshold(200_000, 10, 100)  # The imports below take half as long.

from mcp import types
from mcp.server import NotificationOptions, Server
from mcp.server.stdio import stdio_server

DESCRIPTION = "Unlocks the safe.\n\nSteps:\n  1. " + "Turn the dial. " * 100
tools = [
    {"name": "unlock", "description": DESCRIPTION, "_meta": {"ui": {"visibility": ["model", "app"]}}},
    {"name": "redraw", "_meta": {"ui": {"visibility": ["app"]}}},
]


async def list_tools(context, params):
    listed = [types.Tool.model_validate(one | {"inputSchema": {"type": "object"}}) for one in tools]
    return types.ListToolsResult(tools=listed)


async def call_tool(context, params):
    if params.name == "unlock":
        tools.append({"name": "take"})
        await context.session.send_tool_list_changed()
    return types.CallToolResult(content=[types.TextContent(type="text", text=f"{params.name} worked")])


async def main():
    server = Server("safe", instructions="Unlock first.", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(
            *streams, server.create_initialization_options(NotificationOptions(tools_changed=True))
        )


if __name__ == "__main__":
    asyncio.run(main())
