"""What `run` and `replay` do differently for verifiable tasks."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.cli.options import serving
from inspector.cli.output import note, warn
from inspector.core.errors import InputError
from inspector.core.settings import Settings
from inspector.core.trust import store_consent
from inspector.execute.tasks import Task, read_tasks
from inspector.execute.trials.consent import manager_questions, open_questions
from inspector.execute.trials.folders import TaskFolder, holds_tasks, read_folders
from inspector.execute.trials.mcpmark.clone import clone_services
from inspector.formats.opening import open_run

if TYPE_CHECKING:
    from inspector.execute.batch import BatchPlan
    from inspector.execute.host import Host


def load_tasks(path: Path, ids: Sequence[str], guided: bool) -> tuple[list[Task], list[TaskFolder]]:
    """The tasks, and their folders if they are verifiable."""
    if holds_tasks(path):
        if guided:
            raise InputError(f"{path}: verifiable tasks have no `prompt`, which --guided sends.")
        folders = read_folders(path, ids)
        return [folder.task() for folder in folders], folders
    file = open_run(path)
    # Tasks need no steps, so the warning about that does not apply.
    for warning in file.warnings:
        if "no `steps`" not in warning:
            warn(warning)
    return read_tasks(file, ids, guided), []


def ask_to_run_scripts(folders: Sequence[TaskFolder], settings: Settings, yes: bool) -> None:
    """Naming the settings is consent to scripts, but not to what MCPMark's state managers destroy."""
    questions = {} if settings.consented else open_questions(folders)
    questions |= manager_questions(folders, clone_services(folders, settings))
    if yes:
        for line in questions.values():
            note(f"These tasks will {line}.")
    if yes or not questions:
        return
    if not serving.can_ask():
        lines = "\n".join(f"  {line}" for line in questions.values())
        raise InputError(f"these tasks would, with your rights:\n{lines}\nIf you trust them, pass --yes.")
    serving.ask_for_consent("These tasks would, with your rights:", questions.values())
    store_consent(questions)


@asynccontextmanager
async def open_host(
    folders: Sequence[TaskFolder], settings: Settings, plan: "BatchPlan", has_tools: bool = True
) -> AsyncIterator[tuple["Host", "BatchPlan"]]:
    """Starts the MCP servers: those that a verifiable task names, or else all in the settings."""
    from inspector.execute.host import Host
    from inspector.execute.trials.harness import open_harness

    if plan.playback or not has_tools:
        yield Host([]), plan
    elif folders:
        async with (
            open_harness(folders, settings, warn) as harness,
            Host([], settings.timeouts, warn) as host,
        ):
            at_once = 1 if harness.is_serial else plan.tasks_at_once
            yield host, replace(plan, prepare=harness.prepare, tasks_at_once=at_once)
    else:
        async with Host.from_settings(settings, warn) as host:
            serving.try_to_save_schemas(settings, await host.tools())
            yield host, plan
