"""Executes recorded calls again, a whole trajectory or one edited call, and says how the results differ."""

import asyncio
import io
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PIL import Image

from inspector.core.errors import InputError
from inspector.core.schemas import schema_of, server_of
from inspector.core.settings import Settings
from inspector.core.trajectory import Call, Step, Trajectory, place
from inspector.execute.host import Host
from inspector.execute.servers.config_file import load_servers
from inspector.execute.tasks import image_bytes, stage_images
from inspector.execute.tool_result import ToolResult, json_or_text
from inspector.facts.failures import has_failed
from inspector.images.loading import FORMATS, MAX_PIXELS
from inspector.images.roots import Roots

Status = Literal["same", "unrecorded", "changed", "now-fails", "now-works"]

_CHARACTERS_BEFORE, _CHARACTERS_SHOWN = 20, 80
Confirm = Callable[[Sequence[Call]], Awaitable[bool]]
"""Asked once, before anything runs, about the calls that may change something outside the work folder."""


@dataclass(frozen=True)
class ReplayedCall:
    """A recorded call, with the result of running it again."""

    index: int
    call: Call
    outcome: ToolResult
    status: Status
    note: str = ""

    @property
    def drifted(self) -> bool:
        return self.status not in ("same", "unrecorded")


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
    async with _in_scratch_folder(host, trajectory, roots, confirm) as (run_step, problems):
        if run_step is None:
            return None
        outcomes = [outcome for step in trajectory.steps for outcome in await run_step(step.calls)]
    compared = map(_compare_results, range(len(outcomes)), trajectory.calls, outcomes)
    return Replay(await asyncio.to_thread(lambda: tuple(compared)), problems)


async def rerun_call(
    settings: Settings, roots: Roots, trajectory: Trajectory, index: int, edited: Call, confirm: Confirm
) -> Rerun | None:
    """Runs `edited` in place of call `index`, after the earlier steps. None if that was declined.

    It starts only the servers that those calls use, and stops them, also when cancelled.
    Raises InputError without servers or consent, or ServiceError.
    """
    steps = (*trajectory.steps[: place(trajectory, index)[0]], Step(calls=(edited,)))
    start = Trajectory(id=trajectory.id, images=trajectory.images, steps=steps)
    async with _host_for(settings, start.calls) as host:
        done = await replay(host, start, roots, confirm)
    if done is None:
        return None
    last = await asyncio.to_thread(_compare_results, index, trajectory.calls[index], done.calls[-1].outcome)
    return Rerun(last, Replay(done.calls[:-1], done.problems))


@asynccontextmanager
async def step_runner(
    settings: Settings, roots: Roots, trajectory: Trajectory, confirm: Confirm
) -> AsyncIterator[Callable[[Sequence[Call]], Awaitable[list[Call]]] | None]:
    """A function that runs a step's calls and gives them with their results. None if that was declined.

    The steps share one scratch folder with the trajectory's images. It asks about the trajectory's calls.
    """
    async with (
        _host_for(settings, trajectory.calls) as host,
        _in_scratch_folder(host, trajectory, roots, confirm) as (run_step, _),
    ):

        async def with_results(calls: Sequence[Call]) -> list[Call]:
            assert run_step
            return [
                call.replace(result=outcome.result, is_error=outcome.is_error)
                for call, outcome in zip(calls, await run_step(calls), strict=True)
            ]

        yield with_results if run_step else None


def _host_for(settings: Settings, calls: Sequence[Call]) -> Host:
    """Raises InputError if a call's server is left out, as "Unknown tool" would be taken for its result."""
    unusable = load_servers(settings).unusable
    if name := next((server_of(call.name) for call in calls if server_of(call.name) in unusable), None):
        raise InputError(f"{settings.servers}: server {name} cannot be used: {unusable[name]}.")
    return Host.from_settings(settings)


@asynccontextmanager
async def _in_scratch_folder(
    host: Host, trajectory: Trajectory, roots: Roots, confirm: Confirm
) -> AsyncIterator[tuple[Callable[[Sequence[Call]], Awaitable[list[ToolResult]]] | None, tuple[str, ...]]]:
    """A function that runs a step, unless the trajectory's calls were declined; and the images' problems."""
    with tempfile.TemporaryDirectory(prefix="m3inspect-") as scratch:
        staged = await asyncio.to_thread(stage_images, trajectory.images, roots, Path(scratch))
        async with host.task_tools(Path(scratch)) as tools:
            # In a log that names no server, each call goes to the one server that has its tool.
            is_bare = bool(trajectory.calls) and not any(server_of(call.name) for call in trajectory.calls)
            known = {tool.name: tool for tool in await tools.schemas()} if is_bare else {}

            def served(calls: Sequence[Call]) -> list[Call]:
                return [c.replace(name=(schema_of(c.name, known) or c).name) for c in calls]

            calls = served(trajectory.calls)
            await tools.schemas({server_of(call.name) for call in calls})
            risky = [call for call in calls if await tools.may_write_outside_folder(call.name)]
            is_allowed = not risky or await confirm(risky)
            yield (lambda step: tools.step(served(step))) if is_allowed else None, tuple(staged.problems)


def _compare_results(index: int, call: Call, outcome: ToolResult) -> ReplayedCall:
    return ReplayedCall(index, call, outcome, *_difference(call, outcome))


def _difference(call: Call, new: ToolResult) -> tuple[Status, str]:
    if new.is_error != has_failed(call):
        return "now-fails" if new.is_error else "now-works", new.text[:300]
    if call.result is None:
        return "unrecorded", ""
    old, new = ToolResult.stored(call.result), ToolResult.stored(new.result)
    if old.text != new.text and json_or_text(old.text) != json_or_text(new.text):
        differing = (n for n, (a, b) in enumerate(zip(old.text, new.text, strict=False)) if a != b)
        start = max(0, next(differing, min(len(old.text), len(new.text))) - _CHARACTERS_BEFORE)
        was, now = (
            "…" * bool(start) + text[start : start + _CHARACTERS_SHOWN] for text in (old.text, new.text)
        )
        return "changed", f"{was} → {now}"
    if len(old.images) != len(new.images):
        return "changed", f"images: {len(old.images)} → {len(new.images)}"
    for n, (before, after) in enumerate(zip(old.images, new.images, strict=True), 1):
        if before != after and _pixels(before) != _pixels(after):
            return "changed", f"image {n} has other pixels"
    return "same", ""


def _pixels(encoded: str) -> object:
    """An image's size and pixels, which do not depend on how it was compressed."""
    try:
        with Image.open(io.BytesIO(image_bytes(encoded)), formats=FORMATS) as image:
            if image.width * image.height <= MAX_PIXELS:
                return image.size, image.convert("RGBA").tobytes()
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
        pass
    return encoded
