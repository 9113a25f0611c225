"""Reads what a task's scripts import, without running them.

A script that raises fails the model, so a missing package must be found before the model is called.
"""

import ast
import importlib
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from inspector.core.errors import reason
from inspector.execute.trials.folders import VERIFY, TaskFolder

_IN_THE_EXTRA = {"notion_client", "playwright", "psycopg2", "requests"}


@dataclass
class ScriptImports:
    """The files that a task's scripts consist of, and what would stop them from starting."""

    files: list[Path] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)
    """The packages that they need."""
    missing: list[str] = field(default_factory=list)
    """Those that m3inspect's Python lacks."""
    unreadable: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        return [*self.unreadable, *map(_how_to_install, dict.fromkeys(self.missing))]


def read_imports(task: TaskFolder, python_path: str = "") -> ScriptImports:
    """Follows the imports of the task's own modules. `python_path` is a PYTHONPATH that its setup has set."""
    importlib.invalidate_caches()
    found, extra = ScriptImports(), [path for path in python_path.split(os.pathsep) if path]
    own_folders = [*task.above[:2], *filter(None, [task.import_root])]
    waiting = [script for script in (task.path / VERIFY, task.preparation) if script]
    while waiting:
        if (script := waiting.pop()) in found.files:
            continue
        found.files.append(script)
        try:
            tree = ast.parse(script.read_bytes(), script)
        except (OSError, SyntaxError, ValueError, RecursionError) as error:
            found.unreadable.append(f"{script} cannot be run: {reason(error)}.")
            continue
        # Once a script changes sys.path, it may import a module that the model is to write.
        path_change = min(_lines_with_sys_path(tree), default=sys.maxsize)
        for line, module in _required_modules(tree):
            if own := _own_files(module, own_folders):
                waiting += own
            elif line < path_change:
                found.packages.append(module.partition(".")[0])
    found.missing = [package for package in found.packages if not _is_installed(package, extra)]
    return found


def _required_modules(node: ast.AST) -> Iterator[tuple[int, str]]:
    """Each import's line and module, except under `try` and `if`, where it may be optional."""
    if isinstance(node, ast.Import):
        yield from ((node.lineno, alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield from ((node.lineno, f"{node.module}.{alias.name}") for alias in node.names)
    elif not isinstance(node, ast.Try | ast.If | ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _required_modules(child)


def _lines_with_sys_path(tree: ast.AST) -> Iterator[int]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and (getattr(node.value, "id", ""), node.attr) == ("sys", "path"):
            yield node.lineno


def _own_files(module: str, folders: Sequence[Path]) -> list[Path]:
    """The files in the task's folders that importing this dotted name would run."""
    parts = module.split(".")
    for folder in folders:
        stems = [folder.joinpath(*parts[:n]) for n in range(1, len(parts) + 1)]
        candidates = (file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py")))
        if files := [file for file in candidates if file.is_file()]:
            return files
    return []


def _is_installed(package: str, extra_paths: list[str]) -> bool:
    return package in sys.modules or bool(find_spec(package) or PathFinder.find_spec(package, extra_paths))


def _how_to_install(package: str) -> str:
    advice = (
        "In m3inspect's folder, run `pip install '.[mcpmark]'`"
        if package in _IN_THE_EXTRA
        else f"Install it with `{sys.executable} -m pip install`"
    )
    return f"a script imports {package}, which m3inspect's Python lacks. {advice}."
