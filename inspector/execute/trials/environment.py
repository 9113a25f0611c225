"""The interface of an environment, which gives each trial a fresh state and a server."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from inspector.core.errors import ServiceError
from inspector.execute.servers.entry import Server
from inspector.execute.trials.changes import Snapshot
from inspector.execute.trials.folders import TaskFolder

MESSAGES = "messages.json"
"""The file in a trial's scratch folder that holds the model's calls and reply, once it has finished."""


@dataclass(frozen=True)
class TrialState:
    """One trial's state. `env` goes to the scripts and the servers; `guidance` to the model."""

    env: Mapping[str, str]
    snapshot: Callable[[], Snapshot]
    guidance: str = ""


class Environment(Protocol):
    """A kind of state, such as a folder of files or a database."""

    def missing_state(self, task: TaskFolder) -> str:
        """If the task has no initial state, where to get it and where it goes. Else an empty string."""

    def server(self) -> Server:
        """The server to use where the settings have none of this name."""

    def fresh(self, task: TaskFolder, work: Path, scratch: Path) -> AbstractAsyncContextManager[TrialState]:
        """Sets up a trial. Both folders are empty and later removed; the model does not see `scratch`."""


def npm_program(name: str, package: str) -> str:
    """The program's path, on the PATH or among the npm packages of this Python environment."""
    places = os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.prefix, "node_modules", ".bin"))])
    if found := shutil.which(name, path=places):
        return str(Path(found).absolute())
    raise ServiceError(f"{name} is not installed. Run `npm install --global {package}`.")
