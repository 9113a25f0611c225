"""Runs tasks in parallel into a run file, and resumes one."""

import asyncio
import shutil
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from inspector.chat.messages import ChatImage, ChatMessage, ChatModel
from inspector.core.errors import InputError, ServiceError
from inspector.core.schemas import find_schemas
from inspector.core.trajectory import Key
from inspector.execute.agent import MAX_STEPS, answer, solve
from inspector.execute.attempt import AgentAttempt, has_overflowed
from inspector.execute.host import CALLS_AT_ONCE, Host, PlayedTools, TaskTools, run_together
from inspector.execute.recording.playback import Playback
from inspector.execute.run_writer import VERSION, open_run_writer
from inspector.execute.servers.entry import Server
from inspector.execute.tasks import Task, folder_name, stage_images
from inspector.formats.fields import Record as Record
from inspector.formats.run import Run, listed
from inspector.images.loading import load_picture
from inspector.images.pictures import Picture
from inspector.images.roots import Roots


class HarnessError(Exception):
    """A failure that loses one attempt and is not the model's. `prepare` and `conclude` may raise it."""


@dataclass(frozen=True)
class AttemptSetup:
    """The instructions, images, servers and variables that one attempt gets besides its task."""

    guidance: str = ""
    images: tuple[ChatImage, ...] = ()
    servers: tuple[Server, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    conclude: Callable[[Record], Awaitable[Record]] | None = None
    """Gives further fields for the record, once the attempt's own servers have stopped."""
    prompt: str = ""
    """Sent in place of the task's question. It is the question with a benchmark's own additions."""


def _no_setup(task: Task, trial: int | None, folder: Path) -> AbstractAsyncContextManager[AttemptSetup]:
    return nullcontext(AttemptSetup())


@dataclass(frozen=True)
class BatchPlan:
    """How a batch runs its tasks."""

    guided: bool = False
    trials: int | None = None
    """With None, each task runs once and its record has no `trial`."""
    max_steps: int = MAX_STEPS
    calls_at_once: int = CALLS_AT_ONCE
    tasks_at_once: int | None = None
    """By default, the model's `concurrency`."""
    prepare: Callable[[Task, int | None, Path], AbstractAsyncContextManager[AttemptSetup]] = _no_setup
    """Entered around each attempt, with its trial and its work folder."""
    playback: Run | None = None
    """The run whose results stand in for the servers."""


@dataclass
class BatchProgress:
    """A batch's counts of attempts and tokens."""

    total: int
    resumed: int = 0
    """Attempts that the file already held."""
    finished: int = 0
    errors: int = 0
    cut_off: int = 0
    overflowed: int = 0
    lost: int = 0
    passed: int = 0
    failed: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


async def run_tasks(
    tasks: Sequence[Task],
    model: ChatModel,
    host: Host,
    roots: Roots,
    out: Path,
    plan: BatchPlan | None = None,
    on_start: Callable[[BatchProgress], None] | None = None,
    on_finish: Callable[[Record, BatchProgress], Awaitable[None]] | None = None,
) -> BatchProgress:
    """Appends each attempt that `out` lacks as it ends. An unusable endpoint raises ServiceError."""
    plan = plan or BatchPlan()
    trials = range(1, plan.trials + 1) if plan.trials else [None]
    work = f"{out.stem.lstrip('.') if out.suffix == '.jsonl' else out.name.lstrip('.')}.work"
    with open_run_writer(out, model.name, plan.guided, model.settings.reply_tokens) as writer:
        wanted = [(task, trial) for trial in trials for task in tasks]
        left = [(task, trial) for task, trial in wanted if not writer.is_finished(Key(task.id, trial))]
        if changed := [task.id for task in tasks if writer.has_other_question(task.id, task.question)]:
            raise InputError(
                f"{out} holds attempts at {listed(changed)} that had another question. Delete their lines to "
                "run them anew, or choose another --out."
            )
        progress, queue = BatchProgress(len(wanted), resumed=len(wanted) - len(left)), iter(left)
        if on_start:
            on_start(progress)

        async def worker() -> None:
            for task, trial in queue:
                work_dir = f"{work}/{folder_name(Key(task.id, trial))}"
                shutil.rmtree(out.parent / work_dir, ignore_errors=True)
                record = await run_task(task, trial, model, host, roots, out.parent / work_dir, plan)
                if (out.parent / work_dir).exists():
                    record["work_dir"] = work_dir
                writer.add(record)
                _count(progress, record)
                if on_finish:
                    await on_finish(record, progress)

        try:
            await run_together(worker() for _ in left[: plan.tasks_at_once or model.settings.concurrency])
        finally:
            # Empty, where every attempt has cleared its own folder away.
            with suppress(OSError):
                (out.parent / work).rmdir()
    return progress


async def run_task(
    task: Task, trial: int | None, model: ChatModel, host: Host, roots: Roots, folder: Path, plan: BatchPlan
) -> Record:
    """One attempt in a new folder, as a native record."""
    started = time.perf_counter()
    record: Record = {"version": VERSION, "id": task.id} | ({} if trial is None else {"trial": trial})
    record |= {"model": model.name, "type": task.type, "question": task.question}
    record |= {"image": task.images[0] if len(task.images) == 1 else list(task.images)} if task.images else {}
    record |= {"guided": True, "prompt": task.prompt} if plan.guided else {}
    record |= {"playback": plan.playback.path.name} if plan.playback else {}
    record |= AgentAttempt().fields()
    try:
        names, images = await asyncio.to_thread(_prepare_images, task, roots, folder, model.settings.vision)
        async with plan.prepare(task, trial, folder) as setup:
            asked = setup.prompt or (task.prompt if plan.guided else task.question)
            parts = (setup.guidance, asked, "\n".join(names))
            question = ChatMessage("user", "\n\n".join(filter(None, parts)), (*images, *setup.images))
            if task.has_tools:
                async with _task_tools(task, host, folder, setup, plan.playback) as task_tools:
                    try:
                        await task_tools.schemas()
                    except ServiceError as error:
                        raise HarnessError(str(error)) from None
                    attempt = await solve(model, task_tools, question, plan.max_steps, plan.calls_at_once)
            else:
                attempt = await answer(model, TaskTools(host, folder, {}), question)
            additions = map(str.strip, setup.prompt.split(task.question, 1)) if setup.prompt else ()
            record |= attempt.fields(notes=[setup.guidance, *additions, task.prompt * plan.guided, *names])
            if setup.conclude:
                record |= await setup.conclude(record)
    except HarnessError as error:
        record["harness_error"] = str(error)
    return record | {"seconds": round(time.perf_counter() - started, 3)}


def _task_tools(
    task: Task, host: Host, folder: Path, setup: AttemptSetup, playback: Run | None
) -> AbstractAsyncContextManager[TaskTools]:
    if playback is None:
        return host.task_tools(folder, setup.servers, setup.env)
    if (key := next((key for key in playback.summaries if key.id == task.id), None)) is None:
        raise HarnessError(f"{playback.path} has no attempt at this task to play back")
    return nullcontext(PlayedTools(host, folder, Playback(playback, key, find_schemas(playback.path))))


def _prepare_images(
    task: Task, roots: Roots, folder: Path, vision: bool
) -> tuple[list[str], list[ChatImage]]:
    """A line about each image for the model, and the images if it can see."""
    staged = stage_images(task.images, roots, folder)
    if staged.problems:
        raise HarnessError(staged.problems[0])
    lines, images = [], []
    for name in staged.names:
        loaded = load_picture(Picture("", name), Roots([], [folder]))
        if loaded.image is None:
            raise HarnessError(f"{name}: {loaded.problem}")
        lines.append(f"The image is the file {name}, {loaded.size[0]}x{loaded.size[1]} pixels.")
        images += [ChatImage.of(loaded.image)] if vision else []
    if not task.has_tools:
        # Only a tool could use the files.
        shutil.rmtree(folder, ignore_errors=True)
        return [], images
    return lines, images


def _count(progress: BatchProgress, record: Record) -> None:
    progress.finished += 1
    progress.errors += bool(record.get("error"))
    progress.cut_off += "cut_off_at" in record
    progress.overflowed += has_overflowed(record)
    progress.lost += bool(record.get("harness_error"))
    progress.passed += record.get("passed") is True
    progress.failed += record.get("passed") is False
    progress.input_tokens += record.get("usage", {}).get("input_tokens", 0)
    progress.output_tokens += record.get("usage", {}).get("output_tokens", 0)
