"""Runs the trials that MCPMark's state managers set up, one at a time."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from inspector.core.errors import ServiceError
from inspector.core.settings import Settings
from inspector.core.storage.disk import state_folder
from inspector.execute.servers.entry import Server, without_secrets
from inspector.execute.trials.changes import snapshot_folder
from inspector.execute.trials.cleanup import on_own_thread, run_uncancelled
from inspector.execute.trials.environment import TrialState
from inspector.execute.trials.folders import TaskFolder
from inspector.execute.trials.imports import read_imports
from inspector.execute.trials.mcpmark.clone import VARIABLES_FILE, CloneService, clone_services
from inspector.execute.trials.mcpmark.state_process import StateProcess

_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class ManagedTrial:
    """A trial that is set up. `server` is None where the settings have one of the service's name."""

    prompt: str
    server: Server | None
    env: Mapping[str, str]
    states: list[TrialState]
    process: StateProcess


class ManagedTrials:
    """The tasks of a run that MCPMark's state managers set up. `servers` are the names in the settings."""

    def __init__(
        self,
        tasks: Sequence[TaskFolder],
        settings: Settings,
        servers: Collection[str],
        warn: Callable[[str], None],
    ) -> None:
        self.services = clone_services(tasks, settings)
        self._imports = {task.id: read_imports(task) for task in tasks if task.id in self.services}
        self._settings, self._servers, self._warn = settings, servers, warn
        self._checked = cache(self._check)
        self._turn = asyncio.Lock()

    def problems(self, task: TaskFolder) -> Iterator[str]:
        """Why no trial of the task could start."""
        service, imports = self.services[task.id], self._imports[task.id]
        yield from imports.unreadable
        found = self._checked(service)
        if error := found.get("error"):
            yield (
                f"MCPMark's {service.name} service does not load ({error}). In {service.root}, run "
                "`python3 -m venv .venv && .venv/bin/pip install -e .`, or set `python` in [mcpmark]."
            )
        if unset := found.get("unset"):
            yield f"MCPMark needs {', '.join(unset)} in {service.root / VARIABLES_FILE}."
        for package in found.get("missing", ()):
            if package in imports.packages:
                yield f"a script imports {package}. Install it with `{service.python} -m pip install`."

    @asynccontextmanager
    async def fresh(self, task: TaskFolder) -> AsyncIterator[ManagedTrial]:
        """Raises ServiceError if the setup fails."""
        service = self.services[task.id]
        request = self._request("set_up", service) | {"suite": task.above[2].name, "folder": str(task.path)}
        async with self._alone() as lock:
            process = StateProcess(service, request, [lock])
            try:
                yield self._trial(service, process, await on_own_thread(process.result, "set_up"))
            finally:
                if process.is_setting_up:
                    self._warn("waiting for MCPMark's setup to end, since only then can it be undone.")
                if problem := await run_uncancelled(process.close):
                    self._warn(problem)

    def _trial(self, service: CloneService, process: StateProcess, reply: dict[str, Any]) -> ManagedTrial:
        config = {name: str(value) for name, value in reply["config"].items()}
        env = reply["env"] | {f"MCPMARK_{name.upper()}": value for name, value in config.items()}
        process.keys = service.keys(env)
        server = None
        if entry := reply["server"]:
            passed = {name: os.environ[name] for name in self._settings.pass_env if name in os.environ}
            entry |= {"args": tuple(entry.get("args", ())), "env": passed | entry.get("env", {})}
            server = Server(service.name, **entry)
        folder = config.get("test_directory")
        states = [TrialState({}, partial(snapshot_folder, Path(folder)))] if folder else []
        return ManagedTrial(without_secrets(reply["prompt"], process.keys), server, env, states, process)

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[int]:
        """One setup destroys another's state, so trials take turns, also with other runs.

        The state's process inherits the lock's descriptor, and so holds it even after this process is killed.
        """
        state_folder().mkdir(parents=True, exist_ok=True)
        async with self._turn:
            with (state_folder() / "mcpmark.lock").open("a") as lock:
                if not _try_to_lock(lock.fileno()):
                    self._warn("waiting for another run's MCPMark trial to end.")
                    while not _try_to_lock(lock.fileno()):
                        await asyncio.sleep(_POLL_SECONDS)
                yield lock.fileno()

    def _check(self, service: CloneService) -> dict[str, Any]:
        packages = sorted({package for imports in self._imports.values() for package in imports.packages})
        try:
            process = StateProcess(service, self._request("check", service) | {"packages": packages})
            try:
                return process.result("check")
            finally:
                process.close()
        except ServiceError as error:
            return {"error": str(error)}

    def _request(self, step: str, service: CloneService) -> dict[str, Any]:
        timeout = self._settings.mcpmark.timeout
        return {"step": step, "timeout": timeout, "needs_server": service.name not in self._servers}


def _try_to_lock(descriptor: int) -> bool:
    import fcntl  # Windows has none, and is refused later than this module is imported.

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
