"""Consent to what is about to be used: the named `models`, and the servers unless `servers` is false."""

import shlex
from collections.abc import Iterable
from dataclasses import asdict

from inspector.core.settings import Settings
from inspector.core.trust import refuse_without_consent, store_consent, unconfirmed
from inspector.execute.servers.config_file import load_servers
from inspector.execute.servers.entry import Server, without_secrets


def needs_consent(settings: Settings, models: Iterable[str] = (), servers: bool = True) -> list[str]:
    """A printable line for each server and endpoint that has no consent yet."""
    return list(_open_questions(settings, models, servers).values())


def is_trusted(settings: Settings, models: Iterable[str] = (), servers: bool = True) -> bool:
    return not _open_questions(settings, models, servers)


def remember_consent(settings: Settings, models: Iterable[str] = (), servers: bool = True) -> None:
    """Stores the consent. It holds for each server and endpoint until its settings change."""
    store_consent(_open_questions(settings, models, servers))


def require_trust(settings: Settings, models: Iterable[str] = (), servers: bool = True) -> None:
    refuse_without_consent(settings, _open_questions(settings, models, servers))


def _open_questions(settings: Settings, models: Iterable[str], servers: bool) -> dict[str, str]:
    usable = load_servers(settings).usable if servers and not settings.consented else []
    entries = [(_server_content(server), _server_line(server)) for server in usable if not server.bundled]
    return unconfirmed(settings, models, entries)


def _server_content(server: Server) -> dict[str, object]:
    """Fields that release 0.1.0 lacked count only when set, so that its stored consent still holds."""
    newer = ("sse", "env_file", "passwords", "other_keys")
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
