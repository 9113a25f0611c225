"""Reads verifiable tasks from folders in MCPMark's layout."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from inspector.core.errors import InputError, os_errors_as, unreadable
from inspector.core.storage.disk import read_json, read_text
from inspector.core.trajectory import Key
from inspector.execute.tasks import Task
from inspector.formats.opening import open_run
from inspector.formats.run import Run, listed
from inspector.workspace.task_lookup import find_name

META, DESCRIPTION, VERIFY = "meta.json", "description.md", "verify.py"
_GOLD = "gold.jsonl"
# MCPMark's tasks lie this deep: tasks/<service>/<suite>/<category>/<task>.
_LEVELS_ABOVE = 5
_STATES = ("state", "site")
_MAIN_SUITE = "standard"
_SUITES = ("easy", _MAIN_SUITE)


class TaskMetadata(BaseModel):
    """MCPMark's `meta.json`, with our `version`, `setup`, `teardown` and `timeout`."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)

    version: int = Field(default=1, ge=1, le=1)
    task_id: str = ""
    category_id: str = ""
    mcp: tuple[str, ...] = Field(min_length=1)
    setup: str = Field(default="", pattern=r"^[^\x00]*$")
    teardown: str = Field(default="", pattern=r"^[^\x00]*$")
    timeout: float = Field(default=300, gt=0, le=86_400)
    meta_data: Any = None

    @field_validator("mcp", mode="before")
    @classmethod
    def _one_or_more(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names


@dataclass(frozen=True)
class TaskFolder:
    """One verifiable task on disk."""

    path: Path
    meta: TaskMetadata
    id_suffix: str = ""
    """Tells it from a task of another suite that has the same id."""
    service: str = ""
    """For a task in a clone of MCPMark, the name of its folder in `tasks`."""

    @property
    def category(self) -> str:
        return self.meta.category_id or self.path.parent.name

    @property
    def id(self) -> str:
        """The name that MCPMark gives the task's results, so that ours can be compared with them."""
        return f"{self.category}__{self.meta.task_id or self.path.name}{self.id_suffix}"

    @property
    def suite(self) -> str:
        """`easy` or `standard` for a task in one of MCPMark's suites, and else empty."""
        name = self.path.parent.parent.name
        return name if name in _SUITES else ""

    @property
    def import_root(self) -> Path | None:
        """The folder above the package `tasks`, from which some of MCPMark's scripts import."""
        return next((up for up in self.above if (up / "tasks" / "__init__.py").is_file()), None)

    @property
    def above(self) -> list[Path]:
        """The task's folder and the folders above it, nearest first."""
        return [self.path, *self.path.parents[:_LEVELS_ABOVE]]

    @property
    def preparation(self) -> Path | None:
        """The script with which some of MCPMark's tasks fill an empty database."""
        script = self.path / "prepare_environment.py"
        return script if script.is_file() else None

    def find(self, name: str) -> Path | None:
        """The task's own file or folder of this name, else its category's."""
        return next((folder / name for folder in self.above[:2] if (folder / name).exists()), None)

    def task(self) -> Task:
        """The task as the model is given it. Raises InputError for a folder that lacks a file."""
        if absent := [name for name in (DESCRIPTION, VERIFY) if not (self.path / name).is_file()]:
            raise InputError(f"{self.path}: task {self.id} has no {' and no '.join(absent)}.")
        if not (question := read_task_file(self.path / DESCRIPTION).strip()):
            raise InputError(f"{self.path / DESCRIPTION}: the file is empty. Write the task there.")
        return Task(self.id, question, self.category)


def holds_tasks(path: Path) -> bool:
    """Whether this is a task's folder or `meta.json`, or a folder above tasks. MCPMark's results are not."""
    return any(
        (folder / VERIFY).exists() or not _is_result(folder / META) for folder in _folders_with_meta(path)
    )


def read_folders(path: Path, ids: Sequence[str] = ()) -> list[TaskFolder]:
    """The tasks at and below the path, or those named."""
    found = [
        TaskFolder(folder.resolve(), _meta(folder / META), service=_service_of(folder))
        for folder in _folders_with_meta(path)
    ]
    found = _with_suites_told_apart(found)
    known = Counter(task.id for task in found)
    ids = [find_name(path, [*map(Key, known)], name) for name in ids]
    chosen = [task for task in found if not ids or task.id in ids]
    if twice := next((task.id for task in chosen if known[task.id] > 1), None):
        places = listed(task.path for task in chosen if task.id == twice)
        raise InputError(f"{places}: each is the task {twice}. Change a `task_id`, or name one folder.")
    return chosen


def find_golds(tasks: Sequence[TaskFolder]) -> dict[str, Run]:
    """For each task that has one, the nearest gold.jsonl that holds its id."""
    paths = {folder / _GOLD for task in tasks for folder in task.above}
    files = {path.parent: open_run(path) for path in paths if path.is_file()}
    return {
        task.id: files[folder]
        for task in tasks
        for folder in reversed(task.above)
        if folder in files and task.id in files[folder].ids
    }


def read_task_file(path: Path) -> str:
    with os_errors_as(f"{path}: cannot read the file"):
        return read_text(path)


def _service_of(folder: Path) -> str:
    """In a clone, `supabase` and `insforge` are links to `postgres`, so the path as it was given counts."""
    above = folder.resolve().parents[:_LEVELS_ABOVE]
    if len(above) < _LEVELS_ABOVE or above[3].name != "tasks" or not (above[4] / "src/factory.py").is_file():
        return ""
    given = "".join(folder.absolute().parts[-4:-3])
    return given if (above[3] / given).resolve() == above[2] else above[2].name


def _with_suites_told_apart(tasks: list[TaskFolder]) -> list[TaskFolder]:
    """Where suites share an id, the task of `standard` keeps it, and the others get their suite's name."""
    suites = defaultdict(set)
    for task in tasks:
        suites[task.id].add(task.path.parent.parent.name)
    return [
        replace(task, id_suffix=f"__{task.path.parent.parent.name}")
        if len(suites[task.id]) > 1 and task.suite != _MAIN_SUITE
        else task
        for task in tasks
    ]


def _folders_with_meta(path: Path) -> Iterator[Path]:
    if path.name == META and os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises where we may not look
        yield path.parent
    for parent, folders, names in os.walk(path):
        if META in names:
            folders.clear()
            yield Path(parent)
        is_category = any(Path(parent, name, VERIFY).exists() for name in folders if name not in _STATES)
        folders[:] = sorted(n for n in folders if n[0] != "." and not (is_category and n in _STATES))


def _is_result(path: Path) -> bool:
    return path.with_name("messages.json").exists() or '"execution_result"' in read_task_file(path)


def _meta(path: Path) -> TaskMetadata:
    try:
        content = read_json(path)
        if not isinstance(content, dict):
            raise InputError(f'{path}: expected one object, such as {{"mcp": ["filesystem"]}}.')
        return TaskMetadata.model_validate(
            {key: value for key, value in content.items() if value is not None}
        )
    except OSError as error:
        raise unreadable(path, error) from None
    except ValidationError as error:
        first = error.errors()[0]
        advice = {
            "version": "is not 1, which this release reads. Upgrade m3inspect",
            "mcp": 'should name the task\'s servers, as in "mcp": ["filesystem"]',
        }.get(str(first["loc"][0]) if first["loc"] else "", first["msg"].replace("Input should", "should"))
        raise InputError(f"{path}: `{'.'.join(map(str, first['loc'][:1]))}` {advice}.") from None
