"""The PostgreSQL environment: a database cloned from a template."""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from inspector.core.errors import ServiceError
from inspector.execute.servers.entry import Server
from inspector.execute.trials.cleanup import Cleanup, run_uncancelled
from inspector.execute.trials.environment import MESSAGES, TrialState, npm_program
from inspector.execute.trials.folders import DESCRIPTION, TaskFolder, read_task_file
from inspector.execute.trials.imports import read_imports
from inspector.execute.trials.postgres_server import PostgresServer

_SEED = "state.sql"
_MCPMARK_DUMPS = "https://storage.mcpmark.ai/postgres"
_ABOUT_ROLES = re.compile(
    r"\broles?\b|\bgrant\b|\bpg_(roles|authid|user|shadow)\b|\b(create|alter|drop)\s+(user|group)\b"
    r"|\b(database|db|postgres\w*)\s+users?\b|createuser",
    re.IGNORECASE,
)
_POLL_SECONDS = 0.5


class Postgres:
    """The environment of PostgreSQL tasks. A state.sql is loaded once a run, into a template."""

    def __init__(self, cleanup: Cleanup, run_stack: AsyncExitStack) -> None:
        self._cleanup, self._run_stack = cleanup, run_stack
        self._server = PostgresServer.from_environment()
        self._using_roles = asyncio.Lock()
        self._templates: dict[Path, str] = {}
        self._seeding = asyncio.Lock()

    def missing_state(self, task: TaskFolder) -> str:
        if self._server.has(name := task.category) or task.find(_SEED) or task.meta.setup or task.preparation:
            return ""
        advice = (
            f"Download {_MCPMARK_DUMPS}/{name}.backup, and run "
            f"`createdb {name} && pg_restore -d {name} {name}.backup` on the server"
            if task.suite
            else f"Write {_SEED} in the task's folder, or restore a database of that name as the template"
        )
        return f"there is no initial state, as the server has no database {name}. {advice}."

    def server(self) -> Server:
        # The address goes by the environment, since any user can read a command line.
        env = {"DSN": "${POSTGRES_URL}", "PGPASSWORD": "${POSTGRES_PASSWORD}"}
        return Server("postgres", npm_program("dbhub", "@bytebase/dbhub"), ("--transport", "stdio"), env)

    @asynccontextmanager
    async def fresh(self, task: TaskFolder, work: Path, scratch: Path) -> AsyncIterator[TrialState]:
        seed, name = task.find(_SEED), _new_name()
        uses_roles = await run_uncancelled(_may_use_roles, task)
        async with self._alone(task, name, scratch) if uses_roles else self._cleanup.deferred("drop", name):
            if seed and uses_roles:
                # A template would hold on to the roles that its statements make.
                await self._create_from(seed, name, task)
            else:
                await run_uncancelled(self._server.create, name, await self._template(task, seed))
            yield TrialState(
                self._server.variables(name), partial(self._server.snapshot, name, task.meta.timeout)
            )

    @asynccontextmanager
    async def _alone(self, task: TaskFolder, name: str, scratch: Path) -> AsyncIterator[None]:
        """A role belongs to the whole server, so trials that use roles take turns, also with other runs."""
        async with self._using_roles:
            with self._server.role_lock() as try_lock:
                while not await run_uncancelled(try_lock):
                    await asyncio.sleep(_POLL_SECONDS)
                before = await run_uncancelled(self._server.roles)
                files = [*map(str, _files_of(task)), str(scratch / MESSAGES)]
                async with self._cleanup.deferred("clean up after", name, before, task.meta.setup, files):
                    yield

    async def _template(self, task: TaskFolder, seed: Path | None) -> str:
        if seed is None:
            restored = not task.preparation and await run_uncancelled(self._server.has, task.category)
            return task.category if restored else "template0"
        async with self._seeding:
            if seed not in self._templates:
                name = _new_name()
                await self._run_stack.enter_async_context(self._cleanup.deferred("drop", name))
                await self._create_from(seed, name, task)
                self._templates[seed] = name
        return self._templates[seed]

    async def _create_from(self, seed: Path, name: str, task: TaskFolder) -> None:
        await run_uncancelled(self._server.create, name)
        try:
            await run_uncancelled(self._server.load, name, read_task_file(seed), task.meta.timeout)
        except ServiceError as error:
            raise ServiceError(f"{seed}: {error}") from None


def _new_name() -> str:
    return f"m3inspect_{secrets.token_hex(8)}"


def _files_of(task: TaskFolder) -> list[Path]:
    """The task's description, scripts and state."""
    seed = filter(None, [task.find(_SEED)])
    return [task.path / DESCRIPTION, *read_imports(task).files, *task.path.glob("*.sh"), *seed]


def _may_use_roles(task: TaskFolder) -> bool:
    return any(map(_ABOUT_ROLES.search, [task.meta.setup, *map(read_task_file, _files_of(task))]))
