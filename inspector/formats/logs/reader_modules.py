"""What a module in `readers/` must have, and how it is loaded when first needed."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from inspector.formats.logs.items import JsonItem, SourceFile
from inspector.formats.registry import FOREIGN


class Reader(Protocol):
    """What a module in `readers/` has."""

    def recognises(self, value: Any, origin: SourceFile) -> bool:
        """Whether a line, an item of the root list or the root object proves the format."""

    def read(self, items: Iterable[JsonItem], origin: SourceFile) -> Iterator[JsonItem]:
        """A native record for each trajectory, without `id` where the file gives none."""


def is_companion(path: Path, folder: Path) -> bool:
    """Whether a file below the folder belongs to another file there, and so is no log of its own."""
    modules: list[Any] = [reader(name) for name, format in FOREIGN.items() if format.has_companions]
    return any(module.is_companion(path, folder) for module in modules)


@cache
def reader(name: str) -> Reader:
    return cast(Reader, import_module(f"inspector.formats.readers.{FOREIGN[name].module}"))
