"""The MCP host: the servers of the settings, and each task's view of them."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

from inspector.core.errors import InputError, ServiceError
from inspector.core.jsontext import compact, map_strings
from inspector.core.schemas import is_for_model, schema_of_tool, server_of
from inspector.core.settings import FILE_NAME, Settings, Timeouts
from inspector.core.trajectory import Call, ToolSchema
from inspector.execute.recording.playback import Playback
from inspector.execute.servers.config_file import load_servers
from inspector.execute.servers.connection import Connection, ServerOffer, close_all
from inspector.execute.servers.consent import require_trust
from inspector.execute.servers.entry import WORK_DIR, Server
from inspector.execute.tasks import MEDIA
from inspector.execute.tool_result import ToolResult

CALLS_AT_ONCE = 10

T = TypeVar("T")


class Host:
    """A set of MCP servers, to be used with `async with`. Each starts when its tools are first needed."""

    def __init__(
        self,
        servers: Iterable[Server],
        timeouts: Timeouts | None = None,
        warn: Callable[[str], None] | None = None,
    ) -> None:
        self.servers = {server.name: server for server in servers}
        self.timeouts = timeouts or Timeouts()
        self._warn_once = cache(warn or (lambda _: None))
        self._shared = {
            name: Connection(server, self.timeouts, self._warn_once) for name, server in self.servers.items()
        }
        self._listed: dict[str, ServerOffer] = {}
        self._listing = {name: asyncio.Lock() for name in self.servers}

    @classmethod
    def from_settings(cls, settings: Settings, warn: Callable[[str], None] | None = None) -> Self:
        """Raises InputError for settings that name no usable server, or that have no consent."""
        servers = load_servers(settings)
        if not servers.usable and servers.unusable:
            raise InputError(f"{settings.servers}: no server can be used. {servers.warnings[0]}")
        if not servers.usable:
            where = f"{settings.path} names no server" if settings.path else f"no {FILE_NAME} was found"
            raise InputError(
                f'{where}. Write `toolbox = true` or `servers = "mcp_servers.json"` in the settings.'
            )
        require_trust(settings)
        return cls(servers.usable, settings.timeouts, warn)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await close_all(self._shared.values())

    @property
    def listed(self) -> list[ToolSchema]:
        """The tools of the servers whose lists have been fetched so far."""
        return [tool for offer in self._listed.values() for tool in offer.tools.values()]

    async def tools(self, servers: Iterable[str] | None = None) -> list[ToolSchema]:
        """The tools of these servers, or of all. Raises ServiceError for one that does not start."""
        with tempfile.TemporaryDirectory(prefix="m3inspect-") as scratch:
            async with self.task_tools(Path(scratch)) as task_tools:
                return await task_tools.schemas(servers)

    @asynccontextmanager
    async def task_tools(
        self, folder: Path, servers: Iterable[Server] = (), env: Mapping[str, str] | None = None
    ) -> AsyncIterator["TaskTools"]:
        """The tools for one task. `servers` add to or replace the host's; `env` fills their `${NAME}`s.

        The toolbox, these servers, and any that uses `${WORK_DIR}` or a name in `env` serve this task alone.
        """
        folder, per_task = folder.resolve(), {WORK_DIR, *(env or {})}
        own = {name: s for name, s in self.servers.items() if s.bundled or s.variables & per_task}
        own |= {server.name: server for server in servers}
        connections = {
            name: Connection(server, self.timeouts, self._warn_once, folder, env)
            for name, server in own.items()
        }
        try:
            yield TaskTools(self, folder, self._shared | connections)
        finally:
            await close_all(connections.values())

    async def _list(self, connection: Connection) -> ServerOffer:
        name = connection.server.name
        async with self._listing[name]:
            if name not in self._listed:
                self._listed[name] = await connection.offer()
        return self._listed[name]


class TaskTools:
    """One task's work folder and tools."""

    def __init__(self, host: Host, folder: Path, connections: dict[str, Connection]) -> None:
        self.folder = folder
        self._host = host
        self._connections = connections
        self._listed: dict[str, ServerOffer] = {}

    async def schemas(self, servers: Iterable[str] | None = None) -> list[ToolSchema]:
        names = self._connections if servers is None else servers
        return [tool for tools in await run_together(map(self._tools_of, names)) for tool in tools.values()]

    def instructions(self) -> dict[str, str]:
        """Each server's advice on using its tools. To be read after `schemas`.

        The toolbox's would only repeat its tools' descriptions.
        """
        others = (name for name, one in self._connections.items() if not one.server.bundled)
        return {name: self._listed[name].instructions for name in others if name in self._listed}

    async def may_write_outside_folder(self, name: str) -> bool:
        """Whether a tool is neither marked read-only nor confined to the work folder."""
        server = server_of(name)
        if server not in self._connections or self._connections[server].server.bundled:
            return False
        tool = (await self._tools_of(server)).get(name)
        return tool is not None and not tool.read_only

    async def call(self, call: Call) -> ToolResult:
        """Runs one call. A failure of the call or the server is in the result."""
        server = server_of(call.name)
        try:
            if call.name not in await self._tools_of(server):
                return ToolResult.unknown(call.name)
        except ServiceError as error:
            return ToolResult.failure(str(error), fault=True)
        arguments = {} if call.arguments is None else call.arguments
        if not isinstance(arguments, dict):
            return ToolResult.failure("invalid arguments: they should be a JSON object")
        try:
            compact(arguments).encode()
        except UnicodeError:
            return ToolResult.failure("invalid arguments: they hold half of a surrogate pair")
        connection = self._connections[server]
        if connection.server.command:
            arguments = map_strings(arguments, self._absolute)
        result = await connection.call(call.name.removeprefix(f"{server}/"), arguments)
        return result.rewritten(lambda text: text.replace(str(self.folder), "."))

    async def step(self, calls: Sequence[Call], at_once: int = CALLS_AT_ONCE) -> list[ToolResult]:
        """Runs the calls concurrently, and gives their results in the calls' order."""
        slots = asyncio.Semaphore(at_once)

        async def one(call: Call) -> ToolResult:
            async with slots:
                return await self.call(call)

        return await run_together(map(one, calls))

    async def _tools_of(self, server: str) -> dict[str, ToolSchema]:
        if server not in self._connections:
            return {}
        connection = self._connections[server]
        if server not in self._listed:
            is_shared = self._host.servers.get(server) is connection.server
            self._listed[server] = await (self._host._list(connection) if is_shared else connection.offer())
        return (await connection.changed_offer() or self._listed[server]).tools

    def _absolute(self, text: str) -> str:
        """Makes a path in ./media absolute, since the server's program may run in another folder."""
        return f"{self.folder}{text[1:]}" if text.startswith(f"./{MEDIA}/") and "\n" not in text else text


class PlayedTools(TaskTools):
    """A task's tools, answered from a recording."""

    def __init__(self, host: Host, folder: Path, playback: Playback) -> None:
        super().__init__(host, folder, {})
        self._playback = playback

    async def schemas(self, servers: Iterable[str] | None = None) -> list[ToolSchema]:
        listed = self._playback.tools.items()
        return [schema_of_tool(server_of(name), tool) for name, tool in listed if is_for_model(tool)]

    def instructions(self) -> dict[str, str]:
        return {name: str(one.get("instructions") or "") for name, one in self._playback.servers.items()}

    async def call(self, call: Call) -> ToolResult:
        if call.name not in self._playback.tools:
            return ToolResult.unknown(call.name)
        return ToolResult.of_response(self._playback.respond(call.name, call.arguments))


async def run_together(jobs: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Runs the jobs concurrently. The first error cancels the others, and is raised unwrapped."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]
