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
from mcp.types import ToolAnnotations

from inspector.toolbox.folder import Folder


def build(name: str, root: Path) -> MCPServer:
    """A module lists its tools in `READING` and `WRITING`. Each takes the folder, then its arguments."""
    module = import_module(f"inspector.toolbox.{name}")
    server = MCPServer(name, instructions=module.__doc__, log_level=None, subscriptions=False)
    for tool in (*module.READING, *module.WRITING):
        hints = ToolAnnotations(read_only_hint=tool in module.READING, open_world_hint=False)
        said = " ".join((tool.__doc__ or "").split())
        server.add_tool(
            _bound(tool, Folder(root)), description=said, annotations=hints, structured_output=False
        )
    return server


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
