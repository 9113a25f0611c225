"""Answers tool calls from a recorded attempt. A call that was not recorded gets an error, never a guess."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import Any

from inspector.core.errors import InputError
from inspector.core.jsontext import compact
from inspector.core.schemas import Schemas, schema_of, server_of
from inspector.core.text.safe_text import counted, one_line
from inspector.core.trajectory import Key, label
from inspector.execute.tool_result import ToolResult
from inspector.facts.failures import has_failed
from inspector.formats.run import Run, listed

Message = dict[str, Any]

_NEWEST_HANDSHAKE = "2025-11-25"
_UNKNOWN_METHOD, _NOT_JSON = -32601, -32700
_COMPARED = 2_000


class Playback:
    """One attempt's tools and results. Equal calls get their results in the recorded order, each once."""

    def __init__(self, run: Run, key: Key, schemas: Schemas) -> None:
        record, trajectory = run.record(key), run.trajectory(key)
        self.servers: dict[str, Message] = record.get("servers") or {} if "recording" in record else {}
        self.tools: dict[str, Message] = {
            f"{server}/{tool['name']}": tool
            for server, one in self.servers.items()
            for tool in one.get("tools", ())
        }
        """Each tool as MCP lists it, by the name that its calls have."""
        self._responses: dict[tuple[str, str], deque[Message]] = {}
        self._labels: dict[tuple[str, str], list[str]] = {}
        written = [call for step in record.get("steps") or () for call in step.get("calls") or ()]
        for index, call in enumerate(trajectory.calls):
            self.tools.setdefault(call.name, _listed_tool(call.name, schemas))
            if call.result is not None:
                exact = written[index].get("response") if "recording" in record else None
                result = ToolResult.stored(
                    call.result, is_error=has_failed(call) and call.is_error is not False
                )
                request = call.name, _spelled(call.arguments)
                self._responses.setdefault(request, deque()).append(exact or result.as_response())
                self._labels.setdefault(request, []).append(label(trajectory, index))
        # A model that had only the tools that it needed would have an easier task.
        used = {server_of(name) for name in self.tools} - self.servers.keys()
        self.tools |= {name: _listed_tool(name, schemas) for name in schemas if server_of(name) in used}

    def respond(self, tool: str, arguments: Any) -> Message:
        """The `result` or `error` of the JSON-RPC response."""
        request = tool, _spelled(arguments)
        if waiting := self._responses.get(request):
            return waiting.popleft()
        if request in self._labels:
            problem = f"This call was recorded {counted(len(self._labels[request]), 'time')}, and no more."
        elif nearest := max(self._labels, key=lambda one: _likeness(one, request), default=None):
            call = f"{nearest[0]} {one_line(nearest[1], _COMPARED)}"
            problem = f"This call was not recorded. The nearest is call {self._labels[nearest][0]}: {call}"
        else:
            problem = "The recording holds no result."
        return ToolResult.failure(f"Playback: {problem}").as_response()

    def choose_server(self, name: str | None) -> str:
        servers = sorted({*self.servers, *map(server_of, self.tools)})
        if name in servers or (name is None and len(servers) <= 1):
            return name or "".join(servers)
        raise InputError(f"the attempt has the servers {listed(servers)}. Choose one with --name.")


def serve(playback: Playback, server: str, lines: Iterable[bytes]) -> Iterator[Message]:
    """The response to each of a client's requests."""
    for line in filter(bytes.strip, lines):
        try:
            request = json.loads(line)
        except (ValueError, RecursionError):
            yield {"jsonrpc": "2.0", "id": None, "error": {"code": _NOT_JSON, "message": "This is not JSON."}}
            continue
        if isinstance(request, dict) and "id" in request and "method" in request:
            parameters = request["params"] if isinstance(request.get("params"), dict) else {}
            yield {"jsonrpc": "2.0", "id": request["id"]} | _answer(
                playback, server, request["method"], parameters
            )


def _answer(playback: Playback, server: str, method: str, parameters: Message) -> Message:
    if method == "tools/call":
        name = str(parameters.get("name"))
        return playback.respond(f"{server}/{name}" if server else name, parameters.get("arguments"))
    if method == "tools/list":
        return {
            "result": {"tools": [one for name, one in playback.tools.items() if server_of(name) == server]}
        }
    if method == "initialize":
        version = min(str(parameters.get("protocolVersion")), _NEWEST_HANDSHAKE)
        result = {"protocolVersion": version, "capabilities": {"tools": {}}}
        result["serverInfo"] = {"name": server or "playback", "version": "1"}
        said = playback.servers.get(server, {}).get("instructions")
        return {"result": result | ({"instructions": said} if said else {})}
    if method == "ping":
        return {"result": {}}
    return {"error": {"code": _UNKNOWN_METHOD, "message": f"Playback has only tools, and no {method}."}}


def _listed_tool(name: str, schemas: Schemas) -> Message:
    tool: Message = {"name": name.removeprefix(f"{server_of(name)}/"), "inputSchema": {"type": "object"}}
    if saved := schema_of(name, schemas):
        tool |= {"description": saved.description, "inputSchema": saved.input_schema or tool["inputSchema"]}
        tool |= {"annotations": {"readOnlyHint": saved.read_only}}
    return tool


def _spelled(arguments: Any) -> str:
    """One text for equal JSON: the order of keys does not count, and 2.0 is 2."""
    exact = json.loads(
        compact(arguments or {}), parse_float=lambda text: int(n) if (n := float(text)).is_integer() else n
    )
    return compact(exact)


def _likeness(one: tuple[str, str], other: tuple[str, str]) -> tuple[bool, float]:
    return one[0] == other[0], SequenceMatcher(None, one[1][:_COMPARED], other[1][:_COMPARED]).quick_ratio()
