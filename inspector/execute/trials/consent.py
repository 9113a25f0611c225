"""What running tasks' scripts would do, for the person to agree to."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from inspector.core.errors import os_errors_as
from inspector.core.storage.disk import file_hash
from inspector.core.trust import lacking_consent
from inspector.execute.trials.folders import DESCRIPTION, VERIFY, TaskFolder
from inspector.execute.trials.imports import read_imports
from inspector.execute.trials.mcpmark.clone import VARIABLES_FILE, CloneService


def open_questions(tasks: Iterable[TaskFolder]) -> dict[str, str]:
    """A line for each task that is new, or in whose own files something has changed."""
    return lacking_consent([(_content(task), _line(task)) for task in tasks])


def manager_questions(tasks: Iterable[TaskFolder], services: Mapping[str, CloneService]) -> dict[str, str]:
    """A line for each thing that MCPMark's state managers destroy, until that or the clone's code changes."""
    lines = {
        _manager_line(task, services[task.id]): services[task.id] for task in tasks if task.id in services
    }
    code = {
        root: [[str(path), _digest(path)] for path in sorted(root.glob("src/**/*.py"))]
        for root in {service.root for service in services.values()}
    }
    return lacking_consent([([line, code[service.root]], line) for line, service in lines.items()])


def _manager_line(task: TaskFolder, service: CloneService) -> str:
    line = f"run MCPMark's {service.name} code in {service.root}, with {service.python} and {VARIABLES_FILE}"
    return f"{line}, and for each trial {destroys}" if (destroys := service.destroys(task)) else line


def _content(task: TaskFolder) -> object:
    files = [*sorted(task.path.iterdir()), task.find("state.sql")]
    files += [module for module in read_imports(task).files if module.parent != task.path]
    return [
        [str(path), _digest(path)] for path in files if path and path.is_file() and path.name != DESCRIPTION
    ]


def _digest(path: Path) -> str:
    with os_errors_as(f"{path}: cannot read the file"):
        return file_hash(path)


def _line(task: TaskFolder) -> str:
    scripts = [str(path) for path in (task.find("state.sql"), task.preparation, task.path / VERIFY) if path]
    commands = {"setup": task.meta.setup, "teardown": task.meta.teardown}
    scripts += [f"the {name} `{line}`" for name, line in commands.items() if line]
    return f"run {', '.join(scripts)}, with the tools of {', '.join(task.meta.mcp)}"
