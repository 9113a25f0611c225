"""The environment variables of a server's program: those it gets, and those it seems to lack."""

import io
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dotenv import dotenv_values

from inspector.core.errors import os_errors_as
from inspector.core.storage.disk import read_text
from inspector.execute.servers.entry import Server

_KEY_NAME = r"[A-Z][A-Z0-9_]*_(?:KEY|TOKEN|SECRET|PASSWORD|APP_ID|CLIENT_ID)"
_READ_IN_CODE = re.compile(
    rf"""(?:getenv\(|environ\.get\(|environ\[|process\.env[.\[])["']?({_KEY_NAME})\b"""
)
_NAME = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")
_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts")
_MOST_CHARACTERS = 1_000_000


def with_variables(server: Server, values: Mapping[str, str]) -> Server:
    """The server as it starts: each `${NAME}` filled in, and its `envFile` added to `env`."""
    server = server.expanded(values)
    from_file = {}
    if server.env_file:
        with os_errors_as(f"{server.env_file}: server {server.name}'s `envFile`"):
            from_file = dotenv_values(stream=io.StringIO(read_text(Path(server.env_file))), interpolate=False)
    defined = {name: value for name, value in from_file.items() if value is not None}
    return replace(server, env=defined | dict(server.env))


def keys_read_by_script(server: Server) -> list[str]:
    """The keys that the script on its command line reads from the environment, and is not given."""
    for argument in server.args:
        if argument.endswith(_SCRIPTS) and os.path.isfile(script := Path(server.cwd, argument)):  # noqa: PTH113
            with suppress(OSError), script.open(errors="replace") as file:
                return _not_given(server, _READ_IN_CODE.findall(file.read(_MOST_CHARACTERS)))
    return []


def variables_named_in(error: str, server: Server) -> list[str]:
    """The variables that a program's error names and that it is not given: keys, or any that are set here."""
    names = _NAME.findall(error[:_MOST_CHARACTERS]) if server.command else []
    return _not_given(server, (name for name in names if name in os.environ or re.fullmatch(_KEY_NAME, name)))


def advice_on_missing(names: list[str]) -> str:
    unset = [name for name in names if name not in os.environ]
    action = f"Set {', '.join(unset)}, and name" if unset else "Name"
    them = "it" if len(names) == 1 else "them"
    return f"is not given {', '.join(names)}. {action} {them} in the setting `pass_env`."


def _not_given(server: Server, names: Iterable[str]) -> list[str]:
    from mcp.client.stdio import get_default_environment

    given = {*server.env, *get_default_environment()}
    return [name for name in dict.fromkeys(names) if name not in given]
