"""Consent to the servers and endpoints of settings that were merely found.

Each function covers what is about to be used: the named `models`, and the servers unless `servers` is false.
"""

import hashlib
import json
import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict

from inspector.core.errors import InputError
from inspector.core.settings import Settings
from inspector.core.storage.disk import state_folder
from inspector.core.storage.record_log import RecordLog
from inspector.core.text.safe_text import one_line
from inspector.execute.servers.config_file import load_servers
from inspector.execute.servers.entry import Server, without_secrets

_VERSION = 1


def needs_consent(settings: Settings, models: Iterable[str] = (), servers: bool = True) -> list[str]:
    """A printable line for each server and endpoint that has no consent yet."""
    return list(_open_questions(settings, models, servers).values())


def is_trusted(settings: Settings, models: Iterable[str] = (), servers: bool = True) -> bool:
    return not _open_questions(settings, models, servers)


def remember_consent(settings: Settings, models: Iterable[str] = (), servers: bool = True) -> None:
    """Stores the consent. It holds for each server and endpoint until its settings change."""
    store_consent(_open_questions(settings, models, servers))


def store_consent(digests: Collection[str]) -> None:
    if digests:
        _log().append(*({"sha256": digest} for digest in digests))


def require_trust(settings: Settings, models: Iterable[str] = (), servers: bool = True) -> None:
    if lines := needs_consent(settings, models, servers):
        listed = "".join(f"\n  {line}" for line in lines)
        raise InputError(
            f"{settings.path} was found, not named, and would:{listed}\n"
            "If you trust it, pass --yes or name it with --config."
        )


def _open_questions(settings: Settings, models: Iterable[str], servers: bool) -> dict[str, str]:
    if settings.consented or settings.path is None:
        return {}
    entries: list[tuple[object, str]] = []
    if servers:
        own = (server for server in load_servers(settings).usable if not server.bundled)
        entries += [(_server_content(server), _server_line(server)) for server in own]
    for model in map(settings.model_named, models):
        key = f"the key in ${model.api_key_env}" if model.api_key_env else "no key"
        entries.append(([model.base_url, model.api_key_env], f"send tasks to {model.base_url} with {key}"))
    return lacking_consent(entries)


def lacking_consent(entries: Sequence[tuple[object, str]]) -> dict[str, str]:
    """The descriptions of the entries without consent, by digest. An entry is JSON and a description."""
    if not entries:
        return {}
    known = set(_log().read(lambda line: str(line.get("sha256")), []))
    digests = {
        hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest(): one_line(line, len(line))
        for content, line in entries
    }
    return {digest: line for digest, line in digests.items() if digest not in known}


def _server_content(server: Server) -> dict[str, object]:
    """Fields that release 0.1.0 lacked count only when set, so that its stored consent still holds."""
    newer = ("sse", "env_file", "passwords")
    return {name: value for name, value in asdict(server).items() if value or name not in newer}


def _server_line(server: Server) -> str:
    given = [f"{name}={value}" for name, value in (*server.env.items(), *server.headers.items())]
    given += [f"the variables in {server.env_file}"] if server.env_file else []
    secrets = server.secrets()
    if server.url:
        action = f"connect to server {server.name} at {without_secrets(server.url, secrets)}"
    else:
        # The program's own name is never masked.
        program = f"{shlex.quote(server.command)} {without_secrets(shlex.join(server.args), secrets)}".strip()
        action = f"start server {server.name}: {program} (in {server.cwd})"
    return action + (f" with {without_secrets(', '.join(given), secrets)}" if given else "")


def _log() -> RecordLog:
    return RecordLog(state_folder() / "trusted.jsonl", _VERSION)
