"""Reads the messages between an MCP client and its server, and records the tool calls among them."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from inspector.core.errors import InspectorError, reason
from inspector.core.text.credentials import REDACTED, substituted
from inspector.execute.recording.attempt_file import AttemptFile, Record
from inspector.execute.tool_result import ToolResult

_WATCHED = ("initialize", "server/discover", "tools/list", "tools/call")
_SERVER_INFO = "io.modelcontextprotocol/serverInfo"
_START_SECONDS = 0.5


class Recorder:
    """Records one session. No failure of its own reaches the session: it warns, and tries again later.

    Without a `name`, the server gets the one that it gives itself. `keys` are kept out of the record.
    """

    def __init__(
        self,
        file: AttemptFile,
        name: str | None,
        keys: Sequence[str],
        keeps_empty: bool,
        warn: Callable[[str], None],
    ) -> None:
        self._file, self._name, self._warn = file, name, warn
        self._masks = dict.fromkeys(keys, REDACTED)
        self._has_record = keeps_empty
        self._requests: dict[str, tuple[Record, float]] = {}
        self._server: Record = {}
        self._described: Record | None = None
        self._unwritten: list[Record] = []
        self._problems: set[str] = set()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._saving: list[threading.Thread] = []

    def from_client(self, line: bytes) -> None:
        with self._guarded():
            for message in _messages(line):
                if message.get("method") in _WATCHED and "id" in message:
                    self._requests[repr(message["id"])] = message, time.time()
                elif message.get("method") == "notifications/cancelled":
                    self._take(repr(message["params"]["requestId"]), {})

    def from_server(self, line: bytes) -> None:
        """Call it before the client gets the line, so that a call which the client saw finish is on disk."""
        with self._guarded():
            for message in _messages(line) if self._requests else ():
                if "method" not in message:
                    self._take(repr(message.get("id")), message)

    def close(self) -> None:
        """A call that was never answered is recorded without a result."""
        with self._guarded():
            for request in list(self._requests):
                self._take(request, {})
            self._write()
            if self._has_record:
                self._file.close()
        self._closed.set()
        for thread in self._saving:
            thread.join()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except Exception as error:  # Whatever it is, the agent's session must go on.
                self._report(error)

    def _report(self, error: Exception) -> None:
        problem = str(error) if isinstance(error, InspectorError) else f"{self._file.path}: {reason(error)}."
        if problem not in self._problems:
            self._problems.add(problem)
            with suppress(OSError):
                self._warn(f"not recorded: {problem}")

    def _take(self, request_id: str, response: Record) -> None:
        if request_id not in self._requests:
            return
        request, started = self._requests.pop(request_id)
        parameters, result = request.get("params") or {}, response.get("result") or {}
        if request["method"] == "tools/call":
            # The client sends such a call again, with the input that the server asked for.
            if result.get("resultType") == "input_required":
                return
            self._unwritten.append(self._call(parameters, response, started))
            self._has_record = True
        elif request["method"] == "tools/list":
            tools = {
                tool["name"]: tool for tool in (*self._server.get("tools", ()), *result.get("tools", ()))
            }
            self._server = self._server | {"tools": [*tools.values()]}
        elif result:
            info = result.get("serverInfo") or result.get("_meta", {}).get(_SERVER_INFO, {})
            self._name = self._name or re.sub(r"[^\w.-]+", "-", info.get("name", "").rpartition("/")[2])
            self._server = self._server | (
                {"instructions": said} if (said := result.get("instructions")) else {}
            )
        self._write()

    def _call(self, parameters: Record, response: Record, started: float) -> Record:
        self._name = self._name or "server"
        call = {
            "name": f"{self._name}/{parameters.get('name')}",
            "arguments": parameters.get("arguments") or {},
        }
        call |= {"started": round(started, 6), "seconds": round(time.time() - started, 6)}
        answer: Record = {key: response[key] for key in ("result", "error") if key in response}
        if answer:
            result = ToolResult.of_response(answer)
            call |= {"result": result.result, "is_error": result.is_error}
            call |= {} if result.as_response() == answer else {"response": answer}
        return substituted(call, self._masks)

    def _write(self) -> None:
        if not (self._has_record and self._name):
            return
        if self._described != self._server:
            self._file.describe_server(self._name, substituted(self._server, self._masks))
            self._described = self._server
            if tools := self._server.get("tools"):
                self._saving.append(threading.Thread(target=self._save_schemas, args=[self._name, tools]))
                self._saving[-1].start()
        while self._unwritten:
            self._file.add(self._unwritten[0])
            del self._unwritten[0]

    def _save_schemas(self, server: str, tools: list[Record]) -> None:
        """Where the diagnosis finds the hints. It waits first, because its imports would slow the start."""
        self._closed.wait(_START_SECONDS)
        try:
            from filelock import FileLock

            from inspector.core.schemas import save_schemas, schema_of_tool, schemas_file

            folder = (schemas_file(self._file.path) or self._file.path).parent
            with FileLock(folder / ".m3inspect.tools.lock", 10):
                save_schemas(
                    folder, (schema_of_tool(server, tool) for tool in substituted(tools, self._masks))
                )
        except Exception as error:
            self._report(error)


def _messages(line: bytes) -> list[Record]:
    """A line holds one message, a batch of them, or something else that a server printed."""
    try:
        value: Any = json.loads(line)
    except ValueError:
        return []
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]
