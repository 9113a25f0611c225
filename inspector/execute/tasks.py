"""The tasks to run, and the work folder that each starts with."""

import base64
import hashlib
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from inspector.core.errors import InputError, os_errors_as
from inspector.core.text.embedded_images import embedded_images
from inspector.core.trajectory import Key, file_name
from inspector.formats.run import Run, listed
from inspector.images.roots import Roots
from inspector.workspace.task_lookup import chosen_keys

MEDIA = "media"

_PLAIN = re.compile(r"[a-z0-9][a-z0-9_-]{0,79}")


@dataclass(frozen=True)
class Task:
    """A question to put to the model, with its images."""

    id: str
    question: str
    type: str = ""
    images: tuple[str, ...] = ()
    prompt: str = ""
    """A version of the question that names the tools, which --guided sends."""
    has_tools: bool = True
    """False for a question whose gold is a short answer and no call."""


class StagedImages(NamedTuple):
    """The paths of a task's images in its work folder, and the reasons for any that are missing."""

    names: list[str]
    problems: list[str]


def read_tasks(file: Run, ids: Sequence[str] = (), guided: bool = False) -> list[Task]:
    """The file's tasks, or those with these ids. Raises InputError for one that has no text to send."""
    tasks = []
    for key in chosen_keys(file, file.ids.values(), ids):
        found, prompt = file.trajectory(key), file.record(key).get("prompt")
        prompt = prompt if isinstance(prompt, str) else ""
        has_tools = bool(found.calls) or not found.demands.short_answer
        tasks.append(Task(found.id, found.question, found.type, found.images, prompt, has_tools))
    if empty := [task.id for task in tasks if not (task.prompt if guided else task.question).strip()]:
        needed = "`prompt`, which --guided sends," if guided else "`question`"
        raise InputError(f"{file.path}: there is no {needed} in {listed(empty)}.")
    return tasks


def folder_name(key: Key) -> str:
    """A name for an attempt's work folder. It is unique even where file names ignore case."""
    name = key.id
    if not _PLAIN.fullmatch(name):
        digest = hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:12]
        name = f"{re.sub(r'[^A-Za-z0-9]+', '-', name).strip('-')[:60] or 'task'}+{digest}"
    return name if key.trial is None else f"{name}.{key.trial}"


def stage_images(images: Sequence[str], roots: Roots, folder: Path) -> StagedImages:
    """Copies the images into the folder's `media`."""
    staged = StagedImages([], [])
    with os_errors_as(f"{folder}: cannot prepare the work folder"):
        (folder / MEDIA).mkdir(parents=True, exist_ok=True)
        for n, reference in enumerate(images, 1):
            inline = next(embedded_images(reference), None)
            name = f"image-{n}.png" if inline else file_name(reference)
            name = f"{n}-{name}" if f"./{MEDIA}/{name}" in staged.names else name
            if inline:
                (folder / MEDIA / name).write_bytes(image_bytes(inline.base64(reference)))
            elif (found := roots.resolve(reference)).path:
                shutil.copyfile(found.path, folder / MEDIA / name)
            else:
                why = found.refusal or "--media names a folder that holds it"
                staged.problems.append(f"the image {reference[:300]} was not found: {why}")
                continue
            staged.names.append(f"./{MEDIA}/{name}")
    return staged


def image_bytes(encoded: str) -> bytes:
    """The decoded bytes, which are empty if the text is not base64."""
    try:
        return base64.b64decode(encoded + "==")
    except ValueError:
        return b""
