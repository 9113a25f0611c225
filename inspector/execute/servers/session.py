"""One start of an MCP server: its transport, its handshake, and why it failed."""

import asyncio
import logging
import tempfile
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple, TextIO, cast

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.client.subscriptions import ListenNotSupportedError
from mcp.shared.exceptions import ConnectionClosedError

from inspector.core.errors import innermost, reason
from inspector.execute.servers.entry import Server
from inspector.toolbox.server import build

_STDERR_BYTES = 8000
_LARGEST_EVENT = 256 * 1024 * 1024
# With these statuses, the MCP specification tells a client to try the older SSE transport.
_NOT_STREAMABLE = (400, 404, 405)
_REFUSALS = {
    401: "it needs a valid key in `headers`. Signing in with OAuth is not supported",
    403: "it does not allow the request. Check the key in `headers`",
    429: "it is at its rate limit",
}

# With no handler, the SDK's tracebacks about a noisy server would land on the screen.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class _Dialect(NamedTuple):
    """A transport and a handshake to try."""

    sse: bool = False
    discover: bool = False
    """`server/discover` in place of `initialize`. Servers on the 1.6 Python SDK hang on it, and then die."""


class ServerSession:
    """One start of a server. A task of its own opens and closes it, as the SDK requires."""

    def __init__(self, server: Server, folder: Path | None, start_seconds: float) -> None:
        self.client: Client | None = None
        self.failure = ""
        self.settled = asyncio.Event()
        self.http_errors: list[int] = []
        self.tool_changes = 0
        """How often the server has said that its list of tools has changed."""
        self._server, self._folder = server, folder
        self._log: TextIO | None = None
        self._last_stderr = ""
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + start_seconds)
        self._stop = asyncio.Event()
        self.task = asyncio.create_task(self._run(start_seconds))

    @property
    def is_over(self) -> bool:
        return self._stop.is_set() or self.task.done()

    def stop(self) -> None:
        self._stop.set()
        if self.client is None:
            self._scope.cancel()

    def stderr_tail(self) -> str:
        """The end of what the program wrote to standard error."""
        if self._log is not None and not self._log.closed:
            log = self._log.buffer
            log.seek(max(0, log.seek(0, 2) - _STDERR_BYTES))
            self._last_stderr = " ".join(log.read().decode("utf-8", "replace").split())
        return self._last_stderr

    def http_refusal(self, since: int = 0) -> str:
        """Describes the first of the `http_errors` from this index on that no request's content can cause."""
        statuses = (n for n in self.http_errors[since:] if n in _REFUSALS or n >= 500)
        return next((f"HTTP {n}: {_REFUSALS.get(n, 'the server failed')}" for n in statuses), "")

    async def _run(self, start_seconds: float) -> None:
        with tempfile.TemporaryFile("a+") as log:
            self._log = cast(TextIO, log)
            try:
                with self._scope:
                    await self._serve_in_any_dialect()
                self.failure = self.http_refusal() or f"no answer within {start_seconds:g} s"
            except Exception as error:  # Transports fail in many ways, often inside exception groups.
                status = f" (HTTP {self.http_errors[0]})" if self.http_errors else ""
                self.failure = self.http_refusal() or reason(error) + status
            finally:
                self.stderr_tail()
                self.settled.set()

    async def _serve_in_any_dialect(self) -> None:
        """If none works, the first one's error is raised, as the others were only guesses."""
        try:
            await self._serve(_Dialect(sse=self._server.sse))
        except Exception as first:
            for dialect in self._other_dialects(innermost(first)):
                try:
                    return await self._serve(dialect)
                except Exception:
                    if self.client is not None:
                        raise
            raise first from None

    def _other_dialects(self, error: BaseException) -> list[_Dialect]:
        if self.client is not None or 401 in self.http_errors:
            return []
        dialects = []
        if any(status in _NOT_STREAMABLE for status in self.http_errors):
            dialects.append(_Dialect(sse=not self._server.sse))
        if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
            dialects.append(_Dialect(discover=True))
        return dialects

    async def _serve(self, dialect: _Dialect) -> None:
        async with AsyncExitStack() as stack:
            client = Client(
                await self._transport(dialect, stack),
                mode="auto" if dialect.discover or self._server.bundled else "legacy",
                validate_tool_results=False,
                cache=None,
                message_handler=self._note_message,
            )
            await stack.enter_async_context(client)
            tools = client.server_capabilities.tools
            if dialect.discover and tools and tools.list_changed:
                # Without the handshake, a server tells only those who subscribe.
                with suppress(ListenNotSupportedError, MCPError):
                    await stack.enter_async_context(client.listen(tools_list_changed=True))
            self.client = client
            self._scope.deadline = float("inf")
            self.http_errors.clear()
            self.settled.set()
            await self._stop.wait()

    async def _note_message(self, message: object) -> None:
        self.tool_changes += getattr(message, "method", "") == "notifications/tools/list_changed"

    async def _transport(self, dialect: _Dialect, stack: AsyncExitStack) -> Any:
        server = self._server
        if server.bundled:
            assert self._folder is not None
            return await asyncio.to_thread(build, server.name, self._folder)
        if dialect.sse:
            return sse_client(
                server.url, httpx_client_factory=self._http_client, max_sse_event_size=_LARGEST_EVENT
            )
        if server.url:
            return streamable_http_client(
                server.url,
                http_client=await stack.enter_async_context(self._http_client()),
                max_sse_event_size=_LARGEST_EVENT,
                keep_open_on_network_error=True,
            )
        assert self._log is not None
        program = StdioServerParameters(
            command=server.command,
            args=list(server.args),
            env=dict(server.env),
            cwd=server.cwd or self._folder,
        )
        return stdio_client(program, errlog=self._log)

    def _http_client(self, *_: Any, **__: Any) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers=dict(self._server.headers),
            timeout=httpx2.Timeout(30, read=None),
            event_hooks={"response": [self._note_status]},
        )

    async def _note_status(self, response: httpx2.Response) -> None:
        """The SDK's errors do not name the HTTP status. A server may refuse the optional GET stream."""
        if response.is_error and (response.request.method == "POST" or self.client is None):
            self.http_errors.append(response.status_code)
