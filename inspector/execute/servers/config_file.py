"""Reads the servers file, as the M³-Bench authors, Claude, VS Code and Cursor write it."""

import json
import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from inspector.core.errors import InputError, reason
from inspector.core.settings import Settings, is_web_address
from inspector.core.storage.disk import read_text, typed_command
from inspector.execute.servers.entry import VARIABLE, Server
from inspector.formats.fields import first, list_at
from inspector.formats.run import listed

_EDITOR_FOLDERS = (".vscode", ".cursor")
_PLACEHOLDER = re.compile(r"\$\{([^{}]*)\}")
_EDITOR_ONLY = ("command:", "config:", "workspaceFolder:")
_STRING_OR_COMMENT = re.compile(r"""//[^\n]*|/\*.*?\*/|(["'])(?:\\.|(?!\1)[^\\])*\1""", re.DOTALL)
# A drive with a single backslash, or an escape that JSON does not have.
_UNESCAPED_PATH = re.compile(r""".[A-Za-z]:\\\w|(?:[^\\]|\\.)*?\\(?![bfnrt]|u[0-9A-Fa-f]{4})\w""", re.DOTALL)


class ServerInput(NamedTuple):
    """A value that VS Code asks for, written `${input:ID}`. Here an environment variable holds it."""

    variable: str
    description: str
    is_password: bool


@dataclass
class ConfiguredServers:
    """The servers of the settings, without those that are disabled."""

    usable: list[Server] = field(default_factory=list)
    unusable: dict[str, str] = field(default_factory=dict)
    """Why each of the other entries is left out, by its name."""
    missing_inputs: list[ServerInput] = field(default_factory=list)

    @property
    def warnings(self) -> list[str]:
        return [f"server {name} is left out: {cause}." for name, cause in self.unusable.items()]


def load_servers(settings: Settings) -> ConfiguredServers:
    """The toolbox's servers, then those of the servers file."""
    found = ConfiguredServers([Server(name, bundled=True) for name in dict.fromkeys(settings.toolbox)])
    if settings.servers is None:
        return found
    content = _read_file(settings.servers)
    project, own = _claude_project(content, (settings.path or Path("_")).resolve().parent)
    entries = _entries(settings.servers, content, own)
    inputs = {str(one.get("id")): one for one in list_at(content, "inputs") if isinstance(one, dict)}
    reader = _EntryReader(settings, project or settings.servers.absolute().parent, inputs)
    for written, entry in entries.items():
        # VS Code's gallery names a server `owner/name`, and here a slash separates the server from the tool.
        name = written.replace("/", "-")
        try:
            if _is_disabled(entry) or written in list_at(own, "disabledMcpServers"):
                continue
            if name in settings.toolbox:
                raise ValueError("the toolbox has a server of this name. List the others under `toolbox`")
            if not name.strip() or (name != written and name in entries):
                raise ValueError("it needs a name of its own")
            found.usable.append(reader.read(name, entry))
        except _MissingInputs as error:
            found.missing_inputs += [one for one in error.inputs if one not in found.missing_inputs]
            found.unusable[written] = str(error)
        except ValueError as error:
            found.unusable[written] = str(error)
    return found


def _read_file(path: Path) -> dict[str, Any]:
    import json5

    try:
        text = _STRING_OR_COMMENT.sub(_with_path_kept, read_text(path))
        try:
            # Claude Code's file can have megabytes, for which json5 needs minutes.
            content = json.loads(text or "{}")
        except ValueError:
            # json5 leaves the two escapes of an emoji as two halves, which json joins.
            content = json.loads(json.dumps(json5.loads(text)))
    except OSError as error:
        raise InputError(f"{path}: cannot read the servers: {reason(error)}.") from None
    except (ValueError, RecursionError) as error:
        place = re.fullmatch(r"(?:<string>(:\d+) )?(.*?)\.?", str(error), re.DOTALL)
        assert place is not None
        raise InputError(f"{path}{place[1] or ''}: not valid JSON: {place[2]}.") from None
    content = content if isinstance(content, dict) else {}
    # VS Code's settings.json has them one level down.
    return content["mcp"] if isinstance(content.get("mcp"), dict) else content


def _claude_project(content: dict[str, Any], folder: Path) -> tuple[Path | None, Any]:
    """In Claude Code's own file, the nearest project at or above the folder, and its entry."""
    projects = content["projects"] if isinstance(content.get("projects"), dict) else {}
    known = {Path(path): own for path, own in projects.items()}
    return next(((path, known[path]) for path in (folder, *folder.parents) if path in known), (None, None))


def _entries(path: Path, content: dict[str, Any], project: Any) -> dict[str, Any]:
    """The servers by name. A project's own replace those for all projects."""
    found = (content.get("servers"), content.get("mcpServers"), first(project, "mcpServers"))
    tables = [table for table in found if table is not None]
    projects = content["projects"] if isinstance(content.get("projects"), dict) else {}
    if not any(tables) and (others := [name for name, own in projects.items() if first(own, "mcpServers")]):
        raise InputError(
            f"{path}: its servers are for other projects: {listed(others)}. Put the settings in one of these."
        )
    if not tables or not all(isinstance(table, dict) for table in tables):
        raise InputError(f'{path}: expected {{"mcpServers": {{NAME: …}}}} or {{"servers": {{NAME: …}}}}.')
    return {name: entry for table in tables for name, entry in table.items()}


def _with_path_kept(token: re.Match[str]) -> str:
    """A Windows path that was pasted without doubling its backslashes would lose them."""
    is_path = token[1] and _UNESCAPED_PATH.match(token[0])
    return re.sub(r"""\\(?!["'])""", r"\\\\", token[0]) if is_path else token[0]


class _MissingInputs(ValueError):
    """An entry uses inputs that have no value."""

    def __init__(self, inputs: list[ServerInput]) -> None:
        wanted = " and ".join(f"{one.variable} ({one.description})" for one in inputs)
        super().__init__(f"it needs a value in the environment variable {wanted}")
        self.inputs = inputs


class _EntryReader:
    """Turns entries into servers. It fills in the editors' variables, and leaves `${NAME}` for the start."""

    def __init__(self, settings: Settings, folder: Path, inputs: dict[str, dict[str, Any]]) -> None:
        in_editor_folder = folder.name in _EDITOR_FOLDERS
        is_projects = in_editor_folder and folder.parent != Path.home()
        workspace = folder.parent if is_projects else (settings.path or folder / "_").absolute().parent
        self._start_folder = workspace if in_editor_folder else folder
        self._declared_inputs = inputs
        self._used_inputs: list[ServerInput] = []
        self._passed = {name: f"${{{name}}}" for name in settings.pass_env if name in os.environ}
        self._predefined = {
            "workspaceFolder": str(workspace),
            "workspaceRoot": str(workspace),
            "workspaceFolderBasename": workspace.resolve().name,
            "userHome": str(Path.home()),
            "pathSeparator": os.sep,
            "/": os.sep,
        }

    def read(self, name: str, entry: dict[str, Any]) -> Server:
        """Raises ValueError with the reason why the entry cannot be used."""
        self._used_inputs = []
        command = _text(entry.get("command"), "command").strip()
        url = self._filled(entry.get("url") or entry.get("serverUrl"), "url").strip()
        if bool(command) == bool(url):
            raise ValueError("it needs either `command` or `url`")
        fields = self._remote(url, entry) if url else self._program(command, entry)
        used = list(dict.fromkeys(self._used_inputs))
        if missing := [one for one in used if one.variable not in os.environ]:
            raise _MissingInputs(missing)
        return Server(name, passwords=tuple(one.variable for one in used if one.is_password), **fields)

    def _remote(self, url: str, entry: dict[str, Any]) -> dict[str, Any]:
        if not url.startswith("${") and not is_web_address(VARIABLE.sub("1", url)):
            raise ValueError("`url` should be an address such as http://127.0.0.1:3001/mcp")
        is_sse = "sse" in (entry.get("type"), entry.get("transport"))
        return {"url": url, "headers": self._table(entry, "headers"), "sse": is_sse}

    def _program(self, command: str, entry: dict[str, Any]) -> dict[str, Any]:
        if _flag(entry, "sandboxEnabled", False):
            raise ValueError("it asks for VS Code's sandbox, and would run without one here")
        args = [] if entry.get("args") is None else entry["args"]
        if not isinstance(args, list):
            raise ValueError("`args` should be a list")
        # Cursor takes a whole command line as the `command`.
        is_line = not args and (command[0] == '"' or (" " in command and shutil.which(command.split()[0])))
        words = typed_command(command) if is_line else [command, *args]
        program, *arguments = (_with_home(self._filled(word, "args")) for word in words)
        return {
            "command": program,
            "args": tuple(arguments),
            "env": self._passed | self._table(entry, "env"),
            "cwd": self._path(entry, "cwd"),
            "env_file": self._path(entry, "envFile") if entry.get("envFile") else "",
        }

    def _path(self, entry: dict[str, Any], key: str) -> str:
        path = _with_home(self._filled(entry.get(key), key).strip())
        return path if path.startswith("${") else str(self._start_folder / path)

    def _table(self, entry: dict[str, Any], key: str) -> dict[str, str]:
        table = {} if entry.get(key) is None else entry[key]
        if not isinstance(table, dict):
            raise ValueError(f"`{key}` should be an object")
        return {name: self._filled(one, f"{key}.{name}") for name, one in table.items() if one is not None}

    def _filled(self, value: Any, key: str) -> str:
        return _PLACEHOLDER.sub(self._replacement, _text(value, key))

    def _replacement(self, placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        if name.startswith("input:"):
            return self._input(name.removeprefix("input:"))
        if name.startswith(_EDITOR_ONLY) and not VARIABLE.fullmatch(placeholder[0]):
            raise ValueError(f"only the editor knows the value of {placeholder[0]}")
        return self._predefined.get(name, placeholder[0])

    def _input(self, input_id: str) -> str:
        declared = self._declared_inputs.get(input_id, {})
        variable = "INPUT_" + re.sub(r"\W", "_", input_id, flags=re.ASCII).upper()
        if variable not in os.environ and declared.get("default") is not None:
            return _text(declared["default"], "default")
        description = str(declared.get("description") or input_id)
        self._used_inputs.append(ServerInput(variable, description, declared.get("password") is True))
        return f"${{{variable}}}"


def _is_disabled(entry: Any) -> bool:
    if not isinstance(entry, dict):
        raise ValueError("its entry should be an object")
    return _flag(entry, "disabled", False) or not _flag(entry, "enabled", True)


def _flag(entry: dict[str, Any], key: str, default: bool) -> bool:
    value = default if entry.get(key) is None else entry[key]
    if str(value).lower() not in ("true", "false", "1", "0"):
        raise ValueError(f"`{key}` should be true or false")
    return str(value).lower() in ("true", "1")


def _text(value: Any, key: str) -> str:
    if isinstance(value, dict | list):
        raise ValueError(f"`{key}` should hold text, not a list or an object")
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _with_home(text: str) -> str:
    return f"{Path.home()}{text[1:]}" if text.startswith("~/") else text


def unset_variables(settings: Settings) -> list[str]:
    """A warning about the names in `pass_env` that have no value, if there are any."""
    unset = ", ".join(name for name in settings.pass_env if name not in os.environ)
    return [f"`pass_env` names {unset}, which no server gets until it is set."] if unset else []
