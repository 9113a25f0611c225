"""Makes an MCP server of a module's tools."""

import functools
import inspect
import json
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.tools import Tool
from mcp.types import ToolAnnotations

from inspector.toolbox.folder import Folder


def build(name: str, root: Path) -> MCPServer:
    """A module lists its tools in `READING` and `WRITING`. Each takes the folder, then its arguments."""
    module = import_module(f"inspector.toolbox.{name}")
    tools = [
        _described(tool, tool in module.READING).model_copy(update={"fn": _bound(tool, Folder(root))})
        for tool in (*module.READING, *module.WRITING)
    ]
    return MCPServer(name, instructions=module.__doc__, tools=tools, log_level=None, subscriptions=False)


@functools.cache
def _described(tool: Callable[..., Any], only_reads: bool) -> Tool:
    """Each task has a server of its own, and working out a tool's schema is most of its start."""
    return Tool.from_function(
        _bound(tool, Folder(Path())),
        description=" ".join((tool.__doc__ or "").split()),
        annotations=ToolAnnotations(read_only_hint=only_reads, open_world_hint=False),
        structured_output=False,
    )


def _bound(tool: Callable[..., Any], folder: Folder) -> Callable[..., Any]:
    @functools.wraps(tool)
    def bound(**arguments: Any) -> Any:
        try:
            result = tool(folder, **arguments)
            return (
                json.dumps(result, ensure_ascii=False, allow_nan=False)
                if isinstance(result, dict)
                else result
            )
        except OSError as error:
            # Its own text would give away where the folder is.
            raise ToolError(error.strerror or "the file cannot be used") from None
        except (ValueError, ArithmeticError) as error:
            raise ToolError(str(error)) from None

    signature = inspect.signature(tool)
    vars(bound)["__signature__"] = signature.replace(parameters=list(signature.parameters.values())[1:])
    return bound
