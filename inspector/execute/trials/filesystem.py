"""The filesystem environment: a copy of the task's folder of files."""

import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from inspector.execute.servers.entry import Server
from inspector.execute.trials.changes import snapshot_folder
from inspector.execute.trials.cleanup import make_writable, run_uncancelled
from inspector.execute.trials.environment import TrialState, npm_program
from inspector.execute.trials.folders import TaskFolder

_MCPMARK_STATES = "test_environments"


class Filesystem:
    """The environment of tasks on files."""

    def missing_state(self, task: TaskFolder) -> str:
        if _initial(task) or task.meta.setup:
            return ""
        data = task.meta.meta_data
        if not (address := data.get("stateUrl") if isinstance(data, dict) else None):
            return f"there is no initial state. Put its files in {task.path / 'state'}."
        project = task.above[-1] if task.suite else task.path.parent
        root = Path(os.environ.get("FILESYSTEM_TEST_ROOT") or project / _MCPMARK_STATES)
        return (
            f"there is no initial state. Download {address}, and unpack it so that its files are in "
            f"{root / Path(task.category).name}/."
        )

    def server(self) -> Server:
        program = npm_program("mcp-server-filesystem", "@modelcontextprotocol/server-filesystem")
        return Server("filesystem", program, ("${FILESYSTEM_TEST_DIR}",))

    @asynccontextmanager
    async def fresh(self, task: TaskFolder, work: Path, scratch: Path) -> AsyncIterator[TrialState]:
        if initial := _initial(task):
            await run_uncancelled(_copy, initial, work)
        guidance = "The task's files are in the work folder, `.`."
        yield TrialState({"FILESYSTEM_TEST_DIR": str(work)}, partial(snapshot_folder, work), guidance)


def _initial(task: TaskFolder) -> Path | None:
    """The folder of the initial files: the task's `state`, else where MCPMark keeps them."""
    roots = [Path(root) for root in [os.environ.get("FILESYSTEM_TEST_ROOT")] if root]
    roots += [folder / _MCPMARK_STATES for folder in task.above]
    places = [task.find("state"), *(root / Path(task.category).name for root in roots)]
    return next((place for place in places if place and place.is_dir()), None)


def _copy(initial: Path, work: Path) -> None:
    shutil.copytree(initial, work, symlinks=True, dirs_exist_ok=True)
    make_writable(work)
