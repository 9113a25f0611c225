"""One MCP server: started when first needed, started again after it dies, and always stopped.

The SDK takes over a second to import, so that is done in a thread, when the first server is started.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import anyio

from inspector.core.errors import ServiceError, reason
from inspector.core.schemas import is_for_model, schema_of_tool
from inspector.core.settings import Timeouts
from inspector.core.trajectory import ToolSchema
from inspector.execute.servers import variables as server_variables
from inspector.execute.servers.entry import WORK_DIR, Server, without_secrets
from inspector.execute.tool_result import ToolResult

if TYPE_CHECKING:
    from mcp import Client

    from inspector.execute.servers.session import ServerSession

_STDERR_SHOWN = 400


class ServerOffer(NamedTuple):
    """What a server offers a model: its tools by `server/tool`, and its advice on using them."""

    tools: dict[str, ToolSchema]
    instructions: str = ""


class Connection:
    """The link to one server. `folder` is the work folder, for a server that serves one task alone."""

    def __init__(
        self,
        server: Server,
        timeouts: Timeouts,
        warn: Callable[[str], None],
        folder: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.server = self._as_started = server
        self._timeouts = timeouts
        self._warn = warn
        self._folder = folder
        self._env = dict(env or {})
        self._secrets = server.own_keys()
        self._sessions: list[ServerSession] = []
        self._changed: tuple[object, ServerOffer | None] = None, None

    async def changed_offer(self) -> ServerOffer | None:
        """The current offer, if the running server has said that its tools changed. Raises ServiceError."""
        if not self._sessions or (session := self._sessions[-1]).is_over or not session.tool_changes:
            return None
        if self._changed[0] != (state := (session, session.tool_changes)):
            self._changed = state, await self.offer()
        return self._changed[1]

    async def offer(self) -> ServerOffer:
        """Every page of the server's list of tools. Raises ServiceError."""
        session, client = await self._started()
        self._warn_of_missing(server_variables.keys_read_by_script(self._as_started))
        found: dict[str, ToolSchema] = {}
        cursors: list[str | None] = [None]
        try:
            with anyio.fail_after(self._timeouts.start):
                while client.server_capabilities.tools is not None:
                    page = await client.list_tools(cursor=cursors[-1])
                    listed = filter(is_for_model, (one.model_dump(by_alias=True) for one in page.tools))
                    found |= {t.name: t for t in (schema_of_tool(self.server.name, one) for one in listed)}
                    if not page.next_cursor or page.next_cursor in cursors:
                        break
                    cursors.append(page.next_cursor)
        except Exception as error:
            session.stop()
            raise ServiceError(
                self._report(f"did not list its tools: {session.http_refusal() or reason(error)}", session)
            ) from None
        return ServerOffer(found, self._redact(client.instructions or "").strip())

    async def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        """A failure of the call or the server is in the result."""
        try:
            session, client = await self._started()
        except ServiceError as error:
            return ToolResult.failure(str(error), fault=True)
        started, earlier_errors = time.perf_counter(), len(session.http_errors)
        try:
            with anyio.fail_after(self._timeouts.call):
                answer = await client.call_tool(tool, arguments)
                result = ToolResult.of_response({"result": answer.model_dump(mode="json", by_alias=True)})
        except Exception as error:
            result = self._failed_call(error, session, session.http_refusal(since=earlier_errors))
        if result.is_error and not result.fault:
            self._warn_of_missing(server_variables.variables_named_in(result.text, self._as_started))
        return replace(result.rewritten(self._redact), seconds=time.perf_counter() - started)

    def stop(self) -> list[asyncio.Task[None]]:
        """Returns the tasks that end once the server is gone."""
        for session in self._sessions:
            session.stop()
        return [session.task for session in self._sessions]

    def _failed_call(self, error: Exception, session: ServerSession, http_refusal: str) -> ToolResult:
        from mcp import MCPError
        from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError, SessionNotFoundError

        if isinstance(error, TimeoutError | RequestTimeoutError):
            return ToolResult.failure(f"timed out after {self._timeouts.call:g} s")
        if isinstance(error, ConnectionClosedError | SessionNotFoundError) or session.is_over:
            report = self._report(f"died: {http_refusal or reason(error)}", session)
            session.stop()
        elif http_refusal:
            report = self._report(f"answered {http_refusal}")
        elif isinstance(error, MCPError):
            return ToolResult.failure(f"MCP error {error.code}: {error.message}")
        else:
            report = self._report(f"gave no usable result: {reason(error)}")
        return ToolResult.failure(report, fault=True)

    async def _started(self) -> tuple[ServerSession, Client]:
        if not self._sessions:
            await asyncio.to_thread(import_module, "inspector.execute.servers.session")
        from inspector.execute.servers.session import ServerSession

        if not self._sessions or self._sessions[-1].is_over:
            work_dir = {WORK_DIR: str(self._folder)} if self._folder else {}
            server = server_variables.with_variables(self.server, self._env | work_dir)
            if server.env_file:
                self._secrets = sorted({*self._secrets, *server.own_keys()}, key=len, reverse=True)
            self._as_started = replace(server, env={**self._env, **server.env})
            self._sessions = [session for session in self._sessions if not session.task.done()]
            self._sessions.append(ServerSession(self._as_started, self._folder, self._timeouts.start))
        session = self._sessions[-1]
        await session.settled.wait()
        if session.client is None:
            place = self.server.url or self.server.command
            raise ServiceError(self._report(f"did not start ({place}): {session.failure}", session))
        return session, session.client

    def _report(self, event: str, session: ServerSession | None = None) -> str:
        report = self._redact(f"server {self.server.name} {event.rstrip('.')}.")
        stderr = self._redact(session.stderr_tail())[-_STDERR_SHOWN:] if session else ""
        if missing := server_variables.variables_named_in(stderr, self._as_started):
            report += f" It {server_variables.advice_on_missing(missing)}"
        return report + (f" It last said: {stderr}" if stderr else "")

    def _warn_of_missing(self, variables: list[str]) -> None:
        if variables:
            self._warn(f"server {self.server.name} {server_variables.advice_on_missing(variables)}")

    def _redact(self, text: str) -> str:
        return without_secrets(text, self._secrets)


async def close_all(connections: Iterable[Connection]) -> None:
    """Waits until the servers are gone, even when cancelled meanwhile."""
    tasks = [task for connection in connections for task in connection.stop()]
    cancelled = False
    while waiting := [task for task in tasks if not task.done()]:
        try:
            await asyncio.wait(waiting)
        except asyncio.CancelledError:
            cancelled = True
    if cancelled:
        raise asyncio.CancelledError
