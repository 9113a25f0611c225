"""Gives each trial a fresh state and its servers, and has the task's script judge the end state."""

import json
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError, InspectorError, ServiceError, reason
from inspector.core.settings import Settings
from inspector.core.storage.disk import json_bytes
from inspector.core.text.credentials import REDACTED, substituted
from inspector.core.text.safe_text import counted
from inspector.execute.batch import AttemptSetup, HarnessError, Record
from inspector.execute.servers.config_file import load_servers
from inspector.execute.tasks import Task
from inspector.execute.trials.browser import Browser
from inspector.execute.trials.changes import Snapshot, changes
from inspector.execute.trials.cleanup import Cleanup, on_own_thread, run_uncancelled
from inspector.execute.trials.environment import MESSAGES, Environment, TrialState
from inspector.execute.trials.filesystem import Filesystem
from inspector.execute.trials.folders import META, VERIFY, TaskFolder, find_golds
from inspector.execute.trials.imports import read_imports
from inspector.execute.trials.mcpmark.managed import ManagedTrials
from inspector.execute.trials.scripts import (
    CANNOT_CHECK,
    Script,
    ScriptResult,
    python_command,
    shell_command,
    written_variables,
)
from inspector.formats.native.m3bench import EMBEDDED_GOLD
from inspector.formats.run import listed


class Harness:
    """Sets up, checks and cleans up the trials of verifiable tasks. `open_harness` makes one."""

    def __init__(
        self,
        tasks: Sequence[TaskFolder],
        settings: Settings,
        cleanup: Cleanup,
        run_stack: AsyncExitStack,
        warn: Callable[[str], None],
    ) -> None:
        self._tasks, self._cleanup = {task.id: task for task in tasks}, cleanup
        self.golds = find_golds(tasks)
        configured = load_servers(settings)
        self._servers = {server.name: server for server in configured.usable}
        self._unusable = configured.unusable
        self._managed = ManagedTrials(tasks, settings, {*self._servers}, warn)
        own = [task for task in tasks if task.id not in self._managed.services]
        self.is_serial = not own
        """Whether every trial must wait for the one before it."""
        self._environments: dict[str, Environment] = {"filesystem": Filesystem(), "playwright": Browser()}
        if any("postgres" in task.meta.mcp for task in own):
            from inspector.execute.trials.postgres import Postgres

            self._environments["postgres"] = Postgres(cleanup, run_stack)
        _require_ready(tasks, self._problems)
        for name in {name for task in own for name in task.meta.mcp} - self._servers.keys():
            self._servers[name] = self._environments[name].server()

    @asynccontextmanager
    async def prepare(self, task: Task, trial: int | None, work: Path) -> AsyncIterator[AttemptSetup]:
        folder, work = self._tasks[task.id], work.resolve()
        async with AsyncExitStack() as stack:
            try:
                await stack.enter_async_context(self._cleanup.deferred("remove", str(work)))
                shutil.rmtree(work, ignore_errors=True)
                work.mkdir(parents=True)
                scratch = Path(tempfile.mkdtemp(prefix="m3inspect-"))
                await stack.enter_async_context(self._cleanup.deferred("remove", str(scratch)))
                await stack.enter_async_context(self._cleanup.deferred("end the processes of", str(scratch)))
                env = {"TASK_ID": task.id, "TRIAL": str(trial or 1), "TRIAL_DIR": str(scratch)}
                env |= {"TRIAL_ENV": str(scratch / "env"), "WORK_DIR": str(work)}
                start = self._start_managed if task.id in self._managed.services else self._start_own
                setup = await start(folder, env, stack)
            except (OSError, InspectorError) as error:
                raise HarnessError(f"the setup failed: {reason(error)}") from None
            yield setup

    async def _start_own(self, task: TaskFolder, env: dict[str, str], stack: AsyncExitStack) -> AttemptSetup:
        work, scratch = Path(env["WORK_DIR"]), Path(env["TRIAL_DIR"])
        states = [
            await stack.enter_async_context(self._environments[name].fresh(task, work, scratch))
            for name in dict.fromkeys(task.meta.mcp)
            if name in self._environments
        ]
        env |= {name: value for state in states for name, value in state.env.items()}
        env |= await self._set_up(task, env, stack)
        before = await run_uncancelled(_snapshot, states)

        async def verify(messages: Path) -> ScriptResult:
            return await self._run(
                task, python_command(task.path / VERIFY), env | {"MCP_MESSAGES": str(messages)}
            )

        return AttemptSetup(
            guidance="\n".join(filter(None, [*(s.guidance for s in states), env.get("TRIAL_NOTE")])),
            servers=tuple(self._servers[name] for name in task.meta.mcp),
            env=env,
            conclude=partial(self._conclude, task, scratch, states, before, verify),
        )

    async def _start_managed(
        self, task: TaskFolder, env: dict[str, str], stack: AsyncExitStack
    ) -> AttemptSetup:
        trial = await stack.enter_async_context(self._managed.fresh(task))
        before, keys = await run_uncancelled(_snapshot, trial.states), trial.process.keys
        verify = partial(on_own_thread, trial.process.verify)

        async def conclude(record: Record) -> Record:
            fields = await self._conclude(task, Path(env["TRIAL_DIR"]), trial.states, before, verify, record)
            return substituted(fields, dict.fromkeys(keys, REDACTED)) | {"environment": [task.service]}

        server = replace(trial.server or self._servers[task.service], other_keys=tuple(keys))
        return AttemptSetup(
            prompt=trial.prompt, servers=(server,), env={**env, **trial.env}, conclude=conclude
        )

    def _problems(self, task: TaskFolder) -> Iterator[str]:
        """Why no trial of the task could start."""
        if task.id in self._managed.services:
            if task.service in self._unusable:
                yield f"the server {task.service} is left out: {self._unusable[task.service]}."
            yield from self._managed.problems(task)
            return
        imports = read_imports(task)
        # A setup may install what the scripts import, so those are checked after it.
        yield from imports.unreadable if task.meta.setup else imports.problems
        for name in task.meta.mcp:
            if name in self._unusable:
                yield f"the server {name} is left out: {self._unusable[name]}."
            elif name in self._environments:
                yield from filter(None, [self._environments[name].missing_state(task)])
            elif name not in self._servers:
                yield (
                    f"`{name}` in {META} is neither filesystem, postgres nor playwright. "
                    "Add a server of that name to the settings' servers file."
                )

    async def _set_up(
        self, task: TaskFolder, env: Mapping[str, str], stack: AsyncExitStack
    ) -> dict[str, str]:
        """Runs the task's preparation and setup, and returns the variables that they wrote."""
        meta = task.meta
        if meta.teardown:
            # Registered before the setup, which may fail half-way.
            action = self._cleanup.deferred("tear down", meta.teardown, str(task.path), env, meta.timeout)
            await stack.enter_async_context(action)
        commands = {task.preparation.name: python_command(task.preparation)} if task.preparation else {}
        commands |= {"the setup": shell_command(meta.setup)} if meta.setup else {}
        for name, command in commands.items():
            if (ran := await self._run(task, command, env)).exit_code != 0:
                raise HarnessError(ran.describe_failure(name))
        written = written_variables(env)
        if meta.setup and (problems := read_imports(task, written.get("PYTHONPATH", "")).problems):
            raise HarnessError(problems[0])
        return written

    async def _run(self, task: TaskFolder, command: Sequence[str], env: Mapping[str, str]) -> ScriptResult:
        if root := task.import_root:
            paths = (env.get("PYTHONPATH") or os.environ.get("PYTHONPATH"), str(root))
            env = {**env, "PYTHONPATH": os.pathsep.join(filter(None, paths))}
        script = Script(command, task.path, env)
        try:
            return await on_own_thread(script.wait, task.meta.timeout)
        finally:
            script.stop()

    async def _conclude(
        self,
        task: TaskFolder,
        scratch: Path,
        states: list[TrialState],
        before: Snapshot,
        verify: Callable[[Path], Awaitable[ScriptResult]],
        record: Record,
    ) -> Record:
        fields: Record = {"environment": list(task.meta.mcp)}
        if gold := self.golds.get(task.id):
            fields[EMBEDDED_GOLD] = gold.record(gold.ids[task.id])
        if states:
            try:
                fields["changes"] = changes(before, await run_uncancelled(_snapshot, states))
            except (OSError, InspectorError) as error:
                fields["changes"] = [{"path": "", "kind": "unreadable", "diff": reason(error)}]
        messages = scratch / MESSAGES
        try:
            messages.write_bytes(json_bytes(_mcpmark_messages(record)))
            if record.get("harness_error"):
                return fields
            ran = await verify(messages)
        except (OSError, ServiceError) as error:
            return fields | {"harness_error": f"{VERIFY} could not be run: {reason(error)}"}
        if ran.exit_code == CANNOT_CHECK:
            return fields | {"harness_error": ran.describe_failure(VERIFY), "verification": ran._asdict()}
        # As in MCPMark, a script that raises, is killed or times out fails the attempt.
        if ran.exit_code is None or ran.exit_code < 0:
            ran = ran._replace(
                output=f"{ran.output}\n{ran._replace(output='').describe_failure(VERIFY)}".lstrip()
            )
        return fields | {"passed": ran.exit_code == 0, "verification": ran._asdict()}


@asynccontextmanager
async def open_harness(
    tasks: Sequence[TaskFolder], settings: Settings, warn: Callable[[str], None]
) -> AsyncIterator[Harness]:
    """Raises InputError or ServiceError, before any trial, for a task that lacks its state or a server."""
    if os.name != "posix":
        raise InputError("verifiable tasks run on Linux and macOS only. On Windows, use WSL.")
    async with AsyncExitStack() as run_stack:
        cleanup = Cleanup(warn)
        run_stack.callback(cleanup.close)
        yield Harness(tasks, settings, cleanup, run_stack, warn)


def _require_ready(tasks: Sequence[TaskFolder], problems_of: Callable[[TaskFolder], Iterable[str]]) -> None:
    """Raises one InputError with all that is missing, so that it can be put right in one go."""
    affected = defaultdict(list)
    for task in tasks:
        for problem in problems_of(task):
            affected[problem].append(task.id)
    if affected:
        count = len({task for ids in affected.values() for task in ids})
        lines = "".join(f"\n  {listed(ids, 1)}: {problem}" for problem, ids in affected.items())
        others = "\nTo run the others alone, name a folder of them, or use --task." * (count < len(tasks))
        raise InputError(f"{count:,} of {counted(len(tasks), 'task')} cannot start:{lines}{others}")


def _snapshot(states: Sequence[TrialState]) -> Snapshot:
    return {name: content for state in states for name, content in state.snapshot().items()}


def _mcpmark_messages(record: dict[str, Any]) -> list[dict[str, Any]]:
    """OpenAI Responses items, with tools named as their servers name them."""
    items: list[dict[str, Any]] = [{"role": "user", "content": record.get("question", "")}]
    for s, step in enumerate(record.get("steps", ())):
        calls = {f"call_{s}_{n}": call for n, call in enumerate(step["calls"])}
        items += [
            {
                "type": "function_call",
                "call_id": name,
                "name": call["name"].split("/", 1)[-1],
                "arguments": json.dumps(call["arguments"]),
            }
            for name, call in calls.items()
        ]
        items += [
            {"type": "function_call_output", "call_id": name, "output": call["result"]}
            for name, call in calls.items()
        ]
    reply = {"type": "output_text", "text": record.get("final_reply", "")}
    return [*items, {"type": "message", "role": "assistant", "status": "completed", "content": [reply]}]
