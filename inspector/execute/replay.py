"""Executes recorded calls again: a whole trajectory, or one edited call."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from inspector.core.errors import InputError
from inspector.core.schemas import schema_of, server_of
from inspector.core.settings import Settings
from inspector.core.trajectory import Call, Step, Trajectory, place
from inspector.execute.drift import ReplayedCall, compare_results
from inspector.execute.host import Host, TaskTools
from inspector.execute.servers.config_file import load_servers
from inspector.execute.tasks import stage_images
from inspector.execute.tool_result import ToolResult
from inspector.images.roots import Roots

Confirm = Callable[[Sequence[Call]], Awaitable[bool]]
"""Asked once, before anything runs, about the calls that may change something outside the work folder."""


@dataclass(frozen=True)
class Replay:
    """The calls of a trajectory after running them again."""

    calls: tuple[ReplayedCall, ...]
    problems: tuple[str, ...] = ()
    """Why any of the task's images is not in the work folder."""


@dataclass(frozen=True)
class Rerun:
    """An edited call's result, compared with the recorded one, and the replay of the steps before it."""

    comparison: ReplayedCall
    earlier: Replay

    @property
    def outcome(self) -> ToolResult:
        return self.comparison.outcome


async def replay(host: Host, trajectory: Trajectory, roots: Roots, confirm: Confirm) -> Replay | None:
    """Runs every step in a scratch folder. None if declined; ServiceError if a server does not start."""
    with tempfile.TemporaryDirectory(prefix="m3inspect-") as scratch:
        return await _replay(host, trajectory, trajectory.steps, roots, confirm, Path(scratch))


async def rerun_call(
    settings: Settings,
    roots: Roots,
    trajectory: Trajectory,
    index: int,
    edited: Call,
    confirm: Confirm,
    folder: Path | None = None,
) -> Rerun | None:
    """Runs `edited` in place of call `index`, after the earlier steps. None if that was declined.

    It starts only the servers that those calls use, and stops them, also when cancelled. Give an empty
    `folder` to keep the files. Raises InputError without servers or consent, or ServiceError.
    """
    steps = (*trajectory.steps[: place(trajectory, index)[0]], Step(calls=(edited,)))
    with tempfile.TemporaryDirectory(prefix="m3inspect-") as scratch:
        async with _host_for(settings, [call for step in steps for call in step.calls]) as host:
            done = await _replay(host, trajectory, steps, roots, confirm, folder or Path(scratch))
    if done is None:
        return None
    last = await asyncio.to_thread(compare_results, index, trajectory.calls[index], done.calls[-1].outcome)
    return Rerun(last, Replay(done.calls[:-1], done.problems))


@asynccontextmanager
async def step_runner(
    settings: Settings, roots: Roots, trajectory: Trajectory, confirm: Confirm
) -> AsyncIterator[Callable[[Sequence[Call]], Awaitable[list[Call]]] | None]:
    """A function that runs a step's calls and gives them with their results. None if that was declined.

    The steps share one scratch folder with the trajectory's images. It asks about the trajectory's calls.
    """
    with tempfile.TemporaryDirectory(prefix="m3inspect-") as scratch:
        await asyncio.to_thread(stage_images, trajectory.images, roots, Path(scratch))
        async with (
            _host_for(settings, trajectory.calls) as host,
            host.task_tools(Path(scratch)) as task_tools,
        ):

            async def run_step(calls: Sequence[Call]) -> list[Call]:
                return [
                    call.model_copy(update={"result": outcome.result, "is_error": outcome.is_error})
                    for call, outcome in zip(calls, await task_tools.step(served(calls)), strict=True)
                ]

            served = await _with_servers(task_tools, trajectory.calls)
            yield run_step if await _allowed(task_tools, served(trajectory.calls), confirm) else None


def _host_for(settings: Settings, calls: Sequence[Call]) -> Host:
    """Raises InputError if a call's server is left out, as "Unknown tool" would be taken for its result."""
    unusable = load_servers(settings).unusable
    if name := next((server_of(call.name) for call in calls if server_of(call.name) in unusable), None):
        raise InputError(f"{settings.servers}: server {name} cannot be used: {unusable[name]}.")
    return Host.from_settings(settings)


async def _replay(
    host: Host, trajectory: Trajectory, steps: Sequence[Step], roots: Roots, confirm: Confirm, folder: Path
) -> Replay | None:
    calls = [call for step in steps for call in step.calls]
    staged = await asyncio.to_thread(stage_images, trajectory.images, roots, folder)
    async with host.task_tools(folder) as task_tools:
        served = await _with_servers(task_tools, calls)
        if not await _allowed(task_tools, served(calls), confirm):
            return None
        outcomes = [outcome for step in steps for outcome in await task_tools.step(served(step.calls))]
    compared = await asyncio.to_thread(
        lambda: tuple(map(compare_results, range(len(calls)), calls, outcomes))
    )
    return Replay(compared, tuple(staged.problems))


async def _with_servers(
    task_tools: TaskTools, calls: Sequence[Call]
) -> Callable[[Sequence[Call]], list[Call]]:
    """For a log that names no server, a function that gives each call to the one server that has its tool."""
    is_bare = bool(calls) and not any(server_of(call.name) for call in calls)
    tools = {tool.name: tool for tool in await task_tools.schemas()} if is_bare else {}
    found = {call.name: tool.name for call in calls if (tool := schema_of(call.name, tools))}
    return lambda some: [call.model_copy(update={"name": found.get(call.name, call.name)}) for call in some]


async def _allowed(task_tools: TaskTools, calls: Sequence[Call], confirm: Confirm) -> bool:
    await task_tools.schemas({server_of(call.name) for call in calls})
    risky = [call for call in calls if await task_tools.may_write_outside_folder(call.name)]
    return not risky or await confirm(risky)
